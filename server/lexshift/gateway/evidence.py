"""Gathers each period's sample of usages, from the corpus or from the caller."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from lexshift.corpus.index import CorpusIndex
from lexshift.corpus.words import check_word, locate, search_form
from lexshift.gateway import limits
from lexshift.scoring.change import MIN_USAGES
from lexshift.scoring.errors import InputError, SetupError
from lexshift.scoring.language import language_code
from lexshift.scoring.periods import Years, check_periods
from lexshift.scoring.sampling import DEFAULT_SAMPLE_SIZE, sample_across_documents
from lexshift.scoring.tokens import Window
from lexshift.scoring.usage import Usage, check_length, word_span

MakeWindow = Callable[[Usage], Window]


@dataclass(frozen=True)
class Period:
    label: str
    years: Years | None
    # The caller's own usages and plain texts, each with the caller's number for it.
    given: list[tuple[int, Usage | str]] = field(default_factory=list)


@dataclass(frozen=True)
class Query:
    word: str
    periods: Sequence[Period]
    language: str | None
    sample_size: int | None
    seed: int

    @property
    def uses_corpus(self) -> bool:
        return any(period.years for period in self.periods)


@dataclass(frozen=True)
class Witness:
    usage: Usage
    window: Window
    document: Hashable
    year: int | None = None


@dataclass(frozen=True)
class Evidence:
    label: str
    forms: Mapping[str, int]
    sample: list[Witness]
    left_out: list[tuple[int, str]]

    @property
    def documents(self) -> list[Hashable]:
        return [witness.document for witness in self.sample]


def check_query(query: Query, corpus: CorpusIndex | None) -> None:
    """Refuse a call before any model is loaded for it."""
    labels = [period.label for period in query.periods]
    if not 2 <= len(labels) <= limits.MAX_PERIODS:
        raise InputError(f"give from 2 to {limits.MAX_PERIODS} periods, not {len(labels)}")
    if query.uses_corpus:
        if any(period.years is None or period.given for period in query.periods):
            raise InputError("give either years for every period, or usages for every period")
        check_periods([period.years for period in query.periods if period.years])
        if corpus is None:
            raise SetupError("the server has no corpus; start it with --corpus, or send usages")
    if len(set(labels)) < len(labels) or not all(
        0 < len(label) <= limits.MAX_LABEL_CHARACTERS for label in labels
    ):
        raise InputError(
            f"each period needs its own label, of 1 to {limits.MAX_LABEL_CHARACTERS} characters"
        )
    size = query.sample_size
    if size is not None and not MIN_USAGES <= size <= limits.MAX_SAMPLE_SIZE:
        raise InputError(f"the sample size must be from {MIN_USAGES} to {limits.MAX_SAMPLE_SIZE}")
    if query.uses_corpus:
        check_word(query.word)
    if len(query.word) > limits.MAX_LABEL_CHARACTERS:
        raise InputError(f"the word has over {limits.MAX_LABEL_CHARACTERS} characters")
    if query.language:
        language_code(query.language)


def gather(query: Query, corpus: CorpusIndex | None, window: MakeWindow) -> list[Evidence]:
    if corpus is not None and query.uses_corpus:
        return _from_corpus(query, corpus, window)
    return [_from_caller(query, period, window) for period in query.periods]


def _from_corpus(query: Query, corpus: CorpusIndex, window: MakeWindow) -> list[Evidence]:
    labels = dict(sorted((period.years, period.label) for period in query.periods if period.years))
    size = query.sample_size or DEFAULT_SAMPLE_SIZE
    return [
        Evidence(
            label,
            found.forms,
            [
                Witness(hit.usage, window(hit.usage), hit.usage.document, hit.year)
                for hit in found.sample
            ],
            [],
        )
        for label, found in zip(
            labels.values(), corpus.find(query.word, list(labels), size, query.seed), strict=True
        )
    ]


def _from_caller(query: Query, period: Period, window: MakeWindow) -> Evidence:
    witnesses: list[Witness] = []
    forms: Counter[str] = Counter()
    left_out = []
    for position, given in period.given:
        try:
            usage = given if isinstance(given, Usage) else _find_in(given, query)
            document = len(witnesses) if usage.document is None else usage.document
            witnesses.append(Witness(usage, window(usage), document))
        except InputError as error:
            left_out.append((position, str(error)))
        else:
            start, end = word_span(usage.text, usage.start, usage.end)
            forms[search_form(usage.text[start:end])] += 1
    chosen = sample_across_documents(
        [witness.document for witness in witnesses],
        query.sample_size or limits.MAX_SAMPLE_SIZE,
        query.seed,
    )
    return Evidence(period.label, forms, [witnesses[position] for position in chosen], left_out)


def _find_in(text: str, query: Query) -> Usage:
    check_length(text)
    return Usage(text, *locate(query.word, text, query.language))
