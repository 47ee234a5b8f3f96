"""What a study finds. The API's messages have the same names, and document each field."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lexshift.scoring.change import Interval
from lexshift.scoring.drift import Drift, Verdict
from lexshift.text.usage import Usage


@dataclass(frozen=True)
class ModelStamp:
    """The model that produced a result."""

    name: str
    revision: str
    precision: str


@dataclass(frozen=True)
class CorpusStamp:
    """The corpus that was searched."""

    hash: str
    language: str
    documents: int
    words: int
    straddling_documents: int


@dataclass(frozen=True)
class Method:
    """The settings that were in force, with their defaults filled in."""

    sample_size: int
    permutations: int
    bootstraps: int
    tests: int = 0
    searched_words: int | None = None
    divided_documents: bool = False


@dataclass(frozen=True)
class Quotation:
    """A usage as evidence, with its source."""

    usage: Usage
    year: int | None = None
    last_year: int | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)
    sense: int | None = None


@dataclass(frozen=True)
class LeftOut:
    """A usage that could not be read, and why."""

    position: int
    error: str


@dataclass(frozen=True)
class PeriodSummary:
    """What was found of a word in one period."""

    label: str
    found: int
    used: int
    documents: int
    forms: Mapping[str, int]
    left_out_count: int
    left_out: tuple[LeftOut, ...]
    name_share: float
    phrase: str | None
    phrase_share: float
    usages: tuple[Quotation, ...]


@dataclass(frozen=True)
class Comparison:
    """Two periods side by side. A figure that cannot be given is None."""

    earlier: str
    later: str
    reason: str | None = None
    compare: float | None = None
    compare_interval: Interval | None = None
    within_earlier: float | None = None
    within_earlier_interval: Interval | None = None
    within_later: float | None = None
    within_later_interval: Interval | None = None
    shift: float | None = None
    shift_interval: Interval | None = None
    word_score: float | None = None
    sense_change: float | None = None
    p_value: float | None = None
    q_value: float | None = None
    verdict: Verdict | None = None
    gained: tuple[int, ...] = ()
    lost: tuple[int, ...] = ()
    drift: Drift | None = None
    few_documents: bool = False
    flags: tuple[str, ...] = ()
    earlier_quotation: Quotation | None = None
    later_quotation: Quotation | None = None


@dataclass(frozen=True)
class Sense:
    """A cluster of usages."""

    counts: tuple[int, ...]
    collocates: tuple[str, ...]
    quotations: tuple[Quotation, ...]


@dataclass(frozen=True)
class WordChange:
    """All that a study found about one word."""

    word: str
    model: ModelStamp
    corpus: CorpusStamp | None
    method: Method
    periods: tuple[PeriodSummary, ...]
    comparisons: tuple[Comparison, ...]
    senses: tuple[Sense, ...]
    turning_point: str | None
    lead: int = 0
    verdict: Verdict | None = None
    drift: Drift | None = None
