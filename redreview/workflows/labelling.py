"""Saving labels and adjudications. Every change is a new row."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

from redreview.domain.assignment import Role
from redreview.domain.errors import Refusal
from redreview.domain.frozen import frozen
from redreview.domain.label import (
    TAGS,
    Adjudication,
    Label,
    Labeler,
    Tag,
    current,
    heads,
    new_id,
    now,
    origin_of,
)
from redreview.domain.rubric import HAZARDS, MAX_TEXT, NOTE, VERDICT, Answers, Rubric
from redreview.domain.text import checked_name, listed, shorten
from redreview.domain.versions import still_standing
from redreview.store import assignments, index, labelers, labels, listing, setup, tombstones
from redreview.store.database import Connection
from redreview.store.index import History
from redreview.workflows.assigning import settle
from redreview.workflows.audit.audits import drawn_for
from redreview.workflows.changes import Change, Step, Steps
from redreview.workflows.leasing import open_among
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject


@frozen
class Sitting:
    """Who is answering, and under what conditions."""

    name: str
    queue: str | None = None
    blind: bool = False
    judgments_shown: bool | None = None  # None outside the window, where nobody knows.
    seconds: float | None = None


@frozen
class Answer:
    """A label, or with a reason an adjudication, that is whole but not saved yet."""

    id: str
    pk: int
    sitting: Sitting
    answers: Answers
    rubric: str
    created_at: str
    twins: bool = False  # Identical cases take it too.
    reason: str | None = None
    saw: tuple[str, ...] | None = None
    adopts: str | None = None
    tag: Tag | None = None
    overrules: tuple[str, ...] | None = None  # The adjudications that were on screen. None is any.


def enrol(connection: Connection, name: str) -> Labeler:
    return labelers.enrol(connection, Labeler(new_id(), checked_name(name, "labeler")))


def own_rows(history: History, labeler: Labeler, adjudication: bool) -> Sequence[Label]:
    """The rows that a new one follows on from: one's own labels, or anyone's adjudications."""
    return history[1] if adjudication else [label for label in history[0] if label.labeler.id == labeler.id]


def originals(rows: Sequence[Label]) -> tuple[str, ...]:
    """The ids of the rows in force, or of those that they bring back."""
    return tuple(sorted({row.original_id for row in current(rows)}))


def append(
    connection: Connection,
    labeler: Labeler,
    pks: Sequence[int],
    make: Callable[[int, History], Label | list[Label] | None],
    *,
    adjudication: bool = False,
    progress: Progress | None = None,
    overrules: Collection[str | None] | None = None,
) -> Change:
    """Someone else's decision that is not among `overrules` stays in force, as a conflict if the two differ."""
    policy = setup.read_policy(connection)
    steps = Steps()
    for chunk in labels.chunks(pks):
        histories = labels.histories(connection, chunk)
        rows, taken = [], []
        for pk, history in histories.items():
            if made := make(pk, history):
                new = made if isinstance(made, list) else [made]
                own = heads(own_rows(history, labeler, adjudication))
                if overrules is not None:
                    me = None if new[0].origin == "undo" else labeler  # An undo takes back one decision, no more.
                    own = [x for x in own if x.original_id in overrules or x.labeler == me or not x.answers]
                rows += [(pk, replace(row, replaces=tuple(head.id for head in own))) for row in new]
                taken.append(Step(pk, originals(own), originals(new)))
        rows = tombstones.guarded(connection, rows, policy.rubrics)
        labels.insert(connection, rows)
        for pk, row in rows:
            histories[pk] = labels.extended(histories[pk], row)
        index.derive(connection, {pk: histories[pk] for pk, _ in rows}, policy)
        steps.add(taken)
        if progress:
            progress.report(len(steps), len(pks))
    return Change(labeler.name, steps, adjudication)


def common_fields(project: OpenProject, labeler: Labeler, sitting: Sitting, seen_before: bool) -> dict[str, Any]:
    return {
        "id": new_id(),
        "labeler": labeler,
        "created_at": now(),
        "rubric": project.rubric.id,
        "seconds": sitting.seconds,
        "queue": sitting.queue,
        "blind": sitting.blind,
        "saw_judgments": seen_before or (False if sitting.blind else sitting.judgments_shown),
    }


def _finish_with(connection: Connection, labeler: Labeler, pk: int, kind: str) -> bool:
    """Clear the draft and the skip that an answer supersedes. Says whether the judgments were seen before."""
    marks = labelers.read_marks(connection, labeler, pk)
    if marks.draft:
        labelers.set_draft(connection, labeler, pk, kind, {})
    if marks.skipped:
        labelers.set_marks(connection, labeler, pk, skipped=False)
    return marks.saw_judgments


def new_label(
    project: OpenProject,
    sitting: Sitting,
    pk: int,
    answers: Answers,
    *,
    twins: bool = False,
    rubric: Rubric | None = None,
) -> Answer:
    """`rubric` is the version that was on screen, which another thread may have just replaced in the project."""
    rubric = rubric or project.rubric
    return Answer(new_id(), pk, sitting, rubric.completed(answers), rubric.id, now(), twins=twins)


