"""Finds what many pages or files print around their text: headers, labels and running heads.

Each document offers the stretches that look like such lines. Those that recur are boilerplate.
"""

import hashlib
import re
from collections import deque
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from lexshift.corpus.index.schema import STRETCH

_REPEATS = 3
# So many sentences at a document's head, and at its foot, are its edges.
_HEAD = 10
_FOOT = 3
_LONGEST_LINE = 120
# A first or last sentence with a number may be a formula, if it stands out in a text so long.
_SENTENCES_AROUND_A_FORMULA = 8

_NUMBER = re.compile(r"\d|\b[IVXLC]{2,7}\b")
_DIGIT = re.compile(r"\d")
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_TWO_WORDS = regex.compile(r"\P{L}*+\p{L}++\P{L}++\p{L}++")
_ROMAN_NUMBER = re.compile(r"\b[IVXLC]{1,7}\b")
_CLOSED = re.compile(r"[.!?…。！？؟।,;][\"'”’»«“)\]]*\Z")
_LABEL = regex.compile(r"\p{Lu}[\p{L}-]*+(?: [\p{L}-]++){0,3}:(?=\s|\Z)")
# A header's fields are written in more ways: "title: ", "Titre : ", "# Title = ", "**Title:** ".
_FIELD = regex.compile(
    r"[#%*_\[(< ]*+\p{L}[\p{L}\p{M}_-]*+(?: [\p{L}\p{M}-]++){0,3}[*_]*+"
    r"(?:[ \u00a0\u202f]?:[*_]*+\s|：| ?=|\t)"
)
_LINES_AFTER_A_HEADER = 2  # so many in a row without a field end it
# Where line breaks were lost, a running head is still a page number beside words in capitals.
_CAPITALS = r"\p{Lu}{2,}+(?: \p{Lu}++\b){1,12}"
_INLINE_HEAD = regex.compile(rf"\b\d{{1,4}}\]? {_CAPITALS}|\b{_CAPITALS}\.? \[?\d{{1,4}}\b")
_INLINE_TITLE = regex.compile(r"(?:\p{Lu}\p{L}*+\.? ){1,6}#?\d++ (?=\p{Lu})")
_INLINE_LABEL = regex.compile(r"(?<= )\p{Lu}\p{L}*+(?: \p{Lu}\p{L}*+)?:(?= )")

_Stretch = tuple[int, int, int, int, int]  # the fields of STRETCH


class Stretches:
    """Collects the stretches of one document, a sentence at a time."""

    def __init__(self) -> None:
        self._labels: set[_Stretch] = set()
        self._lines: set[_Stretch] = set()
        self._header: set[_Stretch] = set()
        self._lines_since_a_field = 0
        self._first = ""
        self._foot: deque[str] = deque(maxlen=_FOOT)
        self._count = self._numbered = 0
        self._has_punctuation = False

    def add(self, sentence: str) -> None:
        """Take the document's next sentence."""
        has_digit = bool(_DIGIT.search(sentence))
        if has_digit or "\n" in sentence or ":" in sentence or not sentence.endswith("."):
            self._read(self._count, sentence, is_edge=self._count < _HEAD)
        if self._count < _HEAD:
            self._read_header(sentence)
        self._has_punctuation = self._has_punctuation or _is_closed(sentence)
        self._first = self._first or sentence
        self._foot.append(sentence)
        self._count += 1
        self._numbered += has_digit

    def finish(self) -> bytes:
        """An array of STRETCH."""
        for number, sentence in enumerate(self._foot, start=self._count - len(self._foot)):
            if number >= _HEAD:
                self._read(number, sentence, is_edge=True)
        if self._count >= _SENTENCES_AROUND_A_FORMULA and 2 * self._numbered < self._count:
            for number, sentence in ((0, self._first), (self._count - 1, self._foot[-1])):
                if len(sentence) <= _LONGEST_LINE and _DIGIT.search(sentence):
                    self._lines.add(_stretch(number, 0, sentence))
        # In a text with no punctuation, a line without a stop is an ordinary sentence.
        found = self._labels | self._lines if self._has_punctuation else self._labels
        if self._lines_since_a_field >= _LINES_AFTER_A_HEADER:  # or no text followed it
            found = found | self._header
        return np.array(sorted(found), STRETCH).tobytes() if found else b""

    def _read(self, number: int, sentence: str, is_edge: bool) -> None:
        lines, end, follows_heading = sentence.split("\n"), -1, True
        for place, padded in enumerate(lines):
            start, end = end + 1, end + 1 + len(padded)
            line = padded.strip()
            if not line or line[0].islower():
                follows_heading = False
                continue
            start += padded.index(line)
            is_heading = len(line) <= _LONGEST_LINE and _is_heading(line, place, lines, is_edge)
            if is_heading and _WORD.search(line):
                self._lines.add(_stretch(number, start, line))
            label = _LABEL.match(line) if follows_heading else None
            if label and (_has_capitals(label[0]) or (is_edge and is_heading)):
                self._labels.update(_field(number, start, line, label.end(), is_edge, is_heading))
                is_heading = True
            elif is_edge and is_heading and _DIGIT.search(line) and (two := _TWO_WORDS.match(line)):
                # "For release May 3" has no colon, but its first words serve as a label.
                self._lines.update(_field(number, start, line, two.end(), True, True))
            follows_heading = is_heading
        self._read_inline(number, sentence)

    def _read_header(self, sentence: str) -> None:
        start = 0
        for line in sentence.split("\n"):
            if self._lines_since_a_field >= _LINES_AFTER_A_HEADER:
                return
            if len(line) <= _LONGEST_LINE and (field := _FIELD.match(line)):
                self._lines_since_a_field = 0
                if not _LABEL.match(line.strip()):  # which is read wherever it stands
                    self._header.update(_field(self._count, start, line, field.end(), True, True))
            elif _WORD.search(line):
                self._lines_since_a_field += 1
            start += len(line) + 1

    def _read_inline(self, number: int, sentence: str) -> None:
        if _DIGIT.search(sentence) and not sentence.isupper():
            for head in _INLINE_HEAD.finditer(sentence):
                self._lines.add(_stretch(number, head.start(), head[0]))
        if number == 0 and (title := _INLINE_TITLE.match(sentence)):
            self._lines.add(_stretch(number, 0, title[0]))
        if number == 0 and _LABEL.match(sentence):
            for label in _INLINE_LABEL.finditer(sentence, 0, 2 * _LONGEST_LINE):
                rest = sentence[label.start() :].partition("\n")[0]
                self._labels.update(_field(0, label.start(), rest, len(label[0]), True, False))


