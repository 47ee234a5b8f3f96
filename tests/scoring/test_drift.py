import pytest

from lexshift.scoring.drift import Drift, nearest_in_frequency, reference_pool
from lexshift.scoring.forms import forms_differ


def test_drift_against_worked_values():
    drift = Drift.around(0.35, [0.1] * 10 + [0.2] * 9 + [0.3] * 9 + [0.9, 1.5, None])
    assert (drift.reference_words, drift.median) == (30, 0.2)
    assert drift.line == pytest.approx(0.2 + 2.5 * 0.14826)
    assert (drift.share_over_line, drift.percentile) == pytest.approx((2 / 30, 2800 / 30))
    assert Drift.around(0.35, [0.1] * 19) is None


def test_reference_words_are_of_like_frequency():
    frequencies = {f"word{rank}": 100_000 // rank for rank in range(1, 10_000)}
    words = nearest_in_frequency(reference_pool(frequencies, 0), 200)
    assert len(words) == 40
    assert all(200 / 5 < frequencies[word] < 200 * 5 for word in words)
    assert words != nearest_in_frequency(reference_pool(frequencies, 1), 200)


def test_many_rare_forms_overlap_little_by_chance():
    assert not forms_differ(dict.fromkeys("abcde", 1), dict.fromkeys("efghi", 1))
