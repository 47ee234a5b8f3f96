from hypothesis import given
from hypothesis import strategies as st

from lexshift.text.periods import Years, check_periods


@given(st.integers(1, 2000), st.integers(0, 400), st.integers(1, 60))
def test_divided_periods_cover_every_year_once(first, length, step):
    periods = Years(first, first + length).divided(step)
    check_periods(periods)
    assert sum(period.last - period.first + 1 for period in periods) == length + 1
    assert Years(1800, 2020).divided(20)[-2:] == [(1980, 1999), (2000, 2020)]
