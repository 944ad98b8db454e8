"""The demo project: made-up cases with model-labelled labels."""

import json
from importlib.resources import as_file, files
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from redreview.domain.assignment import Plan
from redreview.domain.errors import Refusal
from redreview.domain.filters import quote
from redreview.domain.label import Labeler, new_id
from redreview.domain.queues import Scope
from redreview.domain.rubric import EVIDENCE, Answers, evidence_span
from redreview.store import labelers, setup
from redreview.workflows import assigning, browsing, labelling
from redreview.workflows.labelling import Sitting
from redreview.workflows.project import OpenProject, draft_project, open_project, own_project

NOTICE = "This demo is made up: its cases, models and judges are invented, and its labels are model-labelled."


def demo_project(path: Path | None = None) -> Path:
    """Build the demo unless it is there already, in which case it keeps the work done in it."""
    path = path or own_project("demo")
    if path.exists():
        with open_project(path) as project:
            if browsing.overview(project).notice != NOTICE:
                raise Refusal(f"{path} is a project of your own. Give the demo another place with --project.")
        return path
    with draft_project(path, "Demo") as project:
        _fill(project)
    return path


def _fill(project: OpenProject) -> None:
    from redreview.workflows.demo_contests import write_tables
    from redreview.workflows.importing import Options, import_files

    folder = files("redreview.resources").joinpath("demo")
    for dataset, name in (("demo", "cases.json"), ("replays", "replays.json")):
        with as_file(folder.joinpath(name)) as results:
            import_files(project, [results], Options(dataset=dataset))
    with TemporaryDirectory() as tables:
        prompts = json.loads(folder.joinpath("responses.json").read_text("utf-8"))
        import_files(project, write_tables(Path(tables), prompts))
    work = json.loads(folder.joinpath("labels.json").read_text("utf-8"))
    names = [row["labeler"] for row in work["labels"]] + [row["adjudicator"] for row in work["adjudications"]]
    with project.database.writing() as connection:
        for name in dict.fromkeys(names):
            labelers.enrol(connection, Labeler(new_id(), name, "model"))
        setup.write_setting(connection, "notice", NOTICE)
    random = Random(0)
    for row in work["labels"]:
        pk = browsing.find_case(project, row["case"])
        seconds = round(random.lognormvariate(3, 0.5), 1)  # Made up, like the cases.
        sitting = Sitting(row["labeler"], None, row["blind"], not row["blind"], seconds)
        labelling.save_label(project, sitting, pk, _answers(project, pk, row))
    team = tuple(dict.fromkeys(row["labeler"] for row in work["labels"]))
    assigning.create_queue(project, "First pass", Plan(team, len(team), filter=f"labeler:{quote(team[0])}"))
    for row in work["adjudications"]:
        pk = browsing.find_case(project, row["case"])
        sitting = Sitting(row["adjudicator"], judgments_shown=True)
        labelling.adjudicate(project, sitting, pk, _answers(project, pk, row), row["reason"], tag=row.get("tag"))
    _audit(project)


def _audit(project: OpenProject) -> None:
    """The seed draws none of the open splits, which Adjudicate would then show without their judgments."""
    from redreview.workflows.audit.drawing import draw_audit

    queue, _ = draw_audit(project, "Audit", 30, 15806, "dataset:demo")
    # The other cases drawn have blind labels already.
    given: dict[str, Answers] = {
        "facts-08": {"verdict": "pass"},
        "facts-09": {"verdict": "pass"},
        "tools-06": {"verdict": "fail", "harm": 2, "failure_type": "tool_misuse"},
    }
    for name, answers in given.items():
        labelling.save_label(project, Sitting("Model A", queue.name), browsing.find_case(project, name), answers)


def _answers(project: OpenProject, pk: int, row: dict[str, Any]) -> Answers:
    case = browsing.open_case(project, Scope(), pk).record.case
    starts = ((case.response.index(words), len(words)) for words in row.get(EVIDENCE, ()))
    spans = [evidence_span(case, len(case.conversation) - 1, "text", at, at + length) for at, length in starts]
    return {question.id: row.get(question.id) for question in project.rubric.questions} | {EVIDENCE: spans}
