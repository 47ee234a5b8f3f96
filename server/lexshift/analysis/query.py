"""What a caller wants compared, checked before any model is loaded for it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import MAX_FORMS, Term
from lexshift.corpus.index.selection import Selection, Subcorpus
from lexshift.scoring.change import MIN_USAGES
from lexshift.scoring.sampling import Sampling
from lexshift.text.errors import InputError, SetupError
from lexshift.text.language import language_code
from lexshift.text.periods import Years, check_periods
from lexshift.text.usage import Usage

MAX_SAMPLE_SIZE = 1000  # ten times the paper's; pairs grow with its square
MAX_LABEL_CHARACTERS = 200


@dataclass(frozen=True)
class Period:
    label: str
    years: Years | None
    # The caller's own usages and plain texts, each with the caller's number for it.
    given: list[tuple[int, Usage | str]] = field(default_factory=list)


@dataclass(frozen=True)
class Query:
    model: str
    periods: Sequence[Period]  # oldest first
    language: str | None
    size: int  # the most usages to score for a period
    seed: int
    group_by: str | None
    sampling: Sampling
    word_scoring: str
    with_drift: bool
    with_usages: bool
    fold: Literal["choose", "test"] | None = None

    @property
    def uses_corpus(self) -> bool:
        return any(period.years for period in self.periods)

    @property
    def selection(self) -> Selection:
        years = tuple(period.years for period in self.periods if period.years)
        return Selection(tuple(map(Subcorpus, years)), self.group_by, self.fold, self.seed)

    @property
    def period_pairs(self) -> list[tuple[int, int]]:
        """Every two periods, by their positions."""
        return list(combinations(range(len(self.periods)), 2))


def check_query(query: Query, terms: Sequence[Term], corpus: CorpusIndex | None) -> None:
    labels = [period.label for period in query.periods]
    if query.uses_corpus:
        if any(period.years is None or period.given for period in query.periods):
            raise InputError("give either years for every period, or usages for every period")
        check_periods([period.years for period in query.periods if period.years])
        if corpus is None:
            raise SetupError("the server has no corpus; start it with --corpus, or send usages")
    elif query.group_by or query.sampling == "paper":
        raise InputError(
            "group_by and sampling are for the server's corpus; your own usages are never "
            "filtered, and are grouped by their `document`"
        )
    if len(set(labels)) < len(labels) or not all(
        0 < len(label) <= MAX_LABEL_CHARACTERS for label in labels
    ):
        raise InputError(
            f"each period needs its own label, of 1 to {MAX_LABEL_CHARACTERS} characters"
        )
    if not MIN_USAGES <= query.size <= MAX_SAMPLE_SIZE:
        raise InputError(f"the sample size must be from {MIN_USAGES} to {MAX_SAMPLE_SIZE}")
    if query.language:
        language_code(query.language)
    if len({term.word for term in terms}) < len(terms):
        raise InputError("name each word once")
    for term in terms:
        if max(map(len, (term.word, *term.forms))) > MAX_LABEL_CHARACTERS:
            raise InputError(f"the word has over {MAX_LABEL_CHARACTERS} characters")
        if len(term.forms) > MAX_FORMS:
            raise InputError(f"give at most {MAX_FORMS} forms of a word")
        if query.uses_corpus:
            term.check()
