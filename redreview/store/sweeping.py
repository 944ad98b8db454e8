"""One import at a time, and nothing left of one that failed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, Table, func, select, union

from redreview.domain.errors import Refusal
from redreview.store import erasing, labels, tables, words
from redreview.store.database import Database
from redreview.store.tables import case_index, cases, datasets, imports, sources

_SWEPT = 5000
_UNPUBLISHED = select(imports.c.pk).where(~imports.c.published)
_ADDED_TO_CASES = (tables.labels, tables.adjudications, tables.judgments, sources)


@contextmanager
def sole_import(database: Database) -> Iterator[None]:
    """Hold the right to import. Hidden rows found then are a dead process's leftovers; a failure leaves none."""
    with database.import_lock():
        sweep(database)
        try:
            yield
        except BaseException:
            # If the disk is the trouble this fails too; the rows stay hidden, and the next import sweeps them.
            with suppress(Refusal):
                if database.outlasts_failure:
                    sweep(database)
            raise


def hidden_cases(connection: Connection) -> int | None:
    """Of imports that are running or have died. None if there is no such import."""
    if not (hidden := connection.scalars(_UNPUBLISHED).all()):
        return None
    return connection.scalar(select(func.count()).where(cases.c.import_pk.in_(hidden)))


def sweep(database: Database) -> None:
    """Delete what unpublished imports wrote, in short transactions so that labelling need not wait."""
    _sweep_queues(database)
    with database.reading() as connection:
        hidden = connection.scalars(_UNPUBLISHED).all()
        touched = [select(t.c.case_pk).where(t.c.import_pk.in_(hidden)) for t in _ADDED_TO_CASES]
        new = select(cases.c.pk).where(cases.c.import_pk.in_(hidden))
        pks = connection.scalars(union(new, *touched)).all() if hidden else []
    for table in (tables.contests, tables.votes) if hidden else ():
        _sweep_rows(database, table, hidden)
    for chunk in labels.chunks(pks):
        with database.writing() as connection:
            erasing.overwrite_freed(connection)
            for table in _ADDED_TO_CASES:
                connection.execute(table.delete().where(table.c.case_pk.in_(chunk), table.c.import_pk.in_(hidden)))
            doomed = connection.scalars(new.where(cases.c.pk.in_(chunk))).all()
            for table in (tables.standings, tables.case_texts, tables.aliases, case_index):
                connection.execute(table.delete().where(table.c.case_pk.in_(doomed)))
            words.forget(connection, doomed)
            connection.execute(cases.delete().where(cases.c.pk.in_(doomed)))
    if not hidden:
        return
    with database.writing() as connection:
        people = tables.labelers
        # Someone may have started work under a name that the import had brought.
        work = (tables.labels, tables.adjudications, tables.votes, tables.marks, tables.members)
        at_work = union(*(select(table.c.labeler_pk) for table in work))
        connection.execute(people.delete().where(people.c.import_pk.in_(hidden), people.c.pk.not_in(at_work)))
        connection.execute(people.update().where(people.c.import_pk.in_(hidden)).values(import_pk=None))
        connection.execute(datasets.delete().where(datasets.c.import_pk.in_(hidden)))
        connection.execute(imports.delete().where(imports.c.pk.in_(hidden)))


def _sweep_queues(database: Database) -> None:
    with database.reading() as connection:
        unnamed = connection.scalars(tables.UNNAMED_QUEUES).all()
        places = select(tables.queue_cases.c.case_pk).where(tables.queue_cases.c.queue_pk.in_(unnamed))
        pks = sorted(connection.scalars(places)) if unnamed else []
    for chunk in labels.chunks(pks):
        with database.writing() as connection:
            for table in (tables.claims, tables.queue_cases):
                connection.execute(table.delete().where(table.c.queue_pk.in_(unnamed), table.c.case_pk.in_(chunk)))
    if unnamed:
        with database.writing() as connection:
            connection.execute(tables.members.delete().where(tables.members.c.queue_pk.in_(unnamed)))
            connection.execute(tables.queues.delete().where(tables.queues.c.pk.in_(unnamed)))


def _sweep_rows(database: Database, table: Table, hidden: Sequence[int]) -> None:
    own = table.c.import_pk.in_(hidden)
    with database.reading() as connection:
        first, last = connection.execute(select(func.min(table.c.pk), func.max(table.c.pk)).where(own)).one()
    for start in range(first, last + 1, _SWEPT) if first else ():
        with database.writing() as connection:
            connection.execute(table.delete().where(own, table.c.pk.between(start, start + _SWEPT - 1)))
