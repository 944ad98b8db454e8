"""What can go wrong with a server, and what is said then."""

from dataclasses import replace
from random import Random

import pytest

from redreview.domain.errors import Disconnected, NoProject, PasswordNeeded, Refusal, Unavailable
from redreview.store import database, server_database, sweeping, tables
from redreview.workflows import access, browsing
from redreview.workflows.progress import Progress
from redreview.workflows.project import create_project, open_or_create, open_project
from tests.relay import Relay
from tests.samples import row, write_json


def test_a_server_that_is_down_is_named_and_one_that_restarted_is_not_noticed(server_bench, postgres):
    server_bench.add(row("a"))
    postgres.stop()
    with pytest.raises(Disconnected, match=f"Cannot reach {server_bench.project.path}: Connection refused"):
        open_project(server_bench.project.path)
    postgres.start()
    server_bench.label("a", "Ana", "pass")
    postgres.stop(crash=True)
    postgres.start()
    assert server_bench.case("a").truth.verdict == "pass"


def test_a_missing_database_role_project_or_right_is_named(postgres):
    empty, full = postgres.empty(), postgres.project()
    for attempt, server, kind, cause in [
        (open_project, replace(empty, database="nope"), Refusal, 'no database "nope".*createdb --owner lead nope'),
        (open_project, empty, NoProject, "no project at .* yet"),
        (open_project, postgres.as_new_role(full), Refusal, "may not read .*can grant"),
        (open_project, replace(full, user="nobody"), Refusal, "Cannot sign in .*nobody"),
        (create_project, postgres.as_new_role(empty), Refusal, "may not create a project"),
        (create_project, full, Refusal, "exists already"),
        (create_project, postgres.empty("ENCODING LATIN1 LOCALE 'C' TEMPLATE template0"), Refusal, "encoded in LATIN1"),
    ]:
        with pytest.raises(kind, match=cause):
            attempt(server)


def test_a_database_that_cannot_be_used_is_refused_untouched(postgres):
    other, server = postgres.empty(), postgres.project()
    postgres.run("CREATE TABLE public.recipes (name text)", other.database)
    for attempt in (open_project, create_project):
        with pytest.raises(Refusal, match=r"holds other tables, such as public\.recipes"):
            attempt(other)
    assert postgres.run("SELECT to_regnamespace('redreview')", other.database) == [(None,)]
    for statement, cause in [
        ("UPDATE alembic_version SET version_num = '9999'", "newer release"),
        ("DELETE FROM alembic_version", "is damaged"),
        ("DROP TABLE alembic_version", "is damaged"),
    ]:
        postgres.run(statement, server.database)
        with pytest.raises(Refusal, match=cause):
            open_project(server)


def test_a_project_made_for_work_that_fails_is_removed(postgres):
    server = postgres.empty()
    with pytest.raises(KeyboardInterrupt), open_or_create(server):
        raise KeyboardInterrupt
    with pytest.raises(NoProject):
        open_project(server)


def test_the_password_comes_from_the_keyring_or_from_libpq(server_bench, postgres, keyring, monkeypatch):
    guest = postgres.as_new_role(server_bench.project.path, "sesame")
    access.grant(server_bench.project, [guest.user], "labeler")
    with pytest.raises(PasswordNeeded, match=r"needs a password .* redreview password set"):
        open_project(guest)
    access.keep_password(replace(guest, password="barley"))
    with pytest.raises(PasswordNeeded, match="refused the password") as refused:
        open_project(guest)
    assert "barley" not in str(refused.value)
    monkeypatch.setenv("PGPASSWORD", "sesame")
    open_project(guest).close()
    monkeypatch.setenv("PGPASSWORD", "for another server")
    access.keep_password(replace(guest, password="sesame"))
    open_project(guest).close()


def test_an_id_too_long_for_an_index_is_refused(server_bench):
    with pytest.raises(Refusal, match="ids of up to 2,600 bytes"):
        server_bench.add(row("a"), row(Random(0).randbytes(3000).hex()))
    assert server_bench.status()["cases"] == 0


def test_the_planner_is_told_of_many_new_rows_at_once(server_bench, postgres, monkeypatch):
    monkeypatch.setattr(server_database, "_LONG_SECONDS", 0)
    with server_bench.project.database.writing() as connection:
        connection.execute(tables.settings.insert(), [{"key": str(n), "value": "x" * 500} for n in range(200)])
    known = "SELECT reltuples FROM pg_class WHERE relname = 'settings'"
    assert postgres.run(known, server_bench.project.path.database) == [(201,)]


def test_a_long_change_elsewhere_is_named(server_bench, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0)
    with open_project(server_bench.project.path) as other, server_bench.project.database.writing():
        assert browsing.overview(other).datasets == []
        with pytest.raises(Unavailable, match="busy with someone's long change"):
            browsing.remember(other, "Ana")


def test_an_import_that_loses_its_lock_in_a_restart_goes_no_further(server_bench, postgres):
    class Restart(Progress):
        def report(self, done, total):
            if done > 0.6 * total and not self.finished:
                self.finish()
                postgres.stop()
                postgres.start()

    before = server_bench.dump()
    with pytest.raises(Disconnected):
        server_bench.read(
            write_json(server_bench.folder / "long.json", [row(f"n{n}") for n in range(700)]), progress=Restart()
        )
    assert server_bench.status()["cases"] == 0
    with sweeping.sole_import(server_bench.project.database):
        assert server_bench.dump() == before


def test_a_watched_server_that_falls_silent_is_given_up_on_until_it_answers(server_bench, monkeypatch):
    with Relay(server_bench.project.path) as relay, open_project(relay.server) as project:
        project.database.changed_elsewhere()
        relay.silent = True
        with monkeypatch.context() as hurry:
            hurry.setattr(server_database, "SILENT_SECONDS", 0.1)
            with pytest.raises(Disconnected):
                project.database.changed_elsewhere()
        with pytest.raises(Disconnected):
            browsing.overview(project)
        relay.silent = False
        assert project.database.changed_elsewhere()
        assert browsing.overview(project).datasets == []
