"""Agreement between predictions and human judgments."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from scipy.spatial import distance

from lexshift.scoring.calibration import SENSE_BOUNDARY

_RESAMPLES = 2000

Metric = Callable[[ArrayLike, ArrayLike], float]


@dataclass(frozen=True)
class Estimate:
    """A number with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def from_resamples(cls, value: float, resampled: ArrayLike) -> Self:
        """A percentile bootstrap interval, which leaves out the resamples that give no number."""
        with warnings.catch_warnings(action="ignore"):
            low, high = np.nanquantile(np.asarray(resampled), (0.025, 0.975)).tolist()
        return cls(float(value), low, high)

    def fields(self, name: str) -> dict[str, float | None]:
        """Three columns of a table of results."""
        fields = {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}
        return {key: None if np.isnan(value) else value for key, value in fields.items()}


def estimate(metric: Metric, predicted: ArrayLike, gold: ArrayLike) -> Estimate:
    """The interval is a seeded percentile bootstrap over the rows."""
    predictions, judgments = np.asarray(predicted), np.asarray(gold)
    resamples = np.random.default_rng(0).integers(len(judgments), size=(_RESAMPLES, len(judgments)))
    # A resample of a small set may be constant, and then has no correlation.
    with warnings.catch_warnings(action="ignore"):
        draws = [metric(predictions[rows], judgments[rows]) for rows in resamples]
    return Estimate.from_resamples(metric(predictions, judgments), draws)


def spearman(predicted: ArrayLike, gold: ArrayLike) -> float:
    """Spearman's rank correlation, or NaN if either side is constant.

    A bootstrap calls this thousands of times, so it skips the p-value of `scipy.stats.spearmanr`.
    """
    with np.errstate(invalid="ignore"):
        return float(np.corrcoef(stats.rankdata([predicted, gold], axis=1))[0, 1])


def uncentred_pearson(predicted: ArrayLike, gold: ArrayLike) -> float:
    """Unlike Pearson's r, this holds a change to its sign."""
    return 1 - float(distance.cosine(predicted, gold))


def harmonic_correlation(predicted: ArrayLike, gold: ArrayLike) -> float:
    """The harmonic mean of Pearson's and Spearman's correlations."""
    pearson, rank = float(stats.pearsonr(predicted, gold).statistic), spearman(predicted, gold)
    return 2 * pearson * rank / (pearson + rank)


def sense_accuracy(predicted: ArrayLike, gold: ArrayLike) -> float:
    """How often a score lies on the same side of 2.5 as its label."""
    same = np.asarray(predicted) >= SENSE_BOUNDARY, np.asarray(gold) >= SENSE_BOUNDARY
    return float(np.mean(same[0] == same[1]))
