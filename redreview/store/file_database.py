"""A project in an SQLite file."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, cast

from sqlalchemy import Connection, Engine, QueuePool, create_engine
from sqlalchemy.exc import DBAPIError

from redreview.domain.errors import NoProject, NotProject, Refusal
from redreview.store import database, disk, drafts, file_failures
from redreview.store.database import Database, is_project
from redreview.store.file_guard import Guard
from redreview.store.json_values import json_text, json_value
from redreview.store.vetting import vetted_format

_PRAGMAS = (
    # Every commit is synced, on macOS past the drive's cache too, so "Saved" also survives a power cut.
    "synchronous = FULL",
    "fullfsync = ON",
    "foreign_keys = ON",
    # The file may be a stranger's.
    "trusted_schema = OFF",
    "cell_size_check = ON",
)
SIDE_FILES = ("-wal", "-shm", "-journal")
_LOCKED_SECONDS = 30  # For this long after a write has waited in vain, others hardly wait.
_COPIED_PAGES = 4096


def driver_of(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


def _data_version(connection: Connection) -> int:
    """It moves when another connection commits."""
    return int(connection.exec_driver_sql("PRAGMA data_version").scalar_one())


def _begin_writing(driver: sqlite3.Connection, wait_ms: float) -> None:
    """SQLite's own waiting soon looks only ten times a second, and would miss the gaps between an import's batches."""
    deadline = time.monotonic() + wait_ms / 1000
    driver.execute("PRAGMA busy_timeout = 1")
    try:
        while True:
            try:
                driver.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.001)
    finally:
        driver.execute(f"PRAGMA busy_timeout = {wait_ms:.0f}")


def is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)


class FileDatabase(Database):
    path: Path
    pragmas: tuple[str, ...] = _PRAGMAS
    while_loading: Mapping[str, object] = {"wal_autocheckpoint": 0, "cache_size": -24_000, "temp_store": 2}

    def __init__(self, path: Path) -> None:
        self.path, self._file, self._mode = path, path.resolve(), "mode=rw"
        # SQLite's own waiting polls, so a label could starve behind an import's batches.
        self._turn_to_write, self._next_to_write = threading.Lock(), threading.Lock()
        # All writes share one connection, whose data version thus moves only when someone else writes.
        self._readers, self._writer = self._engine(), self._engine()
        self._version: int | None = None
        self._guard = Guard(path)
        self._identity: tuple[int, int] | None = None  # Of the file that the connections have.
        self._frozen = self._state_if_frozen()
        self._locked_until = 0.0

    def _engine(self) -> Engine:
        return create_engine(
            "sqlite://",
            creator=self._connect,
            poolclass=QueuePool,
            pool_use_lifo=True,
            hide_parameters=True,
            json_serializer=json_text,
            json_deserializer=self._parsed,
        )

    def _parsed(self, text: str) -> Any:
        try:
            return json_value(text)
        except (ValueError, RecursionError) as error:
            raise file_failures.damaged(self.path) from error

    def _state_if_frozen(self) -> tuple[int, int] | None:
        """A read-only project is read without a log, which could not be made, or would stay and be read-only too."""
        with suppress(OSError):
            if not is_writable(self._file) and not Path(f"{self._file}-wal").exists():
                state = self._file.stat()
                return state.st_mtime_ns, state.st_size
        return None

    def _identity_now(self) -> tuple[int, int] | None:
        with suppress(OSError):
            state = self._file.stat()
            return state.st_dev, state.st_ino
        return None

    def _is_moved(self) -> bool:
        """SQLite would go on committing to a file that nobody will open again."""
        return self._identity is not None and self._identity != self._identity_now()

    def _connect(self) -> sqlite3.Connection:
        if self._is_moved():
            raise file_failures.moved(self.path)
        uri = f"{self._file.as_uri()}?{'immutable=1' if self._frozen else self._mode}"
        connection = sqlite3.connect(
            uri, uri=True, timeout=database.BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            for pragma in self.pragmas:
                connection.execute(f"PRAGMA {pragma}")
            connection.execute("PRAGMA schema_version").fetchall()  # A first read opens the log.
        except sqlite3.Error:
            connection.close()
            raise
        self._identity = self._identity_now()
        self._guard.hold()
        return connection

    @contextmanager
    def _begun(self, engine: Engine, statement: str) -> Iterator[Connection]:
        if self._frozen and (state := self._state_if_frozen()) != self._frozen:
            self._frozen, self._version = state, None
            self.close()
        try:
            with engine.begin() as connection:
                connection.exec_driver_sql(statement).close()
                yield connection
        except (DBAPIError, sqlite3.Error) as error:
            if refusal := file_failures.explained(self.path, getattr(error, "orig", error)):
                raise refusal from error
            raise

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._begun(self._readers, "BEGIN") as connection:
            yield connection

    @contextmanager
    def reading_twice(self) -> Iterator[tuple[Connection, Connection | None]]:
        """The snapshots are the same if the second saw no commit from before the first was taken until its own."""
        with self.reading() as first, self.reading() as second:
            before = _data_version(second)
            second.exec_driver_sql("COMMIT")
            _data_version(first)  # A snapshot is taken at the first read.
            second.exec_driver_sql("BEGIN")
            yield first, second if _data_version(second) == before else None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with ExitStack() as turn:
            with self._next_to_write:  # Or whoever has just written could go again before those who wait.
                turn.enter_context(self._turn_to_write)
            # Or each label of a queue would wait in full before anyone heard of it, and so would quitting.
            wait = database.BUSY_SECONDS * (1000 if time.monotonic() > self._locked_until else 10)
            with self._begun(self._writer, f"PRAGMA busy_timeout = {wait:.0f}") as connection:
                if self._is_moved():
                    raise file_failures.moved(self.path)
                self._locked_until = time.monotonic() + database.BUSY_SECONDS + _LOCKED_SECONDS
                _begin_writing(driver_of(connection), wait)
                self._locked_until = 0
                yield connection

    @contextmanager
    def import_lock(self) -> Iterator[None]:
        with ExitStack() as held:
            try:
                held.enter_context(disk.sole(Path(f"{self.path.resolve()}-import")))
            except TimeoutError as error:
                raise Refusal(f"Another import into {self.path} is running. Try again when it has finished.") from error
            except OSError as error:
                raise Refusal(
                    f"Cannot write beside {self.path}: {error.strerror}. Work on a copy elsewhere."
                ) from error
            yield

    def changed_elsewhere(self) -> bool:
        if not self._turn_to_write.acquire(timeout=0.05):
            return False  # The next call will tell.
        try:
            with self._begun(self._writer, "BEGIN") as connection:
                before, self._version = self._version, _data_version(connection)
            return before != self._version
        finally:
            self._turn_to_write.release()

    def stored_format(self) -> str:
        path = self.path
        if not path.exists():
            raise NoProject(f"There is no project at {path}. Check the path, or import a file to create the project.")
        if not os.access(path, os.R_OK):
            raise Refusal(f"You may not read {path}. Ask its owner for a copy.")
        if not is_project(path):
            if disk.own_folder("backups", path).is_dir():  # It was one, so its header is lost or the file was emptied.
                raise file_failures.damaged(path)
            raise NotProject(f"{path} is not a redreview project. If it holds results, import it into a project.")
        with self.reading() as connection:
            return vetted_format(driver_of(connection), path)

    def copy_to(self, target: Path, tick: Callable[[int, int], None] = lambda done, total: None) -> None:
        """One snapshot, page by page, with what is still in the log. Others go on writing meanwhile."""
        with file_failures.writing_to(target), drafts.folder_in(target.parent) as folder:
            (draft := folder / "copy").touch(0o600)
            with self.reading() as connection, closing(sqlite3.connect(draft)) as copy:
                connection.exec_driver_sql("PRAGMA schema_version").all()  # Holds the snapshot between steps.
                try:
                    driver_of(connection).backup(
                        copy, pages=_COPIED_PAGES, progress=lambda _, left, total: tick(total - left, total)
                    )
                except sqlite3.OperationalError as error:
                    raise OSError(str(error)) from error
            take_name(draft, target)

    def pragma(self, setting: str) -> None:
        with self._turn_to_write, self._begun(self._writer, f"PRAGMA {setting}"):
            pass

    def _catch_up(self) -> None:
        """The log is copied to the file by another connection, so that no label waits for that."""
        with self._begun(self._readers, "PRAGMA wal_checkpoint(PASSIVE)"):
            pass

    @contextmanager
    def loading(self) -> Iterator[Callable[[], None]]:
        with self._turn_to_write, self._begun(self._writer, "BEGIN") as connection:
            usual = {name: connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in self.while_loading}
        try:
            for name, value in self.while_loading.items():
                self.pragma(f"{name} = {value}")
            yield self._catch_up
        finally:
            with suppress(Refusal):
                for name, value in usual.items():
                    self.pragma(f"{name} = {value}")

    def tidy(self) -> None:
        """Give back the space that a long import took in the write-ahead log, unless someone is reading it."""
        with suppress(Refusal), self._turn_to_write, self._begun(self._writer, "PRAGMA busy_timeout = 0") as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()

    def compact(self) -> None:
        self.pragma(f"busy_timeout = {database.BUSY_SECONDS * 1000}")
        with self._turn_to_write, self._begun(self._writer, "VACUUM") as connection:
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
                raise Refusal(f"The project {self.path} is being read by another window or program. Close that.")

    def keep_sendable(self) -> None:
        self.pragma("wal_autocheckpoint = 1")

    def close(self) -> None:
        if self._is_moved():
            self._follow_move()
        with self._guard.releasing():
            self._readers.dispose()
            self._writer.dispose()
        self._identity = None

    def _follow_move(self) -> None:
        """The log stayed under the old name, where it would be lost to this file and would damage another."""
        for engine in (self._readers, self._writer):
            with suppress(Refusal, DBAPIError), engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()

    def delete(self) -> None:
        self.close()
        for suffix in ("", *SIDE_FILES):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)


def check_free(path: Path) -> None:
    if path.exists():
        raise Refusal(f"{path} exists already. Choose another name, or open it.")


def bak_beside(path: Path, tag: str) -> Path:
    """A free name for a copy. It never takes an earlier one's place."""
    names = (f"{path.name}.{tag}{f'-{number}' * (number > 1)}.bak" for number in count(1))
    return next(p for p in map(path.with_name, names) if not any(os.path.lexists(f"{p}{s}") for s in ("", "-wal")))


def set_aside(path: Path) -> Path:
    """Free the name of a damaged or lost project. SQLite would play a log that was left into the next file there."""
    aside = bak_beside(path, "damaged")
    for suffix in ("", *SIDE_FILES):
        with suppress(FileNotFoundError):
            Path(f"{path}{suffix}").rename(f"{aside}{suffix}")
    return aside


def take_name(draft: Path, path: Path) -> Path:
    """Move a finished, closed project to a name that no project has."""
    check_free(path)
    set_aside(path)
    return disk.put_in_place(draft, path)
