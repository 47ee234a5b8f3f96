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
    max_words: int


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
    word_scorings: tuple[str, ...]  # of a word-in-context model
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
    last_year: int | None  # of a document that spans several
    metadata: Mapping[str, str]
    sense: int | None  # a position in `WordChange.senses`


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
    name_share: float  # of the sample, with a capital inside the sentence
    phrase: str | None  # the commonest that the word stands in
    phrase_share: float
    usages: tuple[Quotation, ...]  # the sample, with `include_usages`


@dataclass(frozen=True)
class Interval:
    """95%, by a bootstrap over documents."""

    low: float
    high: float


@dataclass(frozen=True)
class Drift:
    """The shifts of reference words of like frequency."""

    reference_words: int
    median: float
    spread: float
    line: float  # a shift above it stands out
    share_over_line: float  # of the reference words
    percentile: float  # where the word stands among them, from 0 to 100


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
    compare_interval: Interval | None
    within_earlier_interval: Interval | None
    within_later_interval: Interval | None
    shift_interval: Interval | None
    q_value: float | None  # over all the comparisons of the call
    drift: Drift | None
    verdict: str | None  # for these two periods alone
    flags: tuple[str, ...]  # "few documents", "name", "fixed phrase", "other forms"
    word_score: float | None  # `compare` under the chosen word scoring
    sense_change: float | None  # the distance between the periods' sense shares, 0 to 1
    gained: tuple[int, ...]  # positions in `WordChange.senses`
    lost: tuple[int, ...]


@dataclass(frozen=True)
class Sense:
    counts: tuple[int, ...]  # in the order of the periods
    shares: tuple[float | None, ...]  # None for a period without usages
    collocates: tuple[str, ...]
    quotations: tuple[Quotation, ...]  # typical ones, oldest first


@dataclass(frozen=True)
class Method:
    sample_size: int
    permutations: int
    bootstraps: int
    tests: int  # the p-values that the q-values are over
    searched_words: int | None  # in a scan's first pass
    divided_documents: bool  # too few to choose on some and test on others, so blocks served


@dataclass(frozen=True)
class CorpusStamp:
    hash: str
    language: str
    documents: int
    words: int
    straddling_documents: int  # left out: their years reach both into a period and out of it


@dataclass(frozen=True)
class WordChange:
    word: str
    periods: tuple[PeriodSummary, ...]
    comparisons: tuple[Comparison, ...]  # one for each pair of periods
    model: ModelStamp
    verdict: str | None  # "changed", "ordinary drift", "no evidence of change" or "too few ..."
    lead: int  # the position of the comparison behind the verdict
    drift: Drift | None  # behind the verdict
    senses: tuple[Sense, ...]  # commonest first
    turning_point: str | None  # the first period after the likeliest turn, of three or more
    method: Method
    corpus: CorpusStamp | None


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
