"""What a killed run needs in order to go on."""

import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor

from lexshift.text.errors import InputError


@dataclass
class Checkpoint:
    """How far a run has come, with its weights and its optimiser's state."""

    run: str  # identifies the settings and the data
    stage: int = 0
    step: int = 0
    learnt: dict[str, Tensor] = field(default_factory=dict)
    optimiser: dict[str, Any] = field(default_factory=dict)
    # Early stopping, within the stage.
    best: dict[str, Tensor] = field(default_factory=dict)
    best_value: float = float("-inf")
    checks_since_best: int = 0

    @classmethod
    def resume(cls, path: Path, run: str) -> Self:
        """The checkpoint at `path`, or a fresh one if there is none."""
        if not path.exists():
            return cls(run)
        try:
            saved = cls(**torch.load(path, map_location="cpu", weights_only=True))
        except (pickle.UnpicklingError, RuntimeError, EOFError, TypeError, OSError) as error:
            raise InputError(f"{path} is damaged; delete it to start afresh") from error
        if saved.run != run:
            raise InputError(f"{path} is from another recipe or other data; delete it first")
        return saved

    def save(self, path: Path) -> None:
        """The file is renamed into place, so that a kill leaves the last checkpoint whole."""
        unfinished = path.with_suffix(".partial")
        torch.save(vars(self), unfinished)
        unfinished.replace(path)
