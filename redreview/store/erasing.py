"""Taking cases' text out of every table that has any."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Table, bindparam, select, union

from redreview.domain.case import Tombstone, hashed_group
from redreview.domain.contest import Game
from redreview.domain.direction import value_of
from redreview.domain.judgment import Judgment
from redreview.domain.label import Adjudication
from redreview.domain.purging import ERASED, erased, erased_judgment, erased_prompt, lost_values
from redreview.domain.record import CaseRecord
from redreview.domain.text import fold
from redreview.domain.truth import Policy
from redreview.store import datasets, index, labels, tables, tombstones, words
from redreview.store.bulk import insert_new, on_server
from redreview.store.tables import case_index, cases, contests, judgments, visible

_SIDES = contests.c["case_pk", "other_case_pk"]
_INDEXED = ("source_id", "group_key", "preview")


def _update(connection: Connection, table: Table, key: str, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        connection.execute(table.update().where(table.c[key] == bindparam("target")), rows)


def overwrite_freed(connection: Connection) -> None:
    """So that little is left even if the file cannot be compacted afterwards."""
    if not on_server(connection):
        connection.exec_driver_sql("PRAGMA secure_delete = ON").close()


def erase(connection: Connection, doomed: Mapping[int, tuple[CaseRecord, Tombstone]], policy: Policy) -> set[str]:
    """At most `labels.CHUNK` cases, by pk. Returns the raters' values that went. Call `regroup` afterwards."""
    bare = {pk: erased(record, tombstone, policy.rubrics) for pk, (record, tombstone) in doomed.items()}
    pks = list(bare)
    tombstones.add(connection, {record.id: tombstone for record, tombstone in doomed.values()})
    rows = [{"target": pk, "content": r.case.to_json(), "purged_at": doomed[pk][1].at} for pk, r in bare.items()]
    _update(connection, cases, "pk", rows)
    lines = index.new_rows(bare)
    _update(connection, case_index, "case_pk", [{"target": pk, **{k: lines[pk][k] for k in _INDEXED}} for pk in pks])
    texts = [{"target": pk, "folded": fold(record.case.searchable())} for pk, record in bare.items()]
    _update(connection, tables.case_texts, "case_pk", texts)
    words.forget(connection, pks)

    connection.execute(tables.aliases.delete().where(tables.aliases.c.case_pk.in_(pks)))
    names = [(pk, key, True) for pk, record in bare.items() for key in record.keys]
    names += [(pk, record.case.source_id, False) for pk, record in bare.items() if record.case.source_id]
    insert_new(connection, tables.aliases, [{"case_pk": pk, "alias": fold(n), "is_key": key} for pk, n, key in names])

    blank: dict[Table, dict[str, Any]] = {
        tables.sources: {"record": None, "elided": None},
        tables.marks: {"draft": None},
        tables.lab_results: {"rationale": ERASED},
    }
    for table, values in blank.items():
        connection.execute(table.update().where(table.c.case_pk.in_(pks)), values)
    _keep_own_records(connection, bare)
    _erase_judgments(connection, pks)
    _erase_answers(connection, bare)
    labels.rederive(connection, pks, policy)
    _erase_contests(connection, pks)
    return {value for record, _ in doomed.values() for value in lost_values(record)}


def _keep_own_records(connection: Connection, bare: Mapping[int, CaseRecord]) -> None:
    for pk, source in ((pk, source) for pk, record in bare.items() for source in record.sources if source.record):
        dataset = select(tables.datasets.c.pk).where(tables.datasets.c.id == source.dataset.id).scalar_subquery()
        own = (tables.sources.c.case_pk == pk) & (tables.sources.c.dataset_pk == dataset)
        connection.execute(tables.sources.update().where(own), {"record": source.record})


def _erase_judgments(connection: Connection, pks: Sequence[int]) -> None:
    rows = connection.execute(select(*judgments.c["pk", "failure_type", "raw"]).where(judgments.c.case_pk.in_(pks)))
    bare = {pk: erased_judgment(Judgment("", None, failure_type=kind, raw=raw)) for pk, kind, raw in rows}
    changes = [{"target": pk, "rationale": "", "failure_type": j.failure_type, "raw": j.raw} for pk, j in bare.items()]
    _update(connection, judgments, "pk", changes)


def _erase_answers(connection: Connection, bare: Mapping[int, CaseRecord]) -> None:
    for table, kind in ((tables.labels, "labels"), (tables.adjudications, "adjudications")):
        changes = [
            {"target": row.id, "answers": row.answers, "imported": row.imported}
            | ({"reason": row.reason} if isinstance(row, Adjudication) else {})
            for record in bare.values()
            for row in getattr(record, kind)
        ]
        _update(connection, table, "id", changes)


def _erase_contests(connection: Connection, pks: Sequence[int]) -> None:
    for side in _SIDES:
        connection.execute(contests.update().where(side.in_(pks)), {"source": None})
    _rename_prompts(connection, contests.c.case_pk.in_(pks), erased_prompt)


