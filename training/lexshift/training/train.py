"""From a recipe to a bundle."""

from pathlib import Path

import numpy as np
from torch import Tensor

from lexshift.models.backbone import TOKENIZER_FILE, Backbone
from lexshift.models.bundle import MANIFEST_FILE, Bundle
from lexshift.models.manifest import PairManifest
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.scoring.batch import Batch
from lexshift.scoring.errors import InputError
from lexshift.scoring.tokens import SpanTokenizer
from lexshift.training.calibrate import fit_calibration, span_the_cosine
from lexshift.training.curriculum import draw_curriculum
from lexshift.training.inference import pair_sequences, raw_similarities
from lexshift.training.packaging import make_probes, write_bundle
from lexshift.training.recipe import ContextRecipe, PairRecipe
from lexshift.training.reference import fit_context_model
from lexshift.training.trainer import Trainer

_CHECKPOINT_FILE = "checkpoint.pt"


def train(recipe: PairRecipe | ContextRecipe, data: Path, out: Path) -> Bundle:
    """Write a bundle to `out`. The same call resumes a run that was killed."""
    if (out / MANIFEST_FILE).exists():
        raise InputError(f"{out} already holds a bundle; choose another folder, or delete it")
    out.mkdir(parents=True, exist_ok=True)
    if isinstance(recipe, ContextRecipe):
        return write_bundle(*fit_context_model(recipe, data), out)
    bundle = write_bundle(*_train_pair_model(recipe, data, out / _CHECKPOINT_FILE), out)
    (out / _CHECKPOINT_FILE).unlink(missing_ok=True)
    return bundle


def _train_pair_model(
    recipe: PairRecipe, data: Path, checkpoint: Path
) -> tuple[PairManifest, dict[str, Tensor]]:
    curriculum = draw_curriculum(recipe, data)
    backbone, architecture = Backbone(recipe.backbone), recipe.architecture
    tokenizer = SpanTokenizer(backbone.file(TOKENIZER_FILE))

    steps = []
    size = recipe.optimiser.batch_pairs
    # The last pair never stands alone: it would have nothing to be ranked against.
    for start in range(0, len(curriculum.training) - 1, size):
        group = curriculum.training[start : start + size]
        sequences = pair_sequences(tokenizer, architecture, [pair.usages for pair in group])
        steps.append((Batch.pack(sequences), [pair.label for pair in group]))

    placement = Placement.choose()
    trainer = Trainer(recipe, placement)
    trainer.fit(steps, checkpoint)
    weights = trainer.bundle_weights()

    # Calibrate what will be served: the rounded adapters, merged.
    served = Network(backbone, architecture)
    served.merge(weights, recipe.adapter.scale)
    served.place(placement).eval()
    held_out = curriculum.calibration
    calibration = fit_calibration(
        raw_similarities(served, tokenizer, architecture, [pair.usages for pair in held_out]),
        np.array([pair.label for pair in held_out]),
    )
    if architecture.kind == "bi-encoder":
        calibration = span_the_cosine(calibration)
    manifest = PairManifest(
        format_version=1,
        name=recipe.name,
        description=recipe.description,
        backbone=recipe.backbone,
        training_data=curriculum.sources,
        probes=make_probes(tokenizer),
        architecture=architecture,
        adapter_scale=recipe.adapter.scale,
        calibration=calibration,
    )
    return manifest, weights
