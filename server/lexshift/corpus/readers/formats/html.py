"""Web pages, and the HTML that strays into plain text and tables."""

import html
import re
from collections.abc import Iterator
from html.entities import html5

from lxml import etree

from lexshift.corpus.readers import limits, markup
from lexshift.corpus.readers.dates import years_if_any
from lexshift.corpus.readers.file_format import Dating, Text, TextFormat, TextInput
from lexshift.corpus.readers.files import SourceFile
from lexshift.corpus.readers.gutenberg import without_boilerplate
from lexshift.corpus.readers.markup import LINE, PARAGRAPH, Element
from lexshift.text.errors import InputError

_BLOCK_NAMES = """p div h1 h2 h3 h4 h5 h6 li ul ol dl dt dd table tr td th caption blockquote
    section article main header figure figcaption address center hr body"""
_BLOCKS = frozenset(_BLOCK_NAMES.split())
_LEFT_OUT = {"head", "script", "style", "noscript", "template", "svg", "nav", "aside", "footer"}
_LEFT_OUT |= {"button", "select", "iframe", "rt", "rp"}
_LEFT_OUT_KINDS = re.compile(r"\b(?:pagenum|pagebreak|noteref|fnanchor|footnotes?|navigation)\b")
_PUBLISHED = (
    "article:published_time",
    "datepublished",
    "citation_publication_date",
    "citation_date",
)

_INLINE_NAMES = "a b i u em strong span font sup sub small big br img"
_STRAY_TAG = re.compile(
    rf"<(?:/?({'|'.join(sorted(_BLOCKS))}|{_INLINE_NAMES.replace(' ', '|')})"
    r"(?:\s+[\w:-]+\s*=[^<>]{0,2000})?\s*/?)>",
    re.IGNORECASE,
)
_HIDDEN_PART = re.compile(r"<(script|style)\b[^<]*+</\1>|<!--[^<>]*>", re.IGNORECASE)
_BEGINS_WITH_A_TAG = re.compile(r"\s*<(?:[a-z!]|\?xml)", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});")


def _read(given: TextInput) -> Iterator[Text]:
    root = parse_html(given.file.text(limits.MAX_TREE_BYTES))
    about = {
        (each.get("name") or each.get("property") or each.get("itemprop") or "").lower(): value
        for each in root.iter("meta", "time")
        if (value := each.get("content") or each.get("datetime"))
    }
    fields = {
        "title": markup.one_line(root.find("head/title")),
        "author": about.get("author") or about.get("dc.creator", ""),
    }
    years = next(filter(None, (years_if_any(about.get(name, "")) for name in _PUBLISHED)), None)
    dating = Dating(years, "HTML header", is_sure=False) if years else None
    yield without_boilerplate(Text(page_text(root), fields=fields, dating=dating))


def parse_html(content: str) -> Element:
    """The tree of a page, mended as a browser would mend it."""
    # Tags that are never closed make old pages very deep.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    content = re.sub("[\0-\x08]", " ", content)  # these would pass for the marks of `markup`
    root = etree.fromstring(content.encode(errors="replace") or b" ", parser)
    for error in parser.error_log.filter_from_fatals():
        raise InputError(f"cannot be read as HTML: {markup.parser_message(error.message)}")
    return etree.Element("html") if root is None else root


def page_text(root: Element) -> str:
    """What a reader of the page sees, without its menus, footers and notes."""
    main = root.findall(".//main")
    return markup.running_text(main[0] if len(main) == 1 else root, _BLOCKS, _stand_in)


def without_markup(text: str) -> str:
    """Plain text without HTML's tags and entities. A `<` or `&` that begins none of them stays."""
    if "<" in text and _STRAY_TAG.search(text):
        is_all_html = _BEGINS_WITH_A_TAG.match(text) and re.search(r"</\w+>\s*$", text[-100:])
        if is_all_html and len(text) <= limits.MAX_TREE_BYTES:
            return page_text(parse_html(text))
        text = _STRAY_TAG.sub(_in_place_of_tag, _HIDDEN_PART.sub("", text)).strip()
    return _ENTITY.sub(_character, text) if "&" in text else text


def _in_place_of_tag(tag: re.Match[str]) -> str:
    name = tag[1].lower()
    return "\n\n" if name in _BLOCKS else "\n" if name == "br" else ""


def _character(entity: re.Match[str]) -> str:
    # `html.unescape` would read the beginning of "&notes;" as "&not".
    if entity[0][1] == "#":
        return html.unescape(entity[0])
    return html5.get(entity[0][1:], entity[0])


def _stand_in(name: str, element: Element) -> str | None:
    if name == "br":
        return LINE if element.tail and element.tail.strip() else _break_before(element)
    if name in _LEFT_OUT or element.get("hidden") is not None:
        return ""
    if _LEFT_OUT_KINDS.search(
        " ".join(element.get(key, "") for key in ("class", "role", "epub:type"))
    ):
        return "" if name != "body" else None
    if name == "pre":
        text = re.sub(r"\n\s*\n", PARAGRAPH, "".join(map(str, element.itertext())))
        return PARAGRAPH + text.replace("\n", LINE) + PARAGRAPH
    return None


def _break_before(line_break: Element) -> str:
    """Two line breaks in a row end a paragraph."""
    following = line_break.getnext()
    return PARAGRAPH if following is not None and following.tag == "br" else LINE


def _recognise(file: SourceFile, head: str) -> bool:
    return markup.root_name(head) in ("html", "body") or head[:14].lower() == "<!doctype html"


FORMAT = TextFormat(suffixes=(".html", ".htm", ".xhtml"), recognise=_recognise, read=_read)
