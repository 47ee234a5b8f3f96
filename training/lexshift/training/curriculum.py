"""Everything that a recipe trains and calibrates on."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lexshift.models.bundle import find_bundle
from lexshift.models.manifest import TrainingSource
from lexshift.text.errors import InputError
from lexshift.text.tokens import SpanTokenizer
from lexshift.training.data.judged import JudgedPair
from lexshift.training.data.usage_graphs import GraphWord
from lexshift.training.excerpts import ExcerptGroup
from lexshift.training.group_sampler import GroupSampler
from lexshift.training.pair_sampler import Drawn, PairSampler, pooled
from lexshift.training.recipe import STOPPING_SETS, PairRecipe
from lexshift.training.sense_groups import SenseGroup, pairs_in

_PAIRS_FOR_A_CALIBRATION = 30


@dataclass(frozen=True)
class StageData:
    """What one stage trains on, and stops by."""

    pairs: list[JudgedPair]
    senses: list[SenseGroup]
    excerpts: list[list[ExcerptGroup]]  # for each corpus
    stopping: list[JudgedPair]  # empty if the stage runs to its end


@dataclass(frozen=True)
class Curriculum:
    """All the data of a run, drawn before its first step."""

    stages: list[StageData]
    calibration: Drawn
    words: list[GraphWord]  # for the word scorings
    sources: tuple[TrainingSource, ...]
    own_senses: list[SenseGroup]  # those of the stages' groups that come from a user's tables

    @property
    def training(self) -> list[JudgedPair]:
        """Every pair whose judgment the model learns, and which a benchmark might hold.

        None is drawn from the public sense corpus, whose pairs would add megabytes to a bundle.
        """
        pairs = [pair for stage in self.stages for pair in stage.pairs]
        return pairs + [pair for group in self.own_senses for pair in pairs_in(group)]


def draw_curriculum(
    recipe: PairRecipe, data: Callable[[], Path], tokenizer: SpanTokenizer
) -> Curriculum:
    """Draw what each stage, the calibration and the word scorings need."""
    groups = GroupSampler(data, recipe.seed, tokenizer, recipe.held_out)
    sampler = PairSampler(data, recipe.seed, tokenizer)
    stages = [
        StageData(
            pooled(sampler.draw(stage.data, "training")),
            groups.senses(stage.senses),
            groups.excerpts(stage.distillation.text if stage.distillation else {}),
            sampler.whole(STOPPING_SETS[stage.stopping.metric], "stopping")
            if stage.stopping
            else [],
        )
        for stage in recipe.stages
    ]
    calibration = sampler.draw(recipe.calibration or {}, "calibration")
    if 0 < len(pooled(calibration)) < _PAIRS_FOR_A_CALIBRATION:
        raise InputError(f"calibration needs {_PAIRS_FOR_A_CALIBRATION} pairs or more")
    words = sampler.words(recipe.word_scoring.data) if recipe.word_scoring else []
    sources = _inherited(recipe) + sampler.sources + groups.sources
    return Curriculum(stages, calibration, words, sources, groups.own_senses)


def _inherited(recipe: PairRecipe) -> tuple[TrainingSource, ...]:
    """What the starting model and the teachers learnt from, whose credit and terms pass on."""
    sources = (
        each for name in recipe.ancestors for each in find_bundle(name).manifest.training_data
    )
    return tuple(dict.fromkeys(each for each in sources if each.use == "training"))
