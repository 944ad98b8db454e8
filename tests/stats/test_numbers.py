"""Figures in words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from redreview.stats.figure import Figure, wilson
from redreview.writeup.numbers import interval, spelled


@pytest.mark.parametrize(
    ("figure", "unit", "words"),
    [
        (wilson(94, 100), "share", "94% (88% to 97%, n = 100)"),
        (wilson(94_120, 100_000), "share", "94.1% (94.0% to 94.3%, n = 100,000)"),
        (wilson(21_840, 70_000), "share", "31.2% (30.9% to 31.5%, n = 70,000)"),
        (wilson(0, 100_000), "share", "0% (0% to <0.1%, n = 100,000)"),
        (Figure(-0.012, 9, -0.014, -0.009), "coefficient", "−0.012 (−0.014 to −0.009, n = 9)"),
        (Figure(0.5, 9, 0.5, 0.5), "share", "50% (50% to 50%, n = 9)"),
    ],
)
def test_a_narrow_interval_gets_the_decimals_that_show_its_width(figure, unit, words):
    assert spelled(figure, unit) == words


@given(st.integers(1, 2_000_000), st.floats(0.01, 0.99))
def test_no_share_of_up_to_two_million_looks_certain(n, share):
    low, high = interval(wilson(round(n * share), n)).split(" to ")
    assert low != high
