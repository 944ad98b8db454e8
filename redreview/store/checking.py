"""Whether a project's file, links and derived rows are as they should be, and putting the derived ones right."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from sqlalchemy import Connection, select

from redreview.domain.record import CaseRecord
from redreview.domain.text import fold
from redreview.domain.truth import Policy
from redreview.store import assignments, erasing, index, labels, words
from redreview.store.bulk import on_server
from redreview.store.file_database import driver_of
from redreview.store.tables import (
    UNNAMED_QUEUES,
    case_index,
    case_texts,
    cases,
    labelers,
    queue_cases,
    standings,
    visible,
)

_STEPS = 100_000  # Of SQLite's, between two chances to cancel.


def _asked(connection: Connection, pragma: str, cancelled: Callable[[], bool]) -> list[Any]:
    """Nothing on a server, which keeps its own pages and links."""
    if on_server(connection):
        return []
    (driver := driver_of(connection)).set_progress_handler(cancelled, _STEPS)
    try:
        return driver.execute(f"PRAGMA {pragma}").fetchall()
    except sqlite3.OperationalError:
        if not cancelled():
            raise
        return []
    finally:
        driver.set_progress_handler(None, 0)


def is_intact(connection: Connection, cancelled: Callable[[], bool]) -> bool:
    return _asked(connection, "integrity_check(1)", cancelled) in ([], [("ok",)])


def broken_links(connection: Connection, cancelled: Callable[[], bool]) -> Counter[str]:
    """How many rows of each table name one that is not there."""
    return Counter(table for table, *_ in _asked(connection, "foreign_key_check", cancelled))


def case_pks(connection: Connection) -> list[int]:
    return sorted(connection.scalars(select(cases.c.pk).where(visible(cases))))


def _text(record: CaseRecord) -> str:
    return fold(record.case.searchable())


def _differs(line: Mapping[Any, Any], record: CaseRecord, wanted: dict[str, Any]) -> bool:
    if record.case.purged:  # Its group's name depends on the other cases.
        del wanted["group_key"]
    return any(line[name] != value for name, value in wanted.items())


def stale(connection: Connection, records: Mapping[int, CaseRecord], policy: Policy) -> set[int]:
    """The cases whose derived rows are not what their content, judgments and labels give."""
    pks, fresh = list(records), index.new_rows(records)
    truths, stood = index.derived(connection, {pk: (r.labels, r.adjudications) for pk, r in records.items()}, policy)
    lines, texts = (
        {row["case_pk"]: row for row in connection.execute(table.select().where(table.c.case_pk.in_(pks))).mappings()}
        for table in (case_index, case_texts)
    )
    wanted: dict[int, dict[str, Any]] = defaultdict(dict)
    found: dict[int, dict[str, Any]] = defaultdict(dict)
    for row in stood:
        wanted[row["case_pk"]][row["who"]] = row
    own = (column for column in standings.c if column.name != "labeler_pk")
    query = select(labelers.c.id.label("who"), *own).join_from(standings, labelers).where(standings.c.case_pk.in_(pks))
    for stored in connection.execute(query).mappings():
        found[stored["case_pk"]][stored["who"]] = dict(stored)
    place = queue_cases.c
    miscounted = select(place.case_pk).where(
        place.case_pk.in_(pks),
        place.role == "work",
        place.wanted > 0,
        place.queue_pk.not_in(UNNAMED_QUEUES),
        place.finished != (place.wanted <= assignments.GIVEN),
    )
    return set(connection.scalars(miscounted)) | {
        pk
        for pk, record in records.items()
        if pk not in lines
        or _differs(lines[pk], record, fresh[pk] | truths[pk])
        or pk not in texts
        or texts[pk]["folded"] != _text(record)
        or wanted[pk] != found[pk]
    }


def derive_again(connection: Connection, records: Mapping[int, CaseRecord], policy: Policy) -> None:
    pks = list(records)
    imported = {
        row.pk: row.import_pk
        for row in connection.execute(select(*cases.c["pk", "import_pk"]).where(cases.c.pk.in_(pks)))
    }
    for table in (case_index, case_texts):
        connection.execute(table.delete().where(table.c.case_pk.in_(pks)))
    lines = [{"case_pk": pk, "import_pk": imported[pk], **row} for pk, row in index.new_rows(records).items()]
    connection.execute(case_index.insert(), lines)
    connection.execute(case_texts.insert(), [{"case_pk": pk, "folded": _text(r)} for pk, r in records.items()])
    words.forget(connection, pks)
    labels.rederive(connection, pks, policy)
    if any(record.case.purged for record in records.values()):
        erasing.regroup(connection)
