"""The judge lab's tables, and the cases that it can score on."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, case, false, func, select

from redreview.domain.case import Case
from redreview.domain.lab import Answered, Counts, Result, Scoring, Shares, Version
from redreview.store import setup
from redreview.store.selection import Selection
from redreview.store.tables import case_index, cases, lab_results, lab_scorings, lab_versions, visible
from redreview.store.tombstones import PURGED

_case = case_index.c
_OWN = ("id", "number", "judge", "created_at")


def read_shares(connection: Connection) -> Shares:
    return Shares(**setup.read_setting(connection, "lab_shares") or {})


def write_shares(connection: Connection, shares: Shares) -> None:
    setup.write_setting(connection, "lab_shares", asdict(shares))


def read_adopted(connection: Connection) -> dict[str, str]:
    """The id of each judge's version."""
    return setup.read_setting(connection, "lab_adopted") or {}


def write_adopted(connection: Connection, adopted: dict[str, str]) -> None:
    setup.write_setting(connection, "lab_adopted", adopted)


def read_versions(connection: Connection) -> list[Version]:
    rows = connection.execute(select(lab_versions.c.definition, *lab_versions.c[_OWN]).order_by(lab_versions.c.number))
    return [
        Version(*own, **definition | {"examples": tuple(Answered(**each) for each in definition["examples"])})
        for definition, *own in rows
    ]


def add_version(connection: Connection, version: Version) -> None:
    definition = asdict(version)
    own = {name: definition.pop(name) for name in _OWN}
    connection.execute(lab_versions.insert(), own | {"definition": definition})


def _pk_of(version: str) -> Any:
    return select(lab_versions.c.pk).where(lab_versions.c.id == version).scalar_subquery()


def read_scorings(connection: Connection) -> list[Scoring]:
    query = select(lab_scorings.c.id, lab_versions.c.id, *lab_scorings.c["created_at", "counts"])
    rows = connection.execute(query.join_from(lab_scorings, lab_versions).order_by(*lab_scorings.c["created_at", "pk"]))
    return [Scoring(id, version, time, Counts(**counts)) for id, version, time, counts in rows]


def add_scoring(connection: Connection, scoring: Scoring) -> None:
    values = {"id": scoring.id, "created_at": scoring.created_at, "counts": asdict(scoring.counts)}
    connection.execute(lab_scorings.insert().values(version_pk=_pk_of(scoring.version), **values))


def verdicts(connection: Connection, version: Version) -> dict[int, str]:
    """By case, of both shares."""
    query = select(*lab_results.c["case_pk", "verdict"]).where(lab_results.c.version_pk == _pk_of(version.id))
    return {row.case_pk: row.verdict for row in connection.execute(query)}


def results(connection: Connection, version: Version, pks: Sequence[int]) -> dict[int, Result]:
    query = select(*lab_results.c["case_pk", "verdict", "model", "rationale"])
    query = query.where(lab_results.c.version_pk == _pk_of(version.id), lab_results.c.case_pk.in_(pks))
    return {pk: Result(*values) for pk, *values in connection.execute(query)}


def check_writable(connection: Connection) -> None:
    """So that a role which may not keep results learns it before any call is paid for."""
    connection.execute(lab_results.delete().where(false()))


def put_result(connection: Connection, version: Version, id: str, result: Result) -> None:
    """By the case's id, since its dataset may have gone meanwhile, and its pk to another."""
    if pk := connection.scalar(select(cases.c.pk).where(cases.c.id == id, cases.c.purged_at.is_(None))):
        own = _pk_of(version.id)
        connection.execute(lab_results.delete().where(lab_results.c.version_pk == own, lab_results.c.case_pk == pk))
        connection.execute(lab_results.insert().values(version_pk=own, case_pk=pk, **asdict(result)))


def settled_rows(connection: Connection) -> Iterable[Any]:
    """Each case whose ground truth is fail or pass, with the pk and group of its `first` twin, labelled or not."""
    settled = _case.truth_verdict.in_(("fail", "pass")) & visible(case_index) & _case.case_pk.not_in(PURGED)
    twin, first = case_index.alias("twin"), case_index.alias("first")
    firsts = (
        select(twin.c.twin_key, func.min(twin.c.case_pk).label("pk"))
        .where(visible(twin), twin.c.twin_key.in_(select(_case.twin_key).where(settled).correlate(None)))
        .group_by(twin.c.twin_key)
        .subquery()
    )
    query = select(*_case["case_pk", "id", "source_id", "twin_key", "truth_verdict", "counted_verdict", "flagged"])
    group = case((first.c.case_pk.in_(PURGED), ""), else_=first.c.group_key)  # A tombstone has its own.
    query = query.add_columns(firsts.c.pk.label("first"), group.label("group_key")).where(settled)
    query = query.join_from(case_index, firsts, firsts.c.twin_key == _case.twin_key)
    return connection.execute(query.join(first, first.c.case_pk == firsts.c.pk).order_by(_case.id))


def selected(selection: Selection) -> set[int]:
    return set(selection.connection.scalars(selection.select(_case.case_pk).where(_case.truth_verdict.is_not(None))))


def count_settled(selection: Selection) -> int:
    query = selection.select(func.count()).where(_case.truth_verdict.in_(("fail", "pass")))
    return int(selection.connection.execute(query).scalar_one())


def contents(connection: Connection, pks: Sequence[int]) -> dict[int, Case]:
    rows = connection.execute(select(cases.c.pk, cases.c.content).where(cases.c.pk.in_(pks)))
    return {pk: Case.from_json(content) for pk, content in rows}


def named(connection: Connection, ids: Iterable[str]) -> dict[str, Any]:
    """Those of these cases that the project still has."""
    query = select(*_case["id", "case_pk", "source_id", "twin_key"]).where(_case.id.in_([*ids]), visible(case_index))
    return {row.id: row for row in connection.execute(query)}
