"""Adds to a call's results what depends on other words: q-values, drift and verdicts."""

from collections.abc import Iterable, Sequence

from lexshift.gateway.shift_cache import Shifts
from lexshift.scoring.drift import SIGNIFICANCE, Drift, Verdict, q_values, verdict
from lexshift.v1 import lexshift_pb2 as api


def add_q_values(results: Sequence[api.WordChangeResult]) -> None:
    tested = [c for result in results for c in result.comparisons if c.HasField("p_value")]
    for comparison, q in zip(tested, q_values([c.p_value for c in tested]), strict=True):
        comparison.q_value = q
    for result in results:
        result.method.tests = len(tested)


def add_verdicts(result: api.WordChangeResult, references: Sequence[Shifts]) -> None:
    """Over many periods, some shift is bound to be large, so the largest meets the largest."""
    scored = {n: c for n, c in enumerate(result.comparisons) if c.HasField("shift")}
    for number, comparison in enumerate(result.comparisons):
        if number in scored:
            _judge(comparison, comparison, (shifts[number] for shifts in references))
        else:
            comparison.verdict = Verdict.TOO_FEW
    if not scored:
        result.verdict = Verdict.TOO_FEW
        return
    lead = max(scored.values(), key=lambda each: (_is_significant(each), each.shift))
    known = ([each for n in scored if (each := shifts[n]) is not None] for shifts in references)
    _judge(result, lead, (max(shifts, default=None) for shifts in known))


def _judge(
    message: api.Comparison | api.WordChangeResult,
    comparison: api.Comparison,
    reference_shifts: Iterable[float | None],
) -> None:
    if drift := Drift.around(comparison.shift, reference_shifts):
        message.drift.CopyFrom(api.Drift(**vars(drift)))
        message.verdict = verdict(comparison.shift, _is_significant(comparison), drift)


def _is_significant(comparison: api.Comparison) -> bool:
    """A cross-encoder gives no p-value, so its interval has to do."""
    if comparison.HasField("q_value"):
        return comparison.q_value < SIGNIFICANCE
    return comparison.shift_interval.low > 0
