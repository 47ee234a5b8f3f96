"""Which parts of a corpus a command looks at: its periods, its groups and its filters."""

import re
from collections.abc import Sequence
from typing import Self

from pydantic import Field

from lexshift.cli.errors import UsageError
from lexshift.cli.options.corpus import ScopeOptions
from lexshift.cli.options.values import as_typed
from lexshift.client import Subcorpus
from lexshift.corpus.readers.rows import column_name
from lexshift.models.manifest import Section
from lexshift.text.periods import Years, check_periods

# A comma that a space follows belongs to the value, as in "Fontane, Theodor".
_BETWEEN_VALUES = re.compile(r",(?! )")


class Groups(Section):
    """The values of one metadata column that are compared with each other."""

    column: str
    values: tuple[str, ...]


class Scope(Section):
    """What `--periods`, `--compare` and `--where` select."""

    periods: tuple[Years, ...] = ()
    compare: Groups | None = None
    where: dict[str, tuple[str, ...]] = Field(default_factory=dict)

    @classmethod
    def from_options(cls, options: ScopeOptions) -> Self:
        """Read and check the three options."""
        check_periods(options.periods)
        where, compare = _by_column("--where", options.where), _groups(options.compare)
        if compare and column_name(compare.column) in map(column_name, where):
            raise UsageError(f"{compare.column} is in both --compare and --where; give it once")
        return cls(periods=options.periods, compare=compare, where=where)

    @property
    def is_over_time(self) -> bool:
        """Whether periods are compared, which change, and not groups, which only differ."""
        return self.compare is None

    def subcorpora(self) -> list[Subcorpus] | dict[str, Subcorpus]:
        """The parts, as the SDK takes them. With groups, each group in each period is one."""
        periods: list[Years | None] = [*sorted(self.periods)] or [None]
        if not self.compare:
            return [Subcorpus(years, self.where) for years in periods]
        return {
            f"{value} {years.short}" if years and len(periods) > 1 else value: Subcorpus(
                years, {**self.where, self.compare.column: value}
            )
            for years in periods
            for value in self.compare.values
        }


def _groups(typed: Sequence[str]) -> Groups | None:
    columns = _by_column("--compare", typed)
    if len(columns) > 1:
        raise UsageError("--compare takes one column; narrow the others with --where")
    for column, values in columns.items():
        if len(values) == 1:  # one value cannot be compared, so "A, B" means two
            values = tuple(dict.fromkeys(filter(None, map(str.strip, values[0].split(",")))))
        if len(values) < 2:
            raise UsageError("--compare needs two values or more, as in party=Whig,Republican")
        return Groups(column=column, values=values)
    return None


def _by_column(flag: str, typed: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The values of `column=value,value`. A column may be named several times."""
    found: dict[str, tuple[str, ...]] = {}
    for entry in map(as_typed, typed):
        column, _, listed = map(str.strip, entry.partition("="))
        values = [*filter(None, map(str.strip, _BETWEEN_VALUES.split(listed)))]
        if not (column and values):
            raise UsageError(f"{flag} takes a column and values, as in party=Whig, not {entry!r}")
        column = next((each for each in found if column_name(each) == column_name(column)), column)
        found[column] = tuple(dict.fromkeys([*found.get(column, ()), *values]))
    return found
