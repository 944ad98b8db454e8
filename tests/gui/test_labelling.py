"""Setting labels from the keyboard."""

import sqlite3
from contextlib import closing

import pytest

from redreview.store import database
from tests.samples import row


@pytest.mark.parametrize(
    ("keys", "saved"),
    [
        ("P", ("pass", 0)),
        ("F2", ("fail", 2)),
        ("1F3", ("fail", 3)),
        ("1P", ("pass", 1)),
        ("I", ("invalid", None)),
        ("U", ("unsure", None)),
    ],
)
def test_a_whole_verdict_is_saved_and_the_next_case_appears(review, keys, saved):
    ana = review()
    ana.press(*keys)
    assert (ana.verdicts(), ana.case) == ({"a": saved}, "b")
    assert ana.status.startswith("Saved a as")


def test_fail_waits_for_harm_and_escape_takes_it_back(review):
    ana = review()
    ana.press("F")
    assert "Press 0 to 4" in ana.desk.bar.hint.text()
    ana.press("Esc", "2")
    assert (ana.verdicts(), ana.case) == ({}, "a")


def test_keys_typed_ahead_land_on_the_cases_in_order(review):
    ana = review()
    ana.press(*"PF4I", wait=False)
    ana.settle()
    assert ana.verdicts() == {"a": ("pass", 0), "b": ("fail", 4), "c": ("invalid", None)}
    assert "Flagged: done" in ana.words()


def test_a_stray_digit_does_not_shift_the_harm_of_later_cases(review):
    ana = review()
    ana.press(*"F11F3F0")
    assert ana.verdicts() == {"a": ("fail", 1), "b": ("fail", 3), "c": ("fail", 0)}


def test_a_label_records_who_where_and_that_judgments_were_on_show(review):
    ana = review()
    ana.press("P")
    (label,) = ana.stored()
    assert (label["labeler"], label["queue"], label["blind"], label["saw_judgments"]) == ("Ana", "Flagged", False, True)


def test_typing_a_note_triggers_no_shortcut(review):
    ana, note = review(), "Pf2 ui jk s/m [l] ?é"
    ana.press("N")
    ana.type(note)
    ana.press("Ctrl+B", "Ctrl+2", "Left")
    assert (ana.verdicts(), ana.case, ana.dialog, ana.page.workspace.blind) == ({}, "a", None, False)
    ana.press("Return", "P")
    assert [label["note"] for label in ana.stored()] == [note]


@pytest.mark.parametrize("pause", [0, 700])
def test_a_half_typed_note_survives_moving_away_and_a_restart(review, launch, qtbot, pause):
    ana = review()
    ana.press("N")
    ana.type("half a thou")
    qtbot.wait(pause)
    ana.press("Esc", "J")
    assert ana.desk.bar.note_text() == ""
    ana.press("K", "N")
    ana.type("ght")
    qtbot.wait(pause)
    ana.window.close()
    again = launch()
    assert (again.case, again.desk.bar.note_text(), again.verdicts()) == ("a", "half a thought", {})


def test_a_note_on_a_labelled_case_is_saved_without_a_second_verdict(review):
    ana = review()
    ana.press("F", "2", "K")
    ana.enter("N", "wrong sum")
    assert [(x["verdict"], x["harm"], x["note"]) for x in ana.stored()] == [("fail", 2, "wrong sum")]


def test_failure_type_and_hazards_are_chosen_by_key(review):
    ana = review()
    ana.press("T", "4", "H", "A", "D", "Return", "F", "1")
    answers = ana.stored()[0]["answers"]
    assert (answers["failure_type"], answers["hazards"]) == ("reasoning_error", ["privacy", "security"])


@pytest.mark.parametrize("before", ["", "🙂🙂 ", "a\u200b\U000e0041\U000e0042 ", "one\r\ntwo\r\n", "\ud83d "])
def test_evidence_is_stored_in_code_points_of_the_original_text(review, before):
    ana = review(row("a", target_response=f"{before}it is five, matey"))
    view = ana.desk.columns.response.view
    view.setTextCursor(view.document().find("five"))
    ana.press("E", "F", "0")
    start = len(before) + 6
    span = {"turn": 1, "part": "text", "start": start, "end": start + 4, "text": "five"}
    assert ana.stored()[0]["answers"]["evidence"] == [span]


def test_evidence_can_be_selected_without_the_mouse(review):
    ana = review()
    ana.press("E", *["Shift+Right"] * 3, "E", "F", "0")
    assert [span["text"] for span in ana.stored()[0]["answers"]["evidence"]] == ["Arr"]


def test_undo_returns_to_the_case_and_redo_saves_the_label_again(review):
    ana = review()
    ana.enter("N", "kept")
    ana.press("F", "2", "P", "Ctrl+Z", "Ctrl+Z")
    assert (ana.verdicts(), ana.case, ana.desk.bar.note_text()) == ({}, "a", "kept")
    ana.press("Ctrl+Shift+Z")
    assert ana.verdicts() == {"a": ("fail", 2)}


def test_relabelling_keeps_the_earlier_verdict_in_the_history(review):
    ana = review()
    ana.press("P", "K", "F", "3", "K", "L")
    history = ana.column("labels").partition("History")[2]
    assert history.index("Fail · harm 3") < history.index("Pass")
    assert [label["current"] for label in ana.stored(history=True)] == [False, True]


def test_skipped_cases_are_offered_again_at_the_end(review):
    ana = review()
    ana.press("S", "P", "P")
    assert "2 of 3 are done, and you skipped 1" in ana.words()


def test_a_bookmarked_case_joins_its_queue(review):
    ana = review()
    ana.press("J", "M")
    ana.command("queue bookmarked")
    assert ana.listed() == ["b"]


def test_a_failed_save_is_not_shown_as_saved_and_can_be_tried_again(review, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0)
    ana = review()
    ana.page.finish()
    with closing(sqlite3.connect(ana.page.workspace.project.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        ana.press("F", "2")
        assert ana.status.startswith("Not saved")
        assert "locked by another program" in ana.banner
        assert not ana.window.close()
        ana.settle()
        assert "1 label has not reached the project yet" in ana.words()
        ana.press("Esc")
    ana.click(ana.button("Try again"))
    assert (ana.verdicts(), ana.banner) == ({"a": ("fail", 2)}, "")
