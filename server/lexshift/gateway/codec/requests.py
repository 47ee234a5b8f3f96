"""Reads requests into the types of the analysis."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from typing import TypeVar, cast

from lexshift.analysis.query import MAX_SAMPLE_SIZE, Example, Period, Query, differ_only_in_years
from lexshift.analysis.scan import DEFAULT_MIN_USAGES, LOWEST_MIN_USAGES
from lexshift.corpus.index.corpus_index import ConcordanceOrder
from lexshift.corpus.index.search import Term
from lexshift.corpus.index.selection import Subcorpus
from lexshift.gateway import limits
from lexshift.gateway.admission import Reserve
from lexshift.scoring.sampling import DEFAULT_SAMPLE_SIZE
from lexshift.scoring.word_scoring import MEAN
from lexshift.text.errors import InputError
from lexshift.text.passage import Passage
from lexshift.text.periods import Years
from lexshift.text.usage import Usage
from lexshift.v1 import lexshift_pb2 as api

Request = TypeVar("Request")

_WHOLE_CORPUS = "all"
_SCAN_CANDIDATES = 50
_SCAN_SAMPLE_SIZE = 50
# As Python objects. Text that is mostly ASCII takes two bytes a letter once it has a curly quote.
_BYTES_PER_SENT_BYTE = 2
_BYTES_PER_USAGE = 500


def read_usage(message: api.Usage) -> Usage:
    """Read a word in its text."""
    return Usage(message.text, message.start, message.end, message.document or None)


def read_passage(message: api.Context) -> Passage:
    """Read two words in their text."""
    word1, word2 = message.word1, message.word2
    return Passage(message.text, (word1.start, word1.end), (word2.start, word2.end))


async def read_word_change(
    requests: AsyncIterator[api.WordChangeRequest], reserve: Reserve
) -> tuple[str, Term, Query]:
    """Read all the requests of a call, and give its model's name, its word and its query."""
    first = request = await next_request(requests)
    if first is None:
        raise InputError("the call sent no request")
    is_in_corpus = any(_read_subcorpus(period) for period in first.periods)
    query = _read_query(first, DEFAULT_SAMPLE_SIZE if is_in_corpus else MAX_SAMPLE_SIZE)
    examples: list[Example] = []
    usages = size = 0
    while request is not None:
        count, request_bytes = len(request.usages) + len(request.senses), request.ByteSize()
        usages, size = usages + count, size + request_bytes
        if usages > limits.MAX_USAGES or size > limits.MAX_CALL_BYTES:
            raise InputError(
                f"a call takes at most {limits.MAX_USAGES:,} usages and "
                f"{limits.MAX_CALL_BYTES // 2**20} MiB; send a sample, or index the texts"
            )
        reserve(_BYTES_PER_SENT_BYTE * request_bytes + _BYTES_PER_USAGE * count)
        for item in request.usages:
            if item.period >= len(query.periods):
                raise InputError(f"a usage names period {item.period}, which was not given")
            query.periods[item.period].given.append((item.position, _read_given(item)))
        examples += _read_examples(request.senses)
        request = await next_request(requests)
    query = replace(query, language=first.language or None, examples={first.word: examples})
    return first.model, _read_term(first), query


def read_compare_words(request: api.CompareWordsRequest) -> tuple[list[Term], Query]:
    """Read the words to compare in the corpus, and the query."""
    _check_count(len(request.terms), "words")
    examples = {term.word: _read_examples(term.senses) for term in request.terms}
    query = _in_corpus(_read_query(request, DEFAULT_SAMPLE_SIZE))
    return [*map(_read_term, request.terms)], replace(query, examples=examples)


def read_scan(request: api.ScanRequest) -> tuple[int, int, Query]:
    """Read the number of words to test, the usages that a word needs, and the query."""
    min_usages = request.min_usages if request.HasField("min_usages") else DEFAULT_MIN_USAGES
    if min_usages < LOWEST_MIN_USAGES:
        raise InputError(
            f"a scan needs at least {LOWEST_MIN_USAGES} usages of a word in a period, "
            f"not {min_usages}"
        )
    candidates = request.candidates if request.HasField("candidates") else _SCAN_CANDIDATES
    _check_count(candidates, "candidates")
    if request.options.all_usages:
        raise InputError("a scan takes a sample; to read all usages, name the words that it finds")
    query = _in_corpus(_read_query(request, _SCAN_SAMPLE_SIZE))
    return candidates, min_usages, replace(query, fold="test")


