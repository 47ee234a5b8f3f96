"""Writes the requests about words and periods."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral
from typing import Any

from lexshift.client._errors import Error
from lexshift.client._inputs import Periods, Senses, Subcorpus, Usage, Usages, Words
from lexshift.client._requests import Item, UnsendableError, chunks, sendable, write_given
from lexshift.client._word_change import LeftOut
from lexshift.v1 import lexshift_pb2 as api

_USAGES_PER_CHUNK = 1000
_MAX_MESSAGE_BYTES = 4 * 2**20


def write_study(kind: Callable[..., Item], periods: Periods, **fields: Any) -> Item:
    """Write the request that describes a study, from arguments that are named as in the API."""
    if fields.get("sample_size") == "all":
        fields |= {"sample_size": None, "all_usages": True}
    with _checking_types():
        names = fields.keys() & api.Options.DESCRIPTOR.fields_by_name.keys()
        options = api.Options(**{name: fields.pop(name) for name in names})
    return write_request(kind, periods, options=options, **fields)


def write_request(kind: Callable[..., Item], periods: Periods, **fields: Any) -> Item:
    """Write a request that has periods."""
    with _checking_types():
        if isinstance(periods, Mapping):
            written = [_labelled_period(str(label), each) for label, each in periods.items()]
        else:
            written = [_period(each) for each in _as_sequence(periods)]
        request = kind(periods=written, **fields)
    if request.ByteSize() > _MAX_MESSAGE_BYTES:
        raise Error(
            "INVALID_ARGUMENT",
            "the words and their labelled usages come to over 4 MiB; compare fewer words at a time",
        )
    return request


def write_terms(words: Words, senses: Mapping[str, Senses]) -> list[dict[str, Any]]:
    """Write each word with its forms and its labelled usages."""
    forms = words if isinstance(words, Mapping) else dict.fromkeys(as_list(words, "words"), ())
    if not isinstance(senses, Mapping) or senses.keys() - forms.keys():
        raise Error("INVALID_ARGUMENT", "senses must map words of the call to {name: examples}")
    return [
        {"word": word, "forms": as_list(own, "forms"), "senses": _labelled(senses.get(word, {}))}
        for word, own in forms.items()
    ]


def write_senses(senses: Senses) -> list[api.WordChangeRequest]:
    """Write the requests that carry a word's labelled usages."""
    parts = chunks(_labelled(senses), _USAGES_PER_CHUNK)
    return [api.WordChangeRequest(senses=sendable(chunk)) for chunk in parts]


def write_usages(periods: Periods) -> tuple[list[api.WordChangeRequest], dict[str, list[LeftOut]]]:
    """Write the requests that carry the caller's usages, and list those that cannot be sent."""
    usages = []
    unsent: dict[str, list[LeftOut]] = {}
    labelled: Mapping[str, Any] = periods if isinstance(periods, Mapping) else {}
    for period, (label, items) in enumerate(labelled.items()):
        if _selects_from_the_corpus(items):
            continue
        for position, item in enumerate(_as_usages(items, f"the period {label!r}")):
            try:
                usages.append(
                    api.PeriodUsage(period=period, position=position, **write_given(item))
                )
            except UnsendableError as error:
                unsent.setdefault(str(label), []).append(LeftOut(position, str(error)))
    parts = chunks(usages, _USAGES_PER_CHUNK)
    return [api.WordChangeRequest(usages=sendable(chunk)) for chunk in parts], unsent


def as_list(strings: Iterable[str], name: str) -> list[str]:
    """Refuse one string where a list is meant, since it would be read letter by letter."""
    if isinstance(strings, str) or not isinstance(strings, Iterable):
        raise Error("INVALID_ARGUMENT", f"{name} must be a list of strings")
    return list(strings)


def _labelled(senses: Senses) -> list[api.LabelledUsage]:
    if not isinstance(senses, Mapping):
        raise Error("INVALID_ARGUMENT", "senses must map each sense's name to its examples")
    labelled = []
    for name, examples in senses.items():
        items = list(_as_usages(examples, f"the sense {name!r}"))
        if not items:
            raise Error("INVALID_ARGUMENT", f"the sense {name!r} needs at least one example")
        for number, item in enumerate(items, start=1):
            try:
                labelled.append(api.LabelledUsage(sense=str(name), **write_given(item)))
            except UnsendableError as error:
                message = f"example {number} of the sense {name!r}: {error}"
                raise Error("INVALID_ARGUMENT", message) from error
    return labelled


def _as_usages(items: Usages, owner: str) -> Usages:
    if isinstance(items, str | Usage) or not isinstance(items, Iterable):
        raise Error("INVALID_ARGUMENT", f"{owner} needs a list of usages or texts")
    return items


def _as_sequence(periods: Any) -> Iterable[Any]:
    return [periods] if isinstance(periods, Subcorpus) else periods


def _selects_from_the_corpus(period: object) -> bool:
    is_pair = isinstance(period, tuple | list) and len(period) == 2
    return isinstance(period, Subcorpus) or (
        is_pair and all(isinstance(year, Integral) for year in _as_sequence(period))
    )


def _labelled_period(label: str, period: Any) -> api.Period:
    message = _period(period) if _selects_from_the_corpus(period) else api.Period()
    message.label = label
    return message


def _period(period: tuple[int, int] | Subcorpus) -> api.Period:
    part = period if isinstance(period, Subcorpus) else Subcorpus(period)
    message = api.Period()
    if part.years is not None:
        message.years.first, message.years.last = part.years
    for column, values in dict(part.where or {}).items():
        is_one = isinstance(values, str) or not isinstance(values, Iterable)
        message.where.add(column=column, values=map(str, [values] if is_one else values))
    return message


@contextmanager
def _checking_types() -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        raise Error(
            "INVALID_ARGUMENT",
            "give a word, periods as [(first year, last year), ...], {label: Subcorpus} or "
            "{label: usages}, and whole numbers from 0 up for the seed and the sample size "
            f"({error})",
        ) from error
