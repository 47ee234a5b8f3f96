"""Indexes a folder for a command, and says what was taken and what was not."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lexshift.cli.output import note
from lexshift.corpus.build import build_index
from lexshift.scoring.errors import InputError


def index_folder(source: Path, language: str | None, out: Path, encoding: str | None) -> None:
    if not language:
        raise InputError("give the language of the texts, such as --language en")
    summary = build_index(source, language, out, encoding)
    for file in summary.skipped:
        note(f"left out {file.name}: {file.reason}")
    note(
        f"indexed {len(summary.years):,} documents, {summary.years[0]} to {summary.years[-1]}, "
        f"with {summary.words:,} words"
    )


@contextmanager
def temporary_index(source: Path, language: str | None, encoding: str | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="lexshift-") as folder:
        index_folder(source, language, Path(folder, "index"), encoding)
        yield Path(folder, "index")
