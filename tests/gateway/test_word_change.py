"""WordChange through the SDK and a real gRPC server."""

from dataclasses import replace
from itertools import combinations, product
from statistics import fmean

import pytest

from helpers.calling import scores_of
from helpers.usages import MONEY, RIVER, bank_usages, marked
from lexshift.backends.in_process import InProcessBackend
from lexshift.client import Client, Error, Usage
from lexshift.gateway.server import GatewaySettings
from lexshift.local.private_gateway import private_gateway

CENTURIES = [(1700, 1799), (1800, 1899), (1900, 1999)]
OLD, NEW = bank_usages(RIVER, 6), bank_usages(MONEY, 5)


def test_the_figures_are_means_of_the_pair_scores(client):
    def mean(pairs):
        return fmean(scores_of(client.score_pairs(pairs, model="tiny")))

    (c,) = client.word_change("bank", {"old": OLD, "new": NEW}, model="tiny").comparisons
    assert (c.earlier, c.later) == ("old", "new")
    assert c.compare == pytest.approx(mean(product(OLD, NEW)), abs=1e-5)
    assert c.within_earlier == pytest.approx(mean(combinations(OLD, 2)), abs=1e-5)
    assert c.within_later == pytest.approx(mean(combinations(NEW, 2)), abs=1e-5)
    assert c.shift == pytest.approx((c.within_earlier + c.within_later) / 2 - c.compare)


def test_a_change_in_the_corpus_is_found_between_the_right_periods(client):
    progress = []
    change = client.word_change(
        "Bank", CENTURIES[::-1], model="tiny", on_progress=lambda *counts: progress.append(counts)
    )
    stable, long, short = change.comparisons
    assert (stable.earlier, stable.later, short.later) == ("1700-1799", "1800-1899", "1900-1999")
    assert abs(stable.shift) < short.shift / 5
    assert max(long.p_value, short.p_value) < 0.01 < stable.p_value
    assert [(p.found, p.used, p.documents) for p in change.periods] == [(30, 30, 10)] * 3
    quotation = short.later_quotation
    assert quotation.text[quotation.start : quotation.end] == "bank"
    assert quotation.document == f"{quotation.year}-paper.txt"
    assert quotation.year >= 1900
    assert progress[-1] == (90, 90)


def test_the_seed_alone_decides_the_sample(client):
    def run(seed):
        return client.word_change("bank", CENTURIES[1:], model="tiny", sample_size=10, seed=seed)

    assert run(1) == run(1)
    assert run(1).comparisons[0].compare != run(2).comparisons[0].compare
    assert run(1).periods[0].documents == 10


def test_a_cross_encoder_samples_pairs_and_gives_no_p_value(client):
    progress = []
    change = client.word_change(
        "bank", CENTURIES[1:], model="cross", on_progress=lambda *counts: progress.append(counts)
    )
    assert change.comparisons[0].shift > 0
    assert change.comparisons[0].p_value is None
    assert progress[-1][1] == 60
    assert change.senses == ()


def test_too_few_usages_give_counts_and_no_score(client):
    (c,) = client.word_change("gramophone", CENTURIES[1:], model="tiny").comparisons
    assert c.reason.startswith("too few usages: 0 in 1800-1899 and 1 in 1900-1999")
    assert c.compare is c.shift is c.p_value is c.earlier_quotation is None


def test_plain_strings_are_searched_by_lemma(client):
    def run(new, **options):
        return client.word_change("bank", {"old": OLD, "new": new}, model="tiny", **options)

    plurals = [Usage(u.text.replace("bank", "Banks"), u.start, u.end + 1) for u in NEW]
    texts = [usage.text for usage in plurals]
    assert run(texts, language="en").comparisons == run(plurals).comparisons
    assert run(texts, language="en").periods[1].forms == {"banks": 5}
    assert "give the language" in run(texts).periods[1].left_out[0].error


def test_bad_usages_are_left_out_and_reported(client):
    new = [Usage("bank", 0, 9), *NEW, "an embankment", "\ud83d", 7]
    change = client.word_change("bank", {"old": OLD, "new": new}, model="tiny", language="en")
    clean = client.word_change("bank", {"old": OLD, "new": NEW}, model="tiny")
    assert change.comparisons == clean.comparisons
    assert [item.position for item in change.periods[1].left_out] == [0, 6, 7, 8]
    assert change.periods[1].left_out_count == 4


def test_evidence_keeps_the_original_spelling_and_any_position(client):
    old = [marked(f"[Preſſe]{'!' * n}", document=f"leaf {n}") for n in range(5)]
    (c,) = client.word_change("Presse", {"a": old, "b": NEW}, model="tiny").comparisons
    quoted = c.earlier_quotation
    assert Usage(quoted.text, quoted.start, quoted.end, quoted.document) in old
    assert quoted.year is None


def test_a_long_text_is_quoted_around_its_word(client):
    long = [marked(f"{'old ' * 9000}[bank] {n} {'old ' * 9000}") for n in range(5)]
    (c,) = client.word_change("bank", {"a": long, "b": NEW}, model="tiny").comparisons
    quoted = c.earlier_quotation
    assert (len(quoted.text), quoted.text[quoted.start : quoted.end]) == (2500, "bank")


@pytest.mark.slow
def test_twenty_thousand_usages_over_the_message_limit(client):
    periods = {
        label: [replace(u, text=u.text + " " * 200) for u in bank_usages(topic, 10_000)]
        for label, topic in (("old", RIVER), ("new", MONEY))
    }
    change = client.word_change("bank", periods, model="tiny")
    assert [(period.found, period.used) for period in change.periods] == [(10_000, 1000)] * 2
    assert change.comparisons[0].p_value == 0.001


@pytest.mark.parametrize(
    ("word", "periods", "options", "message"),
    [
        ("bank", [(1700, 1800), (1800, 1900)], {}, "1700-1800 and 1800-1900 overlap"),
        ("bank", [(1799, 1700), (1800, 1900)], {}, "1799-1700 is reversed"),
        ("bank", [(1700, 1799)], {}, "from 2 to 50 periods"),
        ("bank", [1700, 1800], {}, "first year, last year"),
        ("bank", {"old": "one text", "new": NEW}, {}, "needs a list"),
        ("bank", {"": OLD, "new": NEW}, {}, "its own label"),
        ("bank", CENTURIES, {"sample_size": 0}, "sample size must be"),
        ("bank", CENTURIES, {"seed": -1}, "seed"),
        ("bank", {"old": ["bank"], "new": NEW}, {"language": "English"}, "language code"),
        ("bank' OR 1 --", CENTURIES, {}, "no punctuation"),
    ],
)
def test_a_bad_call_says_what_to_do(client, word, periods, options, message):
    with pytest.raises(Error, match=message) as raised:
        client.word_change(word, periods, model="tiny", **options)
    assert raised.value.code == "INVALID_ARGUMENT"


def test_years_need_a_corpus(tiny):
    with (
        private_gateway(GatewaySettings([tiny], InProcessBackend)) as address,
        Client(address) as client,
        pytest.raises(Error, match="start it with --corpus"),
    ):
        client.word_change("bank", CENTURIES, model="tiny")
