import threading

from PySide6.QtWidgets import QMenu

from redreview.gui.shell import type_ahead


def test_keys_typed_right_after_an_undo_reach_the_case_that_comes_back(review, monkeypatch):
    monkeypatch.setattr(type_ahead, "PATIENCE_MS", 10**8)
    ana = review()
    ana.press("P", "P")
    ana.press("Ctrl+Z", "Ctrl+Z", "F", "3", wait=False)
    ana.settle()
    assert (ana.verdicts(), ana.case) == ({"a": ("fail", 3)}, "b")
    ana.press("Ctrl+Shift+Z", "P", wait=False)  # There is nothing to redo, so the P has no case.
    ana.settle()
    ana.press("F", "1")
    assert ana.verdicts() == {"a": ("fail", 3), "b": ("fail", 1)}


def test_an_undone_case_is_not_passed_over_while_the_list_is_read_again(review, qtbot):
    ana, slow = review(), threading.Event()
    ana.press("P", "P")
    ana.page.workspace.workers.run("read", lambda: slow.wait(20))
    for case in "ba":
        ana.press("Ctrl+Z", wait=False)
        qtbot.waitUntil(lambda case=case: ana.case == case, timeout=20_000)
    ana.press("P", wait=False)
    slow.set()
    ana.settle()
    assert ana.case == "b"


def test_text_changes_size_from_within_a_note(review):
    ana = review()
    ana.press("N", "Ctrl+=")
    ana.type("a-b=c")
    assert (ana.window.preferences.zoom > 100, ana.desk.bar.note.toPlainText()) == (True, "a-b=c")


def test_next_steps_sorting_and_messages_need_no_mouse(review):
    ana = review()
    ana.enter("/", "nowhere")
    ana.press("Tab", "Return")
    assert (ana.page.workspace.filter, ana.case) == ("", "a")
    ana.command("about")
    assert ana.banner
    ana.press("Esc", "Ctrl+T")
    assert not ana.banner
    for _ in range(2):
        ana.command("sort the table by: case")
    assert ana.listed() == ["c", "b", "a"]
    ana.press("Ctrl+B", "Ctrl+3", "Return")
    assert ana.page.view == "review"


def test_enter_presses_the_welcome_screens_button_and_every_menu_fits_a_small_screen(launch, review):
    ana = launch()
    ana.press("Tab", "Return")
    assert ana.dialog.windowTitle() == "Open from a server"
    ana.press("Esc")
    ana.window.close()
    menus = review().window.menuBar().findChildren(QMenu)
    assert [menu.title() for menu in menus if sum(not each.isSeparator() for each in menu.actions()) > 24] == []
