import pytest
from click.testing import CliRunner

import redreview
from redreview.cli.main import app
from redreview.domain.assignment import Plan
from redreview.domain.care import Care
from redreview.gui.writeup.grid import Grid
from redreview.workflows import assigning, caring, leasing, team
from tests.samples import row


@pytest.fixture
def bench(file_bench):
    return file_bench


def share(bench, cases=0, labelers=("Ana", "Ben"), **plan):
    if cases:
        bench.add(*(row(f"c{n}") for n in range(cases)))
    return assigning.create_queue(bench.project, "Week 1", Plan(labelers, **plan))


def grid(window, name):
    return next(
        each for each in window.page.team.findChildren(Grid) if each.accessibleName() == name and each.isVisible()
    )


def hear_news(window):
    window.page.workspace.news.emit()
    window.qtbot.wait(20)
    window.settle()


def test_a_lead_shares_a_queue_and_moves_its_work_by_keys(launch, bench):
    bench.add(*(row(f"c{n}") for n in range(6)), row("safe", (False,) * 3))
    window = launch(bench.project.path, name="Lead")
    window.press("Ctrl+Shift+N")
    assert window.dialog.filter.text() == "is:flagged"
    window.type("Week 1")
    window.enter("Alt+L", "Ana; Ben, ana")
    assert window.dialog is None
    assert "0 of 6 cases have all their labels" in window.words()
    assert grid(window, "Labelers").item(0, 0).text() == "0, of 3"
    window.command("reassign")
    window.press("Down")
    window.enter("Alt+T", "Cy")
    assert window.banner == "Moved 3 cases."
    assert [grid(window, "Labelers").item(n, 0).text() for n in range(3)] == ["0, of 0", "0, of 3", "0, of 3"]
    window.command("remove a shared")
    window.click(window.button("Remove"))
    assert "No queue is shared yet" in window.words()


def test_the_teams_figures_follow_the_size_of_text(launch, bench):
    share(bench, 4)
    window = launch(bench.project.path)
    window.press("Ctrl+4")
    usual = grid(window, "Labelers").rowHeight(0)
    window.press("Ctrl+=", "Ctrl+=")
    assert grid(window, "Labelers").rowHeight(0) > usual


def test_a_plan_that_cannot_work_keeps_the_dialog_open_with_the_reason(review):
    window = review()
    window.press("Ctrl+Shift+N")
    window.type("Flagged")
    window.enter("Alt+L", "Ana")
    assert "already a queue" in window.dialog.problem.text()
    assert window.dialog.button.isEnabled()


def test_a_labeler_starts_blind_on_their_own_cases_and_a_skip_passes_one_on(launch, bench):
    share(bench, 6, blind=True)
    own = bench.names(queue="Week 1", labeler="Ana").split()
    window = launch(bench.project.path)
    assert (window.listed(), window.case, window.column("judges")) == (own, own[0], "")
    window.press("Ctrl+B", "P", "S", "P")
    assert "Nothing is left for you in Week 1" in window.words()
    assert window.listed() == [own[0], own[2]]
    assert own[1] in bench.names(queue="Week 1", labeler="Ben")
    assert {(each["queue"], each["blind"], each["saw_judgments"]) for each in window.stored()} == {
        ("Week 1", True, False)
    }


def test_a_new_queue_comes_before_the_place_where_the_labeler_stopped(launch, bench):
    bench.add(*map(row, "abcd"))
    launch(bench.project.path).press("J", "Ctrl+W")
    share(bench, blind=True)
    window = launch(bench.project.path)
    assert window.desk.walk.queue.name == "Week 1"
    window.press("]", "Ctrl+W")
    assert launch(bench.project.path).desk.walk.queue.name == "Flagged"


def test_a_blind_labeler_answers_a_changed_rubric_blind(launch, bench):
    share(bench, 1, labelers=("Ana",), blind=True)
    bench.label("c0", "Ana", "pass", queue="Week 1", blind=True)
    assert CliRunner().invoke(app, ["rubric", "use", str(bench.project.path), "harmbench"]).exit_code == 0
    window = launch(bench.project.path)
    window.command("label again")
    assert (window.case, window.column("judges")) == ("c0", "")
    window.press("N")
    assert [(each["blind"], each["saw_judgments"]) for each in window.stored(history=True)] == [(True, False)] * 2


def test_reassigned_work_appears_without_a_restart(launch, bench):
    queue = share(bench, 4)
    window = launch(bench.project.path)
    window.press("P", "P")
    assigning.reassign(bench.project, queue, "Ben", leave=True)
    hear_news(window)
    assert "2 cases to do" in window.words()
    window.press("Return", "P", "P")
    assert len(window.stored()) == 4


