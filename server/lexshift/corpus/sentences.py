"""Splits a document into sentences, in their original spelling."""

import re
from collections.abc import Iterator

import simplemma

# Text without punctuation (OCR, transcripts) is cut at spaces into pieces of about this length.
_MAX_SENTENCE_CHARACTERS = 2000
_PIECE = re.compile(
    rf"\S.{{0,{_MAX_SENTENCE_CHARACTERS}}}(?=\s|\Z)|\S{{1,{_MAX_SENTENCE_CHARACTERS}}}", re.DOTALL
)


def split_sentences(text: str, language: str) -> Iterator[str]:
    """A single line break does not end a sentence; an empty line does."""
    for sentence in simplemma.split_sentences(re.sub(r"\r\n?", "\n", text), language):
        yield from _PIECE.findall(sentence)
