"""`lexshift score`"""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from lexshift.cli.connection import connect
from lexshift.cli.output import write_results
from lexshift.cli.user_table import Fields, cuts_a_word, read_offsets, report_problems, score_rows
from lexshift.client import PairResult, Usage
from lexshift.corpus.table import Row, read_table
from lexshift.corpus.words import locate
from lexshift.scoring.errors import InputError
from lexshift.scoring.language import language_code

_LAYOUTS = (
    ("text1", "start1", "end1", "text2", "start2", "end2"),
    ("word", "text1", "text2"),
    ("lemma", "text1", "text2"),
)
_ALIASES = {f"{name}{side}": f"text{side}" for name in ("sentence", "context") for side in (1, 2)}
_COLUMNS = ("line", "id", "word1", "word2", "score", "truncated", "cuts_word", "error")


def run(arguments: Namespace) -> None:
    language = language_code(arguments.language) if arguments.language else None
    table = read_table(arguments.file, _LAYOUTS, _ALIASES, arguments.encoding)
    with connect(arguments) as (client, model):
        rows, stamp = score_rows(
            table,
            partial(_read_pair, language=language),
            partial(client.score_pairs, model=model),
            _describe,
            _COLUMNS,
        )
    write_results(arguments.format, rows, stamp, _COLUMNS)
    report_problems(rows)


def _read_pair(row: Row, language: str | None) -> tuple[Usage, Usage]:
    def usage(side: int) -> Usage:
        text = row.cells[f"text{side}"]
        if offsets := read_offsets(row, (f"start{side}", f"end{side}")):
            return Usage(text, offsets[0], offsets[1])
        try:
            return Usage(
                text, *locate(row.cells.get("word") or row.cells.get("lemma", ""), text, language)
            )
        except InputError as error:
            raise InputError(f"text{side}: {error}") from error

    return usage(1), usage(2)


def _describe(pair: tuple[Usage, Usage], result: PairResult) -> Iterator[Fields]:
    word1, word2 = (usage.text[usage.start : usage.end] for usage in pair)
    yield {
        "word1": word1,
        "word2": word2,
        "score": result.score,
        "truncated": result.truncated,
        "cuts_word": any(cuts_a_word(usage.text, usage.start, usage.end) for usage in pair),
    }
