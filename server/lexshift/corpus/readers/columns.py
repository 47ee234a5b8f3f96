"""Tells which of a table's columns hold the text, the date, the file, the author and the title."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from lexshift.corpus.readers.dates import is_blank, years_if_any
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.corpus.readers.rows import column_name
from lexshift.text.errors import InputError

# Each list is in the order of preference, and spelt as `column_name` gives it.
_TEXT = """text fulltext content body article sentence текст texte texto testo tekst plaintext
    rawtext bodytext articletext selftext transcript speech tweet"""
_FILE = """file filename path filepath fileid document name id title файл название datei
    dateiname fichier archivo docid documentid textid xmlid"""
_AUTHOR = """author authorname authors creator writer autor autorin verfasser auteur autore автор
    speakername speaker byline username screenname"""
_TITLE = "title titel titre título titulo titolo headline заглавие заголовок название"
# A column of one of these names is the text's date, whatever other dates the table has.
_SURE_DATE = """year date referenceyear published publicationyear publicationdate pubyear pubdate
    yearofpublication dateofpublication yearpublished datepublished publishedat publisheddate
    jahr datum erscheinungsjahr année annee año fecha anno ano år rok год дата"""
# A heading with one of these words may be the date, unless it has one of the next.
_DATE_WORDS = """year years date dates published publication issued created creation timestamp
    datetime time period decade edition written composed posted
    jahr datum année año fecha год дата"""
_OTHER_WORDS = """birth born death died dob geburt geburtsjahr geburtsdatum рождения смерти modified
    updated edited collected accessed retrieved scraped crawled crawl downloaded added digital
    digitized digitised digitization release user author account zone slot id count words tokens
    pages size length number no nr line"""
_MAX_LISTED = 30
_MAX_FIELD_CHARACTERS = 250


def named(headings: Iterable[str], name: str) -> str | None:
    """The heading that a user means by `name`."""
    return _first(headings, name, "")


def text_column(headings: Iterable[str], options: ReaderOptions) -> str | None:
    return _first(headings, options.text_column, _TEXT)


def file_column(headings: Iterable[str], options: ReaderOptions) -> str | None:
    """The column whose heading says that it names files."""
    return _first(headings, options.file_column, _FILE)


def date_column(sample: Mapping[str, Sequence[str]], options: ReaderOptions) -> str | None:
    """The column that dates the texts, judged by headings and first cells. Doubt is refused."""
    if options.date_column:
        return named(sample, options.date_column)
    filled = [heading for heading, cells in sample.items() if not all(map(is_blank, cells))]
    # A date of the record itself comes before that of an object in it, such as a quoted post.
    own = [heading for heading in filled if "." not in heading]
    if any(_may_be_date(each) and _holds_dates(sample[each]) for each in own):
        filled = own
    if sure := _first(filter(_is_about_the_text, filled), None, _SURE_DATE):
        return sure
    possible = [each for each in filled if _may_be_date(each) and _holds_dates(sample[each])]
    if len({tuple(map(years_if_any, sample[heading])) for heading in possible}) > 1:
        raise InputError(
            f"several columns could be the date: {listed(possible)}; choose with --date-column"
        )
    # A column that is named as the date is so, even if its first cells are blank or unclear.
    dated = (each for each in sample if _may_be_date(each) and {"date", "year"} & _words(each))
    return (
        next(iter(possible), None)
        or _first(filter(_is_about_the_text, sample), None, _SURE_DATE)
        or next(dated, None)
    )


def unnamed_date_columns(sample: Mapping[str, Sequence[str]]) -> list[str]:
    """Columns that hold years or dates, under headings that say neither so nor otherwise."""
    return [
        heading
        for heading, cells in sample.items()
        if _is_about_the_text(heading)
        and _holds_dates(
            [cell if re.search(r"(?<!\d)(1\d|20)\d\d(?!\d)", cell) else "?" for cell in cells]
        )
    ]


def header_rating(headings: Sequence[str], options: ReaderOptions) -> float:
    """How much a line looks like the header of a table of texts, or of one about files."""
    short = [heading for heading in headings if 0 < len(heading) <= 100]
    has_date = (
        _first(short, options.date_column, "")
        or _first(short, None, _SURE_DATE)
        or any(map(_may_be_date, short))
    )
    if text_column(short, options):
        return 1 if has_date else 0.5
    if len(short) < 2:
        return 0
    if file_column(short, options):
        return 0.8 if has_date else 0.4
    if _first(short, options.date_column, _SURE_DATE) or _first(short, None, _AUTHOR):
        return 0.3
    return 0.2 if has_date else 0


def is_plain_header(cells: Sequence[str]) -> bool:
    """Whether a line of a `.txt` file is beyond doubt a table's header."""
    return bool(
        (_first(cells, None, _TEXT) or _first(cells, None, _FILE))
        and _first(cells, None, _SURE_DATE)
    )


