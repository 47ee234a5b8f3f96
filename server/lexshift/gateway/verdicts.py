"""Adds to a call's results what depends on other words: q-values, drift and verdicts."""

from collections.abc import Iterable, Sequence

from lexshift.gateway.shift_cache import Shifts
from lexshift.scoring.drift import SIGNIFICANCE, Drift, Verdict, q_values, verdict
from lexshift.scoring.sampling import MIN_DOCUMENTS
from lexshift.v1 import lexshift_pb2 as api


def add_q_values(results: Sequence[api.WordChangeResult]) -> None:
    tested = [c for result in results for c in result.comparisons if c.HasField("p_value")]
    for comparison, q in zip(tested, q_values([c.p_value for c in tested]), strict=True):
        comparison.q_value = q
    for result in results:
        result.method.tests = len(tested)


def choose_lead(result: api.WordChangeResult, group_counts: Sequence[int]) -> None:
    def weight(number: int) -> tuple[bool, bool, bool, float]:
        each = result.comparisons[number]
        is_sound = not _is_a_burst(result, each, group_counts)
        return each.HasField("shift"), is_sound, _is_significant(each), each.shift

    result.lead = max(range(len(result.comparisons)), key=weight)


def add_verdicts(
    result: api.WordChangeResult, references: Sequence[Shifts], group_counts: Sequence[int]
) -> None:
    """Over many periods, some shift is bound to be large, so the largest meets the largest."""

    def judge(
        message: api.Comparison | api.WordChangeResult,
        comparison: api.Comparison,
        shifts: Iterable[float | None],
    ) -> None:
        if not comparison.HasField("shift"):
            message.verdict = Verdict.TOO_FEW
        elif _is_a_burst(result, comparison, group_counts):
            message.verdict = Verdict.FEW_DOCUMENTS
        elif drift := Drift.around(comparison.shift, shifts):
            message.drift.CopyFrom(api.Drift(**vars(drift)))
            message.verdict = verdict(comparison.shift, _is_significant(comparison), drift)

    for number, comparison in enumerate(result.comparisons):
        judge(comparison, comparison, (shifts[number] for shifts in references))
    scored = [n for n, each in enumerate(result.comparisons) if each.HasField("shift")]
    known = ([each for n in scored if (each := shifts[n]) is not None] for shifts in references)
    judge(result, result.comparisons[result.lead], (max(each, default=None) for each in known))


def _is_a_burst(
    result: api.WordChangeResult, comparison: api.Comparison, group_counts: Sequence[int]
) -> bool:
    """A word from a few of many documents has their topics in its shift. Other words do not."""
    return any(
        period.documents < MIN_DOCUMENTS <= groups
        for period, groups in zip(result.periods, group_counts, strict=False)
        if period.label in (comparison.earlier, comparison.later)
    )


def _is_significant(comparison: api.Comparison) -> bool:
    """A cross-encoder gives no p-value, so its interval has to do."""
    if comparison.HasField("q_value"):
        return comparison.q_value < SIGNIFICANCE
    return comparison.shift_interval.low > 0
