"""Language tags."""

import re

from lexshift.text.errors import InputError


def language_code(tag: str) -> str:
    """The ISO 639 code in a tag such as `en`, `EN` or `en-GB`."""
    # Other three-letter codes have a two-letter twin, and would silently miss its settings.
    match = re.fullmatch(r"([a-z]{2}|ast|enm|grc|hbs)([-_][\w-]*)?", tag.strip().lower())
    if not match:
        raise InputError(f"{tag[:20]!r} is not a two-letter language code such as en or ru")
    return match[1]
