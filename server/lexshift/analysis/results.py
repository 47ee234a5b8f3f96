"""What a study finds. The API's messages have the same names, and document each field."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lexshift.scoring.drift import Drift
from lexshift.scoring.resampling import Interval
from lexshift.scoring.verdict import Verdict
from lexshift.text.periods import Years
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
    all_usages: bool
    group_by: str | None
    change_threshold: float
    permutations: int
    bootstraps: int
    tests: int = 0
    searched_words: int | None = None
    divided_documents: bool = False
    min_usages: int | None = None


@dataclass(frozen=True)
class Quotation:
    """A usage as evidence, with its source."""

    usage: Usage
    year: int | None = None
    last_year: int | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)
    sense: int | None = None
    confidence: float | None = None
    labelled_by: str | None = None
    x: float | None = None
    y: float | None = None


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
    # These are known only for a period of the corpus.
    years: Years | None = None
    words: int | None = None
    per_million: float | None = None
    per_million_interval: Interval | None = None
    copies: int = 0
    forms_not_taken: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Comparison:
    """Two periods side by side. A figure that cannot be given is None."""

    earlier: str
    later: str
    verdict: Verdict = Verdict.TOO_FEW
    explanation: str = ""
    reason: str | None = None
    change: float | None = None
    change_interval: Interval | None = None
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
    gained: tuple[int, ...] = ()
    lost: tuple[int, ...] = ()
    drift: Drift | None = None
    few_documents: bool = False
    flags: tuple[str, ...] = ()
    flag_causes: tuple[str, ...] = ()
    earlier_quotation: Quotation | None = None
    later_quotation: Quotation | None = None


@dataclass(frozen=True)
class Share:
    """A sense's share of one period's sample. A period with too few usages has none."""

    value: float | None = None
    interval: Interval | None = None


@dataclass(frozen=True)
class Sense:
    """Usages that mean much the same."""

    name: str | None
    counts: tuple[int, ...]
    shares: tuple[Share, ...]
    collocates: tuple[str, ...]
    quotations: tuple[Quotation, ...]
    first_attestation: Quotation | None = None
    last_attestation: Quotation | None = None


@dataclass(frozen=True)
class WordChange:
    """All that a study found about one word."""

    word: str
    model: ModelStamp
    corpus: CorpusStamp | None
    method: Method
    periods: tuple[PeriodSummary, ...]
    senses: tuple[Sense, ...]
    over_time: bool
    comparisons: tuple[Comparison, ...] = ()
    lead: int = 0
    verdict: Verdict = Verdict.TOO_FEW
    turning_point: str | None = None
    drift: Drift | None = None


@dataclass(frozen=True)
class ListedUsage:
    """One usage in a concordance, which the API calls a `ConcordanceLine`."""

    usage: Usage
    word: str
    form: str
    period: str
    year: int
    last_year: int | None
    metadata: Mapping[str, str]
    is_copy: bool


@dataclass(frozen=True)
class FormCounts:
    """How often a word occurs in one period."""

    label: str
    words: int
    found: int
    per_million: float | None
    forms: Mapping[str, int]
    forms_not_taken: Mapping[str, int]
    copies: int
    corpus: CorpusStamp


@dataclass(frozen=True)
class PeriodCount:
    """How often, and in how many documents or groups, a word occurs in one period."""

    label: str
    found: int
    per_million: float | None
    documents: int


@dataclass(frozen=True)
class WordTurnover:
    """A word that is new or gone."""

    word: str
    status: str
    earlier: str
    later: str
    periods: tuple[PeriodCount, ...]
    p_value: float
    q_value: float = 1.0
