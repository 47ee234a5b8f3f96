"""The gateway's messages as the SDK's types."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from lexshift.client import _types as types
from lexshift.client._requests import UnsendableError
from lexshift.v1 import lexshift_pb2 as api


def read_models(response: api.ListModelsResponse) -> list[types.ModelInfo]:
    limits = types.Limits(**_fields(response.limits, types.Limits))
    models = []
    for model in response.models:
        fields = _fields(model, types.ModelInfo)
        fields["blends"] = tuple(model.blends)
        models.append(types.ModelInfo(**fields, limits=limits))
    return models


def read_pair_result(
    result: api.PairResult | UnsendableError, stamp: api.ModelStamp
) -> types.PairResult:
    if isinstance(result, UnsendableError):
        result = api.PairResult(error=str(result))
    return types.PairResult(**_fields(result, types.PairResult), model=_stamp(stamp))


def read_context_result(
    result: api.ContextResult | UnsendableError, stamp: api.ModelStamp, blends: Sequence[str]
) -> types.ContextResult:
    if isinstance(result, UnsendableError):
        result = api.ContextResult(error=str(result))
    if result.error:
        return types.ContextResult(None, None, None, {}, False, result.error, _stamp(stamp))
    by_blend = {
        name: types.Similarities(each.first, each.second, each.change)
        for name, each in zip(blends, result.similarities, strict=True)
    }
    lead = by_blend[blends[0]]
    return types.ContextResult(
        lead.first, lead.second, lead.change, by_blend, result.truncated, None, _stamp(stamp)
    )


def read_word_change(
    word: str, result: api.WordChangeResult, unsent: Mapping[str, Sequence[types.LeftOut]]
) -> types.WordChange:
    return types.WordChange(
        word,
        tuple(_period(period, unsent.get(period.label, ())) for period in result.periods),
        tuple(map(_comparison, result.comparisons)),
        _stamp(result.model),
    )


def _period(period: api.PeriodSummary, unsent: Sequence[types.LeftOut]) -> types.PeriodSummary:
    left_out = [*unsent, *(types.LeftOut(item.position, item.error) for item in period.left_out)]
    return types.PeriodSummary(
        period.label,
        period.found,
        period.used,
        period.documents,
        dict(Counter(dict(sorted(period.forms.items()))).most_common()),
        period.left_out_count + len(unsent),
        tuple(sorted(left_out, key=lambda item: item.position)),
    )


def _comparison(comparison: api.Comparison) -> types.Comparison:
    fields = _fields(comparison, types.Comparison)
    for name in ("earlier_quotation", "later_quotation"):
        if (quotation := fields[name]) is not None:
            fields[name] = types.Quotation(
                **_fields(quotation.usage, types.Quotation), **_fields(quotation, types.Quotation)
            )
    return types.Comparison(**fields)


def _stamp(stamp: api.ModelStamp) -> types.ModelStamp:
    return types.ModelStamp(**_fields(stamp, types.ModelStamp))


def _fields(message: Any, target: type) -> dict[str, Any]:
    """The message's fields that `target` has too, with None for each that is absent."""
    return {
        field.name: (
            None
            if field.has_presence and not message.HasField(field.name)
            else getattr(message, field.name)
        )
        for field in message.DESCRIPTOR.fields
        if field.name in target.__annotations__
    }
