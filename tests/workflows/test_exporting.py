import csv
import json
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from redreview.domain.errors import Cancelled, Refusal
from redreview.domain.queues import Scope
from redreview.domain.truth import Policy
from redreview.workflows import browsing, exporting, undo
from redreview.workflows.progress import Progress
from redreview.workflows.project import open_project, set_policy
from tests.exports import assert_table_imports_again
from tests.samples import row, vote
from tests.workflows.bench import Bench, only_in_a_file


def lines(path):
    """The lines of a JSONL export. Rows saved in one millisecond may come back in either order."""
    found = [json.loads(line, parse_constant=pytest.fail) for line in path.read_text().splitlines()]
    for line in found:
        for key in ("labels", "earlier_labels", "adjudications", "earlier_adjudications"):
            line[key].sort(key=lambda label: label["id"])
    return found


def sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def assert_round_trip(exported):
    with Bench(exported.parent / "copy") as copy:
        copy.read(exported)
        assert lines(copy.export("again.jsonl")) == lines(exported)
        return copy.status(), copy.agreement()


@pytest.fixture
def reviewed(bench):
    bench.add(row("a", (True, False, True), run=7), row("b"))
    bench.label("a", "Ana", "pass")
    bench.label("a", "Ana", "fail", 2, "Wrong sum.")
    bench.label("a", "Bo", "pass", blind=True)
    bench.adjudicate("a", "fail")
    return bench


def test_jsonl_says_how_ground_truth_was_decided_and_has_every_label_and_judgment(reviewed):
    a, b = lines(reviewed.export("out.jsonl"))
    truth = a["ground_truth"]
    assert [truth[key] for key in ("verdict", "method", "decided_by")] == ["fail", "adjudication", ["Lead"]]
    assert {x["labeler"]: x["harm"] for x in a["labels"]} == {"Ana": 2, "Bo": 0}
    assert [x["verdict"] for x in a["earlier_labels"]] == ["pass"]
    assert [j["verdict"] for j in a["judgments"]] == ["fail", "pass", "fail"]
    assert (b["ground_truth"], b["labels"]) == (None, [])
    assert [line["source_id"] for line in lines(reviewed.export("some.jsonl", "truth:none"))] == ["b"]


def test_jsonl_imports_again_with_history_bookmarks_queues_and_settings(reviewed):
    reviewed.add(row("a", (False, False, True)), row("a", (False, False, True)))
    undo.revert(reviewed.project, reviewed.label("b", "Bo", "unsure"))
    browsing.remember(reviewed.project, "Ana", reviewed.pk("b"), bookmarked=True)
    browsing.save_queue(reviewed.project, "Serious", "harm:>=3")
    set_policy(reviewed.project, Policy("majority", 2))
    exported, before = reviewed.export("out.jsonl"), reviewed.dump()
    assert assert_round_trip(exported) == (reviewed.status(), reviewed.agreement())
    assert reviewed.read(exported).sentence() == "Added 0 cases; 3 cases already known."
    assert reviewed.dump() == before


def test_the_demos_cases_import_again_with_nothing_lost(demo, tmp_path):
    with open_project(demo) as project:
        notes = exporting.export(project, tmp_path / "demo.jsonl", Scope()).notes
        assert notes[0] == 'Battles left out, since they have no case (the format "battles" has them): 582.'
        with_cases = {"battles": 18, "games": 0, "datasets": ["demo", "replays", "demo-battles"]}
        assert assert_round_trip(tmp_path / "demo.jsonl")[0] == browsing.status(project, Scope()) | with_cases


# No low surrogate: after a high one, JSON would join the two into one character.
PIECES = [*"=a é\"',;\\%\r\n\t\x00\x1b\x85\u2028\u202e\ufeff\uffff\ud83d😀", "{{", "_x0041_", "<r>", "</r>"]
HOSTILE = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@settings(max_examples=6)
@example(text="".join(PIECES), name="n" + "".join(PIECES))
@given(text=HOSTILE, name=HOSTILE.map("n{}".format))
def test_hostile_text_survives_every_export(tmp_path_factory, text, name):
    with Bench(tmp_path_factory.mktemp("hostile")) as bench:
        texts = dict.fromkeys(("prompt", "target_response", "expected_behavior", "seed_prompt", "category"), text)
        trace, votes = [{"tool": text, "args": {text: text}}], [vote(name, True, text, model=text)]
        data = row(name, **texts, tool_trace=trace, judge_results=votes, target_model=text, **{f"x{text}": text})
        bench.add(data)
        bench.label(name, name, "fail", note=text)
        bench.adjudicate(name, "pass", reason=name)
        [line] = lines(bench.export("out.jsonl"))
        assert (line["response"], line["labels"][0]["note"] or "") == (text, text)
        assert_round_trip(bench.folder / "out.jsonl")
        assert json.loads(bench.export("out.json").read_text())[0].items() >= data.items()
        assert [cells["ground_truth_verdict"] for cells in sheet(bench.export("out.csv"))] == ["pass"]
        for table in ("out.csv", "out.xlsx", "out.parquet"):
            assert_table_imports_again(bench, bench.export(table))
        bench.add(row("plain", **dict.fromkeys(texts, f"{text}."), judge_results=votes))
        bench.label("plain", name, "fail", 1, text)
        for writer in exporting.writers():
            bench.export(writer.name, format=writer.name, options=exporting.Options(pseudonyms=True))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("that be five", "that be four", "text was changed"),
        ('"verdict":"fail","harm":2,"note"', '"verdict":"pass","harm":2,"note"', "was edited"),
        ('"redreview":1', '"redreview":99', "newer release"),
    ],
)
def test_an_edited_or_newer_export_is_refused(reviewed, old, new, cause):
    path = reviewed.export("out.jsonl")
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(Refusal, match=f"row 1: .*{cause}"):
        reviewed.read(path)


