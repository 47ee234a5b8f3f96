"""The analysis as plain functions."""

import pytest

from helpers.usages import MONEY, RIVER, bank_usages
from lexshift.analysis.pair_scorer import PairScorer
from lexshift.analysis.query import Period, Query
from lexshift.analysis.sense_vectors import common_form, sense_vectors
from lexshift.analysis.study import Study
from lexshift.backends.direct import DirectEncoder
from lexshift.corpus.index.search import Term
from lexshift.text.usage import Usage


def test_a_study_gives_what_the_service_gives(tiny, client):
    texts = {"old": bank_usages(RIVER, 8), "new": bank_usages(MONEY, 8)}
    periods = [
        Period(label, given=[*enumerate(u.text for u in own)]) for label, own in texts.items()
    ]
    (direct,) = Study(Query(periods), PairScorer(DirectEncoder(tiny))).run([Term("bank")])
    served = client.word_change("bank", texts, model="tiny")
    assert direct.verdict == served.verdict
    assert direct.comparisons[0].change == pytest.approx(served.comparisons[0].change, abs=1e-5)


def test_the_form_of_a_word_counts_for_less_in_its_sense_vector(tiny):
    usages = [
        Usage(f"The river {form} water.", 10, 10 + len(form)) for form in ("bank", "cash", "cash")
    ]
    assert (common_form("Bank", usages), common_form("bank_nn", usages)) == ("bank", "cash")
    plain, levelled = sense_vectors(PairScorer(DirectEncoder(tiny)), usages, "bank")
    assert levelled[0] == pytest.approx(plain[0], abs=1e-6)
    assert 1 - levelled[0] @ levelled[1] < (1 - plain[0] @ plain[1]) / 2
