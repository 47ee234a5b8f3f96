"""Indexes a source for a command, and says what was taken and what was not."""

from dataclasses import fields
from typing import TYPE_CHECKING

from lexshift.cli.options.shared import SourceOptions
from lexshift.cli.output.console import note
from lexshift.cli.output.wording import counted
from lexshift.corpus.readers.options import ReaderOptions

if TYPE_CHECKING:
    from lexshift.corpus.index.build import IndexSummary

_SHOWN_DATE_SOURCES = 8


def reader_options(options: SourceOptions) -> ReaderOptions:
    """The part of a command's options that says how to read a source."""
    return ReaderOptions(
        **{field.name: getattr(options, field.name) for field in fields(ReaderOptions)}
    )


def report_indexing(summary: "IndexSummary") -> None:
    """Say on standard error what was indexed, and what was left out."""
    for item in summary.left_out:
        note(f"left out {item.name}: {item.reason}")
    if summary.repaired:
        note("the index was damaged, and has been made anew")
    if summary.files_kept or summary.files_removed:
        note(
            f"files read: {summary.files_read:,}; unchanged: {summary.files_kept:,}; "
            f"removed: {summary.files_removed:,}"
        )
    note(
        f"indexed {counted(summary.documents, 'document')}, {summary.years.first} to "
        f"{summary.years.last}, with {counted(summary.words, 'word')}"
        + (f"; {len(summary.left_out):,} left out" if summary.left_out else "")
    )
    if sources := summary.date_sources.most_common():
        listed = ", ".join(f"{rule} ({count:,})" for rule, count in sources[:_SHOWN_DATE_SOURCES])
        note(f"dates from {listed}{', …' * (len(sources) > _SHOWN_DATE_SOURCES)}")
