"""Users' files as text."""

import chardet

from lexshift.text.errors import InputError


def decode(data: bytes, encoding: str | None = None) -> str:
    """The file's characters, with line ends as saved. The encoding is detected unless given."""
    if encoding is None:
        _refuse_damaged_utf8(data)
        encoding = chardet.detect(data, max_bytes=len(data) + 1)["encoding"]
    if encoding is None:
        raise InputError("not a text file; save it as plain text in UTF-8")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(f"cannot be read as {encoding}; save it as UTF-8") from error


def _refuse_damaged_utf8(data: bytes) -> None:
    """One bad byte makes UTF-8 pass for a legacy encoding, which would garble the rest."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        text = data.decode(errors="replace")
        bad = text.count("\ufffd")
        if len(text) - len(text.encode("ascii", "ignore")) - bad >= bad:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"UTF-8 with a damaged character on line {line}; retype it, "
                "or give --encoding if the file is not UTF-8"
            ) from error
