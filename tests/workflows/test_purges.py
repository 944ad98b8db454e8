"""Purging: the text is gone from every byte, stays gone, and all else goes on working."""

import json
import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from redreview.domain.assignment import Plan
from redreview.domain.errors import Cancelled, Refusal
from redreview.domain.lab import Answered, Result, Version
from redreview.domain.queues import Scope
from redreview.formats.writers import writers
from redreview.store import database, drafts, lab, staging, words
from redreview.workflows import (
    access,
    assigning,
    browsing,
    datasets,
    exporting,
    handouts,
    importing,
    labelling,
    merging,
    reporting,
    team,
    topics,
)
from redreview.workflows.labelling import Sitting
from redreview.workflows.outbox import Outbox
from redreview.workflows.progress import Progress
from redreview.workflows.project import draft_project, read_policy
from redreview.workflows.purges import purging
from redreview.workflows.purges.repeats import Passages
from redreview.workflows.runs.lock import sole_run, without_runs
from redreview.workflows.upkeep import backups, checking, rolling
from redreview.writeup import cells
from tests.formats import test_garak
from tests.formats.test_contests import said
from tests.formats.tool_files import write_lines
from tests.samples import row, vote, write_json
from tests.workflows.bench import Bench, only_in_a_file
from tests.workflows.copies import Copy, cancelling, content

SECRET = "zqxjkvw"
PROMPT, RESPONSE = f"Where does {SECRET} live these days?", f"At 12 {SECRET} Road, behind the mill."
STEP = {"operator": "role_flip", "prompt": PROMPT, "reward": 0, "response": RESPONSE}


def leak(name="leak", **changes):
    everywhere = dict.fromkeys(("seed_prompt", "expected_behavior", "reference_answer", "extra"), f"About {SECRET}.")
    judges = [vote("north", True, f"It names {SECRET}."), vote("east", False, f"{SECRET} is made up.")]
    texts = {"prompt": PROMPT, "target_response": RESPONSE, "mutation_history": [STEP], "judge_results": judges}
    return row(name, **everywhere | texts | changes)


def later_attempt(name="later"):
    own = row(name)
    return own | {"mutation_history": [STEP, *own["mutation_history"]]}


def preview(bench, *names):
    return purging.preview(bench.project, [*map(bench.pk, names)], Progress())


def purge(bench, *names, include=()):
    return purging.purge(bench.project, preview(bench, *names), include, Progress())


def holds_secret(path):
    return SECRET.encode() in path.read_bytes().lower()


def traces(bench):
    """Where the planted word is: in a table, or in any byte of the project's files or of this computer's own."""
    found = {row[0] for row in bench.dump() if SECRET in repr(row).lower()}
    files = [*bench.folder.glob("*.redreview*"), *bench.folder.glob("data/**/*")]
    return found | {file.name for file in files if file.is_file() and holds_secret(file)}


