from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexshift.scoring.change import ScoredPairs, permutations_for
from lexshift.scoring.sampling import sample_across_documents, sample_as_the_paper


def measure(earlier, later, score):
    pairs = np.array(list(combinations(range(len(earlier) + len(later)), 2)))
    scores = np.array([score(a, b) for a, b in pairs])
    sides = [(side, document) for side, own in enumerate((earlier, later)) for document in own]
    scored = ScoredPairs(sides[: len(earlier)], sides[len(earlier) :], pairs, scores)
    return scored.measure(0, 999)


def by_sense(senses):
    return lambda a, b: 4.0 if senses[a] == senses[b] else 1.0


def test_a_replaced_sense():
    change = measure(range(10), range(10), by_sense("a" * 10 + "b" * 10))
    assert (change.compare.value, change.within_earlier.value, change.within_later.value) == (
        1,
        4,
        4,
    )
    assert (change.shift.value, change.few_documents) == (3, False)
    assert change.p_value < 0.005


def test_a_word_that_is_ambiguous_in_both_periods_has_low_compare_and_no_shift():
    change = measure(range(10), range(10), by_sense("ab" * 10))
    assert change.compare.value == 2.5
    assert change.within_earlier.value == pytest.approx((20 * 4 + 25 * 1) / 45)
    assert change.shift.value < 0
    assert change.p_value > 0.5


def test_the_quotation_shows_the_new_sense():
    change = measure(range(6), range(6), by_sense("aaaaaa" + "aabbba"))
    assert change.telling_usages[1] in {2, 3, 4}


def test_likeness_inside_a_document_is_not_change():
    documents = [number // 3 for number in range(36)]
    change = measure(documents[:18], documents[18:], by_sense(documents))
    assert (change.shift.value, change.p_value) == (0, 1)


def test_a_period_in_one_document_is_scored_and_flagged():
    change = measure(["old"] * 20, ["new"] * 20, by_sense("a" * 20 + "b" * 20))
    assert (change.shift.value, change.few_documents) == (3, True)


def test_p_values_hold_their_level_when_documents_differ_and_periods_do_not():
    generator = np.random.default_rng(0)
    documents = np.repeat(np.arange(20), 3)
    pairs = np.column_stack(np.triu_indices(60, 1))
    alarms = 0
    for seed in range(300):
        meaning = generator.normal(size=20)[documents] + generator.normal(size=60) / 3
        scores = 4 - np.abs(meaning[pairs[:, 0]] - meaning[pairs[:, 1]])
        change = ScoredPairs(documents[:30], documents[30:], pairs, scores).measure(seed, 199)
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
    assert change.compare.value == pytest.approx(table[:boundary, boundary:].mean())
    assert swapped.shift.value == pytest.approx(change.shift.value)
    assert 0 < change.p_value <= 1


@given(st.lists(st.integers(0, 6), max_size=60), st.integers(1, 40), st.integers(0, 9))
def test_documents_take_turns_in_a_sample(documents, size, seed):
    chosen = sample_across_documents(np.array(documents, int), size, seed).tolist()
    assert chosen == sorted(set(chosen))
    taken = Counter(documents[position] for position in chosen)
    if len(set(documents)) < 5:
        assert len(chosen) == min(size, len(documents))
    else:
        assert min(size, len(set(documents))) <= len(chosen) <= size
    for document, available in Counter(documents).items():
        assert taken[document] >= min(available, max(taken.values()) - 1)


def test_one_long_document_cannot_fill_a_sample():
    documents = np.array([0] * 500 + list(range(1, 11)))
    assert Counter(documents[sample_across_documents(documents, 100, 0)] == 0) == {
        True: 5,
        False: 10,
    }


def test_the_papers_sample_leaves_out_the_short_the_long_and_the_edges():
    lengths, at_edge = np.arange(12)[::-1], np.arange(12) == 4
    assert sample_as_the_paper(lengths, at_edge, 100, 0).tolist() == [3, 5, 6, 7, 8]
    assert sample_as_the_paper(lengths, at_edge, 100, 0, (0.5, 0)).tolist() == [0, 1, 2, 3, 5]
    samples = [tuple(sample_as_the_paper(lengths, at_edge, 2, seed)) for seed in (1, 1, 2, 3, 4)]
    assert samples[0] == samples[1]
    assert len(set(samples)) > 1


def test_an_author_in_both_periods_is_not_compared_with_herself():
    authors, pairs = [*range(6), *range(6)], np.column_stack(np.triu_indices(12, 1))
    scores = np.array([by_sense(authors)(a, b) for a, b in pairs])
    assert ScoredPairs(authors[:6], authors[6:], pairs, scores).shift == 0


def test_intervals_cover_the_truth_and_heed_documents():
    generator, covered, narrower = np.random.default_rng(0), 0, 0
    documents, pairs = np.repeat(np.arange(60), 2), np.column_stack(np.triu_indices(120, 1))
    for seed in range(100):
        senses = (generator.random(60) < np.repeat([0.2, 0.7], 30))[documents]
        scores = np.where(senses[pairs[:, 0]] == senses[pairs[:, 1]], 4.0, 1.0)
        (low, high), (naive_low, naive_high) = (
            ScoredPairs(units[:60], units[60:], pairs, scores).measure(seed, 9).compare.interval
            for units in (documents, np.arange(120))
        )
        covered += low <= 1 + 3 * (0.2 * 0.7 + 0.8 * 0.3) <= high
        narrower += naive_high - naive_low < high - low
    assert 88 <= covered < 100
    assert narrower > 90


@given(st.integers(1, 1200))
def test_there_are_enough_permutations_for_a_q_value(tests):
    assert tests / (permutations_for(tests) + 1) <= 0.05 / 2
