"""What a scan reads, and how it ranks words, on the analysis itself."""

import random
from contextlib import closing

import pytest

from helpers.corpora import FILLER, ORDINARY, topic_sentence
from helpers.usages import MONEY, RIVER
from lexshift.analysis import first_pass
from lexshift.analysis.first_pass import FirstPass
from lexshift.analysis.pair_scorer import PairScorer
from lexshift.analysis.progress import Progress
from lexshift.analysis.query import Period, Query
from lexshift.analysis.scan import scan
from lexshift.analysis.study import Study
from lexshift.backends.direct import DirectEncoder
from lexshift.corpus.index import corpus_index
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.corpus.index.selection import Subcorpus
from lexshift.models.bundle import find_bundle
from lexshift.text.errors import InputError
from lexshift.text.periods import Years

PERIODS = [Period(str(year), Subcorpus(Years(year, year + 99))) for year in (1800, 1900)]
QUERY = Query(PERIODS, size=first_pass.SAMPLE_SIZE)


class CountingEncoder(DirectEncoder):
    """Notes the tokens of each pass that a call needs."""

    def __init__(self, bundle):
        super().__init__(bundle)
        self.passes = []

    def encode(self, sequences, on_progress=None):
        sequences = list(sequences)
        self.passes += {sequence.ids for sequence in sequences}
        return super().encode(sequences, on_progress)


@pytest.fixture
def opened(index, tmp_path):
    """Indexes a document for each year, with the sentences that a function gives for it."""
    corpora = []

    def opened(sentences_of, years=range(1870, 1930), language="none"):
        filler = f"{FILLER} " * 9
        index(
            {f"{y}.txt": ".\n\n".join([*sentences_of(y), f"{filler} {y}"]) for y in years}, language
        )
        corpora.append(CorpusIndex(tmp_path / "index ?#%"))
        return corpora[-1]

    yield opened
    for corpus in corpora:
        corpus.close()


def pass_over(corpus, encoder):
    def sample(word):
        return corpus.find(Term(word), QUERY.selection, QUERY.size)

    return FirstPass(QUERY, PairScorer(encoder), corpus, Progress(), sample)


def test_words_share_their_sentences_and_keep_their_own_figures(opened, tiny, monkeypatch):
    generator, words = random.Random(0), ORDINARY[:12]
    corpus = opened(lambda _: [" ".join(generator.sample(words, 6)) for _ in range(3)])
    encoder, workloads = CountingEncoder(tiny), dict.fromkeys(words, 20)
    monkeypatch.setattr(first_pass, "_USAGES_PER_CALL", 7)
    together = pass_over(corpus, encoder).measure(workloads)
    assert len(encoder.passes) == len(set(encoder.passes)) < 20 * len(words) / 3

    monkeypatch.setattr(first_pass, "_USAGES_PER_GROUP", 1)
    apart = pass_over(corpus, DirectEncoder(tiny)).measure(workloads)
    assert [each.word for each in apart] == words
    assert [each.merit for each in apart] == pytest.approx([e.merit for e in together], abs=1e-3)


@pytest.mark.downloads
@pytest.mark.slow
def test_words_without_spaces_do_not_share_the_token_that_holds_both(opened):
    generator = random.Random(0)
    corpus = opened(
        lambda _: [f"第{generator.randrange(10**6)}号报告说经济发展取得了成就。"], language="zh"
    )
    encoder = CountingEncoder(find_bundle("base"))
    pass_over(corpus, encoder).measure({"经济": 20, "发展": 20})
    assert encoder.passes
    assert not any(encoder.tokenizer.word("经济发展")[0][-1] in ids for ids in encoder.passes)


def test_a_shift_of_inflection_does_not_pass_for_a_change(opened, tiny):
    generator = random.Random(0)

    def sentences(year):
        form = "mouse" if year < 1900 else "mice"
        return [topic_sentence(generator, form, RIVER + MONEY)]

    ranking = pass_over(opened(sentences, language="en"), DirectEncoder(tiny))
    (as_written,) = ranking.measure({"mouse": 20})
    (levelled,) = ranking.best_first([as_written])
    assert levelled.merit < as_written.merit / 2


@pytest.mark.slow
def test_a_rare_word_is_searched_unless_more_usages_are_asked_for(opened, learnt):
    generator = random.Random(0)

    def sentences(year):
        return [topic_sentence(generator, "bank", RIVER if year < 1900 else MONEY)]

    corpus = opened(sentences, range(1888, 1912))
    study = Study(Query(PERIODS, fold="test"), PairScorer(DirectEncoder(learnt)), corpus)
    (rare,) = scan(study, 1)
    assert (rare.word, rare.verdict, rare.periods[0].used) == ("bank", "changed", 8)
    with pytest.raises(InputError, match="no word is frequent enough"):
        scan(study, 1, min_usages=16)


@pytest.mark.slow
def test_a_cross_encoder_can_scan(library, tiny_cross):
    with closing(CorpusIndex(library)) as corpus:
        query = Query(PERIODS, size=6, fold="test")
        words = scan(Study(query, PairScorer(DirectEncoder(tiny_cross)), corpus), 2)
    assert [0 <= each.comparisons[0].change <= 1 for each in words] == [True, True]
    assert words[0].method.searched_words >= len(ORDINARY)


def test_a_study_searches_the_index_once_for_each_word(library, tiny, monkeypatch):
    searched, search = [], corpus_index.search
    monkeypatch.setattr(
        corpus_index, "search", lambda term, lexicon: searched.append(term) or search(term, lexicon)
    )
    terms = [Term("bank"), Term("bench")]
    with closing(CorpusIndex(library)) as corpus:
        Study(QUERY, PairScorer(DirectEncoder(tiny)), corpus).run(terms)
    assert searched == terms
