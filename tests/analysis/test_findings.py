"""Verdicts, senses, turning points and scans, through the SDK."""

import random

import pytest

from helpers.calling import serving
from helpers.corpora import FILLER, ORDINARY, topic_sentence
from helpers.usages import MONEY, RIVER, bank_usages, marked
from lexshift.client import Error, Subcorpus, Usage
from lexshift.text.periods import Years

pytestmark = pytest.mark.slow

PERIODS = [(1800, 1899), (1900, 1999)]
OPTIONS = {"model": "learnt", "sample_size": 20}


@pytest.fixture(scope="module")
def scholar(learnt, tiny_cross, library):
    with serving(learnt, tiny_cross, corpus=library, cache_bytes=2**26) as client:
        yield client


@pytest.fixture
def study(index, learnt, tmp_path):
    """Compares `bank` in a corpus of rows of year, author, party and the topic of each usage."""

    def study(rows, periods=PERIODS, **options):
        generator, lines = random.Random(0), ["year,author,party,text"]
        for year, author, party, topics in rows:
            sentences = (f"{topic_sentence(generator, 'bank', topic)}." for topic in topics)
            lines.append(f"{year},{author},{party},{' '.join(sentences)}")
        index({"texts.csv": "\n".join(lines)})
        with serving(learnt, corpus=tmp_path / "index ?#%") as client:
            return client.word_change("bank", periods, model="learnt", **options)

    return study


def test_only_the_changed_word_gets_that_verdict(scholar):
    words = scholar.compare_words(["bank", "bench", "bal", "zzz"], PERIODS, **OPTIONS)
    assert [w.verdict for w in words] == [
        "changed",
        *["no evidence of change"] * 2,
        "too few usages",
    ]
    (changed,), (ambiguous,), (stable,), (rare,) = (word.comparisons for word in words)
    assert changed.q_value == pytest.approx(3 * changed.p_value)
    assert 0.8 < changed.change_interval.low <= changed.change <= changed.change_interval.high
    assert max(ambiguous.change, stable.change) < 0.05
    assert ambiguous.compare < stable.compare - 0.5
    assert (len(words[1].senses), ambiguous.gained, ambiguous.lost) == (2, (), ())
    assert (rare.change, rare.explanation[:20]) == (None, "Too few usages: 0 in")
    assert words[0].drift is changed.drift is None


def test_reference_words_are_measured_on_request_and_leave_the_verdict_alone(scholar):
    plain, placed = (
        scholar.word_change("bank", PERIODS, drift=d, **OPTIONS) for d in (False, True)
    )
    assert placed.drift == placed.comparisons[0].drift
    assert (placed.drift.reference_words, placed.drift.percentile > 90) == (40, True)
    assert placed.drift.line < placed.comparisons[0].shift_interval.low
    assert placed.rows() == plain.rows()


def test_senses_say_what_came_and_went(scholar):
    bank = scholar.word_change("bank", PERIODS, include_usages=True, **OPTIONS)
    (comparison,) = bank.comparisons
    (new,), (old,) = comparison.gained, comparison.lost
    assert (bank.senses[old].shares, bank.senses[new].shares) == ((1, 0), (0, 1))
    assert 0.7 < bank.senses[new].share_intervals[1].low < 1
    assert comparison.sense_change == pytest.approx(1)
    usages, quotations = bank.periods[1].usages, bank.senses[new].quotations
    assert {(usage.sense, usage.labelled_by) for usage in usages} == {(new, "model")}
    assert [each.confidence for each in quotations] == sorted(
        (each.confidence for each in quotations), reverse=True
    )
    assert all(0.5 < usage.confidence <= 1 and 0 <= usage.x <= 1 for usage in usages)
    period = bank.periods[1]
    assert period.per_million == pytest.approx(1e6 * 40 / period.words)
    assert period.per_million_interval.low < period.per_million < period.per_million_interval.high


def test_a_callers_own_usages_get_a_verdict_with_collocates_and_flags(scholar):
    old = bank_usages(RIVER, 12)
    new = [marked(f"{'cash ' * n}debt loan [bank] debt cash.") for n in range(1, 13)]
    change = scholar.word_change("bank", {"old": old, "new": new}, model="learnt")
    assert (change.verdict, change.corpus, change.periods[0].per_million) == ("changed", None, None)
    assert {frozenset(sense.collocates) for sense in change.senses} >= {
        frozenset(["cash", "debt", "loan"])
    }
    (comparison,) = change.comparisons
    assert comparison.flags == ("fixed phrase",)
    assert comparison.flag_causes == ("In new, 100% of the sample is “loan bank”.",)


