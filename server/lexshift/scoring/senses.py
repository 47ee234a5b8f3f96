"""Clusters a word's usages into senses, and follows their shares."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import jensenshannon, squareform

from lexshift.scoring.calibration import HIGHEST_SCORE, Calibration
from lexshift.scoring.pairing import Scores
from lexshift.scoring.sampling import Numbers
from lexshift.text.batch import Outputs

# So many usages, evenly spread, are clustered. Any others join the sense that is nearest.
CLUSTERED_USAGES = 1000

_MIN_SENSE_USAGES = 3
# A sense is gained when it goes from almost absent to common enough to have been expected.
_ABSENT_SHARE = 0.02
_PRESENT_SHARE = 0.1
_MIN_EXPECTED_USAGES = 3


@dataclass(frozen=True)
class Clustering:
    """Chosen by benchmarks/senses.py."""

    merge_above: float = 2.0  # the mean score at which two clusters are one sense
    min_share: float = 0.02  # of the usages; a smaller cluster is dissolved


@dataclass(frozen=True)
class Senses:
    labels: Numbers  # of each usage; sense 0 is the commonest
    typicality: Scores  # each usage's mean score against its sense

    def counts(self, members: slice) -> Numbers:
        return np.bincount(self.labels[members], minlength=self.labels.max() + 1)


def find_senses(vectors: Outputs, calibration: Calibration, settings: Clustering) -> Senses:
    """Average linkage over calibrated scores, so the model decides how many senses there are."""
    core = np.linspace(0, len(vectors) - 1, min(len(vectors), CLUSTERED_USAGES)).round().astype(int)

    def scores(rows: Outputs) -> Scores:
        return calibration.apply((rows @ vectors[core].T).astype(np.float64))

    tree = linkage(squareform(HIGHEST_SCORE - scores(vectors[core]), checks=False), "average")
    clusters = fcluster(tree, HIGHEST_SCORE - settings.merge_above, "distance")
    sizes = np.bincount(clusters)
    floor = min(max(_MIN_SENSE_USAGES, settings.min_share * len(core)), sizes.max())
    membership = clusters[:, None] == np.flatnonzero(sizes >= floor)
    parts = np.array_split(vectors, math.ceil(len(vectors) / CLUSTERED_USAGES))
    closeness = np.concatenate([scores(part) @ (membership / membership.sum(0)) for part in parts])
    labels = closeness.argmax(1)
    kept = membership.any(1)
    labels[core[kept]] = membership[kept].argmax(1)
    by_size = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
    return Senses(by_size[labels], closeness[np.arange(len(labels)), labels])


def sense_change(earlier: Numbers, later: Numbers) -> float:
    """The Jensen-Shannon distance between two periods' counts of each sense, from 0 to 1."""
    with np.errstate(invalid="ignore"):  # rounding can take a distance of 0 just below it
        return float(np.nan_to_num(jensenshannon(earlier, later, base=2)))


def gained_senses(earlier: Numbers, later: Numbers) -> list[int]:
    """With the periods swapped, the senses that were lost."""
    before, after = earlier / earlier.sum(), later / later.sum()
    expected = after * min(earlier.sum(), later.sum())
    is_gained = (before <= _ABSENT_SHARE) & (after >= _PRESENT_SHARE)
    return [int(n) for n in np.flatnonzero(is_gained & (expected >= _MIN_EXPECTED_USAGES))]
