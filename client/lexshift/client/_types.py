"""What the SDK takes and returns."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Usage:
    """`text[start:end]` is the word. Without `document`, it counts as a document of its own."""

    text: str
    start: int
    end: int
    document: str | None = None


@dataclass(frozen=True)
class ModelStamp:
    """What produced a result: cite it beside the numbers."""

    name: str
    revision: str
    precision: str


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


@dataclass(frozen=True)
class ModelInfo:
    """`device` and `precision` are None until the model's first use loads it."""

    name: str
    revision: str
    kind: str
    description: str
    device: str | None
    precision: str | None
    blends: tuple[str, ...]  # of a context encoder
    limits: Limits


@dataclass(frozen=True)
class PairResult:
    """A score from 1 (unrelated) to 4 (identical), or else an error."""

    score: float | None
    truncated: bool  # text far from the word was out of the model's view
    error: str | None
    model: ModelStamp


@dataclass(frozen=True)
class Quotation:
    """A usage as evidence. `year` is known for a usage from the server's corpus."""

    text: str
    start: int
    end: int
    document: str | None
    year: int | None


@dataclass(frozen=True)
class LeftOut:
    """One of the caller's usages that could not be read, by its position in its period."""

    position: int
    error: str


@dataclass(frozen=True)
class PeriodSummary:
    label: str
    found: int
    used: int  # in the sample
    documents: int  # in the sample
    forms: Mapping[str, int]  # commonest first
    left_out_count: int
    left_out: tuple[LeftOut, ...]  # at least the first 100


@dataclass(frozen=True)
class Comparison:
    """Two periods side by side. A figure that cannot be given is None."""

    earlier: str
    later: str
    compare: float | None  # mean score across the periods; lower means more change
    within_earlier: float | None
    within_later: float | None
    shift: float | None  # mean of the within scores minus compare; about 0 if stable
    p_value: float | None
    few_documents: bool  # runs of usages stood in for documents, so the p-value is optimistic
    reason: str | None  # why there are no scores
    earlier_quotation: Quotation | None
    later_quotation: Quotation | None


@dataclass(frozen=True)
class WordChange:
    word: str
    periods: tuple[PeriodSummary, ...]
    comparisons: tuple[Comparison, ...]  # one for each pair of periods
    model: ModelStamp


@dataclass(frozen=True)
class Context:
    """A passage, and the (start, end) of two words in it, in either order."""

    text: str
    word1: tuple[int, int]
    word2: tuple[int, int]


@dataclass(frozen=True)
class Similarities:
    """In standard deviations above the mean for two words of an ordinary sentence."""

    first: float
    second: float
    change: float  # above 0: closer in the second context


@dataclass(frozen=True)
class ContextResult:
    """The three figures are those of the first blend, and None with an error."""

    first_similarity: float | None
    second_similarity: float | None
    change: float | None
    blends: Mapping[str, Similarities]  # every blend that was asked for
    truncated: bool  # a passage was cropped around its two words
    error: str | None
    model: ModelStamp
