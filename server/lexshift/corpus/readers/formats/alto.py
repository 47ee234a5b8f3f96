"""ALTO, in which libraries publish the OCR of a page."""

from collections.abc import Iterator

from lexshift.corpus.readers import markup
from lexshift.corpus.readers.file_format import Text, TextFormat, TextInput
from lexshift.corpus.readers.markup import Element, elements, name_of
from lexshift.corpus.readers.mets import mets_of, scanned_page


def _read(given: TextInput) -> Iterator[Text]:
    root = markup.parse_xml(given.file)
    # Running heads and page numbers lie in the margins, outside the print space.
    spaces = list(elements(root, "printspace")) or [root]
    blocks = (block for space in spaces for block in elements(space, "textblock"))
    yield scanned_page("\n\n".join(filter(None, map(_block_text, blocks))), given.companions)


def _block_text(block: Element) -> str:
    lines = ("".join(map(_piece, line)).strip() for line in elements(block, "textline"))
    return "\n".join(filter(None, lines))


def _piece(element: Element) -> str:
    """A word that is broken over two lines is given whole, where its first half stands."""
    name, whole = name_of(element), element.get("SUBS_CONTENT")
    if name == "hyp":
        before = element.getprevious()
        return "" if before is not None and before.get("SUBS_CONTENT") else "-"
    if name != "string" or (whole and element.get("SUBS_TYPE") == "HypPart2"):
        return ""
    is_first_half = whole and element.get("SUBS_TYPE") == "HypPart1"
    return f" {whole if is_first_half else element.get('CONTENT', '')}"


FORMAT = TextFormat(
    suffixes=(".alto",),
    recognise=lambda file, head: markup.root_name(head) == "alto",
    read=_read,
    companions=mets_of,
)
