"""What the commands that score a user's table have in common."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import regex
from tqdm import tqdm

from lexshift.cli.options.shared import OutputFormat
from lexshift.cli.output.console import note, write_results
from lexshift.client import ContextResult, Error, PairResult
from lexshift.corpus.readers import table
from lexshift.text.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result", PairResult, ContextResult)
Fields = dict[str, object]

_SPACED_LETTERS = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]{2}")


def cuts_a_word(text: str, start: int, end: int) -> bool:
    """The usual sign of offsets that count from 1, count bytes, or include their end."""
    return any(edge > 0 and _SPACED_LETTERS.match(text, edge - 1) for edge in (start, end))


def score_table(
    rows: Sequence[table.TableRow],
    read: Callable[[table.TableRow], Item],
    score: Callable[[Iterable[Item]], Iterable[Result]],
    describe: Callable[[Item, Result], Iterable[Fields]],
    columns: Sequence[str],
    form: OutputFormat,
) -> None:
    """Write for each row, in order, what `describe` gives or why the row cannot be read.

    If the stream breaks, or the user interrupts it, the rows so far are written all the same.
    """
    items = [_read_or_explain(read, row) for row in rows]
    readable = [item for item in items if not isinstance(item, InputError)]
    if not readable:
        raise InputError(f"no row can be read; line {rows[0].line}: {items[0]}")

    def write(results: Sequence[Result]) -> list[Fields]:
        output = []
        unused = iter(results)
        for row, item in zip(rows, items, strict=True):
            blank: Fields = dict.fromkeys(columns) | {"line": row.line, "id": row.cells.get("id")}
            if isinstance(item, InputError):
                output.append(blank | {"error": str(item)})
            elif (result := next(unused, None)) is None:
                note(f"the rows from line {row.line} on were not scored")
                break
            elif result.error:
                output.append(blank | {"error": result.error})
            else:
                output += [blank | fields for fields in describe(item, result)]
        write_results(form, output, results[0].model, columns)
        return output

    results: list[Result] = []
    try:
        for result in tqdm(score(readable), "scoring", len(readable), leave=False, delay=1):
            results.append(result)
    except (Error, KeyboardInterrupt):
        if results:
            write(results)
        raise
    _report_problems(write(results))


def _read_or_explain(
    read: Callable[[table.TableRow], Item], row: table.TableRow
) -> Item | InputError:
    try:
        return InputError(row.problem) if row.problem else read(row)
    except InputError as error:
        return error


def _report_problems(rows: Sequence[Fields]) -> None:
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
