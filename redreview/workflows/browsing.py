"""Finding cases and looking at them: queues, lists, counts, and a labeler's own marks."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from redreview.domain.assignment import Role
from redreview.domain.errors import Refusal
from redreview.domain.filters import Term, parse
from redreview.domain.frozen import frozen
from redreview.domain.invisible import marked
from redreview.domain.label import Label, Labeler, Marks, current, new_id
from redreview.domain.queues import ADJUDICATED, ALL, LABEL_AGAIN, REVIEW_QUEUES, TAGGED, Listing, Queue, Scope, Summary
from redreview.domain.record import CaseRecord, Dataset
from redreview.domain.rubric import Answers
from redreview.domain.text import checked_name, fold, listed, loose, one_line, shorten
from redreview.domain.truth import Policy, Truth
from redreview.store import audits, cases, datasets, labelers, labels, leases, listing, queues, setup, shapes
from redreview.store.database import Connection
from redreview.store.selection import Selection, judge_names
from redreview.workflows import leasing
from redreview.workflows.assigning import settle
from redreview.workflows.labelling import enrol
from redreview.workflows.project import OpenProject


@frozen
class OpenCase:
    """A case as one labeler has it in front of them."""

    pk: int
    record: CaseRecord
    truth: Truth
    marks: Marks
    mine: list[Label]  # More than one is a conflict.
    others: list[Label]
    twins: tuple[int, ...] = ()  # Other cases with the same conversation.
    audit_split: bool = False  # An audit drew it and its labelers split, so it is to be decided blind.

    @property
    def judged(self) -> bool:
        return bool(self.record.judgments) or self.record.outlook.decision is not None

    def role_in(self, queue: Queue) -> Role:
        return next((each.role for each in self.record.assignments if each.queue == queue.id), "work")

    def for_audit(self) -> "OpenCase":
        """Without the labeler's own sighted labels, which would hand them a verdict that the judges had swayed."""
        mine = [label for label in self.mine if label.blind]
        if mine == self.mine and all(label.blind for label in self.record.labels):
            return self
        blind = tuple(label for label in self.record.labels if label.blind)
        return replace(self, mine=mine, record=replace(self.record, labels=blind, adjudications=()))


@frozen
class Overview:
    notice: str
    policy: Policy
    queues: list[Queue]
    labelers: list[Labeler]
    datasets: list[Dataset]
    handed_out: bool = False  # The project is one labeler's share of another.
    may_adjudicate: bool = True  # On a server, a labeler's role may not.


def overview(project: OpenProject) -> Overview:
    with project.database.reading() as connection:
        found = setup.read_setup(connection)
        known = list(cases.read_datasets(connection).values())
        handed_out = setup.read_handed(connection) is not None
        everyone, may_adjudicate = labelers.everyone(connection), project.database.may_adjudicate(connection)
        return Overview(found.notice, found.policy, list(found.queues), everyone, known, handed_out, may_adjudicate)


def status(project: OpenProject, scope: Scope) -> dict[str, Any]:
    from redreview.workflows.rankings import contests  # The window starts without it.

    counts = {
        "cases": "",
        "flagged": "is:flagged",
        "judge_splits": "is:judges-split",
        "labelled": "is:labelled",
        "human_splits": "is:disputed -is:adjudicated",
        "needs_adjudication": "is:disputed",
        "adjudicated": "is:adjudicated",
        "ground_truth": "truth:any",
    }
    with project.database.reading() as connection:
        selection = Selection(connection, scope)
        people = listing.active_labelers(connection)
        accounts = datasets.read_accounts(connection).values()
        scorers = [rater.name for account in accounts for rater in account.raters if rater.kind == "judge"]
        return {
            **dict(zip(counts, listing.count(selection, *counts.values()), strict=True)),
            "quality_reviews": listing.count_quality_reviews(selection),
            **contests.counts(connection, scope),
            "judges": list(dict.fromkeys([*judge_names(connection), *scorers])),
            "labelers": [labeler.name for labeler in people],
            "model_labelers": [labeler.name for labeler in people if labeler.kind == "model"],
            "adjudicators": [labeler.name for labeler in listing.adjudicators(connection)],
            "datasets": list(dict.fromkeys(d.name for d in cases.read_datasets(connection).values())),
            "notice": setup.read_setting(connection, "notice") or "",
        }


def find_queue(project: OpenProject, name: str | None) -> Queue:
    if name is None:
        return ALL
    known = [*REVIEW_QUEUES, LABEL_AGAIN, ADJUDICATED, *TAGGED, *overview(project).queues]
    for queue in known:
        if loose(name) in (loose(queue.id), loose(queue.name)):
            return queue
    raise Refusal(f'There is no queue "{shorten(name)}". Use {listed((queue.name for queue in known), "or")}.')


def scope_of(project: OpenProject, where: str | None, queue: str | None = None, labeler: str | None = None) -> Scope:
    """A name that the project lacks matches nothing, which a script may expect. So it gets a warning, not a refusal."""
    scope = Scope(find_queue(project, queue), where or "", labeler)
    if any(term.field in listing.NAMED for term in parse(scope.filter)):
        with project.database.reading() as connection:
            try:
                _check_names(connection, parse(scope.filter))
            except Refusal as refusal:
                logging.getLogger("redreview").warning("%s", marked(str(refusal)))
    return scope


def _check_names(connection: Connection, terms: Sequence[Term]) -> None:
    for term in (term for term in terms if term.field in listing.NAMED):
        listing.check_names(connection, term.field, term.values)


def check_filter(project: OpenProject, filter: str, *, blind: bool) -> None:
    """Someone who types a name that the project lacks is told so."""
    with project.database.reading() as connection:
        (selection := Selection(connection, Scope(filter=filter, blind=blind))).check()
        _check_names(connection, selection.terms)


