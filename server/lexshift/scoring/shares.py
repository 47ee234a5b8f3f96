"""The shares of senses and the frequency of a word, with their intervals and tests."""

import numpy as np
import scipy  # which loads its parts on first use, so that a concordance need not wait for them

from lexshift.scoring.pairing import Scores
from lexshift.scoring.resampling import Design, Estimate, Interval
from lexshift.scoring.sampling import Numbers
from lexshift.scoring.verdict import SIGNIFICANCE

# A sense is gained when it goes from all but absent to clearly present. The model mislabels a few
# usages of every period, so "absent" cannot mean none.
ABSENT_SHARE = 0.05
PRESENT_SHARE = 0.1
MIN_GROWTH = 4

_TAILS = np.array([0.025, 0.975])
_PERMUTATIONS = 999


def sense_shares(labels: Numbers, senses: int, units: Numbers) -> list[Estimate]:
    """Give each sense's share of one sample, with Wilson's interval.

    Usages of one unit agree more than independent ones would, so the interval is that of a smaller
    sample with the same variance (Korn and Graubard 1998).
    """
    counts = np.zeros((units.max() + 1, senses))
    np.add.at(counts, (units, labels), 1)
    shares = counts.sum(0) / len(labels)
    excess = _overdispersion(counts, counts.sum(1), shares * (1 - shares))
    size, z = len(labels) / excess, scipy.special.ndtri(_TAILS[1])
    centres = (shares + z**2 / (2 * size)) / (1 + z**2 / size)
    reaches = z * np.sqrt(shares * (1 - shares) / size + z**2 / (4 * size**2)) / (1 + z**2 / size)
    lows, highs = (centres - reaches).clip(0, shares), (centres + reaches).clip(shares, 1)
    return [
        Estimate(share, Interval(low, high))
        for share, low, high in np.column_stack([shares, lows, highs]).tolist()
    ]


def rate_per_million(count: int, words: int) -> float | None:
    """Give a word's frequency among so many running words, if there are any."""
    return 1e6 * count / words if words else None


def per_million(counts: Numbers, words: Numbers) -> Estimate | None:
    """Give a word's frequency from its count and the running words of each document.

    The interval is Poisson's, widened as far as the word comes in bursts.
    """
    total = int(counts.sum())
    if (rate := rate_per_million(total, int(words.sum()))) is None:
        return None
    (excess,) = _overdispersion(counts[:, None], words, np.array([rate / 1e6]))
    ends = np.nan_to_num(scipy.special.gammaincinv(total / excess + np.array([0, 1]), _TAILS))
    return Estimate(rate, Interval(*(1e6 * ends * excess / words.sum()).tolist()))


def sense_change(earlier: Numbers, later: Numbers) -> float:
    """Give the Jensen-Shannon distance between two periods' counts of each sense, from 0 to 1."""
    with np.errstate(invalid="ignore"):  # rounding can take a distance of 0 just below it
        return float(np.nan_to_num(scipy.spatial.distance.jensenshannon(earlier, later, base=2)))


def new_senses(absent: Scores, present: Scores) -> list[int]:
    """List the senses that one period's shares all but lack, and another's clearly have."""
    is_new = (absent <= ABSENT_SHARE) & (present >= np.maximum(PRESENT_SHARE, MIN_GROWTH * absent))
    return [int(sense) for sense in np.flatnonzero(is_new)]


def share_differs(has_sense: Numbers, design: Design, seed: int) -> bool:
    """Test whether a sense's share differs between two samples by more than chance."""
    counts, sizes = design.sum_by_unit(np.column_stack([has_sense, np.ones(len(has_sense))])).T

    def gap(earlier: Scores, later: Scores) -> Scores:
        return np.asarray(
            abs(earlier @ counts / (earlier @ sizes) - later @ counts / (later @ sizes))
        )

    return design.p_value(gap, seed, _PERMUTATIONS) < SIGNIFICANCE


def _overdispersion(counts: Scores | Numbers, sizes: Scores | Numbers, variances: Scores) -> Scores:
    """Say how many times the variance between units exceeds that of independent usages.

    It is never under 1, and it allows for having been estimated from few units.
    """
    units = len(sizes)
    if units < 2:
        return np.ones(len(variances))
    residuals = counts - np.outer(sizes, counts.sum(0) / sizes.sum())
    between = (residuals**2).sum(0) * units / (units - 1)
    between *= (scipy.special.stdtrit(units - 1, _TAILS[1]) / scipy.special.ndtri(_TAILS[1])) ** 2
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(
            np.fmax(np.where(variances > 0, between / (variances * sizes.sum()), 1), 1)
        )