def read_new_and_gone(request: api.NewAndGoneWordsRequest) -> Query:
    """Read the periods whose vocabularies are compared."""
    return _in_corpus(Query(_read_periods(request.periods, 2), group_by=request.group_by or None))


def read_listing(request: api.ConcordanceRequest | api.CountFormsRequest) -> tuple[Term, Query]:
    """Read a word to list or to count. Without periods, the whole corpus is the one period."""
    periods = _read_periods(request.periods, 0) or [Period(_WHOLE_CORPUS, Subcorpus())]
    periods = [Period(p.label or _WHOLE_CORPUS, p.subcorpus or Subcorpus()) for p in periods]
    return _read_term(request.term), Query(periods)


def read_order(request: api.ConcordanceRequest) -> ConcordanceOrder:
    """Read how a concordance is to be sorted. The index refuses an order that it does not know."""
    return cast(ConcordanceOrder, request.sort.lower() or "date")


async def next_request(requests: AsyncIterator[Request]) -> Request | None:
    """Wait for the next request of a call, but not for ever, since the call holds memory."""
    try:
        async with asyncio.timeout(limits.UPLOAD_PAUSE_SECONDS):
            return await anext(requests, None)
    except TimeoutError as error:
        raise InputError(
            f"no request came for {limits.UPLOAD_PAUSE_SECONDS} s; close your side of the call "
            "after the last one"
        ) from error


def _read_query(
    request: api.WordChangeRequest | api.CompareWordsRequest | api.ScanRequest, default_size: int
) -> Query:
    options = request.options
    if options.sampling.lower() not in ("", "documents", "paper"):
        raise InputError("sampling must be documents or paper")
    size = request.sample_size if request.HasField("sample_size") else default_size
    return Query(
        periods=_read_periods(request.periods, 2),
        size=MAX_SAMPLE_SIZE if options.all_usages else size,
        all_usages=options.all_usages,
        seed=request.seed,
        group_by=options.group_by or None,
        sampling="paper" if options.sampling.lower() == "paper" else "documents",
        word_scoring=options.word_scoring.lower() or MEAN,
        with_drift=options.with_drift,
        with_usages=options.include_usages,
        with_attestations=options.attestations,
    )


def _read_periods(messages: Sequence[api.Period], fewest: int) -> list[Period]:
    if not fewest <= len(messages) <= limits.MAX_PERIODS:
        raise InputError(f"give from {fewest} to {limits.MAX_PERIODS} periods, not {len(messages)}")
    subcorpora = [*map(_read_subcorpus, messages)]
    is_series = differ_only_in_years([each or Subcorpus() for each in subcorpora])
    periods = [
        # Conditions that every period shares would only lengthen the labels.
        Period(message.label or (str(part.years if is_series else part) if part else ""), part)
        for message, part in zip(messages, subcorpora, strict=True)
    ]
    if is_series:
        periods.sort(key=lambda period: (period.subcorpus and period.subcorpus.years) or ())
    return periods


def _read_subcorpus(message: api.Period) -> Subcorpus | None:
    years = Years(message.years.first, message.years.last) if message.HasField("years") else None
    where = tuple((condition.column, tuple(condition.values)) for condition in message.where)
    return Subcorpus(years, where) if years or where else None


def _read_term(message: api.Term | api.WordChangeRequest) -> Term:
    return Term(message.word, tuple(message.forms))


def _read_examples(messages: Sequence[api.LabelledUsage]) -> list[Example]:
    return [Example(message.sense, _read_given(message)) for message in messages]


def _read_given(message: api.PeriodUsage | api.LabelledUsage) -> Usage | str:
    return read_usage(message.usage) if message.HasField("usage") else message.text


def _in_corpus(query: Query) -> Query:
    if not query.subcorpora:
        raise InputError(
            "give each period's years or conditions: this call searches the server's corpus"
        )
    return query


def _check_count(count: int, name: str) -> None:
    if not 1 <= count <= limits.MAX_WORDS:
        raise InputError(f"give from 1 to {limits.MAX_WORDS:,} {name}, not {count:,}")
