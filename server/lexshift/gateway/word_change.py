"""Compares every two periods' samples of a word."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from lexshift.gateway.catalog import OnProgress
from lexshift.gateway.evidence import Evidence
from lexshift.gateway.pair_scorer import PairScorer
from lexshift.scoring.change import MIN_USAGES, Change, measure_change
from lexshift.scoring.pairing import Pairs
from lexshift.scoring.tokens import TokenSequence, Window


@dataclass(frozen=True)
class Comparison:
    earlier: Evidence
    later: Evidence
    change: Change | None  # None with too few usages


async def compare_periods(
    scorer: PairScorer, periods: Sequence[Evidence], seed: int, on_progress: OnProgress
) -> list[Comparison]:
    """Encode all that the comparisons need at once, so that no usage is encoded twice."""

    def enough(earlier: Evidence, later: Evidence) -> bool:
        return min(len(earlier.sample), len(later.sample)) >= MIN_USAGES

    # Planned again for each use rather than kept: one comparison can have two million pairs.
    def plan(earlier: Evidence, later: Evidence) -> tuple[list[Window], Pairs]:
        windows = [witness.window for witness in earlier.sample + later.sample]
        return windows, scorer.pairing.choose(len(earlier.sample), len(later.sample), seed)

    def needed(earlier: Evidence, later: Evidence) -> list[TokenSequence]:
        return scorer.pairing.sequences(*plan(earlier, later))

    def measure(earlier: Evidence, later: Evidence) -> Change:
        windows, pairs = plan(earlier, later)
        scores = scorer.scores(windows, pairs, outputs)
        return measure_change(earlier.documents, later.documents, pairs, scores, seed)

    sequences: dict[TokenSequence, None] = {}
    for two in combinations(periods, 2):
        if enough(*two):
            sequences |= dict.fromkeys(await asyncio.to_thread(needed, *two))
    outputs = await scorer.model.encode(sequences, on_progress)
    return [
        Comparison(*two, await asyncio.to_thread(measure, *two) if enough(*two) else None)
        for two in combinations(periods, 2)
    ]
