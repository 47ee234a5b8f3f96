"""Lays a stage's data out as steps of the optimiser."""

import random
from dataclasses import dataclass, replace
from typing import TypeVar

from lexshift.text.errors import InputError
from lexshift.training.curriculum import StageData
from lexshift.training.data.judged import JudgedPair
from lexshift.training.excerpts import ExcerptGroup
from lexshift.training.losses import has_target
from lexshift.training.recipe import PairRecipe, Stage
from lexshift.training.sense_groups import GROUP_SIZE, SenseGroup

Item = TypeVar("Item")


@dataclass(frozen=True)
class PairStep:
    """A batch of judged pairs."""

    pairs: list[JudgedPair]


@dataclass(frozen=True)
class SenseStep:
    """A batch of sense groups, with about as many usages as a batch of pairs."""

    groups: list[SenseGroup]


@dataclass(frozen=True)
class DistillationStep:
    """A batch of excerpts from one corpus, with about as many usages as a batch of pairs."""

    groups: list[ExcerptGroup]


Step = PairStep | SenseStep | DistillationStep


def plan_stage(recipe: PairRecipe, number: int, data: StageData, processes: int) -> list[Step]:
    """Every step of the stage. What does not fill an epoch's last batch sits that epoch out."""
    stage, size = recipe.stages[number], recipe.optimiser.batch_pairs
    shuffler = random.Random(f"{recipe.seed} {number}")
    pairs = [pair for pair in data.pairs if has_target(pair, stage)]
    group_count = max(2 * size // GROUP_SIZE, processes)
    wanted = [(len(pairs), 2 * processes, "pairs")] if stage.data else []
    wanted += [(len(data.senses), processes, "sense groups")] if stage.senses else []
    wanted += [(len(groups), processes, "groups of one text") for groups in data.excerpts]
    for count, least, what in wanted:
        if count < least:
            raise InputError(f"stage {number + 1} has {count} {what}, but needs {least} or more")

    steps: list[Step] = []
    for _ in range(stage.epochs):
        kinds: list[list[Step]] = [
            [
                PairStep(batch)
                for _ in range(stage.pair_repeats)
                for batch in _batches(_ordered(pairs, stage, shuffler), size, shuffler)
            ],
            [*map(SenseStep, _batches(data.senses, group_count, shuffler))],
            _in_turn(
                [
                    [*map(DistillationStep, _batches(groups, group_count, shuffler))]
                    for groups in data.excerpts
                ]
            ),
        ]
        steps += _in_turn(kinds)
    return steps


def _ordered(pairs: list[JudgedPair], stage: Stage, shuffler: random.Random) -> list[JudgedPair]:
    """The pairs in the order or orders that the stage asks for."""
    swapped = [replace(pair, first=pair.second, second=pair.first) for pair in pairs]
    if stage.swap == "random":
        return [shuffler.choice(both) for both in zip(pairs, swapped, strict=True)]
    return pairs + (swapped if stage.swap == "both" else [])


def _batches(items: list[Item], size: int, shuffler: random.Random) -> list[list[Item]]:
    """Items that are too few for a full batch make one smaller batch."""
    items, size = items.copy(), min(size, len(items)) or size
    shuffler.shuffle(items)
    return [items[end - size : end] for end in range(size, len(items) + 1, size)]


def _in_turn(lists: list[list[Step]]) -> list[Step]:
    """One list, over which each of `lists` is spread evenly."""
    placed = [((n + 0.5) / len(steps), step) for steps in lists for n, step in enumerate(steps)]
    return [step for _, step in sorted(placed, key=lambda each: each[0])]
