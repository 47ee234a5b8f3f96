"""PDF files that have a text layer."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.extras import formats_extra
from lexshift.corpus.readers.file_format import Text, TextFormat, TextInput
from lexshift.corpus.readers.gutenberg import without_boilerplate
from lexshift.text.errors import InputError

# PDFium puts one of these in place of a hyphen at the end of a line, and joins the lines.
_LINE_END_HYPHEN = re.compile("[\x02\ufffe](?:\r?\n)?")
_UNMAPPED = re.compile("[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
# A first or last line is a running head if so many pages have it, whatever its numbers.
_RUNNING_HEAD_PAGES = 3


def _read(given: TextInput) -> Iterator[Text]:
    # Its properties are those of the scan or the typesetting, so they give no author or date.
    with formats_extra("PDF"):
        import pypdfium2

    pages = []
    try:
        with closing(pypdfium2.PdfDocument(given.file.read(limits.MAX_WHOLE_BYTES))) as document:
            for page in document:
                with closing(page), closing(page.get_textpage()) as layer:
                    text = _LINE_END_HYPHEN.sub("-\n", layer.get_text_range())
                pages.append([line.strip() for line in text.splitlines() if line.strip()])
    except pypdfium2.PdfiumError as error:
        raise InputError("a damaged PDF, or one that needs a password") from error
    content = "\n".join(_without_running_heads(pages))
    if not content:
        raise InputError("a PDF without a text layer; run OCR on it first")
    if 5 * len(_UNMAPPED.findall(content)) > len(content):
        raise InputError("a PDF whose fonts do not say what their letters are; run OCR on it")
    yield without_boilerplate(Text(content))


def _without_running_heads(pages: list[list[str]]) -> Iterator[str]:
    def wording(line: str) -> str:
        return re.sub(r"[\d\W]+", "", line)

    edges = Counter(each for lines in pages for each in set(map(wording, lines[:1] + lines[-1:])))
    for lines in pages:
        for place, line in enumerate(lines):
            is_at_an_edge = len(lines) > 1 and place in (0, len(lines) - 1)
            if not (
                is_at_an_edge and (edges[wording(line)] >= _RUNNING_HEAD_PAGES or line.isdigit())
            ):
                yield line


FORMAT = TextFormat(suffixes=(".pdf",), read=_read, max_bytes=limits.MAX_WHOLE_BYTES)
