"""Adds to a call's results what depends on other words: q-values, drift and verdicts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from lexshift.analysis.reference_words import Shifts
from lexshift.analysis.results import Comparison, WordChange
from lexshift.scoring.drift import SIGNIFICANCE, Drift, Verdict, q_values, verdict
from lexshift.scoring.sampling import MIN_DOCUMENTS


def with_q_values(words: Sequence[WordChange]) -> list[WordChange]:
    """Control the false discovery rate over all the comparisons of all the words."""
    tested = [c.p_value for word in words for c in word.comparisons if c.p_value is not None]
    values = iter(q_values(tested))
    return [
        replace(
            word,
            method=replace(word.method, tests=len(tested)),
            comparisons=tuple(
                c if c.p_value is None else replace(c, q_value=next(values))
                for c in word.comparisons
            ),
        )
        for word in words
    ]


def with_lead(word: WordChange, group_counts: Sequence[int]) -> WordChange:
    """Choose the comparison that stands for the word."""

    def weight(number: int) -> tuple[bool, bool, bool, float]:
        each = word.comparisons[number]
        is_sound = not _is_a_burst(word, each, group_counts)
        return each.shift is not None, is_sound, _is_significant(each), each.shift or 0

    return replace(word, lead=max(range(len(word.comparisons)), key=weight))


def with_verdicts(
    word: WordChange, references: Sequence[Shifts], group_counts: Sequence[int]
) -> WordChange:
    """Judge each comparison, and the word's largest shift beside each reference word's largest."""

    def judged(comparison: Comparison, shifts: Iterable[float | None]) -> Comparison:
        if comparison.shift is None:
            return replace(comparison, verdict=Verdict.TOO_FEW)
        if _is_a_burst(word, comparison, group_counts):
            return replace(comparison, verdict=Verdict.FEW_DOCUMENTS)
        drift = Drift.around(comparison.shift, shifts)
        found = verdict(comparison.shift, _is_significant(comparison), drift) if drift else None
        return replace(comparison, drift=drift, verdict=found)

    comparisons = tuple(
        judged(each, (shifts[n] for shifts in references))
        for n, each in enumerate(word.comparisons)
    )
    scored = [n for n, each in enumerate(word.comparisons) if each.shift is not None]
    known = ([each for n in scored if (each := shifts[n]) is not None] for shifts in references)
    lead = judged(word.comparisons[word.lead], (max(each, default=None) for each in known))
    return replace(word, comparisons=comparisons, verdict=lead.verdict, drift=lead.drift)


def _is_a_burst(word: WordChange, comparison: Comparison, group_counts: Sequence[int]) -> bool:
    """A word from a few of many documents has their topics in its shift. Other words do not."""
    return any(
        period.documents < MIN_DOCUMENTS <= groups
        for period, groups in zip(word.periods, group_counts, strict=False)
        if period.label in (comparison.earlier, comparison.later)
    )


def _is_significant(comparison: Comparison) -> bool:
    """A cross-encoder gives no p-value, so its interval has to do."""
    if comparison.q_value is not None:
        return comparison.q_value < SIGNIFICANCE
    return bool(comparison.shift_interval and comparison.shift_interval.low > 0)
