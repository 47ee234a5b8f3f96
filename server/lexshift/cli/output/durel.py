"""Writes the sampled usages as the DURel annotation tool takes them: a table for each word.

The rules are those of the tool's upload code (Garrafao/durel_tool, `UseFileType`).
"""

from collections.abc import Iterator, Sequence

import regex

from lexshift.cli.output.spreadsheet import guard, guard_usage
from lexshift.client import Quotation, WordChange

_COLUMNS = (
    "lemma pos date grouping identifier description context indexes_target_token "
    "indexes_target_sentence"
)
# The tool respells these when it reads a context, but leaves the offsets where they were. A text
# that is respelt beforehand stays as it is.
_RESPELT = {
    "a\u0364": "ä",
    "o\u0364": "ö",
    "u\u0364": "ü",
    "A\u0364": "Ä",
    "O\u0364": "Ö",
    "U\u0364": "Ü",
    "m\u0303": "mm",
    "æ": "ae",
    "Æ": "Ae",
}
# The widths of the tool's database columns.
_LEMMA_CHARACTERS = 40
_DESCRIPTION_CHARACTERS = 200
_CONTEXT_CHARACTERS = 5000
_NAME_CHARACTERS = 24  # of the word, in a file's name and in an identifier
# The files have no quoting and end in .csv, so a spreadsheet may split them at either mark.
_SEPARATORS = ",;"


def durel_files(changes: Sequence[WordChange], notices: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each word's file name and table. It is tab-separated, though the tool wants `.csv`."""
    # The tool ignores columns after its own.
    header = [*_COLUMNS.split(), *(["notice"] if notices else [])]
    notice = [guard(" ".join(notices))] if notices else []
    for rank, change in enumerate(changes, start=1):
        name = regex.sub(r"\W+", "_", change.word)[:_NAME_CHARACTERS]
        rows = [
            [
                _cell(change.word, _LEMMA_CHARACTERS),
                "",
                str(usage.year),
                str(grouping),
                f"{name}-{grouping}-{number}",
                _cell(usage.document or "", _DESCRIPTION_CHARACTERS),
                *context_cells(usage),
                *notice,
            ]
            for grouping, period in enumerate(change.periods, start=1)
            for number, usage in enumerate(period.usages, start=1)
        ]
        if rows:
            lines = ["\t".join(row) + "\n" for row in [header, *rows]]
            yield f"{rank}-{name}.csv", "".join(lines)


def context_cells(usage: Quotation) -> tuple[str, str, str]:
    """The context, and the offsets of its word and of its sentence, as the tool counts them."""
    text, start, end = usage.text, usage.start, usage.end
    before, word, after = map(_respelt, (text[:start], text[start:end], text[end:]))
    side = _CONTEXT_CHARACTERS
    while True:
        before, after = before[-side:], after[:side]
        span = len(before), len(before + word)
        cell, (start, end) = guard_usage(before + word + after, span, _SEPARATORS)
        if _length(cell) <= _CONTEXT_CHARACTERS or side == 1:
            return cell, f"{_length(cell[:start])}:{_length(cell[:end])}", f"0:{_length(cell)}"
        side //= 2


def _respelt(text: str) -> str:
    while old := next((each for each in _RESPELT if each in text), None):
        text = text.replace(old, _RESPELT[old])
    return text


def _cell(text: str, most: int) -> str:
    cell = guard_usage(text[:most], (0, 0), _SEPARATORS)[0]
    while _length(cell) > most:
        cell = cell[:-1]
    return cell


def _length(text: str) -> int:
    """In UTF-16 units, as Java and JavaScript count: an emoji is two."""
    return len(text.encode("utf-16-le")) // 2
