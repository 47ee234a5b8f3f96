"""What the SDK returns about a word's change."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from lexshift.client import _views
from lexshift.client._results import CorpusStamp, ModelStamp


@dataclass(frozen=True)
class Interval:
    """A 95% interval, which allows for usages that share a document or an author."""

    low: float
    high: float


@dataclass(frozen=True, repr=False)
class Quotation:
    """A usage as evidence, in its original spelling: `text[start:end]` is the word."""

    text: str
    start: int
    end: int
    document: str | None
    year: int | None
    """The year of a usage from the server's corpus."""
    last_year: int | None
    """The last year of a document that spans several."""
    metadata: Mapping[str, str]
    sense: int | None
    """A position in `WordChange.senses`."""
    confidence: float | None
    """How surely the usage has that sense and no other, from 0 to 1. Your own label has 1."""
    labelled_by: Literal["user", "model"] | None
    x: float | None
    """With `include_usages`, from 0 to 1 on a map on which alike usages lie close together."""
    y: float | None

    def __repr__(self) -> str:
        return f"Quotation({_views.marked(self)!r}, year={self.year}, sense={self.sense})"


@dataclass(frozen=True)
class LeftOut:
    """One of your usages that could not be read, by its position in its period."""

    position: int
    error: str


@dataclass(frozen=True)
class PeriodSummary:
    """What was found of a word in one period."""

    label: str
    found: int
    """The usages that were found or given, without copies and without those left out."""
    used: int
    """The usages in the sample. Shares of senses are shares of these."""
    documents: int
    """The documents in the sample, or its groups where `Method.group_by` is set."""
    forms: Mapping[str, int] = field(repr=False)
    """How often each form was found, the commonest first."""
    forms_not_taken: Mapping[str, int] = field(repr=False)
    """Forms that may belong to the word, but were not taken."""
    copies: int
    """Usages that were set aside as reprints, near-copies or boilerplate."""
    years: tuple[int, int] | None = field(repr=False)
    """The years that selected the period from the corpus."""
    words: int | None = field(repr=False)
    """The running words of the period, in a corpus."""
    per_million: float | None
    per_million_interval: Interval | None = field(repr=False)
    left_out_count: int
    left_out: tuple[LeftOut, ...] = field(repr=False)
    """At least the first 100 usages that could not be read."""
    name_share: float = field(repr=False)
    """The share of the sample in which the word has a capital inside the sentence."""
    phrase: str | None = field(repr=False)
    """The commonest phrase that the word stands in."""
    phrase_share: float = field(repr=False)
    usages: tuple[Quotation, ...] = field(repr=False)
    """The sample, with `include_usages`."""


@dataclass(frozen=True)
class Drift:
    """The shifts of reference words of like frequency, measured with `drift=True`."""

    reference_words: int
    median: float
    spread: float
    line: float
    """A shift above it stands out among those of the reference words."""
    share_over_line: float
    """The share of the reference words that are above the line."""
    percentile: float
    """Where the word stands among them, from 0 to 100."""


@dataclass(frozen=True, repr=False)
class Comparison:
    """Two periods, or two groups, side by side. A figure that cannot be given is None."""

    earlier: str
    later: str
    verdict: str
    """As `WordChange.verdict`, for these two periods."""
    explanation: str
    """A plain sentence or two with the reason for the verdict."""
    change: float | None
    """How far the periods' senses lie apart, from 0 to 1. It is about 0 for a stable word."""
    change_interval: Interval | None
    p_value: float | None
    q_value: float | None
    """The false discovery rate, over all the comparisons of the call."""
    gained: tuple[int, ...]
    """Positions in `WordChange.senses`. There are none unless the verdict is "changed"."""
    lost: tuple[int, ...]
    compare: float | None
    """The mean score of pairs across the periods, from 1 to 4. Lower means more change."""
    compare_interval: Interval | None
    within_earlier: float | None
    within_earlier_interval: Interval | None
    within_later: float | None
    within_later_interval: Interval | None
    shift: float | None
    """The mean of the two within scores, minus `compare`."""
    shift_interval: Interval | None
    sense_change: float | None
    """The Jensen-Shannon distance between the periods' sense shares, from 0 to 1."""
    word_score: float | None
    """The pairs across the periods under the chosen word scoring. For "mean", it is `compare`."""
    drift: Drift | None
    few_documents: bool
    """Whether runs of usages stood in for documents, which makes the p-value optimistic."""
    flags: tuple[str, ...]
    """Any of "few documents", "name", "fixed phrase" and "other forms"."""
    flag_causes: tuple[str, ...]
    """For each flag, one plain sentence that names its cause."""
    reason: str | None
    """Why there are no scores."""
    earlier_quotation: Quotation | None
    """The usage that sets the earlier period apart most."""
    later_quotation: Quotation | None

    def __repr__(self) -> str:
        figure = _views.with_interval(self.change, self.change_interval)
        return f"Comparison({self.earlier!r}, {self.later!r}, {self.verdict!r}, change={figure})"


