"""METS files, which say what issue or book the scanned pages beside them belong to."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from lexshift.corpus.readers.dates import years_if_any
from lexshift.corpus.readers.file_format import Dating, Text
from lexshift.corpus.readers.files import SourceFile
from lexshift.corpus.readers.folders import Listing
from lexshift.corpus.readers.markup import elements, first, one_line, parse_xml, root_name
from lexshift.text.errors import InputError

_HREF = "{http://www.w3.org/1999/xlink}href"


class _Record(NamedTuple):
    fields: dict[str, str]
    dating: Dating | None
    pages: frozenset[str]


def mets_of(page: SourceFile, listing: Listing) -> Sequence[SourceFile]:
    """The METS file in the page's folder or the one above, if there is one for this page."""
    for folder in page.path.parents[:2]:
        by_page, records = _records_in(listing, folder)
        if found := by_page.get(page.path.name):
            return [found]
        if len(records) == 1:
            return records
    return []


def scanned_page(content: str, mets: Sequence[SourceFile]) -> Text:
    """A page's text, with the title and the date of what it was printed in."""
    if not mets:
        return Text(content)
    record = _record(mets[0])
    return Text(content, fields=record.fields, dating=record.dating)


@lru_cache(4)
def _records_in(
    listing: Listing, folder: PurePosixPath
) -> tuple[dict[str, SourceFile], list[SourceFile]]:
    by_page: dict[str, SourceFile] = {}
    records = []
    for file in listing.in_folder(folder):
        try:
            if file.suffix in (".xml", ".mets") and root_name(file.head()) == "mets":
                by_page |= dict.fromkeys(_record(file).pages, file)
                records.append(file)
        except InputError:
            continue  # it is then listed as a file that was left out
    return by_page, records


@lru_cache(4)
def _record(file: SourceFile) -> _Record:
    root = parse_xml(file)
    dates = (
        years_if_any(one_line(date))
        for origin in elements(root, "origininfo")
        if origin.get("eventType") != "digitization"
        and "electronic" not in one_line(origin).lower()
        for date in elements(origin, "dateissued", "datecreated")
    )
    # The narrowest is the issue's. A wider one is the run of the whole newspaper.
    years = min(filter(None, dates), key=lambda each: (each.last - each.first, each), default=None)
    return _Record(
        {"title": one_line(first(root, "mods", "titleinfo", "title"))},
        Dating(years, "METS record") if years else None,
        frozenset(each.get(_HREF, "").rpartition("/")[2] for each in elements(root, "flocat")),
    )
