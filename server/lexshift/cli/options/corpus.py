"""The options of the commands that work on a corpus."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Group, Parameter

from lexshift.cli.options.shared import FormatOptions, ModelOptions, RemoteOptions, SourceOptions
from lexshift.cli.options.values import ANY_CASE, Count, Switch, option, parse_periods, read_with
from lexshift.text.periods import Years

_COMPARISON = Parameter(group=Group("The comparison", sort_key=1))
_FILES = Parameter(group=Group("Files to write", sort_key=2))

Corpus = Annotated[str | None, option("CORPUS", "an index, or a source with --language")]


@dataclass(frozen=True, kw_only=True)
class ComparisonOptions:
    """What is compared, and how it is sampled."""

    periods: Annotated[
        tuple[Years, ...],
        _COMPARISON,
        read_with(parse_periods),
        option("A-B,C-D", "like 1790-1900,1950-2026 or 1800-2020/20"),
    ]
    sample_size: Annotated[
        int | None, _COMPARISON, option("N", "usages a period: 100, or in a scan 50")
    ] = None
    seed: Annotated[int, _COMPARISON, option("N", "decides every random choice")] = 0
    group_by: Annotated[
        str | None,
        _COMPARISON,
        option("COLUMN", "resample this column's groups, such as authors, and not documents"),
    ] = None
    sampling: Annotated[
        Literal["documents", "paper"], _COMPARISON, ANY_CASE, option(None, "how usages are drawn")
    ] = "documents"
    word_scoring: Annotated[
        str, _COMPARISON, read_with(str.lower), option("NAME", "such as linreg")
    ] = "mean"
    no_drift: Annotated[Switch, _COMPARISON, option(None, "measure no reference words")] = False


@dataclass(frozen=True, kw_only=True)
class StudyOptions(FormatOptions, ModelOptions):
    """What `demo`, `change`, `scan` and `replay` write."""

    report: Annotated[Path | None, _FILES, option("FILE.html", "a page with all the evidence")] = (
        None
    )
    record: Annotated[
        Path | None, _FILES, option("FILE.json", "what replay needs to repeat the run")
    ] = None
    durel: Annotated[
        Path | None, _FILES, option("FOLDER", "the sampled usages, for the DURel annotation tool")
    ] = None


@dataclass(frozen=True)
class DemoOptions(StudyOptions):
    """Find changed words in the State of the Union addresses."""


@dataclass(frozen=True)
class IndexOptions(SourceOptions):
    """Make or update a corpus index from dated texts."""

    source: Annotated[Path, option("SOURCE", "a folder, an archive or a table")]
    _: KW_ONLY
    out: Annotated[Path, option("FILE", "the index")]


@dataclass(frozen=True)
class ChangeOptions(RemoteOptions, SourceOptions, StudyOptions, ComparisonOptions):
    """Tell whether, how and when words changed."""

    corpus: Annotated[
        str, option("CORPUS", "an index, or a source with --language; leave it out with --server")
    ]
    words: Annotated[
        tuple[str, ...],
        option("WORD", 'a word, "a phrase", or name=form/form', show_default=False),
    ] = ()


@dataclass(frozen=True)
class ScanOptions(RemoteOptions, SourceOptions, StudyOptions, ComparisonOptions):
    """Find the words that changed."""

    corpus: Corpus = None
    _: KW_ONLY
    candidates: Annotated[
        Count | None, _COMPARISON, option("N", "how many words to test: 50 unless given")
    ] = None


@dataclass(frozen=True)
class ReplayOptions(RemoteOptions, SourceOptions, StudyOptions):
    """Repeat a recorded run."""

    file: Annotated[Path, option("RECORD", "what --record or --format json wrote")]
    corpus: Corpus = None
