"""The word-usage-graph format of DURel and DWUG: a folder of uses and judgments for each word."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean

from lexshift.scoring.calibration import HIGHEST_SCORE
from lexshift.text.errors import InputError, naming_field
from lexshift.text.usage import Usage, word_span
from lexshift.training.data.files import require, unquoted_table
from lexshift.training.data.judged import JudgedPair

_SUFFIXES = (".csv", ".tsv")  # both name tab-separated tables
_LEFT_OUT = "-1"  # the cluster of a usage that the annotators could not place


@dataclass(frozen=True)
class GraphWord:
    """A word's usages by period, with all that people have said about them."""

    word: str
    # By grouping, in sorted order, each usage under its identifier.
    periods: dict[str, dict[str, Usage]]
    pairs: list[JudgedPair]
    across: list[JudgedPair]  # those of `pairs` that span two periods
    compare: float | None  # the gold score; high means little change
    graded_change: float | None = None  # the distance between the periods' sense shares
    # The gold sense by identifier. A usage that the annotators left out has no entry.
    senses: dict[str, str] = field(default_factory=dict)
    binary_change: bool | None = None  # whether it gained or lost a sense
    binary_gain: bool | None = None
    binary_loss: bool | None = None

    @property
    def samples(self) -> list[list[Usage]]:
        """The usages of each period."""
        return [list(usages.values()) for usages in self.periods.values()]

    @property
    def sample_senses(self) -> list[list[str | None]]:
        """The gold sense of each usage of `samples`, or None where there is none."""
        return [[self.senses.get(name) for name in usages] for usages in self.periods.values()]


def read_graphs(folder: Path) -> list[GraphWord]:
    """Every word under `data`, with the senses and the change that `clusters` and `stats` give."""
    folders = sorted(
        path for path in require(folder).glob("data/*/") if _table(path, "uses").exists()
    )
    if not folders:
        raise InputError(f"{folder} holds no word usage graphs: no data/WORD/uses.csv or uses.tsv")
    try:
        stats = {row["lemma"]: row for row in _optional_rows(folder / "stats", "stats_groupings")}
        return [
            _with_gold(read_graph(path), folder / "clusters", stats.get(path.name, {}))
            for path in folders
        ]
    except (KeyError, ValueError, csv.Error) as error:
        raise InputError(f"{folder}: its clusters or stats cannot be read ({error!r})") from error


def _with_gold(word: GraphWord, clusters: Path, stats: dict[str, str]) -> GraphWord:
    def flag(column: str) -> bool | None:
        return bool(float(stats[column])) if stats.get(column) else None

    return replace(
        word,
        graded_change=float(stats["change_graded"]) if stats.get("change_graded") else None,
        senses={
            row["identifier"]: row["cluster"]
            for row in _optional_rows(clusters, word.word)
            if row["cluster"] != _LEFT_OUT
        },
        binary_change=flag("change_binary"),
        binary_gain=flag("change_binary_gain"),
        binary_loss=flag("change_binary_loss"),
    )


def _table(folder: Path, name: str) -> Path:
    paths = [folder / f"{name}{suffix}" for suffix in _SUFFIXES]
    return next((path for path in paths if path.exists()), paths[0])


def _optional_rows(folder: Path, name: str) -> list[dict[str, str]]:
    """Published sets keep the tables of their best clustering in a folder `opt`."""
    paths = (_table(folder / "opt", name), _table(folder, name))
    return next((list(unquoted_table(path)) for path in paths if path.exists()), [])


def read_graph(folder: Path) -> GraphWord:
    """One word's uses and judgments."""
    try:
        periods: dict[str, dict[str, Usage]] = defaultdict(dict)
        for row in unquoted_table(_table(folder, "uses")):
            start, end = map(int, row["indexes_target_token"].split(":"))
            periods[row["grouping"]][row["identifier"]] = Usage(row["context"], start, end)
            with naming_field(f"{folder}: {row['identifier']}"):
                word_span(row["context"], start, end)
        period_of = {name: period for period, names in periods.items() for name in names}
        pairs, across = [], []
        for (one, other), judgments in _judgments(folder):
            if decided := [value for value in judgments.values() if value > 0]:
                first, second = (periods[period_of[name]][name] for name in (one, other))
                pairs.append(
                    JudgedPair(folder.name, first, second, fmean(decided), False, judgments)
                )
                if period_of[one] != period_of[other]:
                    across.append(pairs[-1])
    except KeyError as error:
        raise InputError(f"{folder}: no column or usage {error}") from error
    except (ValueError, TypeError, AttributeError, csv.Error) as error:
        raise InputError(f"{folder}: not tab-separated uses and judgments ({error})") from error
    compare = fmean(pair.label for pair in across) if across else None
    return GraphWord(folder.name, dict(sorted(periods.items())), pairs, across, compare)


def _judgments(folder: Path) -> Iterator[tuple[tuple[str, str], dict[str, float]]]:
    by_pair: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for row in unquoted_table(_table(folder, "judgments")):
        one, other = sorted([row["identifier1"], row["identifier2"]])
        by_pair[one, other][row["annotator"]] = judgment = float(row["judgment"])
        if judgment < 0 or judgment > HIGHEST_SCORE:
            raise InputError(f"{folder}: {one} and {other} are judged {judgment:g}, not 0 to 4")
    yield from by_pair.items()
