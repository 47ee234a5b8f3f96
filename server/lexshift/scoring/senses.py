"""Divides a word's usages into senses: by clustering, or after examples that a user has named."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy  # which loads its parts on first use, so that a concordance need not wait for them
from numpy.typing import NDArray

from lexshift.scoring.calibration import HIGHEST_SCORE, Calibration
from lexshift.scoring.change import same_sense_chances
from lexshift.scoring.pairing import Scores
from lexshift.scoring.sampling import Numbers
from lexshift.scoring.verdict import Thresholds
from lexshift.text.batch import Outputs

# So many usages, evenly spread, are clustered. Any others join the sense that is nearest.
CLUSTERED_USAGES = 1000
UNLABELLED = -1

# A cluster that is far from all others is a sense from so many usages, or such a share of all.
_MIN_SENSE_USAGES = 3
_MIN_SENSE_SHARE = 0.01
# A cluster that is near another must be larger, or every turn of phrase would be a sense.
_MIN_NEAR_SENSE_SHARE = 0.05
# The tree may be cut from a bundle's `distinct_below` to so far above its `merge_above`, in steps
# of this size. Lower cuts would hide a new sense inside a related one.
_CUTS_ABOVE = 0.3
_CUT_STEP = 0.1
# How much nearer, in cosine, one sense must be than another to be e times as likely.
_TEMPERATURE = 0.05
_FOLLOWING_ROUNDS = 2
# A small cluster is often an odd corner of a named sense. So it stays apart from the examples only
# below this score, and a large one wherever clustering would keep it apart.
_LARGE_CLUSTER_SHARE = 0.2
_UNRELATED_SCORE = 1.75
# Two usages count as kept apart if their clusters meet only below this score. The step is steep
# but smooth, so that `change` does not jump when one usage is added.
_JOINING_SCORE = 2.0
_JOINING_STEEPNESS = 20
_WEIGHT_WHEN_APART = 1 / 6
# A usage is as likely as not to belong to a sense against which it has this mean score.
_FITTING_SCORE = 2.0
_FITTING_STEEPNESS = 5


@dataclass(frozen=True)
class Senses:
    """A word's senses, and the sense of each usage in its samples."""

    labels: Numbers
    means: Outputs  # the mean vector of each sense
    calibration: Calibration

    @classmethod
    def of(cls, vectors: Outputs, labels: Numbers, calibration: Calibration) -> Self:
        """Describe each sense by its usages."""
        return cls(labels, _means(vectors, labels), calibration)

    def closeness(self, vectors: Outputs) -> Scores:
        """Give about the mean score of each usage against each sense, [usages, senses]."""
        return self.calibration.apply((vectors @ self.means.T).astype(np.float64))

    def confidence(self, vectors: Outputs, prior: Scores | float = 1.0) -> Scores:
        """Give the chance that each usage has each sense, [usages, senses].

        A row sums to less than 1, since a usage may have none of them.
        """
        among_senses = scipy.special.softmax(
            _cosines(vectors, self.means) / _TEMPERATURE + np.log(prior), axis=1
        )
        fits = scipy.special.expit(_FITTING_STEEPNESS * (self.closeness(vectors) - _FITTING_SCORE))
        return np.asarray(among_senses * fits)


def find_senses(vectors: Outputs, calibration: Calibration, thresholds: Thresholds) -> Senses:
    """Cluster usages by average linkage, and cut the tree where its senses stand out most.

    Words and languages differ in how alike their senses score, so no one height suits them all.
    Sense 0 is the commonest.
    """
    if len(vectors) == 1:
        return Senses.of(vectors, np.zeros(1, np.intp), calibration)
    spread = np.linspace(0, len(vectors) - 1, min(len(vectors), CLUSTERED_USAGES))
    core = vectors[spread.round().astype(int)]
    tree = _tree(score_table(core, calibration))
    lowest, highest = thresholds.distinct_below, thresholds.merge_above + _CUTS_ABOVE
    far = _cut(tree, lowest)
    cuts = (
        _sense_means(core, far, _cut(tree, score))
        for score in np.arange(lowest, highest + _CUT_STEP / 2, _CUT_STEP)
    )
    means = max(cuts, key=lambda each: silhouette(core, _nearest(core, each)))
    return Senses.of(vectors, _nearest(vectors, means), calibration)


def silhouette(vectors: Outputs, labels: Numbers) -> float:
    """Give how much nearer a usage is to its own sense than to the next, on average, up to 1.

    This is Rousseeuw's (1987) measure with the cosine distance. One sense alone has 0.
    """
    sizes = np.bincount(labels)
    if len(sizes) == 1:
        return 0
    # For unit vectors, the mean distance to a sense's usages follows from its mean vector.
    distances = 1 - vectors @ _means(vectors, labels).T
    own = np.arange(len(vectors)), labels
    within = distances[own] * sizes[labels] / np.maximum(sizes[labels] - 1, 1)
    distances[own] = np.inf
    between = distances.min(1)
    widths = (between - within) / np.maximum(between, within).clip(1e-12)
    return float(np.mean(widths * (sizes[labels] > 1)))


