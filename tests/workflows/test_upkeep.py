"""Checking, backing up and restoring."""

import shutil
from datetime import timedelta

import pytest

from redreview.domain.errors import Cancelled, Refusal
from redreview.domain.truth import Policy
from redreview.store import label_backup, tables
from redreview.store.label_backup import LabelBackup
from redreview.workflows import datasets, merging
from redreview.workflows.progress import Progress
from redreview.workflows.project import read_policy, set_policy
from redreview.workflows.purges import purging
from redreview.workflows.upkeep import backups, checking, restoring, rolling
from redreview.workflows.votes import voting
from tests.damage import overwrite, run_sql
from tests.samples import row
from tests.workflows.bench import Bench


def fill(bench):
    bench.add(row("a"), row("b", prompt="Same"), row("c", prompt="Same", target_model="other"))
    bench.label("a", "Ana", "fail", 2, "Five is wrong.")
    bench.label("a", "Ben", "pass")
    bench.adjudicate("a", "fail")
    voting.vote_by_name(bench.project, "Ana", "b", "c", "left")
    return bench


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    with fill(Bench(tmp_path_factory.mktemp("filled"))) as bench:
        return bench.project.path


@pytest.fixture
def work(filled, tmp_path):
    with Bench(tmp_path, shutil.copy(filled, tmp_path / "work.redreview")) as bench:
        yield bench


def answers(bench):
    """Every label, adjudication and vote, and the ground truth that follows."""
    policy = read_policy(bench.project)
    rows = [(r.id, r.labels, r.adjudications, r.truth(policy)) for r in bench.records()]
    return sorted(rows), voting.list_votes(bench.project, voting.Scope()), bench.status()["ground_truth"]


def backed_up(bench):
    return [LabelBackup(path).count() for path in rolling.files_of(bench.project.path)]


def test_a_backup_is_one_moment_of_a_live_project_and_check_and_restore_work_on_both_databases(bench):
    fill(bench)
    before, out = answers(bench), bench.folder / "copy.redreview"

    class Meanwhile(Progress):
        def report(self, done, total):
            if not bench.case("b").others:
                bench.label("b", "Cy", "pass")

    assert backups.back_up(bench.project, out, Meanwhile()).to_json()["labels"] == 2
    with Bench(bench.folder, out) as copy:
        assert (answers(copy), checking.check(copy.project).problems) == (before, [])
    with pytest.raises(Refusal, match="exists already"):
        backups.back_up(bench.project, out)

    whole = answers(bench)
    rolling.catch_up(bench.project)
    with bench.project.database.writing() as connection:
        for table in (tables.labels, tables.adjudications, tables.votes):
            connection.execute(table.delete())
    assert checking.check(bench.project).remedy == "rebuild"
    restored = restoring.restore(bench.project.path)
    assert (restored.labels_added, restored.adjudications_added, restored.votes_added) == (3, 1, 1)
    assert (answers(bench), checking.check(bench.project).problems) == (whole, [])
    assert {backup.kind for backup in backups.known(bench.project.path)} == {"copy", "labels"}


@pytest.mark.parametrize(
    "spoil",
    [
        "UPDATE case_index SET truth_verdict = 'pass'",
        "UPDATE case_index SET flagged = 0",
        "DELETE FROM case_index WHERE case_pk = 2",
        "UPDATE case_texts SET folded = ''",
        "UPDATE standings SET harm = 4",
        "UPDATE standings SET counted_answers = '{'",
        "UPDATE standings SET case_pk = 3",
    ],
)
def test_wrong_derived_data_is_found_and_rebuilt(work, spoil):
    before = work.dump()
    run_sql(work.project.path, spoil)
    assert [problem.code for problem in checking.check(work.project).problems] == ["derived"]
    assert checking.check(work.project, rebuild=True).to_json()["ok"]
    assert work.dump() == before


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        ("DELETE FROM labelers WHERE name = 'Ben'", "links"),
        ("UPDATE cases SET content = replace(content, 'five', 'four') WHERE pk = 2", "unreadable"),
        ("UPDATE labels SET answers = '[]' WHERE pk = 1", "unreadable"),
        ("UPDATE votes SET replaces = '7'", "unreadable"),
    ],
)
def test_lost_or_altered_rows_are_found_and_restored(work, spoil, code):
    before, path = answers(work), work.project.path
    backups.back_up(work.project, work.folder)
    run_sql(path, spoil)
    found = checking.check(work.project, rebuild=True)
    assert (found.problems[0].code, found.remedy, found.rebuilt) == (code, "restore", 0)
    with pytest.raises(Refusal, match="open in another window"):
        restoring.restore(path)
    work.project.close()
    restoring.restore(path)
    assert (answers(work), checking.check(work.project).problems) == (before, [])