def test_collocates_are_content_words_and_lemmas_in_any_name_of_the_language(scholar):
    texts = [f"Hun så {n} bankene som er ved elvene." for n in range(5)]
    change = scholar.word_change("bank", {"a": texts, "b": texts}, language="no", model="learnt")
    assert change.senses[0].collocates == ("elv",)


def test_a_word_that_opens_a_sentence_is_no_name(scholar):
    def name_share(text):
        usages = [marked(f"{text} {n}") for n in range(5)]
        change = scholar.word_change("bank", {"a": usages, "b": usages}, model="learnt")
        return change.periods[0].name_share

    assert name_share("It rained all day. [Banks] closed early.") == 0
    assert name_share("It rained on Joseph [Banks] all day.") == 1
    assert "name" in scholar.word_change("debut", PERIODS, **OPTIONS).comparisons[0].flags


def test_a_burst_in_a_few_documents_is_not_called_changed(scholar):
    lamp = scholar.word_change("lamp", PERIODS, group_by="document", **OPTIONS)
    (comparison,) = lamp.comparisons
    assert (lamp.verdict, comparison.change > 0.5) == ("too few documents", True)
    assert (comparison.p_value, comparison.gained, comparison.lost) == (None, (), ())
    assert "only 2 of 40 documents" in comparison.explanation


def test_authors_who_differ_between_the_periods_are_accounted_for_by_default(study):
    rows = [
        (1800 + 100 * (author >= 3) + n, author, "", [MONEY if author >= 3 else RIVER] * 2)
        for author in range(6)
        for n in range(5)
    ]
    change = study(rows)
    assert (change.verdict, change.method.group_by) == ("too few documents", "author")
    assert change.comparisons[0].p_value is None
    assert study(rows, group_by="document").verdict == "changed"
    # Two authors who are compared on purpose are themselves the question.
    both = {name: Subcorpus(where={"author": name}) for name in "03"}
    assert study(rows, both).verdict == "changed"


def test_one_authors_early_and_late_work_can_be_compared(study):
    rows = [(1890 + n, "she", "", [MONEY if n >= 10 else RIVER] * 2) for n in range(20)]
    assert study(rows).verdict == "changed"


def test_groups_differ_but_have_no_turning_point(study):
    parties = {"Whig": RIVER, "Tory": MONEY, "Radical": RIVER}
    rows = [
        (year, f"{party} {year}", party, [topic] * 2)
        for party, topic in parties.items()
        for year in range(1890, 1910)
    ]
    groups = {name: Subcorpus((1900, 1999), {"party": name.upper()}) for name in parties}
    change = study(rows, groups)
    assert [(p.label, p.found, p.years) for p in change.periods] == [
        (n, 20, (1900, 1999)) for n in parties
    ]
    assert [each.verdict == "changed" for each in change.comparisons] == [True, False, True]
    assert (change.over_time, change.turning_point) == (False, None)
    with pytest.raises(Error, match="it has Radical, Tory, Whig"):
        study(rows, groups | {"Green": Subcorpus(where={"party": "Green"})})


def test_a_change_over_time_is_no_difference_between_groups(study):
    parties = "Whig", "Tory"
    rows = [
        (year, f"{party} {year}", party, [RIVER if year < 1900 else MONEY] * 2)
        for party in parties
        for year in range(1890, 1910)
    ]
    groups = {
        f"{n} {years[0]}": Subcorpus(years, {"party": n}) for years in PERIODS for n in parties
    }
    change = study(rows, groups)
    pairs = [(each.earlier, each.later) for each in change.comparisons]
    assert pairs == [("Whig 1800", "Tory 1800"), ("Whig 1900", "Tory 1900")]
    assert change.verdict != "changed"
    chosen = {label: groups[label] for label in ("Whig 1800", "Tory 1900")}
    assert study(rows, chosen).verdict == "changed"


def test_the_turn_is_found_among_many_periods_and_no_row_outranks_the_word(scholar):
    bank, bench = scholar.compare_words(["bank", "bench"], Years(1750, 2049).divided(50), **OPTIONS)
    assert (bank.verdict, bank.turning_point) == ("changed", "1900-1949")
    assert bank.senses[0].shares[-1] is bank.senses[0].share_intervals[-1] is None
    assert (bench.verdict, bench.turning_point) == ("no evidence of change", None)
    assert all(c.verdict != "changed" and not c.gained + c.lost for c in bench.comparisons)


