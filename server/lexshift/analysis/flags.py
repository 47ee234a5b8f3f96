"""Reasons to read a comparison's quotations before trusting its figures."""

from collections.abc import Iterator, Sequence

from lexshift.analysis.results import Comparison, PeriodSummary
from lexshift.scoring.forms import forms_differ
from lexshift.scoring.sampling import MIN_DOCUMENTS

# A name or a phrase that fills so much of a sample can pass for a change by itself.
_FLAGGED_SHARE = 0.25


def raised_flags(
    comparison: Comparison, sides: Sequence[PeriodSummary]
) -> Iterator[tuple[str, str]]:
    """Give each flag that two periods raise, with a sentence that names its cause."""
    if comparison.few_documents:
        yield (
            "few documents",
            f"A sample comes from under {MIN_DOCUMENTS} documents, so runs of usages stood in for "
            "documents, and the p-value and the intervals are optimistic.",
        )
    side = max(sides, key=lambda each: each.name_share)
    if side.name_share >= _FLAGGED_SHARE:
        yield (
            "name",
            f"In {side.label}, {side.name_share:.0%} of the sample has a capital inside the "
            "sentence, so the word may be part of a name.",
        )
    side = max(sides, key=lambda each: each.phrase_share)
    if side.phrase_share >= _FLAGGED_SHARE:
        yield (
            "fixed phrase",
            f"In {side.label}, {side.phrase_share:.0%} of the sample is “{side.phrase}”.",
        )
    if forms_differ(*(each.forms for each in sides)):
        first, second = (
            f"“{max(each.forms, key=each.forms.__getitem__)}” in {each.label}" for each in sides
        )
        yield "other forms", f"The commonest form is {first} but {second}; they may be two words."
