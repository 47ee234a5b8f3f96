"""Keeps finished stages, so that runs which begin alike train that beginning once."""

import hashlib
import tempfile
from pathlib import Path

from torch import Tensor

from lexshift.models.backbone import Backbone
from lexshift.training.checkpoint import Checkpoint
from lexshift.training.curriculum import Curriculum
from lexshift.training.recipe import PairRecipe


class Shelf:
    """A run's view of a folder, in which a stage is named by a hash of all that led to its end."""

    def __init__(
        self, folder: Path, recipe: PairRecipe, curriculum: Curriculum, processes: int
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        settings = recipe.model_dump_json(
            include={"seed", "backbone", "architecture", "adapter", "optimiser"},
            exclude={"architecture": {"both_orders"}},  # which only inference reads
        )
        # Batch norm and the ranking loss see one process's share of a batch.
        digest = hashlib.sha256(f"{settings}{processes}".encode())
        # A name does not say what a folder, or a hub's branch, holds today.
        for path in Backbone(recipe.backbone).files().values():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        self._paths: dict[int, Path] = {}
        stages = zip(recipe.stages, curriculum.stages, curriculum.stopping, strict=True)
        for finished, (stage, pairs, dev) in enumerate(stages, start=1):
            digest.update(stage.model_dump_json(exclude={"data"}).encode())
            for pair in (*pairs, *dev):
                digest.update(repr((pair.usages, pair.label, pair.binary)).encode())
            self._paths[finished] = folder / f"{digest.hexdigest()}.pt"

    def finished(self) -> int:
        """How many of the run's stages need no training."""
        return max((count for count, path in self._paths.items() if path.exists()), default=0)

    def take(self, finished: int) -> dict[str, Tensor]:
        path = self._paths[finished]
        return Checkpoint.resume(path, path.stem).learnt

    def put(self, finished: int, learnt: dict[str, Tensor]) -> None:
        path = self._paths[finished]
        # Another run may be writing the same stage.
        with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
            Checkpoint(path.stem, finished, learnt=learnt).save(Path(scratch, path.name))
            Path(scratch, path.name).replace(path)