@dataclass(frozen=True)
class Sense:
    """Usages that mean much the same. Each tuple of numbers follows the order of the periods."""

    name: str | None
    """Your own name for the sense, or None for a sense that the model found."""
    collocates: tuple[str, ...]
    """Content words that stand near this sense more than near the others."""
    counts: tuple[int, ...]
    shares: tuple[float | None, ...] = field(repr=False)
    """Its share of each period's sample, or None for a period with too few usages."""
    share_intervals: tuple[Interval | None, ...] = field(repr=False)
    quotations: tuple[Quotation, ...] = field(repr=False)
    """The usages that have this sense most surely, the surest first."""
    first_attestation: Quotation | None = field(repr=False)
    """With `attestations`, the earliest usage in the periods that surely has this sense."""
    last_attestation: Quotation | None = field(repr=False)


@dataclass(frozen=True)
class Method:
    """The settings that were in force, with their defaults filled in."""

    sample_size: int
    all_usages: bool
    """Whether every usage got a sense. Figures over pairs then rest on `sample_size` a period."""
    group_by: str | None
    """The metadata column whose groups were resampled, or None where documents were."""
    change_threshold: float
    """The `change` from which a significant difference in senses is called "changed". Where no
    sense is gained or lost, it takes 1.5 times as much."""
    permutations: int
    bootstraps: int
    tests: int
    """The number of p-values that the q-values are over."""
    searched_words: int | None
    """The words of a scan's first pass."""
    divided_documents: bool
    """Whether a scan had so few documents that parts of the same ones chose and tested words."""
    min_usages: int | None = None
    """The usages that a word needed in each of two periods for a scan to search it."""


@dataclass(frozen=True, repr=False)
class WordChange:
    """All that was found about one word."""

    word: str
    verdict: str
    """One of "changed", "ordinary drift", "no evidence of change", "too few documents" and
    "too few usages"."""
    periods: tuple[PeriodSummary, ...]
    comparisons: tuple[Comparison, ...]
    """One for each pair of periods."""
    lead: int
    """The position in `comparisons` of the one behind the verdict."""
    senses: tuple[Sense, ...]
    """Your own senses first, and then the commonest."""
    over_time: bool
    """Whether the periods follow each other in time. If not they are groups, which only differ."""
    turning_point: str | None
    """For a word that changed over three periods or more, the first one after the turn."""
    drift: Drift | None
    method: Method
    model: ModelStamp
    corpus: CorpusStamp | None

    def rows(self) -> list[_views.Row]:
        """Give one flat row for each comparison, as in `pandas.DataFrame(word.rows())`."""
        return _views.comparison_rows(self)

    def sense_rows(self) -> list[_views.Row]:
        """Give one flat row for each sense in each period, with its share and its interval."""
        return _views.sense_rows(self)

    def usage_rows(self) -> list[_views.Row]:
        """Give one flat row for each sampled usage. It needs `include_usages=True`."""
        return _views.usage_rows(self)

    def __repr__(self) -> str:
        lead = self.comparisons[self.lead]
        figure = _views.with_interval(lead.change, lead.change_interval)
        return (
            f"WordChange({self.word!r}, {self.verdict!r}, change={figure}, "
            f"{len(self.periods)} periods, {len(self.senses)} senses)"
        )

    def _repr_html_(self) -> str:
        return _views.notebook_view(self)
