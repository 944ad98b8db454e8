"""A run's results. They are a dataset that brought no case, so they merge, export and filter as imported ones do."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, false, select

from redreview.domain.judgment import RUN, Judgment, Outlook, votes_of
from redreview.domain.purging import erased_judgment
from redreview.domain.record import Dataset, Source
from redreview.store import tombstones
from redreview.store.case_lines import outlook_columns
from redreview.store.cases import fold_outlooks
from redreview.store.labels import chunks
from redreview.store.selection import Selection
from redreview.store.tables import case_index, cases, datasets, imports, judgments, sources, visible


@dataclass(frozen=True)
class Result:
    """All that a run has said of one case so far. A later result begins with the same judgments."""

    pk: int
    id: str
    row: int
    judgments: tuple[Judgment, ...]
    tier: str


_PKS = bindparam("pks", expanding=True)  # type: ignore[var-annotated]
_IDS = select(cases.c.pk, cases.c.id).where(cases.c.pk.in_(_PKS))
_DATASET = select(datasets.c.pk, datasets.c.import_pk).where(datasets.c.id == bindparam("id"))
_STORED = select(*judgments.c["case_pk", "dataset_pk", "judge", "role"]).where(judgments.c.case_pk.in_(_PKS))
_UPDATE = sources.update().where(sources.c.case_pk == bindparam("case"), sources.c.dataset_pk == bindparam("dataset"))
_ADD_SOURCES, _ADD_JUDGMENTS = sources.insert(), judgments.insert()


def check_rights(connection: Connection) -> None:
    """Writes nothing, but fails as a write would, before any call is paid for."""
    connection.execute(imports.insert().from_select(["started_at"], select(imports.c.started_at).where(false())))


def ids(connection: Connection, pks: Sequence[int]) -> dict[int, str]:
    """Of those of at most `CHUNK` cases that are still there."""
    return {row.pk: row.id for row in connection.execute(_IDS, {"pks": list(pks)})}


def begin(connection: Connection, dataset: Dataset) -> None:
    new = imports.insert().values(started_at=dataset.imported_at, published=True).returning(imports.c.pk)
    connection.execute(datasets.insert().values(import_pk=connection.execute(new).scalar_one(), **vars(dataset)))


def _heard(connection: Connection, pks: Sequence[int]) -> dict[tuple[int, int], set[tuple[str, str]]]:
    """Who has spoken, by case and dataset. In one run a judge speaks once."""
    heard = defaultdict(set)
    for pk, dataset_pk, judge, role in connection.execute(_STORED, {"pks": list(pks)}):
        heard[pk, dataset_pk].add((judge, role))
    return heard


def add(connection: Connection, dataset_id: str, results: Sequence[Result]) -> bool:
    """False if the dataset was removed. A case that was removed is passed over."""
    if not (found := connection.execute(_DATASET, {"id": dataset_id}).first()):
        return False
    latest = {result.pk: result for result in sorted(results, key=lambda result: len(result.judgments))}
    for chunk in chunks(list(latest)):
        there, heard = ids(connection, chunk), _heard(connection, chunk)
        purged = tombstones.among(connection, chunk)  # While a judge was reading them.
        new, grown, said = [], [], []
        for result in (latest[pk] for pk in chunk if there.get(pk) == latest[pk].id):
            link = {"case_pk": result.pk, "dataset_pk": found.pk, "import_pk": found.import_pk}
            before = heard[result.pk, found.pk]
            given = map(erased_judgment, result.judgments) if result.pk in purged else result.judgments
            unheard = [link | vars(j) for j in given if (j.judge, j.role) not in before]
            columns = outlook_columns(Outlook(votes_of(result.judgments), None, result.tier))
            if not before:
                new.append({**link, "row": result.row, "record": None, **columns})
            elif unheard:
                grown.append({"case": result.pk, "dataset": found.pk, **columns})
            said += unheard
        for statement, rows in ((_ADD_SOURCES, new), (_UPDATE, grown), (_ADD_JUDGMENTS, said)):
            if rows:
                connection.execute(statement, rows)
        fold_outlooks(connection, chunk)
    return True


class Latecomers:
    """A copy or export made during a run has some cases half judged. A later one brings the rest of them."""

    def __init__(self) -> None:
        self._results: dict[str, list[Result]] = defaultdict(list)

    def notice(self, connection: Connection, known: Sequence[tuple[int, int, Source]]) -> None:
        """Of sources that the project has already, each with its case's and its dataset's pk."""
        for chunk in chunks(range(len(known))):
            if own := [known[at] for at in chunk if known[at][2].dataset.format == RUN]:
                pks = [pk for pk, _, _ in own]
                there, heard = ids(connection, pks), _heard(connection, pks)
                for pk, dataset_pk, source in own:
                    if len(source.judgments) > len(heard[pk, dataset_pk]) > 0:
                        result = Result(pk, there[pk], source.row, source.judgments, source.tier)
                        self._results[source.dataset.id].append(result)

    def add(self, connection: Connection) -> None:
        for dataset_id, results in self._results.items():
            add(connection, dataset_id, results)


def any_made(connection: Connection) -> bool:
    return connection.scalar(select(datasets.c.pk).where(datasets.c.format == RUN).limit(1)) is not None


def outcomes(selection: Selection) -> Sequence[Any]:
    """What each run said of each of the selection's cases, earlier runs first."""
    query = (
        select(datasets.c.name, *sources.c["case_pk", "votes", "tier", "judges_split"])
        .join_from(sources, datasets)
        .where(datasets.c.format == RUN, visible(sources))
        .where(sources.c.case_pk.in_(selection.select(case_index.c.case_pk).correlate(None)))
    )
    return selection.connection.execute(query.order_by(datasets.c.imported_at, sources.c.case_pk)).all()


def errors(connection: Connection, name: str) -> dict[tuple[int, str], Any]:
    """The raw value of each judge's last error on each case, in the run of this name."""
    query = select(*judgments.c["case_pk", "judge", "raw"]).join_from(judgments, datasets)
    query = query.where(datasets.c.name == name, judgments.c.verdict == "error", visible(judgments))
    return {(row.case_pk, row.judge): row.raw for row in connection.execute(query.order_by(datasets.c.imported_at))}
