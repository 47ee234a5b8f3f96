"""A model refuses to load exactly where Triton would corrupt its tensors."""

import subprocess
import sys

import pytest
from tritonclient.grpc import InferenceServerClient
from tritonclient.utils import InferenceServerException

from benchmarks.servers import TritonProcess
from lexshift.backends import tritonserver
from lexshift.text.errors import SetupError
from lexshift.training.export import export_model

pytestmark = pytest.mark.triton


def load_after(first_lines, bundle, repository):
    export_model(bundle, repository)
    model = repository / bundle.name / "1" / "model.py"
    model.write_text(f"{first_lines}\n{model.read_text()}")
    with TritonProcess(repository) as server, InferenceServerClient(server.address) as client:
        client.load_model(bundle.name)
        return client.is_model_ready(bundle.name)


def test_this_triton_is_refused_under_a_real_numpy_2(tiny, tmp_path):
    install = ["install", "--quiet", "--no-compile", "--target", tmp_path / "numpy", "numpy>=2"]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    first_lines = f"import sys; sys.path.insert(0, {str(tmp_path / 'numpy')!r})"
    with pytest.raises(InferenceServerException, match="corrupts tensors under numpy 2"):
        load_after(first_lines, tiny, tmp_path / "models")


def test_a_triton_whose_tensors_survive_is_not_refused_for_its_numpy(tiny, tmp_path):
    """No Triton that was built for numpy 2 comes as a wheel, so only the number is changed."""
    first_lines = "import lexshift.models.triton_model, numpy; numpy.__version__ = '2.4.0'"
    assert load_after(first_lines, tiny, tmp_path)


def test_a_local_triton_names_numpy_before_it_starts(monkeypatch, tmp_path):
    monkeypatch.setattr(tritonserver.np, "__version__", "2.4.0")
    with pytest.raises(SetupError, match=r"corrupts tensors under numpy 2\.4\.0"):
        tritonserver.TritonServer(tmp_path, [])
