"""Agreement between predictions and human judgments."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from scipy.spatial import distance

from lexshift.scoring.calibration import SENSE_BOUNDARY

_RESAMPLES = 2000

Metric = Callable[[ArrayLike, ArrayLike], float]


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    def fields(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def estimate(metric: Metric, predicted: ArrayLike, gold: ArrayLike) -> Estimate:
    """The interval is a seeded percentile bootstrap over the rows."""
    predictions, judgments = np.asarray(predicted), np.asarray(gold)
    interval = stats.bootstrap(
        (np.arange(len(judgments)),),
        lambda rows: metric(predictions[rows], judgments[rows]),
        n_resamples=_RESAMPLES,
        vectorized=False,
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    return Estimate(metric(predictions, judgments), float(interval.low), float(interval.high))


def spearman(predicted: ArrayLike, gold: ArrayLike) -> float:
    return float(stats.spearmanr(predicted, gold).statistic)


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
