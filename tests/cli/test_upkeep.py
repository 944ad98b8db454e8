"""`check`, `backup`, `backups` and `restore`."""

import json
from pathlib import Path

import redreview
from tests.damage import run_sql
from tests.samples import row, write_json


def test_a_project_is_checked_rebuilt_backed_up_lost_and_restored(run, ask, tmp_path):
    write_json(tmp_path / "run.json", [row("a")])
    ask("import work.redreview run.json")
    assert ask("check work.redreview")["ok"] is ask("backup work.redreview copy.redreview")["ok"] is True
    ask("label work.redreview a --as Ana --verdict pass")
    assert [each["kind"] for each in ask("backups work.redreview")] == ["labels", "copy"]

    run_sql("work.redreview", "DELETE FROM standings")
    code, out, err = run("check work.redreview --json")
    assert (code, json.loads(out)["ok"], "--rebuild" in err) == (1, False, True)
    assert ask("check work.redreview --rebuild")["rebuilt"] == 1

    Path("work.redreview").unlink()
    assert "Brought back 1 label." in run("restore work.redreview")[1]
    assert ask("status work.redreview")["labelled"] == 1
    assert "knows of no backup" in run("restore other.redreview")[2]


def test_the_python_api_does_the_same(demo, tmp_path):
    with redreview.open_project(demo) as project:
        before = project.check()
        assert (before["ok"], project.backup(tmp_path / "copy.redreview")["cases"]) == (True, before["cases"])
        assert [each["kind"] for each in project.backups()] == ["copy"]
    demo.unlink()
    assert redreview.Project.restore(demo)["cases"] == before["cases"]


def test_labels_from_python_reach_the_rolling_backup(tmp_path):
    with redreview.open_project(path := tmp_path / "work.redreview", create=True) as project:
        project.import_files(write_json(tmp_path / "run.json", [row("a"), row("b")]))
        project.backup(tmp_path / "copy.redreview")
        project.label("a", labeler="Ana", verdict="pass")
        assert "labels" in [each["kind"] for each in project.backups()]
        project.label("b", labeler="Ana", verdict="pass")  # So soon after, it waits for the closing.
    path.unlink()
    assert redreview.Project.restore(path)["labels_added"] == 2


def test_a_backup_into_a_folder_that_is_not_there_is_refused(run, ask, tmp_path):
    write_json(tmp_path / "run.json", [row("a")])
    ask("import work.redreview run.json")
    code, _, err = run("backup work.redreview later/")
    assert (code, "There is no folder later/" in err, Path("later").exists()) == (1, True, False)
    Path("later").mkdir()
    assert Path(ask("backup work.redreview later/")["path"]).parent.name == "later"
