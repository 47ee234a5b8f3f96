"""The user's choices about how a source is read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class ReaderOptions:
    """Each field is the option of `lexshift index` that has its name. None leaves it to us."""

    encoding: str | None = None
    text_column: str | None = None
    date_column: str | None = None
    metadata: Path | None = None  # a table outside the source
    date_from: Literal["name", "folder", "document"] | None = None
    sentence_per_line: bool = False
    date_pattern: str | None = None  # where a name or a cell has its year, such as "fic_%Y_*"
    file_column: str | None = None  # the column of a metadata table that names the files
