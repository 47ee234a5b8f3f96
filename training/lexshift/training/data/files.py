"""Where the public data sets lie, and the two kinds of table that they come in."""

import csv
import os
from collections.abc import Iterator
from pathlib import Path

from lexshift.text.errors import NotFoundError

DATA_VARIABLE = "LEXSHIFT_DATA"


def data_folder(given: Path | None) -> Path:
    """The folder of the public sets: the one given, or else the one in the environment."""
    folder = given or os.environ.get(DATA_VARIABLE)
    if not folder:
        raise NotFoundError(
            f"give --data or set {DATA_VARIABLE}: the folder that holds the public data sets"
        )
    return Path(folder)


def require(path: Path) -> Path:
    """The path itself, or an error that says how to get what is missing."""
    if not path.exists():
        raise NotFoundError(f"{path} is missing; `lexshift data` fetches the public sets")
    return path


def unquoted_table(path: Path) -> Iterator[dict[str, str]]:
    """The rows of a tab-separated table in which a quotation mark is ordinary text."""
    with require(path).open(encoding="utf-8-sig", newline="") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def quoted_table(path: Path) -> Iterator[dict[str, str]]:
    """The rows of a tab-separated table with CSV quoting."""
    with require(path).open(encoding="utf-8-sig", newline="") as file:
        yield from csv.DictReader(file, delimiter="\t")