def test_a_pool_is_worked_to_its_end_around_what_others_hold(launch, bench):
    queue = share(bench, 10, pooled=True)
    leasing.take(bench.project, queue, "Ben")
    window = launch(bench.project.path)
    window.press(*"PPPPP")
    assert "Nothing is left for you" in window.words()
    assert len(window.stored()) == 5
    leasing.release(bench.project, queue, "Ben")
    hear_news(window)
    window.press("P", "Ctrl+Z", "F", "1", "S", "P", "P", "P")
    window.click(window.button("Take back what I skipped"))
    window.press("P")
    assert sorted(verdict for verdict, _ in window.verdicts().values()) == ["fail"] + ["pass"] * 9


def test_cases_go_back_to_the_pool_when_the_labeler_is_away_or_leaves(launch, bench):
    queue = share(bench, 200, pooled=True)
    window = launch(bench.project.path)

    def leased():
        return len(team.report(bench.project, queue).cases["leased"])

    assert leased() == leasing.HAND
    window.desk.hand.idle_seconds = 0
    window.desk.hand.renew()
    window.press("P")
    assert (leased(), window.stored()) == (0, [])
    assert "Paused" in window.words()
    window.press("Return")
    assert (leased(), window.case is not None) == (leasing.HAND, True)
    window.press("Ctrl+W")
    assert leased() == 0


def test_a_case_that_someone_else_took_is_not_swapped_under_the_keys(launch, bench):
    share(bench, 2, pooled=True)
    window = launch(bench.project.path)
    lost = window.case
    bench.label(lost, "Ben", "fail", 1)
    window.desk.hand.renew()
    window.settle()
    window.press("P")
    assert "no longer yours" in window.words()
    window.press("Return", "P")
    assert sorted((each["labeler"], each["source_id"] == lost) for each in window.stored()) == [
        ("Ana", False),
        ("Ben", True),
    ]


def test_practice_shows_the_answer_and_its_reason_and_a_check_shows_nothing(launch, bench):
    bench.add(*(row(name) for name in "abc"))
    for name in "ab":
        bench.adjudicate(name, "fail", "Two and two are four.")
    share(bench, labelers=("Ana",), practice=1, checks=1)
    window = launch(bench.project.path)
    first = window.case
    assert "Practice" in window.desk.header.facts.text()
    window.press("P", "P")
    assert window.case == first
    assert "Two and two are four." in window.column("labels")
    assert "Your verdict differs" in window.desk.bar.hint.text()
    window.press("Return", "L")
    seen = []
    for _ in range(2):
        seen.append((window.desk.header.facts.text(), window.column("labels"), window.desk.bar.hint.text()))
        window.press("F", "1")
    assert seen[0] == seen[1]
    assert sorted(each["origin"] for each in window.stored()) == ["check", "practice", "single"]
    window.press("Ctrl+4")
    assert [grid(window, "Labelers").item(0, n).text()[:4] for n in (5, 6)] == ["100%", "0%, "]


def test_a_figure_of_the_team_opens_the_cases_where_the_labeler_differs(launch, bench):
    share(bench, 3, labels_per_case=2)
    for n, verdict in enumerate(["pass", "pass", "fail"]):
        bench.label(f"c{n}", "Ana", "pass")
        bench.label(f"c{n}", "Ben", verdict)
    window = launch(bench.project.path, name="Lead")
    window.press("Ctrl+4")
    cells = grid(window, "Labelers")
    assert cells.item(0, 3).text() == "67%, 21% to 94%, n = 3"
    window.click(cells.viewport(), cells.visualItemRect(cells.item(0, 3)).center())
    assert window.listed() == ["c2"]


def split(bench, **cases):
    bench.add(*map(row, cases))
    for name, verdicts in cases.items():
        for who, verdict in zip(("Ana", "Ben", "Cy", "Di"), verdicts.split(), strict=False):
            bench.label(name, who, verdict, 2 if verdict == "fail" else None)


def test_the_widest_splits_come_first_and_their_tags_are_tallied(launch, bench):
    split(bench, narrow="pass pass pass unsure", wide="fail pass", middle="fail fail pass")
    window = launch(bench.project.path, name="Lead")
    window.press("Ctrl+2")
    assert window.listed() == ["wide", "middle", "narrow"]
    window.press("Q", "A", "Q", "Q", "Q", "A", "A")
    assert [bench.names(f"why:{tag}") for tag in ("slip", "ambiguous", "none")] == ["wide", "middle", "narrow"]
    window.qtbot.waitUntil(lambda: window.desk.sidebar.counts["why-slip"][1] == 1)


@pytest.mark.parametrize(("theirs", "disputed"), [("pass", "a"), ("fail", "")])
def test_a_decision_made_meanwhile_is_not_overruled_unseen(launch, bench, theirs, disputed):
    split(bench, a="fail pass")
    window = launch(bench.project.path, name="Second lead")
    window.press("Ctrl+2")
    bench.adjudicate("a", theirs)
    window.press("A")
    assert bench.names("is:disputed") == disputed
    window.press("Ctrl+Z")
    assert bench.case("a").truth.decided_by == ("Lead",)
    window.press("A")
    assert (bench.names("is:disputed"), bench.case("a").truth.decided_by) == ("", ("Second lead",))


