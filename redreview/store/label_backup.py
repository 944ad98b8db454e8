"""One rolling backup: a project's labels, adjudications and votes, by case id, in a small SQLite file of their own.

Those rows are append-only and their pks rise, so keeping the file up to date takes only what follows its last row.
"""

import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from sqlalchemy import JSON, Boolean, Connection, Select, Table, Text, cast, select

from redreview.domain.errors import Damaged, FileTrouble
from redreview.domain.label import Adjudication, Label, Labeler, now
from redreview.domain.purging import erased_label
from redreview.domain.rubric import Rubric
from redreview.domain.vote import PairVote
from redreview.store import setup, tables
from redreview.store.database import Database
from redreview.store.labels import CHUNK, chunks
from redreview.store.tables import case_index, labelers, visible

Row = Label | PairVote
Kept = tuple[tuple[str, ...], Row]  # The ids of its case, or of a vote's two.
PAGE = 2000
_KINDS: dict[Table, type[Row]] = {tables.labels: Label, tables.adjudications: Adjudication, tables.votes: PairVote}
_START = {table.name: [0, ""] for table in _KINDS}  # The pk and id of each table's last row.


class Outdated(Exception):
    """The project no longer continues this backup: rows were removed, or another file took its place."""


def _sides(table: Table) -> list[str]:
    return [column.name.removesuffix("_pk") for column in table.c if column.name.endswith("case_pk")]


def _own(table: Table) -> list[str]:
    return [field.name for field in fields(_KINDS[table]) if field.name != "labeler"]


def _query(table: Table) -> Select[Any]:
    # JSON goes over as the text that it is.
    own = (
        cast(c, Text).label(c.name) if isinstance(c.type, JSON) else c for c in map(table.c.__getitem__, _own(table))
    )
    who = (labelers.c[name].label(f"labeler_{name}") for name in ("id", "name", "kind"))
    query = select(table.c.pk, *own, *who).join_from(table, labelers)
    for side in _sides(table):
        line = case_index.alias()  # Far narrower than the cases themselves.
        query = query.join(line, line.c.case_pk == table.c[f"{side}_pk"]).add_columns(line.c.id.label(f"{side}_id"))
    return query.where(visible(table)).order_by(table.c.pk).limit(PAGE)


def _kept(table: Table, row: dict[str, Any]) -> Kept:
    def value(name: str) -> Any:
        stored, kind = row[name], table.c[name].type
        if stored is not None and isinstance(kind, Boolean | JSON):
            stored = json.loads(stored) if isinstance(kind, JSON) else bool(stored)
        return tuple(stored) if isinstance(stored, list) else stored

    who = Labeler(row["labeler_id"], row["labeler_name"], row["labeler_kind"])
    given = {name: value(name) for name in _own(table) if name in row}  # An older release kept fewer.
    return tuple(row[f"{side}_id"] for side in _sides(table)), _KINDS[table](labeler=who, **given)


def has_rows(connection: Connection) -> bool:
    return any(connection.scalar(select(table.c.pk).where(visible(table)).limit(1)) for table in _KINDS)


def _resumed(connection: Connection, about: dict[str, Any]) -> dict[str, Any]:
    """Where to go on. An import's rows are passed over while hidden, so its end goes back to where it began."""
    last, hidden = about["last"], about["hidden"]
    for table in _KINDS:
        pk, id = last[table.name]
        if about["format"] != tables.FORMAT or (pk and connection.scalar(select(table.c.id).filter_by(pk=pk)) != id):
            raise Outdated
    still = set(map(str, connection.scalars(select(tables.imports.c.pk).where(~tables.imports.c.published))))
    for ended in hidden.keys() - still:
        last = {name: min(last[name], hidden[ended][name]) for name in last}
    return about | {"last": last, "hidden": {pk: hidden.get(pk, dict(last)) for pk in still}}


def _context(connection: Connection) -> dict[str, Any]:
    """What it takes to make sense of the rows, and to find their cases again."""
    known = setup.read_setup(connection)
    files = select(tables.datasets.c.source_name).where(visible(tables.datasets)).distinct()
    return {
        "rubrics": list(known.rubrics),
        "rubric": known.rubric,
        "policy": setup.read_setting(connection, "policy"),
        "sources": sorted(connection.scalars(files)),
    }


