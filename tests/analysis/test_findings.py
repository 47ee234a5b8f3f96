"""Verdicts, senses, turning points and scans, through the SDK."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.calling import serving
from helpers.corpora import FILLER, ORDINARY
from helpers.usages import MONEY, RIVER, bank_usages, marked
from lexshift.backends.in_process import InProcessRunner
from lexshift.client import Error
from lexshift.scoring import senses
from lexshift.scoring.calibration import Calibration
from lexshift.scoring.course import turning_point
from lexshift.scoring.drift import Drift, nearest_in_frequency, q_values, reference_pool, verdict
from lexshift.scoring.forms import forms_differ
from lexshift.text.periods import Years, check_periods

PERIODS = [(1800, 1899), (1900, 1999)]
OPTIONS = {"model": "learnt", "sample_size": 20}


@pytest.fixture(scope="module")
def scholar(learnt, tiny_cross, library):
    with serving(learnt, tiny_cross, corpus=library) as client:
        yield client


def test_only_the_changed_word_gets_that_verdict(scholar):
    bank, bench, stable, rare = scholar.compare_words(
        ["bank", "bench", "bal", "zzz"], PERIODS, **OPTIONS
    )
    verdicts = [word.verdict for word in (bank, bench, stable, rare)]
    assert verdicts == ["changed", *["no evidence of change"] * 2, "too few usages"]
    (changed,), (ambiguous,) = bank.comparisons, bench.comparisons
    assert changed.q_value == pytest.approx(3 * changed.p_value)
    assert bank.drift == changed.drift
    assert (bank.drift.reference_words, bank.drift.percentile > 90) == (40, True)
    assert (
        bank.drift.line < changed.shift_interval.low < changed.shift < changed.shift_interval.high
    )
    assert ambiguous.compare < stable.comparisons[0].compare - 0.5
    assert len(bench.senses) == 2
    assert not ambiguous.gained + ambiguous.lost


def test_senses_say_what_came_and_went(scholar):
    bank = scholar.word_change("bank", PERIODS, include_usages=True, **OPTIONS)
    (comparison,) = bank.comparisons
    (new,), (old,) = comparison.gained, comparison.lost
    assert (bank.senses[old].shares, bank.senses[new].shares) == ((1, 0), (0, 1))
    assert comparison.sense_change == pytest.approx(1)
    assert [quoted.year >= 1900 for quoted in bank.senses[new].quotations] == [True] * 4
    assert [usage.sense for usage in bank.periods[1].usages] == [new] * 20


def test_collocates_and_phrases_come_from_the_usages(scholar):
    old = bank_usages(RIVER, 12)
    new = [marked(f"{'cash ' * n}money loan [bank] debt cash.") for n in range(1, 13)]
    change = scholar.word_change("bank", {"old": old, "new": new}, model="learnt")
    assert {frozenset(sense.collocates) for sense in change.senses} == {
        frozenset(RIVER),
        frozenset(MONEY),
    }
    assert change.comparisons[0].flags == ("fixed phrase",)
    assert (change.periods[1].phrase, change.periods[1].phrase_share) == ("loan bank", 1)
    assert change.verdict is change.drift is change.corpus is None


def test_names_and_few_authors_are_flagged(scholar):
    name, word = scholar.compare_words(["debut", "bank"], PERIODS, drift=False, **OPTIONS)
    assert ["name" in each.comparisons[0].flags for each in (name, word)] == [True, False]
    assert word.verdict is None
    grouped = scholar.word_change("bank", PERIODS, group_by="folder", drift=False, **OPTIONS)
    assert (grouped.periods[0].documents, grouped.comparisons[0].flags[0]) == (4, "few documents")


def test_a_burst_in_a_few_documents_is_not_called_changed(scholar):
    lamp = scholar.word_change("lamp", PERIODS, **OPTIONS)
    assert lamp.comparisons[0].q_value < 0.05 < lamp.comparisons[0].shift
    assert lamp.verdict == "too few documents"


def test_the_turn_is_found_among_many_periods(scholar):
    bank = scholar.word_change("bank", Years(1750, 2049).divided(50), **OPTIONS)
    assert (bank.verdict, bank.turning_point) == ("changed", "1900-1949")
    assert bank.senses[0].shares[-1] is None


def test_a_cross_encoder_is_judged_by_its_interval(scholar):
    change = scholar.word_change("bal", PERIODS, model="cross", sample_size=10)
    assert change.comparisons[0].shift_interval.low < 0
    assert (change.verdict, change.comparisons[0].q_value) == ("no evidence of change", None)


def test_a_scan_finds_the_word_and_resumes(learnt, library, tmp_path):
    def run(stop_after=None):
        totals = []

        def note(done, total):
            totals.append(total)
            if stop_after and done > stop_after:
                raise KeyboardInterrupt

        with serving(learnt, corpus=library, cache_folder=tmp_path) as client:
            return client.scan(PERIODS, candidates=5, on_progress=note, **OPTIONS), totals

    with pytest.raises(KeyboardInterrupt):
        run(stop_after=500)
    resumed, resumed_totals = run()
    (tmp_path / "shifts-1.sqlite").write_text("damaged")
    cold, cold_totals = run()
    assert resumed == cold
    assert resumed_totals[0] <= cold_totals[0] - 500
    assert [word.word for word in cold if word.verdict == "changed"] == ["bank"]
    assert cold[0].method.searched_words in range(len(ORDINARY), len(ORDINARY) + 20)
    assert "debut" not in {word.word for word in cold}


def test_reference_shifts_are_cached_for_one_model_and_corpus(learnt, tiny, library, tmp_path):
    def run(folder, **options):
        totals = []
        with serving(learnt, tiny, corpus=library, cache_folder=folder) as client:
            options = OPTIONS | {"sample_size": 6} | options
            change = client.word_change(
                "bank", PERIODS, on_progress=lambda *n: totals.append(n), **options
            )
        return change, totals[-1]

    first, again = run(tmp_path), run(tmp_path)
    assert (first[0], first[1], again[1]) == (again[0], (41 * 12, 41 * 12), (12, 12))
    assert run(tmp_path, model="tiny") == run(None, model="tiny")
    assert run(tmp_path, seed=1)[1] == first[1]


def test_outputs_are_cached_within_a_bound(tiny, monkeypatch):
    encoded, encode = [], InProcessRunner.encode

    def counting(self, batch):
        encoded.append(len(batch.lengths))
        return encode(self, batch)

    monkeypatch.setattr(InProcessRunner, "encode", counting)
    periods = {"a": bank_usages(RIVER, 20), "b": bank_usages(MONEY, 20)}
    for size, expected in ((10**6, [0]), (30_000, range(10, 40))):
        with serving(tiny, cache_bytes=size, canary_seconds=999) as client:
            first = client.word_change("bank", periods, model="tiny")
            encoded.clear()
            again = client.word_change("bank", periods, model="tiny")
        assert sum(encoded) in expected
        assert again.comparisons[0].shift == pytest.approx(first.comparisons[0].shift, abs=1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.compare_words("bank", PERIODS), "list of strings"),
        (lambda c: c.compare_words([], PERIODS), "from 1 to 2,000 words"),
        (lambda c: c.compare_words(["bank"], {"a": [], "b": []}), "each period's years"),
        (lambda c: c.scan(PERIODS, candidates=0), "from 1 to 2,000 candidates"),
        (lambda c: c.scan([(1, 2), (3, 4)], **OPTIONS), "no word is frequent enough"),
        (lambda c: c.word_change("a", PERIODS, word_scoring="max", **OPTIONS), "use one of mean"),
        (lambda c: c.word_change("a", {"a": [], "b": []}, sampling="paper"), "never filtered"),
    ],
)
def test_a_bad_call_says_what_to_do(scholar, call, message):
    with pytest.raises(Error, match=message):
        call(scholar)


def test_drift_against_worked_values():
    drift = Drift.around(0.35, [0.1] * 10 + [0.2] * 9 + [0.3] * 9 + [0.9, 1.5, None])
    assert (drift.reference_words, drift.median) == (30, 0.2)
    assert drift.line == pytest.approx(0.2 + 2.5 * 0.14826)
    assert (drift.share_over_line, drift.percentile) == pytest.approx((2 / 30, 2800 / 30))
    verdicts = [verdict(*case, drift) for case in ((0.35, True), (0.6, True), (0.6, False))]
    assert verdicts == ["ordinary drift", "changed", "no evidence of change"]
    assert Drift.around(0.35, [0.1] * 19) is None
    assert q_values([0.01, 0.04, 0.03, 0.5]) == pytest.approx([0.04, 0.16 / 3, 0.16 / 3, 0.5])


def test_reference_words_are_of_like_frequency():
    frequencies = {f"word{rank}": 100_000 // rank for rank in range(1, 10_000)}
    words = nearest_in_frequency(reference_pool(frequencies, 0), 200)
    assert len(words) == 40
    assert all(200 / 5 < frequencies[word] < 200 * 5 for word in words)
    assert words != nearest_in_frequency(reference_pool(frequencies, 1), 200)


@given(st.lists(st.integers(5, 100), min_size=3, max_size=12), st.integers(0, 99))
def test_a_step_is_located_whatever_the_sample_sizes(sizes, position):
    step = 1 + position % (len(sizes) - 1)
    is_after = np.arange(len(sizes)) >= step
    assert turning_point(0.3 * (is_after[:, None] != is_after), np.array(sizes)) == step


def test_usages_beyond_the_clustered_ones_join_their_sense(monkeypatch):
    monkeypatch.setattr(senses, "CLUSTERED_USAGES", 30)
    truth = np.repeat([1, 0, 2, 3], [30, 50, 19, 1])
    scale = Calibration(similarities=(0, 1), scores=(1, 4))
    labels = senses.find_senses(np.eye(4)[truth], scale, senses.Clustering()).labels
    assert labels[:-1].tolist() == truth[:-1].tolist()
    assert labels[-1] < 3  # one usage is no sense


@given(st.integers(1, 2000), st.integers(0, 400), st.integers(1, 60))
def test_divided_periods_cover_every_year_once(first, length, step):
    periods = Years(first, first + length).divided(step)
    check_periods(periods)
    assert sum(period.last - period.first + 1 for period in periods) == length + 1
    assert Years(1800, 2020).divided(20)[-2:] == [(1980, 1999), (2000, 2020)]


def test_a_lemma_that_joins_two_words_is_flagged_and_not_scanned(index, learnt, tmp_path):
    def text(year):
        topic, form = (RIVER, "mounted") if year < 1900 else (MONEY, "mounting")
        banks = [usage.text for usage in bank_usages(topic, 4, year)]
        return " ".join([*banks, *(bank.replace("bank", form) for bank in banks), f"{FILLER} " * 9])

    index({f"{year}.txt": f"{text(year)} {year}" for year in range(1880, 1920)})
    with serving(learnt, corpus=tmp_path / "index ?#%") as client:
        assert "other forms" in client.word_change("mount", PERIODS, **OPTIONS).comparisons[0].flags
        words = {word.word for word in client.scan(PERIODS, drift=False, **OPTIONS)}
    assert words & {"bank", "mount"} == {"bank"}
    assert not forms_differ(dict.fromkeys("abcde", 1), dict.fromkeys("efghi", 1))
