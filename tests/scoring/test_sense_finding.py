"""Clustering, following a user's examples, and shares, on vectors whose senses are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import silhouette_score

from lexshift.scoring import senses
from lexshift.scoring.calibration import Calibration
from lexshift.scoring.senses import UNLABELLED, find_senses, follow_examples, silhouette
from lexshift.scoring.shares import new_senses, per_million, sense_shares
from lexshift.scoring.usage_map import map_positions
from lexshift.scoring.verdict import Thresholds

SCALE = Calibration(similarities=(0, 1), scores=(1, 4))


def vectors_of(truth, seed=0):
    noisy = np.eye(12)[truth] + np.random.default_rng(seed).normal(0, 0.08, (len(truth), 12))
    return (noisy / np.linalg.norm(noisy, axis=1, keepdims=True)).astype(np.float32)


def follow(vectors, *labelled):
    found = find_senses(vectors, SCALE, Thresholds())
    return follow_examples(found, vectors, *labelled, Thresholds())


def test_usages_beyond_the_clustered_ones_join_their_sense(monkeypatch):
    monkeypatch.setattr(senses, "CLUSTERED_USAGES", 30)
    truth = np.repeat([1, 0, 2, 3], [30, 50, 19, 1])
    vectors = vectors_of(truth)
    found = find_senses(vectors, SCALE, Thresholds())
    assert found.labels[:-1].tolist() == truth[:-1].tolist()
    # One usage is no sense, and its confidence says that it does not belong where it was put.
    confidence = found.confidence(vectors)[np.arange(100), found.labels]
    assert confidence[-1] < 0.1 < 0.9 < confidence[:-1].min()


@given(st.lists(st.integers(0, 3), min_size=6, max_size=40).filter(lambda each: len(set(each)) > 1))
def test_the_silhouette_is_scikit_learns(truth):
    labels = np.unique(truth, return_inverse=True)[1]
    vectors = vectors_of(np.roll(truth, 1))
    expected = silhouette_score(vectors, labels, metric="cosine")
    assert silhouette(vectors, labels) == pytest.approx(expected, abs=1e-4)


def with_scores(table, size=20):
    """So many usages of each kind, with about these scores within and between the kinds."""
    kinds = np.repeat(np.arange(len(table)), size)
    cosines = ((np.array(table) - 1) / 3)[kinds][:, kinds]
    np.fill_diagonal(cosines, 1)
    return np.linalg.cholesky(cosines).astype(np.float32)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ([[3.7, 2.7], [2.7, 3.7]], [0, 1]),
        ([[2.8, 2.4, 1.1], [2.4, 2.8, 1.1], [1.1, 1.1, 2.8]], [0, 0, 1]),
        ([[3.4, 3.0], [3.0, 3.4]], [0, 0]),
    ],
    ids=["two tight senses", "two topics beside a sense", "too alike to be senses"],
)
def test_senses_are_divided_where_they_stand_out(table, expected):
    labels = find_senses(with_scores(table), SCALE, Thresholds()).labels
    assert sorted(labels.tolist()) == np.repeat(expected, 20).tolist()
    assert all(len(set(kind)) == 1 for kind in labels.reshape(-1, 20))


def test_usages_follow_examples_and_what_fits_none_stays_apart():
    truth, shown = np.repeat([0, 1, 2], [20, 30, 10]), np.array([1, 0])
    given = np.full(60, UNLABELLED)
    found = follow(vectors_of(truth), given, vectors_of(shown, 1), np.arange(2))
    assert found.labels.tolist() == [1] * 20 + [0] * 30 + [2] * 10


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 2)), min_size=10, max_size=40))
def test_a_users_labels_are_kept_however_unlikely(usages):
    truth, given = np.array(usages).T
    vectors, is_given = vectors_of(truth), given != UNLABELLED
    examples = np.vstack([vectors_of(np.arange(3)), vectors[is_given]])
    found = follow(vectors, given, examples, np.r_[:3, given[is_given]])
    assert (found.labels[is_given] == given[is_given]).all()
    assert np.isfinite(found.confidence(vectors)).all()


def test_shares_have_wilsons_interval_and_a_wider_one_within_documents():
    labels = np.repeat([0, 1], [70, 30])
    apart, together = (sense_shares(labels, 3, np.arange(100) // each) for each in (1, 10))
    assert [each.value for each in apart] == [0.7, 0.3, 0]
    assert apart[1].interval == pytest.approx((0.219, 0.396), abs=0.005)
    assert apart[2].interval == pytest.approx((0, 0.037), abs=0.001)
    assert together[1].interval.low < 0.12 < 0.6 < together[1].interval.high


def test_frequency_has_poissons_interval_and_a_wider_one_for_a_burst():
    words = np.full(10, 100_000)
    even, burst = (
        per_million(np.ones(10, int), words),
        per_million(10 * np.eye(10, dtype=int)[0], words),
    )
    assert (even.value, burst.value) == (10, 10)
    assert even.interval == pytest.approx((4.795, 18.39), abs=0.01)
    assert burst.interval.low < 1 < 50 < burst.interval.high
    assert per_million(0 * words, words).interval == pytest.approx((0, 3.689), abs=0.001)


def test_only_a_sense_that_was_all_but_absent_is_new():
    assert new_senses(
        np.array([0.7, 0.2, 0.04, 0.04, 0]), np.array([0.1, 0.45, 0.12, 0.25, 0.08])
    ) == [3]


@pytest.mark.parametrize("truth", [[0] * 10 + [1] * 10, [0] * 10])
def test_the_map_lies_in_the_unit_square_and_keeps_senses_apart(truth):
    places = map_positions(vectors_of(np.array(truth)))
    assert (places.min(), places.max()) == pytest.approx((0, 1))
    assert len(set(truth)) == 1 or abs(places[:10, 0].mean() - places[10:, 0].mean()) > 0.7
    assert (map_positions(np.ones((10, 4), np.float32)) == 0.5).all()
