"""TEI, as ELTeC, the Deutsches Textarchiv and the Text Creation Partnership write it."""

import re
from collections.abc import Iterator

from lexshift.corpus.readers import markup
from lexshift.corpus.readers.file_format import Text, TextFormat, TextInput
from lexshift.corpus.readers.markup import GLUE, JOIN, LINE, PARAGRAPH, Element, name_of
from lexshift.corpus.readers.tei_header import header_dating, header_fields
from lexshift.text.errors import InputError

_DOCUMENTS = ("tei", "tei.2", "ets")
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_BLOCKS = frozenset(
    """p ab head lg sp u item cell row div div1 div2 div3 div4 front body back text stage opener
    closer salute signed dateline byline trailer argument epigraph titlepart docimprint docauthor
    castitem figure postscript""".split()  # noqa: SIM905
)
# The editors' words, and the author's that are not part of the running text.
_LEFT_OUT = frozenset(
    """teiheader note fw speaker del surplus figdesc desc index formula metamark certainty
    linkgrp spangrp interpgrp""".split()  # noqa: SIM905
)
_LEFT_OUT_DIVISIONS = ("notes", "footnotes", "contents", "table_of_contents", "editorial")
# Of the readings in a choice, the first of these that it has.
_READINGS = ("corr", "reg", "expan", "lem", "add", "rdg")
_BREAKS = ("lb", "pb", "cb")


def _read(given: TextInput) -> Iterator[Text]:
    root = markup.parse_xml(given.file)
    documents = [root] if name_of(root) in _DOCUMENTS else list(markup.elements(root, *_DOCUMENTS))
    if not documents:
        raise InputError("a TEI corpus header, whose texts are in other files")
    for number, document in enumerate(documents, start=1):
        header = next(markup.elements(document, "teiheader", "header"), None)
        parts = [part for part in document if name_of(part) in ("text", "eebo", "sourcedoc")]
        yield Text(
            _text(parts[0]) if parts else "",
            id="" if document is root else document.get(_XML_ID) or f"text {number}",
            fields=header_fields(header) if header is not None else {},
            dating=header_dating(document, header),
        )


def _text(element: Element) -> str:
    try:
        text = markup.running_text(element, _BLOCKS, _stand_in)
    except RecursionError:
        raise InputError("its lines, words or readings are nested too deep") from None
    return text.replace("∣", "")  # the TCP's older sign for a word that runs over a line


def _stand_in(name: str, element: Element) -> str | None:
    if name in _BREAKS:
        return JOIN if element.get("break") == "no" or element.get("type") == "inWord" else LINE
    if name in _LEFT_OUT or (name == "div" and element.get("type") in _LEFT_OUT_DIVISIONS):
        return ""
    if name in ("choice", "app", "subst"):
        return _reading(element)
    if name == "g" and "EOL" in element.get("ref", ""):
        return JOIN
    if name == "gap":
        # A dot keeps the parts of a damaged word from passing for another word.
        return (
            "•"
            if re.search("letter|char", element.get("extent", element.get("unit", "")))
            else " … "
        )
    if name == "space":
        return " "
    if name in ("l", "line"):
        return f"{LINE}{_inner_text(element)}{LINE}"
    if name in ("w", "pc"):
        return _token(element)
    if name == "head" and _is_all_supplied(element):
        return PARAGRAPH
    return None


def _inner_text(element: Element) -> str:
    """The text of an element that `_stand_in` has taken over."""
    return markup.marked_text(
        element, _BLOCKS, lambda name, inner: None if inner is element else _stand_in(name, inner)
    )


def _reading(choice: Element) -> str:
    readings = {name_of(each): each for each in reversed(choice)}
    chosen = next((readings[name] for name in _READINGS if name in readings), None)
    if chosen is None and len(choice) == 0:
        return choice.text or ""
    return _inner_text(choice[0] if chosen is None else chosen).strip()


def _token(token: Element) -> str:
    """Tokenised texts often have a line for each token, or no space between them at all."""
    join, following = token.get("join"), token.getnext()
    is_between_words = following is not None and name_of(token) == name_of(following) == "w"
    before = GLUE if join in ("left", "both") else ""
    after = GLUE if join in ("right", "both") else " " * is_between_words
    return f"{before}{_inner_text(token)}{after}"


def _is_all_supplied(head: Element) -> bool:
    """A heading that the editors made up."""
    own = [head.text, *(child.tail for child in head)]
    supplied = len(head) > 0 and all(name_of(child) == "supplied" for child in head)
    return supplied and not any(text and text.strip() for text in own)


FORMAT = TextFormat(
    suffixes=(".tei",),
    recognise=lambda file, head: markup.root_name(head) in (*_DOCUMENTS, "teicorpus"),
    read=_read,
)
