"""Puts words in the order of a measure of change."""

from collections.abc import Sequence

from lexshift.cli.output.console import one_line
from lexshift.client import Comparison, ConcordanceLine, Quotation, WordChange


def lead_comparison(change: WordChange) -> Comparison:
    """The comparison behind a word's verdict."""
    return change.comparisons[change.lead]


def rank_words(changes: Sequence[WordChange], rank_by: str) -> list[WordChange]:
    """The words in the order of their lead comparisons, the most changed first."""
    return sorted(changes, key=lambda change: ranking_key(lead_comparison(change), rank_by))


def ranking_key(comparison: Comparison, rank_by: str) -> tuple[bool, float]:
    """Sorts the most changed first, and last those that have no figure."""
    value: float | None = getattr(comparison, rank_by)
    # `compare` measures likeness, so it alone falls as a word changes.
    return value is None, (value or 0) * (1 if rank_by == "compare" else -1)


def share_over_line(changes: Sequence[WordChange]) -> float | None:
    """The mean share of reference words whose shift is above the line, if any were measured."""
    shares = [change.drift.share_over_line for change in changes if change.drift]
    return sum(shares) / len(shares) if shares else None


def excerpt(quotation: Quotation | ConcordanceLine, side_characters: int) -> tuple[str, str, str]:
    """What comes before the word, the word, and what comes after it."""
    text, start, end = quotation.text, quotation.start, quotation.end
    before, after = one_line(text[:start]), one_line(text[end:])
    if len(before) > side_characters:
        before = "… " + before[-side_characters:].split(" ", 1)[-1]
    if len(after) > side_characters:
        after = after[:side_characters].rsplit(" ", 1)[0] + " …"
    return before, one_line(text[start:end]), after
