"""PAGE XML, in which Transkribus, eScriptorium and OCR-D save the transcript of a page."""

import re
from collections.abc import Iterator

from lexshift.corpus.readers import markup
from lexshift.corpus.readers.file_format import Text, TextFormat, TextInput
from lexshift.corpus.readers.markup import Element, elements, name_of
from lexshift.corpus.readers.mets import mets_of, scanned_page

_NOT_RUNNING_TEXT = re.compile(
    r"\b(?:header|footer|page-number|catch-word|signature-mark|marginalia|footnote)\b"
)


def _read(given: TextInput) -> Iterator[Text]:
    root = markup.parse_xml(given.file)
    listed = sorted(elements(root, "regionrefindexed"), key=_position)
    order = {each.get("regionRef"): place for place, each in enumerate(listed)}
    regions = sorted(
        elements(root, "textregion"), key=lambda each: order.get(each.get("id"), len(order))
    )
    texts = (
        _text(region)
        for region in regions
        if not _NOT_RUNNING_TEXT.search(f"{region.get('type')} {region.get('custom')}")
    )
    yield scanned_page("\n\n".join(filter(None, texts)), given.companions)


def _position(reference: Element) -> list[int]:
    """Groups of regions may be nested, each with an index of its own."""
    indexes = (each.get("index", "") for each in (reference, *reference.iterancestors()))
    return [int(index[:9]) for index in indexes if index.isdecimal()][::-1]


def _text(element: Element) -> str:
    """A region, its lines and their words may each repeat the text. Lines are kept best."""
    children = {
        name: [each for each in element if name_of(each) == name]
        for name in ("textline", "textequiv", "word")
    }
    if lines := "\n".join(filter(None, map(_text, children["textline"]))):
        return lines
    if children["textequiv"]:
        best = min(children["textequiv"], key=_position)
        if text := next((each.text for each in elements(best, "unicode")), None):
            return text.strip()
    return " ".join(filter(None, map(_text, children["word"])))


FORMAT = TextFormat(
    recognise=lambda file, head: markup.root_name(head) == "pcgts", read=_read, companions=mets_of
)
