"""Tells which columns of a vertical file hold the word, its lemma and its tags."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from lexshift.corpus.readers.tagged import Analysis

_UNKNOWN = {"", "_", "-", "--", "|", "<unknown>", "@card@", "@ord@"}
_TAG_NAMES = {"pos", "upos", "xpos", "tag", "msd", "cpos", "postag"}
_TAG = re.compile(r"[^\W\d_][^\s=]{0,19}")
_LEMMA_WITH_TAG = re.compile(r"(.+)-[a-z]")  # Sketch Engine's "lempos", such as plane-n


@dataclass(frozen=True)
class TokenColumns:
    """The places of a token's facts in its line, counted from 0."""

    word: int = 0
    lemma: int | None = None
    tags: Sequence[int] = ()
    lemma_has_tag: bool = False
    is_convincing: bool = True  # the lines look like a tagger's output

    @classmethod
    def named(cls, names: Sequence[str]) -> Self:
        """From the names that the file declares."""
        names = [name.rstrip("/").lower() for name in names]
        return cls(
            names.index("word") if "word" in names else 0,
            names.index("lemma") if "lemma" in names else None,
            [place for place, name in enumerate(names) if name in _TAG_NAMES],
        )

    @classmethod
    def guessed(cls, lines: Sequence[Sequence[str]]) -> Self:
        """From the first lines. A lemma mostly begins as its word does, and a tag does not."""
        # Some files number their tokens in the first column.
        word = int(bool(lines) and all(len(cells) > 1 and cells[0].isdigit() for cells in lines))
        lines = [cells for cells in lines if _cell(cells, word).isalpha()]
        places = range(word + 1, min(max(map(len, lines), default=0), 30))
        values = {place: [_cell(cells, place) for cells in lines] for place in places}
        initials = [cells[word][0].lower() for cells in lines]
        like_the_word = [
            place
            for place in places
            if _mostly([a[:1].lower() == b for a, b in zip(values[place], initials, strict=True)])
        ]

        def unlike_the_form(place: int) -> int:
            """A column of normalised or lower-case forms differs from them less than lemmas do."""
            pairs = zip(values[place], lines, strict=True)
            bare = ((_without_tag(value).lower(), cells[word].lower()) for value, cells in pairs)
            return sum(value != form and value.isalpha() for value, form in bare)

        lemma = max(like_the_word, key=unlike_the_form, default=None)
        tags = [
            place
            for place in places
            if place not in like_the_word and _mostly([_TAG.fullmatch(v) for v in values[place]])
        ]
        # Columns in lower case beside those are relations, genres and the like.
        capitalised = [at for at in tags if _mostly([value[:1].isupper() for value in values[at]])]
        has_tag = lemma is not None and _mostly(list(map(_LEMMA_WITH_TAG.fullmatch, values[lemma])))
        is_convincing = bool(tags) and (
            lemma is not None or any(_mostly([v.isupper() for v in values[at]]) for at in tags)
        )
        return cls(word, lemma, capitalised or tags[:1], has_tag, is_convincing)

    def form(self, cells: Sequence[str]) -> str:
        return _cell(cells, self.word)

    def analysis(self, cells: Sequence[str]) -> Analysis:
        lemma = "" if self.lemma is None else _cell(cells, self.lemma)
        lemma = _without_tag(lemma) if self.lemma_has_tag else lemma
        tags = dict.fromkeys(_cell(cells, place) for place in self.tags)
        return Analysis(
            None if lemma in _UNKNOWN else lemma, tuple(tag for tag in tags if tag not in _UNKNOWN)
        )


def _cell(cells: Sequence[str], place: int) -> str:
    """Korp writes a choice of values as |one|two|, and TreeTagger as one|two. We take the first."""
    cell = cells[place] if place < len(cells) else ""
    return (cell.strip("|").partition("|")[0] or cell) if "|" in cell and place else cell


def _without_tag(lemma: str) -> str:
    return match[1] if (match := _LEMMA_WITH_TAG.fullmatch(lemma)) else lemma


def _mostly(facts: Sequence[object]) -> bool:
    return 2 * sum(map(bool, facts)) > len(facts)
