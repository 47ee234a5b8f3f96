"""What the readers of XML and HTML share: safe parsing, and the running text of a tree."""

import html.entities
import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache

from lxml import etree

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.files import SourceFile
from lexshift.text.errors import InputError

Element = etree._Element
StandIn = Callable[[str, Element], str | None]

# Marks that stand in the text until its spaces are settled. XML cannot hold these characters.
PARAGRAPH = "\x01"
LINE = "\x02"
JOIN = "\x03"  # the word goes on after a break in the line or the page
GLUE = "\x04"  # no space stands here

_JOINED = re.compile(rf"(?:[-‐⸗=¬\xad]?[ {LINE}]{{0,8}}{JOIN}|[¬\xad] ?{LINE})[ {LINE}{JOIN}]*")
_PARAGRAPHS = re.compile(rf"{PARAGRAPH}[ {LINE}{PARAGRAPH}]*")
_LINES = re.compile(rf"{LINE}[ {LINE}]*")
_PROLOGUE = r"(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>\s*)*+"
_ROOT = re.compile(rf"{_PROLOGUE}<(?:[\w.-]+:)?([\w.-]+)", re.DOTALL | re.IGNORECASE)


def root_name(head: str) -> str:
    """The first element's name in lower case, or an empty string if `head` is no markup."""
    return root[1].lower() if (root := _ROOT.match(head)) else ""


def parse_xml(file: SourceFile) -> Element:
    """The file's tree. No entity is expanded, and nothing is fetched from a disk or a network."""
    content = file.read(limits.MAX_TREE_BYTES).lstrip(b" \t\r\n")
    try:
        parser = etree.XMLParser(
            resolve_entities=False,
            no_network=True,
            load_dtd=False,
            remove_comments=True,
            remove_pis=True,
            collect_ids=False,
            # The user's choice is for files that do not name their own.
            encoding=None if b" encoding=" in content[:60] else file.encoding,
        )
        return etree.fromstring(content, parser)
    except (etree.XMLSyntaxError, LookupError) as error:
        if getattr(error, "code", None) == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from error
        raise InputError(f"cannot be read as XML: {parser_message(error)}") from error


def parser_message(error: object) -> str:
    """What libxml2 says, on one line, without its advice to programmers."""
    message = re.sub(
        r",? (?:use|try|see) (?:XML_PARSE|xmlCtxt)\w+(?: option)?\.?| \(<string>.*", "", str(error)
    )
    return " ".join(message.split())[:200]


@lru_cache(1024)
def _local_name(tag: str) -> str:
    return tag.rpartition("}")[2].lower()


def name_of(element: Element) -> str:
    """An element's name in lower case, without its namespace."""
    return _local_name(element.tag) if isinstance(element.tag, str) else ""


def elements(parent: Element, *names: str) -> Iterator[Element]:
    """The elements of these names at any depth, in the order of the file."""
    return (element for element in parent.iter() if name_of(element) in names)


def first(parent: Element, *path: str) -> Element | None:
    """The first element at the end of `path`, whose steps may skip levels."""
    if not path:
        return parent
    found = (first(element, *path[1:]) for element in elements(parent, path[0]))
    return next((element for element in found if element is not None), None)


def one_line(element: Element | None) -> str:
    """All the text of a small element, such as a title."""
    return "" if element is None else " ".join(running_text(element, (), lambda *_: None).split())


def running_text(root: Element, blocks: Collection[str], stand_in: StandIn) -> str:
    """The text under `root`, with an empty line around each element that `blocks` names.

    `stand_in` is given each element with its name. It returns what to put in the element's place,
    which may be nothing or one of this module's marks, or None to have the element read.
    """
    text = " ".join(marked_text(root, blocks, stand_in).split())
    if GLUE in text:
        text = re.sub(rf" ?{GLUE}[ {GLUE}]*", "", text)
    if JOIN in text or "¬" in text or "\xad" in text:
        text = _JOINED.sub("", text)
    text = _LINES.sub("\n", _PARAGRAPHS.sub("\n\n", text))
    return re.sub(r"\n\n\n+", "\n\n", text.replace(" \n", "\n")).strip()


def marked_text(root: Element, blocks: Collection[str], stand_in: StandIn) -> str:
    """As `running_text`, but with the marks still in it, to be part of a longer text."""
    pieces: list[str] = []
    # An element on the stack is still to be read, and a string follows what lies above it.
    stack: list[Element | str] = [root]
    while stack:
        element = stack.pop()
        if isinstance(element, str):
            pieces.append(element)
            continue
        name = name_of(element)
        tail = "" if element is root else element.tail or ""
        replacement = stand_in(name, element) if name else _entity_text(element)
        if replacement is not None:
            pieces += (replacement, tail)
            continue
        edge = PARAGRAPH if name in blocks else ""
        pieces += (edge, element.text or "")
        stack.append(edge + tail)
        stack += reversed(element)
    return "".join(pieces)


def _entity_text(node: Element) -> str:
    """Entities that name a character, such as `&eacute;`, need no DTD. Others are refused."""
    if not isinstance(node, etree._Entity):
        return ""
    if character := html.entities.html5.get(f"{node.name};"):
        return character
    raise InputError(
        f"it uses the entity {node.text}, and we expand none; run xmllint --noent on it"
    )
