"""Gathers each period's sample of usages, from the corpus or from the caller."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from lexshift.corpus.index import CorpusIndex, DatedUsage
from lexshift.corpus.words import check_word, locate, search_form
from lexshift.gateway import limits
from lexshift.gateway.pair_scorer import PairScorer
from lexshift.scoring.change import MIN_USAGES
from lexshift.scoring.errors import InputError, SetupError
from lexshift.scoring.language import language_code
from lexshift.scoring.periods import Years, check_periods
from lexshift.scoring.sampling import DEFAULT_SAMPLE_SIZE, sample_across_documents
from lexshift.scoring.tokens import Window
from lexshift.scoring.usage import Usage, check_length, word_span

Item = TypeVar("Item")
Result = TypeVar("Result")

_USAGES_PER_SLICE = 200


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

    @property
    def size(self) -> int:
        """The most usages to score for a period."""
        default = DEFAULT_SAMPLE_SIZE if self.uses_corpus else limits.MAX_SAMPLE_SIZE
        return self.sample_size or default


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


async def gather(query: Query, corpus: CorpusIndex | None, scorer: PairScorer) -> list[Evidence]:
    if corpus is None or not query.uses_corpus:
        return [await _from_caller(query, period, scorer) for period in query.periods]
    labels = dict(sorted((period.years, period.label) for period in query.periods if period.years))
    periods = await scorer.model.queues.compute(
        corpus.find, query.word, list(labels), query.size, query.seed
    )

    def witness(hit: DatedUsage) -> Witness:
        return Witness(hit.usage, scorer.window(hit.usage), hit.usage.document, hit.year)

    return [
        Evidence(label, found.forms, await _in_slices(scorer, witness, found.sample), [])
        for label, found in zip(labels.values(), periods, strict=True)
    ]


async def _from_caller(query: Query, period: Period, scorer: PairScorer) -> Evidence:
    """Every usage is checked, but only those of the sample are tokenised whole."""
    usages: list[Usage] = []
    forms: Counter[str] = Counter()
    left_out = []

    def take(numbered: tuple[int, Usage | str]) -> None:
        position, given = numbered
        try:
            usage = given if isinstance(given, Usage) else _find_in(given, query)
            if len(usage.document or "") > limits.MAX_DOCUMENT_CHARACTERS:
                raise InputError(f"document has over {limits.MAX_DOCUMENT_CHARACTERS} characters")
            word = usage.text[slice(*word_span(usage.text, usage.start, usage.end))]
            scorer.model.tokenizer.word(word)
        except InputError as error:
            left_out.append((position, str(error)))
        else:
            usages.append(usage)
            forms[search_form(word)] += 1

    await _in_slices(scorer, take, period.given)
    documents = [usage.document or number for number, usage in enumerate(usages)]
    chosen = await scorer.model.queues.compute(
        sample_across_documents, documents, query.size, query.seed
    )
    sample = await _in_slices(
        scorer, lambda n: Witness(usages[n], scorer.window(usages[n]), documents[n]), chosen
    )
    return Evidence(period.label, forms, sample, left_out)


async def _in_slices(
    scorer: PairScorer, work: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """Off the event loop, a little at a time: others get their turn, and a cancelled call stops."""
    results: list[Result] = []
    for start in range(0, len(items), _USAGES_PER_SLICE):
        results += await scorer.model.queues.compute(
            list, map(work, items[start : start + _USAGES_PER_SLICE])
        )
    return results


def _find_in(text: str, query: Query) -> Usage:
    check_length(text)
    return Usage(text, *locate(query.word, text, query.language))
