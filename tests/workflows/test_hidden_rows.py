"""What an import that was killed had written does not travel on unseen."""

import pytest

from redreview.domain.errors import Refusal
from redreview.store import staging, sweeping
from redreview.store.file_database import FileDatabase
from redreview.workflows.upkeep import backups, checking
from tests.samples import row
from tests.workflows.test_purges import holds_secret, leak, purge


def kill_an_import(bench, monkeypatch):
    bench.add(row("a"))
    with monkeypatch.context() as patched:
        patched.setattr(staging.Staging, "publish", lambda *_, **__: pytest.fail("Killed."))
        patched.setattr(sweeping, "sweep", lambda _: None)
        with pytest.raises(pytest.fail.Exception):
            bench.add(leak())


def test_a_backup_leaves_it_out(new_bench, tmp_path, monkeypatch):
    with new_bench(tmp_path / "ours") as bench:
        kill_an_import(bench, monkeypatch)
        made = backups.back_up(bench.project, tmp_path / "copy.redreview")
    assert (made.cases, holds_secret(made.path), checking.check_at(made.path).problems) == (1, False, [])


def test_a_backup_that_cannot_be_rid_of_it_is_not_kept(file_bench, tmp_path, monkeypatch):
    def full(_):
        raise Refusal("The disk is full.")

    kill_an_import(file_bench, monkeypatch)
    monkeypatch.setattr(FileDatabase, "compact", full)
    with pytest.raises(Refusal, match="full"):
        backups.back_up(file_bench.project, tmp_path / "copy.redreview")
    assert not list(tmp_path.glob("copy*"))


def test_a_purge_names_an_older_backup_that_has_it(file_bench, tmp_path, monkeypatch):
    kill_an_import(file_bench, monkeypatch)
    with monkeypatch.context() as patched:
        patched.setattr(sweeping, "sweep", lambda _: None)
        made = backups.back_up(file_bench.project, tmp_path / "copy.redreview")
    file_bench.add(leak())
    assert [(copy.place, copy.cases) for copy in purge(file_bench, "leak").copies] == [(str(made.path), 1)]


def test_a_check_tells_of_it_and_a_rebuild_erases_it(file_bench, monkeypatch):
    kill_an_import(file_bench, monkeypatch)
    found = checking.check(file_bench.project)
    assert (found.problems, "1 case that does not show" in found.notes[0]) == ([], True)
    assert "does not show" not in str(checking.check(file_bench.project, rebuild=True).notes)
    file_bench.project.database.tidy()
    assert not holds_secret(file_bench.project.path)
