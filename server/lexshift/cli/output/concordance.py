"""Writes keyword-in-context lines, and how often each form occurs in each period."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from rich.cells import cell_len

from lexshift.cli.options.corpus import ConcordanceOptions
from lexshift.cli.output.console import Aligned, note, one_line, write_results, write_table
from lexshift.cli.output.forms import forms_found, note_straddling, set_aside
from lexshift.cli.output.ranking import excerpt
from lexshift.cli.output.spreadsheet import Row, with_metadata_cells
from lexshift.client import ConcordanceLine, FormCounts

_SIDE_CHARACTERS = 50
_SHOWN_FORMS = 30


@dataclass(frozen=True)
class WordInContext:
    """A word's lines, and its counts in each period."""

    word: str
    lines: Sequence[ConcordanceLine]
    counts: Sequence[FormCounts]


def write_concordance(options: ConcordanceOptions, words: Sequence[WordInContext]) -> None:
    """The table has lines and counts, and so has JSON. CSV has the lines, and notes the counts."""
    corpus = words[0].counts[0].corpus
    if options.format == "table":
        for number, word in enumerate(words):
            print("\n" * bool(number) + one_line(word.word))
            _print_lines(word, options)
            _print_counts(word.counts)
    else:
        rows: list[Row] = [vars(line) for word in words for line in word.lines]
        counts = [_count_row(word.word, each) for word in words for each in word.counts]
        write_results(
            options.format,
            with_metadata_cells(rows) if options.format == "csv" else rows,
            None,
            [field.name for field in fields(ConcordanceLine)],
            {"counts": counts, "corpus": corpus.hash},
        )
        for word in words:
            parts = filter(None, [forms_found(word.counts), set_aside(word.counts)])
            note(f"{word.word}: {'; '.join(parts)}")
    note_straddling(corpus)


def _print_lines(word: WordInContext, options: ConcordanceOptions) -> None:
    """The words stand under each other, unless whole sentences around them were asked for."""
    is_aligned = bool(options.width or not options.context)
    parts = [
        excerpt(line, options.width or (_SIDE_CHARACTERS if is_aligned else len(line.text)))
        for line in word.lines
    ]
    left = max((cell_len(before) for before, _, _ in parts), default=0) if is_aligned else 0
    rows = [
        {
            "year": line.year,
            "group": line.period if options.compare else None,
            "usage": Aligned(f"{' ' * (left - cell_len(before))}{before}[{form}]{after}"),
            "document": line.document,
            "copy": line.is_copy,
        }
        for line, (before, form, after) in zip(word.lines, parts, strict=True)
    ]
    if rows:
        order = ["usage", "document", "copy"] if is_aligned else ["document", "copy", "usage"]
        write_table(rows, ["year", "group", *order])
    total = sum(each.found + each.copies for each in word.counts)
    if total > len(rows):
        print(f"These are {len(rows):,} of {total:,} lines; --limit all shows them all.")
    print()


def _print_counts(periods: Sequence[FormCounts]) -> None:
    """A row for each form, and a column for each period."""
    forms = sorted(
        {form for period in periods for form in period.forms},
        key=lambda form: (-sum(period.forms.get(form, 0) for period in periods), form),
    )

    def row(name: str, counts: Sequence[int]) -> Row:
        cells = {
            f"in {period.label or 'the corpus'}": _with_rate(count, period.words)
            for period, count in zip(periods, counts, strict=True)
        }
        return {"form": name, **cells}

    rows = [row(form, [p.forms.get(form, 0) for p in periods]) for form in forms[:_SHOWN_FORMS]]
    if rest := forms[_SHOWN_FORMS:]:
        others = [sum(period.forms.get(form, 0) for form in rest) for period in periods]
        rows.append(row(f"({len(rest):,} more)", others))
    rows.append(row("(all)", [period.found for period in periods]))
    write_table(rows, list(rows[0]))
    print("In brackets is the count per million words.")
    if uncounted := set_aside(periods):
        print(one_line(f"Not counted: {uncounted}"))


def _with_rate(count: int, words: int) -> str:
    return f"{count:,} ({1e6 * count / words:,.1f})" if words else "no texts"


def _count_row(word: str, counts: FormCounts) -> Row:
    row = {name: value for name, value in vars(counts).items() if name not in ("label", "corpus")}
    rates = {form: 1e6 * count / counts.words for form, count in counts.forms.items()}
    return {"word": word, "period": counts.label, **row, "forms_per_million": rates}
