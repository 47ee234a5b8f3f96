"""A user's own judged pairs: a table, or a folder of word usage graphs."""

from pathlib import Path

from lexshift.corpus.readers.pair_table import PAIR_ALIASES, PAIR_LAYOUTS, read_pair, row_word
from lexshift.corpus.readers.table import TableRow, read_table
from lexshift.scoring.calibration import HIGHEST_SCORE, LOWEST_SCORE
from lexshift.text.errors import InputError
from lexshift.text.usage import word_span
from lexshift.training.data.judged import JudgedPair
from lexshift.training.data.usage_graphs import read_graphs

_LAYOUTS = [(*layout, "judgment") for layout in PAIR_LAYOUTS]
_ALIASES = PAIR_ALIASES | dict.fromkeys(("judgement", "label", "score", "rating"), "judgment")
_SAME = dict.fromkeys(("t", "true", "same", "yes"), True)
_SAME |= dict.fromkeys(("f", "false", "different", "no"), False)


def read_own_pairs(
    path: Path, language: str | None = None, encoding: str | None = None
) -> list[JudgedPair]:
    """Leaves out rows that are blank or 0 ("cannot decide"). Any other bad row is an error."""
    if path.is_dir():
        return [pair for word in read_graphs(path) for pair in word.pairs]
    pairs = []
    for row in read_table(path, _LAYOUTS, _ALIASES, encoding):
        try:
            if pair := _read_row(row, language):
                pairs.append(pair)
        except InputError as error:
            raise InputError(f"{path}, line {row.line}: {error}") from error
    if {pair.label for pair in pairs} <= {1}:
        raise InputError(
            f"{path}: no judgment is above 1; judge from 1 to 4, or write T and F for 1 and 0"
        )
    return pairs


def _read_row(row: TableRow, language: str | None) -> JudgedPair | None:
    if row.problem:
        raise InputError(row.problem)
    cell = row.cells["judgment"].strip().lower()
    try:
        label = None if cell in _SAME else float(cell.replace(",", ".") or 0)
        if label and not LOWEST_SCORE <= label <= HIGHEST_SCORE:
            raise ValueError
    except ValueError:
        raise InputError(f"judgment must be from 1 to 4, or T or F, not {cell[:20]!r}") from None
    if label == 0:
        return None
    first, second = read_pair(row, language)
    for usage in (first, second):
        word_span(usage.text, usage.start, usage.end)
    word = row_word(row) or first.text[first.start : first.end]
    if label is None:
        return JudgedPair.same_or_not(word, first, second, _SAME[cell])
    return JudgedPair(word, first, second, label)
