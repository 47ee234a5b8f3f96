"""The year, or the span of years, that a name or a cell stands for."""

import re

from lexshift.text.errors import InputError
from lexshift.text.periods import Years

_YEAR = r"(1\d{3}|20\d{2})"
# Alone, or at the head of a date such as 18630704.
_DATE = re.compile(rf"(?<!\d){_YEAR}(?:(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]))?(?!\d)")
_SPAN = re.compile(rf"(?<!\d){_YEAR}\s*(?:[-–—_/]|\.\.|to)\s*{_YEAR}(?!\d)")
_DECADE = re.compile(r"(?<!\d)(1\d\d0|20\d0)(?:['’]?[sS]|-?е|er)(?![^\W\d_]|\.\w)")
# These only in a cell: in a name, the digits could be anything.
_SHORT_SPAN = re.compile(rf"{_YEAR}\s*[-–—/]\s*(1[3-9]|[2-9]\d)")
_WHOLE_YEAR = re.compile(r"(\d{3}|[12][ ,.\u00a0]?\d{3})(?:[.,]0{1,2})?")
_BEFORE_THE_ERA = re.compile(
    r"^[-−–]\s*\d|\bB\.?\s?C\b|\bB\.?C\.?E|до н|v\. ?Chr|av\. ?J|a\. ?C", re.I
)
_TIME = re.compile(r"T?\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[+-]\d\d:?\d\d)?")


def years_in_name(name: str) -> Years | None:
    years = sorted({int(year) for year in _DATE.findall(name)})
    if not years:
        return None
    if (span := _SPAN.search(name)) and [int(span[1]), int(span[2])] == years:
        return Years(*years)
    if len(years) > 1:
        raise InputError(f"could mean {' or '.join(map(str, years))}; leave one year in it")
    return Years(years[0], years[0] + (9 if _DECADE.search(name) else 0))


def years_in_cell(cell: str) -> Years:
    """Only the year is read, so the order of day and month never matters."""
    date = _TIME.sub(" ", cell).strip()
    if not date:
        raise InputError("no date")
    if _BEFORE_THE_ERA.search(date):
        raise InputError(f"the date {cell[:40]!r} is before the year 1, which no period can hold")
    if whole := _WHOLE_YEAR.fullmatch(date):
        year = int(re.sub(r"\D", "", whole[1]))
        return Years(year, year)
    if (span := _SHORT_SPAN.fullmatch(date)) and span[2] > span[1][2:]:
        return Years(int(span[1]), int(span[1][:2] + span[2]))
    try:
        years = years_in_name(date)
    except InputError as error:
        raise InputError(f"the date {cell[:40]!r} {error}") from error
    if years is None:
        raise InputError(f"the date {cell[:40]!r} has no year of four digits")
    return years