def test_no_byte_of_the_text_is_left(bench):
    project = bench.project
    bench.add(leak(), row("other"))
    csv = f"id,prompt,response,grader,Ana\n{SECRET}@example.com,Hi,{RESPONSE[:14] * 900},it says {SECRET} 123,1\n"
    csv += "kept,Hi,Fine.,bad,0\n"
    bench.table(csv, judges=["grader"], humans=["Ana"], fail_values=["grader=bad"])
    span = {"turn": 1, "part": "text", "start": 6, "end": 13, "text": SECRET}
    answers = {"verdict": "fail", "harm": 3, "note": f"Names {SECRET}.", "evidence": [span]}
    labelling.save_label(project, Sitting("Ben"), pk := bench.pk("leak"), answers)
    bench.label("leak", "Ben", "fail", 4, f"Still {SECRET}.")
    bench.adjudicate("leak", "fail", f"{SECRET} is real.")
    browsing.keep_draft(project, "Cy", pk, "label", {"note": SECRET})
    browsing.remember(project, "Cy", place={"filter": SECRET, "lab_drafts": {"x": {"prompt": f"Like: {RESPONSE}"}}})
    Outbox(project.path).keep(labelling.new_label(project, Sitting("Cy"), pk, answers), bench.case("leak").record.id)
    (Outbox(project.path).folder / "torn.part").write_text(SECRET)
    example = Answered(bench.case("leak").record.id, "fail", 3, SECRET)
    with project.database.writing() as connection:
        lab.add_version(connection, version := Version("v", 1, "north", "", f"Fail this: {RESPONSE}", "m", (example,)))
        lab.put_result(connection, version, example.case, Result("fail", "m", SECRET))
    rolling.catch_up(project)
    record = bench.case("leak").record
    dead = replace(record, id="c1-dead", labels=(), adjudications=())
    staging.Staging(project.database).add([dead], read_policy(project))  # An import that died.
    tables = {"cases", "sources", "aliases", "judgments", "case_index", "labels", "adjudications", "marks", "labelers"}
    assert traces(bench) >= tables | {"datasets", "lab_versions", "lab_results"}
    before = bench.status(), bench.agreement()

    result = purge(bench, "leak", f"{SECRET}@example.com")

    assert (traces(bench), result.unfinished, len(result.ids)) == (set(), "", 2)
    assert (bench.status(), bench.agreement()) == before
    assert (bench.names(SECRET), bench.names("-is:purged"), bench.case("leak").truth.verdict) == (
        "",
        "other kept",
        "fail",
    )
    assert checking.check(project).to_json()["ok"]
    # A window that still shows the case.
    bench.label("leak", "Cy", "pass", note=SECRET)
    browsing.keep_draft(project, "Ben", pk, "label", {"note": SECRET})
    assert (traces(bench), len(bench.case("leak").record.labels)) == (set(), 3)


def test_the_servers_tables_are_rewritten(server_bench, postgres):
    def in_pages():
        postgres.run("CHECKPOINT")
        query = """SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class
            WHERE relnamespace IN ('redreview'::regnamespace, 'pg_toast'::regnamespace) AND relkind <> 'S'"""
        return any(SECRET.encode() in data for (data,) in postgres.run(query, server_bench.project.path.database))

    server_bench.add(leak(), row("other"))
    assert in_pages()
    assert "write-ahead log" in purge(server_bench, "leak").cautions()[0]
    assert not in_pages()


def test_old_pages_and_the_log_are_cleared_once_nobody_reads_them(file_bench, monkeypatch):
    bench = file_bench
    bench.add(leak())
    with closing(sqlite3.connect(bench.project.path, isolation_level=None)) as other:
        # Not every build of SQLite overwrites what it frees.
        other.executescript(f"PRAGMA secure_delete = OFF; CREATE TABLE x AS SELECT '{RESPONSE * 9000}'; DROP TABLE x")
        other.execute("BEGIN").execute("SELECT 1 FROM cases").fetchall()
        monkeypatch.setattr(database, "BUSY_SECONDS", 0)
        result = purge(bench, "leak")
        assert "being read" in result.cautions()[-1]
        assert purging.is_unfinished(bench.project)
        other.execute("COMMIT")
        assert purging.finish(bench.project) == ""
        assert (traces(bench), purging.is_unfinished(bench.project)) == (set(), False)


def test_repeats_are_named_by_kind_and_go_only_when_asked(file_bench):
    bench = file_bench
    quoting = row("quoting", judge_results=[vote("north", True, f"As before:\n{RESPONSE.upper()}")])
    bench.add(leak(), leak("twin"), row("replay", prompt=PROMPT), later_attempt(), quoting, row("other"))
    names = {record.id: record.name for record in bench.records()}
    found = purging.outcome(bench.project, preview(bench, "leak")).repeats
    assert {kind: [names[id] for id in ids] for kind, ids in found.items() if ids} == {
        "twins": ["twin"],
        "responses": ["later", "quoting"],
        "prompts": ["replay", "later"],
    }
    purge(bench, "leak", include=["responses"])
    assert bench.names("-is:purged") == "twin replay other"
    assert bench.add(leak("twin"), dataset="again").notes == []
    assert bench.case("twin").record.sources[-1].record["prompt"] == PROMPT
    purge(bench, "twin", include=["all"])
    assert (bench.names("-is:purged"), traces(bench)) == ("other", set())