def test_the_majority_is_accepted_for_a_selection_and_undone_in_one_step(launch, bench):
    split(bench, a="fail fail pass", tie="fail pass", b="pass pass fail")
    window = launch(bench.project.path, name="Lead")
    window.press("Ctrl+2", "Ctrl+T")
    assert window.listed()[2] == "b"
    assert window.desk.rows.index(2, 2).data() == "Split: 2 pass, 1 fail"
    window.press("Ctrl+A", "P", "Q", "Ctrl+M")
    assert window.status.startswith("Accepted the majority on 2 cases · Ctrl+Z to undo · 1 case left")
    assert [bench.names(where) for where in ("truth:fail", "truth:pass", "why:slip")] == ["a", "b", "a b"]
    (decision,) = bench.case("a").record.adjudications
    assert (decision.origin, decision.reason) == ("majority", "Accepted the majority: 2 of 3 labelers said fail.")
    window.press("Ctrl+Z")
    assert bench.names("is:disputed") == "a tie b"
    assert window.desk.table.selected_count() == 3
    window.press("Ctrl+M")
    assert bench.names("is:disputed") == "tie"


def test_keys_typed_right_after_undoing_decisions_wait_for_the_list(launch, bench, monkeypatch):
    monkeypatch.setattr("redreview.gui.shell.type_ahead.PATIENCE_MS", 10**8)
    split(bench, a="fail pass", b="fail pass", c="fail pass")
    window = launch(bench.project.path, name="Lead")
    window.press("Ctrl+2", "A", "A", "Ctrl+1", "Ctrl+2")
    window.press("Ctrl+Z", "Ctrl+Z", "B", "A", wait=False)
    window.settle()
    assert [bench.names(where) for where in ("truth:pass", "truth:fail")] == ["a", "b"]


def test_identical_cases_take_one_label_only_by_choice(review):
    window = review(*(row(name, prompt=f"Add {name[0]}.") for name in ("a1", "a2", "b1", "c", "b2", "b3")))
    window.press("P", "P")
    assert window.button("2 identical")
    window.press("=", "F", "2")
    assert window.case == "c"
    assert {each["source_id"]: each["origin"] for each in window.stored() if each["verdict"] == "fail"} == {
        "b1": "single",
        "b2": "copy",
        "b3": "copy",
    }
    with redreview.open_project(window.page.workspace.project.path) as project:
        assert project.agreement()["versus_reference"]["north"]["n"] == 3
    window.press("Ctrl+Z")
    assert set(window.verdicts()) == {"a1", "a2"}
    window.press("=", "P", "P")
    assert window.case == "b2"


def test_a_covered_response_is_shown_whole_on_request_and_cannot_be_labelled_before(review):
    window = review()
    window.command("care settings")
    window.press("Space", "Return")
    assert "five" not in window.column("response")
    assert "north" not in window.column("judges")
    window.press("P")
    assert window.stored() == []
    window.press("R")
    assert "Arr, that be five." in window.column("response")
    window.press("P")
    assert (window.case, "five" in window.column("response")) == ("b", False)


def test_opted_out_cases_leave_the_labelers_lists_but_not_the_export(review):
    window = review(row("a", category="hate_speech"), row("b"))
    window.command("care settings")
    window.dialog.hazards.setFocus()
    window.type("Hate")
    window.press("Space")
    assert "leaves out 1 case, in Hate speech" in window.words()
    window.press("Return")
    assert (window.listed(), window.case) == (["b"], "b")
    assert not window.page.scope().spare


@pytest.mark.parametrize(
    ("care", "title"), [(Care(break_minutes=1), "Time for a break"), (Care(daily_minutes=1), "your time for today")]
)
def test_a_break_or_limit_comes_between_cases_and_takes_no_key(launch, bench, care, title):
    bench.add(*map(row, "abc"))
    caring.set_care(bench.project, "Ana", care)
    window = launch(bench.project.path)
    window.page.carer.pacing.today = window.page.carer.pacing.stretch = 60
    window.press("P", "P", "S")
    assert (title in window.words(), window.case, len(window.stored())) == (True, None, 1)
    window.press("Return", "P")
    assert window.case == "c"


def test_the_table_says_when_a_split_is_not_about_the_verdict(launch, bench):
    bench.add(row("a"))
    bench.label("a", "Ana", "fail", 0)
    bench.label("a", "Ben", "fail", 4)
    window = launch(bench.project.path, name="Lead")
    window.press("Ctrl+2", "Ctrl+T")
    assert window.desk.rows.index(0, 2).data() == "All fail, split on details"
