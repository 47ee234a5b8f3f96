"""The year, or the span of years, that a date in a table or a header stands for."""

import datetime
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from email.utils import parsedate

from lexshift.corpus.readers.date_pattern import DatePattern
from lexshift.text.errors import InputError
from lexshift.text.periods import Years

YEAR = r"(?:1\d{3}|20\d\d)"
MONTH = r"(?:0[1-9]|1[0-2])"
DAY = r"(?:0[1-9]|[12]\d|3[01])"
CLOCK = r"(?:[01]\d|2[0-3])[0-5]\d(?:[0-5]\d)?"
# What turns 1860 into the 1860s, in English, Russian and German.
DECADE_ENDING = r"(?:['’]?[sS]|-?[ех]|ern?)(?![^\W\d_]|\.\w)"

_MAX_CHARACTERS = 200
_BLANKS = {"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "n.d.", "s.d.", "o.j."}
_WHOLE_YEAR = re.compile(r"(\d{3}|[12][ ,.']?\d{3})(?:[.,]0{1,2})?")
_NUMBER = re.compile(r"(-?\d+)(?:[.,]\d+)?")
_ROUNDED = re.compile(r"-?\d[.,]?\d*e\+?\d+", re.I)
_COMPACT = re.compile(
    rf"(?<!\d)({YEAR}){MONTH}{DAY}(?:[T _-]?{CLOCK}(?:[.,]?\d{{3,6}})?|\d\d)?(?!\d)"
)
_COMPACT_YEAR_LAST = re.compile(rf"(?:{DAY}{MONTH}|{MONTH}{DAY})(1[5-9]\d\d|20\d\d)")
_EARLY_DATE = re.compile(rf"0([1-9]\d\d)(?:-{MONTH}(?:-{DAY})?)?")
_MAIL = re.compile(r"(?:[A-Z][a-z]{2}, *)?\d\d? [A-Z][a-z]{2} \d\d \d\d:\d\d\b.*")
_ZONE = r"\s*(?:Z|[A-Z]{2,4})?\s*(?:[+-]\d\d:?\d\d(?!\d))?"
_TIME = re.compile(
    rf"(?:T|(?<!\d))\d\d?:\d\d(?!\d)(?::\d\d(?:[.,]\d+)?)?{_ZONE}|(?:GMT|UTC){_ZONE}"
)
_CLOCK_AFTER_DATE = re.compile(
    rf"({YEAR}[-/.]\d\d?[-/.]\d\d?|\d[-/.]\d\d?[-/.]{YEAR})[T _]{CLOCK}{_ZONE}$"
)
_TWO_DIGIT_YEAR = re.compile(
    r"(?<![\d./-])\d\d?([-/.])\w{1,9}\1\d\d(?![\d./-])"
    r"|^\W*(?:[^\W\d]+\W+)?\d\d? [^\W\d]+\.? \d\d \d{4}"
    r"|[^\W\d]\.? \d\d?,? \d\d \d{4}"
)
_OTHER_ERA = re.compile(
    r"^-\s*\d|\bB\.?\s?C\b|\bB\.?C\.?E|до н|v\. ?Chr|av\. ?J|\ba\. ?C\b|\bA\.?H\b|هـ", re.I
)
_OPEN_ENDED = re.compile(
    r"\b(?:before|after|ante|post|pre|vor|nach|avant|après|antes|después|до|после)\b|[<>≤≥]", re.I
)
_UNKNOWN_DIGITS = re.compile(r"\W*(1\d|20)(\d|[-?ux_])[-?ux_]\W*", re.I)
_YEAR_OR_DECADE = re.compile(rf"(?<!\d)({YEAR})(?:(?<=0)({DECADE_ENDING}))?(?!\d)")
_SPAN_LINK = re.compile(r"[\W_]*(?:[-_/]|\.\.|\b(?:to|and|bis|à)\b)\W*(?:ca?\b\W*)?|to")
_SHORT_SPAN = re.compile(rf"\D*({YEAR}) ?[-/] ?(\d\d?)\D*")

# As days since 1900, these are 1970 and 2064. Smaller numbers could as well count days since
# 1970, as R does, or since 1960, as Stata does.
_SPREADSHEET_DAYS = range(25_569, 60_000)
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)
_UNIX_EPOCH = datetime.date(1970, 1, 1)
# Units of Unix time in a second, by the number's digits. Before 1970 there is a minus sign.
_UNIX_UNITS = {9: 1, 10: 1, 11: 10**3, 12: 10**3, 13: 10**3, 14: 10**3}
_UNIX_UNITS |= {15: 10**6, 16: 10**6, 18: 10**9, 19: 10**9}


