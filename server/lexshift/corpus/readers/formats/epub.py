"""EPUB books: their chapters in reading order."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.dates import years_if_any
from lexshift.corpus.readers.file_format import Dating, Text, TextFormat, TextInput
from lexshift.corpus.readers.files import open_package, package_part
from lexshift.corpus.readers.formats.html import page_text, parse_html
from lexshift.corpus.readers.gutenberg import without_boilerplate
from lexshift.corpus.readers.markup import Element, elements, first, one_line, parse_xml
from lexshift.text.errors import InputError


def _read(given: TextInput) -> Iterator[Text]:
    package = open_package(given.file, "EPUB")
    container = parse_xml(package_part(package, "META-INF/container.xml"))
    path = next((each.get("full-path", "") for each in elements(container, "rootfile")), "")
    book = parse_xml(package_part(package, path))
    chapters = []
    for href in dict.fromkeys(_reading_order(book)):
        name = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(href)))
        chapter = package_part(package, name)
        if not chapter.head().startswith("<"):
            raise InputError("its chapters are encrypted or damaged")
        chapters.append(page_text(parse_html(chapter.text(limits.MAX_TREE_BYTES))))
    fields = {"title": one_line(first(book, "title")), "author": one_line(first(book, "creator"))}
    content = "\n\n".join(filter(None, chapters))
    yield without_boilerplate(Text(content, fields=fields, dating=_first_publication(book)))


def _reading_order(book: Element) -> Iterator[str]:
    items = {item.get("id"): item for item in elements(book, "item")}
    for reference in elements(book, "itemref"):
        item = items.get(reference.get("idref"))
        is_page = item is not None and "html" in item.get("media-type", "html")
        if item is not None and is_page and "nav" not in item.get("properties", "").split():
            yield item.get("href", "")


def _first_publication(book: Element) -> Dating | None:
    """A date without this event is that of the e-book."""
    for date in elements(book, "date"):
        if "original-publication" in date.values() and (years := years_if_any(one_line(date))):
            return Dating(years, "EPUB header", is_sure=False)
    return None


FORMAT = TextFormat(suffixes=(".epub",), read=_read, max_bytes=limits.MAX_WHOLE_BYTES)
