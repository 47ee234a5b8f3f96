from lexshift.models.triton_model import TritonPythonModel

__all__ = ["TritonPythonModel"]
