"""Finds the dated texts in a folder."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from lexshift.scoring.errors import InputError, NotFoundError

_TEXT_SUFFIXES = (".txt", ".text", ".md")
# A year from 1000 to 2099, alone or at the head of a date such as 18630704.
_YEAR = re.compile(r"(?<!\d)(1\d{3}|20\d{2})(?:(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]))?(?!\d)")


@dataclass(frozen=True, order=True)
class DatedFile:
    year: int
    name: str  # relative to the folder
    path: Path


@dataclass(frozen=True, order=True)
class SkippedFile:
    name: str
    reason: str


def find_dated_files(folder: Path) -> tuple[list[DatedFile], list[SkippedFile]]:
    """Everything under `folder` but hidden files, oldest first, and what cannot be taken."""
    if not folder.is_dir():
        raise NotFoundError(
            f"{folder} is not a folder; give a folder of files like 1863-speech.txt"
        )
    dated, skipped = [], []

    def name_of(path: Path) -> str:
        return os.fsencode(path.relative_to(folder).as_posix()).decode(errors="replace")

    def unreadable(error: OSError) -> None:
        skipped.append(SkippedFile(name_of(Path(error.filename)), str(error.strerror)))

    for parent, folders, files in os.walk(folder, onerror=unreadable):
        folders[:] = [name for name in folders if not name.startswith(".")]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in files + links if not name.startswith(".")):
            try:
                dated.append(DatedFile(_year_of(path, folder), name_of(path), path))
            except InputError as error:
                skipped.append(SkippedFile(name_of(path), str(error)))
    return sorted(dated), skipped


def _year_of(path: Path, root: Path) -> int:
    if not path.is_file():
        raise InputError("not a file; links to folders are not followed")
    if path.suffix.lower() not in _TEXT_SUFFIXES:
        raise InputError(f"not a text file ({', '.join(_TEXT_SUFFIXES)})")
    years = sorted(set(_YEAR.findall(path.stem)))
    if not years:
        raise InputError("no year in its name")
    if len(years) > 1:
        raise InputError(f"its name could mean {' or '.join(years)}; leave one year in it")
    year = years[0]
    # In 1850/page_1950.txt the number is no year. A folder may still stand for a decade.
    for folder in path.relative_to(root).parent.parts:
        if _YEAR.fullmatch(folder) and folder[:4] not in (year, f"{year[:3]}0"):
            raise InputError(f"its name says {year} and its folder {folder}; rename one of them")
    return int(year)
