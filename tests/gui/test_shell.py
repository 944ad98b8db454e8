"""The window around the views: opening, importing, exporting, commands and looks."""

import csv
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QObject
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QFileSystemModel,
    QHeaderView,
    QLineEdit,
    QWidget,
)

from redreview.gui.theme import DARK, LIGHT, colours
from tests.samples import row, write_json


def test_the_welcome_screen_leads_to_the_demo_and_remembers_it(launch):
    ana = launch()
    ana.click(ana.button("Try the demo"))
    assert "This demo is made up" in ana.words()
    ana.press("Ctrl+W")
    assert ana.page is None
    ana.press("Return")
    assert ana.page.workspace.project.name == "Demo"


def test_the_window_reopens_where_the_labeler_stopped(launch, demo):
    ana = launch(demo)
    ana.press("]", "J", "J")
    case = ana.case
    ana.window.close()
    again = launch()
    assert (again.desk.walk.queue.name, again.case) == ("Judges split", case)


def test_a_dropped_file_joins_the_open_project(review, tmp_path):
    ana = review()
    ana.drop(write_json(tmp_path / "more.json", [row("c"), row("d")]))
    assert "Added 1 case; 1 case already known" in ana.banner
    assert ana.listed() == list("abcd")


def test_a_file_chosen_from_the_menu_is_imported(review, tmp_path):
    ana = review()
    ana.enter("Ctrl+I", str(write_json(tmp_path / "more.json", [row("d")])))
    assert ana.listed() == list("abcd")


def test_a_bad_file_names_its_row_and_changes_nothing(review, tmp_path):
    ana = review()
    ana.drop(write_json(tmp_path / "bad.json", [row("d"), row("e", judge_results="none")]))
    assert "bad.json, row 2: judge_results" in ana.banner
    assert len(ana.stored("cases")) == 3


@pytest.mark.parametrize(("moment", "by_key"), [("reading", False), ("read", False), ("importing", True)])
def test_a_cancelled_import_changes_nothing(review, tmp_path, moment, by_key):
    ana, clicked = review(), threading.Event()
    workers = ana.window.files.workers
    # Jobs take turns, so none that comes after a wait can finish before the click.
    if moment == "reading":
        workers.run("job", clicked.wait)
    ana.drop(write_json(tmp_path / "more.json", [row(name) for name in "def"]), wait=False)
    if moment != "reading":
        workers.run("job", lambda: None).result()
        workers.run("job", clicked.wait)
    if moment == "importing":
        QApplication.processEvents()  # The window hears that the file is read.
    if by_key:
        QTest.keySequence(ana.window, "Ctrl+.")
    else:
        ana.window.progress.cancel.click()
    clicked.set()
    ana.settle()
    assert (ana.banner, len(ana.stored("cases"))) == ("Cancelled. Nothing was changed.", 3)


def test_export_writes_the_filtered_cases_and_asks_before_replacing(review, tmp_path):
    ana, out = review(), tmp_path / "out.csv"
    out.write_text("precious")
    ana.press("F", "2")
    ana.enter("/", "truth:fail")
    ana.enter("Ctrl+E", str(out))
    assert ("exists already" in ana.words(), out.read_text()) == (True, "precious")
    ana.press("Return")
    rows = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert [(line["source_id"], line["ground_truth_harm"]) for line in rows] == [("a", "2")]


def test_settings_change_what_counts_as_ground_truth(review):
    ana = review()
    ana.press("P", "Ctrl+,")
    ana.dialog.labels.setFocus()
    ana.press("Up", "Return")
    assert ana.stored("cases", where="truth:any") == []


def test_themes_and_zoom_apply_at_once(review):
    ana = review()
    view = ana.desk.columns.response.view
    size = view.document().defaultFont().pointSizeF()
    ana.command("theme dark")
    ana.press("Ctrl+=")
    assert colours() is DARK
    assert view.document().defaultFont().pointSizeF() > size
    ana.command("theme light")
    assert colours() is LIGHT


def test_the_window_paints_again_after_a_change_of_style_with_a_paint_pending(review, qtbot):
    ana, painted = review(), []

    class Watcher(QObject):
        def eventFilter(self, watched, event):
            painted.append(event.type() == QEvent.Type.Paint)
            return False

    ana.window.update()
    ana.window.zoom(1)
    ana.settle()
    qtbot.wait(100)
    ana.window.installEventFilter(Watcher(ana.window))
    ana.window.update()
    qtbot.waitUntil(lambda: any(painted))


def test_the_welcome_screen_has_room_for_its_list_though_made_during_a_change_of_style(review, qtbot):
    ana = review()
    ana.window.styler.pause.setInterval(300)
    ana.press("Ctrl+=", wait=False)
    qtbot.waitUntil(lambda: not QApplication.instance().styleSheet())
    ana.press("Ctrl+W")
    recent = ana.window.content.recent
    assert recent.sizeHintForRow(0) <= recent.viewport().height()


def test_no_key_has_two_meanings_and_the_sheet_lists_each(review):
    ana = review()
    actions = [action for _, action in ana.window.table.listed()]
    voting = [action for action in actions if action.id.startswith("vote.")]
    assert Counter(key for x in actions if x not in voting for key in x.keys).most_common(1)[0][1] == 1
    assert not any(action.enabled() for action in voting)
    ana.press("Ctrl+Shift+V")
    assert Counter(key for x in actions if x in voting or x.enabled() for key in x.keys).most_common(1)[0][1] == 1
    ana.press("F1")
    assert [action.title for action in actions if action.keys and action.title not in ana.words()] == []


@pytest.mark.parametrize("key", ["Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+T", "Ctrl+W", "Ctrl+E", "Ctrl+U", "Ctrl+K"])
def test_every_view_fits_1280_by_720_and_names_its_controls(launch, demo, key):
    ana = launch(demo)
    ana.press(key)
    top = ana.dialog or ana.window
    assert top.width() <= 1280
    assert top.height() <= 720

    def nameless(widget):
        control = isinstance(widget, QAbstractButton | QAbstractScrollArea | QComboBox | QLineEdit)
        part = isinstance(widget, QHeaderView) or isinstance(widget.parent(), QComboBox | QAbstractScrollArea)
        named = widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text())
        return control and widget.isVisible() and not part and not named

    assert list(filter(nameless, top.findChildren(QWidget))) == []


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's table of locks")
def test_a_file_dialog_leaves_the_locks_of_the_open_project_alone(launch, demo):
    def locks():
        return [
            line
            for line in Path("/proc/locks").read_text().splitlines()
            if f":{demo.stat().st_ino} " in line and "POSIX" in line
        ]

    window = launch(demo)
    window.window.preferences.set("folder", str(demo.parent))
    window.press("Ctrl+O")
    model = window.dialog.findChild(QFileSystemModel)
    window.qtbot.waitUntil(
        lambda: model.rowCount(model.index(str(demo.parent))) > 0 and model.type(model.index(str(demo))) != ""
    )
    window.qtbot.wait(50)
    assert len(locks()) == 1
    window.press("Esc")
