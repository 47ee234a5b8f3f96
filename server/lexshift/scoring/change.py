"""From the scores of pairs to a word's change between two periods."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lexshift.scoring.pairing import Pairs, Scores
from lexshift.scoring.sampling import MIN_DOCUMENTS, Numbers, numbered

MIN_USAGES = 5
BOOTSTRAPS = 1000

_BLOCKS_PER_PERIOD = 10
_DEALS_AT_ONCE = 1000
# A q-value over n tests needs well over 20 n permutations.
_DEALS_PER_TEST = 40
_MAX_DEALS = 50_000


class Interval(NamedTuple):
    """The ends of a 95% interval."""

    low: float
    high: float


@dataclass(frozen=True)
class Figure:
    value: float
    interval: Interval | None  # 95%, by the bootstrap


@dataclass(frozen=True)
class Change:
    compare: Figure
    within_earlier: Figure | None
    within_later: Figure | None
    shift: Figure | None
    p_value: float | None
    few_documents: bool
    # In each period's sample, the position of the usage that sets it apart most.
    telling_usages: tuple[int, int]


def permutations_for(tests: int) -> int:
    rounds = math.ceil(_DEALS_PER_TEST * tests / _DEALS_AT_ONCE)
    return min(max(rounds, 1) * _DEALS_AT_ONCE, _MAX_DEALS) - 1


class ScoredPairs:
    """Two samples' pairs, summed by document.

    `earlier` and `later` give each usage's document, and `pairs` counts through both in turn.
    """

    def __init__(
        self, earlier: Sequence[Hashable], later: Sequence[Hashable], pairs: Pairs, scores: Scores
    ) -> None:
        self._sizes = len(earlier), len(later)
        self._few = min(len(set(earlier)), len(set(later))) < MIN_DOCUMENTS
        earlier_units, later_units = _units(earlier), _units(later)
        self._boundary = int(earlier_units.max()) + 1
        units = np.concatenate([earlier_units, later_units + self._boundary])
        self._is_complete = len(pairs) == math.comb(len(units), 2)
        # Usages of one document resemble each other, which would pass for agreement. So do those
        # of an author who writes in both periods.
        sources = numbered([*earlier, *later]) if self._is_complete and not self._few else units
        independent = sources[pairs[:, 0]] != sources[pairs[:, 1]]
        self._pairs, self._scores = pairs[independent], scores[independent]
        self._sums = _PairSums.of(units[self._pairs], self._scores, int(units.max()) + 1)
        self._is_earlier = (np.arange(units.max() + 1) < self._boundary).astype(float)
        self._observed = self._figures(self._is_earlier[None], 1 - self._is_earlier[None])[:, 0]

    @property
    def shift(self) -> float | None:
        return None if math.isnan(self._observed[-1]) else float(self._observed[-1])

    def measure(self, seed: int, permutations: int) -> Change:
        within_earlier, within_later, compare, shift = (
            _figure(value, draws)
            for value, draws in zip(self._observed, self._bootstrap(seed), strict=True)
        )
        assert compare, "two samples always have a pair across them"
        return Change(
            compare=compare,
            within_earlier=within_earlier,
            within_later=within_later,
            shift=shift,
            # Sampled pairs were chosen by period, so their labels cannot be permuted.
            p_value=self._p_value(seed, permutations) if self._is_complete else None,
            few_documents=self._few,
            telling_usages=self._telling_usages(),
        )

    def _figures(self, earlier: Scores, later: Scores) -> Scores:
        """Within earlier, within later, compare and shift, for each row of weights."""
        within_earlier, within_later, compare = means = self._sums.means(earlier, later)
        return np.array([*means, (within_earlier + within_later) / 2 - compare])

    def _bootstrap(self, seed: int) -> Scores:
        """Copies of a document are that document, so they are never paired with each other."""
        generator = np.random.default_rng(seed)
        sizes = self._boundary, len(self._is_earlier) - self._boundary
        copies = np.hstack([generator.multinomial(n, np.full(n, 1 / n), BOOTSTRAPS) for n in sizes])
        return self._figures(copies * self._is_earlier, copies * (1 - self._is_earlier))

    def _p_value(self, seed: int, permutations: int) -> float:
        generator, as_large = np.random.default_rng(seed), 0
        for done in range(0, permutations, _DEALS_AT_ONCE):
            rows = min(_DEALS_AT_ONCE, permutations - done)
            deals = generator.permuted(np.tile(self._is_earlier, (rows, 1)), axis=1)
            # The margin keeps rounding from breaking ties.
            as_large += int(
                (self._figures(deals, 1 - deals)[-1] >= self._observed[-1] - 1e-9).sum()
            )
        return (as_large + 1) / (permutations + 1)

    def _telling_usages(self) -> tuple[int, int]:
        """In each period, the usage most like its own period and least like the other."""
        sums = _PairSums.of(self._pairs, self._scores, sum(self._sizes))

        def best(own: slice, other: slice) -> int:
            with np.errstate(invalid="ignore"):
                home, away = (
                    sums.totals[own, side].sum(1) / sums.counts[own, side].sum(1)
                    for side in (own, other)
                )
            return int(np.nan_to_num(home - away, nan=-np.inf).argmax())

        earlier, later = slice(self._sizes[0]), slice(self._sizes[0], None)
        return best(earlier, later), best(later, earlier)


@dataclass(frozen=True)
class _PairSums:
    """For each two members, the sum and the number of the scores between them."""

    totals: Scores
    counts: Scores

    @classmethod
    def of(cls, pairs: Pairs, scores: Scores, members: int) -> Self:
        def table(weights: Scores) -> Scores:
            cells = np.bincount(pairs[:, 0] * members + pairs[:, 1], weights, members**2)
            one_way = cells.reshape(members, members).astype(np.float64)
            return one_way + one_way.T

        return cls(table(scores), table(np.ones(len(scores))))

    def means(self, earlier: Scores, later: Scores) -> Scores:
        """Within earlier, within later and across, for each row of weights. NaN without pairs."""

        def sums(table: Scores) -> Scores:
            to_earlier, to_later = earlier @ table, later @ table
            parts = to_earlier * earlier, to_later * later, to_later * earlier
            return np.array([part.sum(1) for part in parts])

        with np.errstate(invalid="ignore"):
            return sums(self.totals) / sums(self.counts)


def _units(documents: Sequence[Hashable]) -> Numbers:
    """Number what counts as independent: documents or, where they are few, runs of usages."""
    few = len(set(documents)) < MIN_DOCUMENTS
    run = math.ceil(len(documents) / _BLOCKS_PER_PERIOD) if few else len(documents)
    seen: Counter[Hashable] = Counter()
    blocks = []
    for document in documents:
        blocks.append((document, seen[document] // run))
        seen[document] += 1
    return numbered(blocks)


def _figure(value: float, draws: Scores) -> Figure | None:
    if math.isnan(value):
        return None
    draws = draws[~np.isnan(draws)]
    if len(draws) < BOOTSTRAPS / 2:
        return Figure(float(value), None)
    low, high = np.quantile(draws, (0.025, 0.975)).tolist()
    return Figure(float(value), Interval(low, high))
