"""The window when the disk, the file or redreview itself is at fault."""

import sqlite3
import sys
import threading
from contextlib import closing

import pytest

from redreview.gui.upkeep.faults import Faults
from redreview.store import database
from redreview.workflows import labelling
from redreview.workflows.upkeep import fault_log, rolling
from tests.damage import overwrite, run_sql
from tests.samples import row


def test_labels_that_the_file_refuses_are_saved_once_the_cause_is_gone_even_after_quitting(review, launch, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0)
    ana = review(*map(row, "abcd"))
    path, holder = ana.page.workspace.project.path, ana.page.workspace.holder
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        ana.press("F", "2", "P")
        assert (ana.banner[:9], "and 1 more" in ana.banner, len(holder.outbox.left())) == ("Not saved", True, 2)
        other.execute("ROLLBACK")
        holder.timer.timeout.emit()
        ana.settle()
        assert (ana.verdicts(), ana.banner, holder.outbox.left()) == ({"a": ("fail", 2), "b": ("pass", 0)}, "", [])

        other.execute("BEGIN IMMEDIATE")
        ana.press("F", "3", "Ctrl+Q")
        assert "1 label has not reached the project yet" in ana.words()
        ana.click(ana.button("Leave"))
        assert not ana.window.isVisible()
    again = launch(path)
    assert (again.verdicts()["c"], again.banner) == (("fail", 3), "Sent 1 label that this computer had kept.")


def test_a_label_that_no_disk_takes_is_not_lost_without_asking(review):
    ana = review()
    workspace = ana.page.workspace
    workspace.holder.folder.parent.write_text("In the way")
    workspace.project.database.pragma("max_page_count = 1")  # SQLite raises it to the present size.
    ana.press("N")
    ana.window.focusWidget().insertPlainText("很长的笔记。" * 1600)
    ana.press("Return", "P")
    assert "the disk is full" in ana.banner
    ana.press("Ctrl+Q")
    assert "1 change could not be saved" in ana.words()


def test_a_project_is_checked_rebuilt_and_after_damage_restored_from_the_window(review, launch):
    ana = review()
    path = ana.page.workspace.project.path
    ana.press("F", "2")
    ana.window.minder.timer.timeout.emit()
    ana.qtbot.waitUntil(lambda: bool(rolling.files_of(path)))
    ana.press("P")
    run_sql(path, "DELETE FROM standings")
    ana.command("check the project")
    assert "wrong about 2 cases" in ana.banner
    ana.click(ana.button("Rebuild"))
    assert "The project is sound" in ana.banner
    ana.window.close()

    for table in ("labels", "settings"):
        overwrite(path, table)
    again = launch(path)
    assert (again.page, "is damaged" in again.banner) == (None, True)
    again.click(again.button("Restore…"))
    again.press("Return")
    assert "Brought back 2 labels" in again.banner
    assert again.verdicts() == {"a": ("fail", 2), "b": ("pass", 0)}
    again.window.close()

    path.write_bytes(b"")
    (rolling.make_folder(path.with_name("labelled since")) / "000001-a.labels").touch()
    again = launch(path)
    again.command("restore from")
    assert (again.dialog.project.currentText(), again.dialog.project.count()) == (str(path), 2)


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize(("where", "function"), [("interface", "new_label"), ("worker", "save")])
def test_an_unexpected_error_shows_a_dialog_and_logs_no_case_text(review, monkeypatch, capfd, where, function):
    for owner, hook in ((sys, "excepthook"), (sys, "unraisablehook"), (threading, "excepthook")):
        monkeypatch.setattr(owner, hook, getattr(owner, hook))  # Put back afterwards.

    def broken(*_, **__):
        raise KeyError(row("a")["prompt"])

    ana = review()
    Faults(ana.window)
    monkeypatch.setattr(labelling, function, broken)
    ana.press("P")
    assert (ana.dialog.windowTitle(), str(fault_log.log_path()) in ana.words()) == ("Unexpected error", True)
    log = fault_log.log_path().read_text()
    assert ("KeyError" in log, "broken" in log) == (True, True)
    assert "pirate" not in log + ana.words() + capfd.readouterr().err
    ana.press("Return")
    assert ana.dialog is None
