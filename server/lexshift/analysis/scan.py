"""Searches the vocabulary: a cheap pass over some documents, then a test on the others."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

from lexshift.analysis.pair_scorer import PairScorer
from lexshift.analysis.query import Query
from lexshift.analysis.reference_words import Shifts, measure_shifts
from lexshift.analysis.results import WordChange
from lexshift.analysis.study import Study
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.corpus.index.selection import GROUPS_TO_SPLIT
from lexshift.scoring.drift import REFERENCE_WORDS
from lexshift.scoring.forms import forms_differ
from lexshift.scoring.sampling import MIN_DOCUMENTS
from lexshift.text.errors import InputError

# The first pass reads few usages, through a narrow window.
_SAMPLE_SIZE = 10
_SIDE_TOKENS = 12
_MIN_USAGES = 6
_MIN_TEST_USAGES = 10
# Where a period has so many documents, a word from only a few of them is a burst.
_MANY_DOCUMENTS = 10
_NOTHING_TO_SCAN = (
    "no word is frequent enough in two of the periods for a scan; widen the periods, or name the "
    "words to compare"
)


def scan(study: Study, count: int) -> list[WordChange]:
    corpus = study.corpus
    assert corpus, "checked with the query"
    query = replace(study.query, fold="choose", size=_SAMPLE_SIZE, sampling="documents")
    words = {}
    for word in _vocabulary(corpus, query, study.query):
        study.progress.checkpoint()
        if workload := _workload(corpus, query, word):
            words[word] = workload
    to_test = min(count, len(words)) + REFERENCE_WORDS * study.query.with_drift
    study.progress.expect(sum(words.values()) + to_test * study.query.size * len(query.periods))

    narrow = PairScorer(study.scorer.encoder, _SIDE_TOKENS)
    shifts = measure_shifts(words, query, corpus, narrow, study.progress)
    candidates = _candidates(corpus, query, shifts, count)
    if not candidates:
        raise InputError(_NOTHING_TO_SCAN)
    whole = corpus.select(replace(query.selection, fold=None))
    divided = any(0 < n < GROUPS_TO_SPLIT for n in whole.group_counts)
    return [
        replace(
            each, method=replace(each.method, divided_documents=divided, searched_words=len(words))
        )
        for each in study.run([Term(word) for word in candidates])
    ]


def _candidates(
    corpus: CorpusIndex, query: Query, shifts: Mapping[str, Shifts], count: int
) -> list[str]:
    """The largest shifts, but for lemmas that join one period's form to another's."""
    largest = {
        word: max(known)
        for word, own in shifts.items()
        if (
            known := [
                (s, two) for s, two in zip(own, query.period_pairs, strict=True) if s is not None
            ]
        )
    }

    def is_one_word(word: str) -> bool:
        found = corpus.find(Term(word), replace(query.selection, fold=None), 0)
        return not forms_differ(*(found[period].forms for period in largest[word][1]))

    ranked = sorted(largest, key=largest.__getitem__, reverse=True)
    return list(islice(filter(is_one_word, ranked), count))


def _vocabulary(corpus: CorpusIndex, choosing: Query, testing: Query) -> list[str]:
    """Only counts are read from the documents of the test, which says nothing of meaning."""
    testable = corpus.vocabulary(testing.selection).ordinary_words(_MIN_TEST_USAGES)
    return [
        w
        for w in corpus.vocabulary(choosing.selection).ordinary_words(_MIN_USAGES)
        if w in testable
    ]


def _workload(corpus: CorpusIndex, query: Query, word: str) -> int:
    """The usages that the first pass would read, or 0 if it cannot tell anything from them."""
    samples = [found.sample for found in corpus.find(Term(word), query.selection, query.size)]
    usable = sum(
        len(sample) >= _MIN_USAGES
        and (groups < _MANY_DOCUMENTS or len({each.group for each in sample}) >= MIN_DOCUMENTS)
        for sample, groups in zip(samples, corpus.select(query.selection).group_counts, strict=True)
    )
    return sum(map(len, samples)) if usable >= 2 else 0
