"""Years in the names of files and folders. A number is a year only where it plainly is one."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from lexshift.corpus.readers.dates import CLOCK, DAY, DECADE_ENDING, MONTH, YEAR, decade
from lexshift.text.errors import InputError
from lexshift.text.periods import Years

_DIGITS = re.compile(r"[0-9]+")
_LETTERS = re.compile(r"[^\W\d_]+")
_YEAR = re.compile(YEAR)
_COMPACT_DATE = re.compile(rf"(1[4-9]\d\d|20\d\d){MONTH}{DAY}(?:\d\d|{CLOCK})?")
_MONTH_AND_DAY_AFTER = re.compile(rf"([-._]){MONTH}\1{DAY}(?!\d)")
_DAY_AND_MONTH_BEFORE = re.compile(rf"(?<!\d)(?:{DAY}([-._]){MONTH}\1|{MONTH}([-._]){DAY}\2)$")
_DECADE = re.compile(DECADE_ENDING)
_SPAN_LINK = re.compile(r"[ _]*(?:[-–—]|\.\.|to)[ _]*")

# The number after one of these counts something.
_COUNTERS = re.compile(
    r"(?:\b|_)(?:pg|img|image|dsc[fn]?|scan|pages?|pag|pp?(?![_-])|seite|blatt|folio|fol|no|nr|num|number"
    r"|id|item|ebook|etext|semeval|стр|photo|screenshot|frame|sheet|track|box|row|entry|rec|record"
    r"|msg|tweet|chapter|ms|top)[\W_]*$|[#№]\W*$",
    re.IGNORECASE,
)
# These come before years and ids alike. Few texts are older than 1500, and many ids are lower.
_KINDS = re.compile(
    r"(?:\b|_)(?:doc|document|text|file|letter|brief|book|article|part|chunk|sample|post|story"
    r"|issue|vol|case)[\W_]*$",
    re.IGNORECASE,
)
_UNITS = re.compile(
    r"(?:[ _-]?(?:dpi|ppi|px|[kmg]b|k?hz|kbps|words|tokens)|[pxk])(?![^\W\d_])", re.I
)
# Project Gutenberg's 1342-0, 1342-h and 1342-8 (but 1850-8 may be August), a UUID, or a hash.
_ID_NAME = re.compile(
    r"^\d+-[0h]$|^1[0-4]\d\d-8$|[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-|^(?=.*[a-f])[0-9a-f]{16,}$"
)
_EARLIEST_BARE_YEAR = 1100
_EARLIEST_USUAL_YEAR = 1500


class NamesInFolder:
    """The names in one folder. Those of one pattern show each other's years and ids apart."""

    def __init__(self, names: Iterable[str], has_decades: bool = False) -> None:
        self._has_decades = has_decades
        same_words: dict[str, list[list[str]]] = defaultdict(list)
        same_shape: dict[str, list[list[str]]] = defaultdict(list)
        for name in set(map(_plain, names)):
            same_words[_words(name)].append(_DIGITS.findall(name))
            same_shape[_shape(name)].append(_DIGITS.findall(name))
        self._id_places = {words: _id_places(group) for words, group in same_words.items()}
        self._year_places = {shape: _year_places(group) for shape, group in same_shape.items()}
        self._periods = {shape for shape, group in same_shape.items() if _are_periods(group)}

    def years(self, name: str) -> Years | None:
        """The years in one of the names, or None. A name with a choice of years is refused."""
        name = _plain(name)
        numbers = dict(enumerate(_DIGITS.finditer(name)))
        if _ID_NAME.search(name):
            return None
        years = {
            place: number
            for place, number in numbers.items()
            if _could_be_a_year(name, number)
            and (place not in self._id_places.get(_words(name), ()) or _is_in_a_date(name, number))
        }
        if len(years) > 1:
            # A whole date outweighs a bare number, and so does a place where every name has a year.
            sure = [place for place, number in years.items() if _is_in_a_date(name, number)]
            sure = sure or [
                place for place in years if place in self._year_places.get(_shape(name), ())
            ]
            years = {place: years[place] for place in sure} or years
        spans = [self._span(name, number) for number in years.values()]
        if len(set(spans)) <= 1:
            return spans[0] if spans else None
        if len(spans) == 2 and spans[0] < spans[1] and self._is_span(name, *years.values()):
            return Years(spans[0].first, spans[1].last)
        choices = " or ".join(span.short for span in sorted(set(spans)))
        raise InputError(f"could mean {choices}; say where the year is with --date-pattern")

    def _span(self, name: str, number: re.Match[str]) -> Years:
        year = int(number[0][:4])
        if year % 10 == 0 and _DECADE.match(name, number.end()):
            return decade(year, self._has_decades)
        return Years(year, year)

    def _is_span(self, name: str, first: re.Match[str], last: re.Match[str]) -> bool:
        between = _DECADE.sub("", name[first.end() : last.start()], count=1)
        if _SPAN_LINK.fullmatch(between):
            # In fic-1850-1999 the dash is only what divides the name's parts.
            if not name[: first.start()].endswith("-") or len(first[0]) > 4:
                return True
        elif between != "_":
            return False
        return name == f"{first[0]}_{last[0]}" or _shape(name) in self._periods


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name.replace("№", "#"))


