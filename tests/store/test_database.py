import json
import re
import sqlite3
import stat
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from hypothesis import given
from hypothesis import strategies as st

from redreview.domain.errors import Refusal
from redreview.store import database, tables
from redreview.store.bulk import on_server
from redreview.store.json_values import json_text, json_value
from redreview.store.migrations import configuration
from redreview.workflows import browsing, labelling
from redreview.workflows.project import create_project, open_project
from tests.damage import run_sql
from tests.samples import row
from tests.workflows.bench import Bench


def test_the_migrations_build_the_declared_tables_at_the_declared_format(bench):
    assert ScriptDirectory.from_config(configuration()).get_heads() == [tables.FORMAT]
    with bench.project.database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": not on_server(connection)})
        assert context.get_current_revision() == tables.FORMAT
        assert compare_metadata(context, tables.metadata) == []


def test_a_project_and_its_log_are_readable_by_their_owner_only(tmp_path):
    create_project(tmp_path / "work.redreview").close()
    with Bench(tmp_path, tmp_path / "work.redreview") as bench:
        bench.add(row("a"))
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("*.redreview*")}
    assert modes == dict.fromkeys(["work.redreview", "work.redreview-wal", "work.redreview-shm"], 0o600)


def newer(path):
    run_sql(path, "UPDATE alembic_version SET version_num = '9999'")


def foreign(path):
    path.unlink()
    run_sql(path, "CREATE TABLE recipes (name)")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (newer, "newer release"),
        (foreign, "not a redreview project"),
        (lambda path: path.write_bytes(b"shopping list\n" * 100), "not a redreview project"),
        (lambda path: path.write_bytes(b""), "not a redreview project"),
        (lambda path: path.write_bytes(path.read_bytes()[:8192]), "is damaged"),
        (lambda path: run_sql(path, "DROP TABLE alembic_version"), "is damaged"),
        (lambda path: run_sql(path, "DELETE FROM alembic_version"), "is damaged"),
    ],
    ids=["newer", "foreign", "junk", "empty", "cut off", "no format table", "no format"],
)
def test_a_file_that_cannot_be_used_is_refused_untouched(demo, spoil, message):
    spoil(demo)
    before = {path: path.read_bytes() for path in demo.parent.iterdir()}
    with pytest.raises(Refusal, match=message):
        open_project(demo)
    assert {path: path.read_bytes() for path in demo.parent.iterdir()} == before


def test_creating_a_project_never_overwrites_a_file(demo):
    before = demo.read_bytes()
    with pytest.raises(Refusal, match="exists already"):
        create_project(demo)
    assert (list(demo.parent.iterdir()), demo.read_bytes()) == ([demo], before)


def test_a_path_with_uri_characters_names_that_very_file(tmp_path):
    path = tmp_path / "50% é?mode=ro#1.redreview"
    create_project(path, "Odd").close()
    with open_project(path) as project:
        assert project.name == "Odd"
    assert list(tmp_path.iterdir()) == [path]


def test_a_locked_project_can_be_read_and_says_why_it_cannot_be_written(demo, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0)
    with open_project(demo) as project, closing(sqlite3.connect(demo, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert browsing.overview(project).datasets[0].name == "demo"
        with pytest.raises(Refusal, match=re.escape(f"{demo} is locked by another program")):
            labelling.save_label(project, labelling.Sitting("Ana"), 1, {"verdict": "pass"})
        other.execute("ROLLBACK")
        assert len(labelling.save_label(project, labelling.Sitting("Ana"), 1, {"verdict": "pass"}).steps) == 1


def test_a_full_disk_is_named_and_the_import_leaves_nothing(file_bench):
    bench = file_bench
    before = bench.dump()
    bench.project.database.pragma("max_page_count = 1")  # SQLite raises it to the present size.
    with pytest.raises(Refusal, match="disk is full"):
        bench.add(row("a", target_response="five " * 20_000))
    assert bench.dump() == before


@given(st.none() | st.integers() | st.text(st.characters(exclude_categories=()) | st.sampled_from('"\\\x00\udc00')))
def test_a_stored_value_is_read_as_json_reads_it(value):
    for text in (json_text(value), json_text({"key": value}), json.dumps(value)):
        assert json_value(text) == json.loads(text)
