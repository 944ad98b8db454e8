"""Real harm to a project's file."""

import sqlite3
from contextlib import closing

PAGE = 16_384


def run_sql(path, script):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.executescript(script)


def overwrite(path, table=None, holding=None):
    """Overwrite a table's first page, or each page that holds this text, or else the file's header."""
    data = bytearray(path.read_bytes())
    starts = [at for at in range(0, len(data), PAGE) if holding in data[at : at + PAGE]] if holding else [0]
    if table:
        with closing(sqlite3.connect(path)) as connection:
            (root,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table]).fetchone()
        starts = [(root - 1) * PAGE]
    for start in starts:
        data[start : start + PAGE] = b"\xa5" * PAGE
    path.write_bytes(data)
