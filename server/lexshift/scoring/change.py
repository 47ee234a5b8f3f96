"""From the scores of pairs to a word's change between two periods."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lexshift.scoring.pairing import Pairs, Scores

MIN_USAGES = 5
# Four documents a period can be dealt out in too few ways for a p-value under 0.01.
MIN_DOCUMENTS = 5
PERMUTATIONS = 999

_BLOCKS_PER_PERIOD = 10


@dataclass(frozen=True)
class Change:
    compare: float
    within_earlier: float | None
    within_later: float | None
    shift: float | None
    p_value: float | None
    few_documents: bool
    # In each period's sample, the position of the usage that sets it apart most.
    telling_usages: tuple[int, int]


def measure_change(
    earlier: Sequence[Hashable], later: Sequence[Hashable], pairs: Pairs, scores: Scores, seed: int
) -> Change:
    """`earlier` and `later` give each usage's document; `pairs` counts through both in turn."""
    count = len(earlier) + len(later)
    earlier_units, later_units = _units(earlier), _units(later)
    boundary = int(earlier_units.max()) + 1
    units = np.concatenate([earlier_units, later_units + boundary])

    # Usages of one document resemble each other, which would pass for agreement within a period.
    independent = units[pairs[:, 0]] != units[pairs[:, 1]]
    every_pair_is_scored = len(pairs) == math.comb(count, 2)
    pairs, scores = pairs[independent], scores[independent]

    by_unit = _PairSums.of(units[pairs], scores, int(units.max()) + 1)
    is_earlier = (np.arange(len(by_unit.totals)) < boundary).astype(float)
    within_earlier, within_later, compare = by_unit.means(is_earlier[None])[:, 0]
    shift = (within_earlier + within_later) / 2 - compare
    return Change(
        compare=float(compare),
        within_earlier=_known(within_earlier),
        within_later=_known(within_later),
        shift=_known(shift),
        # Sampled pairs were chosen by period, so their labels cannot be permuted.
        p_value=_p_value(by_unit, is_earlier, shift, seed) if every_pair_is_scored else None,
        few_documents=min(len(set(earlier)), len(set(later))) < MIN_DOCUMENTS,
        telling_usages=_telling_usages(_PairSums.of(pairs, scores, count), len(earlier)),
    )


@dataclass(frozen=True)
class _PairSums:
    """For each two members, the sum and the number of the scores between them."""

    totals: Scores
    counts: Scores

    @classmethod
    def of(cls, pairs: Pairs, scores: Scores, members: int) -> "_PairSums":
        def table(weights: Scores) -> Scores:
            cells = np.bincount(pairs[:, 0] * members + pairs[:, 1], weights, members**2)
            one_way = cells.reshape(members, members).astype(np.float64)
            return one_way + one_way.T

        return cls(table(scores), table(np.ones(len(scores))))

    def means(self, is_earlier: Scores) -> Scores:
        """Within earlier, within later and across, for each row of 0s and 1s. NaN without pairs."""

        def sums(table: Scores) -> Scores:
            to_earlier = is_earlier @ table
            to_later = (1 - is_earlier) @ table
            parts = to_earlier * is_earlier, to_later * (1 - is_earlier), to_later * is_earlier
            return np.array([part.sum(1) for part in parts])

        with np.errstate(invalid="ignore"):
            return sums(self.totals) / sums(self.counts)


def _units(documents: Sequence[Hashable]) -> NDArray[np.intp]:
    """Number what counts as independent: documents or, where they are few, runs of usages."""
    few = len(set(documents)) < MIN_DOCUMENTS
    run = math.ceil(len(documents) / _BLOCKS_PER_PERIOD) if few else len(documents)
    seen: Counter[Hashable] = Counter()
    numbers: dict[tuple[Hashable, int], int] = {}
    units = []
    for document in documents:
        units.append(numbers.setdefault((document, seen[document] // run), len(numbers)))
        seen[document] += 1
    return np.array(units, np.intp)


def _p_value(sums: _PairSums, is_earlier: Scores, shift: float, seed: int) -> float:
    deals = np.random.default_rng(seed).permuted(np.tile(is_earlier, (PERMUTATIONS, 1)), axis=1)
    within_earlier, within_later, compare = sums.means(deals)
    # The margin keeps rounding from breaking ties.
    as_large = (within_earlier + within_later) / 2 - compare >= shift - 1e-9
    return (int(as_large.sum()) + 1) / (PERMUTATIONS + 1)


def _telling_usages(sums: _PairSums, boundary: int) -> tuple[int, int]:
    """In each period, the usage most like its own period and least like the other."""

    def best(own: slice, other: slice) -> int:
        with np.errstate(invalid="ignore"):
            home, away = (
                sums.totals[own, side].sum(1) / sums.counts[own, side].sum(1)
                for side in (own, other)
            )
        return int(np.nan_to_num(home - away, nan=-np.inf).argmax())

    earlier, later = slice(boundary), slice(boundary, None)
    return best(earlier, later), best(later, earlier)


def _known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
