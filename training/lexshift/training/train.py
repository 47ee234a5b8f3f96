"""From a recipe to a bundle."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from accelerate import Accelerator
from torch import Tensor

from lexshift.models.backbone import CONFIG_FILE, TOKENIZER_FILE, Backbone
from lexshift.models.bundle import BACKBONE_FOLDER, Bundle, find_bundle
from lexshift.models.manifest import BackboneSource, PairManifest
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.scoring.calibration import Calibration
from lexshift.scoring.pairing import Scores
from lexshift.text.tokens import SpanTokenizer
from lexshift.training.calibrate import calibrate, own_scale
from lexshift.training.curriculum import Curriculum, Drawer, draw_curriculum, pooled
from lexshift.training.data.judged import JudgedPair
from lexshift.training.inference import LocalModel, UsagePairs
from lexshift.training.metrics import sense_accuracy, spearman
from lexshift.training.packaging import (
    check_unused,
    make_probes,
    record_seen,
    write_backbone,
    write_bundle,
)
from lexshift.training.recipe import ContextRecipe, PairRecipe
from lexshift.training.reference import fit_context_model
from lexshift.training.shelf import Shelf
from lexshift.training.trainer import Trainer
from lexshift.training.word_scorings import PartnerModel, Score, fit_word_scorings

_CHECKPOINT_FILE = "checkpoint.pt"


@dataclass(frozen=True)
class Trained:
    bundle: Bundle
    figures: dict[str, float]  # on each set that calibrated it


def train(
    recipe: PairRecipe | ContextRecipe,
    data: Callable[[], Path],
    out: Path,
    stages: Path | None = None,
) -> Trained | None:
    """Write a bundle to `out`. The same call resumes a run that was killed.

    Runs with the same `stages` folder train only once the first stages that they have in common.
    Of several processes, only the first writes it, and the others give None.
    """
    check_unused(out)
    if isinstance(recipe, ContextRecipe):
        return Trained(write_bundle(*fit_context_model(recipe, data), out), {})
    partners = [*map(find_bundle, recipe.word_scoring.partners)] if recipe.word_scoring else []
    for partner in partners:
        partner.manifest_as(PairManifest)
    tokenizer = SpanTokenizer(Backbone(recipe.backbone).file(TOKENIZER_FILE))
    curriculum = draw_curriculum(recipe, Drawer(data, recipe.seed, tokenizer))
    out.mkdir(parents=True, exist_ok=True)
    # Without a GPU, accelerate joins several processes only if it is told to use the CPU.
    # The learner chooses its own precision.
    accelerator = Accelerator(cpu=not torch.cuda.is_available(), mixed_precision="no")
    shelf = Shelf(stages, recipe, curriculum, accelerator.num_processes) if stages else None
    learnt = Trainer(recipe, tokenizer, accelerator).fit(curriculum, out / _CHECKPOINT_FILE, shelf)
    accelerator.end_training()
    if not accelerator.is_main_process:
        return None
    accelerator.free_memory()
    trained = _finish(recipe, curriculum, learnt, partners, tokenizer, out)
    (out / _CHECKPOINT_FILE).unlink(missing_ok=True)
    return trained


def _finish(
    recipe: PairRecipe,
    curriculum: Curriculum,
    learnt: dict[str, Tensor],
    partners: list[Bundle],
    tokenizer: SpanTokenizer,
    out: Path,
) -> Trained:
    """Calibrate what will be served: the rounded adapters, merged."""
    architecture = recipe.served_architecture
    weights = {name: tensor for name, tensor in learnt.items() if name.startswith("head.")}
    encoder = {name: tensor for name, tensor in learnt.items() if name not in weights}
    source, backbone = recipe.backbone, Backbone(recipe.backbone)
    if recipe.adapter:
        weights |= {name.replace(".default.", "."): each.half() for name, each in encoder.items()}
    else:
        tensors = {name.removeprefix("encoder."): each for name, each in encoder.items()}
        source = write_backbone(
            backbone.file(CONFIG_FILE), backbone.file(TOKENIZER_FILE), tensors, out
        )
        backbone = Backbone(BackboneSource(name=str((out / BACKBONE_FOLDER).resolve())))
    scale = recipe.adapter.scale if recipe.adapter else 0
    network = Network(backbone, architecture)
    network.merge(weights, scale)
    model = LocalModel(network.place(Placement.for_training()).eval(), tokenizer, architecture)

    calibration = own_scale(architecture.head.probability)
    if held_out := pooled(curriculum.calibration):
        similarities = model.similarities([pair.usages for pair in held_out])
        calibration = calibrate(similarities, held_out, architecture.kind == "bi-encoder")
    score = partial(_score, model, calibration)
    scorings = {}
    if curriculum.words:
        others = {bundle.name: _partner(bundle) for bundle in partners}
        pairing = architecture.pairing(tokenizer)
        scorings = fit_word_scorings(curriculum.words, score, pairing, others)
    manifest = PairManifest(
        format_version=1,
        name=recipe.name,
        description=recipe.description,
        backbone=source,
        training_data=curriculum.sources,
        probes=make_probes(tokenizer),
        architecture=architecture,
        adapter_scale=scale,
        calibration=calibration,
        word_scorings=scorings,
    )
    figures = dict(_figure(name, pairs, score) for name, pairs in curriculum.calibration.items())
    return Trained(write_bundle(manifest, weights | record_seen(curriculum.training), out), figures)


def _score(model: LocalModel, calibration: Calibration, pairs: UsagePairs) -> Scores:
    return calibration.apply(model.similarities(pairs))


def _partner(bundle: Bundle) -> PartnerModel:
    calibration = bundle.manifest_as(PairManifest).calibration
    return PartnerModel(bundle.revision, partial(_score, LocalModel.load(bundle), calibration))


def _figure(name: str, pairs: list[JudgedPair], score: Score) -> tuple[str, float]:
    scores, labels = score([pair.usages for pair in pairs]), [pair.label for pair in pairs]
    if all(pair.binary for pair in pairs):
        return f"accuracy on {Path(name).name}", sense_accuracy(scores, labels)
    return f"sentSpear on {Path(name).name}", spearman(scores, labels)