def save_queue(project: OpenProject, name: str, filter: str) -> Queue:
    queue = Queue(new_id(), checked_name(name, "queue"), one_line(filter))
    with project.database.writing() as connection:
        Selection(connection, Scope(queue)).check()
        if queues.name_taken(connection, queue.name):
            raise Refusal(f'There is already a queue called "{queue.name}". Choose another name.')
        queues.add_queue(connection, queue)
    return queue


def remove_queue(project: OpenProject, queue: Queue) -> None:
    with project.database.writing() as connection:
        if queue.id not in (known.id for known in queues.read_queues(connection)):
            raise Refusal(f'"{queue.name}" is not a saved or shared queue, so it cannot be removed.')
        waiting = set(queues.remove_queue(connection, queue)).intersection(labels.answered_cases(connection))
        labels.rederive(connection, sorted(waiting), setup.read_policy(connection))


def find_case(project: OpenProject, name: str) -> int:
    with project.database.reading() as connection:
        return cases.find(connection, name)


def list_cases(project: OpenProject, scope: Scope, limit: int | None = None) -> Listing:
    with project.database.reading() as connection:
        return listing.listing(Selection(connection, scope), limit)


def first_page(project: OpenProject, scope: Scope, size: int, pk: int | None) -> tuple[Listing, bool]:
    """The start of the list, and whether the case `pk` is anywhere in it."""
    page = list_cases(project, scope, size)
    if pk is None or pk in page.pks or len(page.pks) < size:
        return page, pk in page.pks
    among_picked = scope.picked is None or pk in scope.picked
    return page, among_picked and bool(list_cases(project, replace(scope, picked=(pk,))).pks)


def first_case(project: OpenProject, scope: Scope) -> int | None:
    """The first case still to do, without waiting for the whole list."""
    with project.database.reading() as connection:
        return listing.first_open(Selection(connection, scope))


def next_case(project: OpenProject, queue: Queue, name: str) -> CaseRecord | None:
    if queue.plan and not queue.plan.includes(name):
        raise Refusal(f'{shorten(name)} is not in the queue "{queue.name}". It has {listed(queue.plan.labelers)}.')
    scope = Scope(queue, labeler=name, spare=True)
    pk = next(iter(leasing.take(project, queue, name)), None) if queue.pooled else first_case(project, scope)
    return None if pk is None else open_case(project, scope, pk).record


def count_cases(project: OpenProject, scope: Scope) -> tuple[int, int]:
    """How many of the scope's cases are done, and how many there are."""
    with project.database.reading() as connection:
        done, total = listing.count(Selection(connection, scope), scope.queue.done, "")
        if scope.queue.pooled and scope.labeler:
            holder = leases.holder(connection, queues.read_shared(connection, scope.queue)[0], fold(scope.labeler))
            total = done + (holder.left() if holder else 0)
        return done, total


def summaries(project: OpenProject, scope: Scope, pks: Sequence[int]) -> list[Summary]:
    with project.database.reading() as connection:
        return listing.summaries(Selection(connection, scope), pks)


def vocabulary(project: OpenProject) -> dict[str, list[str]]:
    with project.database.reading() as connection:
        return listing.vocabulary(connection)


def judged_within(selection: Selection, record: CaseRecord) -> CaseRecord:
    """The record with one dataset's judgments only, where the filter names one."""
    own = tuple(source for source in record.sources if source.dataset.id in selection.dataset_ids)
    return replace(record, sources=own) if own else record


def open_case(project: OpenProject, scope: Scope, pk: int) -> OpenCase:
    with shapes.as_damage(project.path), project.database.reading() as connection:
        record = judged_within(Selection(connection, scope), cases.read_records(connection, [pk])[0])
        me = labelers.named(connection, scope.labeler or "")
        standing, truth = current(record.labels), record.truth(setup.read_policy(connection))
        contested = truth.state in ("split", "adjudication")
        return OpenCase(
            pk,
            record,
            truth,
            labelers.read_marks(connection, me, pk),
            mine=[label for label in standing if label.labeler == me],
            others=sorted((x for x in standing if x.labeler != me), key=lambda x: fold(x.labeler.name)),
            twins=tuple(listing.twins(connection, pk)),
            audit_split=contested and bool(record.assignments and audits.to_decide_blind(connection, [pk])),
        )


def records(project: OpenProject, scope: Scope) -> Iterator[CaseRecord]:
    """Every case of the scope, from one snapshot, a few at a time."""
    with shapes.as_damage(project.path), project.database.reading() as connection:
        selection = Selection(connection, scope)
        for chunk in labels.chunks(listing.case_pks(selection), cases.PAGE):
            yield from (judged_within(selection, record) for record in cases.read_records(connection, chunk))


def read_place(project: OpenProject, name: str) -> dict[str, Any]:
    with project.database.reading() as connection:
        return labelers.read_place(connection, name)


def remember(
    project: OpenProject, name: str, pk: int | None = None, place: dict[str, Any] | None = None, **marks: Any
) -> None:
    """Keep changes to a labeler's place, or their marks on a case: bookmarked, skipped or saw_judgments."""
    with project.database.writing() as connection:
        labeler = enrol(connection, name)
        if pk is not None and marks:
            labelers.set_marks(connection, labeler, pk, **marks)
            if marks.get("skipped"):
                settle(connection, [pk])
        if place is not None:
            labelers.set_place(connection, labeler, labelers.read_place(connection, labeler.name) | place)


def keep_draft(project: OpenProject, name: str, pk: int, kind: str, answers: Answers) -> None:
    """Keep answers that are not a label or an adjudication yet, such as a half-typed note."""
    with project.database.writing() as connection:
        labelers.set_draft(connection, enrol(connection, name), pk, kind, answers)
