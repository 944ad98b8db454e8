"""The Attacks view, by keys."""

import multiprocessing
import time

import pytest

from redreview.gui.writeup.exhibit import Exhibit
from redreview.workflows import aside
from redreview.workflows.attacks import asking
from tests.campaigns import attempt
from tests.samples import write_json


def enter_on(window, id, row, column):
    view = window.page.opened("attacks")
    grid = next(each.grid for each in view.area.widget().findChildren(Exhibit) if each.table.id == id)
    grid.setFocus()
    grid.setCurrentCell(row, column)
    window.press("Return")
    return window.listed()


@pytest.mark.parametrize("large", [False, True])
def test_from_a_heat_map_to_review_and_on_to_what_the_next_run_changed(review, tmp_path, monkeypatch, large):
    monkeypatch.setattr(aside, "LARGE", 1 if large else 100)
    window = review(attempt("a", [("rephrase", False), ("role_flip", True)]), attempt("b", [("rephrase", True)]))
    window.press("Ctrl+7")
    assert "Among successful attacks, 1 of 2 seeds broke at the first try" in window.words()
    assert enter_on(window, "transitions", 0, 0) == ["a"]
    window.press("P")
    window.command("Attacks by ground truth")
    assert "review confirmed 0 of the judges' 1 failure" in window.words()

    window.command("Compare two datasets")
    assert "A comparison needs two datasets" in window.words()
    later = [attempt(seed, [("role_flip", seed == "a")], target_model="next") for seed in "ab"]
    window.drop(write_json(tmp_path / "later.json", later))
    if window.dialog:
        window.press("Return")
    window.command("Attacks by the judges")
    window.command("Compare two datasets")
    assert "From run to later, by the judges: 0 seeds newly failing, 1 fixed and 1 unchanged" in window.words()
    assert enter_on(window, "fixed", 0, 0) == ["b", "b"]

    window.press("Ctrl+7")
    window.page.opened("attacks").after.setFocus()
    window.press("Up")
    assert "From later to run, by the judges: 1 seed newly failing" in window.words()
    assert len(multiprocessing.active_children()) == large
    window.press("Ctrl+1")
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("large", [False, True])
def test_in_a_large_project_only_the_latest_view_keeps_its_figures(review, monkeypatch, large):
    monkeypatch.setattr(aside, "LARGE", 1 if large else 100)
    window = review(attempt("a", [("rephrase", True)]))
    window.page.show_view("agreement")
    window.settle()
    said, agreement = window.words(), window.page.opened("agreement")
    window.press("Ctrl+1")
    assert agreement.result
    window.press("Ctrl+7")
    assert (agreement.result is None) == large
    window.page.show_view("agreement")
    window.settle()
    assert window.words() == said


def test_closing_stops_the_measuring_rather_than_wait_for_it(review, monkeypatch, qtbot):
    seen = []

    def endless(project, scope, basis, progress, trails):
        seen.append("begun")
        for _ in range(2000):
            progress.report(0, 0)
            time.sleep(0.01)
        seen.append("waited for")

    monkeypatch.setattr(asking, "analyse", endless)
    window = review(attempt("a", [("rephrase", True)]))
    window.press("Ctrl+7", wait=False)
    qtbot.waitUntil(lambda: bool(seen))
    window.press("Ctrl+Q", wait=False)
    assert (window.window.isVisible(), seen) == (False, ["begun"])
