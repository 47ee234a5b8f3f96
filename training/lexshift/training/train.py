"""From a recipe to a bundle."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from accelerate import Accelerator
from torch import Tensor

from lexshift.models.backbone import CONFIG_FILE, TOKENIZER_FILE, Backbone
from lexshift.models.bundle import BACKBONE_FOLDER, Bundle, find_bundle
from lexshift.models.manifest import BackboneSource, PairManifest
from lexshift.scoring.pairing import Scores
from lexshift.text.tokens import SpanTokenizer
from lexshift.training.calibrate import calibrate, own_scale
from lexshift.training.curriculum import Curriculum, draw_curriculum
from lexshift.training.data.diachronic import DIACHRONIC_SETS
from lexshift.training.data.judged import JudgedPair
from lexshift.training.inference import LocalModel, UsagePairs
from lexshift.training.learner import stored_name
from lexshift.training.metrics import sense_accuracy, spearman
from lexshift.training.packaging import (
    check_unused,
    make_probes,
    record_seen,
    write_backbone,
    write_bundle,
    write_thresholds,
)
from lexshift.training.pair_sampler import pooled
from lexshift.training.recipe import ContextRecipe, PairRecipe
from lexshift.training.reference import fit_context_model
from lexshift.training.stage_cache import StageCache
from lexshift.training.threshold_fit import fit_thresholds
from lexshift.training.trainer import Trainer
from lexshift.training.word_scorings import PartnerModel, Score, fit_word_scorings

_CHECKPOINT_FILE = "checkpoint.pt"


@dataclass(frozen=True)
class Trained:
    """A finished bundle, and how well it agrees with people."""

    bundle: Bundle
    agreement: dict[str, float]  # on each set that calibrated it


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
    curriculum = draw_curriculum(recipe, data, tokenizer)
    dev_words = DIACHRONIC_SETS[recipe.thresholds.data](data()) if recipe.thresholds else []
    out.mkdir(parents=True, exist_ok=True)
    # Without a GPU, accelerate joins several processes only if it is told to use the CPU.
    # The learner chooses its own precision.
    accelerator = Accelerator(cpu=not torch.cuda.is_available(), mixed_precision="no")
    cache = StageCache(stages, recipe, curriculum, accelerator.num_processes) if stages else None
    learnt = Trainer(recipe, tokenizer, accelerator).fit(curriculum, out / _CHECKPOINT_FILE, cache)
    accelerator.end_training()
    if not accelerator.is_main_process:
        return None
    accelerator.free_memory()
    trained = _finish(recipe, curriculum, learnt, partners, tokenizer, out)
    if dev_words:
        write_thresholds(fit_thresholds(trained.bundle, dev_words), out)
        trained = replace(trained, bundle=Bundle.open(out))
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
    """Fit the scale and the word scorings to the model exactly as it will be served."""
    architecture = recipe.served_architecture
    source, weights = _stored_weights(recipe, learnt, out)
    manifest = PairManifest(
        format_version=1,
        name=recipe.name,
        description=recipe.description,
        backbone=source,
        training_data=curriculum.sources,
        probes=make_probes(tokenizer),
        architecture=architecture,
        adapter_scale=recipe.adapter.scale if recipe.adapter else 0,
        calibration=own_scale(architecture.head.probability),
    )
    # A draft is loaded from another folder, because one with a manifest counts as finished.
    own = BackboneSource(name=str((out / BACKBONE_FOLDER).resolve()))
    draft = manifest if recipe.adapter else manifest.model_copy(update={"backbone": own})
    with tempfile.TemporaryDirectory(prefix=".", dir=out) as scratch:
        model = LocalModel(write_bundle(draft, weights, Path(scratch)))

    calibration = manifest.calibration
    if held_out := pooled(curriculum.calibration):
        similarities = model.similarities([pair.usages for pair in held_out])
        calibration = calibrate(similarities, held_out, architecture.has_vectors)

    def score(pairs: UsagePairs) -> Scores:
        return calibration.apply(model.similarities(pairs))

    scorings = {}
    if curriculum.words:
        others = {
            each.name: PartnerModel(each.revision, LocalModel(each).scores) for each in partners
        }
        scorings = fit_word_scorings(curriculum.words, score, model, others)
    manifest = manifest.model_copy(update={"calibration": calibration, "word_scorings": scorings})
    agreement = dict(
        _agreement(name, pairs, score) for name, pairs in curriculum.calibration.items()
    )
    seen = record_seen(curriculum.training, map(find_bundle, recipe.ancestors))
    return Trained(write_bundle(manifest, weights | seen, out), agreement)


def _stored_weights(
    recipe: PairRecipe, learnt: dict[str, Tensor], out: Path
) -> tuple[BackboneSource, dict[str, Tensor]]:
    """The bundle's backbone and weights. A fully trained backbone is written into `out`."""
    head = {name: tensor for name, tensor in learnt.items() if name.startswith("head.")}
    encoder = {name: tensor for name, tensor in learnt.items() if name not in head}
    if recipe.adapter:
        return recipe.backbone, head | {stored_name(n): each.half() for n, each in encoder.items()}
    backbone = Backbone(recipe.backbone)
    tensors = {name.removeprefix("encoder."): each for name, each in encoder.items()}
    config, tokenizer = backbone.file(CONFIG_FILE), backbone.file(TOKENIZER_FILE)
    return write_backbone(config, tokenizer, tensors, out), head


def _agreement(name: str, pairs: list[JudgedPair], score: Score) -> tuple[str, float]:
    scores, labels = score([pair.usages for pair in pairs]), [pair.label for pair in pairs]
    if all(pair.binary for pair in pairs):
        return f"accuracy on {Path(name).name}", sense_accuracy(scores, labels)
    return f"sentSpear on {Path(name).name}", spearman(scores, labels)
