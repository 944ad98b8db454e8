"""Sharing a queue out among labelers, and moving its work between them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from random import Random

from redreview.domain.assignment import Plan, distinct_names
from redreview.domain.dealing import deal, least_loaded
from redreview.domain.errors import Refusal
from redreview.domain.filters import parse
from redreview.domain.label import Labeler, new_id
from redreview.domain.location import Server
from redreview.domain.pk_set import PkSet
from redreview.domain.queues import Queue, Scope
from redreview.domain.text import checked_name, fold, listed, one_line, shorten
from redreview.store import assignments, labels, listing, queues, seats, setup
from redreview.store.database import Connection
from redreview.store.seats import Team
from redreview.store.selection import Selection
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject
from redreview.workflows.queue_layout import DECIDED, lay_out
from redreview.workflows.queue_turns import Turns, turns_for


def pools_by_default(project: OpenProject) -> bool:
    """A team on a server is there to come for cases. One that passes files needs them dealt out."""
    return isinstance(project.path, Server)


def shares_an_audit(filter: str) -> bool:
    """Such a queue is blind, whatever was asked."""
    return any(term.field == "audit" and not term.negated for term in parse(filter))


def count_available(project: OpenProject, filter: str) -> tuple[int, int]:
    """The cases that a filter would put in a queue, and the adjudicated ones that could be checks or practice."""
    with project.database.reading() as connection:
        matching, decided = (listing.count(Selection(connection, Scope(filter=f)), "")[0] for f in (filter, DECIDED))
        return matching, decided


def create_queue(project: OpenProject, name: str, plan: Plan, progress: Progress | None = None) -> Queue:
    """Labels that members gave before count towards those wanted."""
    plan = replace(plan.checked(), filter=one_line(plan.filter))
    if shares_an_audit(plan.filter):
        plan = replace(plan, blind=True).checked()
    queue = Queue(new_id(), checked_name(name, "queue"), plan=plan)
    with turns_for(project.database, plan.filter) as turns:
        _fill(queue, plan, turns, progress or Progress())
    return queue


def _check_name(connection: Connection, queue: Queue) -> None:
    if queues.name_taken(connection, queue.name):
        raise Refusal(f'There is already a queue called "{queue.name}". Choose another name.')


def _fill(queue: Queue, plan: Plan, turns: Turns, progress: Progress) -> None:
    """With a stage, the queue's new people are hidden until the last turn too."""
    reading, writing, stage = turns
    random, load = Random(plan.seed), Counter[int]()
    with reading() as connection:
        _check_name(connection, queue)
        laid_out, since = lay_out(connection, plan, random), seats.last_label(connection)
    with writing() as connection:
        if stage:
            for name in (*plan.labelers, *plan.former):
                stage.labeler(connection, Labeler(new_id(), name))
        queues.add_queue(connection, replace(queue, name=""))
        team = seats.read_team(connection, queues.read_shared(connection, queue)[0], plan)

    def place(connection: Connection, pks: Sequence[int]) -> None:
        seats.add_places(connection, team, {pk: laid_out.seats(pk) for pk in pks})
        assignments.take_stock(connection, pks)

    steps = [partial(place, pks=chunk) for chunk in labels.chunks(laid_out.by_pk())]
    for chunk in () if plan.pooled else labels.chunks(laid_out.pks):
        steps.append(partial(_deal, team=team, pks=chunk, load=load, random=random, new=team.active))
    for done, step in enumerate(steps):
        progress.report(done, len(steps))
        with writing() as connection:
            step(connection)
    with writing() as connection:
        _check_name(connection, queue)
        queues.name_queue(connection, queue)
        policy = setup.read_policy(connection)
        labels.rederive(connection, seats.kept_waiting(connection, team, policy.labels_per_case), policy)
        if stage:
            stage.publish(connection, policy, staged_under=policy)
            settle(connection, seats.labelled_since(connection, since))


def _deal(
    connection: Connection, team: Team, pks: Sequence[int], load: Counter[int], random: Random, new: Sequence[int] = ()
) -> None:
    """Members who are `new` also get the checks and the practice round."""
    before, people = seats.read(connection, team, pks), team.active
    after = {pk: deal(each, people, load, random) for pk, each in before.items()}
    for pk, each in before.items():
        if each.role != "work":
            after[pk] |= (joining := set(each.free(new)))
            load.update(joining)
    seats.write(connection, team, before, after)


