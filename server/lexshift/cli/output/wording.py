"""The words in which every output names a sense, a source, a verdict and a figure."""

from collections.abc import Iterable, Sequence

from lexshift.client import Interval, Quotation, WordChange
from lexshift.corpus.readers.rows import column_name

# Metadata columns as `column_name` spells them, in the order of preference.
_AUTHOR_COLUMNS = (
    *("author", "authors", "authorname", "creator", "dccreator", "writer", "speakername"),
    *("speaker", "presidentfull", "president", "autor", "auteur", "verfasser", "автор"),
)
_TITLE_COLUMNS = (
    *("title", "dctitle", "booktitle", "headline", "work", "publication", "newspaper"),
    *("titel", "titre", "titulo", "título", "название"),
)
_VERDICTS_ON_GROUPS = {
    "changed": "differs",
    "ordinary drift": "ordinary variation",
    "no evidence of change": "no evidence of difference",
}
NO_FIGURE = "–"


def sense_titles(change: WordChange) -> list[str]:
    """What each sense is called: the user's name, or else a number that no other sense has."""
    taken = {sense.name.casefold() for sense in change.senses if sense.name}
    titles = []
    for number, sense in enumerate(change.senses, start=1):
        # A table that was handed back makes "sense 2" a name, perhaps of the first sense.
        while f"sense {number}" in taken:
            number += 1
        titles.append(sense.name or f"sense {number}")
        taken.add(titles[-1].casefold())
    return titles


def author_of(quotation: Quotation) -> str | None:
    """The author that the document's metadata names, if any."""
    return _first_filled(quotation, _AUTHOR_COLUMNS)


def title_of(quotation: Quotation) -> str | None:
    """The title that the document's metadata gives, if any."""
    return _first_filled(quotation, _TITLE_COLUMNS)


def years_of(quotation: Quotation) -> str | None:
    """The document's year, or its first and last."""
    if quotation.year is None:
        return None
    return f"{quotation.year}–{quotation.last_year}" if quotation.last_year else str(quotation.year)


def citation(quotation: Quotation) -> str:
    """Author, title and year. The document's name stands in if the first two are both unknown."""
    author, title = author_of(quotation), title_of(quotation)
    source = (author, title) if author or title else (quotation.document,)
    return ", ".join(part for part in (*source, years_of(quotation)) if part)


def verdict_words(verdict: str, over_time: bool) -> str:
    """A verdict as a reader should see it: groups do not change, they differ."""
    return verdict if over_time else _VERDICTS_ON_GROUPS.get(verdict, verdict)


def number(value: float | None, form: str = ".2f") -> str:
    """A figure for print, with a true minus sign, or a dash where there is none."""
    return NO_FIGURE if value is None else f"{value:z{form}}".replace("-", "−")


def interval_words(interval: Interval | None, form: str = ".2f") -> str:
    """The ends of an interval, as in "0.31 to 0.58"."""
    if interval is None:
        return "no interval"
    return f"{number(interval.low, form)} to {number(interval.high, form)}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun, as in "1 usage" and "1,200 usages"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    """Items as a sentence lists them: "a, b and c"."""
    *first, last = items
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def _first_filled(quotation: Quotation, columns: Iterable[str]) -> str | None:
    cells = {column_name(heading): cell.strip() for heading, cell in quotation.metadata.items()}
    return next(filter(None, map(cells.get, columns)), None)
