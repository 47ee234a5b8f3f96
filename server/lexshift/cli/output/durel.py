"""Writes the sampled usages as the DURel annotation tool takes them: a table for each word."""

from collections.abc import Sequence
from pathlib import Path

import regex

from lexshift.cli.output.console import as_text_cell, one_line
from lexshift.client import Quotation, WordChange

_COLUMNS = (
    "lemma pos date grouping identifier description context indexes_target_token "
    "indexes_target_sentence"
)


def write_durel(folder: Path, changes: Sequence[WordChange]) -> None:
    """Tab-separated without quoting, although the tool wants them named `.csv`."""
    for rank, change in enumerate(changes, start=1):
        name = regex.sub(r"\W+", "_", change.word)[:40]
        rows = [_COLUMNS.split()]
        for grouping, period in enumerate(change.periods, start=1):
            for number, usage in enumerate(period.usages, start=1):
                identifier = f"{name}-{grouping}-{number}"
                cells = [
                    change.word,
                    "",
                    str(usage.year),
                    str(grouping),
                    identifier,
                    usage.document,
                ]
                rows.append(
                    [*(as_text_cell(one_line(cell or "")) for cell in cells), *_context(usage)]
                )
        if len(rows) > 1:
            table = "".join("\t".join(row) + "\n" for row in rows)
            (folder / f"{rank}-{name}.csv").write_text(table, "utf-8", newline="")


def _context(usage: Quotation) -> list[str]:
    text = regex.sub(r"[\s\p{Cc}]", " ", usage.text)  # one for one, so that offsets hold
    cell = as_text_cell(text)
    added = len(cell) - len(text)
    return [cell, f"{usage.start + added}:{usage.end + added}", f"{added}:{len(cell)}"]