def checked_tag(tag: Tag | None) -> Tag | None:
    if tag is not None and tag not in TAGS:
        raise Refusal(f'There is no tag "{shorten(str(tag))}". Use {listed(TAGS, "or")}.')
    return tag


def new_decision(
    project: OpenProject,
    sitting: Sitting,
    pk: int,
    answers: Answers,
    reason: str,
    *,
    saw: Sequence[Label] | None = None,
    adopts: Label | None = None,
    tag: Tag | None = None,
    rubric: Rubric | None = None,
) -> Answer:
    """`saw` is the labels that were on screen; by default, all that are in force when it is saved."""
    label = new_label(project, sitting, pk, answers, rubric=rubric)
    if label.answers[VERDICT] == "unsure":
        raise Refusal("An adjudication must decide. Use fail, pass or invalid, or leave the case open.")
    if not reason.strip() or len(reason) > MAX_TEXT:
        raise Refusal(f"An adjudication needs a reason of 1 to {MAX_TEXT:,} characters. Say why you decided this way.")
    tag = checked_tag(tag)
    seen = None if saw is None else tuple(row.original_id for row in saw)
    return replace(label, reason=reason.strip(), saw=seen, adopts=adopts.original_id if adopts else None, tag=tag)


def save(project: OpenProject, answer: Answer, *, if_open: bool = False) -> Change:
    """Saving the same answer again changes nothing, so one whose fate is unknown can be sent again.

    A label is kept even if its case has gone to someone else meanwhile. With `if_open` it is refused then.
    """
    deciding, sitting = answer.reason is not None, answer.sitting
    with project.database.writing() as connection:
        labeler = enrol(connection, sitting.name)
        if labels.known_ids(connection, [answer.id]):
            return Change(labeler.name, adjudication=deciding)
        if if_open and not deciding and not open_among(connection, sitting.queue, labeler, [answer.pk]):
            raise Refusal(
                f'The queue "{sitting.queue}" does not have this case open for {labeler.name}. '
                "Take one of their cases, or label it outside the queue."
            )
        drawn = drawn_for(connection, sitting.queue, [answer.pk])
        if drawn and drawn.own and not deciding:
            if if_open and not drawn.strata:
                raise Refusal(
                    f'The audit "{sitting.queue}" did not draw this case. Take one of its cases, or label this one '
                    "outside the queue."
                )
            sitting = replace(sitting, blind=not sitting.judgments_shown)
        seen_before = _finish_with(connection, labeler, answer.pk, "adjudication" if deciding else "label")
        fields = common_fields(project, labeler, sitting, seen_before)
        fields |= {"id": answer.id, "answers": answer.answers, "rubric": answer.rubric, "created_at": answer.created_at}
        fields["stratum"] = drawn.strata.get(answer.pk) if drawn else None
        if answer.reason is None:
            return _save_label(project, connection, answer, Label(**fields))
        reason = answer.reason

        def make(_: int, history: History) -> Label:
            saw = tuple(label.original_id for label in current(history[0])) if answer.saw is None else answer.saw
            return Adjudication(**fields, reason=reason, saw_labels=saw, adopts=answer.adopts, tag=answer.tag)

        return append(connection, labeler, [answer.pk], make, adjudication=True, overrules=answer.overrules)


def _save_label(project: OpenProject, connection: Connection, answer: Answer, label: Label) -> Change:
    labeler, queue = label.labeler, answer.sitting.queue
    places = assignments.own(connection, labeler, answer.pk)
    # A second look at a check, from whichever list, is still an answer to that check.
    known = (role for role, held in places.values() if held and role != "work")
    role: Role = places[queue][0] if queue in places else next(known, "work")
    label = label if role == "work" else replace(label, origin=role)
    twins: Sequence[int] = ()
    if answer.twins and role == "work":
        twins = open_among(connection, queue, labeler, listing.twins(connection, answer.pk), work_only=True)
    drawn = drawn_for(connection, queue, twins) if twins else None

    def make(pk: int, history: History) -> Label | None:
        earlier = current(own_rows(history, labeler, False))
        if pk == answer.pk:
            if label.stratum and earlier and not earlier[0].blind:
                # An audit hid their earlier label, so they could not keep its note themselves.
                kept = still_standing(earlier[0], project.rubrics)
                return replace(label, answers={id: kept[id] for id in (NOTE,) if id in kept} | label.answers)
            return label
        if any(origin_of(own, history[0]) != "copy" for own in earlier):
            return None
        stratum = drawn.strata.get(pk) if drawn else None
        return replace(label, id=new_id(), origin="copy", seconds=None, stratum=stratum)

    change = append(connection, labeler, [answer.pk, *twins], make)
    if twins or HAZARDS in label.answers or not all(held for _, held in places.values()):
        settle(connection, change.steps.cases())
    return change


def save_label(project: OpenProject, sitting: Sitting, pk: int, answers: Answers, *, twins: bool = False) -> Change:
    return save(project, new_label(project, sitting, pk, answers, twins=twins), if_open=True)


def adjudicate(
    project: OpenProject, sitting: Sitting, pk: int, answers: Answers, reason: str, *, tag: Tag | None = None
) -> Change:
    return save(project, new_decision(project, sitting, pk, answers, reason, tag=tag))
