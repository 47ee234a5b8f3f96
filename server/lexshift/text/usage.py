"""A word in its text, and the plain spelling in which a model reads it."""

import re
import unicodedata
from dataclasses import dataclass

import regex

from lexshift.text.errors import InputError

# A usage is a sentence or a passage; this is about thirty printed pages.
MAX_TEXT_CHARACTERS = 100_000

# Soft hyphens (with the line break that they allow), zero-width marks and control codes. U+200C
# stays: it separates morphemes in Persian.
_INVISIBLE = regex.compile(r"\u00ad\s*\n\s*|[[\p{Cf}\p{Cc}]--[\s\u200c]]", regex.V1)
# How print and OCR break a word at a line's end. The sign ¬ has no other use inside a word, so it
# counts even where the lines have since been joined.
WORD_BREAK = r"[-\u2010⸗=][ \t\r]*+\n\s*+|¬\s*+"
_LINE_END_HYPHEN = re.compile(rf"(?<=[\w\u0300-\u036f])(?:{WORD_BREAK})(?=\w)")
_WORD_EDGE = regex.compile(r"[^\s\p{P}\p{Cf}\p{Cc}\p{M}]")
_MARKS = regex.compile(r"\p{M}*")


@dataclass(frozen=True)
class Usage:
    """`text[start:end]` is the word. Usages of one `document` are not independent evidence."""

    text: str
    start: int
    end: int
    document: str | None = None


def plain_spelling(text: str) -> str:
    """Undo typography: ligatures, the long s, decomposed accents, invisible marks, line breaks."""
    visible = text if text.isprintable() else _INVISIBLE.sub("", text)
    return " ".join(unicodedata.normalize("NFKC", visible).split())


def plain_word(word: str) -> str:
    """The plain spelling of a single word, which may have been broken over two lines."""
    return plain_spelling(word if word.isalpha() else _LINE_END_HYPHEN.sub("", word))


def check_length(text: str) -> None:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"text has {len(text):,} characters, over the limit of {MAX_TEXT_CHARACTERS:,}; "
            "send the passage around the word"
        )


def word_span(text: str, start: int, end: int) -> tuple[int, int]:
    """Check a span, and fit it to the word: without edge punctuation, with its last accent.

    Each error starts with the name of the field at fault.
    """
    check_length(text)
    if start < 0:
        raise InputError(f"start ({start}) is negative")
    if end <= start:
        raise InputError(f"end ({end}) must be greater than start ({start})")
    if end > len(text):
        raise InputError(
            f"end ({end}) is past the end of the text ({len(text)} characters); "
            "offsets count code points, not bytes or UTF-16 units"
        )
    if not text[start:end].isalpha():
        start, end = _without_edge_punctuation(text, start, end)
    accents = _MARKS.match(text, end)
    return start, accents.end() if accents else end


def _without_edge_punctuation(text: str, start: int, end: int) -> tuple[int, int]:
    if not plain_spelling(text[start:end]).strip("\u200c "):
        raise InputError(f"start and end ({start}:{end}) mark only blank or invisible characters")
    letters = [match.start() for match in _WORD_EDGE.finditer(text, start, end)]
    return (letters[0], letters[-1] + 1) if letters else (start, end)