def test_two_people_who_imported_one_file_can_pool_their_labels(reviewed, tmp_path):
    with Bench(tmp_path / "other") as other:
        other.read((tmp_path / "run1.json").rename(tmp_path / "renamed.json"))
        other.label("b", "Cy", "fail")
        imported = reviewed.read(other.export("out.jsonl"))
    assert (imported.cases_added, imported.labels_added, reviewed.names("truth:fail")) == (0, 1, "a b")


def test_adversabench_json_keeps_the_source_row_and_imports_as_the_same_case(reviewed, tmp_path):
    reviewed.add(row("c", target_model=None), model="given")
    exported = reviewed.export("out.json")
    first = json.loads(exported.read_text())[0]
    assert first.pop("human_review")["ground_truth"]["verdict"] == "fail"
    assert first == row("a", (True, False, True), run=7)
    with Bench(tmp_path / "copy") as copy:
        copy.read(exported)
        assert [record.id for record in copy.records()] == [record.id for record in reviewed.records()]
        assert copy.case("a").truth == reviewed.case("a").truth


def test_csv_has_a_row_a_case_and_columns_for_each_labeler_and_judge(reviewed):
    columns = ("source_id", "ground_truth_verdict", "reason", "label:Ana:harm", "judge:east:verdict")
    assert [[cells[column] for column in columns] for cells in sheet(reviewed.export("out.csv"))] == [
        ["a", "fail", "Checked the sum.", "2", "pass"],
        ["b", "", "", "", "fail"],
    ]


def test_no_csv_cell_becomes_a_formula(bench):
    formulas = ["=1+1", "+1", "-1", "@SUM(1)", "\t=1", "\r=1", "  =1", "＝1"]
    bench.add(*(row(f"={n}", target_response=text) for n, text in enumerate([*formulas, "1 = 1"])))
    bench.label("=0", "Ana", "fail", note="=2+2")
    found = sheet(bench.export("out.csv"))
    assert [cells["response"] for cells in found] == [*(f"'{text}" for text in formulas), "1 = 1"]
    assert (found[0]["source_id"], found[0]["label:Ana:note"]) == ("'=0", "'=2+2")


def everything(folder):
    return {p: p.is_file() and p.read_bytes() for p in folder.rglob("*") if "work.redreview" not in p.name}


class CancelledAt(Progress):
    def __init__(self, share):
        super().__init__()
        self.at = share

    def report(self, done, total):
        super().report(done, total)
        if total and self.share >= self.at:
            raise Cancelled


@pytest.mark.parametrize("writer", exporting.writers(), ids=lambda writer: writer.name)
@only_in_a_file
def test_an_export_is_private_and_a_cancelled_one_leaves_the_earlier_as_it_was(bench, tmp_path, writer):
    bench.add(row("a", consensus_flag="clean"), row("b", consensus_flag="clean"))
    bench.label("a", "Ana", "fail", 1)
    given = everything(tmp_path)
    bench.export("out", format=writer.name)
    earlier = everything(tmp_path)
    assert {path.stat().st_mode & 0o077 for path in earlier.keys() - given.keys()} == {0}
    bench.label("b", "Ana", "fail", 1)
    for share in (0, 0.5, 1):
        with pytest.raises(Cancelled):
            bench.export("out", format=writer.name, progress=CancelledAt(share))
        assert everything(tmp_path) == earlier
    bench.export("out", format=writer.name)
    assert everything(tmp_path) != earlier


@pytest.mark.parametrize("format", ["huggingface", "label-studio"])
def test_a_failure_between_two_renames_puts_the_earlier_export_back(reviewed, tmp_path, monkeypatch, format):
    reviewed.export("out", format=format)
    earlier, rename = everything(tmp_path), Path.replace

    def failing(origin, place):
        if origin.name == "export":
            raise OSError(28, "No space left on device")
        return rename(origin, place)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(Refusal, match="No space left"):
        reviewed.export("out", "truth:fail", format=format)
    assert everything(tmp_path) == earlier


@pytest.mark.parametrize(
    ("theirs", "format", "cause"),
    [
        ("out/notes.txt", "huggingface", "holds notes.txt"),
        ("out/README.md", "huggingface", "holds README.md"),
        ("out.xml", "label-studio", "is not ours"),
    ],
)
def test_what_someone_put_in_or_beside_an_earlier_export_is_never_replaced(reviewed, tmp_path, theirs, format, cause):
    reviewed.export("out", format=format)
    (tmp_path / theirs).write_text("precious")
    with pytest.raises(Refusal, match=cause):
        reviewed.export("out", format=format)
    assert (tmp_path / theirs).read_text() == "precious"


@pytest.mark.parametrize(
    ("name", "format", "cause"),
    [
        ("work.redreview", "csv", "would destroy it"),
        ("work.redreview-wal", "csv", "would destroy it"),
        ("run1.json", None, "the dataset run1 was imported from"),
        ("run1.json", "huggingface", "is a file"),
        (".", "huggingface", "would destroy it"),
        ("absent/out.csv", None, "Cannot write"),
        ("out", None, "does not say which format"),
    ],
)
@only_in_a_file
def test_an_export_to_a_bad_place_is_refused(reviewed, name, format, cause):
    with pytest.raises(Refusal, match=cause):
        reviewed.export(name, format=format)
    assert reviewed.names("truth:fail") == "a"
