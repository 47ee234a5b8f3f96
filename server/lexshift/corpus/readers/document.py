"""What the readers give to the index."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lexshift.text.periods import Years


class TaggedToken(NamedTuple):
    """A token as its corpus annotates it. `start` and `end` count code points in its sentence.

    The parts of a contraction, such as *zu* and *dem* in "zum", share one span.
    """

    start: int
    end: int
    lemma: str | None
    tags: tuple[str, ...] = ()  # parts of speech as written, such as ("NOUN", "NNS")


class TaggedSentence(NamedTuple):
    """A sentence as its corpus divides it, with its tokens in order, punctuation included."""

    text: str
    tokens: Sequence[TaggedToken]


@dataclass(frozen=True)
class Document:
    """One dated text. It has either running `text`, or the corpus's own `sentences`."""

    name: str
    years: Years
    date_from: str  # the column or rule that gave the years, such as "file name"
    metadata: Mapping[str, str]
    text: str = ""
    one_sentence_per_line: bool = False  # the format says that each line of `text` is a sentence
    sentences: Iterable[TaggedSentence] | None = None  # may be made as they are read, once


@dataclass(frozen=True, order=True)
class Skipped:
    """A file, row or document that was left out, and why."""

    name: str
    reason: str
