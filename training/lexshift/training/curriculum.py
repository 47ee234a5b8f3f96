"""Draws a recipe's pairs from the data sets, in the order in which training meets them."""

import random
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lexshift.models.manifest import TrainingSource
from lexshift.scoring.errors import InputError
from lexshift.training.datasets import DATA_SETS, JudgedPair, rushifteval_gold
from lexshift.training.recipe import Recipe


@dataclass(frozen=True)
class Curriculum:
    training: list[JudgedPair]
    calibration: list[JudgedPair]
    sources: tuple[TrainingSource, ...]


def draw_curriculum(recipe: Recipe, data: Path) -> Curriculum:
    """No pair is drawn twice, and none is about a RuShiftEval test word."""
    test_words = set(rushifteval_gold(data, "test", "p13"))
    shuffler = random.Random(recipe.seed)
    unused: dict[str, list[JudgedPair]] = {}

    def draw(counts: Mapping[str, int]) -> list[JudgedPair]:
        drawn: list[JudgedPair] = []
        for name, count in counts.items():
            if name not in unused:
                pairs = DATA_SETS[name].read(data)
                unused[name] = [
                    pair for pair in pairs if pair.word.lower().replace("ё", "е") not in test_words
                ]
                shuffler.shuffle(unused[name])
            if count > len(unused[name]):
                raise InputError(
                    f"the recipe asks for {count} pairs of {name}, but {len(unused[name])} are left"
                )
            drawn += unused[name][:count]
            del unused[name][:count]
        shuffler.shuffle(drawn)
        return drawn

    training = [pair for phase in recipe.phases for pair in draw(phase)]
    trained_on = sum(map(Counter, recipe.phases), Counter[str]())
    sources = _sources(trained_on, "training") + _sources(recipe.calibration, "calibration")
    return Curriculum(training, draw(recipe.calibration), sources)


def _sources(
    counts: Mapping[str, int], use: Literal["training", "calibration"]
) -> tuple[TrainingSource, ...]:
    return tuple(
        TrainingSource(
            name=name,
            use=use,
            pairs=count,
            licence=DATA_SETS[name].licence,
            credit=DATA_SETS[name].credit,
        )
        for name, count in counts.items()
    )
