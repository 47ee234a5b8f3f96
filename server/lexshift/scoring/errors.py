"""Failures whose message is written for the user. Anything else is a bug."""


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
