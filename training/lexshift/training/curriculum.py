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
from lexshift.training.recipe import PairRecipe


@dataclass(frozen=True)
class Curriculum:
    training: list[JudgedPair]
    calibration: list[JudgedPair]
    sources: tuple[TrainingSource, ...]


class Drawer:
    """Draws no pair twice, and none about a RuShiftEval test word."""

    def __init__(self, data: Path, seed: int) -> None:
        self._data = data
        self._test_words = set(rushifteval_gold(data, "test", "p13"))
        self._shuffler = random.Random(seed)
        self._unused: dict[str, list[JudgedPair]] = {}

    def draw(self, counts: Mapping[str, int]) -> list[JudgedPair]:
        """So many pairs from each set, shuffled together."""
        drawn: list[JudgedPair] = []
        for name, count in counts.items():
            if name not in self._unused:
                self._unused[name] = [
                    pair
                    for pair in DATA_SETS[name].read(self._data)
                    if pair.word.lower().replace("ё", "е") not in self._test_words
                ]
                self._shuffler.shuffle(self._unused[name])
            unused = self._unused[name]
            if count > len(unused):
                raise InputError(
                    f"the recipe asks for {count} pairs of {name}, but {len(unused)} are left"
                )
            drawn += unused[:count]
            del unused[:count]
        self._shuffler.shuffle(drawn)
        return drawn


def draw_curriculum(recipe: PairRecipe, data: Path) -> Curriculum:
    drawer = Drawer(data, recipe.seed)
    training = [pair for phase in recipe.phases for pair in drawer.draw(phase)]
    sources = describe_sources(sum(map(Counter, recipe.phases), Counter[str]()), "training")
    sources += describe_sources(recipe.calibration, "calibration")
    return Curriculum(training, drawer.draw(recipe.calibration), sources)


def describe_sources(
    counts: Mapping[str, int], use: Literal["training", "calibration", "scale"]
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
