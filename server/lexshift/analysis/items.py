"""The items of a stream, each of which has a first and a second member and may fail alone."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from lexshift.text.errors import InputError, naming_field

Member = TypeVar("Member")
Prepared = TypeVar("Prepared")


def prepare_each(
    items: Iterable[tuple[Member, Member]], prepare: Callable[[Member], Prepared]
) -> list[list[Prepared] | InputError]:
    """Prepare both members of each item, or give the error that names the member at fault."""
    outcomes: list[list[Prepared] | InputError] = []
    for item in items:
        try:
            members = []
            for field, member in zip(("first", "second"), item, strict=True):
                with naming_field(field):
                    members.append(prepare(member))
            outcomes.append(members)
        except InputError as error:
            outcomes.append(error)
    return outcomes
