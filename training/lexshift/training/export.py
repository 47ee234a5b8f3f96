"""Writes bundles as a Triton model repository."""

import shutil
import tempfile
from pathlib import Path

from google.protobuf import text_format
from tritonclient.grpc import model_config_pb2 as triton

import lexshift.models
from lexshift.models import triton_contract as contract
from lexshift.models.bundle import BACKBONE_FOLDER, MANIFEST_FILE, WEIGHTS_FILE, Bundle
from lexshift.scoring.errors import InputError

_CONFIG_FILE = "config.pbtxt"
_MODEL_FILE = "model.py"
_MODEL_SOURCE = Path(lexshift.models.__file__).with_name("triton_model.py")

# Requests, each of up to BATCH_TOKENS tokens, so this also bounds the memory of a pass.
_MAX_BATCH_SIZE = 16
# Small beside a forward pass, and long enough for requests that were sent together to meet.
_QUEUE_DELAY_MICROSECONDS = 1000


def export_configuration(bundle: Bundle, repository: Path) -> None:
    """Write a model's `config.pbtxt` and `model.py`."""
    version = repository / bundle.name / contract.VERSION_FOLDER
    version.mkdir(parents=True, exist_ok=True)
    config = text_format.MessageToString(_model_config(bundle.name))
    (version.parent / _CONFIG_FILE).write_text(config, "utf-8")
    shutil.copyfile(_MODEL_SOURCE, version / _MODEL_FILE)


def export_model(bundle: Bundle, repository: Path, *, link_backbone: bool = False) -> None:
    """Write a model that loads with no network. `link_backbone` saves a copy on this machine."""
    destination = repository / bundle.name
    if destination.exists():
        raise InputError(f"{destination} exists; export to another folder, or delete it")
    backbone_files = bundle.backbone.files()
    repository.mkdir(parents=True, exist_ok=True)
    # Moved into place when whole, so that a running Triton never finds half a model.
    with tempfile.TemporaryDirectory(prefix=".lexshift-", dir=repository) as scratch:
        export_configuration(bundle, Path(scratch))
        folder = Path(scratch, bundle.name, contract.VERSION_FOLDER, contract.BUNDLE_FOLDER)
        (folder / BACKBONE_FOLDER).mkdir(parents=True)
        for name in (MANIFEST_FILE, WEIGHTS_FILE):
            shutil.copyfile(bundle.folder / name, folder / name)
        for name, path in backbone_files.items():
            if link_backbone:
                (folder / BACKBONE_FOLDER / name).symlink_to(path.resolve())
            else:
                shutil.copyfile(path, folder / BACKBONE_FOLDER / name)
        Path(scratch, bundle.name).rename(destination)


def _model_config(name: str) -> triton.ModelConfig:
    # No queue limits or priorities: with one instance they multiply Triton's tail latency.
    # No instance group: Triton then takes each GPU that it finds, or else the CPU.
    return triton.ModelConfig(
        name=name,
        backend="python",
        max_batch_size=_MAX_BATCH_SIZE,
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
