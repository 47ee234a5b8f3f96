"""Lists the words that are new or gone between periods, from their counts alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from lexshift.analysis.query import Query
from lexshift.analysis.results import PeriodCount, WordTurnover
from lexshift.analysis.samples import grouping_column
from lexshift.corpus.index.corpus_index import CorpusIndex, Found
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

    def holds(self, counts: Numbers, words: Numbers) -> NDArray[np.bool_]:
        """Tell it of each row of counts, given the running words of each period."""
        present, absent = counts[..., self.having].sum(-1), counts[..., self.lacking].sum(-1)
        expected = present * words[self.lacking].sum() / max(words[self.having].sum(), 1)
        return np.asarray(
            (absent < MIN_USAGES) & (present >= MIN_PRESENT) & (MIN_RATE_RATIO * absent <= expected)
        )


def new_and_gone_words(
    query: Query, corpus: CorpusIndex, checkpoint: Callable[[], None] = lambda: None
) -> list[WordTurnover]:
    """Give the words that one side all but lacks, beyond chance, with the surest first.

    In a series of periods, all before each boundary are set against all after it. Groups are set
    against each other in twos.
    """
    query = replace(query, fold=None)
    vocabulary, contrasts = corpus.vocabulary(query.selection), list(_contrasts(query))
    sources = _Sources(query, corpus, contrasts)
    lemmas = vocabulary.content_words(vocabulary.counts.sum(1) >= MIN_PRESENT)
    counts = np.array([*lemmas.values()]).reshape(len(lemmas), len(query.periods))
    may_hold = np.any([each.holds(counts, sources.words) for each in contrasts], axis=0)

    findings: list[WordTurnover] = []
    searched: set[frozenset[str]] = set()
    for word in sorted(compress(lemmas, may_hold), key=lambda word: -lemmas[word].sum()):
        # A search also knows old spellings, and gives the counts that a concordance shows.
        found = corpus.find(Term(word), query.selection, 0)
        # Two spellings, such as program and programme, go under the commoner.
        if (forms := frozenset(form for own in found for form in own.forms)) not in searched:
            searched.add(forms)
            findings += sources.test(word, found)
        checkpoint()
    # Every word could have been listed at every contrast, and the rest count as p = 1.
    tests_per_finding = len(lemmas) * len(contrasts) / max(len(findings), 1)
    rates = [q * tests_per_finding for q in q_values([each.p_value for each in findings])]
    listed: dict[tuple[str, ...], WordTurnover] = {}
    for finding, rate in sorted(zip(findings, rates, strict=True), key=lambda f: _order(f[0])):
        # A word is new at several boundaries if the periods between them have a few usages.
        sides = () if query.is_over_time else (finding.earlier, finding.later)
        if rate < SIGNIFICANCE:
            listed.setdefault(
                (finding.word, finding.status, *sides), replace(finding, q_value=rate)
            )
    return list(listed.values())


class _Sources:
    """The documents of each period, or their groups, which are the units of evidence."""

    def __init__(self, query: Query, corpus: CorpusIndex, contrasts: Sequence[_Contrast]) -> None:
        selected = corpus.select(query.selection)
        is_grouped = grouping_column(query, corpus) is not None
        self.words = np.array(selected.word_counts)
        self._labels = [period.label for period in query.periods]
        self._units = [selected.groups[own] if is_grouped else own for own in selected.documents]
        sizes = np.array([document.words for document in corpus.list_documents()])
        by_period = [sizes[own] for own in selected.documents]
        self._tests = [
            (
                each,
                expected_share(*(self._totals(by_period, s) for s in (each.having, each.lacking))),
            )
            for each in contrasts
        ]

    def test(self, word: str, found: Sequence[Found]) -> Iterator[WordTurnover]:
        """Give a finding, which awaits its q-value, for each contrast that the counts bear out."""
        by_period = [own.document_counts for own in found]
        counts = np.array([own.sum() for own in by_period])
        periods = tuple(
            PeriodCount(
                label, count, rate_per_million(count, words), len(self._totals(by_period, [number]))
            )
            for number, (label, count, words) in enumerate(
                zip(self._labels, counts.tolist(), self.words.tolist(), strict=True)
            )
        )
        for each, share in self._tests:
            if each.holds(counts, self.words):
                own, other = (len(self._totals(by_period, s)) for s in (each.having, each.lacking))
                if own >= MIN_DOCUMENTS:
                    p_value = confinement_p_value(own, other, share)
                    yield WordTurnover(
                        word, each.status, each.earlier, each.later, periods, p_value
                    )

    def _totals(self, by_period: Sequence[Numbers], periods: Sequence[int]) -> Numbers:
        """Add up a count over the documents of each unit, and keep the totals above 0."""
        units, counts = (
            np.concatenate([own[n] for n in periods]) for own in (self._units, by_period)
        )
        totals = np.bincount(units, counts).astype(np.intp)
        return totals[totals > 0]


def _contrasts(query: Query) -> Iterator[_Contrast]:
    numbers = range(len(query.periods))
    sides = [([a], [b]) for a, b in query.period_pairs]
    if query.is_over_time:
        sides = [([*numbers[:cut]], [*numbers[cut:]]) for cut in numbers[1:]]
    for before, after in sides:
        labels = query.periods[before[-1]].label, query.periods[after[0]].label
        yield _Contrast("new", *labels, having=after, lacking=before)
        yield _Contrast("gone", *labels, having=before, lacking=after)


def _order(finding: WordTurnover) -> tuple[float, int, str]:
    return finding.p_value, -sum(period.found for period in finding.periods), finding.word
