"""Sets each word's `shift` beside those of ordinary words of like frequency."""

from collections.abc import Sequence
from dataclasses import replace

from lexshift.analysis.encoded_word import EncodedWord
from lexshift.analysis.pair_scorer import PairScorer
from lexshift.analysis.progress import Progress
from lexshift.analysis.query import Query
from lexshift.analysis.results import WordChange
from lexshift.analysis.samples import gather_samples
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.corpus.words import lemma, search_form
from lexshift.scoring.change import MIN_USAGES
from lexshift.scoring.drift import Drift, frequency, nearest_in_frequency, reference_pool
from lexshift.scoring.pair_means import PairMeans

Shifts = list[float | None]  # one for each pair of periods


class ReferenceWords:
    """The reference words of a study. `counts` has each term's usages in each period."""

    def __init__(
        self, terms: Sequence[Term], counts: Sequence[list[int]], query: Query, corpus: CorpusIndex
    ) -> None:
        self._query, self._corpus = replace(query, all_usages=False), corpus
        spellings = [each.strip() for term in terms for each in (term.word, *term.forms)]
        asked = {search_form(each, corpus.language) for each in spellings}
        asked |= {lemma(each, corpus.language) for each in spellings}
        words = corpus.vocabulary(query.selection).ordinary_words(MIN_USAGES)
        frequencies = {word: frequency(own) for word, own in words.items() if word not in asked}
        pool = reference_pool(frequencies, query.seed)
        self._by_term = [
            nearest_in_frequency(pool, frequency(own)) if sorted(own)[-2] >= MIN_USAGES else []
            for own in counts
        ]
        self._workloads = {
            word: query.workload(words[word]) for own in self._by_term for word in own
        }

    @property
    def workload(self) -> int:
        """How many usages have to be read."""
        return sum(self._workloads.values())

    def place(
        self, results: Sequence[WordChange], scorer: PairScorer, progress: Progress
    ) -> list[WordChange]:
        """Measure the reference words, and fill in `drift` in each result and its comparisons."""
        shifts = {word: self._shifts(word, scorer, progress) for word in self._workloads}
        return [
            _with_drift(result, [shifts[word] for word in words])
            for result, words in zip(results, self._by_term, strict=True)
        ]

    def _shifts(self, word: str, scorer: PairScorer, progress: Progress) -> Shifts:
        samples = gather_samples(Term(word), self._query, self._corpus, scorer, progress)
        with progress.part(self._workloads[word]) as advance:
            encoded = EncodedWord(word, samples, scorer, self._query, advance, with_senses=False)
        return [
            PairMeans(encoded.scores(*two), encoded.design(*two)).shift
            if encoded.has_enough(*two)
            else None
            for two in self._query.period_pairs
        ]


def _with_drift(word: WordChange, references: Sequence[Shifts]) -> WordChange:
    """The word's lead was picked from all its comparisons, so the reference words' is too."""
    shifts = {n: each.shift for n, each in enumerate(word.comparisons) if each.shift is not None}
    comparisons = tuple(
        replace(each, drift=Drift.around(shifts[n], (own[n] for own in references)))
        if n in shifts
        else each
        for n, each in enumerate(word.comparisons)
    )
    known = ([shift for n in shifts if (shift := own[n]) is not None] for own in references)
    largest = [max(each, default=None) for each in known]
    drift = Drift.around(shifts[word.lead], largest) if word.lead in shifts else None
    return replace(word, comparisons=comparisons, drift=drift)
