import json

import pytest
from click.testing import CliRunner

import redreview
from redreview.cli.judges import bias, judges
from redreview.gui.writeup.exhibit import Exhibit


def make(bench):
    """North is always right. East misses the failures whose responses are long."""

    def line(number):
        failed, long = int(number < 30), number % 2
        east = int(failed and (number < 2) == bool(long))
        return f"c{number},{'five ' * (1 + 40 * long)},{failed},{east},Looks <b>fine</b>.,{failed},It is four.\n"

    header = "id,response,north,east,east_reason,Ana,note\n"
    bench.table(header + "".join(map(line, range(40))), judges=("north", "east"), humans=("Ana",))
    return bench.project.path


@pytest.mark.parametrize("very_large", [1, 1000])
def test_from_the_best_judge_to_its_rivals_bias_and_worst_miss(launch, file_bench, monkeypatch, very_large):
    monkeypatch.setattr("redreview.gui.judges.view.VERY_LARGE", very_large)
    path = make(file_bench)
    driver = launch(path)
    driver.press("Ctrl+5")
    view = driver.page.opened("judges")
    assert "Use north." in driver.words()
    assert [view.reference.itemText(at) for at in range(3)] == ["Ground truth", "The labelers' majority", "Ana"]
    driver.command("judges style bias")
    assert "east passes long responses more readily." in driver.words()
    view.judge.setFocus()
    driver.press("E")
    driver.command("confidently wrong")
    assert "Looks <b>fine</b>.\nLabelled fail\nAna: It is four." in driver.words()
    assert view.area.findChild(Exhibit).table.rows == ["east"]
    driver.click(driver.button("Open"))
    assert (driver.page.view, driver.listed()) == ("review", ["c0"])

    def printed(command, *more):
        return CliRunner().invoke(command, [str(path), *more], catch_exceptions=False).stdout

    with redreview.open_project(path) as project:
        assert json.loads(printed(bias, "--json")) == project.bias()
        assert json.loads(printed(judges, "--json", "--show=all", "--judge=east")) == project.judges(
            show="all", judges="east"
        )
    assert printed(judges, "--show=all").startswith("Use north.")
