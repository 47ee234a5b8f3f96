"""Searches the vocabulary: a cheap pass over some documents, and then a test on the others."""

import math
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from lexshift.analysis.first_pass import SAMPLE_SIZE, Candidate, FirstPass
from lexshift.analysis.query import Query
from lexshift.analysis.results import WordChange
from lexshift.analysis.study import Study
from lexshift.corpus.index.corpus_index import CorpusIndex, Found
from lexshift.corpus.index.search import Term
from lexshift.corpus.index.selection import GROUPS_TO_SPLIT, PARTS
from lexshift.scoring.drift import REFERENCE_WORDS
from lexshift.scoring.forms import forms_differ
from lexshift.scoring.sampling import MIN_DOCUMENTS
from lexshift.text.errors import InputError

# It leaves three usages to choose a word by, and five to test it: a comparison needs so many.
LOWEST_MIN_USAGES = 8
DEFAULT_MIN_USAGES = 9

# Where a period has so many documents, a word from only a few of them is a burst.
_MANY_DOCUMENTS = 10


def scan(study: Study, count: int, min_usages: int = DEFAULT_MIN_USAGES) -> list[WordChange]:
    """Choose the `count` likeliest words on a third of the documents, and test them on the rest.

    A word is searched if two periods have `min_usages` of it, with a due share in both parts.
    """
    corpus, progress, testing = study.corpus, study.progress, study.query
    assert corpus, "checked with the query"
    choosing = replace(
        testing, fold="choose", size=SAMPLE_SIZE, sampling="documents", with_attestations=False
    )
    to_choose = math.ceil(min_usages / PARTS)
    words = _Words(corpus, choosing, testing, to_choose, min_usages - to_choose)
    workloads = words.workloads()
    to_test = min(count, len(workloads)) + REFERENCE_WORDS * testing.with_drift
    progress.expect(sum(workloads.values()) + to_test * testing.size * len(testing.periods))

    first_pass = FirstPass(choosing, study.scorer, corpus, progress, words.sample)
    searched = first_pass.measure(workloads)
    chosen = islice(filter(words.is_one_word, first_pass.best_first(searched)), count)
    terms = [Term(each.word) for each in chosen]
    if not terms:
        raise InputError(
            "no word is frequent enough in two of the periods for a scan; widen the periods, or "
            "name the words to compare"
        )
    whole = corpus.select(replace(testing.selection, fold=None))
    divided = any(0 < groups < GROUPS_TO_SPLIT for groups in whole.group_counts)
    return [
        replace(
            each,
            method=replace(
                each.method,
                divided_documents=divided,
                searched_words=len(searched),
                min_usages=min_usages,
            ),
        )
        for each in study.run(terms)
    ]


@dataclass(frozen=True)
class _Words:
    """The words that a scan can search.

    Only counts are read from the documents of the test, and counts say nothing of meaning.
    """

    corpus: CorpusIndex
    choosing: Query
    testing: Query
    # The usages that a period needs in each part.
    to_choose: int
    to_test: int

    def workloads(self) -> dict[str, int]:
        """Give the words that are frequent enough, each with about the usages that are read."""
        frequent = self.corpus.vocabulary(self.choosing.selection).ordinary_words(self.to_choose)
        testable = self.corpus.vocabulary(self.testing.selection).ordinary_words(self.to_test)
        return {
            word: self.choosing.workload(counts[counts >= self.to_choose])
            for word, counts in frequent.items()
            if word in testable
        }

    def sample(self, word: str) -> list[Found] | None:
        """Sample a word in the periods in which it can be both chosen and tested."""
        found = self.corpus.find(Term(word), self.choosing.selection, self.choosing.size)
        counted = self.corpus.find(Term(word), self.testing.selection, 0)
        is_usable = [
            _is_enough(own, self.to_choose) and _is_enough(other, self.to_test)
            for own, other in zip(found, counted, strict=True)
        ]
        pairs = [(a, b) for a, b in self.choosing.period_pairs if is_usable[a] and is_usable[b]]
        used = {period for pair in pairs for period in pair}
        kept = [own if n in used else replace(own, sample=[]) for n, own in enumerate(found)]
        return kept if pairs else None

    def is_one_word(self, candidate: Candidate) -> bool:
        """A lemma may join one period's form to another's, as "mount" does two verbs."""
        whole = replace(self.choosing.selection, fold=None)
        found = self.corpus.find(Term(candidate.word), whole, 0)
        return not forms_differ(*(found[period].forms for period in candidate.periods))


def _is_enough(found: Found, usages: int) -> bool:
    counts = found.document_counts
    is_spread = np.count_nonzero(counts) >= min(MIN_DOCUMENTS, usages)
    return bool(counts.sum() >= usages and (is_spread or len(counts) < _MANY_DOCUMENTS))
