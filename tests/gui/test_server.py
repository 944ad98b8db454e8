"""The window on a PostgreSQL server that comes and goes, and two windows on one project."""

from dataclasses import replace

import pytest
from PySide6.QtWidgets import QFileDialog

from redreview.domain.assignment import Plan
from redreview.domain.errors import Disconnected
from redreview.gui import workspace
from redreview.gui.shell.rights import FOR_LEADS
from redreview.store import database, server_database
from redreview.workflows import access, assigning, leasing, link
from redreview.workflows.outbox import Outbox
from redreview.workflows.project import open_project
from tests.relay import Relay
from tests.samples import row


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(link, "POLL_SECONDS", 0.1)
    monkeypatch.setattr(workspace, "NEWS_MS", 50)


@pytest.fixture
def team(server_bench):
    server_bench.add(*(row(name) for name in "abcd"))
    return server_bench


def until(driver, condition):
    driver.qtbot.waitUntil(lambda: bool(condition()), timeout=20_000)


def ready(driver):
    """Once the cases ahead have been read."""
    until(driver, lambda: len(driver.page.workspace.cases.ids) >= len(driver.desk.walk.listing.pks) > 0)
    driver.settle()
    return driver


def away(driver):
    strip = driver.window.away
    return f"{strip.title.text()} {strip.message.text()}" if strip.isVisible() else ""


def labels(bench):
    return [(record.name, label.verdict) for record in bench.records() for label in record.labels]


def test_two_windows_on_one_project_see_each_others_work(launch, new_bench, tmp_path):
    bench = new_bench(tmp_path)
    bench.add(row("a"), row("b"))
    ben = launch(bench.project.path, "Ben")
    ben.press("P", "K")
    ana = launch(bench.project.path, "Ana")
    ana.press("F", "2")
    until(ben, lambda: ben.desk.walk.case.others)
    assert (ben.case, ben.desk.walk.case.truth.needs_adjudication) == ("a", True)
    bench.add(row("c"))
    for driver in (ana, ben):
        until(driver, lambda driver=driver: len(driver.desk.walk.listing.pks) == 3)
    assert (ana.case, ben.case, labels(bench)) == ("b", "a", [("a", "pass"), ("a", "fail")])


def test_labels_given_while_the_server_is_down_are_kept_and_sent_once(launch, team, postgres):
    ana, outbox = ready(launch(team.project.path)), Outbox(team.project.path)
    postgres.stop(crash=True)
    ana.press("P", "F", "2", wait=False)
    until(ana, lambda: "No connection" in away(ana) and "2 labels are kept on this computer" in away(ana))
    assert (ana.case, ana.status, outbox.labels_left()) == (
        "c",
        f"Kept on this computer, not sent yet: {ana.page.workspace.under_way[-1].what}",
        2,
    )
    ana.press("Ctrl+Z", wait=False)
    assert ana.status.startswith("Undo needs the server")
    ana.press("K", wait=False)  # It would show without the label that it has just been given.
    assert ana.case is None

    postgres.start()
    ana.settle()
    assert (away(ana), ana.case, outbox.left()) == ("", "b", [])
    assert "has the 2 labels that had to wait" in ana.banner
    assert labels(team) == [("a", "pass"), ("b", "fail")]
    ana.press("Ctrl+Z")
    assert team.names("is:labelled") == "a"


def test_kept_labels_and_skips_outlast_the_window(launch, team, postgres):
    ana = ready(launch(team.project.path))
    postgres.stop()
    until(ana, lambda: away(ana))
    ana.press("P", "S", "P", wait=False)
    assert not ana.window.close()
    assert "2 labels have not reached the server yet" in ana.words()
    ana.dialog.button.click()
    assert not ana.window.isVisible()
    with pytest.raises(Disconnected, match="2 labels are kept on this computer"):
        launch(team.project.path)

    postgres.start()
    again = launch(team.project.path)
    assert "Sent 2 labels that this computer had kept" in again.banner
    assert (labels(team), team.names("is:skipped", labeler="Ana")) == ([("a", "pass"), ("c", "pass")], "b")


def test_a_label_whose_commit_went_unanswered_is_saved_once(launch, team):
    with Relay(team.project.path) as relay:
        ana = ready(launch(relay.server))
        ana.press("P")
        relay.lose_commit_after = b"INSERT INTO labels"
        ana.press("P")
        assert (relay.lose_commit_after, len(labels(team)), ana.status[:7]) == (None, 2, "Saved b")
        ana.press("Ctrl+Z")  # It must not take back some earlier label instead.
        assert (ana.status, len(labels(team))) == ("Nothing to undo", 2)
        ana.window.close()


def test_the_window_goes_on_when_the_network_falls_silent(launch, team, monkeypatch):
    monkeypatch.setattr(leasing, "HAND", 3)
    assigning.create_queue(team.project, "Pool", Plan(("Ana",), pooled=True))
    with Relay(team.project.path) as relay:
        ana = ready(launch(relay.server))
        with monkeypatch.context() as hurry:
            hurry.setattr(server_database, "SILENT_SECONDS", 0.5)
            ana.qtbot.wait(200)  # For a question to the server under the new deadline.
            relay.silent = True
            ana.press("P", "P", "P", wait=False)
            until(ana, lambda: "3 labels are kept" in away(ana))
        assert (ana.case, labels(team)) == (None, [])
        relay.silent = False
        until(ana, lambda: ana.case)
        ana.press("P")
        assert labels(team) == [(name, "pass") for name in "abcd"]
        ana.window.close()


