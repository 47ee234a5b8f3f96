"""Periods of years."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from lexshift.text.errors import InputError


class Years(NamedTuple):
    """Inclusive at both ends."""

    first: int
    last: int

    def __str__(self) -> str:
        return f"{self.first}-{self.last}"

    def divided(self, step: int) -> list["Years"]:
        """A rest of under half a step joins the last period: 1800-2020/20 ends in 2000-2020."""
        count = max((2 * (self.last + 1 - self.first) + step) // (2 * step), 1)
        starts = [self.first + number * step for number in range(count)]
        return [Years(first, end - 1) for first, end in pairwise([*starts, self.last + 1])]

    @property
    def short(self) -> str:
        return str(self.first if self.first == self.last else self)


def check_periods(periods: Sequence[Years]) -> None:
    for period in periods:
        if period.first > period.last:
            raise InputError(f"the period {period} is reversed; give its first year first")
    for earlier, later in pairwise(sorted(periods)):
        if later.first <= earlier.last:
            raise InputError(
                f"the periods {earlier} and {later} overlap; both years of a period belong to it"
            )
