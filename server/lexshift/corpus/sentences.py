"""Splits a document into sentences, in their original spelling."""

import re
from collections.abc import Iterable, Iterator

import regex
import simplemma

from lexshift.corpus.abbreviations import goes_on
from lexshift.corpus.readers.document import TaggedSentence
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
# The library reads "on May 16." as an ordinal number, which these languages do not write so.
_WITHOUT_ORDINAL_STOPS = (
    "bg",
    "ca",
    "el",
    "en",
    "es",
    "fr",
    "it",
    "nl",
    "pt",
    "ro",
    "ru",
    "sv",
    "uk",
)
_STOP_AFTER_A_NUMBER = regex.compile(r"(\.)(?<=\w[ -]#?\d{1,2}\.)\s+(?=\p{Lu})")
# The lines of a header, such as "Title: Message 7", have no stop, but are not part of what follows.
_HEADER_CHARACTERS = 2000
_HEADER_LINE = regex.compile(
    r"\p{Lu}\p{L}*(?:[ -]\p{L}+){0,2}: "
    r"(?:[^\n]{0,100} )?[^\s\p{Ll}]\S{0,40}(?<![-,¬⸗]) *\n(?!\p{Ll})"
)
_OPENING_MARKS = "([«»„“\"'"
_FIRST_WORD = re.compile(r"\w*\.?")
_BROKEN_WORD = re.compile(r"\w[-\u2010\u00ad¬⸗]\Z")
_END_CHARACTERS = 12


def split_sentences(text: str, language: str, one_per_line: bool = False) -> Iterator[str]:
    """A single line break does not end a sentence, unless `one_per_line`; an empty line does."""
    for number, block in enumerate(_blocks(text)):
        block = re.sub(r"\r\n?", "\n", block).replace("\0", " ")
        if one_per_line:
            sentences = block.split("\n")
        else:
            block = _OTHER_STOPS.sub("\\g<0>\n\n", block)
            if language in _WITHOUT_ORDINAL_STOPS:
                block = _STOP_AFTER_A_NUMBER.sub("\\1\n\n", block)
            sentences = _split_block(block if number else _with_header_apart(block), language)
        for sentence in filter(None, map(str.strip, sentences)):
            if len(sentence) <= _MAX_SENTENCE_CHARACTERS:
                yield sentence
            else:
                yield from _PIECE.findall(sentence)


def short_pieces(sentences: Iterable[TaggedSentence]) -> Iterator[TaggedSentence]:
    """A corpus's own sentences. One that is too long is cut as running text is."""
    for sentence in sentences:
        if len(sentence.text) <= _MAX_SENTENCE_CHARACTERS:
            yield sentence
            continue
        for piece in _PIECE.finditer(sentence.text):
            start, end = piece.span()
            tokens = [
                token._replace(start=token.start - start, end=min(token.end, end) - start)
                for token in sentence.tokens
                if start <= token.start < end
            ]
            yield TaggedSentence(piece[0], tokens)


def _with_header_apart(text: str) -> str:
    """Put an empty line after each header line at the head of a text."""
    lines = text[:_HEADER_CHARACTERS].split("\n")
    start, is_apart = 0, True
    for number, line in enumerate(lines[:-1]):
        if is_header := is_apart and bool(_HEADER_LINE.match(text, start)):
            lines[number] += "\n"
        is_apart = is_header or not line.strip()
        start += len(line) + 1
    return "\n".join(lines) + text[_HEADER_CHARACTERS:]


def _split_block(block: str, language: str) -> list[str]:
    """The library's sentences, joined again where it has cut one in two."""
    spans: list[list[int]] = []
    previous, end, quotes = "", 0, 0
    for piece in simplemma.split_sentences(block, language if has_lemmas(language) else "en"):
        start = block.index(piece, end)
        in_paragraph = bool(spans) and block.count("\n", end, start) < 2
        quotes = quotes if in_paragraph else 0
        # French and tokenised texts set a space before a closing quotation mark.
        closes = piece[0] in "»”" or (piece[0] == '"' and quotes % 2)
        is_closing = closes and not piece[1:2].strip()
        quotes += piece.count('"')
        end = start + len(piece)
        if in_paragraph and is_closing:
            spans[-1][1] = start + 1
            piece = piece[1:].lstrip()
            start, is_joined = end - len(piece), not piece or piece[0].islower() or piece[0] == ","
        elif in_paragraph:
            is_joined = _ends_in_abbreviation(previous[-_END_CHARACTERS:], piece, language)
        else:  # a word may be broken at the foot of a page
            is_joined = piece[0].islower() and bool(_BROKEN_WORD.search(previous[-2:]))
        if is_joined:
            spans[-1][1] = end
        else:
            spans.append([start, end])
        previous = piece
    return [block[start:end] for start, end in spans]


def _ends_in_abbreviation(ending: str, piece: str, language: str) -> bool:
    """Whether the stop that `ending` closes with is an abbreviation's, to which `piece` belongs."""
    if not ending.endswith("."):
        return False
    *before, word = ending[:-1].lower().split() or [""]
    following = _FIRST_WORD.match(piece[:_END_CHARACTERS].lower())
    assert following
    return goes_on("".join(before), word.lstrip(_OPENING_MARKS), following[0], language)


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
