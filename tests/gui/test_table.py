"""A verdict in the table reaches the rows that it was typed for."""

import threading

import pytest

from redreview.gui.shell import type_ahead
from tests.samples import row

FILTERS = ["", "-is:labelled"]


@pytest.fixture
def table(review, monkeypatch):
    monkeypatch.setattr(type_ahead, "PATIENCE_MS", 10**8)

    def opened(filter=""):
        ana = review(*map(row, "abcdefg"))
        if filter:
            ana.enter("/", filter)
        ana.press("Ctrl+T")
        return ana

    return opened


def said(ana):
    return " ".join(f"{name}:{verdict}" for name, (verdict, _) in sorted(ana.verdicts().items()))


def test_a_selection_in_the_table_is_labelled_in_bulk_and_undone_in_one_step(review, qtbot):
    ana = review()
    ana.press("Ctrl+T", "Shift+Down", "F")
    with qtbot.waitSignal(ana.desk.rows.dataChanged, check_params_cb=lambda _, last, *__: last.column() >= 1):
        ana.press("1")
    assert ana.desk.rows.index(0, 1).data() == "Fail · harm 1"
    assert [(x["source_id"], x["harm"], x["origin"]) for x in ana.stored()] == [("a", 1, "bulk"), ("b", 1, "bulk")]
    ana.press("Ctrl+Z")
    assert ana.verdicts() == {}


@pytest.mark.parametrize("leaving", [(), ("Ctrl+T",)])
@pytest.mark.parametrize("wait", [True, False])
def test_a_verdict_after_undoing_a_selection_is_for_that_selection(review, leaving, wait):
    ana = review(*map(row, "abcdef"))
    ana.press("Ctrl+T", "Down", "Down", "Shift+Down", "P", *leaving)
    ana.press("Ctrl+Z", "F", "2", wait=wait)
    ana.settle()
    assert ana.verdicts() == {"c": ("fail", 2), "d": ("fail", 2)}
    ana.press("P")
    assert ana.verdicts().keys() == {*"cde"}


def test_undoing_more_than_can_be_selected_again_leaves_nothing_to_label_by_mistake(review, monkeypatch):
    monkeypatch.setattr("redreview.gui.desk.table._MAX_SCATTERED", 1)
    ana = review()
    ana.press("Ctrl+T", "Ctrl+Down", "Ctrl+Down", "Ctrl+Space", "P", "Ctrl+Z", "P")
    assert (ana.verdicts(), ana.desk.bar.hint.text()) == ({}, "No case is selected. The arrows select one.")


def test_the_cursor_goes_to_the_next_case_when_labelled_ones_leave_the_table(review):
    ana = review(*map(row, "abcdefg"))
    ana.enter("/", "-is:labelled")
    ana.press("Ctrl+T", "Down", "Shift+Down", "P", "F", "1")
    assert (ana.verdicts()["d"], ana.listed()) == (("fail", 1), [*"aefg"])
    ana.press("F", "2")
    assert ana.verdicts()["e"] == ("fail", 2)


def test_the_selection_goes_with_the_cursor_to_the_tables_ends(review):
    ana = review(*map(row, "abcde"))
    ana.press("Ctrl+T", "Down", "Ctrl+End", "P", "Ctrl+Home", "P")
    assert ana.verdicts().keys() == {"a", "e"}


def test_the_table_opens_with_only_the_case_on_show_selected(review):
    ana = review()
    ana.press("Ctrl+T", "Ctrl+T", "J", "Ctrl+T", "P")
    assert ana.verdicts() == {"b": ("pass", 0)}


def test_the_tables_cursor_stays_in_sight_as_text_grows(review):
    ana = review(*(row(f"c{n}") for n in range(90)))
    ana.press("Ctrl+T", "PgDown", "PgDown", "Ctrl+=", "Ctrl+=")
    table = ana.desk.table
    assert table.viewport().rect().contains(table.visualRect(table.currentIndex()).center())