def _cut(tree: Scores, score: float) -> Numbers:
    """Give each usage's cluster, where those that meet only below this score stay apart."""
    return np.asarray(scipy.cluster.hierarchy.fcluster(tree, HIGHEST_SCORE - score, "distance"))


def _sense_means(vectors: Outputs, far: Numbers, near: Numbers) -> Outputs:
    """From a low cut and a higher one, give the mean of each cluster that is large enough."""
    count = len(vectors)
    clusters = np.full(count, UNLABELLED)
    floor = min(max(_MIN_SENSE_USAGES, _MIN_SENSE_SHARE * count), np.bincount(far).max())
    is_large = np.bincount(near)[near] >= max(_MIN_SENSE_USAGES, _MIN_NEAR_SENSE_SHARE * count)
    for cluster in np.flatnonzero(np.bincount(far) >= floor):
        members = far == cluster
        if len(np.unique(near[members & is_large])) > 1:
            clusters[members & is_large] = near[members & is_large]
        else:
            clusters[members] = near[members][0]
    is_clustered = clusters != UNLABELLED
    return _means(vectors[is_clustered], _by_size(clusters[is_clustered]))


def follow_examples(
    found: Senses,
    vectors: Outputs,
    given: Numbers,
    examples: Outputs,
    example_senses: Numbers,
    thresholds: Thresholds,
) -> Senses:
    """Give each usage the sense of the examples that it is most like.

    `given` has the user's own sense for each usage, or `UNLABELLED`, and is kept. Of the senses
    that the model has `found`, those that fit no example stay apart, and come after the user's.
    """
    named = _means(examples, example_senses)
    # One named sense has none to be told from, so only what is surely the same follows it.
    is_small = (np.bincount(found.labels) < _LARGE_CLUSTER_SHARE * len(vectors)) & (len(named) > 1)
    bar = np.where(is_small, _UNRELATED_SCORE, thresholds.merge_above)
    has_example = np.isin(np.arange(len(found.means)), _cosines(examples, found.means).argmax(1))
    anchors = np.vstack([named, found.means[has_example]])
    fits = has_example | (found.closeness(anchors).max(0) >= bar)
    is_apart = ~fits[found.labels] & (given == UNLABELLED)

    # The usages that follow a sense show it better than a few examples do.
    centres, following = named, vectors[~is_apart]
    for _ in range(_FOLLOWING_ROUNDS + 1):
        nearest = _cosines(following, centres).argmax(1)
        followed = np.where(given[~is_apart] == UNLABELLED, nearest, given[~is_apart])
        means = _means(np.vstack([following, examples]), np.r_[followed, example_senses])
        centres = _unit(named) + _unit(means)
    labels = np.empty(len(vectors), np.intp)
    labels[~is_apart] = followed
    labels[is_apart] = len(named) + _by_size(found.labels[is_apart])
    described = _means(np.vstack([vectors, examples]), np.r_[labels, example_senses])
    return Senses(labels, described, found.calibration)


def sense_sharing(vectors: Outputs, calibration: Calibration) -> Scores:
    """Give for every two usages the chance that they share a sense.

    A pair's own score is noisy, and falls with every difference of topic. So the chance is cut to
    a sixth where clustering, which heeds all their neighbours, keeps the two far apart.
    """
    scores = score_table(vectors, calibration)
    joined_at = HIGHEST_SCORE - scipy.spatial.distance.squareform(
        scipy.cluster.hierarchy.cophenet(_tree(scores))
    )
    are_joined = scipy.special.expit(_JOINING_STEEPNESS * (joined_at - _JOINING_SCORE))
    weights = _WEIGHT_WHEN_APART + (1 - _WEIGHT_WHEN_APART) * are_joined
    return np.asarray(same_sense_chances(scores) * weights)


def score_table(vectors: Outputs, calibration: Calibration) -> Scores:
    """Give the score of every two usages."""
    return calibration.apply((vectors @ vectors.T).astype(np.float64))


def _tree(scores: Scores) -> Scores:
    return np.asarray(
        scipy.cluster.hierarchy.linkage(
            scipy.spatial.distance.squareform(HIGHEST_SCORE - scores, checks=False), "average"
        )
    )


def _means(vectors: Outputs, labels: Numbers) -> Outputs:
    return np.array([vectors[labels == each].mean(0) for each in range(labels.max() + 1)])


def _unit(vectors: Outputs) -> Outputs:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12))


def _cosines(vectors: Outputs, means: Outputs) -> NDArray[np.float32]:
    return vectors @ _unit(means).T


def _nearest(vectors: Outputs, means: Outputs) -> Numbers:
    return _by_size(_cosines(vectors, means).argmax(1))


def _by_size(labels: Numbers) -> Numbers:
    """Number the clusters from 0, the largest first."""
    _, numbers, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[numbers]
