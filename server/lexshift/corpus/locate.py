"""Finds a word in one text that a caller gives, by the same rules as in an index."""

from collections.abc import Collection, Sequence

import numpy as np
import regex

from lexshift.corpus.index.annotation import Annotator
from lexshift.corpus.index.lexicon import Column, Entry, Occurrences
from lexshift.corpus.index.search import Term, search, without_tag
from lexshift.corpus.words import NO_LANGUAGE, lemma_language
from lexshift.text.errors import InputError
from lexshift.text.tokens import Span


class _TextLexicon:
    """The lexicon of a single untagged text."""

    def __init__(self, text: str, language: str) -> None:
        self.language = language
        annotator = Annotator(language)
        self._words = annotator.plain([text])
        self._entries = list(annotator.entries.values())
        self._counts = np.bincount(self._words.entries, minlength=annotator.next_id).tolist()

    def having(self, column: Column, values: Collection[str]) -> list[Entry]:
        return [entry for entry in self._entries if getattr(entry, column) in values]

    def starting(self, prefix: str) -> list[Entry]:
        return [entry for entry in self._entries if entry.key.startswith(prefix)]

    def count(self, entries: Sequence[Entry]) -> int:
        return sum(self._counts[entry.id] for entry in entries)

    def occurrences(self, entries: Sequence[Entry]) -> Occurrences:
        numbers = np.full(len(self._counts), -1)
        numbers[[entry.id for entry in entries]] = np.arange(len(entries))
        words = self._words._replace(entries=numbers[self._words.entries])
        return Occurrences(*(column[words.entries >= 0] for column in words))

    def tags(self) -> Collection[str]:
        return ()


def locate(word: str, text: str, language_tag: str | None, forms: Sequence[str] = ()) -> Span:
    """The first occurrence of `word`: in any form if its language has lemmas, else as spelt.

    `forms` are those of a `Term`. A tag, as in *plane_nn*, is ignored, since the text has none.
    """
    word = word.strip()
    if not word:
        raise InputError("the word is empty")
    lexicon = _TextLexicon(text, lemma_language(language_tag) or NO_LANGUAGE)
    term = Term(without_tag(word), tuple(map(without_tag, forms)))
    try:
        hits = search(term, lexicon).taken
    except InputError:
        # No index could be searched for "C++" or "U.S.", but one text can.
        if span := _literal(forms or [word], text):
            return span
    else:
        if len(hits.starts):
            return int(hits.starts[0]), int(hits.ends[0])
    if forms:
        raise InputError("text contains none of the forms")
    hint = "" if language_tag else "; give the language to find its other forms too"
    raise InputError(f"text does not contain the word{hint}")


def _literal(phrases: Sequence[str], text: str) -> Span | None:
    patterns = [r"\s+".join(map(regex.escape, each.split())) for each in phrases if each.strip()]
    match = regex.search(rf"(?iV1)(?<!\w)(?:{'|'.join(patterns)})(?!\w)", text)
    return match.span() if match and match[0] else None
