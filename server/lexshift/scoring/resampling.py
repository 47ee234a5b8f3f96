"""What counts as independent evidence in two samples, and how to resample it.

Usages of one document resemble each other, and so do those of one author. Tests and intervals
therefore move whole units, which are groups, documents or runs of usages.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lexshift.scoring.pairing import Scores
from lexshift.scoring.sampling import MIN_DOCUMENTS, Numbers, numbered

BOOTSTRAPS = 1000

_RUNS_PER_PERIOD = 10
_DRAWS_AT_ONCE = 200
# A q-value over n tests needs well over 20 n permutations.
_PERMUTATIONS_PER_TEST = 40
_MAX_PERMUTATIONS = 50_000
_FIRST_PERMUTATIONS = 1999
# A test stops once so many permutations have matched the observed figure.
_ENOUGH_MATCHES = 50
# With fewer ways to arrange the units, no p-value under 0.05 is possible.
_MIN_ARRANGEMENTS = 40

# From the weight of each unit in the earlier and in the later period, [draws, units] each, to one
# figure or one row of figures for each draw.
Statistic = Callable[[Scores, Scores], Scores]


class Interval(NamedTuple):
    """The ends of a 95% interval."""

    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval, if the samples allow one."""

    value: float
    interval: Interval | None


@dataclass(frozen=True)
class Sources:
    """Where each usage of one period's sample comes from."""

    documents: Sequence[Hashable]
    groups: Sequence[Hashable] | None = None  # such as authors, if the study has groups

    def units(self) -> Numbers:
        """Number the largest units of which the sample has enough: groups, documents or runs."""
        if self.groups and len(set(self.groups)) >= MIN_DOCUMENTS:
            return numbered(self.groups)
        return numbered(_documents_or_runs(self.documents))


@dataclass(frozen=True)
class Design:
    """The units of two samples that are laid end to end, the earlier first."""

    units: Numbers  # of each usage
    is_earlier: NDArray[np.bool_]  # of each unit
    strata: Numbers  # of each unit; a permutation exchanges only units of one stratum
    origins: Numbers  # of each usage; two usages of one origin are never compared
    uses_runs: bool  # runs of usages stand in for documents, which is optimistic

    @classmethod
    def of(cls, earlier: Sources, later: Sources) -> Self:
        """Choose the units. Groups are never divided in order to get a test out of too few."""
        sides = earlier, later
        groups = [set(side.groups or ()) for side in sides]
        has_many_groups = min(map(len, groups)) >= MIN_DOCUMENTS
        # Where groups are few, one that writes in both periods is compared with itself.
        shared = set() if has_many_groups else groups[0] & groups[1]
        units: list[Hashable] = []
        strata: list[Hashable] = []
        origins: list[Hashable] = []
        for period, side in enumerate(sides):
            parts = _documents_or_runs(side.documents)
            for number, part in enumerate(parts):
                group = side.groups[number] if side.groups else None
                is_whole = group is not None and group not in shared
                units.append((period, "group", group) if is_whole else (period, "part", part))
                strata.append(group if group in shared else None)
            if side.groups and min(map(len, groups)) > 1:
                origins += side.groups
            else:
                origins += side.documents if len(set(side.documents)) > 1 else parts
        numbers = numbered(units)
        firsts = np.unique(numbers, return_index=True)[1]
        uses_runs = any(
            len(set(side.documents)) < MIN_DOCUMENTS and (not side.groups or bool(shared))
            for side in sides
        )
        is_earlier = firsts < len(earlier.documents)
        return cls(numbers, is_earlier, numbered(strata)[firsts], numbered(origins), uses_runs)

    @property
    def is_testable(self) -> bool:
        """Whether the units can be arranged in enough ways for a significant result."""
        sizes, earlier = np.bincount(self.strata), np.bincount(self.strata, self.is_earlier)
        ways = math.prod(map(math.comb, sizes.tolist(), earlier.astype(int).tolist()))
        return ways >= _MIN_ARRANGEMENTS

    @property
    def independent_pairs(self) -> NDArray[np.bool_]:
        """For every two usages, whether their likeness is more than that of a common origin."""
        return np.asarray(self.origins[:, None] != self.origins)

    def sum_by_unit(self, rows: NDArray[np.float64 | np.bool_]) -> Scores:
        """Add up the rows, one for each usage, of each unit."""
        order = np.argsort(self.units, kind="stable")
        starts = np.searchsorted(self.units[order], np.arange(len(self.is_earlier)))
        return np.add.reduceat(rows[order], starts, dtype=np.float64)

    def observe(self, statistic: Statistic) -> Scores:
        """Apply a statistic to the samples as they are."""
        earlier = self.is_earlier[None].astype(np.float64)
        return np.asarray(statistic(earlier, 1 - earlier)[0])

    def bootstrap(self, statistic: Statistic, seed: int) -> Scores:
        """Apply a statistic to each of `BOOTSTRAPS` resamples of each period's units."""
        generator, draws = np.random.default_rng(seed), []
        sizes = int(self.is_earlier.sum()), int((~self.is_earlier).sum())
        for count in _batch_sizes(BOOTSTRAPS):
            copies = np.hstack([generator.multinomial(n, np.full(n, 1 / n), count) for n in sizes])
            weights = copies.astype(np.float64)
            draws.append(statistic(weights * self.is_earlier, weights * ~self.is_earlier))
        return np.concatenate(draws)

    def p_value(self, statistic: Statistic, seed: int, permutations: int) -> float:
        """Give the chance of so large a figure if the units fell to the periods at random.

        Stopping early keeps the test exact, and spends permutations only where the p-value is
        small (Besag and Clifford 1991).
        """
        generator, observed = np.random.default_rng(seed), self.observe(statistic)
        observed = observed * (1 - 1e-6) - 1e-14  # or rounding would break ties
        by_stratum = np.argsort(self.strata, kind="stable")
        matches: list[int] = []
        done = 0
        for count in _batch_sizes(permutations):
            keys = self.strata + generator.random((count, len(self.strata)))
            earlier = np.empty(keys.shape)
            np.put_along_axis(earlier, np.argsort(keys), self.is_earlier[by_stratum], axis=1)
            as_large = statistic(earlier, 1 - earlier) >= observed
            matches += (done + 1 + np.flatnonzero(as_large)).tolist()
            done += count
            if len(matches) >= _ENOUGH_MATCHES:
                return _ENOUGH_MATCHES / matches[_ENOUGH_MATCHES - 1]
        return (len(matches) + 1) / (permutations + 1)


