"""Takes Project Gutenberg's header and licence off a book, whatever format it came in."""

import re
from dataclasses import replace

from lexshift.corpus.readers.file_format import Text

_HEADER_WITHIN = 30_000
_START = re.compile(
    r"\*{3} ?START OF (?:THE|THIS)[^*]{0,40}?PROJECT GUTENBERG[^*]{0,400}\*{3}"
    r"|\*END\*? ?THE SMALL PRINT![^\n]*(?:\n[^\n*]{0,100}\*END\*)?",
    re.IGNORECASE,
)
_END = re.compile(
    r"^[ *]*(?:END OF (?:THE |THIS )?(?:COPYRIGHTED )?PROJECT GUTENBERG|START: FULL LICENSE"
    r"|THE FULL PROJECT GUTENBERG\S* LICENSE)",
    re.IGNORECASE | re.MULTILINE,
)
_CREDIT = re.compile(
    r"\s*(?:Produced by|E-?text prepared by|This e-?(?:book|text) was (?:produced|prepared)"
    r"|Transcribed from)(?:[^\r\n]|\r?\n(?![ \t]*\r?\n)){0,600}(?=\r?\n[ \t]*\r?\n)",
    re.IGNORECASE,
)
_FIELD = re.compile(r"^(Title|Author) ?: *([^\r\n]+)", re.MULTILINE)
_NUMBER = re.compile(r"\[E-?(?:Book|text) #(\d{1,9})\]|GUTENBERG EBOOK (\d{1,9}) \*", re.IGNORECASE)


def without_boilerplate(text: Text) -> Text:
    """The book alone, with the title and author from its header. Other texts are unchanged."""
    content = text.content
    edges = content[:_HEADER_WITHIN] + content[-_HEADER_WITHIN:]
    if "gutenberg" not in edges.lower():
        return text
    start = _START.search(content, 0, _HEADER_WITHIN)
    begin = start.end() if start else 0
    header = content[:begin]
    if start and (credit := _CREDIT.match(content, begin)):
        begin = credit.end()
    end = _END.search(content, begin)
    if not start and not end:
        return text
    number = _NUMBER.search(header)
    return replace(
        text,
        content=content[begin : end.start() if end else None].strip(),
        fields={key.lower(): value for key, value in _FIELD.findall(header)} | {**text.fields},
        dating=None,  # a date in its header is that of the e-book
        catalogue_number=int(number[1] or number[2]) if number else None,
    )