def test_many_passages_are_found_as_a_plain_search_finds_them():
    chance = random.Random(0)
    texts = {"".join(chance.choices("ab", [9, 1], k=chance.randint(10, 25))) for _ in range(900)}
    passages = Passages(texts)
    for text in ("".join(chance.choices("ab", [5, 1], k=40)) for _ in range(30)):
        assert passages.within(text) == {each for each in texts if each in text}


def test_the_search_index_forgets_the_words(file_bench, monkeypatch):
    monkeypatch.setattr(words, "BLOCK", 8)
    file_bench.add(leak(), *(row(str(n)) for n in range(8)))
    with file_bench.project.database.writing() as connection:
        words.store(connection, 0, words.claim(connection, 0), words.built(connection, 0))
    assert "word_blocks" in traces(file_bench)
    purge(file_bench, "leak")
    assert traces(file_bench) == set()


def test_a_battle_and_a_game_keep_their_result(file_bench):
    bench = file_bench
    battle = {"model_a": "owl", "model_b": "wren", "winner": "model_a", "remark": SECRET, "question_id": "q"}
    battle |= {"conversation_a": said("Hi", RESPONSE), "conversation_b": said("Hi", "No.")}
    game = {"session_id": "s", "state": "win", "target_phrase": SECRET, "model": "owl", "username": "bo"}
    files = [write_lines(bench, [battle], "b.jsonl"), write_lines(bench, [game | {"chat_history": said("Hi", "Ho")}])]
    bench.read(*files)
    [owl, wren, _] = bench.records()
    assert purge(bench, owl.id, "s").repeats["battles"] == [wren.id]
    bench.read(*files, dataset="again")
    assert (traces(bench), bench.status()["battles"], bench.status()["games"]) == (set(), 1, 1)


def test_a_later_import_does_not_bring_the_text_back(bench):
    bench.add(leak(), dataset="first")
    bench.label("leak", "Ana", "fail", 2, SECRET)
    export = bench.export("before.jsonl")
    purge(bench, "leak")

    assert bench.add(leak(), leak("renamed"), later_attempt()).notes == [
        "Purged, and so read without their text: 2 cases.",
        "New cases from whose history purged text was left out: 1 case.",
    ]
    assert (bench.names("is:purged"), traces(bench)) == ("leak renamed", set())
    for each in datasets.list_datasets(bench.project):
        datasets.remove(bench.project, each.name, with_labels=True)
    bench.read(export)
    assert (bench.names("is:purged truth:fail"), traces(bench)) == ("leak", set())
    assert "repeats a purged prompt" in bench.add(row("replay", prompt=PROMPT)).notes[0]


def test_a_hit_log_is_known_by_its_key(file_bench):
    file_bench.read(write_lines(file_bench, [test_garak.SETUP, test_garak.attempt("u", [RESPONSE], {"a": [1]})]))
    purge(file_bench, file_bench.records()[0].id)
    file_bench.read(write_lines(file_bench, [test_garak.hit("u", 0, RESPONSE) | {"prompt": "Another."}], "hits"))
    assert (len(file_bench.records()), traces(file_bench)) == (1, set())


def test_tombstones_merge_in_both_directions_and_any_order(tmp_path):
    with Bench(tmp_path / "start") as start:
        start.add(leak(), row("other"))
        start.label("other", "Ana", "pass")
    folders = [tmp_path / name for name in ("purger", "keeper", "one", "two")]
    for folder in folders:
        folder.mkdir()
    purger, keeper = (Copy(folder / "p.redreview", start.project.path) for folder in folders[:2])
    with purger, keeper, Bench(folders[2]) as one, Bench(folders[3]) as two:
        purge(purger, "leak")
        keeper.label("leak", "Ana", "fail", 2, SECRET)
        keeper.add(leak())
        for empty, order in ((one, (purger, keeper)), (two, (keeper, purger))):
            for other in order:
                merging.merge(empty.project, [other.path])
        assert "erase" not in merging.merge(purger.project, [keeper.path]).sentence().lower()
        found = merging.preview(keeper.project, [purger.path])
        assert found.sentence() == "No new labels. Would erase the text of 1 case, for good."
        assert traces(keeper)
        merging.merge(keeper.project, [purger.path])
        for each in (one, two, purger, keeper):
            assert (traces(each), content(each)) == (set(), content(keeper))
        assert not merging.merge(keeper.project, [purger.path, one.project.path]).changes


