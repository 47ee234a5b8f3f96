"""Lists the words that are new or gone between periods, from their counts alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lexshift.analysis.query import Query
from lexshift.analysis.results import PeriodCount, WordTurnover
from lexshift.analysis.samples import grouping_column
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.scoring.change import MIN_USAGES
from lexshift.scoring.presence import confinement_p_value, expected_share
from lexshift.scoring.sampling import MIN_DOCUMENTS, Numbers
from lexshift.scoring.shares import rate_per_million
from lexshift.scoring.verdict import SIGNIFICANCE, q_values

# One side has too few usages for a comparison. The other has so many, at so many times the rate.
MIN_PRESENT = 10
MIN_RATE_RATIO = 10


@dataclass(frozen=True)
class _Contrast:
    """The periods that would have a word, and those that would lack it."""

    status: str
    earlier: str
    later: str
    having: list[int]
    lacking: list[int]


def new_and_gone_words(
    query: Query, corpus: CorpusIndex, checkpoint: Callable[[], None] = lambda: None
) -> list[WordTurnover]:
    """Give the words that one side all but lacks, beyond chance, with the surest first.

    In a series of periods, all before each boundary are set against all after it. Groups are set
    against each other in twos.
    """
    query = replace(query, fold=None)
    vocabulary, contrasts = corpus.vocabulary(query.selection), _Contrasts(query, corpus)
    lemmas = vocabulary.content_words(vocabulary.counts.sum(1) >= MIN_PRESENT)
    tests = len(lemmas) * len(contrasts.all)
    rough: list[WordTurnover] = []
    for word, counts in lemmas.items():
        if contrasts.holding(counts):
            rough += contrasts.test(word, corpus.count_lemma(word, query.selection))
            checkpoint()

    # A search is slower, but it knows old spellings, and gives the counts of a concordance.
    findings: list[WordTurnover] = []
    searched: set[frozenset[str]] = set()
    likely = {each.word for each in _significant(rough, tests)}
    for word in sorted(likely, key=lambda word: (-lemmas[word].sum(), word)):
        found = corpus.find(Term(word), query.selection, 0)
        # Two spellings, such as program and programme, go under the commoner.
        if (forms := frozenset(form for own in found for form in own.forms)) not in searched:
            searched.add(forms)
            findings += contrasts.test(word, [own.document_counts for own in found])
        checkpoint()

    listed: dict[tuple[str, ...], WordTurnover] = {}
    for each in sorted(_significant(findings, tests), key=_order):
        # A word is new at several boundaries if the periods between them have a few usages.
        sides = () if query.is_over_time else (each.earlier, each.later)
        listed.setdefault((each.word, each.status, *sides), each)
    return list(listed.values())


def _significant(findings: Sequence[WordTurnover], tests: int) -> Iterator[WordTurnover]:
    """Give q-values over all the tests. Those that gave no finding count as p = 1."""
    for finding, rate in zip(findings, q_values([each.p_value for each in findings]), strict=True):
        if (q_value := rate * tests / len(findings)) < SIGNIFICANCE:
            yield replace(finding, q_value=q_value)


class _Contrasts:
    """Tests a word at every contrast. The units of evidence are documents, or their groups."""

    def __init__(self, query: Query, corpus: CorpusIndex) -> None:
        selected = corpus.select(query.selection)
        is_grouped = grouping_column(query, corpus) is not None
        self.all = list(_contrasts(query, selected.word_counts))
        self._labels, self._words = [period.label for period in query.periods], selected.word_counts
        self._units = [selected.groups[own] if is_grouped else own for own in selected.documents]
        # [2, contrasts, periods]: which periods would have the word, and which would lack it.
        self._sides = np.zeros((2, len(self.all), len(self._labels)))
        sizes = np.array([document.words for document in corpus.list_documents()])
        by_period = [sizes[own] for own in selected.documents]
        self._shares = []
        for number, each in enumerate(self.all):
            self._sides[0, number, each.having] = self._sides[1, number, each.lacking] = 1
            totals = (self._totals(by_period, side) for side in (each.having, each.lacking))
            self._shares.append(expected_share(*totals))
        having, lacking = self._sides @ self._words
        self._size_ratios = lacking / np.maximum(having, 1)

    def holding(self, counts: Numbers) -> list[int]:
        """Give the positions of the contrasts that a word's count in each period bears out."""
        present, absent = self._sides @ counts
        is_rarer = MIN_RATE_RATIO * absent <= present * self._size_ratios
        return [*np.flatnonzero((absent < MIN_USAGES) & (present >= MIN_PRESENT) & is_rarer)]

    def test(self, word: str, by_period: Sequence[Numbers]) -> Iterator[WordTurnover]:
        """Give a finding, which awaits its q-value, for each contrast that the counts bear out.

        `by_period` has the word's count in each document of each period.
        """
        counts = [int(own.sum()) for own in by_period]
        periods = tuple(
            PeriodCount(label, count, rate_per_million(count, words), len(set(units[own > 0])))
            for label, count, words, units, own in zip(
                self._labels, counts, self._words, self._units, by_period, strict=True
            )
        )
        for number in self.holding(np.array(counts)):
            each = self.all[number]
            own, other = (len(self._totals(by_period, s)) for s in (each.having, each.lacking))
            if own >= MIN_DOCUMENTS:
                p_value = confinement_p_value(own, other, self._shares[number])
                yield WordTurnover(word, each.status, each.earlier, each.later, periods, p_value)

    def _totals(self, by_period: Sequence[Numbers], periods: Sequence[int]) -> Numbers:
        """Add up a count over the documents of each unit, and keep the totals above 0."""
        units, counts = (
            np.concatenate([own[n] for n in periods]) for own in (self._units, by_period)
        )
        totals = np.bincount(units, counts).astype(np.intp)
        return totals[totals > 0]


def _contrasts(query: Query, word_counts: Sequence[int]) -> Iterator[_Contrast]:
    sides = [([a], [b]) for a, b in query.period_pairs]
    if query.is_over_time:
        # No word comes or goes in a period without texts.
        numbers = [number for number, count in enumerate(word_counts) if count]
        numbers.sort(key=lambda number: query.subcorpora[number].years or ())
        sides = [(numbers[:cut], numbers[cut:]) for cut in range(1, len(numbers))]
    for before, after in sides:
        labels = query.periods[before[-1]].label, query.periods[after[0]].label
        yield _Contrast("new", *labels, having=after, lacking=before)
        yield _Contrast("gone", *labels, having=before, lacking=after)


def _order(finding: WordTurnover) -> tuple[float, int, str]:
    return finding.p_value, -sum(period.found for period in finding.periods), finding.word