def test_a_label_waits_for_someones_long_change(launch, team, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0)
    ana = ready(launch(team.project.path))
    with team.project.database.writing():
        ana.press("P", wait=False)
        until(ana, lambda: "The server is busy" in away(ana))
    ana.settle()
    assert (away(ana), labels(team)) == ("", [("a", "pass")])


def test_a_label_that_the_server_refuses_is_not_shown_as_saved(launch, team, postgres):
    member = postgres.as_new_role(team.project.path)
    access.grant(team.project, [member.user], "labeler")
    ana = ready(launch(member))
    postgres.run(f"REVOKE INSERT ON labels FROM {member.user}", member.database)
    ana.press("P")
    assert (ana.status[:9], "may not do this" in ana.banner, Outbox(member).labels_left()) == ("Not saved", True, 1)
    access.grant(team.project, [member.user], "labeler")
    ana.click(ana.button("Try again"))
    assert (labels(team), Outbox(member).left()) == ([("a", "pass")], [])


def test_the_window_asks_for_the_password_and_only_the_keyring_keeps_it(launch, team, postgres, keyring, tmp_path):
    guest = postgres.as_new_role(team.project.path, "sesame")
    access.grant(team.project, [guest.user], "labeler")
    ana = launch()
    ana.enter("Ctrl+Shift+O", str(guest).replace("@", ":barley@"))
    assert (ana.dialog.url.text(), "refused this password" in ana.words(), keyring) == (str(guest), True, {})
    ana.type("sesame")
    ana.press("Return")
    assert (ana.case, list(keyring.values())) == ("a", ["sesame"])
    ana.press("P", "Ctrl+W")
    assert str(guest) in ana.window.content.recent.item(0).text()
    ana.press("Return")
    assert ana.case == "b"
    ana.window.close()
    assert launch().case == "b"
    assert not any(b"sesame" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_without_a_keyring_a_password_lasts_for_the_sitting(launch, team, postgres):
    guest = postgres.as_new_role(team.project.path, "sesame")
    access.grant(team.project, [guest.user], "labeler")
    ana = launch(guest)
    ana.type("sesame")
    ana.press("Return")
    assert (ana.case, "was not kept. This machine has no keyring" in ana.banner) == ("a", True)


def test_a_label_outlasts_a_change_of_password(launch, team, postgres):
    guest = postgres.as_new_role(team.project.path, "sesame")
    access.grant(team.project, [guest.user], "labeler")
    ana = ready(launch(replace(guest, password="sesame")))
    postgres.run(f"ALTER ROLE {guest.user} PASSWORD 'barley'")
    postgres.stop()
    postgres.start()
    until(ana, lambda: "no longer takes your password" in away(ana))
    ana.press("P", wait=False)
    ana.button("Sign in…").click()
    ana.dialog.password.setText("barley")
    ana.dialog.button.click()
    until(ana, lambda: "1 label has not reached the server" in ana.words())
    ana.dialog.button.click()
    ana.settle()
    assert (away(ana), ana.case, labels(team)) == ("", "b", [("a", "pass")])


def test_a_label_that_cannot_be_kept_on_disk_is_not_said_to_be(launch, team, postgres):
    ana, folder = ready(launch(team.project.path)), Outbox(team.project.path).folder
    folder.parent.mkdir(parents=True)
    folder.write_text("in the way")
    postgres.stop()
    ana.press("P", wait=False)
    until(ana, lambda: "1 change will be lost if you close this window. Cannot keep labels" in away(ana))
    assert ana.status.startswith("Not sent yet")
    postgres.start()
    ana.settle()
    assert labels(team) == [("a", "pass")]


def test_an_empty_database_is_offered_a_project(launch, postgres):
    ana = launch()
    ana.enter("Ctrl+Shift+O", str(server := postgres.empty()))
    ana.click(ana.button("Create an empty project there"))
    assert (ana.page.workspace.project.path, "no cases yet" in ana.words()) == (server, True)


def test_a_project_is_copied_to_a_server_and_back(review, postgres, tmp_path):
    ana, server = review(), postgres.empty()
    ana.press("P")
    ana.command("Copy to a server")
    ana.type(str(server))
    ana.press("Return")
    ana.click(ana.button("Open the copy"))
    assert ana.page.workspace.project.path == server
    ana.press("P")
    ana.command("Copy to a file")
    ana.window.findChild(QFileDialog).filesSelected.emit([str(tmp_path / "back")])
    ana.dialog.reject()
    ana.settle()
    assert "Copied 3 cases, 2 labels" in ana.banner
    open_project(tmp_path / "back.redreview").close()


def test_a_labelers_role_is_told_before_it_adjudicates(launch, team, postgres):
    member = postgres.as_new_role(team.project.path)
    access.grant(team.project, [member.user], "labeler")
    ana = ready(launch(member))
    ana.press("Ctrl+2")
    assert ("Only a lead can adjudicate" in ana.words(), ana.page.desk_shown) == (True, False)
    access.grant(team.project, [member.user], "lead")
    ana.press("Tab", "Tab", "Return")
    assert (ana.page.view, ana.page.desk_shown) == ("adjudicate", True)


def test_a_labelers_role_is_told_before_it_fills_in_a_leads_dialog(launch, team, postgres):
    member = postgres.as_new_role(team.project.path)
    access.grant(team.project, [member.user], "labeler")
    ana = ready(launch(member))
    assert {action.id for _, action in ana.window.table.listed()} >= FOR_LEADS
    ana.press("Ctrl+,")
    assert ("Only a lead can do that" in ana.banner, ana.dialog) == (True, None)
    access.grant(team.project, [member.user], "lead")
    ana.click(ana.button("Check again"))
    assert ana.dialog.windowTitle() == "Project settings"
