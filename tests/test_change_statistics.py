from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexshift.scoring.change import measure_change
from lexshift.scoring.sampling import sample_across_documents


def measure(earlier, later, score):
    pairs = np.array(list(combinations(range(len(earlier) + len(later)), 2)))
    return measure_change(earlier, later, pairs, np.array([score(a, b) for a, b in pairs]), 0)


def by_sense(senses):
    return lambda a, b: 4.0 if senses[a] == senses[b] else 1.0


def test_a_replaced_sense():
    change = measure(range(10), range(10), by_sense("a" * 10 + "b" * 10))
    assert (change.compare, change.within_earlier, change.within_later) == (1, 4, 4)
    assert (change.shift, change.few_documents) == (3, False)
    assert change.p_value < 0.005


def test_a_word_that_is_ambiguous_in_both_periods_has_low_compare_and_no_shift():
    change = measure(range(10), range(10), by_sense("ab" * 10))
    assert change.compare == 2.5
    assert change.within_earlier == pytest.approx((20 * 4 + 25 * 1) / 45)
    assert change.shift < 0
    assert change.p_value > 0.5


def test_the_quotation_shows_the_new_sense():
    change = measure(range(6), range(6), by_sense("aaaaaa" + "aabbba"))
    assert change.telling_usages[1] in {2, 3, 4}


def test_likeness_inside_a_document_is_not_change():
    documents = [number // 3 for number in range(36)]
    change = measure(documents[:18], documents[18:], by_sense(documents))
    assert (change.shift, change.p_value) == (0, 1)


def test_a_period_in_one_document_is_scored_and_flagged():
    change = measure(["old"] * 20, ["new"] * 20, by_sense("a" * 20 + "b" * 20))
    assert (change.shift, change.few_documents) == (3, True)


def test_p_values_hold_their_level_when_documents_differ_and_periods_do_not():
    generator = np.random.default_rng(0)
    documents = np.repeat(np.arange(20), 3)
    pairs = np.column_stack(np.triu_indices(60, 1))
    alarms = 0
    for seed in range(300):
        meaning = generator.normal(size=20)[documents] + generator.normal(size=60) / 3
        scores = 4 - np.abs(meaning[pairs[:, 0]] - meaning[pairs[:, 1]])
        change = measure_change(documents[:30], documents[30:], pairs, scores, seed)
        alarms += change.p_value < 0.05
    assert 5 <= alarms <= 25  # 15 are expected


labels = st.lists(st.integers(0, 7), min_size=5, max_size=15)


@given(labels, labels, st.integers(0, 99))
def test_compare_is_the_mean_across_and_the_order_of_periods_does_not_matter(earlier, later, seed):
    size, boundary = len(earlier) + len(later), len(earlier)
    half = np.random.default_rng(seed).uniform(0.5, 2, (size, size))
    table = half + half.T
    change = measure(earlier, later, lambda a, b: table[a, b])
    swapped = measure(
        later, earlier, lambda a, b: table[(a + boundary) % size, (b + boundary) % size]
    )
    assert change.compare == pytest.approx(table[:boundary, boundary:].mean())
    assert swapped.shift == pytest.approx(change.shift)
    assert 0 < change.p_value <= 1


@given(st.lists(st.integers(0, 6), max_size=60), st.integers(1, 40), st.integers(0, 9))
def test_documents_take_turns_in_a_sample(documents, size, seed):
    chosen = sample_across_documents(documents, size, seed)
    assert chosen == sorted(set(chosen))
    assert len(chosen) == min(size, len(documents))
    taken = Counter(documents[position] for position in chosen)
    for document, available in Counter(documents).items():
        assert taken[document] >= min(available, max(taken.values()) - 1)
