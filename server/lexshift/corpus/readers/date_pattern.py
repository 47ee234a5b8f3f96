"""`--date-pattern`: the user's own account of where a name or a cell has its year."""

import re

import regex

from lexshift.text.errors import InputError
from lexshift.text.periods import Years

_PART = re.compile(r"(?:1\d|20)%y|%.?|\*+|.", re.DOTALL)
_MEANINGS = {
    "%Y": r"(?P<year>\d{4})",
    "%m": r"(?:0?[1-9]|1[0-2])",
    "%d": r"(?:0?[1-9]|[12]\d|3[01])",
    "%b": r"\p{L}+\.?",
    "%B": r"\p{L}+\.?",
    "%H": r"\d\d?",
    "%M": r"\d\d",
    "%S": r"\d\d",
    "%%": "%",
    "?": ".",
}
_EXAMPLE = "For example, fic_%Y_* reads fic_1850_7710.txt, and %d/%m/19%y reads 04/07/63"
_TIME_LIMIT_SECONDS = 1


class DatePattern:
    """A pattern such as `fic_%Y_*`, which has to fit the whole of a name or a cell."""

    def __init__(self, pattern: str) -> None:
        self.text = pattern
        self.origin = f"pattern {pattern!r}"  # for `Document.date_from`
        self._centuries: list[
            str
        ] = []  # for each year in the pattern; empty where it has four digits
        parts = []
        for part in _PART.findall(pattern):
            if part == "%Y" or (len(part) == 4 and part.endswith("%y")):
                self._centuries.append(part[:-2])
                parts.append(r"(?P<year>\d\d)" if part != "%Y" else _MEANINGS[part])
            elif part.startswith("*"):
                # It never takes part of a number, so *%Y finds no year in 12345.
                parts.append(r"(?:.*?(?!(?<=\d)\d))??")
            elif part.startswith("%") and part not in _MEANINGS:
                raise InputError(f"--date-pattern cannot read {part} as it stands. {_EXAMPLE}")
            else:
                parts.append(_MEANINGS.get(part) or regex.escape(part))
        if len(self._centuries) not in (1, 2):
            raise InputError(f"--date-pattern needs %Y once, or twice for a span. {_EXAMPLE}")
        self._expression = regex.compile("".join(parts), regex.IGNORECASE | regex.DOTALL)

    def years(self, text: str) -> Years | None:
        """None if the pattern does not fit `text`."""
        try:
            match = self._expression.fullmatch(text, timeout=_TIME_LIMIT_SECONDS)
        except TimeoutError:
            raise InputError("takes too long to match; use fewer * in --date-pattern") from None
        if not match:
            return None
        pairs = zip(self._centuries, match.captures("year"), strict=True)
        years = [int(century + digits) for century, digits in pairs]
        return Years(years[0], years[-1]) if 1 <= years[0] <= years[-1] <= 2099 else None
