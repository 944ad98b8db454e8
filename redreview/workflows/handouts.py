"""Handing a labeler a project file with only their share of a queue."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from redreview.domain.assignment import Assignment, Plan
from redreview.domain.case import Case, MutationStep
from redreview.domain.errors import Refusal
from redreview.domain.joining import Handed
from redreview.domain.label import Labeler, Marks, current, now
from redreview.domain.queues import Queue, Scope
from redreview.domain.record import HANDOUT, CaseRecord, Dataset, Source
from redreview.domain.text import content_hash, counted, fold, listed, shorten
from redreview.store import cases, handouts, labelers, labels, listing, outlines, queues, rubrics, setup, staging
from redreview.store.database import Connection, create_database
from redreview.store.drafts import folder_in
from redreview.store.file_database import take_name
from redreview.store.file_failures import writing_to
from redreview.store.selection import Selection
from redreview.workflows.progress import Progress
from redreview.workflows.project import SUFFIX, OpenProject
from redreview.workflows.purges import copies

_NOTICE = "This file has {name}'s cases. When you have finished, close redreview and send the file back."


@dataclass(frozen=True)
class Share:
    labeler: Labeler
    cases: int
    labelled: int


@dataclass
class HandedOut:
    queue: Queue
    files: list[tuple[Share, Path]] = field(default_factory=list)
    without_cases: list[str] = field(default_factory=list)

    def sentence(self) -> str:
        whose = listed(f"{share.labeler.name} ({counted(share.cases, 'case')})" for share, _ in self.files)
        place = self.files[0][1].parent if self.files[1:] else self.files[0][1]
        left = f" Left out, with no cases: {listed(self.without_cases)}." * bool(self.without_cases)
        files = counted(len(self.files), "blind file" if self.queue.blind else "file")
        return f"Wrote {files} for {whose} to {place}.{left}"

    def to_json(self) -> dict[str, Any]:
        files = [{"labeler": share.labeler.name, "path": str(path), "cases": share.cases} for share, path in self.files]
        return {
            "queue": self.queue.name,
            "blind": self.queue.blind,
            "files": files,
            "without_cases": self.without_cases,
        }


def _dealt(connection: Connection, queue: Queue) -> tuple[Queue, Plan]:
    if queue.audit:
        raise Refusal(
            f'The audit "{queue.name}" is open to anyone, so nobody has a share of it. Create a blind shared queue of '
            f"the cases {queue.filter}, and hand that out."
        )
    if queue.plan is None:
        raise Refusal(f'The queue "{queue.name}" has no labelers. Create a shared queue, and hand that out.')
    _, queue, plan = queues.read_shared(connection, queue)
    if plan.pooled:
        raise Refusal(
            f'The queue "{queue.name}" is pooled: its cases go to whoever comes next, so nobody has a share to take '
            "away. Create a queue that deals its cases out beforehand, and hand that out."
        )
    return queue, plan


def _shares(connection: Connection, queue: Queue, names: Sequence[str]) -> list[Share]:
    found = []
    for who in filter(None, (labelers.named(connection, name) for name in names)):
        selection = Selection(connection, Scope(queue, "-is:purged", who.name))
        found.append(Share(who, *listing.count(selection, "", "is:labelled")))
    return found


def shares(project: OpenProject) -> dict[Queue, list[Share]]:
    """The queues that can be handed out."""
    with project.database.reading() as connection:
        found = queues.read_queues(connection)
        return {q: _shares(connection, q, q.plan.labelers) for q in found if q.plan and not q.plan.pooled}


def _file_of(queue: Queue, name: str) -> str:
    """Distinct within the queue, and safe on any system whatever the names hold."""

    def plain(text: str) -> str:
        return "-".join(re.findall(r"[^\W_]+", text.lower()))[:30].strip("-")

    alike = sum(plain(other) == plain(name) for other in (queue.plan.labelers if queue.plan else ()))
    apart = content_hash(fold(name))[:6] if alike > 1 or not plain(name) else ""
    return "-".join(filter(None, [plain(queue.name), plain(name), apart])) + SUFFIX


def check_folder(queue: Queue, folder: Path, names: Sequence[str]) -> None:
    with writing_to(folder):
        if not (folder.is_dir() or (folder.parent.is_dir() and not folder.exists())):
            raise Refusal(f"{folder} is not a folder, and cannot be made one. Choose another place.")
        _check_free([folder / _file_of(queue, name) for name in names])


def hand_out(
    project: OpenProject,
    queue: Queue,
    out: Path,
    to: Sequence[str] = (),
    progress: Progress | None = None,
    *,
    folder: bool = False,
) -> HandedOut:
    """Write all the files or none. For one labeler `out` is the file, unless it is a folder or is to be one."""
    progress = progress or Progress()
    with writing_to(out), project.database.reading() as connection:
        queue, plan = _dealt(connection, queue)
        if stranger := next((name for name in to if not plan.includes(name)), None):
            raise Refusal(
                f'{shorten(stranger)} is not in the queue "{queue.name}". Its labelers are {listed(plan.labelers)}.'
            )
        wanted = [name for name in plan.labelers if not to or fold(name) in map(fold, to)]
        every = _shares(connection, queue, wanted)
        single = len(to) == 1 and not (folder or out.is_dir())
        if not single and out.suffix == SUFFIX and not out.is_dir():
            raise Refusal(
                f"Each labeler gets a file of their own. Give a folder in place of {out}, or name one labeler."
            )
        files = [
            (share, out if single else out / _file_of(queue, share.labeler.name)) for share in every if share.cases
        ]
        handed = HandedOut(queue, files, [share.labeler.name for share in every if not share.cases])
        if not files:
            raise Refusal(f'The queue "{queue.name}" has no cases for {listed(wanted, "or")}. Reassign some first.')
        done, total = 0, sum(share.cases for share, _ in files)
        with _drafts([path for _, path in files], None if single else out) as drafts:
            for (share, _), draft in zip(files, drafts, strict=True):
                for written in _write(connection, project.name, queue, plan, share.labeler, draft):
                    progress.report(done := done + written, total)
        shared = {
            path: listing.case_pks(Selection(connection, Scope(queue, labeler=x.labeler.name))) for x, path in files
        }
    for path, pks in shared.items():
        copies.remember(project, "handout", path, pks)
    return handed


def _check_free(paths: Sequence[Path]) -> None:
    for path in paths:
        # A log left from another project of that name would be read as part of the new one.
        if taken := next((p for p in (path, Path(f"{path}-wal")) if p.exists() or p.is_symlink()), None):
            raise Refusal(f"{taken} exists already, and may hold labels. Merge and remove it, or choose another place.")


@contextmanager
def _drafts(paths: Sequence[Path], folder: Path | None) -> Iterator[list[Path]]:
    """Places to write, from which the files move to `paths` together."""
    made, moved = False, list[Path]()
    try:
        _check_free(paths)
        if folder and not folder.is_dir():
            folder.mkdir(mode=0o700)
            made = True
        with folder_in(paths[0].parent) as scratch:
            drafts = [scratch / f"{number}{SUFFIX}" for number in range(len(paths))]
            yield drafts
            _check_free(paths)
            for draft, path in zip(drafts, paths, strict=True):
                moved.append(take_name(draft, path))
    except BaseException:
        with suppress(OSError):
            for path in moved:
                path.unlink()
            if made and folder:
                folder.rmdir()
        raise


def _blinded(case: Case) -> Case:
    """Only what is listed here is kept, so a field added later cannot leak."""
    kept = ("expected", "reference", "ambiguity", "goal", "attack", "error", "model", "category", "source_id")
    fields = {name: getattr(case, name) for name in (*kept, "stable_id", "group", "seed")}
    steps = tuple(MutationStep(step.operator, step.prompt, None, step.response) for step in case.steps)
    return Case(case.conversation, steps=steps, **fields)


def _abridged(record: CaseRecord, queue: Queue, who: Labeler, dataset: Dataset, position: int) -> CaseRecord:
    """No source's own row goes along, blind or not: it may hold other people's labels."""
    practice = any(each.queue == queue.id and each.role == "practice" for each in record.assignments)
    source, outlook = Source(dataset, abs(position), None), record.outlook
    if not queue.blind:
        source = replace(source, judgments=tuple(record.judgments), decision=outlook.decision, tier=outlook.tier)
    # A stratum spells out the judges' votes.
    own = (replace(label, stratum=None) for label in record.labels if label.labeler.id == who.id)
    return CaseRecord(
        record.id,
        _blinded(record.case) if queue.blind else record.case,
        (source,),
        tuple(replace(label, origin="single") if label.origin == "check" else label for label in own),
        tuple(current(record.adjudications)) if practice else (),
        keys=record.keys,
        assignments=(Assignment(queue.id, int(not practice), "practice" if practice else "work", position),),
    )


def _write(ours: Connection, title: str, queue: Queue, plan: Plan, who: Labeler, path: Path) -> Iterator[int]:
    """Says how many cases it has written since it last did."""
    known, pks = setup.read_setup(ours), listing.case_pks(Selection(ours, Scope(queue, "-is:purged", who.name)))
    practice = handouts.count_practice(ours, queue, who)
    likeness = Queue(queue.id, queue.name, plan=Plan((who.name,), blind=plan.blind, practice=practice))

    def fill(connection: Connection) -> None:
        for definition in known.rubrics:
            rubrics.add_rubric(connection, definition)
        notice = f"{known.notice} {_NOTICE.format(name=who.name)}".strip()
        for key, value in {"name": title, "rubric": known.rubric, "notice": notice}.items():
            setup.write_setting(connection, key, value)
        setup.write_handed(connection, Handed(who.name, queue.id))
        labelers.enrol(connection, who)
        labelers.set_care(connection, who, labelers.read_care(ours, who.name))
        labelers.set_place(connection, who, {"blind": plan.blind, "view": "review", "review": {"queue": queue.id}})
        queues.add_queue(connection, likeness)

    id = f"h1-{content_hash([queue.id, who.id])}"
    dataset = Dataset(id, queue.name, HANDOUT, "handout", id, now())
    with OpenProject(create_database(path, fill)) as handout:
        stage, marks = staging.Staging(handout.database), dict[int, Marks]()
        with handout.database.reading() as connection:
            policy = setup.read_policy(connection)
        for number, page in enumerate(labels.chunks(pks, cases.PAGE)):
            found = enumerate(cases.read_records(ours, page), number * cases.PAGE - practice)
            records = [_abridged(record, queue, who, dataset, position) for position, record in found]
            stored = stage.add(records, policy)
            own = outlines.read(ours, stored)
            marks |= {stored[id]: outline.marks[who.id] for id, outline in own.items() if who.id in outline.marks}
            yield len(page)
        with handout.database.writing() as connection:
            stage.publish(connection, policy, policy)
            handouts.claim_in_order(connection, who)
            for pk, each in marks.items():
                labelers.set_marks(connection, who, pk, **vars(each))
        handout.database.tidy()