def test_a_cross_encoder_is_judged_by_its_interval(scholar):
    change = scholar.word_change("bal", PERIODS, model="cross", sample_size=10)
    (comparison,) = change.comparisons
    assert comparison.shift_interval.low < 0 <= comparison.change < 0.05
    assert (change.verdict, comparison.q_value) == ("no evidence of change", None)


def test_usages_follow_examples_and_the_rest_stay_apart(scholar):
    senses = {"riverside": [usage.text for usage in bank_usages(RIVER, 3)]}
    bank = scholar.word_change("bank", PERIODS, senses=senses, include_usages=True, **OPTIONS)
    assert [(sense.name, sense.counts) for sense in bank.senses] == [
        ("riverside", (20, 0)),
        (None, (0, 20)),
    ]
    assert {usage.labelled_by for period in bank.periods for usage in period.usages} == {"model"}


def test_a_users_labels_are_kept_and_every_figure_follows_them(scholar):
    first = scholar.word_change("bank", PERIODS, include_usages=True, **OPTIONS)
    # As a spreadsheet may return them, with other spaces.
    usages = [
        Usage(f" {each.text}\n", each.start + 1, each.end + 1)
        for period in first.periods
        for each in period.usages
    ]
    senses = {"even": usages[::2], "odd": usages[1::2], "unseen": [marked("A [bank] of fog.")]}
    (bank,) = scholar.compare_words(
        ["bank"], PERIODS, senses={"bank": senses}, include_usages=True, **OPTIONS
    )
    rows = bank.usage_rows()
    assert [(row["sense"], row["confidence"], row["labelled_by"]) for row in rows] == [
        (0, 1, "user"),
        (1, 1, "user"),
    ] * 20
    assert [(sense.name, sense.counts) for sense in bank.senses][2:] == [("unseen", (0, 0))]
    assert (bank.verdict, bank.comparisons[0].sense_change) == ("no evidence of change", 0)


def test_renaming_moves_no_figure_but_merging_and_splitting_do(scholar):
    def corrected(word, name_of):
        first, senses = scholar.word_change(word, PERIODS, include_usages=True, **OPTIONS), {}
        for each in (usage for period in first.periods for usage in period.usages):
            senses.setdefault(name_of(each), []).append(Usage(each.text, each.start, each.end))
        return first, scholar.word_change(word, PERIODS, senses=senses, **OPTIONS)

    first, renamed = corrected("bench", lambda usage: f"kind {usage.sense}")
    assert renamed.rows() == first.rows()
    first, merged = corrected("bank", lambda usage: "all one")
    assert (first.verdict, merged.comparisons[0].change < 0.01) == ("changed", True)
    first, split = corrected("bal", lambda usage: f"century {usage.year // 100}")
    assert (first.verdict, split.verdict) == ("no evidence of change", "changed")
    assert split.comparisons[0].change > 0.9


def test_all_usages_get_a_sense_and_attestations_lie_outside_the_sample(scholar):
    everything = scholar.word_change("bank", PERIODS, model="learnt", sample_size="all")
    assert ([p.used for p in everything.periods], everything.method.all_usages) == ([40, 40], True)
    bank = scholar.word_change("bank", PERIODS, attestations=True, model="learnt", sample_size=5)
    spans = sorted((s.first_attestation.year, s.last_attestation.year) for s in bank.senses)
    assert spans == [(pytest.approx(a, abs=15), pytest.approx(b, abs=15)) for a, b in PERIODS]


@pytest.mark.parametrize("sizes", [(1, 0), (1, 1), (3, 2), (0, 12)])
def test_labels_are_kept_where_the_usages_are_too_few_to_compare(scholar, sizes):
    periods = {"then": bank_usages(RIVER, sizes[0]), "now": bank_usages(MONEY, sizes[1])}
    senses = {label: usages for label, usages in periods.items() if usages}
    bank = scholar.word_change("bank", periods, senses=senses, include_usages=True, **OPTIONS)
    assert (bank.verdict, bank.comparisons[0].change) == ("too few usages", None)
    assert [
        (bank.senses[usage.sense].name, usage.labelled_by)
        for period in bank.periods
        for usage in period.usages
    ] == [("then", "user")] * sizes[0] + [("now", "user")] * sizes[1]


def test_a_word_that_one_period_lacks_has_attestations(study):
    rows = [(year, year, "Whig", [MONEY] * 2) for year in range(1950, 1960)]
    bank = study(rows, attestations=True)
    assert (bank.verdict, bank.senses[0].shares) == ("too few usages", (None, 1))
    assert 1950 <= bank.senses[0].first_attestation.year < bank.senses[0].last_attestation.year


