"""Splits a document into sentences, in their original spelling."""

import re
from collections.abc import Iterator

import simplemma

from lexshift.corpus.words import has_lemmas

# Text without punctuation (OCR, transcripts) is cut at spaces into pieces of about this length.
_MAX_SENTENCE_CHARACTERS = 2000
_PIECE = re.compile(
    rf"\S.{{0,{_MAX_SENTENCE_CHARACTERS}}}(?=\s|\Z)|\S{{1,{_MAX_SENTENCE_CHARACTERS}}}", re.DOTALL
)
# A long text is split a block at a time, so that its sentences are never all in memory.
_BLOCK_CHARACTERS = 2**20
# Stops that need no space after them, or that the library does not know.
_OTHER_STOPS = re.compile(r"[。！？؟।]+[”’」』）]*+")


def split_sentences(text: str, language: str, one_per_line: bool = False) -> Iterator[str]:
    """A single line break does not end a sentence, unless `one_per_line`; an empty line does."""
    rules = language if has_lemmas(language) else "en"
    for block in _blocks(text):
        block = re.sub(r"\r\n?", "\n", block).replace("\0", " ")
        if one_per_line:
            sentences = block.split("\n")
        else:
            sentences = simplemma.split_sentences(_OTHER_STOPS.sub("\\g<0>\n\n", block), rules)
        for sentence in sentences:
            yield from _PIECE.findall(sentence.strip())


def _blocks(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _BLOCK_CHARACTERS:
        middle, end = start + _BLOCK_CHARACTERS // 2, start + _BLOCK_CHARACTERS
        for stop in ("\n\n", "\n\r\n", ".\n", ".\r", "\n", "。", ". ", " "):
            if (found := text.rfind(stop, middle, end)) >= 0:
                end = found + len(stop)
                break
        yield text[start:end]
        start = end
    yield text[start:]