def settle(connection: Connection, pks: Sequence[int] | None = None) -> None:
    """Pass on the cases that were skipped or opted out of, and take back those that have their labels."""
    for queue_pk, plan in queues.read_plans(connection).values():
        if not plan.pooled:
            team = seats.read_team(connection, queue_pk, plan)
            load, random = None, Random(plan.seed + sum(pks or ()))
            for chunk in labels.chunks(seats.places(connection, team) if pks is None else pks):
                # Counting everyone's load reads the whole queue, and most saves move nothing.
                if load is None:
                    found, people = seats.read(connection, team, chunk).values(), team.active
                    if all(deal(each, people, Counter(), random) == each.claimed for each in found):
                        continue
                    load = seats.load(connection, team)
                _deal(connection, team, chunk, load, random)


def reassign(
    project: OpenProject,
    queue: Queue,
    source: str | None = None,
    to: Sequence[str] = (),
    *,
    count: int | None = None,
    leave: bool = False,
) -> int:
    """Move open cases from `source` to `to`, or to everyone else; with no source, even the work out.

    Names in `to` join the queue, and with `leave` the source quits it. Returns how many cases changed hands.
    """
    if (leave or count is not None) and source is None:
        raise Refusal("Say whose cases to move.")
    if count is not None and (leave or count < 1):
        raise Refusal("Someone who leaves gives up all their cases." if leave else "The count must be 1 or more.")
    with project.database.writing() as connection:
        queue_pk, queue, before = queues.read_shared(connection, queue)
        plan = _new_plan(queue, before, source, distinct_names(to), leave)
        queues.change_queue(connection, replace(queue, plan=plan))
        team = seats.read_team(connection, queue_pk, plan)
        pks = seats.places(connection, team)
        # A newcomer's earlier labels now count.
        placed = PkSet(pks)
        answered = sorted(pk for pk in labels.answered_cases(connection) if pk in placed)
        labels.rederive(connection, answered, setup.read_policy(connection))
        if plan.pooled:
            if source and not leave:
                raise Refusal("A pooled queue has no cases dealt out to move. Add labelers to it, or let one leave.")
            return 0
        by_name = {fold(name): pk for pk, name in team.names.items()}
        giver = by_name[fold(source)] if source else None
        takers = [by_name[fold(name)] for name in to] if source and to else team.active
        new = [pk for pk in team.active if not before.includes(team.names[pk])]
        moved = _move(connection, team, pks, giver, takers, count)
        load, random = seats.load(connection, team), Random(plan.seed)
        for chunk in labels.chunks(pks):
            _deal(connection, team, chunk, load, random, new)
        return moved


def _new_plan(queue: Queue, plan: Plan, source: str | None, to: Sequence[str], leave: bool) -> Plan:
    if source is not None and not plan.includes(source):
        raise Refusal(
            f'{shorten(source)} is not in the queue "{queue.name}". Its labelers are {listed(plan.labelers)}.'
        )
    if source is not None and fold(source) in map(fold, to):
        raise Refusal(f"{source} cannot take over their own cases. Name someone else.")
    leaving = [name for name in plan.labelers if leave and fold(name) == fold(source or "")]
    staying = distinct_names(name for name in (*plan.labelers, *to) if name not in leaving)
    if not staying or (source and not leave and len(staying) == 1):
        raise Refusal(f'Nobody else is in the queue "{queue.name}". Name someone to take over.')
    plan = replace(plan, labelers=staying)
    return replace(plan, former=tuple(name for name in (*plan.former, *leaving) if not plan.includes(name)))


def _move(
    connection: Connection, team: Team, pks: Sequence[int], giver: int | None, takers: list[int], count: int | None
) -> int:
    load, random, moved = seats.load(connection, team), Random(team.plan.seed), 0
    # From the end, since the start of a ranked queue may be on someone's screen.
    for chunk in labels.chunks(pks[::-1]):
        before, after = seats.read(connection, team, chunk), {}
        for pk, each in before.items():
            holders = [who for who in each.claimed - each.labelled if giver in (None, who)]
            if each.role != "work" or not holders or moved == count or not (free := each.free(takers)):
                continue
            holder, taker = least_loaded(holders, load, random)[-1], least_loaded(free, load, random)[0]
            if giver is not None or load[holder] > load[taker] + 1:
                after[pk] = each.claimed - {holder} | {taker}
                load.update({holder: -1, taker: 1})
                moved += 1
        seats.write(connection, team, before, after)
    return moved
