"""What the gateway, `model.py` and the exported configuration agree on."""

from pydantic import BaseModel

# Each is a field of `Batch`, flattened to the shape [1, n].
INPUTS = ("input_ids", "lengths", "targets")
OUTPUTS = "outputs"  # [1, sequences, width]
RUNTIME = "runtime"  # [1, 1]: a `Runtime` as JSON

PRECISION_VARIABLE = "LEXSHIFT_PRECISION"
BUNDLE_FOLDER = "bundle"  # inside a version's folder


class Runtime(BaseModel, frozen=True):
    """Which weights a backend runs, where, and how precisely."""

    revision: str
    device: str
    precision: str
