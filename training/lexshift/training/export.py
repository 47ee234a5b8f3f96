"""Writes bundles as a Triton model repository."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from google.protobuf import text_format
from tritonclient.grpc import model_config_pb2 as triton

from lexshift.models import triton_contract as contract
from lexshift.models.bundle import (
    BACKBONE_FOLDER,
    MANIFEST_FILE,
    THRESHOLDS_FILE,
    WEIGHTS_FILE,
    Bundle,
)
from lexshift.text.errors import InputError

_CONFIG_FILE = "config.pbtxt"
_MODEL_FILE = "model.py"
# No code of its own, so that a repository outlives the release that exported it.
_MODEL_SOURCE = """from lexshift.models.triton_model import TritonPythonModel

__all__ = ["TritonPythonModel"]
"""

# In requests. The model cuts what Triton has joined into passes that suit its device.
_MAX_BATCH_SIZE = 16
# Small beside a forward pass, and long enough for requests that were sent together to meet.
_QUEUE_DELAY_MICROSECONDS = 1000
# The old revision stays loaded beside the new, for the calls and gateways that still use it.
_LIVE_VERSIONS = 2


def export_configuration(bundle: Bundle, repository: Path) -> None:
    """Write a model's `config.pbtxt`, and the `model.py` of its first version."""
    _write_model_file(repository / bundle.name / "1")
    _write_config(repository / bundle.name, _model_config(bundle.name))


def export_model(bundle: Bundle, repository: Path, *, link_backbone: bool = False) -> None:
    """Add the bundle as its model's next version, unless Triton would serve it already.

    It loads with no network. `link_backbone` saves a copy, for a repository that stays here.
    """
    model = repository / bundle.name
    exported = {
        int(path.parent.name): path
        for path in model.glob(f"*/{contract.BUNDLE_FOLDER}")
        if path.parent.name.isdecimal()
    }
    if model.exists() and not exported:
        raise InputError(f"{model} exists and is no exported model; export to another folder")
    served = sorted(exported)[-_LIVE_VERSIONS:]
    if any(Bundle.open(exported[number]).revision == bundle.revision for number in served):
        return
    backbone_files = bundle.backbone.files()
    repository.mkdir(parents=True, exist_ok=True)
    # Moved into place when whole, so that a running Triton never finds half a version.
    with tempfile.TemporaryDirectory(prefix=".lexshift-", dir=repository) as scratch:
        version = Path(scratch, bundle.name, str(max(exported, default=0) + 1))
        _write_model_file(version)
        folder = version / contract.BUNDLE_FOLDER
        (folder / BACKBONE_FOLDER).mkdir(parents=True)
        for name in (MANIFEST_FILE, THRESHOLDS_FILE, WEIGHTS_FILE):
            if (bundle.folder / name).exists():
                shutil.copyfile(bundle.folder / name, folder / name)
        for name, path in backbone_files.items():
            if link_backbone:
                (folder / BACKBONE_FOLDER / name).symlink_to(path.resolve())
            else:
                shutil.copyfile(path, folder / BACKBONE_FOLDER / name)
        if exported:
            version.rename(model / version.name)
        else:
            _write_config(version.parent, _model_config(bundle.name))
            version.parent.rename(model)


@contextmanager
def edited_config(model: Path) -> Iterator[triton.ModelConfig]:
    """An exported model's configuration, which is written back after the block."""
    try:
        config = text_format.Parse((model / _CONFIG_FILE).read_text("utf-8"), triton.ModelConfig())
    except text_format.ParseError as error:
        raise InputError(f"{model / _CONFIG_FILE} is damaged: {error}") from error
    yield config
    _write_config(model, config)


def require_gpu(model: Path) -> None:
    """Have Triton run an exported model on every GPU, and fail where it finds none."""
    with edited_config(model) as config:
        for group in config.instance_group or [config.instance_group.add(count=1)]:
            group.kind = triton.ModelInstanceGroup.KIND_GPU


def _write_model_file(version: Path) -> None:
    version.mkdir(parents=True, exist_ok=True)
    (version / _MODEL_FILE).write_text(_MODEL_SOURCE, "utf-8")


def _write_config(model: Path, config: triton.ModelConfig) -> None:
    (model / _CONFIG_FILE).write_text(text_format.MessageToString(config), "utf-8")


def _model_config(name: str) -> triton.ModelConfig:
    # No queue limits or priorities: with one instance they multiply Triton's tail latency.
    # No instance group: Triton then takes each GPU that it finds, or else the CPU.
    return triton.ModelConfig(
        name=name,
        backend="python",
        max_batch_size=_MAX_BATCH_SIZE,
        version_policy={"latest": {"num_versions": _LIVE_VERSIONS}},
        input=[
            # Without ragged inputs, only requests of equal length would share an execution.
            triton.ModelInput(
                name=tensor, data_type=triton.TYPE_INT32, dims=[-1], allow_ragged_batch=True
            )
            for tensor in contract.INPUTS
        ],
        output=[
            triton.ModelOutput(name=contract.OUTPUTS, data_type=triton.TYPE_FP32, dims=[-1, -1]),
            triton.ModelOutput(name=contract.RUNTIME, data_type=triton.TYPE_STRING, dims=[1]),
        ],
        dynamic_batching=triton.ModelDynamicBatching(
            max_queue_delay_microseconds=_QUEUE_DELAY_MICROSECONDS
        ),
    )
