"""The failure that only the command line has."""

from lexshift.text.errors import LexshiftError


class UsageError(LexshiftError):
    """The command line itself is wrong, as with an unknown option. The exit status is 2."""
