"""Writes usages and passages as messages. An item that cannot be sent fails alone."""

import operator
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from google.protobuf.message import Message

from lexshift.client._inputs import Context, Usage
from lexshift.v1 import lexshift_pb2 as api

Item = TypeVar("Item", bound=Message)

# A chunk closes at 1 MiB, and an item has at most two texts and two document names of 600 kB:
# under gRPC's limit of 4 MiB, and above any text that the gateway takes.
_CHUNK_BYTES = 2**20
_MAX_TEXT_BYTES = 600_000
_MAX_OFFSET = 2**31 - 1


class UnsendableError(Exception):
    """One item cannot be put in a message. The text starts with the field at fault."""


def chunks(
    items: Iterable[Item | UnsendableError], size: int
) -> Iterator[list[Item | UnsendableError]]:
    """Divide items into chunks of at most `size`, each of which fits one message."""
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
    """Write a pair of usages, or give the reason why it cannot be sent."""
    try:
        first, second = _two(pair, "a pair")
        return api.UsagePair(first=_usage(first, "first."), second=_usage(second, "second."))
    except UnsendableError as error:
        return error


def write_contexts(pair: tuple[Context, Context]) -> api.ContextPair | UnsendableError:
    """Write a pair of passages, or give the reason why it cannot be sent."""
    try:
        first, second = _two(pair, "a pair")
        return api.ContextPair(first=_context(first, "first"), second=_context(second, "second"))
    except UnsendableError as error:
        return error


def write_given(item: object) -> dict[str, Any]:
    """Write a usage, or a plain text, as the field of a message that takes either."""
    return {"text": _text(item, "text")} if isinstance(item, str) else {"usage": _usage(item, "")}


def sendable(chunk: Iterable[Item | UnsendableError]) -> list[Item]:
    """Leave out of a chunk the items that cannot be sent."""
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
