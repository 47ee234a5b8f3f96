"""The words that are new or gone, through the SDK."""

import random
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.calling import serving
from helpers.corpora import write_turnover
from lexshift.client import Error, Subcorpus
from lexshift.corpus.index.build import build_index
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.scoring.presence import confinement_p_value, expected_share

PERIODS = [(1800, 1899), (1900, 1999)]


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("turnover")
    build_index(write_turnover(folder / "texts.csv"), "en", folder / "index", ReaderOptions())
    with serving(corpus=folder / "index") as client:
        yield client


def test_no_burst_name_or_single_author_is_listed(reader):
    words = reader.new_and_gone_words(PERIODS)
    assert {(word.word, word.status) for word in words} == {("radio", "new"), ("musket", "gone")}
    assert all(word.p_value < word.q_value < 0.05 for word in words)
    by_document = reader.new_and_gone_words(PERIODS, group_by="document")
    assert {word.word for word in by_document} == {"radio", "musket", "hobby"}


def test_the_counts_are_those_of_a_concordance(reader):
    for word in reader.new_and_gone_words(PERIODS):
        counts = reader.count_forms(word.word, PERIODS)
        assert [(p.label, p.found, p.per_million) for p in word.periods] == [
            (p.label, p.found, p.per_million) for p in counts
        ]
        assert sorted(period.documents for period in word.periods)[-1] == 25


def test_a_series_gives_the_boundary_at_which_a_word_came(reader):
    words = reader.new_and_gone_words([(year, year + 49) for year in range(1800, 2000, 50)])
    (radio,) = (word for word in words if word.word == "radio")
    assert (radio.earlier, radio.later, len(radio.periods)) == ("1850-1899", "1900-1949", 4)


def test_no_word_comes_in_a_period_without_texts(tmp_path):
    source = write_turnover(tmp_path / "texts.csv")
    source.write_text(re.sub(r"\b18(\d\d)\b", r"17\1", source.read_text()))
    build_index(source, "en", tmp_path / "index", ReaderOptions())
    with serving(corpus=tmp_path / "index") as client:
        words = client.new_and_gone_words([(1700, 1799), (1800, 1899), (1900, 1999)])
    assert {(word.earlier, word.later) for word in words} == {("1700-1799", "1900-1999")}


def test_groups_are_compared_in_twos(reader):
    parties = {name: Subcorpus(where={"party": name}) for name in ("Whig", "Tory")}
    (word,) = reader.new_and_gone_words(parties)
    assert (word.word, word.status, word.earlier, word.later) == ("crown", "new", "Whig", "Tory")


def test_periods_without_texts_give_no_words(reader):
    assert reader.new_and_gone_words([(1, 2), (3, 4)]) == []
    assert reader.new_and_gone_words([(1, 2), (1900, 1999)]) == []


@pytest.mark.parametrize(
    ("periods", "options", "message"),
    [
        (PERIODS[:1], {}, "from 2 to 50 periods"),
        ({"a": [], "b": []}, {}, "each period's years"),
        (PERIODS, {"group_by": "height"}, "no column 'height'"),
    ],
)
def test_a_bad_call_says_what_to_change(reader, periods, options, message):
    with pytest.raises(Error, match=message):
        reader.new_and_gone_words(periods, **options)


SIZES = st.lists(st.integers(1, 10_000), min_size=1, max_size=30).map(np.array)


@given(own=SIZES, other=SIZES, rate=st.floats(1e-7, 1))
def test_no_word_is_expected_in_a_larger_share_of_one_side_than_is_allowed(own, other, rate):
    here, there = (-np.expm1(-rate * sizes).sum() for sizes in (own, other))
    assert here / (here + there) <= expected_share(own, other) + 1e-9


@pytest.mark.parametrize("rate", [1e-4, 1e-3])
def test_long_documents_do_not_make_a_word_new(rate):
    generator = random.Random(0)
    long, short = (np.array([generator.randint(1, n) for _ in range(60)]) for n in (9000, 900))
    draws, share = np.random.default_rng(0), expected_share(long, short)
    p_values = [
        confinement_p_value(
            *(np.count_nonzero(draws.poisson(rate * s)) for s in (long, short)), share
        )
        for _ in range(1000)
    ]
    assert np.mean(np.array(p_values) < 0.05) <= 0.05