@pytest.mark.parametrize("table", ["labels", "labelers", "imports", "datasets", "sources", "cases", None])
def test_a_damaged_file_is_rebuilt_with_every_label_and_set_aside(work, table):
    path = work.project.path
    if table in ("cases", None):  # Only these take the cases with them.
        backups.back_up(work.project, work.folder)
    work.label("b", "Cy", "pass")
    rolling.catch_up(work.project)
    if table in ("imports", "datasets", "sources"):
        work.label("c", "Cy", "pass")  # Newer than any backup.
    before = answers(work)
    work.project.close()
    overwrite(path, table)
    damaged = path.read_bytes()
    assert checking.check_at(path).remedy == "restore"
    assert restoring.restore(path).set_aside.read_bytes() == damaged
    assert (answers(work), checking.check(work.project).problems) == (before, [])


def test_after_a_crash_the_labels_in_the_log_of_a_damaged_file_are_restored(work):
    work.label("b", "Cy", "pass")
    for suffix in ("", "-wal", "-shm"):
        shutil.copy(f"{work.project.path}{suffix}", work.folder / f"crashed.redreview{suffix}")
    overwrite(path := work.folder / "crashed.redreview", holding=b"run1.json")
    restoring.restore(path)
    with Bench(work.folder, path) as restored:
        assert answers(restored) == answers(work)


def test_a_server_project_that_is_gone_comes_back_from_a_whole_backup(work, postgres):
    backups.back_up(work.project, copy := work.folder / "copy.redreview")
    restoring.restore(server := postgres.empty(), copy)
    with Bench(work.folder, server) as restored:
        assert answers(restored) == answers(work)
    postgres.drop(server)


def test_the_rows_around_a_lost_page_are_kept(file_bench):
    file_bench.add(*(row(f"n{n}", target_response=f"Answer {n}." * 400) for n in range(12)))
    file_bench.project.close()
    overwrite(file_bench.project.path, holding=b"Answer 5.")
    restored = restoring.restore(file_bench.project.path)
    names = file_bench.names().split()
    assert ("n5" in names, names[0], names[-1], restored.cases) == (False, "n0", "n11", len(names))
    assert len(names) >= 8  # No more than four share a page.


def test_a_project_that_is_gone_gets_its_labels_back_once_its_cases_are_imported(work, filled):
    set_policy(work.project, Policy("majority", 2))
    before, path = answers(work), work.project.path
    rolling.catch_up(work.project)
    work.project.discard()
    assert rolling.projects() == [path]
    first = restoring.restore(path)
    assert (first.waiting, first.sources, read_policy(work.project).rule) == (4, ["run1.json"], "majority")
    rolling.catch_up(work.project)
    work.read(filled.with_name("run1.json"))
    assert (restoring.restore(path).waiting, answers(work)) == (0, before)
    assert restoring.restore(path).sentences()[0].startswith("Nothing is missing")


def test_a_lost_project_that_is_imported_again_is_purged_again(work, filled):
    rolling.catch_up(work.project)
    purging.purge(work.project, purging.preview(work.project, [work.pk("a")], Progress()), (), Progress())
    work.project.discard()
    restoring.restore(path := work.project.path)
    work.read(filled.with_name("run1.json"))
    assert restoring.restore(path).notes == ["Purged 1 case again."]
    assert [text in path.read_bytes() for text in (b"2 + 2? (a)", b"Same")] == [False, True]