def permutations_for(tests: float) -> int:
    """Give enough permutations for a q-value under 0.05 among so many tests."""
    thousands = max(math.ceil(_PERMUTATIONS_PER_TEST * tests / 1000), 1)
    return min(1000 * thousands, _MAX_PERMUTATIONS) - 1


def first_permutations(tests: int) -> int:
    """Give the permutations with which each of so many tests starts."""
    return min(permutations_for(tests), _FIRST_PERMUTATIONS)


def further_permutations(p_values: Sequence[float | None], done: int, tests: int) -> int | None:
    """Say how many permutations some of a run's tests need, or None if those `done` are enough.

    A q-value is at most the p-value times the number of tests, over the number of p-values that
    are as small. So the more tests no permutation has matched, the fewer permutations each needs,
    and the work grows with the tests and not with their square.
    """
    if all(is_settled(p_value, done) for p_value in p_values):
        return None
    unmatched = sum(p_value == 1 / (done + 1) for p_value in p_values)
    needed = permutations_for(tests / max(unmatched, 1))
    # Doubling keeps the rounds few.
    return min(max(needed, 2 * done + 1), permutations_for(tests)) if needed > done else None


def is_settled(p_value: float | None, permutations: int) -> bool:
    """Tell whether a test stopped early, so that more permutations would give the same."""
    return p_value is None or p_value >= _ENOUGH_MATCHES / permutations


def percentile_interval(draws: Scores) -> Interval | None:
    """Give the middle 95% of bootstrap draws, or None if most of them could not be computed."""
    draws = draws[~np.isnan(draws)]
    if len(draws) < BOOTSTRAPS / 2:
        return None
    return Interval(*np.quantile(draws, (0.025, 0.975)).tolist())


def _documents_or_runs(documents: Sequence[Hashable]) -> list[Hashable]:
    """Name each usage's document or, where documents are few, its run of usages in one."""
    is_few = len(set(documents)) < MIN_DOCUMENTS
    length = math.ceil(len(documents) / _RUNS_PER_PERIOD) if is_few else len(documents)
    seen: Counter[Hashable] = Counter()
    parts: list[Hashable] = []
    for document in documents:
        parts.append((document, seen[document] // length))
        seen[document] += 1
    return parts


def _batch_sizes(total: int) -> Iterator[int]:
    return (min(_DRAWS_AT_ONCE, total - done) for done in range(0, total, _DRAWS_AT_ONCE))