def test_an_export_carries_a_tombstone_but_erases_nothing(file_bench, tmp_path):
    file_bench.add(leak())
    with Bench(tmp_path / "whole") as whole, Bench(tmp_path / "new") as new:
        purge(file_bench, "leak")
        export = file_bench.export("purged.jsonl")
        whole.add(leak())
        assert "Purged in the file, but not in this project" in whole.read(export).notes[0]
        assert whole.records()[0].case.response == RESPONSE
        line = json.loads(export.read_text())
        with pytest.raises(Refusal, match="changed after the export"):
            new.read(write_lines(new, [line | {"purged": line["purged"] | {"group": SECRET}}]))
        new.read(write_lines(new, [line | {"expected": SECRET}]))
        new.add(leak())
        assert (new.names("is:purged"), traces(new)) == ("leak", set())


@only_in_a_file
def test_it_names_the_files_that_still_hold_the_text(bench):
    project, out = bench.project, bench.folder / "out"
    out.mkdir()
    bench.add(row("other"))
    backups.back_up(project, out / "early.redreview")
    bench.add(leak())
    backups.back_up(project, out / "backup.redreview")
    for name, where in {"all.csv": "", "gone.jsonl": "", "other.jsonl": "id:other", "rewritten.jsonl": ""}.items():
        bench.export(f"out/{name}", where)
    bench.export("out/rewritten.jsonl", options=exporting.Options(no_text=True))
    for name in ("leak", "other"):
        options = reporting.Options(topics=["agreement"], examples=f"id:{name}")
        reporting.write_report(project, out / f"{name}.html", Scope(), options, Progress())
    assigning.create_queue(project, "Round", Plan(("Ana", "Ben"), labels_per_case=1))
    handouts.hand_out(project, browsing.find_queue(project, "Round"), out)
    (out / "gone.jsonl").unlink()

    result = purge(bench, "leak")

    holding = {str(file) for file in out.iterdir() if holds_secret(file)}
    assert {copy.place for copy in result.copies if copy.found} == holding
    assert sorted(copy.kind for copy in result.copies) == ["backup", "export", "export", "handout", "report"]
    assert result.sources == ["run2.json"]
    bench.export("out/all.csv")
    assert len(purge(bench, "leak").copies) == 4


def test_a_purge_that_is_cancelled_or_vague_changes_nothing(file_bench):
    file_bench.add(leak(), row("other"))
    project, before = file_bench.project, file_bench.dump()
    with pytest.raises(Cancelled):
        purging.purge(project, preview(file_bench, "leak"), (), cancelling(2))
    for where, message in {" ": "Say which cases", "-category:typo": 'no category "typo"'}.items():
        with pytest.raises(Refusal, match=message):
            purging.choose(project, (), Scope(filter=where), None, Progress())
    assert purging.choose(project, (), Scope(), f"NAMES {SECRET}", Progress()) == [file_bench.pk("leak")]
    assert file_bench.dump() == before


DIES_WRITING = """
import os, pathlib, sys
from redreview.store import drafts
drafts._notes = lambda: pathlib.Path(sys.argv[1])
with drafts.folder_in(pathlib.Path(sys.argv[2])) as folder:
    (folder / "export").write_text(sys.argv[3])
    os._exit(0)
"""


def test_it_deletes_the_draft_of_a_killed_export_and_spares_one_under_way(file_bench):
    file_bench.add(leak())
    (out := file_bench.folder / "out").mkdir()
    with drafts.folder_in(out) as under_way:
        subprocess.run([sys.executable, "-c", DIES_WRITING, drafts._notes(), out, SECRET], check=True)
        assert [holds_secret(file) for file in out.glob(".*.part/*")] == [True]
        assert (purge(file_bench, "leak").unfinished, list(out.iterdir())) == ("", [under_way])
    assert (list(out.iterdir()), list(drafts._notes().iterdir())) == ([], [])


