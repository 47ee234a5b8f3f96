"""Language tags."""

import re

from lexshift.scoring.errors import InputError


def language_code(tag: str) -> str:
    """The ISO 639 code in a tag such as `en`, `EN` or `en-GB`."""
    match = re.fullmatch(r"([a-z]{2,3})([-_][\w-]*)?", tag.strip().lower())
    if not match:
        raise InputError(f"{tag[:20]!r} is not a language code such as en or ru")
    return "en" if match[1] == "eng" else match[1]
