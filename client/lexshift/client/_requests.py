"""The caller's values as messages. What cannot be sent fails alone, before it is."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from google.protobuf.message import Message

from lexshift.client._errors import Error
from lexshift.client._types import Context, LeftOut, Usage
from lexshift.v1 import lexshift_pb2 as api

Periods = Sequence[tuple[int, int]] | Mapping[str, Iterable[Usage | str]]
Words = Iterable[str] | Mapping[str, Iterable[str]]
Item = TypeVar("Item", bound=Message)

# A chunk closes at 1 MiB, and an item has at most two texts and two document names of 600 kB:
# under gRPC's limit of 4 MiB, and above any text that the gateway takes.
_CHUNK_BYTES = 2**20
_MAX_TEXT_BYTES = 600_000
_USAGES_PER_CHUNK = 1000
_MAX_OFFSET = 2**31 - 1


class UnsendableError(Exception):
    """One item cannot be put in a message. The text starts with the field at fault."""


def chunks(
    items: Iterable[Item | UnsendableError], size: int
) -> Iterator[list[Item | UnsendableError]]:
    chunk: list[Item | UnsendableError] = []
    weight = 0
    for item in items:
        chunk.append(item)
        weight += 0 if isinstance(item, UnsendableError) else item.ByteSize()
        if len(chunk) == size or weight >= _CHUNK_BYTES:
            yield chunk
            chunk, weight = [], 0
    if chunk:
        yield chunk


def write_pair(pair: tuple[Usage, Usage]) -> api.UsagePair | UnsendableError:
    try:
        first, second = _two(pair, "a pair")
        return api.UsagePair(first=_usage(first, "first."), second=_usage(second, "second."))
    except UnsendableError as error:
        return error


def write_contexts(pair: tuple[Context, Context]) -> api.ContextPair | UnsendableError:
    try:
        first, second = _two(pair, "a pair")
        return api.ContextPair(first=_context(first, "first"), second=_context(second, "second"))
    except UnsendableError as error:
        return error


def write_request(kind: Callable[..., Item], periods: Periods, **fields: Any) -> Item:
    """The request that describes a comparison of periods, from arguments named as in the API."""
    try:
        names = api.Options.DESCRIPTOR.fields_by_name
        options = api.Options(**{name: fields.pop(name) for name in names})
        if isinstance(periods, Mapping):
            written = [api.Period(label=str(label)) for label in periods]
        else:
            written = [api.Period(years=api.YearRange(first=a, last=b)) for a, b in periods]
        return kind(periods=written, options=options, **fields)
    except (TypeError, ValueError) as error:
        raise Error(
            "INVALID_ARGUMENT",
            "give a word, periods as [(first year, last year), ...] or {label: usages}, and "
            f"whole numbers from 0 up for the seed and the sample size ({error})",
        ) from error


def write_terms(words: Words) -> list[dict[str, Any]]:
    forms = words if isinstance(words, Mapping) else dict.fromkeys(as_list(words, "words"), ())
    return [{"word": word, "forms": as_list(each, "forms")} for word, each in forms.items()]


def as_list(strings: Iterable[str], name: str) -> list[str]:
    if isinstance(strings, str) or not isinstance(strings, Iterable):
        raise Error("INVALID_ARGUMENT", f"{name} must be a list of strings")
    return list(strings)


def write_usages(periods: Periods) -> tuple[list[api.WordChangeRequest], dict[str, list[LeftOut]]]:
    """The requests that follow the first, and by period the usages that could not be sent."""
    usages = []
    unsent: dict[str, list[LeftOut]] = {}
    for period, (label, items) in enumerate(
        periods.items() if isinstance(periods, Mapping) else ()
    ):
        if isinstance(items, str) or not isinstance(items, Iterable):
            raise Error("INVALID_ARGUMENT", f"the period {label!r} needs a list of usages or texts")
        for position, item in enumerate(items):
            try:
                usages.append(
                    api.PeriodUsage(period=period, position=position, text=_text(item, "text"))
                    if isinstance(item, str)
                    else api.PeriodUsage(period=period, position=position, usage=_usage(item, ""))
                )
            except UnsendableError as error:
                unsent.setdefault(str(label), []).append(LeftOut(position, str(error)))
    later = [
        api.WordChangeRequest(usages=sendable(chunk)) for chunk in chunks(usages, _USAGES_PER_CHUNK)
    ]
    return later, unsent


def sendable(chunk: Iterable[Item | UnsendableError]) -> list[Item]:
    return [item for item in chunk if not isinstance(item, UnsendableError)]


def _usage(usage: object, prefix: str) -> api.Usage:
    if not isinstance(usage, Usage):
        raise UnsendableError(f"{prefix.rstrip('.') or 'the item'} is not a Usage")
    return api.Usage(
        text=_text(usage.text, f"{prefix}text"),
        start=_offset(usage.start, f"{prefix}start"),
        end=_offset(usage.end, f"{prefix}end"),
        document=None
        if usage.document is None
        else _text(str(usage.document), f"{prefix}document"),
    )


def _context(context: object, field: str) -> api.Context:
    if not isinstance(context, Context):
        raise UnsendableError(f"{field} is not a Context")
    return api.Context(
        text=_text(context.text, f"{field}.text"),
        word1=_span(context.word1, f"{field}.word1"),
        word2=_span(context.word2, f"{field}.word2"),
    )


def _span(span: object, field: str) -> api.Span:
    start, end = _two(span, field)
    return api.Span(start=_offset(start, f"{field}.start"), end=_offset(end, f"{field}.end"))


def _two(value: Any, field: str) -> tuple[Any, Any]:
    try:
        first, second = value
    except (TypeError, ValueError) as error:
        raise UnsendableError(f"{field} must have two members") from error
    return first, second


def _text(text: object, field: str) -> str:
    if not isinstance(text, str):
        raise UnsendableError(f"{field} is not a string")
    try:
        size = len(text.encode())
    except UnicodeEncodeError as error:
        raise UnsendableError(f"{field} has a lone surrogate at {error.start}") from error
    if size > _MAX_TEXT_BYTES:
        raise UnsendableError(f"{field} is too long; send the passage around the word")
    return text


def _offset(value: Any, field: str) -> int:
    try:
        offset = operator.index(value)
    except TypeError as error:
        raise UnsendableError(f"{field} is not an integer") from error
    if abs(offset) > _MAX_OFFSET:
        raise UnsendableError(f"{field} is outside the text")
    return offset
