"""What a caller wants compared, checked before any model is loaded for it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import MAX_FORMS, Term
from lexshift.corpus.index.selection import Selection, Subcorpus
from lexshift.models.bundle import Bundle
from lexshift.models.manifest import PairManifest
from lexshift.scoring.change import MIN_USAGES
from lexshift.scoring.sampling import DEFAULT_SAMPLE_SIZE, Sampling
from lexshift.scoring.word_scoring import MEAN
from lexshift.text.errors import InputError, SetupError
from lexshift.text.language import language_code
from lexshift.text.periods import check_periods
from lexshift.text.usage import Usage

MAX_SAMPLE_SIZE = 1000  # ten times the paper's; pairs grow with its square
MAX_LABEL_CHARACTERS = 200
MAX_SENSES = 200  # more than a large dictionary gives to any word


@dataclass(frozen=True)
class Period:
    """One side of a comparison: a part of the corpus, or else the caller's own usages."""

    label: str
    subcorpus: Subcorpus | None = None
    # The caller's own usages and plain texts, each with the caller's number for it.
    given: list[tuple[int, Usage | str]] = field(default_factory=list)


@dataclass(frozen=True)
class Example:
    """A usage, or a plain text with the word in it, whose sense the caller has named."""

    sense: str
    given: Usage | str


@dataclass(frozen=True)
class Query:
    """The periods to compare, and how to sample and score them."""

    periods: Sequence[Period]  # oldest first
    language: str | None = None  # of the caller's own texts
    size: int = DEFAULT_SAMPLE_SIZE  # the most usages of a period that are paired with others
    all_usages: bool = False  # every usage gets a sense, also beyond `size`
    seed: int = 0
    group_by: str | None = None
    sampling: Sampling = "documents"
    word_scoring: str = MEAN
    examples: Mapping[str, Sequence[Example]] = field(default_factory=dict)  # by word
    with_drift: bool = False
    with_usages: bool = False
    with_attestations: bool = False
    fold: Literal["choose", "test"] | None = None

    @property
    def subcorpora(self) -> tuple[Subcorpus, ...]:
        """The parts of the corpus to read. There are none for the caller's own usages."""
        return tuple(period.subcorpus for period in self.periods if period.subcorpus)

    @property
    def selection(self) -> Selection:
        """The query as the corpus index takes it."""
        return Selection(self.subcorpora, self.group_by, self.fold, self.seed)

    @property
    def period_pairs(self) -> list[tuple[int, int]]:
        """Every two periods that are compared, by their positions.

        Where the same groups are given for each of several spans of years, only those of one span
        are compared. Otherwise a change over time would pass for a difference between groups.
        """
        pairs, parts = list(combinations(range(len(self.periods)), 2)), self.subcorpora
        spans, groups = {each.years for each in parts}, {frozenset(each.where) for each in parts}
        if len(groups) > 1 and len(spans) * len(groups) == len(parts):
            return [(a, b) for a, b in pairs if parts[a].years == parts[b].years]
        return pairs

    @property
    def is_over_time(self) -> bool:
        """Whether the periods follow each other. The caller's own usages are taken to."""
        return differ_only_in_years(self.subcorpora)

    def workload(self, counts: Iterable[int]) -> int:
        """Give the usages that samples hold, of a word with these counts in the periods."""
        return sum(min(int(count), self.size) for count in counts)


def differ_only_in_years(subcorpora: Sequence[Subcorpus]) -> bool:
    """Tell a series of periods from a set of groups."""
    conditions = {frozenset(each.where) for each in subcorpora}
    return len(conditions) <= 1 and all(each.years for each in subcorpora)


def check_query(query: Query, terms: Sequence[Term], corpus: CorpusIndex | None) -> None:
    """Refuse a query that cannot be answered, with a message that says what to change."""
    if query.subcorpora:
        _check_corpus_periods(query, corpus)
    elif query.group_by or query.sampling == "paper":
        raise InputError(
            "group_by and sampling are for the server's corpus; your own usages are never "
            "filtered, and are grouped by their `document`"
        )
    elif query.with_attestations:
        raise InputError("attestations are searched in the server's corpus, whose texts have dates")
    labels = [period.label for period in query.periods]
    if len(set(labels)) < len(labels) or not all(map(_is_a_label, labels)):
        raise InputError(
            f"each period needs its own label, of 1 to {MAX_LABEL_CHARACTERS} characters"
        )
    if not MIN_USAGES <= query.size <= MAX_SAMPLE_SIZE:
        raise InputError(f"the sample size must be from {MIN_USAGES} to {MAX_SAMPLE_SIZE}, or all")
    if query.language:
        language_code(query.language)
    if len({term.word for term in terms}) < len(terms):
        raise InputError("name each word once")
    for term in terms:
        if max(map(len, (term.word, *term.forms))) > MAX_LABEL_CHARACTERS:
            raise InputError(f"the word has over {MAX_LABEL_CHARACTERS} characters")
        if len(term.forms) > MAX_FORMS:
            raise InputError(f"give at most {MAX_FORMS} forms of a word")
        if query.subcorpora:
            term.check()
    for word, examples in query.examples.items():
        names = {example.sense for example in examples}
        if len(names) > MAX_SENSES or not all(_is_a_label(name.strip()) for name in names):
            raise InputError(
                f"give {word!r} at most {MAX_SENSES} senses, each with a name of 1 to "
                f"{MAX_LABEL_CHARACTERS} characters"
            )


def check_model(query: Query, bundle: Bundle) -> None:
    """Refuse a model that cannot give what the query asks for."""
    needs_senses = query.with_attestations or any(query.examples.values())
    if needs_senses and not bundle.manifest_as(PairManifest).architecture.has_vectors:
        raise InputError(
            f"{bundle.name!r} is a cross-encoder, which gives no senses and so no attestations; "
            "choose a bi-encoder such as base"
        )


def _check_corpus_periods(query: Query, corpus: CorpusIndex | None) -> None:
    if any(period.subcorpus is None or period.given for period in query.periods):
        raise InputError(
            "give either years or conditions for every period, or usages for every period"
        )
    years = [each.years for each in query.subcorpora if each.years]
    # Groups may share their years, as long as they share no document.
    for periods in [years] if query.is_over_time else [[each] for each in years]:
        check_periods(periods)
    if corpus is None:
        raise SetupError("the server has no corpus; start it with --corpus, or send usages")


def _is_a_label(text: str) -> bool:
    return 0 < len(text) <= MAX_LABEL_CHARACTERS
