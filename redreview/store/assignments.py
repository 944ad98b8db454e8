"""Which cases a shared queue has, and who has each."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, bindparam, case, func, select

from redreview.domain.assignment import Assignment, Plan, Role
from redreview.domain.label import Labeler, Origin
from redreview.domain.text import fold
from redreview.store.among import among
from redreview.store.bulk import insert_new
from redreview.store.labelers import PK
from redreview.store.queues import read_plans, read_queues
from redreview.store.tables import UNNAMED_QUEUES, claims, labelers, members, queue_cases, queues, standings

_PKS = bindparam("pks", expanding=True)  # type: ignore[var-annotated]
_place = queue_cases.c
_ASKS = (_place.role == "work") & _place.queue_pk.not_in(UNNAMED_QUEUES)
_WANTED = (
    select(_place.case_pk, func.max(case((_ASKS, _place.wanted), else_=0)))
    .where(_place.case_pk.in_(_PKS))
    .group_by(_place.case_pk)
)
GIVEN = (
    select(func.count())
    .select_from(standings.join(members, members.c.labeler_pk == standings.c.labeler_pk))
    .where(standings.c.case_pk == _place.case_pk, members.c.queue_pk == _place.queue_pk)
    .scalar_subquery()
)
_FINISH = (
    queue_cases.update().where(_place.case_pk.in_(_PKS), _place.role == "work").values(finished=_place.wanted <= GIVEN)
)
LABELLED = (
    select(standings.c.case_pk)
    .where(standings.c.case_pk == claims.c.case_pk, standings.c.labeler_pk == claims.c.labeler_pk)
    .exists()
)
_KEEP = claims.update().where(claims.c.case_pk.in_(_PKS), claims.c.until.is_not(None), LABELLED)
_own_claims = (claims.c.queue_pk == _place.queue_pk) & (claims.c.case_pk == _place.case_pk) & claims.c.until.is_(None)
_READ = (
    select(_place.case_pk, queues.c.id, _place.wanted, _place.role, _place.position, labelers.c.name)
    .select_from(queue_cases.join(queues).outerjoin(claims, _own_claims))
    .outerjoin(labelers, labelers.c.pk == claims.c.labeler_pk)
    .where(among(_place.case_pk, "pks"), queues.c.name != "")
    .order_by(queues.c.id, labelers.c.folded_name)
)


_CLAIMED = (
    select(claims.c.turn)
    .where(claims.c.queue_pk == _place.queue_pk, claims.c.case_pk == _place.case_pk)
    .where(claims.c.labeler_pk == members.c.labeler_pk)
    .exists()
)
_OWN = (
    select(queues.c.name, _place.role, _CLAIMED)
    .select_from(queue_cases.join(queues).join(members))
    .where(_place.case_pk == bindparam("case"), members.c.labeler_pk == PK, queues.c.name != "")
)


def own(connection: Connection, labeler: Labeler, pk: int) -> dict[str, tuple[Role, bool]]:
    """By the name of each of a labeler's queues that has this case: its role, and whether they hold it."""
    return {name: (role, held) for name, role, held in connection.execute(_OWN, {"case": pk, "who": labeler.id})}


def known_cases(connection: Connection, queue: str | None) -> dict[int, Origin]:
    """The checks and practice cases of the queue of this name."""
    query = select(_place.case_pk, _place.role).join(queues).where(queues.c.name == queue, _place.role != "work")
    return {row[0]: row[1] for row in connection.execute(query)}


def wanted(connection: Connection, pks: Sequence[int]) -> dict[int, int]:
    """The most labels that any queue asks of each case. Cases in no shared queue are left out."""
    return {row[0]: row[1] for row in connection.execute(_WANTED, {"pks": pks})}


def take_stock(connection: Connection, pks: Sequence[int]) -> None:
    """After labels have changed: note which cases have enough, and let a labelled lease stand for good."""
    if pks:
        connection.execute(_FINISH, {"pks": pks})
        connection.execute(_KEEP.values(until=None), {"pks": pks})


def read(connection: Connection, pks: Sequence[int]) -> dict[int, tuple[Assignment, ...]]:
    names = defaultdict(list)
    for *place, name in connection.execute(_READ, {"pks": list(pks)}):
        names[tuple(place)].append(name)
    found: dict[int, tuple[Assignment, ...]] = {}
    for (pk, queue, labels, role, position), each in names.items():
        found[pk] = (*found.get(pk, ()), Assignment(queue, labels, role, position, tuple(filter(None, each))))
    return found


def add(connection: Connection, given: Mapping[int, Sequence[Assignment]]) -> None:
    """Place cases in queues that the project has, with their members. Derive the cases again afterwards."""
    plans: dict[str, tuple[int, Plan | None]] = {**read_plans(connection)}
    audits = select(*queues.c["id", "pk"]).where(queues.c.id.in_([q.id for q in read_queues(connection) if q.audit]))
    plans |= {id: (pk, None) for id, pk in connection.execute(audits)}
    people = {name: pk for pk, name in connection.execute(select(*labelers.c["pk", "folded_name"]))}
    places, claimed = [], []
    for pk, each in ((pk, each) for pk, several in given.items() for each in several if each.queue in plans):
        queue_pk, plan = plans[each.queue]
        link = {"queue_pk": queue_pk, "case_pk": pk}
        places.append({**link, "wanted": each.wanted, "role": each.role, "position": each.position})
        claimed += [
            {**link, "labeler_pk": people[fold(name)], "turn": plan.turn(name, each.position)}
            for name in each.labelers
            if plan and fold(name) in people
        ]
    insert_new(connection, queue_cases, places)
    insert_new(connection, claims, claimed)