@pytest.mark.parametrize("filter", FILTERS)
@pytest.mark.parametrize("before_the_list", range(7))
def test_keys_mean_the_same_whenever_the_list_is_read_again(table, filter, before_the_list):
    ana, slow = table(filter), threading.Event()
    keys = "Shift+Down", "P", "Shift+Down", "Shift+Down", "I", "U", "P"
    ana.page.workspace.workers.run("read", lambda: slow.wait(20))
    ana.press(*keys[: before_the_list + 1], wait=False)
    slow.set()
    ana.settle()
    ana.press(*keys[before_the_list + 1 :])
    assert said(ana) == "a:pass b:pass c:invalid d:invalid e:invalid f:unsure g:pass"


@pytest.mark.parametrize("filter", FILTERS)
def test_keys_typed_right_after_undoing_wait_for_the_rows_to_come_back(table, filter):
    ana = table(filter)
    ana.press("Shift+Down", "P", "Shift+Down", "P")
    ana.press("Ctrl+Z", "Ctrl+Z", "Shift+Down", "I", "U", wait=False)
    ana.settle()
    assert said(ana) == "a:invalid b:invalid c:invalid d:unsure"


@pytest.mark.parametrize("filter", FILTERS)
def test_a_redo_leaves_the_cursor_where_the_verdict_did(table, filter):
    ana = table(filter)
    ana.press("Down", "Shift+Down", "P", "Ctrl+Z", "Ctrl+Shift+Z", "I")
    assert said(ana) == "b:pass c:pass d:invalid"


@pytest.mark.parametrize(
    ("keys", "selected"),
    [
        ("Ctrl+Shift+Home", "abcd"),
        ("Shift+Home", "abcd"),
        ("Ctrl+Shift+End", "defg"),
        ("Shift+PgDown Shift+Up", "def"),
        ("Shift+Down Shift+Up Shift+Up", "cd"),
        ("Shift+End Shift+Home", "abcd"),
        ("Ctrl+Down Ctrl+Down Ctrl+Space Shift+Down", "dfg"),
    ],
)
def test_shift_stretches_the_selection(table, keys, selected):
    ana = table()
    ana.press("Down", "Down", "Down", *keys.split(), "P")
    assert ana.verdicts().keys() == {*selected}


@pytest.mark.parametrize("leaving", [(), ("Ctrl+T",)])
def test_verdicts_typed_right_after_a_filter_wait_for_its_list(table, qtbot, leaving):
    ana, slow = table(), threading.Event()
    ana.press(*leaving, "/")
    ana.type("id:d,e,f")
    ana.page.workspace.workers.run("read", lambda: slow.wait(20))
    ana.press("Return", "P", wait=False)
    qtbot.waitUntil(lambda: bool(ana.page.workspace.filter))
    ana.press("I", wait=False)
    slow.set()
    ana.settle()
    assert said(ana) == "d:pass e:invalid"


def test_a_list_that_takes_too_long_gets_no_key_and_says_so(table, monkeypatch, qtbot):
    ana, slow = table(), threading.Event()
    monkeypatch.setattr(type_ahead, "PATIENCE_MS", 0)
    ana.page.workspace.workers.run("read", lambda: slow.wait(20))
    ana.page.workspace.rescope(filter="id:d,e,f")
    ana.press("P", wait=False)
    qtbot.wait(20)
    ana.press("I", wait=False)
    slow.set()
    ana.settle()
    assert (said(ana), ana.status) == ("", type_ahead.DROPPED)


@pytest.mark.parametrize("filter", FILTERS)
@pytest.mark.parametrize("wait", [True, False])
def test_a_verdict_after_the_last_row_replaces_none(table, filter, wait):
    ana = table(filter)
    ana.press("End", "Shift+Up", "P", "I", "U", wait=wait)
    ana.settle()
    assert said(ana) == "f:pass g:pass"
    ana.press("Home", "I")
    assert said(ana) == "a:invalid f:pass g:pass"


def test_no_key_searches_the_rows_which_would_read_them_all(review):
    ana = review(*(row(f"c{n}") for n in range(400)))
    ana.press("Ctrl+T", "Y", "Ctrl+Space")
    assert len(ana.desk.rows._lines) < 400