def test_many_periods_need_few_permutations_for_their_verdict(scholar):
    periods = [(year, year + 19) for year in range(1700, 2000, 20)]
    word = scholar.word_change("bank", periods, group_by="document", **OPTIONS)
    across = [each for each in word.comparisons if each.earlier < "1900" <= each.later]
    assert {each.verdict for each in across} == {"changed"}
    assert min(each.p_value for each in across) == 1 / 2000 > 1 / word.method.permutations


def test_a_lone_finding_among_many_tests_gets_the_permutations_that_it_needs(scholar):
    words = [*ORDINARY, *FILLER.split()[:60], "bank"]
    *_, bank = scholar.compare_words(words, PERIODS, **OPTIONS)
    assert (bank.verdict, bank.comparisons[0].p_value) == ("changed", 1 / 5000)


def test_a_scan_finds_the_word(scholar):
    words = scholar.scan(PERIODS, candidates=5, **OPTIONS)
    assert [word.word for word in words if word.verdict == "changed"] == ["bank"]
    assert words[0].method.searched_words in range(len(ORDINARY), len(ORDINARY) + 20)
    assert "debut" not in {word.word for word in words}
    # The test reads two thirds of the documents, but frequency is that of the whole period.
    whole = scholar.word_change("bank", PERIODS, **OPTIONS)
    assert words[0].periods[0].per_million == whole.periods[0].per_million


def test_a_lemma_that_joins_two_words_is_flagged_and_not_scanned(index, learnt, tmp_path):
    def text(year):
        topic, form = (RIVER, "mounted") if year < 1900 else (MONEY, "mounting")
        banks = [usage.text for usage in bank_usages(topic, 4, year)]
        return " ".join([*banks, *(bank.replace("bank", form) for bank in banks), f"{FILLER} " * 9])

    index({f"{year}.txt": f"{text(year)} {year}" for year in range(1880, 1920)})
    with serving(learnt, corpus=tmp_path / "index ?#%") as client:
        assert "other forms" in client.word_change("mount", PERIODS, **OPTIONS).comparisons[0].flags
        words = {word.word for word in client.scan(PERIODS, **OPTIONS)}
    assert words & {"bank", "mount"} == {"bank"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.compare_words("bank", PERIODS), "list of strings"),
        (lambda c: c.compare_words([], PERIODS), "from 1 to 2,000 words"),
        (lambda c: c.compare_words(["bank"], {"a": [], "b": []}), "each period's years"),
        (lambda c: c.compare_words(["bank"], PERIODS, senses={"bench": {}}), "words of the call"),
        (lambda c: c.scan(PERIODS, candidates=0), "from 1 to 2,000 candidates"),
        (lambda c: c.scan(PERIODS, min_usages=7), "at least 8 usages"),
        (lambda c: c.scan(PERIODS, sample_size="all"), "takes a sample"),
        (lambda c: c.scan([(1, 2), (3, 4)], **OPTIONS), "no word is frequent enough"),
        (lambda c: c.word_change("a", PERIODS, word_scoring="max", **OPTIONS), "use one of mean"),
        (lambda c: c.word_change("a", {"a": [], "b": []}, sampling="paper"), "never filtered"),
        (lambda c: c.word_change("a", {"a": [], "b": []}, attestations=True), "server's corpus"),
        (lambda c: c.word_change("bank", PERIODS, senses={"x": []}), "at least one example"),
        (lambda c: c.word_change("bank", PERIODS, senses={" ": ["bank"]}), "each with a name"),
        (
            lambda c: c.word_change("bank", PERIODS, senses={"x": ["a pier"]}, **OPTIONS),
            "'a pier' of the sense 'x'",
        ),
        (
            lambda c: c.word_change("bank", PERIODS, senses={"x": ["bank"]}, model="cross"),
            "gives no senses",
        ),
        (
            lambda c: c.word_change("bank", PERIODS, attestations=True, model="cross"),
            "no attestations",
        ),
        (
            lambda c: c.word_change("bank", [Subcorpus((1, 2), {"x": 1}), (3, 4)], **OPTIONS),
            "no column 'x'",
        ),
        (lambda c: list(c.concordance("bank", sort="size")), "date, left or right"),
    ],
)
def test_a_bad_call_says_what_to_do(scholar, call, message):
    with pytest.raises(Error, match=message):
        call(scholar)
