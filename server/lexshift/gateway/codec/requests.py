"""Reads requests into the types of the analysis."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import TypeVar

from lexshift.analysis.query import MAX_SAMPLE_SIZE, Period, Query
from lexshift.corpus.index.search import Term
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
) -> tuple[Term, Query]:
    """From all the requests of a call."""
    request = await next_request(requests)
    if request is None:
        raise InputError("the call sent no request")
    term = Term(request.word, tuple(request.forms))
    has_years = any(period.HasField("years") for period in request.periods)
    query = _read_query(request, DEFAULT_SAMPLE_SIZE if has_years else MAX_SAMPLE_SIZE)
    query = replace(query, language=request.language or None)
    usages = size = 0
    while request is not None:
        usages += len(request.usages)
        request_bytes = request.ByteSize()
        size += request_bytes
        if usages > limits.MAX_USAGES or size > limits.MAX_CALL_BYTES:
            raise InputError(
                f"a call takes at most {limits.MAX_USAGES:,} usages and "
                f"{limits.MAX_CALL_BYTES // 2**20} MiB; send a sample, or index the texts"
            )
        reserve(_BYTES_PER_SENT_BYTE * request_bytes + _BYTES_PER_USAGE * len(request.usages))
        for item in request.usages:
            if item.period >= len(query.periods):
                raise InputError(f"a usage names period {item.period}, which was not given")
            given = read_usage(item.usage) if item.HasField("usage") else item.text
            query.periods[item.period].given.append((item.position, given))
        request = await next_request(requests)
    return term, query


def read_compare_words(request: api.CompareWordsRequest) -> tuple[list[Term], Query]:
    _check_count(len(request.terms), "words")
    terms = [Term(term.word, tuple(term.forms)) for term in request.terms]
    return terms, _in_corpus(_read_query(request, DEFAULT_SAMPLE_SIZE))


def read_scan(request: api.ScanRequest) -> tuple[int, Query]:
    candidates = request.candidates if request.HasField("candidates") else _SCAN_CANDIDATES
    _check_count(candidates, "candidates")
    return candidates, replace(_in_corpus(_read_query(request, _SCAN_SAMPLE_SIZE)), fold="test")


async def next_request(requests: AsyncIterator[Request]) -> Request | None:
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
    if not 2 <= len(request.periods) <= limits.MAX_PERIODS:
        raise InputError(f"give from 2 to {limits.MAX_PERIODS} periods, not {len(request.periods)}")
    options = request.options
    if options.sampling.lower() not in ("", "documents", "paper"):
        raise InputError("sampling must be documents or paper")
    return Query(
        model=request.model,
        periods=sorted(map(_read_period, request.periods), key=lambda period: period.years or ()),
        language=None,
        size=request.sample_size if request.HasField("sample_size") else default_size,
        seed=request.seed,
        group_by=options.group_by or None,
        sampling="paper" if options.sampling.lower() == "paper" else "documents",
        word_scoring=options.word_scoring.lower() or MEAN,
        with_drift=not options.skip_drift,
        with_usages=options.include_usages,
    )


def _read_period(message: api.Period) -> Period:
    if not message.HasField("years"):
        return Period(message.label, None)
    years = Years(message.years.first, message.years.last)
    return Period(message.label or str(years), years)


def _in_corpus(query: Query) -> Query:
    if not query.uses_corpus:
        raise InputError("give each period's years: this call searches the server's corpus")
    return query


def _check_count(count: int, name: str) -> None:
    if not 1 <= count <= limits.MAX_WORDS:
        raise InputError(f"give from 1 to {limits.MAX_WORDS:,} {name}, not {count:,}")
