"""What the commands that score a user's table have in common."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import regex
from tqdm import tqdm

from lexshift.cli.output.console import note
from lexshift.client import ContextResult, ModelStamp, PairResult
from lexshift.corpus.readers import table
from lexshift.text.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result", PairResult, ContextResult)
Fields = dict[str, object]

_SPACED_LETTERS = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]{2}")


def cuts_a_word(text: str, start: int, end: int) -> bool:
    """The usual sign of offsets that count from 1, count bytes, or include their end."""
    return any(edge > 0 and _SPACED_LETTERS.match(text, edge - 1) for edge in (start, end))


def score_rows(
    rows: Sequence[table.TableRow],
    read: Callable[[table.TableRow], Item],
    score: Callable[[Iterable[Item]], Iterable[Result]],
    describe: Callable[[Item, Result], Iterable[Fields]],
    columns: Sequence[str],
) -> tuple[list[Fields], ModelStamp]:
    """The output for each row in order: what `describe` gives, or why it cannot be read."""
    items: list[Item | InputError] = []
    for row in rows:
        try:
            items.append(InputError(row.problem) if row.problem else read(row))
        except InputError as error:
            items.append(error)
    readable = [item for item in items if not isinstance(item, InputError)]
    if not readable:
        raise InputError(f"no row can be read; line {rows[0].line}: {items[0]}")
    results = list(tqdm(score(readable), "scoring", len(readable), leave=False, delay=1))

    output = []
    unused = iter(results)
    for row, item in zip(rows, items, strict=True):
        blank: Fields = dict.fromkeys(columns) | {"line": row.line, "id": row.cells.get("id")}
        if isinstance(item, InputError):
            output.append(blank | {"error": str(item)})
        elif (result := next(unused)).error:
            output.append(blank | {"error": result.error})
        else:
            output += [blank | fields for fields in describe(item, result)]
    return output, results[0].model


def report_problems(rows: Sequence[Fields]) -> None:
    """Point to rows that need a look. It is a failure only if none has a result."""
    if cut := [row["line"] for row in rows if row["cuts_word"]]:
        note(
            f"in {len(cut)} of {len(rows)} rows the offsets cut through a word, first on line "
            f"{cut[0]}; they should count characters from 0, and end just after the word"
        )
    if failed := [row for row in rows if row["error"]]:
        summary = (
            f"{len(failed)} of {len(rows)} rows have an error, first on line {failed[0]['line']}"
        )
        if len(failed) == len(rows):
            raise InputError(f"{summary}: {failed[0]['error']}")
        note(summary)
