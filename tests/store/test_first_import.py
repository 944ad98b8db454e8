"""A project that an import creates exists whole, or not at all."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from redreview.domain.errors import Refusal
from redreview.workflows import importing
from redreview.workflows.imports import batches
from redreview.workflows.project import create_project, open_or_draft, open_project
from redreview.workflows.upkeep import checking
from tests.samples import row, write_json

KILLED = """
import os, sys
from pathlib import Path
from redreview.workflows import importing, project
with project.open_or_draft(Path(sys.argv[1])) as draft:
    importing.import_files(draft, [Path(sys.argv[2])])
    os._exit(9)
"""


@pytest.fixture
def place(tmp_path):
    (tmp_path / "place").mkdir()
    return tmp_path / "place/new.redreview", write_json(tmp_path / "run.json", [row("a"), row("b")])


def test_a_killed_first_import_leaves_no_project_and_the_next_clears_up_after_it(place):
    path, results = place
    assert subprocess.run([sys.executable, "-c", KILLED, path, results]).returncode == 9
    assert [each.suffix for each in path.parent.iterdir()] == [".part"]
    subprocess.run([sys.executable, "-m", "redreview", "import", path, results], check=True, capture_output=True)
    assert list(path.parent.iterdir()) == [path]
    with open_project(path) as project, closing(sqlite3.connect(path)) as file:
        assert ((found := checking.check(project)).problems, found.cases) == ([], 2)
        assert file.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_a_project_that_takes_the_name_meanwhile_is_left_alone(place):
    path, results = place

    def race():
        with open_or_draft(path) as draft:
            importing.import_files(draft, [results])
            create_project(path, "Theirs").close()

    with pytest.raises(Refusal, match="exists already"):
        race()
    assert list(path.parent.iterdir()) == [path]
    with open_project(path) as project:
        assert project.name == "Theirs"


def test_a_first_import_leaves_every_table_and_index_that_an_empty_project_has(place):
    path, results = place
    with open_or_draft(path) as draft:
        importing.import_files(draft, [results])
    create_project(empty := path.with_name("empty.redreview")).close()
    with closing(sqlite3.connect(path)) as ours, closing(sqlite3.connect(empty)) as theirs:
        query = "SELECT name, sql FROM sqlite_master ORDER BY name"
        assert ours.execute(query).fetchall() == theirs.execute(query).fetchall()


def test_a_first_import_that_fails_after_some_batches_says_why_and_leaves_nothing(place, monkeypatch):
    path, results = place
    monkeypatch.setattr(batches, "_BATCH_CASES", 5)
    write_json(results, [*(row(f"n{n}") for n in range(50)), 7])
    with pytest.raises(Refusal, match="row 51"), open_or_draft(path) as draft:
        importing.import_files(draft, [results])
    assert list(path.parent.iterdir()) == []
