"""Compares every two periods' samples of a word."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from lexshift.gateway.catalog import OnProgress
from lexshift.gateway.evidence import Evidence, Query
from lexshift.gateway.pair_scorer import PairScorer
from lexshift.models.bundle import Bundle
from lexshift.scoring.change import MIN_USAGES, Change, measure_change
from lexshift.scoring.pairing import Pairs
from lexshift.scoring.tokens import TokenSequence, Window

_BYTES_PER_SAMPLED_USAGE = 8000  # its tokens and its vector
_BYTES_PER_SEQUENCE = 1500
_BYTES_PER_COMPARISON = 50_000  # two quotations, in the result and its copies
_BYTES_PER_PAIR = 120  # of the largest comparison, in the tables of its statistics


@dataclass(frozen=True)
class Comparison:
    earlier: Evidence
    later: Evidence
    change: Change | None  # None with too few usages


def working_bytes(query: Query, bundle: Bundle) -> int:
    """About the most memory that a call takes, beyond the usages that were sent."""
    sizes = sorted(
        query.size if period.years else min(query.size, len(period.given))
        for period in query.periods
    )
    if bundle.manifest.architecture.kind == "cross-encoder":
        # Up to one sequence a usage within each period of a comparison, and one across.
        pairs = _BYTES_PER_SEQUENCE * sum(2 * a + b for a, b in combinations(sizes, 2))
    else:
        pairs = _BYTES_PER_PAIR * math.comb(sum(sizes[-2:]), 2)
    comparisons = _BYTES_PER_COMPARISON * math.comb(len(sizes), 2)
    return _BYTES_PER_SAMPLED_USAGE * sum(sizes) + pairs + comparisons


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

    compute = scorer.model.queues.compute
    sequences: dict[TokenSequence, None] = {}
    for two in combinations(periods, 2):
        if enough(*two):
            sequences |= dict.fromkeys(await compute(needed, *two))
    outputs = await scorer.model.encode(sequences, on_progress)
    comparisons = []
    for two in combinations(periods, 2):
        change = None
        if enough(*two):
            change = await compute(measure, *two)
            on_progress(len(sequences), len(sequences))  # many comparisons take minutes too
        comparisons.append(Comparison(*two, change))
    return comparisons
