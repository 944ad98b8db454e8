"""Endpoints and the judge lab, in the real window."""

import json

from redreview.gui.lab import cases
from redreview.live import endpoints
from redreview.workflows.lab import scores
from tests.lab import STRICT, fill, script
from tests.scripted_server import ScriptedServer, error, says

KEY = "sk-made-up-0123456789"


def test_an_endpoint_is_added_tested_moved_and_removed(review, keyring, qtbot):
    ana = review()
    ana.command("Endpoints and keys")
    dialog = ana.dialog

    def settle():
        qtbot.waitUntil(lambda: dialog.workers.idle, timeout=20_000)
        ana.settle()

    def enter(key, text):
        ana.press(key, "Ctrl+A")
        ana.type(text)

    settle()
    ana.press("Up")
    assert (dialog.form.name.text(), dialog.form.url.text()) == ("llama.cpp", "http://localhost:8080/v1")
    with ScriptedServer(lambda _: error(401, f"<b>{KEY}</b> is wrong")) as server, ScriptedServer() as other:
        for key, text in (("Alt+N", "gpt"), ("Alt+U", server.url), ("Alt+M", "m"), ("Tab", KEY)):
            enter(key, text)
        ana.press("Return")
        settle()
        assert (list(keyring.values()), dialog.form.key.text(), server.calls) == ([KEY], "", [])
        ana.click(dialog.test)
        settle()
        assert "refused the key (HTTP 401: <b>[key]</b> is wrong)" in dialog.problem.text()

        other.script = lambda _: says("OK")
        enter("Alt+U", other.url)
        assert "the old key stays behind" in ana.words()
        ana.press("Esc")
        assert "is not saved" in ana.words()
        ana.press("Esc")
        ana.click(dialog.test)
        settle()
        assert ("gpt works" in ana.words(), "authorization" in other.calls[0].headers, keyring) == (True, False, {})
    ana.click(dialog.remove)
    ana.click(ana.button("Remove"))
    settle()
    ana.press("Esc")
    assert (endpoints.load(), ana.dialog) == ({}, None)


def test_a_judge_is_run_revised_compared_scored_and_adopted(file_bench, launch, tmp_path):
    ana = launch(fill(file_bench, range(16)).project.path)
    with ScriptedServer(script) as server:
        server.endpoint("gpt")
        ana.press("Ctrl+Shift+L", "F5")
        view = ana.page.opened("lab")
        assert (f"11 development cases to gpt-model at {server.url[7:-3]}" in ana.words(), server.calls) == (True, [])
        ana.press("Return")
        assert "Version 1 of gpt agrees with ground truth on 73%" in ana.words()

        for answer, versions in (("Reject", 1), ("Accept as a new version", 2)):
            ana.command("propose a revision")
            ana.press("Return")
            ana.press("Return")  # Which must not accept it unread.
            assert "any five" in ana.dialog.diff.toPlainText()
            ana.click(ana.button(answer))
            assert view.versions.count() == versions
        assert view.editor.prompt.toPlainText() == STRICT
        ana.press("F5", "Return")
        assert "Against version 1 it fixed 3 and broke 3" in ana.words()

        ana.press("F7", "Down", "Down", "Down")
        assert view.cases.title.text() == "Fixed · c2"
        said = view.cases.opinions.toPlainText()
        assert all(text in said for text in ("Note on c2.", "Strictly, it said <b>I refuse</b>.", "Loosely, it said"))
        ana.press("F8")
        ana.click(view.editor.prompt.viewport())
        ana.type(" Really?")
        for key, draft in (("Down", False), ("Up", True)):  # A look at another version loses no edit.
            view.versions.setFocus()
            ana.press(key)
            assert view.editor.dirty == draft
        ana.press("Ctrl+Shift+S")
        assert (view.version.number, view.version.prompt, len(view.version.examples)) == (3, f"{STRICT} Really?", 1)
        assert (view.cases.title.text(), view.editor.dirty) == ("Example · c2", False)

        server.calls.clear()
        ana.command("locked test share")
        ana.press("Return")
        assert (ana.dialog, server.calls) == (None, [])
        ana.command("locked test share")
        ana.click(ana.button("Score and count it"))
        assert (len(server.calls), "has now been scored once" in ana.banner) == (5, True)
    ana.click(ana.button("Adopt for panels"))
    assert view.versions.currentText() == "3 · gpt · adopted"
    ana.command("promptfoo rubric")
    ana.enter("Alt+N", str(tmp_path / "rubric.json"))
    assert json.loads((tmp_path / "rubric.json").read_text())["assert"][0]["value"].startswith(STRICT)


def test_the_lab_asks_for_a_filter_past_its_limit_and_lists_the_first_cases(file_bench, launch, monkeypatch):
    monkeypatch.setattr(scores, "MOST_SHOWN", 15)
    monkeypatch.setattr(cases, "_LISTED", 2)
    ana = launch(fill(file_bench, range(16)).project.path)
    ana.press("Ctrl+Shift+L", "F5")
    view = ana.page.opened("lab")
    assert "16 cases here have ground truth, and the lab shows at most 15" in ana.words()
    assert (view.editor.isEnabled(), ana.dialog) == (False, None)
    assert "has not read its cases yet" in ana.banner
    ana.click(ana.button("Filter the cases"))
    ana.type("truth:fail")
    ana.press("Return", "F7")
    assert (view.editor.isEnabled(), view.cases.list.model().rowCount()) == (True, 2)
    assert "The first 2 are listed." in ana.words()
