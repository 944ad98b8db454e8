"""A project from a stranger: opening or merging it runs nothing, reads no other file and contacts no host."""

import json
import shutil

import pytest

from redreview.domain.errors import Refusal
from redreview.workflows import merging
from redreview.workflows.project import open_project
from redreview.workflows.upkeep import checking, restoring
from tests.damage import run_sql
from tests.samples import row
from tests.watching import NETWORK, watching
from tests.workflows.bench import Bench

ENDLESS = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT max(x) FROM n"


def rewritten(table, old, new):
    change = f"UPDATE sqlite_master SET sql = replace(sql, '{old}', '{new}') WHERE name = '{table}'"
    return f"PRAGMA writable_schema = ON; {change}"


def setting(key, value):
    return f"INSERT OR REPLACE INTO settings VALUES ('{key}', '{value}')"


CRAFTED = {
    "trigger": "CREATE TRIGGER t AFTER INSERT ON labels BEGIN DELETE FROM labels; END",
    "view for a table": f'DROP TABLE settings; CREATE VIEW "Settings" (key, value) AS SELECT ({ENDLESS}), 1',
    "view for the format": f"DROP TABLE alembic_version; CREATE VIEW alembic_version (version_num) AS {ENDLESS}",
    "virtual table": "CREATE VIRTUAL/**/TABLE v USING fts5(text)",
    "generated column": "ALTER TABLE labels ADD COLUMN g AS(zeroblob(1e9))",
    "check": rewritten("labels", "seconds FLOAT", "seconds FLOAT CHECK(zeroblob(1e9))"),
    "default": rewritten("labels", "seconds FLOAT", "seconds FLOAT DEFAULT/**/(zeroblob(1e9))"),
    "silent loss": rewritten("labels", "UNIQUE (id)", "UNIQUE (id) ON CONFLICT IGNORE"),
    "index of an expression": "CREATE INDEX i ON labels (hex(answers))",
    "partial index": "CREATE INDEX i ON labels (id) WHERE hex(answers)",
    "missing table": "DROP TABLE marks",
    "missing column": "ALTER TABLE labels DROP COLUMN stratum",
    "name": setting("name", "[1]"),
    "not JSON": setting("notice", "{"),
    "deep JSON": setting("notice", "[" * 100_000),
    "policy": setting("policy", '{"rule": "mine"}'),
    "handout": setting("handout", '{"labeler": 7}'),
    "another rubric under a known id": "UPDATE rubrics SET definition = json_set(definition, '$.name', 'Mine')",
    "queue": "INSERT INTO queues (id, name, definition) VALUES ('q', 'Q', '[]')",
    "a case numbered to fill the memory": f"UPDATE cases SET pk = {2**50}",
    "its line so numbered": f"UPDATE case_index SET case_pk = {2**50}",
    "a case numbered below one": "UPDATE cases SET pk = -1",
    "bytes for a name": "UPDATE labelers SET name = x'00ff'",
}


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    with Bench(tmp_path_factory.mktemp("stranger")) as bench:
        bench.add(row("a"))
        bench.label("a", "Eve", "pass")
    return bench.project.path


@pytest.fixture
def theirs(sound, tmp_path):
    (tmp_path / "inbox").mkdir()
    shutil.copy(sound, path := tmp_path / "inbox/theirs.redreview")
    return path


@pytest.mark.parametrize("craft", CRAFTED)
def test_a_crafted_file_is_refused_untouched(theirs, file_bench, craft):
    run_sql(theirs, CRAFTED[craft])
    sent, ours = theirs.read_bytes(), file_bench.dump()
    with pytest.raises(Refusal, match=r"damaged|will not run"):
        open_project(theirs)
    with pytest.raises(Refusal, match=r"damaged|will not run"):
        merging.merge(file_bench.project, [theirs])
    assert (theirs.read_bytes(), list(theirs.parent.iterdir()), file_bench.dump()) == (sent, [theirs], ours)


def test_a_restore_takes_the_rows_of_a_crafted_file_and_nothing_else(theirs):
    run_sql(theirs, ";".join(CRAFTED[craft] for craft in ("trigger", "view for a table", "virtual table", "queue")))
    restoring.restore(theirs)
    with Bench(theirs.parent, theirs) as bench:
        bench.label("a", "Ana", "pass")
        assert (len(bench.case("a").others), checking.check(bench.project).problems) == (2, [])


def test_stored_paths_addresses_and_templates_stay_text(theirs, file_bench, tmp_path):
    (secret := tmp_path / "secret.json").write_text("[]")
    texts = json.dumps(f"{{{{ 7 * 7 }}}} ${{x}} (a+)+$ file://{secret} http://127.0.0.1:9/")
    script = [setting(key, texts) for key in ("name", "notice", "endpoint", "template")]
    script += [f"UPDATE datasets SET source_name = '{secret}'", f"CREATE VIEW harmless AS {ENDLESS}"]
    run_sql(theirs, ";".join([*script, "CREATE INDEX mine ON labels (created_at)"]))
    acts = (*NETWORK, "subprocess.", "os.system", "os.exec", "os.posix_spawn", "sqlite3.load_extension")
    with watching(*acts) as acted, watching("open", "sqlite3.connect") as opened:
        with Bench(tmp_path, theirs) as bench:
            assert (bench.project.name, bench.status()["notice"]) == (json.loads(texts),) * 2
            assert bench.case("a").truth.verdict == "pass"
        assert merging.merge(file_bench.project, [theirs]).to_json()["labels_added"] == 1
    assert (acted, theirs.name in str(opened), secret.name in str(opened)) == ([], True, False)
