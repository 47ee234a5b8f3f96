"""Writes the results of the analysis as responses."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import is_dataclass
from typing import Any

from google.protobuf.message import Message

from lexshift.analysis.context_scorer import ContextScore
from lexshift.analysis.pair_scorer import PairScore
from lexshift.analysis.query import MAX_SAMPLE_SIZE
from lexshift.analysis.results import ListedUsage, ModelStamp, WordTurnover
from lexshift.gateway import limits
from lexshift.gateway.catalog import Catalog
from lexshift.models.manifest import ContextManifest
from lexshift.scoring.resampling import Interval
from lexshift.text.errors import InputError
from lexshift.text.periods import Years
from lexshift.text.tokens import MAX_TARGET_TOKENS
from lexshift.text.usage import MAX_TEXT_CHARACTERS
from lexshift.v1 import lexshift_pb2 as api

_CHUNK_BYTES = 2**18


def fields_of(value: Any) -> Any:
    """Turn a result into the plain values from which protobuf builds the message of its name."""
    if value is None or isinstance(value, str | int | float):
        return value
    if is_dataclass(value):
        return {name: fields_of(each) for name, each in vars(value).items()}
    if isinstance(value, Interval | Years):
        return value._asdict()
    if isinstance(value, tuple | list):
        return [*map(fields_of, value)]
    return dict(value)


def write_models(
    catalog: Catalog, capacity: limits.Capacity, max_queued_tokens: int
) -> api.ListModelsResponse:
    """Write the models on offer, and the limits."""
    response = api.ListModelsResponse(
        limits=api.Limits(
            max_text_characters=MAX_TEXT_CHARACTERS,
            max_target_tokens=MAX_TARGET_TOKENS,
            max_periods=limits.MAX_PERIODS,
            max_sample_size=MAX_SAMPLE_SIZE,
            max_words=limits.MAX_WORDS,
            max_usages=limits.MAX_USAGES,
            max_call_bytes=limits.MAX_CALL_BYTES,
            max_message_bytes=limits.MAX_MESSAGE_BYTES,
            max_message_items=limits.MAX_MESSAGE_ITEMS,
            max_streams=capacity.max_streams,
            max_streams_per_caller=capacity.max_streams_per_caller,
            max_queued_tokens=max_queued_tokens,
            max_held_bytes=capacity.max_held_bytes,
        )
    )
    for name, bundle in catalog.bundles.items():
        loaded = catalog.loaded.get(bundle.revision)
        manifest = bundle.manifest
        response.models.add(
            name=name,
            revision=bundle.revision,
            kind=manifest.architecture.kind,
            description=manifest.description,
            blends=manifest.blend_names if isinstance(manifest, ContextManifest) else [],
            word_scorings=[] if isinstance(manifest, ContextManifest) else manifest.scorings,
            device=loaded.runner.runtime.device if loaded else None,
            precision=loaded.runner.runtime.precision if loaded else None,
        )
    return response


def write_scores(
    model: ModelStamp, outcomes: Sequence[PairScore | InputError]
) -> api.ScorePairsResponse:
    """Write the answers to one chunk of pairs."""
    results = [
        api.PairResult(score=outcome.score, truncated=outcome.truncated)
        if isinstance(outcome, PairScore)
        else api.PairResult(error=str(outcome))
        for outcome in outcomes
    ]
    return api.ScorePairsResponse(model=fields_of(model), results=results)


def write_contexts(
    model: ModelStamp, outcomes: Sequence[ContextScore | InputError]
) -> api.CompareContextsResponse:
    """Write the answers to one chunk of context pairs."""
    response = api.CompareContextsResponse(model=fields_of(model))
    for outcome in outcomes:
        if isinstance(outcome, InputError):
            response.results.add(error=str(outcome))
            continue
        result = response.results.add(truncated=outcome.truncated)
        for first, second in outcome.similarities:
            result.similarities.add(first=first, second=second, change=second - first)
    return response


def write_concordance(lines: Iterator[ListedUsage]) -> api.ConcordanceResponse:
    """Write as many of the next lines as fit a message well. It has none after the last."""
    response = api.ConcordanceResponse()
    _fill(response.lines.add, lines)
    return response


def write_turnover(words: Iterator[WordTurnover]) -> api.NewAndGoneWordsResponse:
    """Write as many of the next words as fit a message well. It has none after the last."""
    response = api.NewAndGoneWordsResponse()
    _fill(response.words.add, words)
    return response


def _fill(add: Callable[..., Message], results: Iterator[object]) -> None:
    size = 0
    for result in results:
        size += add(**fields_of(result)).ByteSize()
        if size >= _CHUNK_BYTES:
            break