def test_verdicts_and_votes_on_purged_cases_are_restored_without_their_text(work):
    backups.back_up(work.project, work.folder)
    work.label("b", "Cy", "fail", 1, "Cy quotes it.")
    work.adjudicate("b", "fail", "The lead quotes it.")
    voting.vote_by_name(work.project, "Cy", "b", "c", "right")
    rolling.catch_up(work.project)
    (kept,), path = rolling.files_of(work.project.path), work.project.path
    unerased = kept.read_bytes()
    purging.purge(work.project, purging.preview(work.project, [work.pk("b")], Progress()), (), Progress())
    before = answers(work)
    assert b"quotes it" not in kept.read_bytes()
    for backup in (kept.read_bytes(), unerased):  # As when the purge was made on another computer.
        work.project.discard()
        kept.write_bytes(backup)
        restoring.restore(path)
        assert (b"quotes it" in path.read_bytes(), answers(work)) == (False, before)


def test_a_label_given_after_going_back_to_an_old_copy_stays_beside_the_restored_one(work, filled):
    work.label("b", "Ana", "pass")
    rolling.catch_up(work.project)
    work.project.close()
    shutil.copy(filled, work.project.path)
    work.label("b", "Ana", "fail", 3)
    rolling.catch_up(work.project)
    assert (backed_up(work), restoring.restore(work.project.path).labels_added) == ([5, 5], 1)
    assert [label.verdict for label in work.case("b", "Ana").mine] == ["fail", "pass"]


def test_a_cancelled_or_mistaken_restore_changes_nothing(work):
    (notes := work.folder / "notes.txt").write_text("Mine")
    with pytest.raises(Refusal, match="not a redreview project"):
        restoring.restore(notes, work.project.path)
    work.project.close()
    overwrite(work.project.path, "settings")
    before = {path: path.read_bytes() for path in work.folder.iterdir()}
    (progress := Progress()).cancel()
    with pytest.raises(Cancelled):
        restoring.restore(work.project.path, progress=progress)
    assert {path: path.read_bytes() for path in work.folder.iterdir()} == before


def test_the_rolling_backup_takes_pages_and_waits_for_a_merge_to_be_published(work, filled, monkeypatch):
    monkeypatch.setattr(label_backup, "PAGE", 1)
    assert (rolling.add_page(work.project), backed_up(work)) == (True, [3])
    with Bench(work.folder, shutil.copy(filled, work.folder / "other.redreview")) as other:
        other.label("b", "Ben", "pass")
    publish = merging.staging.Staging.add_work

    def staged(*arguments):
        publish(*arguments)
        work.label("c", "Ana", "pass")  # Its pk is past the hidden row's.
        rolling.catch_up(work.project)
        assert backed_up(work) == [5]

    monkeypatch.setattr(merging.staging.Staging, "add_work", staged)
    merging.merge(work.project, [other.project.path])
    rolling.catch_up(work.project)
    assert backed_up(work) == [6]


def test_rolling_backups_are_bounded_renewed_when_damaged_and_outlast_a_removed_dataset(work, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(rolling, "LIFE", timedelta(0))
        for _ in range(rolling.KEPT + 2):
            rolling.add_page(work.project)
    assert backed_up(work) == [4] * rolling.KEPT
    overwrite(spoilt := rolling.files_of(work.project.path)[0])
    rolling.add_page(work.project)
    assert rolling.files_of(work.project.path).index(spoilt) == 1
    datasets.remove(work.project, "run1", with_labels=True)
    rolling.add_page(work.project)
    restored = restoring.restore(work.project.path)
    assert (restored.waiting, restored.notes[0].startswith(f"The backup {spoilt} is damaged")) == (4, True)


def test_a_rolling_backup_holds_no_case_text_and_no_restore_undoes_a_purge(work):
    backups.back_up(work.project, work.folder)
    rolling.catch_up(work.project)
    (kept,), path = rolling.files_of(work.project.path), work.project.path
    assert [text in kept.read_bytes() for text in (b"pirate", b"Arr", b"Five is wrong")] == [False, False, True]
    purging.purge(work.project, purging.preview(work.project, [work.pk("a")], Progress()), (), Progress())
    assert (b"Five is wrong" in kept.read_bytes(), checking.check(work.project).problems) == (False, [])
    work.project.discard()
    assert restoring.restore(path).notes == ["Purged 1 case again."]
    assert [text in path.read_bytes() for text in (b"2 + 2? (a)", b"Five is wrong", b"Same")] == [False, False, True]
