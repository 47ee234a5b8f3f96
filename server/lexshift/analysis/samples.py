"""Gathers each period's sample of usages, from the corpus or from the caller."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from lexshift.analysis.pair_scorer import PairScorer
from lexshift.analysis.progress import Progress
from lexshift.analysis.query import Period, Query
from lexshift.corpus.index.corpus_index import CorpusIndex, DatedUsage
from lexshift.corpus.index.search import Term
from lexshift.corpus.locate import locate
from lexshift.corpus.words import search_form
from lexshift.scoring.sampling import numbered, sample_across_documents
from lexshift.text.errors import InputError
from lexshift.text.periods import Years
from lexshift.text.tokens import Window
from lexshift.text.usage import Usage, check_length, word_span

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_DOCUMENT_CHARACTERS = 1000
_USAGES_PER_SLICE = 200


@dataclass(frozen=True)
class SampledUsage:
    usage: Usage
    window: Window
    group: Hashable  # usages of one group are not independent evidence
    years: Years | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class PeriodSample:
    label: str
    forms: Mapping[str, int]
    sample: list[SampledUsage]
    left_out: list[tuple[int, str]]

    @property
    def groups(self) -> list[Hashable]:
        return [witness.group for witness in self.sample]


def gather(
    term: Term, query: Query, corpus: CorpusIndex | None, scorer: PairScorer, progress: Progress
) -> list[PeriodSample]:
    if corpus is None:
        return [_from_caller(term, query, period, scorer, progress) for period in query.periods]
    found = corpus.find(term, query.selection, query.size, query.sampling)

    def witness(hit: DatedUsage) -> SampledUsage:
        return SampledUsage(hit.usage, scorer.window(hit.usage), hit.group, hit.years, hit.metadata)

    periods = []
    for period, own in zip(query.periods, found, strict=True):
        sample, left_out = _each_readable(progress, witness, [*enumerate(own.sample)])
        periods.append(PeriodSample(period.label, own.forms, sample, left_out))
    return periods


def _from_caller(
    term: Term, query: Query, period: Period, scorer: PairScorer, progress: Progress
) -> PeriodSample:
    """Every usage is checked, but only those of the sample are tokenised whole."""
    forms: Counter[str] = Counter()

    def take(given: Usage | str) -> Usage:
        usage = given if isinstance(given, Usage) else _find_in(given, term, query.language)
        if len(usage.document or "") > MAX_DOCUMENT_CHARACTERS:
            raise InputError(f"document has over {MAX_DOCUMENT_CHARACTERS} characters")
        word = usage.text[slice(*word_span(usage.text, usage.start, usage.end))]
        scorer.encoder.tokenizer.word(word)
        forms[search_form(word)] += 1
        return usage

    def witness(number: int) -> SampledUsage:
        usage = usages[number]
        return SampledUsage(usage, scorer.window(usage), (period.label, documents[number]))

    usages, left_out = _each_readable(progress, take, period.given)
    documents = [usage.document or number for number, usage in enumerate(usages)]
    chosen = sample_across_documents(numbered(documents), query.size, query.seed).tolist()
    sample, _ = _each_readable(progress, witness, [*enumerate(chosen)])
    return PeriodSample(period.label, forms, sample, left_out)


def _each_readable(
    progress: Progress, read: Callable[[Item], Result], items: Sequence[tuple[int, Item]]
) -> tuple[list[Result], list[tuple[int, str]]]:
    """What could be read, and by its number why not the rest.

    Off the event loop, a little at a time: others get their turn, and a cancelled call stops.
    """
    results, left_out = [], []

    def work(start: int) -> None:
        for number, item in items[start : start + _USAGES_PER_SLICE]:
            try:
                results.append(read(item))
            except InputError as error:
                left_out.append((number, str(error)))

    for start in range(0, len(items), _USAGES_PER_SLICE):
        work(start)
        progress.checkpoint()
    return results, left_out


def _find_in(text: str, term: Term, language: str | None) -> Usage:
    check_length(text)
    return Usage(text, *locate(term.word, text, language, term.forms))
