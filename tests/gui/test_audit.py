import pytest

from redreview.gui.writeup.grid import Grid
from redreview.workflows.audit import estimating
from tests import audits
from tests.workflows.bench import Bench


@pytest.mark.parametrize("very_large", [1, 1000])
def test_an_audit_is_drawn_labelled_blind_adjudicated_blind_and_extended(launch, tmp_path, monkeypatch, very_large):
    monkeypatch.setattr("redreview.gui.audit.view.VERY_LARGE", very_large)
    with Bench(tmp_path) as bench:
        bench.table(audits.run(), judges=("sharp", "lax"))
        audits.label_all(bench, [f"c{number}" for number in range(0, 80, 2)], queue=None)
    ana = launch(bench.project.path)
    ana.press("Ctrl+6")
    assert "Hand-picked labels give no failure rate" in ana.words()
    ana.click(ana.button("Draw an audit…"))
    assert "That is every case (80)" in ana.words()
    ana.type("30")
    assert "30 labels on 80 cases should give a 95% interval about" in ana.words()
    ana.press("Return")

    drawn, rows = ana.listed(), ana.desk.rows
    assert (len(drawn), ana.case) == (30, drawn[0])
    assert not any(rows.line(row).my_verdict for row in range(30))
    ana.press("P", "K")
    assert (ana.case, ana.column("judges")) == (drawn[0], "")
    ana.press("U")
    at = next(name for name in drawn[1:] if int(name[1:]) % 2 == 0)
    ana.desk.walk.go(drawn.index(at))
    assert "Your label" not in ana.words()
    with Bench(tmp_path, bench.project.path) as other:
        audits.label_all(other, drawn[1:], "Ben", "Audit")
    ana.press("Ctrl+6")
    assert "1 drawn case unresolved" in ana.words()

    ana.press("Ctrl+2")
    ana.desk.walk.go(ana.listed().index(drawn[0]))
    assert (ana.case, ana.column("judges")) == (drawn[0], "")
    ana.press("P")
    ana.type("Read it.")
    ana.press("Return", "Ctrl+6")
    assert "really fail (95% interval" in ana.words()
    assert "drawn case unresolved" not in ana.words()
    workspace = ana.page.workspace
    assert "unresolved" not in estimating.estimate(workspace.project, workspace.scope()).findings.values()

    ana.click(ana.button("Extend the audit…"))
    ana.press("Return")
    assert len(ana.listed()) == 60
    assert ana.case not in (None, *drawn)
    ana.command("new audit")
    assert ana.dialog.seed.value() == 1


def test_figures_follow_the_size_of_text_and_ctrl_period_closes_a_dialog(launch, tmp_path):
    with Bench(tmp_path) as bench:
        bench.table(audits.run(), judges=("sharp", "lax"))
        audits.label_all(bench, [f"c{number}" for number in range(40)], queue=None)
    ana = launch(bench.project.path)

    def heights():
        page = ana.page.opened("agreement").area.widget()
        return [grid.rowHeight(0) for grid in page.findChildren(Grid) if grid.isVisible()]

    ana.press("Ctrl+5", "Ctrl+3")
    before = heights()
    ana.window.styler.pause.setInterval(200)  # Long enough for a page to be made before the new style comes.
    area = ana.page.opened("agreement").area
    area.verticalScrollBar().setValue(area.widget().height() // 4)
    ana.press("Ctrl+=", "Ctrl+=")
    assert area.verticalScrollBar().value() / area.widget().height() == pytest.approx(0.25, abs=0.01)
    assert {larger > usual for larger, usual in zip(heights(), before, strict=True)} == {True}
    ana.press("Ctrl+0", "Ctrl+5")
    assert "Scorecard" in ana.words()
    ana.command("new audit")
    ana.press("Ctrl+.")
    assert (ana.dialog, ana.page.workspace.overview.queues) == (None, [])
