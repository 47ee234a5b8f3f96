"""The options of the commands that work on a corpus."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Group, Parameter, validators

from lexshift.cli.options.shared import FormatOptions, ModelOptions, RemoteOptions, SourceOptions
from lexshift.cli.options.values import (
    ANY_CASE,
    Count,
    Switch,
    option,
    parse_count_or_all,
    parse_periods,
    read_with,
    repeatable,
)
from lexshift.text.periods import Years

_COMPARISON = Parameter(group=Group("The comparison", sort_key=1))
_FILES = Parameter(group=Group("Files to write", sort_key=2))

Measure = Literal["change", "compare", "shift", "sense_change"]
Corpus = Annotated[str | None, option("CORPUS", "an index, or a source with --language")]
CorpusOrWord = Annotated[
    str, option("CORPUS", "an index, or a source with --language; leave it out with --server")
]
Words = Annotated[
    tuple[str, ...],
    option("WORD", 'a word, "a phrase", or name=form/form with * and ?', show_default=False),
]
CountOrAll = Annotated[
    int | Literal["all"] | None, read_with(parse_count_or_all), Parameter(show_choices=False)
]


@dataclass(frozen=True, kw_only=True)
class ScopeOptions:
    """Which parts of the corpus are looked at."""

    periods: Annotated[
        tuple[Years, ...],
        _COMPARISON,
        read_with(parse_periods),
        option("A-B,C-D", "like 1790-1900,1950-2026 or 1800-2020/20", show_default=False),
    ] = ()
    compare: Annotated[
        tuple[str, ...],
        _COMPARISON,
        option("COLUMN=A,B", "set these groups side by side", show_default=False),
    ] = ()
    where: Annotated[
        tuple[str, ...], _COMPARISON, repeatable("COLUMN=VALUE", "only documents with this value")
    ] = ()


@dataclass(frozen=True, kw_only=True)
class ComparisonOptions(ScopeOptions):
    """What is compared, and how it is sampled."""

    sample_size: Annotated[
        CountOrAll, _COMPARISON, option("N|all", "usages a period: 100, or in a scan 50")
    ] = None
    seed: Annotated[int, _COMPARISON, option("N", "decides every random choice")] = 0
    group_by: Annotated[
        str | None,
        _COMPARISON,
        option("COLUMN", "count this column's groups as the evidence; `document` for documents"),
    ] = None
    sampling: Annotated[
        Literal["documents", "paper"], _COMPARISON, ANY_CASE, option(None, "how usages are drawn")
    ] = "documents"
    word_scoring: Annotated[
        str, _COMPARISON, read_with(str.lower), option("NAME", "such as linreg")
    ] = "mean"
    drift: Annotated[
        Switch,
        _COMPARISON,
        option(None, "set each shift beside those of reference words", negative="--no-drift"),
    ] = False


@dataclass(frozen=True, kw_only=True)
class SenseOptions:
    """The senses that the user gives."""

    senses: Annotated[
        Path | None,
        _COMPARISON,
        option("FILE", "your own senses: a table with the columns word, text and sense"),
    ] = None


@dataclass(frozen=True, kw_only=True)
class ResultOptions(FormatOptions, ModelOptions):
    """What `demo`, `change`, `scan` and `replay` write."""

    rank_by: Annotated[
        Measure | None, _COMPARISON, ANY_CASE, option(None, "the ranking's measure, if not change")
    ] = None
    attestations: Annotated[
        Switch, _COMPARISON, option(None, "find the first and the last usage of each sense")
    ] = False
    report: Annotated[Path | None, _FILES, option("FILE.html", "a page with all the evidence")] = (
        None
    )
    record: Annotated[
        Path | None, _FILES, option("FILE.json", "what replay needs to repeat the run")
    ] = None
    usages: Annotated[
        Path | None, _FILES, option("FILE.csv", "a row for each usage, which --senses takes back")
    ] = None
    shares: Annotated[
        Path | None, _FILES, option("FILE.csv", "each sense's share of each period")
    ] = None
    figures: Annotated[Path | None, _FILES, option("FOLDER", "the charts, as SVG and PDF")] = None
    durel: Annotated[
        Path | None, _FILES, option("FOLDER", "the sampled usages, for the DURel annotation tool")
    ] = None


@dataclass(frozen=True, kw_only=True)
class TurnoverOptions:
    """Where the words that are new or gone are written."""

    new_and_gone: Annotated[
        Path | None, _FILES, option("FILE.csv", "the words that are new or gone, with their rates")
    ] = None


@dataclass(frozen=True)
class DemoOptions(ResultOptions, SenseOptions):
    """Find changed words in the State of the Union addresses."""


@dataclass(frozen=True)
class IndexOptions(SourceOptions):
    """Make or update a corpus index from dated texts."""

    source: Annotated[Path, option("SOURCE", "a folder, an archive or a table")]
    _: KW_ONLY
    out: Annotated[Path, option("FILE", "the index")]


@dataclass(frozen=True)
class DocumentsOptions(SourceOptions, FormatOptions):
    """List what was read: each document's years, words and metadata."""

    corpus: Annotated[str, option("INDEX", "an index, or a source with --language")]


@dataclass(frozen=True)
class ConcordanceOptions(RemoteOptions, SourceOptions, FormatOptions, ScopeOptions):
    """Show words in their contexts, and count their forms. It needs no model."""

    corpus: CorpusOrWord
    words: Words = ()
    _: KW_ONLY
    sort: Annotated[
        Literal["date", "left", "right"],
        ANY_CASE,
        option(None, "by date, or by the words on one side"),
    ] = "date"
    context: Annotated[
        int, option("N", "add so many sentences on each side", validator=validators.Number(gte=0))
    ] = 0
    width: Annotated[
        Count | None, option("N", "characters on each side in the table: 50 unless given")
    ] = None
    limit: Annotated[CountOrAll, option("N|all", "the table's lines for each period")] = 50


@dataclass(frozen=True)
class ChangeOptions(RemoteOptions, SourceOptions, ResultOptions, SenseOptions, ComparisonOptions):
    """Tell whether, how and when words changed, or how groups differ in their use."""

    corpus: CorpusOrWord
    words: Words = ()


@dataclass(frozen=True)
class ScanOptions(RemoteOptions, SourceOptions, ResultOptions, TurnoverOptions, ComparisonOptions):
    """Find the words that changed, and those that are new or gone."""

    corpus: Corpus = None
    _: KW_ONLY
    candidates: Annotated[
        Count | None, _COMPARISON, option("N", "how many words to test: 50 unless given")
    ] = None
    min_usages: Annotated[
        Count | None, _COMPARISON, option("N", "that a word needs in two periods: 9 unless given")
    ] = None


@dataclass(frozen=True)
class ReplayOptions(RemoteOptions, SourceOptions, ResultOptions, TurnoverOptions):
    """Repeat a recorded run."""

    file: Annotated[Path, option("RECORD", "what --record or --format json wrote")]
    corpus: Corpus = None
    _: KW_ONLY
    allow_other_corpus: Annotated[
        Switch, option(None, "repeat the study even if the corpus is not the recorded one")
    ] = False
