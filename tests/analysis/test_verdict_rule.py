"""The verdict's conditions, one at a time, and what may never stand beside each verdict."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexshift.analysis.comparison import Measurement
from lexshift.analysis.results import Comparison, Method, ModelStamp, WordChange
from lexshift.analysis.verdicts import MeasuredWord, judge_words

METHOD = Method(100, False, None, change_threshold=0.05, permutations=999, bootstraps=1000)
WORD = WordChange("bank", ModelStamp("tiny", "0", "fp32"), None, METHOD, (), (), over_time=False)


def judged(*cases):
    """From each comparison's change, p-value, largest move of a share, and gained senses."""
    measurements = [
        Measurement(Comparison("a", "b", change=change, p_value=p, gained=gained), None, moved)
        for change, p, moved, gained in cases
    ]
    return judge_words([MeasuredWord(WORD, measurements)])[0]


@pytest.mark.parametrize(
    ("case", "verdict", "reason"),
    [
        ((0.06, 0.01, 0.2, (1,)), "changed", "differs by 20 points"),
        ((0.08, 0.01, 0.4, ()), "changed", "differs by 40 points"),
        ((0.07, 0.01, 0.4, ()), "ordinary drift", "0.070 is under the 0.075"),
        ((0.04, 0.01, 0.3, (1,)), "ordinary drift", "closely related"),
        ((0.30, 0.01, 0.05, ()), "ordinary drift", "within their senses"),
        ((0.30, 0.06, 0.5, (1,)), "no evidence of change", "by chance"),
    ],
)
def test_each_condition_decides_and_is_named(case, verdict, reason):
    (comparison,) = judged(case).comparisons
    assert (comparison.verdict, reason in comparison.explanation) == (verdict, True)


cases = st.tuples(
    st.floats(0, 0.2), st.floats(0.001, 0.1), st.floats(0, 0.5), st.sampled_from([(), (1,)])
)


@given(st.lists(cases, min_size=1, max_size=6))
def test_a_word_its_rows_and_its_gained_senses_agree(cases):
    word = judged(*cases)
    changed = [each for each in word.comparisons if each.verdict == "changed"]
    assert (word.verdict == "changed") == bool(changed)
    assert word.verdict == word.comparisons[word.lead].verdict
    assert all(each in changed for each in word.comparisons if each.gained)
    assert all(each.q_value < 0.05 <= each.change for each in changed)
