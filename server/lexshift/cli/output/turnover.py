"""The words that are new or gone: in rows for a file, and in a few lines for a person."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from lexshift.cli.output.console import one_line
from lexshift.cli.output.spreadsheet import Row, csv_file_text, has_columns
from lexshift.client import WordTurnover

TURNOVER_COLUMNS = (
    *("word", "status", "earlier", "later", "p_value", "q_value"),
    *("period", "found", "per_million", "documents"),
)
_PRINTED_WORDS = 40
_LINE_WIDTH = 100


@dataclass(frozen=True)
class TurnoverList:
    """The words that came, or went, at one boundary."""

    heading: str
    words: Sequence[WordTurnover]


def turnover_lists(words: Sequence[WordTurnover], over_time: bool) -> list[TurnoverList]:
    """Sort the words by their boundary and status. Each list keeps the surest first."""
    order = [period.label for period in words[0].periods] if words else []
    lists: dict[str, list[WordTurnover]] = {}
    for word in sorted(
        words, key=lambda w: (order.index(w.earlier), order.index(w.later), w.status != "new")
    ):
        lists.setdefault(_heading(word, over_time), []).append(word)
    return [TurnoverList(*each) for each in lists.items()]


def print_turnover(words: Sequence[WordTurnover], over_time: bool) -> None:
    """Print the surest words of each list, with their usages in all the periods together."""
    if not words:
        print(f"\nNo word is surely {'new or gone' if over_time else 'confined to one group'}.")
        return
    wrapper = textwrap.TextWrapper(_LINE_WIDTH, "  ", "  ", break_on_hyphens=False)
    for each in turnover_lists(words, over_time):
        shown = [
            f"{word.word} {sum(period.found for period in word.periods)}"
            for word in each.words[:_PRINTED_WORDS]
        ]
        rest = len(each.words) - len(shown)
        print(f"\n{one_line(each.heading)}:")
        print(wrapper.fill(one_line(", ".join(shown) + (f", and {rest:,} more" if rest else ""))))
    print("Each number counts usages. --new-and-gone FILE.csv writes every word, with its rates.")


def turnover_table(words: Sequence[WordTurnover], notices: Sequence[str]) -> str:
    """The content of the tidy file, which has a row for each word in each period."""
    rows: list[Row] = [
        vars(word) | vars(period) | {"period": period.label}
        for word in words
        for period in word.periods
    ]
    return csv_file_text(rows, TURNOVER_COLUMNS, notices)


def is_turnover_table(content: bytes) -> bool:
    """Whether a file with this content is such a table."""
    return has_columns(content, TURNOVER_COLUMNS)


def _heading(word: WordTurnover, over_time: bool) -> str:
    if over_time:
        return f"New in {word.later}" if word.status == "new" else f"Gone after {word.earlier}"
    having, lacking = (word.later, word.earlier)[:: 1 if word.status == "new" else -1]
    return f"In {having} but hardly in {lacking}"
