"""What the SDK takes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypedDict


@dataclass(frozen=True)
class Usage:
    """A word in its text: `text[start:end]` is the word.

    Usages of one `document` are not independent evidence. Without it, a usage counts as a document
    of its own.
    """

    text: str
    start: int
    end: int
    document: str | None = None


@dataclass(frozen=True)
class Context:
    """A passage, and the (start, end) of two words in it, in either order."""

    text: str
    word1: tuple[int, int]
    word2: tuple[int, int]


@dataclass(frozen=True)
class Subcorpus:
    """A part of the server's corpus: the documents within `years` whose metadata matches `where`.

    Both years are included. `where` maps a column to a value, or to a list of values of which any
    will do, as in `Subcorpus(years=(1950, 2026), where={"party": "Democratic"})`.
    """

    years: tuple[int, int] | None = None
    where: Mapping[str, str | Sequence[str]] = field(default_factory=dict)


class StudyOptions(TypedDict, total=False):
    """The keywords that `word_change`, `compare_words` and `scan` have in common."""

    model: str | None
    """The name of a model on offer."""
    sample_size: int | Literal["all"] | None
    """The most usages to read for each period. "all" gives every usage a sense."""
    seed: int
    """Decides the samples and the permutations. The default is 0."""
    group_by: str | None
    """The metadata column whose groups count as independent evidence. The default is the author,
    where the corpus knows it, and "document" asks for documents."""
    sampling: str | None
    """Either "documents", the default, or "paper" to sample as DeepMistake does."""
    word_scoring: str | None
    """One of the model's word scorings, for `Comparison.word_score`."""
    drift: bool
    """Whether to measure reference words too, and place each `shift` among theirs."""
    include_usages: bool
    """Whether each period's `usages` holds its sample."""
    attestations: bool
    """Whether to search the corpus for the first and the last attestation of each sense."""
    on_progress: Callable[[int, int], object] | None
    """Is called with the work that is done, and with its total."""
    timeout: float | None
    """The seconds that the whole call may take."""


# Usages with their word marked, or plain texts in which the word is to be found.
Usages = Iterable[Usage | str]
# Parts of the server's corpus, with or without labels. A pair of numbers stands for those years.
CorpusPeriods = Sequence[tuple[int, int] | Subcorpus] | Mapping[str, tuple[int, int] | Subcorpus]
# Parts of the server's corpus, or the caller's own usages by label.
Periods = CorpusPeriods | Mapping[str, Usages]
# Words, each of which may be mapped to the exact forms to find.
Words = Iterable[str] | Mapping[str, Iterable[str]]
# Examples of each sense, by the caller's name for it.
Senses = Mapping[str, Usages]
