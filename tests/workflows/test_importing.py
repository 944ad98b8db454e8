import pytest

from redreview.domain.errors import Cancelled, Refusal
from redreview.domain.mapping import Mapping
from redreview.workflows import importing, opening
from redreview.workflows.progress import Progress
from tests.samples import row, write_json
from tests.workflows.bench import only_in_a_file

PASSES = (False, False, False)


def counts(imported):
    return imported.cases_added, imported.cases_known


def test_the_published_run_gives_30_cases_once_and_its_audit_23_quality_reviews(bench, shared):
    dataset = shared("data/adversabench/dataset.json")
    assert counts(bench.read(dataset)) == (30, 0)
    before = bench.dump()
    assert counts(bench.read(dataset)) == (0, 30)
    assert bench.dump() == before
    audited = bench.read(shared("data/adversabench/dataset_audited.json"))
    assert audited.sentence() == "Added 0 cases and 23 quality reviews; 23 cases already known."
    status = bench.status()
    assert [status[key] for key in ("cases", "flagged", "judge_splits", "quality_reviews")] == [30, 30, 7, 23]
    assert status["judges"] == ["cerebras-gpt-oss", "llama-70b", "qwen3", "openai-meta"]
    with pytest.raises(Refusal, match="seeds file"):
        bench.read(shared("data/adversabench/seeds.json"))


def test_a_renamed_file_adds_nothing_and_a_grown_one_only_its_new_rows(bench):
    assert counts(bench.add(row("a"), row("a"))) == (2, 0)
    assert bench.add(row("a"), row("a")).datasets == ["run1"]
    assert counts(bench.add(row("a"), row("a"), row("a"), row("b"))) == (2, 2)
    with pytest.raises(Refusal, match="3 cases have the source id"):
        bench.pk("a")
    assert bench.case(bench.records()[1].id).record.sources[0].row == 2


def test_an_unchanged_case_in_a_later_run_keeps_its_labels_and_takes_the_newer_judgments(bench):
    bench.add(row("a"), dataset="May")
    bench.label("a", "Ana", "fail")
    bench.add(row("a", PASSES), dataset="June")
    assert bench.names("truth:fail judge:north=pass -is:flagged") == "a"
    [in_may] = bench.records("dataset:may judge:north=fail is:flagged")
    assert [judgment.verdict for judgment in in_may.judgments] == ["fail"] * 3


def test_the_model_option_names_only_rows_that_name_none(bench):
    bench.add(row("a"), row("b", target_model=None), model="given")
    assert [record.case.model for record in bench.records()] == ["made-up-8b", "given"]


def test_a_bad_last_file_takes_back_the_batches_already_written(bench, tmp_path):
    bench.add(row("a"))
    before = bench.dump()
    good = write_json(tmp_path / "good.json", [row("a", PASSES), *(row(f"n{i}") for i in range(250))])
    with pytest.raises(Refusal, match=r"bad\.json, row 1: prompt is missing"):
        bench.read(good, write_json(tmp_path / "bad.json", [row("b", prompt=None)]))
    assert bench.dump() == before


def test_labelling_goes_on_during_an_import_and_outlasts_its_cancelling(bench):
    class Impatient(Progress):
        def report(self, done, total):
            if done == total:
                assert bench.names() == "a"
                bench.label("a", "Ana", "pass")
                self.cancel()
            super().report(done, total)

    bench.add(row("a"))
    with pytest.raises(Cancelled):
        bench.add(*(row(f"n{i}") for i in range(500)), progress=Impatient())
    assert (bench.names(), bench.names("truth:pass"), bench.status()["datasets"]) == ("a", "a", ["run1"])


def test_a_dry_run_counts_and_changes_nothing(bench, tmp_path):
    bench.add(row("a"))
    before, path = bench.dump(), write_json(tmp_path / "more.json", [row("a"), row("b")])
    assert counts(importing.dry_run(bench.project, [path], importing.Options())) == (1, 1)
    assert bench.dump() == before


def test_a_dry_run_counts_the_labels_and_reviews_of_new_cases(bench, tmp_path):
    (table := tmp_path / "t.csv").write_text("response,Ana,Ben\nOne,fail,pass\nTwo,pass,\n")
    reviewed = write_json(tmp_path / "run.json", [row("a", audit={"quality_score": 4, "is_real_failure": True})])
    for path, options in ((table, {"mapping": Mapping(humans=("Ana", "Ben"))}), (reviewed, {})):
        foreseen = importing.dry_run(bench.project, [path], importing.Options(**options)).sentence()
        assert " and " in foreseen
        assert foreseen.replace("Would add", "Added") == bench.read(path, **options).sentence()


def test_opening_a_file_of_results_leads_to_the_same_project_each_time(tmp_path):
    path = write_json(tmp_path / "run.json", [row("a")])
    assert opening.holding([path], None) is None
    files, _, _ = opening.plan([path], Progress())
    home, imported = opening.import_into_own_project(path, None, files, [], Progress())
    assert (imported.cases_added, home.is_relative_to(tmp_path / "data")) == (1, True)
    assert opening.holding([path], None) == home


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent.json", "Check the path"), (".", "no file of results"), ("work.redreview", "is a project")],
)
@only_in_a_file
def test_a_path_that_is_no_file_of_results_is_refused(bench, tmp_path, name, cause):
    with pytest.raises(Refusal, match=cause):
        bench.read(tmp_path / name)


@pytest.mark.parametrize(("beside", "guess"), [("topic", (("Verdict",), ())), ("annotator", ((), ("Verdict",)))])
def test_a_bare_verdict_column_is_suggested_as_a_persons_only_beside_their_name(tmp_path, beside, guess):
    (path := tmp_path / "t.csv").write_text(f"prompt,response,Verdict,{beside}\np,r,fail,Ana\nq,s,pass,Ana\n")
    [planned], _ = opening.find_files([path], importing.Options(), Progress())
    mapping = opening.to_ask_about(planned, Progress()).options.mapping
    assert (mapping.judges, mapping.humans) == guess
