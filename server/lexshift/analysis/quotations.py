"""Usages as evidence, cut to a size that a result can carry."""

from collections.abc import Mapping
from itertools import islice

from lexshift.analysis.results import Quotation
from lexshift.text.periods import Years
from lexshift.text.usage import Usage

_MAX_QUOTED_CHARACTERS = 2500  # about a page
_MAX_FIELDS = 20
_MAX_FIELD_CHARACTERS = 200
# A source is cited by these, so they are never among the fields that are cut.
_CITED_FIELDS = ("author", "title")


def quote(usage: Usage, years: Years | None, metadata: Mapping[str, str]) -> Quotation:
    """Quote a usage with its source. A very long text is cut around the word."""
    spare = len(usage.text) - _MAX_QUOTED_CHARACTERS
    skipped = max(min(usage.start - _MAX_QUOTED_CHARACTERS // 2, spare), 0)
    text = usage.text[skipped : skipped + _MAX_QUOTED_CHARACTERS]
    start, end = usage.start - skipped, min(usage.end - skipped, len(text))
    return Quotation(
        Usage(text, start, end, usage.document),
        years.first if years else None,
        years and last_year(years),
        shortened_metadata(metadata),
    )


def last_year(years: Years) -> int | None:
    """Give the last year of a document that spans several."""
    return years.last if years.last > years.first else None


def shortened_metadata(metadata: Mapping[str, str]) -> dict[str, str]:
    """Keep a bounded number of a document's fields, each of a bounded length."""
    names = sorted(metadata, key=lambda name: name not in _CITED_FIELDS)
    return {name: metadata[name][:_MAX_FIELD_CHARACTERS] for name in islice(names, _MAX_FIELDS)}
