"""Kinds of values that options take, and how each is read from what was typed."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, get_args

from cyclopts import Parameter, Token, validators

from lexshift.text.periods import Years

_PERIOD = re.compile(r"(\d{1,4})(?:\s*(?:[-‐‑–—−:]|\.\.)\s*(\d{1,4}))?(?:\s*/\s*(\d{1,4}))?")


def option(metavar: str | None, summary: str, **more: Any) -> Parameter:
    """How an option appears in `--help`."""
    return Parameter(metavar=metavar, help=summary, **more)


def repeatable(metavar: str | None, summary: str, **more: Any) -> Parameter:
    """An option that may be given several times."""
    return option(metavar, f"{summary}; may be repeated", show_default=False, **more)


def read_with(parse: Callable[[str], object]) -> Parameter:
    """An option whose one value `parse` reads. It raises `ValueError` for a wrong one."""
    return Parameter(
        converter=lambda _, tokens: parse(tokens[-1].value), n_tokens=1, accepts_keys=False
    )


def _choice_in_any_case(choices: Any, tokens: Sequence[Token]) -> str:
    typed = tokens[-1].value.lower()
    # A choice that may be left out is a union of its `Literal` and None.
    names = [name for name in get_args(choices) if isinstance(name, str)]
    for choice in names or (names := [*get_args(get_args(choices)[0])]):
        if typed.replace("-", "_") == choice:
            return str(choice)
    raise ValueError(f"use one of {', '.join(names)}")


ANY_CASE = Parameter(converter=_choice_in_any_case)
Switch = Annotated[bool, Parameter(show_default=False)]
Count = Annotated[int, Parameter(validator=validators.Number(gt=0))]


def as_typed(argument: str) -> str:
    """Under the C locale, Python leaves the bytes of a non-ASCII argument undecoded."""
    return os.fsencode(argument).decode(errors="replace")


def parse_count_or_all(text: str) -> int | Literal["all"]:
    """Read a whole number above 0, or the word `all`."""
    if text.strip().lower() == "all":
        return "all"
    if not text.strip().isdecimal() or not int(text):
        raise ValueError("give a whole number above 0, or all")
    return int(text)


def parse_periods(text: str) -> tuple[Years, ...]:
    """Read a list such as `1790-1900,1950-2026`. `1800-2020/20` stands for steps of 20 years."""
    periods: list[Years] = []
    for part in filter(None, map(str.strip, re.split("[,;]", text))):
        match = _PERIOD.fullmatch(part)
        if not match:
            raise ValueError(f"{part[:40]!r} is not a year or a range like 1790-1900")
        whole = Years(int(match[1]), int(match[2] or match[1]))
        if match[3] and not int(match[3]):
            raise ValueError(f"{part!r} has a step of no years")
        periods += (
            whole.divided(int(match[3])) if match[3] and whole.first < whole.last else [whole]
        )
    if not periods:
        raise ValueError("give years like 1790-1900,1950-2026 or 1800-2020/20")
    return tuple(periods)
