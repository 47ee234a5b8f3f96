"""Searches the vocabulary: a cheap pass over some documents, and then a test on the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from lexshift.analysis.encoded_word import EncodedWord
from lexshift.analysis.pair_scorer import PairScorer
from lexshift.analysis.query import Query
from lexshift.analysis.results import WordChange
from lexshift.analysis.samples import PeriodSample, gather_samples
from lexshift.analysis.sense_vectors import common_form, with_form
from lexshift.analysis.study import Study
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.corpus.index.selection import GROUPS_TO_SPLIT
from lexshift.scoring.change import Change, pooled_change
from lexshift.scoring.drift import REFERENCE_WORDS
from lexshift.scoring.forms import forms_differ
from lexshift.scoring.sampling import MIN_DOCUMENTS
from lexshift.scoring.senses import sense_sharing
from lexshift.text.errors import InputError

# The first pass reads few usages, through a narrow window.
_SAMPLE_SIZE = 10
_SIDE_TOKENS = 12
_MIN_USAGES = 6
_MIN_TEST_USAGES = 10
# Where a period has so many documents, a word from only a few of them is a burst.
_MANY_DOCUMENTS = 10


def scan(study: Study, count: int) -> list[WordChange]:
    """Choose the `count` likeliest words on a third of the documents, and test them on the rest."""
    corpus, progress = study.corpus, study.progress
    assert corpus, "checked with the query"
    query = replace(
        study.query, fold="choose", size=_SAMPLE_SIZE, sampling="documents", with_attestations=False
    )
    workloads = {}
    for word in _vocabulary(corpus, query, study.query):
        progress.checkpoint()
        if workload := _workload(corpus, query, word):
            workloads[word] = workload
    to_test = min(count, len(workloads)) + REFERENCE_WORDS * study.query.with_drift
    progress.expect(sum(workloads.values()) + to_test * study.query.size * len(query.periods))

    scorer, largest = PairScorer(study.scorer.encoder, _SIDE_TOKENS), {}
    for word, workload in workloads.items():
        samples = _in_one_form(
            word, gather_samples(Term(word), query, corpus, scorer, progress), scorer
        )
        with progress.part(workload) as advance:
            encoded = EncodedWord(word, samples, scorer, query, advance)
        if changes := list(_changes(encoded, query)):
            largest[word] = max(changes)

    def is_one_word(word: str) -> bool:
        """A lemma may join one period's form to another's, as "mount" does two verbs."""
        found = corpus.find(Term(word), replace(query.selection, fold=None), 0)
        return not forms_differ(*(found[period].forms for period in largest[word][1]))

    ranked = sorted(largest, key=largest.__getitem__, reverse=True)
    candidates = [Term(word) for word in islice(filter(is_one_word, ranked), count)]
    if not candidates:
        raise InputError(
            "no word is frequent enough in two of the periods for a scan; widen the periods, or "
            "name the words to compare"
        )
    whole = corpus.select(replace(query.selection, fold=None))
    divided = any(0 < groups < GROUPS_TO_SPLIT for groups in whole.group_counts)
    return [
        replace(
            each,
            method=replace(each.method, divided_documents=divided, searched_words=len(workloads)),
        )
        for each in study.run(candidates)
    ]


def _in_one_form(
    word: str, samples: Sequence[PeriodSample], scorer: PairScorer
) -> list[PeriodSample]:
    """The first pass reads each usage only once, with the common form in the word's place."""
    usages = [each.usage for sample in samples for each in sample.usages]
    form = common_form(word, usages) if usages else word
    levelled = []
    for sample in samples:
        changed = [(each, with_form(each.usage, form)) for each in sample.usages]
        own = [replace(each, usage=usage, window=scorer.window(usage)) for each, usage in changed]
        levelled.append(replace(sample, usages=own))
    return levelled


def _changes(word: EncodedWord, query: Query) -> Iterator[tuple[float, tuple[int, int]]]:
    """Give `change` between every two periods that have enough usages, with those periods."""
    for two in filter(lambda two: word.has_enough(*two), query.period_pairs):
        if word.sense_vectors is None:
            yield pooled_change(word.scores(*two), word.design(*two), word.seed).value, two
        else:
            vectors = np.asarray(word.sense_vectors[word.paired(*two)])
            chances = sense_sharing(vectors, word.scorer.manifest.calibration)
            yield Change(chances, word.design(*two)).value, two


def _vocabulary(corpus: CorpusIndex, choosing: Query, testing: Query) -> list[str]:
    """Only counts are read from the documents of the test, and counts say nothing of meaning."""
    testable = corpus.vocabulary(testing.selection).ordinary_words(_MIN_TEST_USAGES)
    frequent = corpus.vocabulary(choosing.selection).ordinary_words(_MIN_USAGES)
    return [word for word in frequent if word in testable]


def _workload(corpus: CorpusIndex, query: Query, word: str) -> int:
    """Count the usages that the first pass would read, or give 0 if they could tell it nothing."""
    samples = [found.sample for found in corpus.find(Term(word), query.selection, query.size)]
    document_counts = corpus.select(query.selection).document_counts
    usable = sum(
        len(sample) >= _MIN_USAGES
        and (
            documents < _MANY_DOCUMENTS or len({each.document for each in sample}) >= MIN_DOCUMENTS
        )
        for sample, documents in zip(samples, document_counts, strict=True)
    )
    return sum(map(len, samples)) if usable >= 2 else 0
