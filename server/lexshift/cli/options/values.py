"""Kinds of values that options take, and how each is read from what was typed."""

import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any, get_args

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
    for choice in get_args(choices):
        if typed.replace("-", "_") == choice:
            return str(choice)
    raise ValueError(f"use one of {', '.join(get_args(choices))}")


ANY_CASE = Parameter(converter=_choice_in_any_case)
Switch = Annotated[bool, Parameter(show_default=False)]
Count = Annotated[int, Parameter(validator=validators.Number(gt=0))]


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
    if len(periods) < 2:
        raise ValueError("give two or more, like 1790-1900,1950-2026 or 1800-2020/20")
    return tuple(periods)
