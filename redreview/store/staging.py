"""An import in progress: short hidden batches, published in one step or swept away."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from itertools import compress
from typing import Any

from sqlalchemy import Connection, Table, func, select

from redreview.domain.assignment import Assignment
from redreview.domain.case import Case
from redreview.domain.judgment import Outlook
from redreview.domain.label import Adjudication, Label, Labeler, as_next, current, now
from redreview.domain.record import CaseRecord, Dataset, count_rows
from redreview.domain.text import fold
from redreview.domain.truth import Policy
from redreview.store import assignments, index, labelers, labels, runs, stand_ins, tables, words
from redreview.store.bulk import insert_columns, insert_many, insert_new
from redreview.store.case_lines import OUTLOOK, Columns, decode_votes, outlooks_as_columns
from redreview.store.cases import fold_outlooks, stored_ids
from redreview.store.database import Database
from redreview.store.prepared import Prepared, judgment_columns, prepare, source_columns
from redreview.store.tables import case_index, cases, datasets, imports, sources


def _linked(links: Sequence[tuple[int, int]]) -> Columns:
    return {"case_pk": [pk for pk, _ in links], "dataset_pk": [pk for _, pk in links]}


class Staging:
    """Takes records in batches. Use it inside `sole_import`."""

    def __init__(self, database: Database, import_pk: int | None = None) -> None:
        """With `import_pk`, the rows join an import that exists."""
        self.database = database
        self.counts: Counter[str] = Counter()
        self.dataset_names: dict[str, str] = {}
        self.our_ids: dict[str, str] = {}  # Of the records that the project has under another id.
        self._pk = import_pk
        self._datasets: dict[str, tuple[int, Dataset]] = {}  # As the project has them.
        self._latest = ("", "")  # The highest rank of a dataset.
        self._labelers: dict[Labeler, Labeler] = {}
        # Changes to what is already on show wait for `publish`.
        self._outlooks: dict[int, Outlook] = {}
        self._relabelled: set[int] = set()
        self._out_of_order: set[int] = set()
        self._restored: dict[int, Case] = {}
        self._late = runs.Latecomers()
        self._bookmarks: list[tuple[Labeler, int]] = []
        self._assignments: dict[int, list[Assignment]] = {}

    def add(self, records: Sequence[CaseRecord], policy: Policy) -> dict[str, int]:
        """Store what is new in these records, which must have distinct ids. Returns each one's pk, by that id."""
        batch = prepare(records)
        with self.database.writing() as connection:
            return self.store(connection, batch, policy)

    def store(self, connection: Connection, batch: Prepared, policy: Policy) -> dict[str, int]:
        """The half of `add` that needs the write lock."""
        if not batch:
            return {}
        ids, first = batch.cases["id"], (connection.scalar(select(func.max(cases.c.pk))) or 0) + 1
        stored = stored_ids(connection, ids, batch.worked_on, hidden=True)
        if stored or not batch.dataset:
            pks, worked_on = self._add_any(connection, batch, stored, first)
        else:
            pks = self._add_all(connection, batch, batch.dataset, first)
            worked_on = {pks[record.id]: record for record in batch.worked_on}
        # A later run's key for a known case is kept too. Should the import fail, it is still true of that case.
        keys = [{"case_pk": pk, "alias": fold(key), "is_key": True} for pk, r in worked_on.items() for key in r.keys]
        insert_new(connection, tables.aliases, keys)
        self._add_labels(connection, worked_on, first, policy)
        self._assign({pk: record.assignments for pk, record in worked_on.items()})
        return pks

    def _add_all(self, connection: Connection, batch: Prepared, dataset: Dataset, first: int) -> dict[str, int]:
        """Every case is new, so the batch goes in as it was prepared."""
        pks = self._add_cases(connection, batch.cases, first)
        same = {"dataset_pk": self.dataset(connection, dataset)[0]}
        outlooks = {name: batch.cases[name] for name in OUTLOOK}
        self._insert_sources(connection, {"case_pk": [*pks.values()], **batch.sources, **outlooks}, same)
        self._insert_judgments(connection, {"case_pk": [first + at for at in batch.judged], **batch.judgments}, same)
        return pks

    def _add_any(
        self, connection: Connection, batch: Prepared, stored: Mapping[str, str], first: int
    ) -> tuple[dict[str, int], dict[int, CaseRecord]]:
        """Returns each record's pk, and the records by pk, under the ids that the project has for them."""
        self.our_ids |= {id: own for id, own in stored.items() if id != own}
        renamed = (replace(r, id=own) if (own := stored.get(r.id, r.id)) != r.id else r for r in batch.records())
        records = {r.id: r for r in renamed}
        query = select(*case_index.c["case_pk", "id", "votes", "decision", "tier"]).join(cases)
        found = connection.execute(query.where(cases.c.id.in_(stored.values()))).all() if stored else []
        pks = {row.id: row.case_pk for row in found}
        outlooks = {r.case_pk: Outlook(decode_votes(r.votes), r.decision, r.tier) for r in found}
        new = [id not in stored and id not in pks for id in batch.cases["id"]]
        pks |= self._add_cases(connection, {name: [*compress(each, new)] for name, each in batch.cases.items()}, first)
        self.counts["cases_known"] += new.count(False)
        by_pk = {pks[id]: record for id, record in records.items()}
        self._add_sources(connection, by_pk, outlooks)
        return {id: pks[stored.get(id, id)] for id in batch.cases["id"]}, by_pk

    def _add_cases(self, connection: Connection, columns: Columns, first: int) -> dict[str, int]:
        line = dict(columns)
        contents, folded, pks = line.pop("content"), line.pop("folded"), [*range(first, first + len(line["id"]))]
        self.counts["cases_added"] += len(pks)
        if not pks:
            return {}
        stamp = {"import_pk": self.import_pk(connection)}
        insert_columns(connection, cases, {"pk": pks, "id": line["id"], "content": contents}, stamp)
        insert_columns(connection, case_index, {"case_pk": pks, **line}, stamp | index.UNLABELLED)
        insert_columns(connection, tables.case_texts, {"case_pk": pks, "folded": folded}, {})
        words.forget(connection, pks)  # They may be numbers that removed cases left free.
        names = {pk: alias for pk, name in zip(pks, line["source_id"], strict=True) if name and (alias := fold(name))}
        insert_columns(connection, tables.aliases, {"case_pk": [*names], "alias": [*names.values()]}, {})
        return dict(zip(line["id"], pks, strict=True))

    def add_work(self, rows: Sequence[tuple[int, Label]], places: Mapping[int, Sequence[Assignment]]) -> None:
        """Labels and places in queues for cases that are stored already, by pk. No case need be read for these."""
        self._assign(places)
        if rows:
            with self.database.writing() as connection:
                self._insert_labels(connection, self._unknown(connection, rows))
            self._relabelled.update(pk for pk, _ in rows)

    def _assign(self, places: Mapping[int, Sequence[Assignment]]) -> None:
        for pk, each in places.items():
            if each:
                self._assignments.setdefault(pk, []).extend(each)

    def insert(self, connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
        if rows:
            stamp = {"import_pk": self.import_pk(connection)} if "import_pk" in table.c else {}
            insert_many(connection, table, rows, stamp)

    def import_pk(self, connection: Connection) -> int:
        # Begun at the first new row, so that a file with nothing new leaves the project as it was.
        if self._pk is None:
            self._pk = connection.execute(
                imports.insert().values(started_at=now()).returning(imports.c.pk)
            ).scalar_one()
        return self._pk

    def dataset(self, connection: Connection, dataset: Dataset) -> tuple[int, Dataset]:
        if dataset.id not in self._datasets:
            query = select(datasets.c.pk, *(datasets.c[field.name] for field in fields(Dataset)))
            if not connection.execute(query.where(datasets.c.id == dataset.id)).first():
                self.insert(connection, datasets, [dict(vars(dataset))])
            self._datasets = {row.id: (row.pk, Dataset(*row[1:])) for row in connection.execute(query)}
            self._latest = max(each.rank for _, each in self._datasets.values())
        self.dataset_names[dataset.id] = self._datasets[dataset.id][1].name
        return self._datasets[dataset.id]

    def _add_sources(self, connection: Connection, records: dict[int, CaseRecord], known: dict[int, Outlook]) -> None:
        stored = select(*sources.c["case_pk", "dataset_pk"]).where(sources.c.case_pk.in_(known))
        seen = {(pk, dataset_pk) for pk, dataset_pk in (connection.execute(stored) if known else ())}
        abridged = stand_ins.among(connection, known)
        links, added, met = [], [], []
        for pk, source in [(pk, each) for pk, record in records.items() for each in record.sources]:
            if pk in known and source.dataset.stands_in:
                continue
            dataset_pk, dataset = self.dataset(connection, source.dataset)
            if (pk, dataset_pk) in seen:
                met.append((pk, dataset_pk, source))
                continue
            seen.add((pk, dataset_pk))
            # No record may rely on a known case's texts, which may differ, or a handout's, which give way.
            lasts = pk not in known and not any(each.dataset.stands_in for each in records[pk].sources)
            links.append((pk, dataset_pk))
            added.append((source, records[pk].case if lasts else None))
            if pk in abridged:
                self._restored.setdefault(pk, records[pk].case)
            elif len(records[pk].sources) > 1 or (pk in known and dataset.rank < self._latest):
                self._out_of_order.add(pk)
            elif pk in known:
                before = self._outlooks.get(pk, known[pk])
                if (after := before.then(source.outlook)) != before:
                    self._outlooks[pk] = after
        own = [source for source, _ in added]
        of_judgments = [link for link, source in zip(links, own, strict=True) for _ in source.judgments]
        outlooks = outlooks_as_columns([source.outlook for source in own])
        self._insert_sources(connection, _linked(links) | source_columns(added) | outlooks, {})
        self._insert_judgments(connection, _linked(of_judgments) | judgment_columns(own), {})
        self._late.notice(connection, met)

    def _insert_sources(self, connection: Connection, columns: Columns, same: dict[str, int]) -> None:
        if columns["case_pk"]:
            insert_columns(connection, sources, columns, {"import_pk": self.import_pk(connection), **same})

    def _insert_judgments(self, connection: Connection, columns: Columns, same: dict[str, int]) -> None:
        if columns["case_pk"]:
            insert_columns(connection, tables.judgments, columns, {"import_pk": self.import_pk(connection), **same})
        self.counts["quality_reviews_added"] += columns["role"].count("quality_review")

    def labeler(self, connection: Connection, labeler: Labeler) -> Labeler:
        if labeler not in self._labelers:
            known = labelers.named(connection, labeler.name)
            self._labelers[labeler] = known or labelers.enrol(connection, labeler, self.import_pk(connection))
        return self._labelers[labeler]

    def _from_tools(
        self, connection: Connection, records: dict[int, CaseRecord], first_new: int
    ) -> Iterator[tuple[int, Label]]:
        """The labels that have no id yet, where they say something new."""
        fresh = {pk: r for pk, r in records.items() if any(not row.id for row in (*r.labels, *r.adjudications))}
        histories = labels.histories(connection, [pk for pk in fresh if pk < first_new], self._pk) if fresh else {}
        for pk, record in fresh.items():
            history = histories.get(pk, ((), ()))
            for row in (row for row in (*record.labels, *record.adjudications) if not row.id):
                row = replace(row, labeler=self.labeler(connection, row.labeler))
                if isinstance(row, Adjudication):
                    row = replace(row, saw_labels=tuple(x.original_id for x in current(history[0]) if x.imported))
                earlier = history[isinstance(row, Adjudication)]
                if placed := as_next(row, earlier, record.id, record.sources[0].dataset.id):
                    history = labels.extended(history, placed)
                    yield pk, placed

    def _unknown(self, connection: Connection, rows: Sequence[tuple[int, Label]]) -> list[tuple[int, Label]]:
        given = {row.id: (pk, row) for pk, row in rows}
        stored = labels.known_ids(connection, given)
        return [
            (pk, replace(row, labeler=self.labeler(connection, row.labeler)))
            for id, (pk, row) in given.items()
            if id not in stored
        ]

    def _insert_labels(self, connection: Connection, rows: Sequence[tuple[int, Label]]) -> None:
        if rows:
            labels.insert(connection, rows, self.import_pk(connection))
        self.counts.update(count_rows(row for _, row in rows))

    def _add_labels(
        self, connection: Connection, records: dict[int, CaseRecord], first_new: int, policy: Policy
    ) -> None:
        given = [(pk, row) for pk, r in records.items() for row in (*r.labels, *r.adjudications) if row.id]
        rows = [*self._unknown(connection, given), *self._from_tools(connection, records, first_new)]
        self._insert_labels(connection, rows)
        histories: dict[int, index.History] = {}
        for pk, row in rows:
            if pk >= first_new:
                histories[pk] = labels.extended(histories.get(pk, ((), ())), row)
            else:
                self._relabelled.add(pk)
        index.derive(connection, histories, policy)
        self._bookmarks += [(self.labeler(connection, who), pk) for pk, r in records.items() for who in r.bookmarked_by]

    def publish(
        self,
        connection: Connection,
        policy: Policy,
        staged_under: Policy,
        tick: Callable[[int, int], None] = lambda done, total: None,
    ) -> None:
        """The project must have the queues of the records' assignments by now."""
        connection.execute(imports.update().where(imports.c.pk == self._pk).values(published=True))
        index.set_outlooks(connection, self._outlooks)
        stand_ins.restore(connection, self._restored)
        self._late.add(connection)
        if runs.any_made(connection):  # One may have judged these cases since their outlooks were worked out.
            self._out_of_order |= self._outlooks.keys()
        for chunk in labels.chunks(sorted(self._out_of_order | self._restored.keys())):
            fold_outlooks(connection, chunk)
        stale = self._relabelled | self._place(connection)
        if policy != staged_under:
            stale.update(labels.answered_cases(connection))
        for number, chunk in enumerate(labels.chunks(sorted(stale))):
            tick(number * labels.CHUNK, len(stale))
            labels.rederive(connection, chunk, policy)
        for labeler, pk in self._bookmarks:
            labelers.set_marks(connection, labeler, pk, bookmarked=True)

    def _place(self, connection: Connection) -> set[int]:
        """A case that a queue has already stays with whoever has it here, for it may have been reassigned.

        Returns the cases to derive again.
        """
        placed: set[int] = set()
        for chunk in labels.chunks(list(self._assignments)):
            known = {(pk, each.queue) for pk, some in assignments.read(connection, chunk).items() for each in some}
            new = {pk: [each for each in self._assignments[pk] if (pk, each.queue) not in known] for pk in chunk}
            assignments.add(connection, new)
            placed.update(pk for pk in chunk if new[pk])
        return placed.intersection(labels.answered_cases(connection)) if placed else placed
