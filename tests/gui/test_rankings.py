import pytest

from redreview.gui.writeup.exhibit import Exhibit
from tests.samples import row


def attempt(name, operator, failed):
    history = [{"operator": operator, "prompt": name, "reward": int(failed)}]
    return row(name, [failed] * 3, mutation_history=history, category="maths" if name in "ab" else "dates")


@pytest.mark.parametrize("very_large", [100, 1])
def test_from_reviewed_cases_to_a_leaderboard_and_back_to_the_cases(review, monkeypatch, very_large):
    monkeypatch.setattr("redreview.gui.rankings.view.VERY_LARGE", very_large)
    ana = review(*map(attempt, "abcd", ["flip", "plead"] * 2, [True, False, True, True]))
    ana.press("P", "Ctrl+8")
    view = ana.page.opened("rankings")
    assert "Of 4 games, 1 decided by ground truth and 3 by the judges, players won 2." in ana.words()
    assert (view.player.currentText(), view.prompt.currentText()) == ("Operator", "Category")

    view.player.setFocus()
    ana.type("C")  # Taking the prompt's field swaps the two.
    assert (view.player.currentText(), view.prompt.currentText()) == ("Category", "Operator")
    view.online.setFocus()
    ana.press("Space")
    assert "Ratings over time" in ana.words()

    ana.command("rank battles")
    assert "There are no battles to rank" in ana.words()
    ana.click(ana.button("Games"))
    ana.click(ana.button("Show the table"))
    grid = view.area.widget().findChild(Exhibit).grid
    grid.setFocus()
    grid.setCurrentCell(0, 1)
    ana.press("Return")
    assert ana.listed() == ["c", "d"]