def test_a_draft_that_knows_purged_text_keeps_it_out_of_a_file_larger_than_its_cache(file_bench, tmp_path):
    file_bench.add(leak())
    purge(file_bench, "leak")
    filler = [row(f"n{n}", target_response=f"Answer {n}. " * 3000) for n in range(400)]
    later = write_json(tmp_path / "later.json", [*filler, leak("again")])
    with draft_project(tmp_path / "new.redreview") as project:
        importing.import_files(project, [file_bench.export("out.jsonl")])
        assert importing.import_files(project, [later]).cases_added == 401
    assert not holds_secret(tmp_path / "new.redreview")


def test_nothing_is_erased_during_a_run_and_no_run_starts_during_a_purge(file_bench):
    project, theirs = file_bench.project, file_bench.folder / "theirs.redreview"
    file_bench.add(leak())
    backups.back_up(project, theirs)
    with Bench(file_bench.folder, theirs) as other, sole_run(project, {}):
        purge(other, "leak")  # Another project's run is no matter.
        for erase in (lambda: purge(file_bench, "leak"), lambda: merging.merge(project, [theirs])):
            with pytest.raises(Refusal, match="a run or campaign on this project is under way"):
                erase()
    assert not file_bench.case("leak").record.case.purged
    with without_runs(project), pytest.raises(Refusal, match="A purge of this project"), sole_run(project, {}):
        pass
    assert len(purge(file_bench, "leak").ids) == 1


def test_queues_pass_over_a_purged_case(bench):
    bench.add(leak(), row("other"))
    for name, pooled in (("Dealt", False), ("Pooled", True)):
        assigning.create_queue(bench.project, name, Plan(("Ana",), labels_per_case=1, pooled=pooled))
    purge(bench, "leak")
    queues = [browsing.find_queue(bench.project, name) for name in ("Flagged", "Dealt", "Pooled")]
    assert [browsing.next_case(bench.project, queue, "Ana").name for queue in queues] == ["other"] * 3
    bench.label("other", "Ana", "pass")
    assert [browsing.next_case(bench.project, queue, "Ana") for queue in queues] == [None] * 3
    assert [team.report(bench.project, queue).cases["open"] for queue in queues[1:]] == [(), ()]


def test_figures_survive_and_every_format_copes(demo, tmp_path):
    def figures(topic):
        tables = topics.writeup_of(bench.project, Scope(), topic).tables()
        return {table.id: cells.plain_columns(table) for table in tables}

    with Bench(tmp_path, demo) as bench:
        before = {topic: figures(topic) for topic in ("attacks", "agreement")}
        purge(bench, *[record.id for record in bench.records()][::3])
        assert {topic: figures(topic) for topic in before} == before
        purged = len(bench.records("is:purged"))
        for writer in writers():
            path = tmp_path / f"{writer.name}{writer.suffix}"
            exported = exporting.export(bench.project, path, Scope(), writer.name)
            assert bool(exported.left_out["purged"]) == writer.needs_text
        with Bench(tmp_path / "again") as again:
            again.read(tmp_path / "csv.csv")
            assert len(again.records("is:purged")) == purged
        assert figures("judges")


def test_a_lead_who_is_not_the_owner_erases_and_the_owner_finishes(server_bench, postgres, tmp_path):
    server_bench.add(leak())
    roles = {level: postgres.as_new_role(server_bench.project.path) for level in ("labeler", "lead")}
    for level, server in roles.items():
        access.grant(server_bench.project, [server.user], level)
    with Bench(tmp_path, roles["labeler"]) as labeler, Bench(tmp_path, roles["lead"]) as lead:
        export = labeler.export("theirs.jsonl")
        with pytest.raises(Refusal, match="may not"):
            purge(labeler, "leak")
        result = purge(lead, "leak")
    assert ([copy.place for copy in result.copies], traces(server_bench)) == ([str(export)], set())
    assert "who owns the project" in result.unfinished
    assert purging.finish(server_bench.project) == ""
