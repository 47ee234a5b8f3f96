"""The gateway's messages as the SDK's types."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from google.protobuf.message import Message

from lexshift.client import _types as types
from lexshift.client._requests import UnsendableError
from lexshift.v1 import lexshift_pb2 as api

Result = TypeVar("Result")


def read_models(response: api.ListModelsResponse) -> list[types.ModelInfo]:
    limits = _read(response.limits, types.Limits)
    return [_read(model, types.ModelInfo, limits=limits) for model in response.models]


def read_pair_result(
    result: api.PairResult | UnsendableError, stamp: api.ModelStamp
) -> types.PairResult:
    if isinstance(result, UnsendableError):
        result = api.PairResult(error=str(result))
    return _read(result, types.PairResult, model=_read(stamp, types.ModelStamp))


def read_context_result(
    result: api.ContextResult | UnsendableError, stamp: api.ModelStamp, blends: Sequence[str]
) -> types.ContextResult:
    if isinstance(result, UnsendableError):
        result = api.ContextResult(error=str(result))
    model = _read(stamp, types.ModelStamp)
    if result.error:
        return types.ContextResult(None, None, None, {}, False, result.error, model)
    by_blend = {
        name: types.Similarities(each.first, each.second, each.change)
        for name, each in zip(blends, result.similarities, strict=True)
    }
    lead = by_blend[blends[0]]
    return types.ContextResult(
        lead.first, lead.second, lead.change, by_blend, result.truncated, None, model
    )


def read_word_change(
    result: api.WordChangeResult, unsent: Mapping[str, Sequence[types.LeftOut]]
) -> types.WordChange:
    return _read(
        result,
        types.WordChange,
        periods=tuple(_period(period, unsent.get(period.label, ())) for period in result.periods),
        senses=tuple(_sense(sense, result.periods) for sense in result.senses),
    )


def _period(period: api.PeriodSummary, unsent: Sequence[types.LeftOut]) -> types.PeriodSummary:
    left_out = [*unsent, *(_read(item, types.LeftOut) for item in period.left_out)]
    return _read(
        period,
        types.PeriodSummary,
        forms=dict(Counter(dict(sorted(period.forms.items()))).most_common()),
        left_out_count=period.left_out_count + len(unsent),
        left_out=tuple(sorted(left_out, key=lambda item: item.position)),
    )


def _sense(sense: api.Sense, periods: Sequence[api.PeriodSummary]) -> types.Sense:
    counts = zip(sense.counts, periods, strict=True)
    shares = tuple(count / period.used if period.used else None for count, period in counts)
    return _read(sense, types.Sense, shares=shares)


def _read(message: Any, target: type[Result], **given: object) -> Result:
    """A type from the message's fields of the same names. One that is absent becomes None."""
    fields = dict(given)
    sources: list[Any] = (
        [message, message.usage] if isinstance(message, api.Quotation) else [message]
    )
    for source in sources:
        for field in source.DESCRIPTOR.fields:
            if field.name in target.__annotations__ and field.name not in given:
                is_absent = field.has_presence and not source.HasField(field.name)
                fields[field.name] = None if is_absent else _value(getattr(source, field.name))
    return target(**fields)


def _value(value: Any) -> object:
    if isinstance(value, Message):
        return _read(value, getattr(types, value.DESCRIPTOR.name))
    if isinstance(value, Mapping):
        return dict(sorted(value.items()))
    return value if isinstance(value, str | int | float) else tuple(map(_value, value))
