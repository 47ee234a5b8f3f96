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


@dataclass(frozen=True)
class ModelInfo:
    """`device` and `precision` are None until the model's first use loads it."""

    name: str
    revision: str
    kind: str
    description: str
    device: str | None
    precision: str | None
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
