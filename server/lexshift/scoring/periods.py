"""Periods of years."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from lexshift.scoring.errors import InputError


class Years(NamedTuple):
    """Inclusive at both ends."""

    first: int
    last: int

    def __str__(self) -> str:
        return f"{self.first}-{self.last}"


def check_periods(periods: Sequence[Years]) -> None:
    for period in periods:
        if period.first > period.last:
            raise InputError(f"the period {period} is reversed; give its first year first")
    for earlier, later in pairwise(sorted(periods)):
        if later.first <= earlier.last:
            raise InputError(
                f"the periods {earlier} and {later} overlap; both years of a period belong to it"
            )