def _words(name: str) -> str:
    return _DIGITS.sub("0", name.lower())


def _shape(name: str) -> str:
    return _LETTERS.sub("a", _words(name))


def _is_dated(number: str) -> bool:
    return bool(_YEAR.fullmatch(number) or _COMPACT_DATE.fullmatch(number))


def _id_places(group: Sequence[Sequence[str]]) -> set[int]:
    """The places at which a third or more of the names have a number that is no year."""
    return {
        place
        for place, numbers in enumerate(zip(*group, strict=True))
        if 3 * sum(not _is_dated(number) for number in numbers) >= len(numbers)
        or _counts_past_the_years(set(numbers))
    }


def _counts_past_the_years(numbers: set[str]) -> bool:
    return bool(numbers & {"999", "0999"} and "1000" in numbers) or {"2099", "2100"} <= numbers


def _year_places(group: Sequence[Sequence[str]]) -> set[int]:
    """The places at which every name has a year."""
    places = enumerate(zip(*group, strict=True))
    return {place for place, numbers in places if all(map(_is_dated, numbers))}


def _are_periods(group: Sequence[Sequence[str]]) -> bool:
    """Whether several names each have two years, and the spans between them follow each other."""
    spans = sorted({tuple(filter(_YEAR.fullmatch, numbers)) for numbers in group})
    return (
        len(spans) > 1
        and all(len(span) == 2 and span[0] < span[1] for span in spans)
        and all(earlier[1] <= later[0] for earlier, later in pairwise(spans))
    )


def _is_in_a_date(name: str, number: re.Match[str]) -> bool:
    return bool(
        _COMPACT_DATE.fullmatch(number[0])
        or _MONTH_AND_DAY_AFTER.match(name, number.end())
        or _DAY_AND_MONTH_BEFORE.search(name[: number.start()])
    )


def _could_be_a_year(name: str, number: re.Match[str]) -> bool:
    before, after = name[: number.start()], name[number.end() :]
    if not _is_dated(number[0]) or _COUNTERS.search(before) or _UNITS.match(after):
        return False
    if _is_in_a_date(name, number):
        return True
    year = int(number[0])
    if prefix := re.search(r"\d?[A-Za-z]+$", before):
        # Austen1813 and c1850 have a year. A1850, SPA2001, doc1850 and 3f1850 are codes.
        is_a_word = len(prefix[0]) > 2 and prefix[0].isalpha() and not prefix[0].isupper()
        is_a_name = is_a_word and not _KINDS.search(before)
        return year >= _EARLIEST_USUAL_YEAR and (is_a_name or prefix[0] in ("c", "ca"))
    is_in_a_span = re.match(rf"[-–]{YEAR}", after) or re.search(rf"{YEAR}[-–]$", before)
    earliest = _EARLIEST_USUAL_YEAR if _KINDS.search(before) else _EARLIEST_BARE_YEAR
    return bool(year >= earliest or is_in_a_span)
