"""Gives each comparison its q-value and its verdict, and each word the verdict of its lead."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lexshift.analysis.comparison import Measurement
from lexshift.analysis.results import Comparison, WordChange
from lexshift.scoring.turning_point import turning_point
from lexshift.scoring.verdict import (
    MIN_SHARE_MOVED,
    SIGNIFICANCE,
    WITHOUT_NEW_SENSE,
    Verdict,
    q_values,
)

_PERIODS_FOR_A_TURN = 3
_NOTICEABLE_SHARE = 0.2


@dataclass(frozen=True)
class MeasuredWord:
    """A word's result before its verdicts, which depend on the other words of the study."""

    result: WordChange
    measurements: Sequence[Measurement]


def judge_words(words: Sequence[MeasuredWord]) -> list[WordChange]:
    """Control the false discovery rate over all the words' comparisons, and give the verdicts."""
    p_values = [each.comparison.p_value for word in words for each in word.measurements]
    tested = [p for p in p_values if p is not None]
    rates = dict(zip(tested, q_values(tested), strict=True))
    judged = []
    for word in words:
        result = replace(word.result, method=replace(word.result.method, tests=len(tested)))
        comparisons = tuple(_judged(each, rates, result) for each in word.measurements)
        lead = min(range(len(comparisons)), key=lambda number: _precedence(comparisons[number]))
        result = replace(
            result, comparisons=comparisons, lead=lead, verdict=comparisons[lead].verdict
        )
        judged.append(replace(result, turning_point=_turning_point(result)))
    return judged


def _judged(measured: Measurement, rates: dict[float, float], word: WordChange) -> Comparison:
    comparison = measured.comparison
    if comparison.p_value is not None:
        comparison = replace(comparison, q_value=rates[comparison.p_value])
    verdict, explanation = _verdict(replace(measured, comparison=comparison), word)
    if verdict != Verdict.CHANGED:
        comparison = replace(comparison, gained=(), lost=())
    return replace(comparison, verdict=verdict, explanation=explanation)


def _verdict(measured: Measurement, word: WordChange) -> tuple[Verdict, str]:
    comparison, threshold = measured.comparison, word.method.change_threshold
    if comparison.change is None:
        reason = comparison.reason or ""
        return Verdict.TOO_FEW, f"{reason[:1].upper()}{reason[1:]}."
    if measured.shortage:
        return Verdict.FEW_DOCUMENTS, measured.shortage
    if not _is_significant(comparison):
        return Verdict.NO_EVIDENCE, "Samples of this size could differ as much by chance."
    if comparison.change < threshold:
        explanation = (
            "The usages differ by more than chance, but no more than topic and style usually "
            f"explain: {comparison.change:.3f} is under the threshold of {threshold:.3f}."
        )
        # Or the chart of the senses would seem to say otherwise.
        if (share := measured.share_moved or 0) >= _NOTICEABLE_SHARE:
            explanation += f" One sense's share differs by {100 * share:.0f} points"
            are_named = any(sense.name for sense in word.senses)
            explanation += "." if are_named else ", but the model finds the senses closely related."
        return Verdict.DRIFT, explanation
    if measured.share_moved is None:
        return Verdict.CHANGED, "The usages differ too much for chance, topic or style."
    if round(measured.share_moved, 6) < MIN_SHARE_MOVED:
        return Verdict.DRIFT, (
            "The usages differ by more than chance, but within their senses: no sense's share "
            f"differs by {100 * MIN_SHARE_MOVED:.0f} points."
        )
    moved = f"one sense's share differs by {100 * measured.share_moved:.0f} points"
    needed = WITHOUT_NEW_SENSE * threshold
    if not (comparison.gained or comparison.lost) and comparison.change < needed:
        return Verdict.DRIFT, (
            f"Although {moved}, no sense is clearly confined to one side. Topics can move shares "
            f"so far: {comparison.change:.3f} is under the {needed:.3f} that would rule that out."
        )
    return (
        Verdict.CHANGED,
        f"The senses differ too much for chance, topic or style: {moved}.",
    )


def _is_significant(comparison: Comparison) -> bool:
    """A cross-encoder gives no p-value, so its interval has to do."""
    if comparison.q_value is not None:
        return comparison.q_value < SIGNIFICANCE
    return bool(comparison.shift_interval and comparison.shift_interval.low > 0)


def _precedence(comparison: Comparison) -> tuple[int, float]:
    return list(Verdict).index(comparison.verdict), -(comparison.change or 0)


def _turning_point(word: WordChange) -> str | None:
    changes = {(c.earlier, c.later): c.change for c in word.comparisons if c.change is not None}
    labels = {label for pair in changes for label in pair}
    usable = [period for period in word.periods if period.label in labels]
    if word.verdict != Verdict.CHANGED or not word.over_time or len(usable) < _PERIODS_FOR_A_TURN:
        return None
    table = np.array([[changes.get((a.label, b.label), 0) for b in usable] for a in usable])
    return usable[turning_point(table + table.T, np.array([each.used for each in usable]))].label