class LabelBackup:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def _opened(self, begin: str = "BEGIN") -> Iterator[sqlite3.Connection]:
        uri = f"{self.path.resolve().as_uri()}?mode=rw"
        try:
            with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as file:
                file.executescript(f"PRAGMA fullfsync = ON; PRAGMA secure_delete = ON; {begin}")
                yield file
                file.execute("COMMIT")
        except (sqlite3.Error, ValueError, LookupError, TypeError) as error:
            if getattr(error, "sqlite_errorcode", 0) in (0, 1, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise Damaged(f"The backup {self.path} is damaged.") from error
            raise FileTrouble(f"Cannot use the backup {self.path}: {error}. Check its disk.") from error

    @staticmethod
    def _about(file: sqlite3.Connection) -> dict[str, Any]:
        return dict(json.loads(file.execute("SELECT value FROM about").fetchone()[0]))

    def about(self) -> dict[str, Any]:
        with self._opened() as file:
            return self._about(file)

    def count(self) -> int:
        with self._opened() as file:
            return sum(file.execute(f"SELECT count(*) FROM {table.name}").fetchone()[0] for table in _KINDS)

    def create(self) -> None:
        self.path.touch(0o600)
        with self._opened("BEGIN IMMEDIATE") as file:
            for table in _KINDS:
                names = ", ".join(f'"{name}"' for name in _query(table).selected_columns.keys()[1:])
                file.execute(f"CREATE TABLE {table.name} (pk INTEGER PRIMARY KEY, {names})")
            about = {"format": tables.FORMAT, "begun_at": now(), "made_at": now(), "last": _START, "hidden": {}}
            file.execute("CREATE TABLE about AS SELECT ? AS value", [json.dumps(about)])

    def add_page(self, database: Database) -> bool:
        """Whether more rows may follow. Two windows can do this in turn, and a purge waits for it."""
        more = False
        with self._opened("BEGIN IMMEDIATE") as file, database.reading() as connection:
            before = json.dumps(stored := self._about(file))
            about = _resumed(connection, stored) | _context(connection)
            for table in _KINDS:
                if rows := connection.execute(_query(table).where(table.c.pk > about["last"][table.name][0])).all():
                    marks = ", ".join("?" * len(rows[0]))
                    file.executemany(f"INSERT OR IGNORE INTO {table.name} VALUES ({marks})", map(tuple, rows))
                    about["last"][table.name] = [rows[-1].pk, rows[-1].id]
                    more |= len(rows) == PAGE
            if json.dumps(about) != before:
                file.execute("UPDATE about SET value = ?", [json.dumps(about | {"made_at": now()})])
        return more

    def pages(self) -> Iterator[list[Kept]]:
        """Each table in the order stored."""
        for table in _KINDS:
            last = 0
            while True:
                with self._opened() as file:
                    file.row_factory = sqlite3.Row
                    query = f"SELECT * FROM {table.name} WHERE pk > ? ORDER BY pk LIMIT {CHUNK}"
                    rows = file.execute(query, [last]).fetchall()
                    page = [_kept(table, dict(row)) for row in rows]
                if not page:
                    break
                yield page
                last = rows[-1]["pk"]

    def forget(self, case_ids: Collection[str], rubrics: Sequence[Rubric]) -> None:
        """The text of these cases' labels. The file is written anew, since old pages may hold a row that has moved."""
        with self._opened("BEGIN IMMEDIATE") as file:
            file.row_factory = sqlite3.Row
            file.execute("CREATE TEMP TABLE doomed (id PRIMARY KEY)")
            for chunk in chunks(list(case_ids)):
                file.executemany("INSERT OR IGNORE INTO doomed VALUES (?)", zip(chunk))
            for table in (tables.labels, tables.adjudications):  # A vote has no text.
                texts = [name for name in ("answers", "imported", "reason") if name in table.c]  # All JSON.
                update = f"UPDATE {table.name} SET {', '.join(f'{name} = ?' for name in texts)} WHERE pk = ?"
                for row in file.execute(f"SELECT * FROM {table.name} WHERE case_id IN doomed").fetchall():
                    _, label = _kept(table, dict(row))
                    assert isinstance(label, Label)
                    bare = erased_label(label, rubrics)
                    values = (getattr(bare, name) for name in texts)
                    file.execute(update, [*(None if x is None else json.dumps(x) for x in values), row["pk"]])
            file.executescript("VACUUM; BEGIN")  # A script commits first.
