"""Recognises a checkpoint, and writes it as a bundle."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import torch

from lexshift.models.bundle import Bundle
from lexshift.models.manifest import PairManifest, TrainingSource
from lexshift.text.errors import InputError, NotFoundError, SetupError
from lexshift.text.tokens import SpanTokenizer
from lexshift.text.usage import Usage
from lexshift.training.importers.deepmistake import SETTINGS_FILE, find_beside, read_deepmistake
from lexshift.training.importers.foreign import ForeignModel
from lexshift.training.importers.output_scale import OutputScale, calibration_for, detect_scale
from lexshift.training.importers.xl_lexeme import MODULES_FILE, read_xl_lexeme
from lexshift.training.inference import LocalModel
from lexshift.training.packaging import make_probes, write_backbone, write_bundle, write_manifest

_TRIAL = Usage("the bank", 4, 8)


def import_checkpoint(
    source: Path,
    name: str,
    trained_on: Sequence[str],
    out: Path,
    output_scale: OutputScale | None = None,
) -> Bundle:
    """Write a checkpoint as a bundle. Nothing is left at `out` unless the bundle scores a pair."""
    if out.exists():
        raise InputError(f"{out} exists; choose another folder, or delete it")
    model = _read(source.parent if source.is_file() else source)
    if output_scale and not model.has_unknown_scale:
        raise InputError("--output-scale is only for a DeepMistake checkpoint with the MSE+ loss")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".lexshift-", dir=out.parent) as scratch:
        folder = Path(scratch, name)
        try:
            bundle = _write(model, name, trained_on, folder)
            loaded = LocalModel(bundle)
            loaded.similarities([(_TRIAL, _TRIAL)])
        except SetupError as error:
            raise InputError(f"{source} does not make a working model: {error}") from error
        if model.has_unknown_scale:
            calibration = calibration_for(output_scale or detect_scale(loaded))
            write_manifest(bundle.manifest.model_copy(update={"calibration": calibration}), folder)
        shutil.move(folder, out)
    return Bundle.open(out)


def _read(folder: Path) -> ForeignModel:
    if not folder.is_dir():
        raise NotFoundError(f"{folder} is not a folder; download and unpack the checkpoint first")
    try:
        if (folder / MODULES_FILE).is_file():
            return read_xl_lexeme(folder)
        if find_beside(folder, SETTINGS_FILE):
            return read_deepmistake(folder)
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(f"{folder}: its settings are damaged or incomplete ({error!r})") from error
    raise InputError(
        f"{folder} is no known checkpoint: it has neither DeepMistake's {SETTINGS_FILE} nor "
        f"sentence-transformers' {MODULES_FILE}"
    )


def _write(model: ForeignModel, name: str, trained_on: Sequence[str], folder: Path) -> Bundle:
    # Cloned, because safetensors refuses tensors that share memory.
    encoder, head = (
        {key: each.clone(memory_format=torch.contiguous_format) for key, each in part.items()}
        for part in (model.encoder, model.head)
    )
    manifest = PairManifest(
        format_version=2 if model.architecture.whole_if_it_fits else 1,
        name=name,
        description=model.description,
        backbone=write_backbone(model.config, model.tokenizer, encoder, folder),
        training_data=tuple(
            TrainingSource(name=each, use="training", pairs=0, licence="its own", credit="its own")
            for each in trained_on
        ),
        probes=make_probes(SpanTokenizer(model.tokenizer)),
        architecture=model.architecture,
        adapter_scale=0,
        calibration=model.calibration,
    )
    return write_bundle(manifest, {f"head.{key}": each for key, each in head.items()}, folder)
