"""What a run needs in order to go on, after a kill or from another run's finished stage."""

import hashlib
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor

from lexshift.scoring.errors import InputError
from lexshift.training.curriculum import Curriculum
from lexshift.training.recipe import PairRecipe


def stage_keys(recipe: PairRecipe, curriculum: Curriculum) -> list[str]:
    """For each stage, a hash of all that decides the weights at its end."""
    settings = recipe.model_dump_json(
        include={"seed", "backbone", "architecture", "adapter", "optimiser"},
        exclude={"architecture": {"both_orders"}},  # which only inference reads
    )
    digest, keys = hashlib.sha256(settings.encode()), []
    for stage, pairs, dev in zip(
        recipe.stages, curriculum.stages, curriculum.stopping, strict=True
    ):
        digest.update(stage.model_dump_json(exclude={"data"}).encode())
        for pair in (*pairs, *dev):
            digest.update(repr((pair.usages, pair.label, pair.binary)).encode())
        keys.append(digest.hexdigest())
    return keys


def shelved(shelf: Path, key: str) -> Path:
    return shelf / f"{key}.pt"


@dataclass
class Checkpoint:
    run: str  # identifies the settings and the pairs
    stage: int = 0
    step: int = 0
    learnt: dict[str, Tensor] = field(default_factory=dict)
    optimiser: dict[str, Any] = field(default_factory=dict)
    # Early stopping, within the stage.
    best: dict[str, Tensor] = field(default_factory=dict)
    best_figure: float = float("-inf")
    checks_since_best: int = 0

    @classmethod
    def resume(cls, path: Path, run: str) -> Self:
        if not path.exists():
            return cls(run)
        try:
            saved = cls(**torch.load(path, map_location="cpu", weights_only=True))
        except (pickle.UnpicklingError, RuntimeError, EOFError, TypeError, OSError) as error:
            raise InputError(f"{path} is damaged; delete it to start afresh") from error
        if saved.run != run:
            raise InputError(f"{path} is from another recipe or other data; delete it first")
        return saved

    def ahead_from(self, shelf: Path, keys: Sequence[str]) -> Self:
        """The end of the last stage that `shelf` holds, if this run has not got that far."""
        for key in reversed(keys[self.stage :]):
            if shelved(shelf, key).exists():
                return replace(self.resume(shelved(shelf, key), key), run=self.run)
        return self

    def save(self, path: Path) -> None:
        # Renamed into place, so that a kill leaves the last checkpoint whole.
        unfinished = path.with_suffix(".partial")
        torch.save(vars(self), unfinished)
        unfinished.replace(path)
