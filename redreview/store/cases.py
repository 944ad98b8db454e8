"""Reading whole cases, and finding one by name."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Select, Text, bindparam, cast, select, true

from redreview.domain.case import Case
from redreview.domain.errors import Gone, Refusal
from redreview.domain.judgment import Judgment, Outlook
from redreview.domain.label import Labeler
from redreview.domain.record import CaseRecord, Dataset, Source
from redreview.domain.text import fold, listed, shorten
from redreview.store import assignments, index, labels
from redreview.store.among import among
from redreview.store.case_lines import decode_votes
from redreview.store.eliding import restored
from redreview.store.tables import (
    aliases,
    case_index,
    cases,
    datasets,
    judgments,
    labelers,
    marks,
    sources,
    visible,
)

PAGE = 100  # Cases held in memory at once when going through many.

_CASES = select(cases.c.pk, cases.c.id, cases.c.content).where(among(cases.c.pk, "pks"))
_DATASETS = (
    select(datasets.c.pk, *(datasets.c[field.name] for field in fields(Dataset)))
    .where(visible(datasets))
    .order_by(datasets.c.pk)
)
_SOURCES: "Select[*tuple[Any, ...]]" = select(
    *sources.c["case_pk", "dataset_pk", "row", "record", "decision", "tier"], cast(sources.c.elided, Text)
).where(among(sources.c.case_pk, "pks"), visible(sources))
_OUTLOOKS = _SOURCES.with_only_columns(*sources.c["case_pk", "dataset_pk", "votes", "decision", "tier"])
_JUDGMENTS = (
    select(judgments.c.case_pk, judgments.c.dataset_pk, *(judgments.c[field.name] for field in fields(Judgment)))
    .where(among(judgments.c.case_pk, "pks"), visible(judgments))
    .order_by(judgments.c.pk)
)
_BOOKMARKS = (
    select(marks.c.case_pk, *labelers.c["id", "name", "kind"])
    .join_from(marks, labelers)
    .where(among(marks.c.case_pk, "pks"), marks.c.bookmarked)
    .order_by(labelers.c.folded_name)
)
_KEYS = select(aliases.c.case_pk, aliases.c.alias).where(among(aliases.c.case_pk, "pks"), aliases.c.is_key)
_FOUND = select(*case_index.c["case_pk", "id", "source_id"]).where(visible(case_index))
_BY_ID = _FOUND.join(cases).where(cases.c.id == bindparam("name"))
_BY_ALIAS = _FOUND.join(aliases, aliases.c.case_pk == case_index.c.case_pk).where(aliases.c.alias == bindparam("name"))
_places = lru_cache(maxsize=64)(json.loads)  # The rows of a file mostly have the same.


def read_datasets(connection: Connection) -> dict[int, Dataset]:
    return {pk: Dataset(*values) for pk, *values in connection.execute(_DATASETS)}


def read_records(connection: Connection, pks: Sequence[int]) -> list[CaseRecord]:
    """At most `labels.CHUNK` cases, in the order asked for."""
    wanted = {"pks": list(pks)}
    known = read_datasets(connection)
    said, found_in, bookmarks = defaultdict(list), defaultdict(list), defaultdict(list)
    for pk, dataset, *values in connection.execute(_JUDGMENTS, wanted):
        said[pk, dataset].append(Judgment(*values))
    stored = {pk: (id, Case.from_json(content)) for pk, id, content in connection.execute(_CASES, wanted)}
    for pk, dataset, row, record, decision, tier, elided in connection.execute(_SOURCES, wanted):
        whole = restored(record, _places(elided), stored[pk][1]) if elided else record
        found_in[pk].append(Source(known[dataset], row, whole, tuple(said.get((pk, dataset), ())), decision, tier))
    for pk, *who in connection.execute(_BOOKMARKS, wanted):
        bookmarks[pk].append(Labeler(*who))
    keys = defaultdict(list)
    for pk, key in connection.execute(_KEYS, wanted):
        keys[pk].append(key)
    histories = labels.histories(connection, pks)
    assigned = assignments.read(connection, pks)
    records = {
        pk: CaseRecord(
            id,
            case,
            tuple(sorted(own, key=lambda source: source.dataset.rank) if len(own := found_in[pk]) > 1 else own),
            tuple(histories[pk][0]),
            tuple(histories[pk][1]),
            tuple(bookmarks.get(pk, ())),
            tuple(sorted(keys[pk])) if pk in keys else (),
            assigned.get(pk, ()),
        )
        for pk, (id, case) in stored.items()
    }
    if len(records) < len(set(pks)):
        raise Gone
    return [records[pk] for pk in pks]


def each_record(
    connection: Connection, pks: Sequence[int], tick: Callable[[int, int], None] = lambda done, total: None
) -> Iterator[tuple[int, CaseRecord]]:
    """Any number of cases with their pks, a page at a time."""
    for number, page in enumerate(labels.chunks(pks, PAGE)):
        tick(number * PAGE, len(pks))
        yield from zip(page, read_records(connection, page), strict=True)


def fold_outlooks(connection: Connection, pks: Sequence[int]) -> None:
    """Derive the judges' columns of at most `labels.CHUNK` cases again, from each of their datasets in turn."""
    known = read_datasets(connection)
    found: dict[int, Outlook] = {}
    for row in sorted(connection.execute(_OUTLOOKS, {"pks": list(pks)}), key=lambda row: known[row.dataset_pk].rank):
        later = Outlook(decode_votes(row.votes), row.decision, row.tier)
        found[row.case_pk] = found.get(row.case_pk, Outlook()).then(later)
    index.set_outlooks(connection, found)


def known_as(connection: Connection, records: Sequence[CaseRecord]) -> dict[str, str]:
    """The id under which each of these records is stored, by its own. A key counts before an id."""
    return stored_ids(connection, [record.id for record in records], records, hidden=False)


def stored_ids(
    connection: Connection, ids: list[str], records: Sequence[CaseRecord], *, hidden: bool
) -> dict[str, str]:
    """As `known_as`. Of the records with these ids, only those with keys need be given."""
    stored = select(cases.c.id).where(true() if hidden else visible(cases))
    found = {id: id for id in connection.scalars(stored.where(among(cases.c.id, "ids")), {"ids": ids})}
    if keys := {fold(key): record.id for record in records for key in record.keys}:
        query = stored.add_columns(aliases.c.alias).join(aliases).where(aliases.c.alias.in_(keys), aliases.c.is_key)
        found |= {keys[key]: id for id, key in connection.execute(query)}
    return found


def find(connection: Connection, name: str) -> int:
    """The case with this id, or the only one with this source id."""
    folded = {"name": fold(name)}
    found = connection.execute(_BY_ID, folded).all() or connection.execute(_BY_ALIAS, folded).all()
    found = [row for row in found if row.source_id == name.strip()] or found
    if not found:
        raise Refusal(f'There is no case "{shorten(name)}". Give an id or source id that `redreview cases` lists.')
    if len(found) > 1:
        ids = listed((row.id for row in found[:5]), "or")
        raise Refusal(f'{len(found)} cases have the source id "{shorten(name)}". Give an id instead, such as {ids}.')
    return int(found[0].case_pk)
