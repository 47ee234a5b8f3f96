"""What a TEI header says of its text: the author, the title, and the date of the source."""

import re
from collections.abc import Iterator

from lexshift.corpus.readers.dates import years_if_any
from lexshift.corpus.readers.file_format import Dating
from lexshift.corpus.readers.markup import Element, elements, first, name_of, one_line
from lexshift.text.periods import Years

_ELTEC_SLOTS = {f"T{n + 1}": Years(1840 + 20 * n, 1859 + 20 * n) for n in range(4)}
_ELTEC_SLOTS["T4"] = Years(1900, 1920)
_ELTEC_EDITION = re.compile(r"\s*:?\s*(?:\b(?:edi\w+|éd\w+)(?: \w{1,4}){0,2} )?ELTeC\b.*", re.I)
_LIFE_YEARS = re.compile(r"\s*\([^()]*\d{4}[^()]*\)\.?$")
# A date inside one of these is a person's, or an editor's, or part of a title.
_NOT_THE_TEXTS = {"author", "editor", "person", "persname", "respstmt", "title", "note", "change"}
_NOT_THE_TEXTS |= {"availability", "seriesstmt", "series", "provenance", "acquisition", "binding"}


def header_fields(header: Element) -> dict[str, str]:
    """The author and the title. ELTeC's additions to them are taken off."""
    statement = first(header, "titlestmt")
    if statement is None:
        return {}
    titles = sorted(elements(statement, "title"), key=lambda each: each.get("type") != "main")
    authors = [*elements(statement, "author")] or (first(header, "sourcedesc", "author"),)
    fields = {
        "title": _ELTEC_EDITION.sub("", one_line(titles[0])[:1000]) if titles else "",
        "author": "; ".join(_person(each) for each in authors if each is not None),
    }
    if (gender := first(header, "authorgender")) is not None:
        fields["author-gender"] = gender.get("key", "")
    return fields


def header_dating(document: Element, header: Element | None) -> Dating | None:
    """The earliest date that is given for the writing or the printing of the source."""
    if header is None:
        return None
    found = [
        Dating(years, "TEI header", is_sure)
        for element, is_sure in _date_elements(document, header)
        if (years := _years(element))
    ]
    if (slot := first(header, "timeslot")) is not None and slot.get("key") in _ELTEC_SLOTS:
        # ELTeC says in which twenty years a novel first appeared. A later date is a reprint's.
        span = _ELTEC_SLOTS[slot.get("key", "")]
        found = [each for each in found if each.years.last <= span.last]
        found = found or [Dating(span, "ELTeC time slot", is_sure=False)]
    if not found and (title_page := first(document, "docdate")) is not None:
        years = _years(title_page)
        return Dating(years, "TEI title page") if years else None
    return min(
        found, key=lambda each: (each.years.last, -each.years.first, not each.is_sure), default=None
    )


def _date_elements(document: Element, header: Element) -> Iterator[tuple[Element, bool]]:
    """Each element that may date the text, and whether it surely is not a reprint's date."""
    has_slot = first(header, "timeslot") is not None
    for part in elements(header, "sourcedesc", "creation", "correspaction", "settingdesc"):
        if name_of(part) == "creation" and len(part) == 0:
            yield part, True
        if part.get("type") == "received" or (
            name_of(part) == "settingdesc" and first(document, "u") is None
        ):
            continue  # the setting of a transcript is when it was spoken; that of a novel is not
        for date in elements(part, "date", "origdate"):
            around = list(date.iterancestors())
            kinds = " ".join(each.get("type", "") for each in (date, *around)).lower()
            is_digital = re.search("digital|electronic|access", kinds)
            if _NOT_THE_TEXTS.isdisjoint(map(name_of, around)) and (has_slot or not is_digital):
                yield date, not re.search("printsource|digital|unspecified", kinds)
    for part in (each for each in document if name_of(each) == "standoff"):  # DraCor's plays
        for event in elements(part, "event"):
            if event.get("type") in ("written", "print", "premiere"):
                yield event, True


def _years(date: Element) -> Years | None:
    given = {key.lower().removesuffix("-iso"): value for key, value in date.items()}
    if when := given.get("when") or given.get("value"):
        return years_if_any(when)
    start = years_if_any(given.get("notbefore") or given.get("from") or "")
    end = years_if_any(given.get("notafter") or given.get("to") or "")
    if start and end and start.first <= end.last:
        return Years(start.first, end.last)
    text = one_line(date)
    # Catalogues correct a title page as in "1593 [i.e. 1594]".
    return years_if_any(text.rpartition("i.e.")[2])


def _person(author: Element) -> str:
    if (surname := first(author, "surname")) is not None:
        forenames = " ".join(map(one_line, elements(author, "forename")))
        return ", ".join(filter(None, (one_line(surname), forenames)))
    name = next(elements(author, "persname", "name"), author)
    return _LIFE_YEARS.sub("", one_line(name)[:1000])