class DateColumn:
    """Reads the cells of one column. Its first cells settle what one alone leaves open."""

    def __init__(self, sample: Sequence[str] = (), pattern: DatePattern | None = None) -> None:
        self._pattern = pattern
        cells = [_plain(cell[:_MAX_CHARACTERS]) for cell in sample]
        self._has_decades = names_decades(cells)
        numbers = [int(number[1]) for cell in cells if (number := _NUMBER.fullmatch(cell))]
        days = [number for number in numbers if 2099 < number < _SPREADSHEET_DAYS.stop]
        self._counts_days = 2 * len(days) > len(cells)
        self._is_from_a_spreadsheet = self._counts_days and max(days) in _SPREADSHEET_DAYS

    def years(self, cell: str) -> Years:
        """Only the year is read, so the order of day and month never matters."""
        date = _plain(cell[: _MAX_CHARACTERS + 1])
        if is_blank(date):
            raise InputError("no date")
        try:
            if len(date) > _MAX_CHARACTERS:
                raise InputError("is too long to be one")
            if self._pattern and (years := self._pattern.years(date)):
                return years
            number = _NUMBER.fullmatch(date)
            if (
                self._is_from_a_spreadsheet
                and number
                and 2099 < int(number[1]) < _SPREADSHEET_DAYS.stop
            ):
                return _one(_year_of_day(int(number[1])))
            if whole := _WHOLE_YEAR.fullmatch(date):
                return self._whole_year(int(re.sub(r"\D", "", whole[1])))
            if number and not _EARLY_DATE.fullmatch(date):
                return _one(_year_of_number(number[1]))
            return self._written_date(date)
        except InputError as error:
            raise InputError(f"the date {cell.strip()[:40]!r} {error}") from error

    def _whole_year(self, year: int) -> Years:
        if self._counts_days:
            raise InputError("could be a year, or a day number like the others; write it in full")
        if not 1 <= year <= 2099:
            raise InputError("is no year from 1 to 2099")
        return _one(year)

    def _written_date(self, date: str) -> Years:
        if _ROUNDED.fullmatch(date):
            raise InputError("was rounded by a spreadsheet; save the column with all its digits")
        if _OTHER_ERA.search(date):
            raise InputError("is before the year 1 or of another calendar, which no period holds")
        if _OPEN_ENDED.search(date):
            raise InputError("is open at one end; give a span, such as 1840-1850")
        if _MAIL.fullmatch(date) and (parts := parsedate(date)):
            return _one(parts[0])  # RFC 2822 says which century two digits mean
        if early := _EARLY_DATE.fullmatch(date):
            return _one(int(early[1]))
        if unknown := _UNKNOWN_DIGITS.fullmatch(date):
            known = unknown[1] + unknown[2] if unknown[2].isdigit() else unknown[1]
            return Years(int(known.ljust(4, "0")), int(known.ljust(4, "9")))
        date = re.sub(rf"{_COMPACT.pattern}{_ZONE}", r"\1 ", date) if _has_clock(date) else date
        date = _COMPACT.sub(r"\1", _CLOCK_AFTER_DATE.sub(r"\1", _TIME.sub(" ", date).strip()))
        if _TWO_DIGIT_YEAR.search(date):
            raise InputError(
                "has a year of two digits; give its century with --date-pattern, such as %d/%m/19%y"
            )
        return _short_span(date) or self._years_named(date)

    def _years_named(self, date: str) -> Years:
        found = list(_YEAR_OR_DECADE.finditer(date))
        if not found:
            raise InputError("has no year of four digits")
        if re.search(r"\d{3}", _YEAR_OR_DECADE.sub("", date)):
            raise InputError("has another long number beside its year; leave only the date in it")
        spans = [
            decade(int(each[1]), self._has_decades or len(found) > 1)
            if each[2]
            else _one(int(each[1]))
            for each in found
        ]
        if len(set(spans)) == 1:
            return spans[0]
        if len(spans) == 2 and spans[0] < spans[1]:
            # Days and months may stand between the two years, as in 1850-03-01/1851-02-28.
            between = date[found[0].end() : found[1].start()]
            if _SPAN_LINK.fullmatch(between) or re.fullmatch(
                r"[-\d]*/|[\w .,]* - [\w .,]*", between
            ):
                return Years(spans[0].first, spans[1].last)
        years = " or ".join(span.short for span in sorted(set(spans)))
        raise InputError(f"could mean {years}; leave one year in it")


