"""`change`: how far the senses of two periods lie apart, from 0 to 1.

Each usage is asked how much more of its own period than of the other shares its sense. The mean
answer is a Jensen-Shannon divergence, which is then put on a scale that is easier to read: a change
of 0.3 is as large as if 30% of one period's usages had an unrelated sense that the other lacks.
Senses that are related count for less.
"""

from abc import ABC, abstractmethod

import numpy as np
import scipy  # which loads its parts on first use, so that a concordance need not wait for them

from lexshift.scoring.pair_means import PairMeans
from lexshift.scoring.pairing import Scores
from lexshift.scoring.resampling import Design, Estimate, Interval, percentile_interval

MIN_USAGES = 5  # in each period

# Two usages are as likely as not to share a sense at this score. Well above it, differences of
# score are those of topic and style, and count for little.
_EVEN_CHANCE = 2.3
_STEEPNESS = 3.0


def same_sense_chances(scores: Scores) -> Scores:
    """Turn scores from 1 to 4 into the chance that two usages share a sense."""
    return np.asarray(scipy.special.expit(_STEEPNESS * (scores - _EVEN_CHANCE)))


class _ChangeMeasure(ABC):
    """What the two ways of measuring `change` have in common."""

    _design: Design

    @property
    def value(self) -> float:
        """`change` alone, without the cost of its interval."""
        return float(self._design.observe(self._change))

    def estimate(self, seed: int) -> Estimate:
        """Give `change` with its interval."""
        return _centred(self.value, self._design.bootstrap(self._change, seed))

    @abstractmethod
    def _change(self, earlier: Scores, later: Scores) -> Scores:
        """Give `change` for each weighting of the units in the two periods."""


class Change(_ChangeMeasure):
    """Measures `change` from the chance that every two usages share a sense."""

    def __init__(self, chances: Scores, design: Design) -> None:
        self._design = design
        independent = design.independent_pairs
        # [units, usages]: what each unit holds of each usage's sense, and out of how many.
        self._alike = design.sum_by_unit(chances * independent)
        self._compared = design.sum_by_unit(independent)

    def p_value(self, seed: int, permutations: int) -> float:
        """Give the chance of so large a change between periods that do not differ."""
        return self._design.p_value(self._change, seed, permutations)

    def _change(self, earlier: Scores, later: Scores) -> Scores:
        with np.errstate(invalid="ignore"):
            in_earlier, in_later = (
                (weights @ self._alike) / (weights @ self._compared) for weights in (earlier, later)
            )
        weights = earlier[:, self._design.units], later[:, self._design.units]
        is_earlier = weights[0] > 0
        bits = _information(
            np.where(is_earlier, in_earlier, in_later), np.where(is_earlier, in_later, in_earlier)
        )
        return _as_share(np.mean([(bits * own).sum(1) / own.sum(1) for own in weights], axis=0))


class PooledChange(_ChangeMeasure):
    """Measures `change` from a few sampled pairs, as a cross-encoder scores them.

    A usage has too few pairs for an answer of its own, so each period answers as a whole. That
    understates a sense that only a part of a period has.
    """

    def __init__(self, scores: Scores, design: Design) -> None:
        self._design = design
        self._chances = PairMeans(same_sense_chances(scores), design)

    def _change(self, earlier: Scores, later: Scores) -> Scores:
        within_earlier, within_later, across, _ = self._chances.means(earlier, later).T
        both = _information(within_earlier, across) + _information(within_later, across)
        return _as_share(both / 2)


def _information(own: Scores, other: Scores) -> Scores:
    """Give the bits that a sense tells about its period, from how common it is in each.

    A sense that is commoner in the other period tells nothing here, since that period's usages
    speak for it. Nor does a usage that is like no other, or that has none to be compared with.
    """
    with np.errstate(invalid="ignore"):
        chance = np.fmax(own / (own + other), 0.5)
    rest = (1 - chance).clip(1e-300)  # so that 0 log 0 is 0
    return np.asarray(1 + chance * np.log2(chance) + rest * np.log2(rest))


_SHARES = np.linspace(0, 1, 201)
_DIVERGENCES = (_SHARES + _information(np.ones_like(_SHARES), 1 - _SHARES)) / 2


def _as_share(divergence: Scores) -> Scores:
    """Give the share of one period that a wholly new sense would need for this divergence."""
    return np.interp(divergence, _DIVERGENCES, _SHARES)


def _centred(value: float, draws: Scores) -> Estimate:
    """Resampling adds noise, which a divergence takes for change, so the draws are moved back."""
    interval = percentile_interval(np.clip(draws - np.median(draws) + value, 0, 1))
    return Estimate(
        value, interval and Interval(min(interval.low, value), max(interval.high, value))
    )
