"""Imports the heavy libraries that only some formats need."""

from collections.abc import Iterator
from contextlib import contextmanager

from lexshift.text.errors import InputError


@contextmanager
def formats_extra(kind: str) -> Iterator[None]:
    """Turns a failed import into the reason why a file of this `kind` is left out."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"reading {kind} needs the `formats` extra: pip install '.[formats]' in "
            "lexshift's folder"
        ) from error
