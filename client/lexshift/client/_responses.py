"""Reads the gateway's messages into the SDK's types."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from google.protobuf.message import Message

from lexshift.client import _results, _word_change
from lexshift.client._requests import UnsendableError
from lexshift.client._results import (
    ContextResult,
    Limits,
    ModelInfo,
    ModelStamp,
    PairResult,
    Similarities,
)
from lexshift.client._word_change import Interval, LeftOut, PeriodSummary, Sense, WordChange
from lexshift.v1 import lexshift_pb2 as api

Result = TypeVar("Result")

# A message is read into the type of the same name.
_TYPES = vars(_results) | vars(_word_change)


def read_models(response: api.ListModelsResponse) -> list[ModelInfo]:
    """Read the models on offer, each with the server's limits."""
    limits = read(response.limits, Limits)
    return [read(model, ModelInfo, limits=limits) for model in response.models]


def read_pair_result(result: api.PairResult | UnsendableError, stamp: api.ModelStamp) -> PairResult:
    """Read the answer for one pair of usages."""
    model = ModelStamp(stamp.name, stamp.revision, stamp.precision)
    if isinstance(result, UnsendableError):
        return PairResult(None, False, str(result), model)
    score = result.score if result.HasField("score") else None
    return PairResult(score, result.truncated, result.error or None, model)


def read_context_result(
    result: api.ContextResult | UnsendableError, stamp: api.ModelStamp, blends: Sequence[str]
) -> ContextResult:
    """Read the answer for one pair of passages."""
    if isinstance(result, UnsendableError):
        result = api.ContextResult(error=str(result))
    model = read(stamp, ModelStamp)
    if result.error:
        return ContextResult(None, None, None, {}, False, result.error, model)
    by_blend = {
        name: Similarities(each.first, each.second, each.change)
        for name, each in zip(blends, result.similarities, strict=True)
    }
    lead = by_blend[blends[0]]
    return ContextResult(
        lead.first, lead.second, lead.change, by_blend, result.truncated, None, model
    )


def read_word_change(
    result: api.WordChangeResult, unsent: Mapping[str, Sequence[LeftOut]]
) -> WordChange:
    """Read a word's result. `unsent` has, by period, the usages that never reached the server."""
    periods = tuple(_period(period, unsent.get(period.label, ())) for period in result.periods)
    return read(result, WordChange, periods=periods, senses=tuple(map(_sense, result.senses)))


def read(message: Any, target: type[Result], **given: object) -> Result:
    """Fill a type from the message's fields of the same names. One that is absent becomes None."""
    fields = dict(given)
    has_usage = isinstance(message, api.Quotation | api.ConcordanceLine)
    sources: list[Any] = [message, message.usage] if has_usage else [message]
    for source in sources:
        for field in source.DESCRIPTOR.fields:
            if field.name in target.__annotations__ and field.name not in given:
                is_absent = field.has_presence and not source.HasField(field.name)
                fields[field.name] = None if is_absent else _value(getattr(source, field.name))
    return target(**fields)


def _period(message: api.PeriodSummary, unsent: Sequence[LeftOut]) -> PeriodSummary:
    period = read(message, PeriodSummary)
    return replace(
        period,
        left_out_count=period.left_out_count + len(unsent),
        left_out=tuple(sorted([*unsent, *period.left_out], key=lambda item: item.position)),
    )


def _sense(sense: api.Sense) -> Sense:
    shares = tuple(each.value if each.HasField("value") else None for each in sense.shares)
    intervals = tuple(
        read(each.interval, Interval) if each.HasField("interval") else None
        for each in sense.shares
    )
    return read(sense, Sense, shares=shares, share_intervals=intervals)


def _value(value: Any) -> object:
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, api.YearRange):
        return value.first, value.last
    if isinstance(value, Message):
        return read(value, _TYPES[value.DESCRIPTOR.name])
    if isinstance(value, Mapping):
        # Maps arrive in no order. Counts go from the commonest, and all else by its key.
        items = sorted(value.items())
        return dict(sorted(items, key=lambda item: -item[1] if isinstance(item[1], int) else 0))
    return tuple(map(_value, value))
