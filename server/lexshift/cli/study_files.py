"""The files that a study writes beside its results: checked before the work, written after it."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lexshift.cli.options.corpus import ResultOptions
from lexshift.cli.output.durel import durel_files
from lexshift.cli.output.figures.files import figure_files, is_figure
from lexshift.cli.output.files import IsOurs, check_file, check_folder, write_file
from lexshift.cli.output.report.page import is_report, render_report
from lexshift.cli.output.share_table import is_share_table, share_table
from lexshift.cli.output.turnover import is_turnover_table, turnover_table
from lexshift.cli.output.usage_table import is_untouched_usage_table, usage_table
from lexshift.cli.run_record import RunRecord, is_record
from lexshift.client import WordChange, WordTurnover
from lexshift.text.errors import InputError

Ranked = Sequence[WordChange]
Turnover = Sequence[WordTurnover] | None  # None if the new and gone words were not listed


@dataclass(frozen=True)
class _FileKind:
    suffixes: tuple[str, ...]
    is_ours: IsOurs
    content: Callable[[Ranked, RunRecord, Turnover], str]


# By the name of its option, the cheapest first.
_FILES = {
    "record": _FileKind(
        (".json",), is_record, lambda _, run, __: run.model_dump_json(indent=2) + "\n"
    ),
    "new_and_gone": _FileKind(
        (".csv",), is_turnover_table, lambda _, run, words: turnover_table(words or (), run.notices)
    ),
    "usages": _FileKind(
        (".csv",), is_untouched_usage_table, lambda words, run, _: usage_table(words, run.notices)
    ),
    "shares": _FileKind(
        (".csv",), is_share_table, lambda words, run, _: share_table(words, run.notices)
    ),
    "report": _FileKind((".html", ".htm"), is_report, render_report),
}


class StudyFiles:
    """The files that a command's options ask for. Making one checks that all can be written."""

    def __init__(self, options: ResultOptions) -> None:
        self._files: dict[str, Path] = {
            name: path for name in _FILES if (path := getattr(options, name, None))
        }
        self._durel, self._figures = options.durel, options.figures
        self._inputs = [
            Path(value)
            for name, value in vars(options).items()
            if value and name not in _FILES and (isinstance(value, Path) or name == "corpus")
        ]
        self._check_files()
        self._check_folders()

    @property
    def need_usages(self) -> bool:
        """Whether any of them shows the sampled usages."""
        return bool(self._files.keys() & {"report", "usages"} or self._durel or self._figures)

    @property
    def need_turnover(self) -> bool:
        """Whether any of them is for the words that are new or gone."""
        return "new_and_gone" in self._files

    def write(self, ranked: Ranked, record: RunRecord, turnover: Turnover = None) -> None:
        """Write all that can be written, and then raise one error for those that could not."""
        failures = []
        if self.need_turnover and turnover is None:
            path = self._files["new_and_gone"]
            failures.append(f"{path} was not written, since the words could not be listed")
        for path, is_ours, content in self._contents(ranked, record, turnover):
            try:
                check_file(path, is_ours, self._inputs)  # again, since the work may have been long
                write_file(path, content)
            except InputError as error:
                failures.append(str(error))
        if failures:
            raise InputError("; ".join(failures[: len(_FILES)]))

    def _contents(
        self, ranked: Ranked, record: RunRecord, turnover: Turnover
    ) -> Iterator[tuple[Path, IsOurs, str | bytes]]:
        for name, path in self._files.items():
            # An empty table would say that no word is new or gone.
            if name != "new_and_gone" or turnover is not None:
                yield path, _FILES[name].is_ours, _FILES[name].content(ranked, record, turnover)
        if self._durel:
            for name, table in durel_files(ranked, record.notices):
                yield self._durel / name, lambda _: False, table
        if self._figures:
            for name, figure in figure_files(ranked, record):
                yield self._figures / name, is_figure, figure

    def _check_files(self) -> None:
        taken = {
            os.path.realpath(each): "a folder" for each in (self._durel, self._figures) if each
        }
        for name, path in self._files.items():
            kind, flag = _FILES[name], "--" + name.replace("_", "-")
            if path.suffix.lower() not in kind.suffixes:
                raise InputError(f"{flag} must name a file that ends in {kind.suffixes[0]}")
            other = taken.setdefault(os.path.realpath(path), flag)
            if other != flag or _is_standard_output(path):
                other = "standard output" if other == flag else other
                raise InputError(f"{path} would be both {flag} and {other}; choose another name")
            check_file(path, kind.is_ours, self._inputs)

    def _check_folders(self) -> None:
        if self._durel:
            check_folder(self._durel)
            if any(self._durel.iterdir()):
                raise InputError(f"{self._durel} is not empty; give --durel a new folder")
        if self._figures:
            check_folder(self._figures)
            # The figures' names follow from the results, so any picture here may be in the way.
            for path in _pictures(self._figures.iterdir()):
                if not (path.is_file() and is_figure(path.read_bytes())):
                    raise InputError(
                        f"lexshift did not draw {path}; give --figures a folder of its own"
                    )


def _pictures(paths: Iterable[Path]) -> list[Path]:
    return sorted(path for path in paths if path.suffix.lower() in (".svg", ".pdf"))


def _is_standard_output(path: Path) -> bool:
    """As in `--record run.json > run.json`, where replacing the file would lose the results."""
    with suppress(OSError, ValueError):
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    return False