def years_in_cell(cell: str) -> Years:
    """The years of a date that stands alone."""
    return DateColumn().years(cell)


def years_if_any(cell: str) -> Years | None:
    """The years of a date, or None if `cell` holds no clear one."""
    with suppress(InputError):
        return years_in_cell(cell)
    return None


def is_blank(cell: str) -> bool:
    """Whether a cell is empty, or has one of the words that programs write for that."""
    return cell.strip().lower() in _BLANKS


def names_decades(texts: Iterable[str]) -> bool:
    """Whether one is a decade such as "1890s", which shows that "1900s" is no century."""
    return any(re.search(rf"(?<!\d)\d\d[1-9]0{DECADE_ENDING}", text) for text in texts)


def decade(first: int, is_surely_a_decade: bool) -> Years:
    """The years that "1860s" stands for."""
    if first in range(1000, 2000, 100) and not is_surely_a_decade:
        raise InputError(
            f"could mean a decade or a century; write {first}-{first + 9} or {first}-{first + 99}"
        )
    return Years(first, first + 9)


def _plain(cell: str) -> str:
    """With ASCII digits, dashes and spaces, and without the marks that keep a cell text."""
    text = unicodedata.normalize("NFKC", cell)
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), re.sub("[‐-―−]", "-", text))
    return " ".join(text.split()).strip("'\"=\u200b\u200e\u200f\ufeff")


def _one(year: int) -> Years:
    return Years(year, year)


def _has_clock(date: str) -> bool:
    return bool(re.search(rf"\d{{8}}[T _-]?{CLOCK}", date))


def _year_of_day(day: int) -> int:
    return (_SPREADSHEET_EPOCH + datetime.timedelta(day)).year


def _year_of_number(number: str) -> int:
    """The year of a date that a program wrote as one number."""
    digits = len(number.lstrip("-"))
    # Ten digits are Unix time until 2030, and a date with its hour from then on.
    if (compact := _COMPACT.fullmatch(number)) and (digits != 10 or number >= "19"):
        return int(compact[1])
    if year_last := _COMPACT_YEAR_LAST.fullmatch(number):
        return int(year_last[1])
    if int(number) in _SPREADSHEET_DAYS:
        return _year_of_day(int(number))
    # Eleven digits before 1970 could be seconds or milliseconds.
    if digits in _UNIX_UNITS and not (digits == 11 and number.startswith("-")):
        days = int(number) // _UNIX_UNITS[digits] // 86_400
        if -350_000 < days < 47_000:  # about 1010 to 2099
            return (_UNIX_EPOCH + datetime.timedelta(days)).year
    if number.startswith("-") and digits < 5:
        raise InputError("is before the year 1, which no period holds")
    raise InputError(
        "is a number that could mean several dates; save it like 1863-07-04, or give --date-pattern"
    )


def _short_span(date: str) -> Years | None:
    """A span such as 1863-69. Two digits up to 12 are a month."""
    if not (span := _SHORT_SPAN.fullmatch(date)):
        return None
    first, last = int(span[1]), int(span[1][: -len(span[2])] + span[2])
    if len(span[2]) == 1 and last > first:
        raise InputError(f"could be a month or a span; write {first} or {first}-{last}")
    if int(span[2]) <= 12:
        return _one(first)
    if last < first:
        raise InputError("ends before it begins; write both years in full")
    return Years(first, last)
