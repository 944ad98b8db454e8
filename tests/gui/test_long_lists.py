"""Lists that are longer than their first page."""

import threading
from array import array

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QItemSelection, QItemSelectionModel

from redreview.domain.queues import DONE, OPEN, SKIPPED, Listing
from redreview.gui.desk import walk
from redreview.workflows import browsing
from tests.samples import row


@pytest.fixture
def ana(review, monkeypatch):
    monkeypatch.setattr(walk, "PAGE", 3)
    return review(*(row(name, category="odd" if at % 2 else "even") for at, name in enumerate("abcdefghij")))


@pytest.fixture
def rest(ana, monkeypatch):
    """Once it is set, a list may be read beyond its first page."""
    allowed, read = threading.Event(), browsing.list_cases

    def held(project, scope, limit=None):
        assert limit or scope.picked or allowed.wait(20)
        return read(project, scope, limit)

    monkeypatch.setattr(browsing, "list_cases", held)
    yield allowed
    allowed.set()


def filter_to_first_page(ana, text):
    ana.page.filter_box.apply(text)
    ana.qtbot.waitUntil(lambda: ana.desk.walk.partial)


def test_labels_on_the_first_page_keep_their_place_when_the_rest_arrives(ana, rest):
    filter_to_first_page(ana, "category:odd")
    assert (ana.case, ana.desk.header.position.text()) == ("b", "1 of …")
    ana.press("P", "P", "P", wait=False)
    rest.set()
    ana.settle()
    assert (ana.case, ana.desk.header.position.text()) == ("h", "4 of 5")
    assert list(ana.desk.walk.listing.states) == [DONE, DONE, DONE, OPEN, OPEN]


def test_the_case_in_hand_stays_though_it_lies_beyond_the_first_page(ana, rest):
    ana.desk.walk.go(9)
    filter_to_first_page(ana, "category:odd")
    ana.press("J", wait=False)
    assert ana.case == "j"
    rest.set()
    ana.settle()
    assert (ana.case, ana.desk.header.position.text()) == ("j", "5 of 5")


def test_selecting_all_of_a_first_page_labels_nothing(ana, rest):
    ana.press("Ctrl+T")
    filter_to_first_page(ana, "category:odd")
    ana.press("Ctrl+A", "P", wait=False)
    rest.set()
    ana.settle()
    assert ana.verdicts() == {}
    ana.press("Ctrl+A", "P")
    assert sorted(ana.verdicts()) == list("bdfhj")


def test_all_of_a_first_page_does_not_pass_for_all_once_the_rest_has_come(ana, rest):
    ana.press("Ctrl+T")
    filter_to_first_page(ana, "category:odd")
    ana.qtbot.wait(1)
    ana.press("Ctrl+A", wait=False)
    rest.set()
    ana.settle()
    ana.press("P")
    assert ana.verdicts() == {}


def test_overlapping_selections_name_each_case_once(ana):
    ana.press("Ctrl+T")
    table, rows = ana.desk.table, ana.desk.rows
    table.clearSelection()
    for top, bottom in ((6, 8), (1, 3), (2, 2), (3, 4)):
        span = QItemSelection(rows.index(top, 0), rows.index(bottom, 1 + top))
        table.selectionModel().select(span, QItemSelectionModel.SelectionFlag.Select)
    assert list(table.selected_pks()) == [ana.desk.walk.listing.pks[at] for at in (1, 2, 3, 4, 6, 7, 8)]
    assert (table.selected_count(), table.row_below_selection()) == (7, 9)


def test_the_keyboard_stays_with_the_view_through_an_empty_list(ana):
    ana.enter("/", "nowhere")
    assert ana.desk.next_step.hasFocus()
    ana.press("Ctrl+Shift+F")
    assert ana.desk.columns.response.view.hasFocus()


STATES = st.dictionaries(st.integers(1, 12), st.sampled_from([OPEN, SKIPPED, DONE]))


@given(STATES, STATES, st.integers(1, 12))
def test_news_keeps_the_order_and_what_is_done_and_adds_new_cases_last(old, fresh, keep):
    one, other = (Listing(array("q", each), bytearray(each.values())) for each in (old, fresh))
    merged = one.merged(other, keep)
    stay = [pk for pk in old if pk in fresh or old[pk] == DONE or pk == keep]
    assert list(merged.pks) == stay + [pk for pk in fresh if pk not in old]
    assert list(merged.states) == [max(old.get(pk, OPEN), fresh.get(pk, OPEN)) for pk in merged.pks]
