"""The items of a stream, each of which has a first and a second member and may fail alone."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from lexshift.text.errors import InputError

Member = TypeVar("Member")
Prepared = TypeVar("Prepared")


def prepare_each(
    items: Iterable[tuple[Member, Member]], prepare: Callable[[Member], Prepared]
) -> list[list[Prepared] | InputError]:
    """Prepare both members of each item, or give the error that names the member at fault."""
    outcomes: list[list[Prepared] | InputError] = []
    for first, second in items:
        members: list[Prepared] = []
        try:
            members.append(prepare(first))
            members.append(prepare(second))
            outcomes.append(members)
        except InputError as error:
            outcomes.append(InputError(f"{'second' if members else 'first'}.{error}"))
    return outcomes
