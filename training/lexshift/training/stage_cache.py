"""Keeps finished stages, so that runs which begin alike train that beginning once."""

import hashlib
import tempfile
from pathlib import Path
from typing import Any

from torch import Tensor

from lexshift.models.backbone import Backbone
from lexshift.models.bundle import find_bundle
from lexshift.training.checkpoint import Checkpoint
from lexshift.training.curriculum import Curriculum
from lexshift.training.recipe import PairRecipe


def stage_digests(recipe: PairRecipe, curriculum: Curriculum) -> list[str]:
    """For each stage, a hash of the settings, data and bundles that lead to its end."""
    settings = recipe.model_dump_json(
        include={"seed", "backbone", "architecture", "adapter", "optimiser"},
        exclude={"architecture": {"both_orders"}},  # which only inference reads
    )
    start = recipe.start_from and find_bundle(recipe.start_from).revision
    digest, digests = hashlib.sha256(f"{settings}{start}".encode()), []
    for stage, data in zip(recipe.stages, curriculum.stages, strict=True):
        # Data and teachers count by what they hold, wherever they lie.
        places: dict[str, Any] = {"data": True, "senses": True, "distillation": {"text", "teacher"}}
        teacher = stage.distillation and find_bundle(stage.distillation.teacher).revision
        digest.update(f"{stage.model_dump_json(exclude=places)}{teacher}".encode())
        for pair in (*data.pairs, *data.stopping):
            digest.update(repr((pair.usages, pair.label, pair.binary)).encode())
        digest.update(repr((data.senses, data.excerpts)).encode())
        digests.append(digest.hexdigest())
    return digests


class StageCache:
    """A folder of finished stages, each named by a hash of all that led to its end."""

    def __init__(
        self, folder: Path, recipe: PairRecipe, curriculum: Curriculum, processes: int
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        # Batch norm and the ranking loss see one process's share of a batch.
        digest = hashlib.sha256(f"{processes}".encode())
        # A name does not say what a folder, or a hub's branch, holds today.
        for path in Backbone(recipe.backbone).files().values():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        self._paths: dict[int, Path] = {}
        for finished, stage in enumerate(stage_digests(recipe, curriculum), start=1):
            digest.update(stage.encode())
            self._paths[finished] = folder / f"{digest.hexdigest()}.pt"

    def finished(self) -> int:
        """How many of the run's stages need no training."""
        return max((count for count, path in self._paths.items() if path.exists()), default=0)

    def take(self, finished: int) -> dict[str, Tensor]:
        """The weights at the end of so many stages."""
        path = self._paths[finished]
        return Checkpoint.resume(path, path.stem).learnt

    def put(self, finished: int, learnt: dict[str, Tensor]) -> None:
        """Keep the weights at the end of so many stages."""
        path = self._paths[finished]
        # Another run may be writing the same stage.
        with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
            Checkpoint(path.stem, finished, learnt=learnt).save(Path(scratch, path.name))
            Path(scratch, path.name).replace(path)
