"""Failures whose message is written for the user. Anything else is a bug."""

from collections.abc import Iterator
from contextlib import contextmanager


class LexshiftError(Exception):
    """One line that says what is wrong and what to do."""


class InputError(LexshiftError):
    """The caller's text, file or setting cannot be used as it is."""


class NotFoundError(LexshiftError):
    """The caller named something that is not there."""


class SetupError(LexshiftError):
    """The installation, a bundle or the server's configuration has to change first."""


class UnavailableError(LexshiftError):
    """Something that we depend on did not answer. Trying again may help."""


class OverloadError(LexshiftError):
    """There is no room for the call now."""


class AccessError(LexshiftError):
    """The caller did not prove who it is."""


@contextmanager
def naming_field(parent: str) -> Iterator[None]:
    """Turn an error about `start` into one about `parent.start`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{parent}.{error}") from error
