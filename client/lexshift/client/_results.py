"""What the SDK returns about models, pairs and counts."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class ModelStamp:
    """The model that produced a result. Cite it beside the numbers."""

    name: str
    revision: str
    precision: str


@dataclass(frozen=True)
class CorpusStamp:
    """The corpus that was searched. Cite its hash beside the numbers."""

    hash: str
    language: str
    documents: int
    words: int
    straddling_documents: int
    """Documents that were left out, because their years reach both into a period and out of it."""


@dataclass(frozen=True)
class Limits:
    """The largest input that the server takes."""

    max_text_characters: int
    max_target_tokens: int
    max_periods: int
    max_sample_size: int
    max_usages: int
    max_call_bytes: int
    max_message_bytes: int
    max_message_items: int
    max_streams: int
    max_streams_per_caller: int
    max_queued_tokens: int
    max_held_bytes: int
    max_words: int


@dataclass(frozen=True)
class ModelInfo:
    """A model on offer. `device` and `precision` are None until its first use loads it."""

    name: str
    revision: str
    kind: str
    description: str
    device: str | None
    precision: str | None
    blends: tuple[str, ...]
    """The blends of a context encoder."""
    word_scorings: tuple[str, ...]
    """The word scorings of a word-in-context model."""
    limits: Limits


@dataclass(frozen=True)
class PairResult:
    """The score of a pair of usages, from 1 (unrelated) to 4 (identical), or else an error."""

    score: float | None
    truncated: bool
    """Whether text far from the word was out of the model's view."""
    error: str | None
    model: ModelStamp


@dataclass(frozen=True)
class Similarities:
    """How alike two words are in two passages, in standard deviations above ordinary words."""

    first: float
    second: float
    change: float
    """Above 0, the words are closer in the second passage."""


@dataclass(frozen=True)
class ContextResult:
    """The answer for two passages. The three figures are the first blend's, or None on an error."""

    first_similarity: float | None
    second_similarity: float | None
    change: float | None
    blends: Mapping[str, Similarities]
    """Every blend that was asked for."""
    truncated: bool
    """Whether a passage was cropped around its two words."""
    error: str | None
    model: ModelStamp


@dataclass(frozen=True)
class ConcordanceLine:
    """One usage in the corpus: `text[start:end]` is the word."""

    word: str
    text: str
    start: int
    end: int
    document: str
    year: int
    last_year: int | None
    """The last year of a document that spans several."""
    metadata: Mapping[str, str]
    form: str
    """The form that was found, as `FormCounts.forms` spells it."""
    period: str
    is_copy: bool
    """Whether it repeats an earlier usage of its period. Counts and studies set copies aside."""


@dataclass(frozen=True)
class FormCounts:
    """How often a word occurs in one period of the corpus."""

    label: str
    words: int
    """The running words of the period."""
    found: int
    per_million: float | None
    forms: Mapping[str, int]
    """How often each form was found, the commonest first."""
    forms_not_taken: Mapping[str, int]
    """Forms that may belong to the word, but were not taken."""
    copies: int
    """Usages that were set aside as reprints, near-copies or boilerplate."""
    corpus: CorpusStamp


@dataclass(frozen=True)
class PeriodCount:
    """How often a word occurs in one period."""

    label: str
    found: int
    per_million: float | None
    documents: int
    """The documents that have the word, or the groups where those are the evidence."""


@dataclass(frozen=True)
class WordTurnover:
    """A word that one side of a comparison all but lacks."""

    word: str
    status: str
    """`new` if the earlier side lacks the word, and `gone` if the later one does."""
    earlier: str
    """The last period before the word came or went, or the first of two groups."""
    later: str
    """The first period after that, or the second group."""
    periods: tuple[PeriodCount, ...]
    p_value: float
    q_value: float
    """The false discovery rate over the whole vocabulary, which is under 0.05."""
