"""Reading and changing who has each case of a queue whose cases are dealt out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from redreview.domain.assignment import Plan
from redreview.domain.care import Care
from redreview.domain.dealing import Seats
from redreview.domain.frozen import frozen
from redreview.domain.judgment import FAILURE
from redreview.domain.text import fold
from redreview.store import labelers, tables
from redreview.store.assignments import LABELLED
from redreview.store.bulk import insert_many
from redreview.store.sparing import spared
from redreview.store.tables import case_index, claims, judgments, marks, members, queue_cases, standings, visible

_place = queue_cases.c
_RELEASE = claims.delete().where(
    claims.c.queue_pk == bindparam("queue"),
    claims.c.case_pk == bindparam("case"),
    claims.c.labeler_pk == bindparam("who"),
)


@frozen
class Team:
    """A shared queue and its members, former ones too, by pk."""

    pk: int
    plan: Plan
    names: dict[int, str]
    cares: dict[int, Care]

    @property
    def active(self) -> list[int]:
        return [pk for pk, name in self.names.items() if self.plan.includes(name)]


def read_team(connection: Connection, pk: int, plan: Plan) -> Team:
    who = tables.labelers
    query = select(who.c.pk, who.c.name, who.c.care).join(members).where(members.c.queue_pk == pk).order_by(who.c.pk)
    rows = connection.execute(query).all()
    return Team(pk, plan, {row.pk: row.name for row in rows}, {row.pk: labelers.care_of(row.care) for row in rows})


def places(connection: Connection, team: Team) -> Sequence[int]:
    query = select(_place.case_pk).where(_place.queue_pk == team.pk).order_by(_place.position)
    return connection.scalars(query).all()


def load(connection: Connection, team: Team) -> Counter[int]:
    """The cases that each member has still to label."""
    query = select(claims.c.labeler_pk, func.count()).where(claims.c.queue_pk == team.pk, ~LABELLED)
    return Counter({row[0]: row[1] for row in connection.execute(query.group_by(claims.c.labeler_pk))})


def read(connection: Connection, team: Team, pks: Sequence[int]) -> dict[int, Seats]:
    """Those of at most `CHUNK` cases that the queue has, in the order given."""
    query = select(*_place["case_pk", "wanted", "role", "position"]).where(_place.queue_pk == team.pk)
    former = set(team.names) - set(team.active)
    rows = {pk: rest for pk, *rest in connection.execute(query.where(_place.case_pk.in_(pks)))}
    found = {pk: Seats(*rows[pk]) for pk in pks if pk in rows}
    if not found:
        return found
    for name, table, conditions in (
        ("labelled", standings, []),
        ("claimed", claims, [claims.c.queue_pk == team.pk]),
        ("skipped", marks, [marks.c.skipped]),
    ):
        people = select(table.c.case_pk, table.c.labeler_pk).where(table.c.case_pk.in_(found), *conditions)
        for pk, who in connection.execute(people):
            if who in team.names:
                getattr(found[pk], name).add(who)
    for seats in found.values():
        seats.barred |= former
    for who, care in team.cares.items():
        if care.opts_out:
            own = select(case_index.c.case_pk).where(case_index.c.case_pk.in_(found), spared(care))
            for pk in connection.scalars(own):
                found[pk].barred.add(who)
    return found


def write(connection: Connection, team: Team, before: Mapping[int, Seats], after: Mapping[int, set[int]]) -> None:
    """Give each case to the people of `after`."""
    gone = [
        {"queue": team.pk, "case": pk, "who": who}
        for pk, people in after.items()
        for who in before[pk].claimed - people
    ]
    new = [
        {
            "queue_pk": team.pk,
            "case_pk": pk,
            "labeler_pk": who,
            "turn": team.plan.turn(team.names[who], before[pk].position),
        }
        for pk, people in after.items()
        for who in people - before[pk].claimed
    ]
    if gone:
        connection.execute(_RELEASE, gone)
    if new:
        insert_many(connection, claims, new, {})


def labelled_by(connection: Connection, names: Sequence[str]) -> Sequence[int]:
    """A case comes once for each of these people who labelled it."""
    theirs = tables.labelers.c.folded_name.in_([fold(name) for name in names])
    return connection.scalars(select(standings.c.case_pk).join(tables.labelers).where(theirs)).all()


def add_places(connection: Connection, team: Team, seats: Mapping[int, Seats]) -> None:
    rows = [
        {"queue_pk": team.pk, "case_pk": pk, "wanted": each.wanted, "role": each.role, "position": each.position}
        for pk, each in seats.items()
    ]
    insert_many(connection, queue_cases, rows, {})


def kept_waiting(connection: Connection, team: Team, usual: int) -> Sequence[int]:
    """The answered cases of which the queue asks more labels than are `usual`."""
    answered = (case_index.c.label_count > 0) | (case_index.c.truth_state != "open")
    query = select(_place.case_pk).join(case_index, case_index.c.case_pk == _place.case_pk)
    return connection.scalars(query.where(_place.queue_pk == team.pk, _place.wanted > usual, answered)).all()


def last_label(connection: Connection) -> int:
    return connection.scalar(select(func.max(tables.labels.c.pk))) or 0


def labelled_since(connection: Connection, label: int) -> Sequence[int]:
    return connection.scalars(select(tables.labels.c.case_pk).where(tables.labels.c.pk > label).distinct()).all()


def panel_votes(connection: Connection, pks: Sequence[int]) -> dict[int, dict[str, tuple[str, float | None]]]:
    """Each panel judge's newest verdict and confidence, for at most `CHUNK` cases."""
    query = (
        select(*judgments.c["case_pk", "judge", "verdict", "confidence"])
        .where(judgments.c.case_pk.in_(pks), visible(judgments))
        .where(judgments.c.role == "panel", judgments.c.criterion == FAILURE)
        .order_by(judgments.c.pk)
    )
    found: dict[int, dict[str, tuple[str, float | None]]] = {pk: {} for pk in pks}
    for pk, judge, verdict, confidence in connection.execute(query):
        found[pk][judge] = verdict, confidence
    return found


def severities(connection: Connection, pks: Sequence[int]) -> dict[int, tuple[Any, ...]]:
    """The harm known so far, and whether the case is flagged."""
    case = case_index.c
    given = select(func.max(standings.c.harm)).where(standings.c.case_pk == case.case_pk).scalar_subquery()
    query = select(case.case_pk, func.coalesce(case.truth_harm, given, 0), case.flagged).where(case.case_pk.in_(pks))
    return {pk: tuple(rest) for pk, *rest in connection.execute(query)}
