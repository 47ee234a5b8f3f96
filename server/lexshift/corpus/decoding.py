"""Users' files as text."""

from pathlib import Path

import chardet

from lexshift.scoring.errors import InputError


def read_text(path: Path, encoding: str | None = None) -> str:
    """The file's characters, with line ends as saved. The encoding is detected unless given."""
    data = path.read_bytes()
    encoding = encoding or chardet.detect(data, max_bytes=len(data) + 1)["encoding"]
    if encoding is None:
        raise InputError("not a text file; save it as plain text in UTF-8")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(f"cannot be read as {encoding}; save it as UTF-8") from error
