"""Inserting many rows, on either database."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any

from sqlalchemy import Connection, Table, func, select

PAUSE_SECONDS = 0.004  # Between the transactions of long work, since another process only polls for its turn.
_ROWS_AT_ONCE = (1024, 256, 64, 16, 4, 1)  # Few sizes, so that each statement is compiled once.


def on_server(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"


def insert_many(connection: Connection, table: Table, rows: list[dict[str, Any]], common: dict[str, Any]) -> None:
    """Column by column, which takes a fraction of the time that SQLAlchemy needs to prepare each row."""
    columns = {}
    for name in (column.name for column in table.c if column.name in rows[0]):
        values = [row[name] for row in rows]
        convert = table.c[name].type.dialect_impl(connection.dialect).bind_processor(connection.dialect)
        columns[name] = [*map(convert, values)] if convert else values
    insert_columns(connection, table, columns, common)


def insert_columns(
    connection: Connection, table: Table, columns: Mapping[str, Sequence[Any]], common: Mapping[str, Any]
) -> None:
    """Values as the driver takes them: a list for each column, or one value for all the rows."""
    if not (count := len(next(iter(columns.values()), ()))):
        return
    if on_server(connection):
        rows = zip(*columns.values(), *map(repeat, common.values()), strict=False)
        insert_raw(connection, table, [*columns, *common], rows)
        return
    # SQLite takes many rows in one statement, during which other threads can run; row by row, they could not.
    _, *others = columns
    same = {name: each[0] for name in others if (each := columns[name]).count(each[0]) == count} | dict(common)
    varied = [name for name in columns if name not in same]
    values: list[Any] = [None] * count * len(varied)
    for at, name in enumerate(varied):
        values[at :: len(varied)] = columns[name]
    target, start = _target(connection, table, [*varied, *same]), 0
    for size in _ROWS_AT_ONCE:
        while count - start >= size:
            rows_of = ",".join([f"({','.join('?' * len(varied))})"] * size)
            own = values[start * len(varied) : (start + size) * len(varied)]
            statement = f"INSERT INTO {target} SELECT *{', ?' * len(same)} FROM (VALUES {rows_of})"
            connection.exec_driver_sql(statement, (*same.values(), *own))
            start += size


def _target(connection: Connection, table: Table, names: Sequence[str]) -> str:
    return f"{table.name} ({', '.join(map(connection.dialect.identifier_preparer.quote_identifier, names))})"


def insert_raw(connection: Connection, table: Table, names: Sequence[str], rows: Iterable[tuple[Any, ...]]) -> None:
    """Values as the driver takes them."""
    target = _target(connection, table, names)
    if not on_server(connection):
        connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({', '.join('?' * len(names))})", list(rows))
        return
    driver: Any = connection.connection.driver_connection
    try:
        with driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
    finally:
        if driver.closed:
            connection.invalidate()  # SQLAlchemy did not see it happen.
    if "pk" in names:
        # Rows that bring their own numbers leave the sequence behind.
        connection.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "pk"), func.max(table.c.pk))))


def insert_new(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    """Rows whose key the table has already are passed over."""
    if rows and on_server(connection):
        from sqlalchemy.dialects.postgresql import insert

        connection.execute(insert(table).on_conflict_do_nothing(), rows)
    elif rows:
        connection.execute(table.insert().prefix_with("OR IGNORE"), rows)
