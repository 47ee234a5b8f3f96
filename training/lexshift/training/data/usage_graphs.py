"""The word-usage-graph format of DURel and DWUG: a folder of uses and judgments for each word."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from lexshift.scoring.calibration import HIGHEST_SCORE
from lexshift.text.errors import InputError, naming_field
from lexshift.text.usage import Usage, word_span
from lexshift.training.data.files import require, unquoted_table
from lexshift.training.data.judged import JudgedPair


@dataclass(frozen=True)
class GraphWord:
    word: str
    # By grouping, in sorted order, each usage under its identifier.
    periods: dict[str, dict[str, Usage]]
    pairs: list[JudgedPair]
    across: list[JudgedPair]  # those of `pairs` that span two periods
    compare: float | None  # the gold score; high means little change
    graded_change: float | None = None  # the distance between the periods' sense shares

    @property
    def samples(self) -> list[list[Usage]]:
        return [list(usages.values()) for usages in self.periods.values()]


def read_graphs(folder: Path) -> list[GraphWord]:
    """Every word under `data`, with the graded change that `stats` gives, if it does."""
    words = [read_graph(path.parent) for path in sorted(require(folder).glob("data/*/uses.csv"))]
    if not words:
        raise InputError(f"{folder} holds no word usage graphs: no data/WORD/uses.csv")
    graded = {
        row["lemma"]: float(row["change_graded"])
        for path in (folder / "stats/stats_groupings.csv", folder / "stats/opt/stats_groupings.csv")
        if path.exists()
        for row in unquoted_table(path)
        if row.get("change_graded")
    }
    return [replace(word, graded_change=graded.get(word.word)) for word in words]


def read_graph(folder: Path) -> GraphWord:
    try:
        periods: dict[str, dict[str, Usage]] = defaultdict(dict)
        for row in unquoted_table(folder / "uses.csv"):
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
    for row in unquoted_table(folder / "judgments.csv"):
        one, other = sorted([row["identifier1"], row["identifier2"]])
        by_pair[one, other][row["annotator"]] = judgment = float(row["judgment"])
        if judgment < 0 or judgment > HIGHEST_SCORE:
            raise InputError(f"{folder}: {one} and {other} are judged {judgment:g}, not 0 to 4")
    yield from by_pair.items()
