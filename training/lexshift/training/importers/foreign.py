"""What every importer reads and gives. No code from a file is ever run."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor

from lexshift.models.manifest import PairArchitecture
from lexshift.scoring.calibration import Calibration
from lexshift.text.errors import InputError


@dataclass(frozen=True)
class ForeignModel:
    """Another system's model, in the parts that a bundle needs."""

    description: str
    config: Path
    tokenizer: Path
    encoder: dict[str, Tensor]  # named as in transformers
    head: dict[str, Tensor]
    architecture: PairArchitecture
    calibration: Calibration
    has_unknown_scale: bool = False  # its outputs may be scores, or scores less 2.5


def read_json(path: Path, kind: type = dict) -> Any:
    """A JSON file, which must hold a value of this kind."""
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged: it is not JSON") from error
    if not isinstance(content, kind):
        raise InputError(f"{path} is damaged: it holds no JSON {kind.__name__}")
    return content


def read_tensors(folder: Path) -> dict[str, Tensor]:
    """The weights in a folder, from safetensors or from a pickle that holds only tensors."""
    found = [*folder.glob("model.safetensors"), *folder.glob("pytorch_model.bin")]
    if not found:
        raise InputError(f"{folder} has neither model.safetensors nor pytorch_model.bin")
    path = found[0]
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        tensors = torch.load(path, map_location="cpu", weights_only=True)
        return {name: tensor.detach() for name, tensor in tensors.items()}
    except Exception as error:  # a damaged pickle raises almost anything
        raise InputError(
            f"{path} is damaged, or holds more than tensors; fetch it again"
        ) from error
