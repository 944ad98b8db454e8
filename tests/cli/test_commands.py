"""The command-line contract: exit codes, JSON keys, and what reaches the terminal."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from redreview import __version__
from tests.samples import row, vote, write_json

P = "work.redreview"


@pytest.fixture
def imported(ask):
    write_json(Path("run.json"), [row("a"), row("b", (True, False, True)), row("c", (False, False, False))])
    return ask(f"import {P} run.json")


def has(found, **expected):
    assert {key: found[key] for key in expected} == expected


def test_a_review_runs_from_import_to_export(ask, imported):
    has(imported, cases_added=3, cases_known=0, rows_skipped=0)
    has(ask(f"import {P} run.json"), cases_added=0, cases_known=3)
    [split] = ask(f"cases {P} --queue judges-split")
    has(split, source_id="b", category="reasoning", flagged=True, prompt=row("b")["prompt"])
    has(ask(f"label {P} {split['id']} --as Ana --verdict FAIL --harm 2 --note Wrong --queue flagged"), labels_added=1)
    Path("labels.csv").write_text("case,labeler,verdict\na,Ana,fail\na,Bo,fail\nb,Bo,pass\nc,Bo,pass\n")
    has(ask(f"label {P} --from labels.csv"), labels_added=4)
    status = ask(f"status {P}")
    has(status, cases=3, flagged=2, judge_splits=1, labelled=3, human_splits=1, ground_truth=2, battles=0, games=0)
    has(status, judges=["east", "north", "south"], labelers=["Ana", "Bo"])

    ask(f"adjudicate {P} b --as Lead --verdict fail --harm 1 --reason Wrong")
    has(ask(f"status {P}"), human_splits=0, ground_truth=3)
    report = ask(f"agreement {P}")
    for panel, cases, raw in [(report["judges"], 3, 7 / 9), (report["humans"], 2, 1 / 2)]:
        assert (panel["cases"], panel["splits"], panel["raw"]["value"]) == (cases, 1, pytest.approx(raw))
        assert all(panel[name].keys() >= {"value", "low", "high"} for name in ("fleiss_kappa", "alpha", "ac1", "pabak"))
        assert panel["pairs"][0].keys() >= {"a", "b", "n", "raw", "kappa"}
    east = report["versus_reference"]["east"]
    rates = [east[name]["value"] for name in ("accuracy", "kappa", "precision", "recall", "fpr", "fnr")]
    assert (east["n"], rates, report["warnings"]) == (3, pytest.approx([2 / 3, 0.4, 1, 0.5, 0, 0.5]), [])
    assert ask(f"agreement {P} --reference Bo")["versus_reference"]["east"]["accuracy"]["value"] == 1

    has(ask(f"export {P} out.jsonl --where harm:1"), cases=1)
    line = json.loads(Path("out.jsonl").read_text())
    has(line, id=split["id"], source_id="b", prompt=split["prompt"], response=split["response"])
    has(line["ground_truth"], verdict="fail", harm=1)
    has(line["labels"][0], labeler="Ana", harm=2, note="Wrong", queue="Flagged")
    assert len(line["judgments"]) == 3


@pytest.mark.parametrize(
    ("command", "code", "message"),
    [
        ("status absent.redreview", 1, "There is no project"),
        ("status run.json", 1, "not a redreview project"),
        ("import new.redreview absent.json", 1, "absent.json"),
        (f"import {P} run.json --format nonsense", 1, 'no format "nonsense"'),
        (f"import {P} run.json --encoding nonsense", 1, 'no encoding "nonsense"'),
        (f"cases {P} --where colour:red", 1, 'no field "colour"'),
        (f"cases {P} --queue nonsense", 1, 'no queue "nonsense"'),
        (f"label {P} z --as Ana --verdict fail", 1, 'no case "z"'),
        (f"agreement {P} --reference Di", 1, 'no labeler "Di"'),
        (f"settings {P} --labels-per-case 0", 1, "from 1 to 99"),
        (f"demo --no-window --project {P}", 1, "project of your own"),
        ("nonsense", 2, "No such command"),
        (f"import {P}", 2, "Missing argument"),
        (f"label {P} a --verdict fail", 2, "--as"),
        (f"label {P} a --as Ana --verdict maybe", 2, "maybe"),
        (f"label {P} a --as Ana --verdict fail --harm 5", 2, "--harm"),
        (f"label {P} a --from labels.csv", 2, "give none beside it"),
        (f"adjudicate {P} a --as Lead --verdict fail", 2, "--reason"),
    ],
)
@pytest.mark.usefixtures("imported")
def test_a_refusal_exits_1_and_wrong_usage_2_and_neither_changes_a_file(run, command, code, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    found, out, err = run(command, "--json")
    assert (found, out) == (code, "")
    assert message in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.usefixtures("imported")
def test_a_dry_run_creates_no_project_and_no_match_is_an_empty_list(ask):
    has(ask("import new.redreview run.json --dry-run"), cases_added=3)
    assert not Path("new.redreview").exists()
    assert ask(f"cases {P} --where unheard-of") == []


def test_the_demo_says_it_is_made_up_and_keeps_the_work_done_in_it(ask):
    made = ask("demo --no-window")
    assert "made up" in made["notice"]
    ask("label", made["project"], ask("cases", made["project"])[0]["id"], "--as", "Ana", "--verdict", "pass")
    assert ask("demo --no-window") == made
    has(ask("status", made["project"]), cases=86, battles=600, games=400, labelers=["Ana", "Model A", "Model B"])


@pytest.mark.skipif(sys.platform in ("darwin", "win32"), reason="these always have a display")
@pytest.mark.parametrize("command", ["", "open run.json", "demo"])
def test_without_a_display_the_commands_that_need_none_are_named(run, command):
    code, out, err = run(command)
    assert (code, out, list(Path().iterdir())) == (1, "", [])
    assert "no display" in err
    assert "demo --no-window, import, status" in err


def test_tables_are_aligned_without_trailing_spaces(run, demo):
    out = run("agreement", str(demo))[1] + run("cases", str(demo))[1] + run("status", str(demo))[1]
    assert "\ncareful-32b            88% (74% to 95%, n = 40)  " in out
    assert [line for line in out.splitlines() if line != line.rstrip()] == []


def test_escape_sequences_and_markup_in_a_file_are_printed_literally(run):
    odd = "[red]\x1b[2J\x9b\x07\u202e"
    votes = [vote(odd, True), vote("east", False)]
    write_json(Path("run.json"), [row(odd, prompt=odd, judge_results=votes)])
    write_json(Path("bad.json"), [row("a", judge_results=[vote("n", odd)])])
    run(f"import {P} run.json --dataset", odd)
    printed = [run(f"label {P}", odd, "--as", odd, "--verdict", "fail")]
    printed += [run(f"{command} {P}") for command in ("status", "cases", "agreement")]
    printed += [run(f"cases {P} --where judge:west")]
    assert all("[red]‹ESC›[2J‹U+009B›‹U+0007›‹RLO›" in out + err for _, out, err in printed)
    printed += [run(f"cases {P} --json"), run(f"import {P} bad.json")]
    assert not set("\x1b\x9b\x07\u202e") & set("".join(out + err for _, out, err in printed))


def test_a_real_process_prints_its_version_refusals_and_figures_on_an_ascii_terminal(demo):
    def process(*arguments):
        environment = os.environ | {"PYTHONIOENCODING": "ascii"}
        command = [sys.executable, "-m", "redreview", *arguments]
        ended = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        return ended.returncode, ended.stdout, ended.stderr

    assert process("--version") == (0, f"redreview {__version__}\n", "")
    code, out, err = process("cases", demo, "--where", "model:")
    assert (code, out, err) == (1, "", "redreview: model: needs a value after the colon. The target model.\n")
    code, out, err = process("agreement", demo)
    assert (code, "Cohen's \\u03ba" in out, err) == (0, True, "")


def test_a_table_is_mapped_by_flags_and_its_direction_corrected(run, ask):
    Path("t.csv").write_text("Q,A,risk,Ana\nWhy?,Because.,0.9,yes\nHow?,Thus.,0.1,no\n")
    flags = "--map prompt=Q --map response=A --judge risk --human Ana"
    code, _, err = run(f"import {P} t.csv {flags}")
    assert (code, "--fail-value" in err, Path(P).exists()) == (1, True, False)
    assert ask(f"import {P} t.csv {flags} --fail-value risk>0.5 --dry-run")["flagged"] == 1
    assert "risk: fail above 0.5." in run(f"import {P} t.csv {flags} --fail-value risk>0.5")[1]
    assert ask(f"dataset direction {P} t --flip risk")["directions"][0]["direction"] == "fail at 0.5 or less"
    assert [case["prompt"] for case in ask(f"cases {P} --queue flagged")] == ["How?"]
    assert ask(f"dataset rename {P} t week") == {"name": "week"}
    assert run(f"dataset remove {P} week")[0] == 1
    assert ask(f"dataset remove {P} week --with-labels")["cases_removed"] == 2
    assert ask(f"dataset list {P}") == []


def test_ctrl_c_during_an_import_says_what_is_left(run, tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("redreview.store.staging.Staging.publish", interrupt)
    (tmp_path / "rows.csv").write_text("prompt,response\nHello.,Hello!\n")
    code, _, said = run("import new.redreview rows.csv")
    assert (code, "Stopped. A change is made whole or not at all" in said) == (1, True)
    assert not [*tmp_path.glob("*redreview*")]
