"""Texts whose copies, and nothing else, differ between two periods."""

import random

import pytest

from helpers.calling import serving
from helpers.corpora import topic_sentence
from helpers.usages import MONEY, RIVER

pytestmark = pytest.mark.slow
YEARS = range(1880, 1920)


def sentences(topic, count, seed):
    generator = random.Random(seed)
    return [f"{topic_sentence(generator, 'bank', topic)}." for _ in range(count)]


@pytest.fixture
def study(index, learnt, tmp_path):
    def study(text_of):
        index({f"{year}.txt": " ".join(text_of(year)) for year in YEARS})
        with serving(learnt, corpus=tmp_path / "index ?#%") as client:
            return client.word_change("bank", [(1800, 1899), (1900, 1999)], model="learnt")

    return study


def test_the_same_sentences_in_both_periods_are_no_change(study):
    word = study(lambda year: [*sentences(RIVER, 1, year), *sentences(MONEY, 1, year % 20)])
    assert word.verdict == "no evidence of change"
    assert {sense.counts for sense in word.senses} == {(20, 20)}


def test_the_same_corpus_in_both_periods_has_not_changed(study):
    word = study(lambda year: sentences([RIVER, MONEY][year % 2], 2, year % 20))
    assert (word.verdict, word.comparisons[0].change < 0.001) == ("no evidence of change", True)


def test_a_usage_that_a_caller_sends_many_times_is_one_piece_of_evidence(learnt):
    periods = {"old": sentences(RIVER, 30, 1), "new": sentences(RIVER, 15, 2)}
    periods["new"] += sentences(MONEY, 1, 0) * 15
    with serving(learnt) as client:
        word = client.word_change("bank", periods, model="learnt")
    assert (word.verdict, word.periods[1].documents) == ("no evidence of change", 16)


def test_a_story_that_every_later_text_reprints_counts_once(study):
    word = study(lambda year: sentences(RIVER, 2, year) + sentences(MONEY, 2 * (year >= 1900), 0))
    assert (word.verdict, word.periods[1].copies) == ("no evidence of change", 38)
