"""The kinds of word that a corpus or a text holds, and where each occurs."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple, Protocol

from lexshift.scoring.sampling import Numbers

Column = Literal["key", "skeleton", "lemma"]


class Entry(NamedTuple):
    """A spelling with one lemma and one set of tags. The functions named are in `spelling`."""

    id: int
    spelling: str  # as printed
    form: str  # as counted and reported: "thür", or "ruft … an" for a separated verb
    key: str  # by `search_key`
    skeleton: str  # by `skeleton`
    lemma: str
    tags: str  # in lower case, with spaces between
    is_known: bool  # the lemma is not a guess
    is_certain: bool  # the corpus or the context gave the lemma, so it is no other word's form
    case_is_open: bool  # its capital may be only that of a sentence's first word, or a heading's


class Occurrences(NamedTuple):
    """Words in sentences. Punctuation takes a position; offsets count within the sentence."""

    sentences: Numbers
    positions: Numbers
    starts: Numbers
    ends: Numbers
    entries: Numbers


class Lexicon(Protocol):
    """What a search needs to know of a corpus, or of a single text."""

    language: str

    def having(self, column: Column, values: Collection[str]) -> list[Entry]:
        """The entries with any of these values."""

    def starting(self, prefix: str) -> list[Entry]:
        """The entries whose key starts so."""

    def count(self, entries: Sequence[Entry]) -> int:
        """How often the entries occur in all."""

    def occurrences(self, entries: Sequence[Entry]) -> Occurrences:
        """Where the entries occur, in any order. Its `entries` are positions in the argument."""

    def tags(self) -> Collection[str]:
        """Every part of speech that some entry has."""
