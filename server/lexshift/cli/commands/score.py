"""`lexshift score`"""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from lexshift.cli.connection import connect
from lexshift.cli.output import write_results
from lexshift.cli.user_table import Fields, cuts_a_word, read_offset, report_problems, score_rows
from lexshift.client import PairResult, Usage
from lexshift.corpus.table import Row, read_table
from lexshift.corpus.words import check_language, locate
from lexshift.scoring.errors import InputError

_WITH_OFFSETS = ("text1", "start1", "end1", "text2", "start2", "end2")
_WITH_WORD = ("word", "text1", "text2")
_ALIASES = {
    f"{name}{side}": f"text{side}" for name in ("sentence", "context") for side in (1, 2)
} | {"lemma": "word"}
_COLUMNS = ("line", "id", "word1", "word2", "score", "truncated", "cuts_word", "error")


def run(arguments: Namespace) -> None:
    language = check_language(arguments.language) if arguments.language else None
    table = read_table(arguments.file, (_WITH_OFFSETS, _WITH_WORD), _ALIASES, arguments.encoding)
    with connect(arguments.server, arguments.model) as (client, model):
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
        if set(_WITH_OFFSETS) <= row.cells.keys():
            return Usage(text, read_offset(row, f"start{side}"), read_offset(row, f"end{side}"))
        try:
            return Usage(text, *locate(row.cells["word"], text, language))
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
