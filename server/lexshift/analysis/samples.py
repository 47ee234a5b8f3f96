"""Gathers each period's sample of usages, from the corpus or from the caller."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from lexshift.analysis.pair_scorer import PairScorer
from lexshift.analysis.progress import Progress
from lexshift.analysis.query import Period, Query
from lexshift.analysis.results import LeftOut
from lexshift.corpus.index.corpus_index import CorpusIndex, DatedUsage, Found
from lexshift.corpus.index.search import Term
from lexshift.corpus.locate import locate
from lexshift.corpus.readers.rows import column_name
from lexshift.corpus.words import lemma_language, search_form
from lexshift.scoring.resampling import Sources
from lexshift.scoring.sampling import Numbers, numbered, sample_across_documents
from lexshift.text.errors import InputError
from lexshift.text.periods import Years
from lexshift.text.tokens import Window
from lexshift.text.usage import Usage, check_length, word_span

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_DOCUMENT_CHARACTERS = 1000  # a long address or path
_USAGES_PER_CHECKPOINT = 200


@dataclass(frozen=True)
class SampledUsage:
    """A usage with its source, and with the tokens that the model reads of it."""

    usage: Usage
    window: Window
    document: Hashable
    group: Hashable = None
    years: Years | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class PeriodSample:
    """The usages that stand for one period, and what else was found there."""

    period: Period
    forms: Mapping[str, int]  # of all the usages, sampled or not
    usages: list[SampledUsage]
    paired: Numbers  # the positions of the usages that are paired with others
    left_out: list[LeftOut]
    corpus_documents: int = 0  # of the period, with the word or without it

    def sources(self, positions: Numbers | None = None) -> Sources:
        """Say where the usages at these positions come from, or where all of them do."""
        usages = self.usages if positions is None else [self.usages[n] for n in positions]
        groups = [each.group for each in usages if each.group is not None]
        return Sources([each.document for each in usages], groups or None)


def gather_samples(
    term: Term, query: Query, corpus: CorpusIndex | None, scorer: PairScorer, progress: Progress
) -> list[PeriodSample]:
    """Sample a word in each period of a query."""
    if corpus is None:
        return [_from_caller(term, query, period, scorer, progress) for period in query.periods]
    size = None if query.all_usages else query.size
    found = corpus.find(term, query.selection, size, query.sampling)
    return read_found(found, query, corpus, scorer.window, progress)


def read_found(
    found: Sequence[Found],
    query: Query,
    corpus: CorpusIndex,
    window: Callable[[Usage], Window],
    progress: Progress,
) -> list[PeriodSample]:
    """Tokenise the samples that the corpus gave for a query."""
    is_grouped = grouping_column(query, corpus) is not None

    def read(hit: DatedUsage) -> SampledUsage:
        group = hit.group if is_grouped else None
        tokens = window(hit.usage)
        return SampledUsage(hit.usage, tokens, hit.document, group, hit.years, hit.metadata)

    samples = []
    documents = corpus.select(query.selection).document_counts
    for period, own, count in zip(query.periods, found, documents, strict=True):
        usages, left_out = _read_each(read, [*enumerate(own.sample)], progress)
        samples.append(
            PeriodSample(period, own.forms, usages, _paired(usages, query), left_out, count)
        )
    return samples


def grouping_column(query: Query, corpus: CorpusIndex) -> str | None:
    """Give the column whose groups are the units of evidence, or None where documents are.

    Where each period is one group on purpose, as when two authors are compared or each period has
    its own folder, the question is about those groups, and their documents are the evidence.
    """
    selected = corpus.select(query.selection)
    if selected.group_by is None or query.group_by or max(selected.group_counts) > 1:
        return selected.group_by
    is_chosen = all(each.where for each in query.subcorpora) and not query.is_over_time
    return None if is_chosen or column_name(selected.group_by) == "folder" else selected.group_by


def marked_usage(given: Usage | str, term: Term, language: str | None) -> Usage:
    """Take a usage as it is, or find the word in a plain text."""
    if isinstance(given, Usage):
        return given
    check_length(given)
    return Usage(given, *locate(term.word, given, language, term.forms))


def _from_caller(
    term: Term, query: Query, period: Period, scorer: PairScorer, progress: Progress
) -> PeriodSample:
    """Every usage is checked, but only those of the sample are tokenised whole."""
    forms: Counter[str] = Counter()
    language = lemma_language(query.language)

    def check(given: Usage | str) -> Usage:
        usage = marked_usage(given, term, query.language)
        if len(usage.document or "") > MAX_DOCUMENT_CHARACTERS:
            raise InputError(f"document has over {MAX_DOCUMENT_CHARACTERS} characters")
        word = usage.text[slice(*word_span(usage.text, usage.start, usage.end))]
        scorer.encoder.tokenizer.word(word)
        forms[search_form(word, language)] += 1
        return usage

    def read(number: int) -> SampledUsage:
        usage = checked[number]
        # Copies of one usage are one piece of evidence, however often they were sent.
        return SampledUsage(usage, scorer.window(usage), (period.label, usage.document or usage))

    checked, left_out = _read_each(check, period.given, progress)
    documents = [usage.document or number for number, usage in enumerate(checked)]
    size = None if query.all_usages else query.size
    chosen = sample_across_documents(numbered(documents), size, query.seed).tolist()
    usages, _ = _read_each(read, [*enumerate(chosen)], progress)
    return PeriodSample(period, forms, usages, _paired(usages, query), left_out)


def _paired(usages: Sequence[SampledUsage], query: Query) -> Numbers:
    """Pairs grow with the square of a sample, so of very many usages only some are paired."""
    if len(usages) <= query.size:
        return np.arange(len(usages))
    return np.sort(np.random.default_rng(query.seed).permutation(len(usages))[: query.size])


def _read_each(
    read: Callable[[Item], Result], items: Sequence[tuple[int, Item]], progress: Progress
) -> tuple[list[Result], list[LeftOut]]:
    """Give what could be read, and for each of the rest its number and the reason."""
    results, left_out = [], []
    for count, (number, item) in enumerate(items, start=1):
        try:
            results.append(read(item))
        except InputError as error:
            left_out.append(LeftOut(number, str(error)))
        if count % _USAGES_PER_CHECKPOINT == 0:
            progress.checkpoint()
    return results, left_out