def metadata_of(cells: Mapping[str, str], without: Iterable[str | None] = ()) -> dict[str, str]:
    """The filled cells by their headings in lower case, with `author` and `title` among them."""
    left_out = {"", *without}
    metadata = {
        heading.lower(): unicodedata.normalize("NFC", value)
        for heading, cell in cells.items()
        if heading not in left_out and (value := cell.strip())
    }
    for key, usual in (("author", _AUTHOR), ("title", _TITLE)):
        known = [heading for heading, cell in cells.items() if not is_blank(cell[:20])]
        metadata.pop(key, None)
        if heading := _first(known, None, usual):
            metadata[key] = unicodedata.normalize("NFC", cells[heading].strip())
    return metadata


def short_fields(fields: Mapping[str, str]) -> dict[str, str]:
    """Without summaries and the like, since metadata goes out with every quotation."""
    return {key: value for key, value in fields.items() if len(value) <= _MAX_FIELD_CHARACTERS}


def listed(headings: Iterable[str]) -> str:
    """Headings as a message lists them."""
    shown = [repr(heading[:40]) for heading in headings if heading]
    return ", ".join(shown[:_MAX_LISTED]) + (", ..." if len(shown) > _MAX_LISTED else "")


def _first(headings: Iterable[str], chosen: str | None, usual: str) -> str | None:
    return _first_of(tuple(headings), (column_name(chosen),) if chosen else _names(usual))


@lru_cache(16)
def _names(usual: str) -> tuple[str, ...]:
    return tuple(usual.split())


@lru_cache(256)
def _first_of(headings: tuple[str, ...], names: tuple[str, ...]) -> str | None:
    """A whole heading comes before the last part of a nested one, such as `meta.author`."""
    whole = {column_name(heading): heading for heading in reversed(headings)}
    nested = {
        column_name(last): heading
        for heading in reversed(headings)
        for outer, _, last in [heading.replace(":", ".").rpartition(".")]
        if outer
    }
    return next((by[name] for by in (whole, nested) for name in names if name in by), None)


@lru_cache(1024)
def _words(heading: str) -> frozenset[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)
    return frozenset(re.findall(r"[^\W\d_]+", spaced.lower()))


def _may_be_date(heading: str) -> bool:
    words = _words(heading)
    is_dated = words.intersection(_names(_DATE_WORDS)) or any(
        re.fullmatch(r"date(?:from|created|issued)|created(?:at|utc)|\w+(?:jahr|datum)", word)
        for word in words
    )
    return bool(is_dated) and _is_about_the_text(heading)


def _is_about_the_text(heading: str) -> bool:
    """Whether a date under this heading would be the text's, and not a birth's or a download's."""
    return _words(heading).isdisjoint(_names(_OTHER_WORDS))


def _holds_dates(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if not is_blank(cell)]
    return 2 * sum(years_if_any(cell) is not None for cell in filled) >= max(1, len(filled))
