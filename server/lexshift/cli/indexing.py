"""Indexes a source for a command, and says what was taken and what was not."""

import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path

from lexshift.cli.output.console import note
from lexshift.corpus.index.build import build_index
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.text.errors import InputError


def reading_of(arguments: Namespace) -> ReaderOptions:
    return ReaderOptions(
        **{field.name: getattr(arguments, field.name, None) for field in fields(ReaderOptions)}
    )


def index_source(source: Path, language: str | None, out: Path, reading: ReaderOptions) -> None:
    if not language:
        raise InputError("give the language of the texts, such as --language en")
    summary = build_index(source, language, out, reading)
    for item in summary.left_out:
        note(f"left out {item.name}: {item.reason}")
    if summary.files_kept or summary.files_removed:
        note(
            f"files read: {summary.files_read:,}; unchanged: {summary.files_kept:,}; "
            f"removed: {summary.files_removed:,}"
        )
    note(
        f"indexed {summary.documents:,} documents, {summary.years.first} to {summary.years.last}, "
        f"with {summary.words:,} words"
        + (f"; {len(summary.left_out):,} left out" if summary.left_out else "")
    )


@contextmanager
def temporary_index(source: Path, language: str | None, reading: ReaderOptions) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="lexshift-") as folder:
        index_source(source, language, Path(folder, "index"), reading)
        yield Path(folder, "index")
