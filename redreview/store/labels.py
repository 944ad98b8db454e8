"""Reading and appending labels and adjudications."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from typing import Any, TypeVar

from sqlalchemy import Connection, Executable, Table, bindparam, select, union, union_all

from redreview.domain.label import Adjudication, Label, Labeler
from redreview.domain.truth import Policy
from redreview.store import index, labelers, tables
from redreview.store.among import among
from redreview.store.index import History

T = TypeVar("T")
CHUNK = 500
_TABLES: dict[type[Label], Table] = {Label: tables.labels, Adjudication: tables.adjudications}
_FIELDS = {kind: [field.name for field in fields(kind) if field.name != "labeler"] for kind in _TABLES}


def chunks(items: Sequence[T], size: int = CHUNK) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), size):
        yield items[start : start + size]


def _query(kind: type[Label]) -> Executable:
    table, who = _TABLES[kind], tables.labelers
    return (
        select(table.c.case_pk, who.c.id, who.c.name, who.c.kind, *(table.c[name] for name in _FIELDS[kind]))
        .join_from(table, who)
        .where(among(table.c.case_pk, "pks"))
        .where(tables.visible(table) | (table.c.import_pk == bindparam("staged")))
        .order_by(table.c.pk)
    )


_QUERIES = {kind: _query(kind) for kind in _TABLES}
_INSERTS = {kind: table.insert().values(labeler_pk=labelers.PK) for kind, table in _TABLES.items()}
_IDS = bindparam("ids", expanding=True)  # type: ignore[var-annotated]
_KNOWN = union_all(*(select(table.c.id).where(table.c.id.in_(_IDS)) for table in _TABLES.values()))


def histories(connection: Connection, pks: Sequence[int], staged: int | None = None) -> dict[int, History]:
    """Every label and adjudication of at most `CHUNK` cases, in the order stored, with a `staged` import's."""
    found: dict[int, tuple[list[Any], list[Any]]] = {pk: ([], []) for pk in pks}
    for position, (kind, query) in enumerate(_QUERIES.items()):
        for pk, id, name, labeler_kind, *values in connection.execute(query, {"pks": list(pks), "staged": staged}):
            frozen: Iterator[Any] = (tuple(value) if isinstance(value, list) else value for value in values)
            row = kind(labeler=Labeler(id, name, labeler_kind), **dict(zip(_FIELDS[kind], frozen, strict=True)))
            found[pk][position].append(row)
    return dict(found)


def insert(connection: Connection, rows: Sequence[tuple[int, Label]], import_pk: int | None = None) -> None:
    for kind, statement in _INSERTS.items():
        values = [
            {name: getattr(row, name) for name in _FIELDS[kind]}
            | {"case_pk": pk, "who": row.labeler.id, "import_pk": import_pk}
            for pk, row in rows
            if type(row) is kind
        ]
        if values:
            connection.execute(statement, values)


def extended(history: History, row: Label) -> History:
    labels, adjudications = history
    return (labels, [*adjudications, row]) if isinstance(row, Adjudication) else ([*labels, row], adjudications)


def rederive(connection: Connection, pks: Sequence[int], policy: Policy) -> None:
    for chunk in chunks(pks):
        index.derive(connection, histories(connection, chunk), policy)


def answered_cases(connection: Connection) -> Sequence[int]:
    query = union(*(select(table.c.case_pk).where(tables.visible(table)) for table in _TABLES.values()))
    return connection.scalars(query).all()


def known_ids(connection: Connection, ids: Iterable[str]) -> set[str]:
    return {id for chunk in chunks(list(ids)) for id in connection.scalars(_KNOWN, {"ids": list(chunk)})}
