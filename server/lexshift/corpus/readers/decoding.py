"""Turns the bytes of users' files into text."""

import chardet

from lexshift.text.errors import InputError

# These spell other scripts with ASCII, so English such as "~{abcd~}" would pass for them.
_NEVER_GUESSED = ("hz", "utf-7")
# A guess below this is as good as none. UTF-8 with a damaged byte gets such a guess, which would
# garble the rest of it.
_MIN_CONFIDENCE = 0.02


def detect_encoding(data: bytes) -> str:
    """The name of the codec that `data`, or the file that begins with it, is written in."""
    guess = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME,
        exclude_encodings=_NEVER_GUESSED,
        max_bytes=len(data) + 1,
        compat_names=False,
    )
    encoding = guess["encoding"]
    if encoding is None:
        raise InputError("not a text file; save it as plain text in UTF-8")
    if guess["confidence"] < _MIN_CONFIDENCE:
        raise InputError(
            "its encoding is unclear, or it is UTF-8 with a damaged character; give --encoding, "
            "with which such a character's line is named"
        )
    return "utf-8" if encoding == "ascii" else encoding


def decode(data: bytes, encoding: str) -> str:
    """The characters of `data`, with line ends as they were saved."""
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"line {line} cannot be read as {encoding}; retype it, or give another --encoding"
        ) from error
    except (UnicodeError, LookupError) as error:
        raise InputError(f"cannot be read as {encoding}; save it as UTF-8") from error
