"""What stands in for `set` and `sorted` among a million cases gives the same results."""

from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from redreview.domain import sorting
from redreview.domain.pk_set import PkSet
from redreview.domain.queues import Listing


@given(st.lists(st.integers(1, 300)))
def test_a_pk_set_has_what_a_set_has(pks):
    chosen = PkSet(pks)
    assert {pk for pk in range(1000) if pk in chosen} == set(pks)


@given(st.lists(st.tuples(st.integers(0, 5), st.text(max_size=2))), st.integers(1, 6))
def test_sorting_in_runs_is_sorting(items, run):
    with patch.object(sorting, "_RUN", run):
        assert list(sorting.sorted_in_runs(items)) == sorted(items)


@given(st.sets(st.integers(1, 30)), st.sets(st.integers(1, 30)), st.none() | st.randoms())
def test_cases_are_found_in_a_list_of_any_order(listed, wanted, shuffler):
    pks = sorted(listed)
    if shuffler:
        shuffler.shuffle(pks)
    listing = Listing(pks, bytearray(len(pks)))
    assert sorted(listing.rows_of(wanted)) == [row for row, pk in enumerate(pks) if pk in wanted]
    assert [listing.row_of(pk) for pk in wanted] == [pks.index(pk) if pk in listed else -1 for pk in wanted]