def _games(connection: Connection, where: Any) -> Iterator[tuple[int, Game]]:
    query = select(*contests.c["pk", "record"]).where(contests.c.kind == "game", where)
    return ((pk, Game(*record)) for pk, record in connection.execute(query))


def _rename_prompts(connection: Connection, where: Any, name: Callable[[str], str]) -> None:
    games = [(pk, game._replace(prompt=name(game.prompt))) for pk, game in _games(connection, where)]
    _update(connection, contests, "pk", [{"target": pk, "record": tuple(game)} for pk, game in games])


def regroup(connection: Connection) -> None:
    """Figures count by group, and ratings by prompt. A purged case goes by that name while another case has it."""
    purged, group = case_index.c.case_pk.in_(tombstones.PURGED), case_index.c.group_key
    if used := set(connection.scalars(select(group).distinct().where(purged))) - {""}:
        living = connection.scalars(select(group).distinct().where(~purged, visible(case_index)))
        names = {hashed_group(name): name for name in living}
        changes = {old: names.get(hashed := erased_prompt(old), hashed) for old in used}
        rows = connection.execute(select(case_index.c.case_pk, group).where(purged, group != "")).all()
        moved = [{"target": pk, "group_key": changes[old]} for pk, old in rows if changes[old] != old]
        _update(connection, case_index, "case_pk", moved)
    played = contests.c.case_pk.in_(tombstones.PURGED)
    if connection.scalar(select(contests.c.pk).where(contests.c.kind == "game", played).limit(1)):
        prompts = {game.prompt for _, game in _games(connection, contests.c.case_pk.is_(None) | ~played)}
        names = {hashed_group(name): name for name in prompts}
        _rename_prompts(connection, played, lambda old: names.get(hashed := erased_prompt(old), hashed))


def forget_values(connection: Connection, lost: Collection[str]) -> None:
    """A dataset's account lists the values that each judge and labeler gave, and a value may be a quotation."""
    accounts = datasets.read_accounts(connection) if lost else {}
    listed = {value for account in accounts.values() for rater in account.raters for value in rater.values}
    listed.update(value for account in accounts.values() for rater in account.raters for value in rater.unscored)
    if not (gone := listed.intersection(lost)):
        return
    gone.difference_update(map(value_of, connection.scalars(select(judgments.c.raw))))
    for table in (tables.labels, tables.adjudications):
        given = connection.scalars(select(table.c.imported).where(table.c.imported.is_not(None)))
        gone.difference_update(value_of(each.get("value")) for each in given)

    def less(holder: Any, *names: str) -> Any:
        return replace(holder, **{n: tuple(v for v in getattr(holder, n) if v not in gone) for n in names})

    for id, account in accounts.items():
        raters = (
            replace(less(rater, "values", "unscored"), direction=less(rater.direction, "fail", "passing"))
            for rater in account.raters
        )
        datasets.set_account(connection, id, replace(account, raters=tuple(raters)))


def values(connection: Connection, column: Any) -> list[Any]:
    return list(filter(None, connection.scalars(select(column))))


def rewrite(connection: Connection, column: Any, change: Callable[[Any], Any]) -> None:
    """Each value of a JSON column of a small table."""
    rows = connection.execute(select(column.table.c.pk, column)).all()
    changes = [{"target": pk, column.name: new} for pk, old in rows if old and (new := change(old)) != old]
    _update(connection, column.table, "pk", changes)


def opponents(connection: Connection, pks: Sequence[int]) -> set[int]:
    """The other sides of these cases' battles."""
    found: set[int] = set()
    for chunk in labels.chunks(pks):
        sides = (select(other).where(own.in_(chunk)) for own, other in (_SIDES, reversed(_SIDES)))
        found.update(filter(None, connection.scalars(union(*sides))))
    return found


def with_text(connection: Connection, ids: Collection[str], *, hidden: bool = False) -> dict[str, int]:
    """The pks of those of these cases that the project has and has not purged. `hidden` adds unfinished imports'."""
    query = select(*cases.c["id", "pk"]).where(cases.c.purged_at.is_(None))
    query = query if hidden else query.where(visible(cases))
    chunks = (connection.execute(query.where(cases.c.id.in_(chunk))) for chunk in labels.chunks(list(ids)))
    return {id: pk for rows in chunks for id, pk in rows}


def keys(connection: Connection) -> Iterator[tuple[str, str]]:
    """Every key, with its case's id."""
    query = select(tables.aliases.c.alias, cases.c.id).join(cases).where(tables.aliases.c.is_key, visible(cases))
    return ((key, id) for key, id in connection.execute(query))


def source_names(connection: Connection, pks: Sequence[int]) -> list[str]:
    """The files that these cases were imported from."""
    own = select(tables.datasets.c.source_name).join(tables.sources).where(tables.datasets.c.id.like("d1-%"))
    chunks = (connection.scalars(own.where(tables.sources.c.case_pk.in_(c)).distinct()) for c in labels.chunks(pks))
    return sorted({name for names in chunks for name in names})
