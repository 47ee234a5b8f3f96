"""`lexshift score`"""

from collections.abc import Iterator
from functools import partial

from lexshift.cli.connection import connect
from lexshift.cli.options.tables import ScoreOptions
from lexshift.cli.user_table import Fields, cuts_a_word, score_table
from lexshift.client import PairResult, Usage
from lexshift.corpus.readers.pair_table import PAIR_ALIASES, PAIR_LAYOUTS, read_pair
from lexshift.corpus.readers.table import TableRow, read_table
from lexshift.text.language import language_code

_COLUMNS = ("line", "id", "word1", "word2", "score", "truncated", "cuts_word", "error")


def run(options: ScoreOptions) -> None:
    language = language_code(options.language) if options.language else None
    table = read_table(options.file, PAIR_LAYOUTS, PAIR_ALIASES, options.encoding)
    with connect(options) as (client, model):
        score_table(
            table,
            partial(_read_pair, language=language),
            partial(client.score_pairs, model=model),
            _describe,
            _COLUMNS,
            options.format,
        )


def _read_pair(row: TableRow, language: str | None) -> tuple[Usage, Usage]:
    first, second = read_pair(row, language)
    return Usage(**vars(first)), Usage(**vars(second))


def _describe(pair: tuple[Usage, Usage], result: PairResult) -> Iterator[Fields]:
    word1, word2 = (usage.text[usage.start : usage.end] for usage in pair)
    yield {
        "word1": word1,
        "word2": word2,
        "score": result.score,
        "truncated": result.truncated,
        "cuts_word": any(cuts_a_word(usage.text, usage.start, usage.end) for usage in pair),
    }
