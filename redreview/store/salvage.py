"""Copying what can still be read of a damaged file into a new project. Derived rows are left to be made again."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import JSON, Connection, Table, func, select

from redreview.domain.judgment import Outlook
from redreview.domain.label import new_id, now
from redreview.store import shapes, tables
from redreview.store.case_lines import outlook_columns
from redreview.store.database import newer
from redreview.store.file_database import driver_of
from redreview.store.labels import chunks
from redreview.store.older import LACKS
from redreview.store.tables import cases, datasets, imports, judgments, sources
from redreview.store.vetting import columns_of, passive_tables

_DERIVED = (tables.case_index, tables.case_texts, tables.standings, tables.word_blocks)
_PROBES = 20_000  # Row numbers tried one by one past damage, before the strides double.


def opened_elsewhere(path: Path) -> bool:
    """The last to close a project takes its log's index away."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", uri=True)) as file:
        file.execute("PRAGMA writable_schema = ON")
        file.execute("PRAGMA schema_version").fetchall()
    return Path(f"{path.resolve()}-shm").exists()


class Salvage:
    def __init__(self, path: Path, tick: Callable[[int, int], None]) -> None:
        self._path, self._tick = path, tick
        self.hit: set[str] = set()  # The tables that lost rows.

    def _rows(self, file: sqlite3.Connection, table: str, names: Sequence[str]) -> Iterator[Sequence[Any]]:
        query = "SELECT rowid, {} FROM {} WHERE rowid".format(", ".join(f'"{name}"' for name in names), table)
        last, misses = 0, 0
        while last < 2**62:
            with suppress(sqlite3.DatabaseError):
                for number, *row in file.execute(f"{query} > ? ORDER BY rowid", [last]):
                    if number > last:
                        last, misses = number, 0
                        yield row
                return
            self.hit.add(table)
            misses += 1
            last += 2 ** max(misses - _PROBES, 0)
            # A cursor reads ahead, so it withholds the row before the damage.
            with suppress(sqlite3.DatabaseError):
                yield from (row[1:] for row in file.execute(f"{query} = ?", [last]).fetchall())

    def _copy(self, file: sqlite3.Connection, connection: Connection, table: Table, done: int) -> None:
        names = [name for name in columns_of(file, table.name) if name in table.c]
        quoted, target = ", ".join(f'"{name}"' for name in names), driver_of(connection)
        insert = f"INSERT INTO {table.name} ({quoted}) VALUES ({', '.join('?' * len(names))})"
        parsed = {name for name in names if isinstance(table.c[name].type, JSON)}
        for row in self._rows(file, table.name, names) if names else ():
            self._tick(done, len(tables.metadata.tables))
            with suppress(sqlite3.IntegrityError, *shapes.MISSHAPEN):
                given = dict(zip(names, row, strict=True))
                if shapes.fits(table, given | {n: json.loads(given[n]) for n in parsed if isinstance(given[n], str)}):
                    self._stand_in(connection, given)
                    target.execute(insert, row)
                    continue
            self.hit.add(table.name)

    def _stand_in(self, connection: Connection, row: dict[str, Any]) -> None:
        """One lost page of these two small tables would otherwise take every case with it."""
        if "imports" in self.hit and row.get("import_pk"):
            made = {"pk": row["import_pk"], "started_at": now(), "published": True}
            connection.execute(imports.insert().prefix_with("OR IGNORE"), made)
        if "datasets" in self.hit and row.get("dataset_pk"):
            _add_dataset(connection, row["dataset_pk"], row["import_pk"])

    def fill(self, connection: Connection) -> None:
        mode = "mode=ro" if Path(f"{self._path.resolve()}-wal").exists() else "immutable=1"
        with closing(sqlite3.connect(f"{self._path.resolve().as_uri()}?{mode}", uri=True)) as file:
            readable: set[str] = set()
            with suppress(sqlite3.DatabaseError):
                file.execute("PRAGMA writable_schema = ON")  # Lets a file that was cut short be read.
                file.executescript("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON")
                readable = passive_tables(file)
            stamps = self._rows(file, "alembic_version", ["version_num"]) if "alembic_version" in readable else ()
            if any(str(stamp).isdecimal() and stamp not in (tables.FORMAT, *LACKS) for (stamp,) in stamps):
                raise newer(self._path)
            self.hit.clear()
            for done, table in enumerate(tables.metadata.sorted_tables):
                if table.name not in readable:
                    self.hit.update([table.name] if table.name not in LACKS["0001"] and table not in _DERIVED else [])
                elif table not in _DERIVED:
                    self._copy(file, connection, table, done)
        _find_sources(connection)


def _add_dataset(connection: Connection, pk: int, import_pk: int) -> None:
    made = {"id": new_id(), "name": "Recovered", "format": "jsonl", "source_name": "", "source_hash": ""}
    made |= {"imported_at": now()}
    connection.execute(datasets.insert().prefix_with("OR IGNORE"), {"pk": pk, "import_pk": import_pk, **made})


def _find_sources(connection: Connection) -> None:
    """A case that lost its source keeps its labels. Importing its file again brings its judgments back."""
    same = (sources.c.case_pk == judgments.c.case_pk) & (sources.c.dataset_pk == judgments.c.dataset_pk)
    connection.execute(judgments.delete().where(~select(sources.c.pk).where(same).exists()))
    alone = select(*cases.c["pk", "import_pk"]).where(
        cases.c.pk.not_in(select(sources.c.case_pk)), tables.visible(cases)
    )
    if found := connection.execute(alone).all():
        pk = (connection.scalar(select(func.max(datasets.c.pk))) or 0) + 1
        _add_dataset(connection, pk, found[0].import_pk)
        blank = {"dataset_pk": pk, "row": 0, "record": {}, **outlook_columns(Outlook())}
        connection.execute(sources.insert(), [{"case_pk": c.pk, "import_pk": c.import_pk, **blank} for c in found])


def drop_cases(connection: Connection, pks: Sequence[int]) -> None:
    links = [
        key.parent for table in tables.metadata.sorted_tables for key in table.foreign_keys if key.references(cases)
    ]
    for chunk in chunks(pks):
        for column in (*links, cases.c.pk):
            connection.execute(column.table.delete().where(column.in_(chunk)))