def recurring(stretches: NDArray[Any]) -> NDArray[np.bool_]:
    """Which stretches of a whole corpus are boilerplate."""
    keys, kinds, counts = np.unique(stretches["key"], return_inverse=True, return_counts=True)
    family_counts = counts[np.searchsorted(keys, stretches["family"])]
    return np.asarray((counts[kinds] >= _REPEATS) & (2 * counts[kinds] >= family_counts))


def _is_heading(line: str, place: int, lines: list[str], is_edge: bool) -> bool:
    """Whether a line stands by itself, and is not just where wrapped prose happened to break."""
    is_first, is_last = place == 0, place == len(lines) - 1
    if is_first and is_last:
        return not _is_closed(line) and (":" in line or bool(_NUMBER.search(line)))
    if not is_first and not is_last:
        return True
    neighbour = lines[1 if is_first else -2].strip()
    if line.isupper() and not neighbour.isupper() and " " in line:
        return True
    if _is_closed(line):
        return False
    has_page_number = line[0].isdigit() or line[-1].isdigit()
    return is_last or (not neighbour[:1].islower() and (is_edge or has_page_number))


def _field(
    number: int, start: int, line: str, label_end: int, is_edge: bool, is_heading: bool
) -> list[_Stretch]:
    """A line's label and, at a document's edge, each word after it.

    Such a word is boilerplate if half of the lines with that label have it, as "EBook" is in
    "Release Date: May, 2004 [EBook #5017]". Where the line runs on into the text, the word must
    also keep its place.
    """
    label = _stretch(number, start, line[:label_end], kind="label")
    family = label[-1]
    words = _WORD.finditer(line, label_end, _LONGEST_LINE) if is_edge else ()
    stretches = [label]
    for place, word in enumerate(words):
        key = _hash(f"{family} {word[0].lower()} {'' if is_heading else place}")
        stretches.append((number, start + word.start(), start + word.end(), key, family))
    return stretches


def _stretch(number: int, start: int, text: str, kind: str = "line") -> _Stretch:
    """Stretches have the same key if they differ only in numbers, punctuation and letter case."""
    key = _hash(" ".join([kind, *_WORD.findall(_ROMAN_NUMBER.sub("", text).lower())]))
    return number, start, start + len(text), key, key


def _has_capitals(label: str) -> bool:
    return all(word[0].isupper() for word in label.split())


def _is_closed(line: str) -> bool:
    return bool(_CLOSED.search(line[-4:]))


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
