"""Cases that are made here. Their dataset is on show from its first case, and each case is whole when it is stored."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, cast

from sqlalchemy import Connection, func, select

from redreview.domain.case import Case
from redreview.domain.contest import Contest
from redreview.domain.record import CaseRecord, Dataset
from redreview.store import setup, tombstones
from redreview.store.cases import read_datasets
from redreview.store.database import Database
from redreview.store.eliding import restored
from redreview.store.selection import Selection
from redreview.store.staged_contests import StagedContests
from redreview.store.staging import Staging
from redreview.store.tables import case_index, cases, datasets, sources, visible


class _Within:
    """In a database's place, so that all the batches of a staging share the caller's transaction."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def writing(self) -> AbstractContextManager[Connection]:
        return nullcontext(self._connection)

    reading = writing


def last_row(connection: Connection, dataset_id: str) -> int | None:
    """None if there is no such dataset."""
    last = select(sources.c.row).where(sources.c.dataset_pk == datasets.c.pk).order_by(sources.c.pk.desc()).limit(1)
    query = select(func.coalesce(last.scalar_subquery(), 0)).select_from(datasets).where(datasets.c.id == dataset_id)
    return cast(int | None, connection.scalar(query))


def has(connection: Connection, dataset_id: str, case_id: str) -> bool:
    query = select(sources.c.pk).join_from(cases, sources).join(datasets, datasets.c.pk == sources.c.dataset_pk)
    return connection.scalar(query.where(cases.c.id == case_id, datasets.c.id == dataset_id)) is not None


def add(
    connection: Connection, dataset_id: str, records: Sequence[CaseRecord], contests: Sequence[Contest]
) -> dict[str, int]:
    """They go the way of imported cases, under the dataset's own import, which is published. Returns pks by id."""
    own = connection.execute(select(datasets.c.import_pk).where(datasets.c.id == dataset_id)).scalar_one()
    stage, policy = Staging(cast(Database, _Within(connection)), own), setup.read_policy(connection)
    pks = stage.add(tombstones.screened(connection, records, policy.rubrics), policy)
    StagedContests(stage).add(contests)
    # An unfinished import may have brought the same case. It must show now, and outlive that import's failure.
    for table, pk in ((cases, cases.c.pk), (case_index, case_index.c.case_pk)) if stage.counts["cases_known"] else ():
        connection.execute(table.update().where(pk.in_(pks.values()), ~visible(table)).values(import_pk=own))
    stage.publish(connection, policy, staged_under=policy)
    return pks


_CASE = select(cases.c.content).where(cases.c.pk == sources.c.case_pk, sources.c.elided.is_not(None))
_RECORDS = select(*sources.c["case_pk", "record", "elided"], _CASE.scalar_subquery()).where(visible(sources))
_RECORDS = _RECORDS.order_by(sources.c.row, sources.c.pk)


def _whole(row: Any) -> tuple[int, Any]:
    pk, record, elided, case = row
    return pk, restored(record, elided, Case.from_json(case)) if elided else record


def records(connection: Connection, dataset_ids: Sequence[str]) -> Iterator[tuple[int, Any]]:
    """Each case's pk and source record, in the order that they were made."""
    query = _RECORDS.join_from(sources, datasets).where(datasets.c.id.in_(dataset_ids))
    return map(_whole, connection.execute(query))


def selected_records(selection: Selection, format: str) -> Iterator[tuple[Dataset, list[tuple[int, Any]]]]:
    """Those of the selection's cases, for each dataset of this format, the latest first."""
    chosen = _RECORDS.where(sources.c.case_pk.in_(selection.select(case_index.c.case_pk).correlate(None)))
    for pk, dataset in sorted(read_datasets(selection.connection).items(), key=lambda each: each[1].rank, reverse=True):
        if dataset.format == format and dataset.id in (selection.dataset_ids or (dataset.id,)):
            rows = selection.connection.execute(chosen.where(sources.c.dataset_pk == pk))
            yield dataset, [*map(_whole, rows)]
