"""`change`, `compare` and `shift` with their tests and intervals, against known truths."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexshift.scoring.change import Change, PooledChange
from lexshift.scoring.pair_means import PairMeans
from lexshift.scoring.resampling import (
    Design,
    Sources,
    first_permutations,
    further_permutations,
    permutations_for,
)
from lexshift.scoring.turning_point import turning_point
from lexshift.scoring.verdict import q_values


def design_of(earlier, later):
    """From each usage's document, which is never one of the other period's."""
    return Design.of(*(Sources([(n, d) for d in side]) for n, side in enumerate((earlier, later))))


def same(senses):
    senses = np.array(list(senses))
    return (senses[:, None] == senses).astype(float)


def means_of(senses, design):
    return PairMeans(1 + 3 * same(senses), design).estimate(0)


def test_a_replaced_sense():
    senses, design = "a" * 10 + "b" * 10, design_of(range(10), range(10))
    means, change = means_of(senses, design), Change(same(senses), design)
    assert [each.value for each in vars(means).values()] == [4, 4, 1, 3]
    assert (change.value, design.uses_runs) == (1, False)
    assert change.p_value(0, 999) < 0.005
    assert PooledChange(1 + 3 * same(senses), design).value > 0.85


def test_a_word_that_is_ambiguous_in_both_periods_has_low_compare_and_no_change():
    senses, design = "ab" * 10, design_of(range(10), range(10))
    means, change = means_of(senses, design), Change(same(senses), design)
    assert means.compare.value == 2.5
    assert means.within_earlier.value == pytest.approx((20 * 4 + 25 * 1) / 45)
    assert means.shift.value < 0
    assert (change.value, change.estimate(0).interval.low, change.p_value(0, 999)) == (0, 0, 1)


@pytest.mark.parametrize("size", [20, 100, 500])
@pytest.mark.parametrize("share", [0.1, 0.3, 0.8])
def test_change_is_the_share_of_a_new_sense_at_any_sample_size(size, share):
    new = round(share * size)
    change = Change(same("a" * (2 * size - new) + "b" * new), design_of(range(size), range(size)))
    assert change.value == pytest.approx(share, abs=0.005)


def test_the_quotation_shows_the_new_sense():
    means = PairMeans(1 + 3 * same("aaaaaa" + "aabbba"), design_of(range(6), range(6)))
    assert means.telling_usages()[1] in {2, 3, 4}


@pytest.mark.parametrize("each", [3, 9])  # with 9, the documents are too few to be the units
def test_likeness_inside_a_document_is_not_change(each):
    documents = [number // each for number in range(36)]
    design = design_of(documents[:18], documents[18:])
    change = Change(same(documents), design)
    assert (means_of(documents, design).shift.value, change.value) == (0, 0)


def test_a_period_in_one_document_is_scored_and_flagged():
    senses, design = "a" * 20 + "b" * 20, design_of([0] * 20, [0] * 20)
    assert (means_of(senses, design).shift.value, Change(same(senses), design).value) == (3, 1)
    assert (design.uses_runs, design.is_testable) == (True, True)


def by_authors(earlier, later, documents=6):
    """Each author has so many documents in each period that names them, with two usages each."""

    def sources(period, authors):
        usages = [(author, n) for author in authors for n in range(documents) for _ in range(2)]
        return Sources([(period, *each) for each in usages], [author for author, _ in usages])

    return Design.of(sources(0, earlier), sources(1, later))


@pytest.mark.parametrize(
    ("earlier", "later", "is_testable"),
    [
        ("a", "b", False),
        ("abc", "def", False),
        ("abcd", "efgh", True),
        ("a", "a", True),
        ("ab", "ac", True),
    ],
)
def test_groups_are_never_divided_to_get_a_test(earlier, later, is_testable):
    design = by_authors(earlier, later)
    assert (design.is_testable, design.uses_runs) == (is_testable, False)


def test_four_groups_against_four_give_no_smaller_p_value_than_their_arrangements():
    change = Change(same("a" * 48 + "b" * 48), by_authors("abcd", "efgh"))
    assert change.p_value(0, 9999) == pytest.approx(2 / 70, rel=0.3)


@pytest.mark.parametrize("documents", [1, 6])
def test_one_authors_early_and_late_work_can_be_compared(documents):
    half = 12
    sources = [Sources([(p, n % documents) for n in range(half)], ["she"] * half) for p in (0, 1)]
    design = Design.of(*sources)
    assert Change(same("a" * half + "b" * half), design).p_value(0, 999) < 0.01
    assert design.uses_runs == (documents == 1)


def test_authors_who_keep_their_own_senses_in_both_periods_show_no_change():
    authors = np.repeat(list("abcdef" * 2), 12)
    design = by_authors("abcdef", "abcdef")
    assert (means_of(authors, design).shift.value, Change(same(authors), design).value) == (0, 0)


def test_p_values_hold_their_level_when_documents_differ_and_periods_do_not():
    generator, documents = np.random.default_rng(0), np.repeat(np.arange(20), 3)
    design, p_values = design_of(documents[:30], documents[30:]), []
    for seed in range(300):
        meaning = generator.normal(size=20)[documents] + generator.normal(size=60) / 3
        chances = np.exp(-((meaning[:, None] - meaning) ** 2))
        p_values.append(Change(chances, design).p_value(seed, 399))
    # 15 and 150 are expected. The larger p-values come from tests that stopped early.
    assert 5 <= np.sum(np.array(p_values) < 0.05) <= 25
    assert 125 <= np.sum(np.array(p_values) < 0.5) <= 175


@pytest.mark.slow
def test_intervals_cover_the_truth_and_heed_documents():
    generator, documents = np.random.default_rng(0), np.repeat(np.arange(60), 2)
    heeding, naive = design_of(documents[:60], documents[60:]), design_of(range(60), range(60))
    covers_compare = covers_change = narrower = 0
    for seed in range(60):
        senses = (generator.random(60) < np.repeat([0, 0.5], 30))[documents]
        low, high = PairMeans(1 + 3 * same(senses), heeding).estimate(seed).compare.interval
        covers_compare += low <= 2.5 <= high
        wide, narrow = (
            Change(same(senses), each).estimate(seed).interval for each in (heeding, naive)
        )
        covers_change += wide.low <= 0.5 <= wide.high
        narrower += narrow.high - narrow.low < wide.high - wide.low
    assert min(covers_compare, covers_change, narrower) >= 53


documents = st.lists(st.integers(0, 7), min_size=5, max_size=15)


@given(documents, documents, st.integers(0, 99))
def test_the_order_of_the_periods_does_not_matter(earlier, later, seed):
    size, boundary = len(earlier) + len(later), len(earlier)
    half = np.random.default_rng(seed).uniform(0.5, 2, (size, size))
    table, swapped = half + half.T, np.roll(half + half.T, -boundary, (0, 1))
    forth, back = design_of(earlier, later), design_of(later, earlier)
    means = PairMeans(table, forth).estimate(0)
    assert means.compare.value == pytest.approx(table[:boundary, boundary:].mean())
    assert PairMeans(swapped, back).shift == pytest.approx(means.shift.value)
    change = Change(table / 4, forth).estimate(0)
    assert Change(swapped / 4, back).value == pytest.approx(change.value)
    assert 0 <= change.interval.low <= change.value <= change.interval.high <= 1


@given(st.integers(1, 1200))
def test_there_are_enough_permutations_for_a_q_value(tests):
    assert tests / (permutations_for(tests) + 1) <= 0.05 / 2


@given(strong=st.integers(1, 600), others=st.integers(0, 600))
def test_strong_findings_are_significant_at_a_cost_that_grows_with_the_tests(strong, others):
    tests = strong + others
    done = first_permutations(tests)
    spent = strong * done
    while more := further_permutations([1 / (done + 1)] * strong + [0.5] * others, done, tests):
        done, spent = more, spent + strong * more
    assert tests / strong / (done + 1) <= 0.05 / 2
    assert spent <= 2000 * tests + 4000 * strong + 1000


def test_q_values_against_worked_values():
    assert q_values([0.01, 0.04, 0.03, 0.5]) == pytest.approx([0.04, 0.16 / 3, 0.16 / 3, 0.5])


@given(st.lists(st.integers(5, 100), min_size=3, max_size=12), st.integers(0, 99))
def test_a_step_is_located_whatever_the_sample_sizes(sizes, position):
    step = 1 + position % (len(sizes) - 1)
    is_after = np.arange(len(sizes)) >= step
    assert turning_point(0.3 * (is_after[:, None] != is_after), np.array(sizes)) == step
