"""A project's database, in a file or on a server, and its transactions."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from sqlalchemy import Connection as Connection

from redreview.domain.errors import Refusal
from redreview.domain.location import Location
from redreview.store.tables import FORMAT

APPLICATION_ID = b"RDRV"
BUSY_SECONDS = 10

Fill = Callable[[Connection], object]


def is_project(path: Path) -> bool:
    """Asks SQLite in a mode that takes no lock and writes nothing, so a stranger's file stays untouched.

    Reading the header by hand would be simpler, but closing any handle on a database
    drops every POSIX lock that this process holds on it.
    """
    if not path.is_file():
        return False
    try:
        connection = sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)
    except sqlite3.Error:
        return False
    try:
        # Lets the header be read even where a checkpoint is half done or the file was cut short.
        connection.execute("PRAGMA writable_schema = ON")
        return bool(connection.execute("PRAGMA application_id").fetchone()[0] == int.from_bytes(APPLICATION_ID))
    except sqlite3.Error:
        return False
    finally:
        connection.close()


class Database(ABC):
    """It may be used from any thread."""

    path: Location
    outlasts_failure = True  # A draft is thrown away instead.
    news = ""  # What opening it did to it, for the user.

    @abstractmethod
    def reading(self) -> AbstractContextManager[Connection]:
        """One consistent snapshot. It never waits for a writer."""

    @contextmanager
    def reading_twice(self) -> Iterator[tuple[Connection, Connection | None]]:
        """As `reading`, and where it can be had, a connection for another thread with the very same snapshot."""
        with self.reading() as connection:
            yield connection, None

    @abstractmethod
    def writing(self) -> AbstractContextManager[Connection]:
        """One transaction, while nobody else writes: all of it is on disk when the block ends, or none."""

    @abstractmethod
    def import_lock(self) -> AbstractContextManager[None]:
        """The right to import, which one process holds at a time and loses when it dies."""

    @abstractmethod
    def changed_elsewhere(self) -> bool:
        """Whether anyone but this object may have written since the last call. It reads no table."""

    @abstractmethod
    def stored_format(self) -> str:
        """Refuses what is not a project."""

    @abstractmethod
    def tidy(self) -> None:
        """Housekeeping after many rows were written. It does no harm to fail, so it never refuses."""

    def compact(self) -> None:
        """Rewrite the storage so that nothing deleted is left in it. Refuses if it cannot."""
        raise NotImplementedError

    def loading(self) -> AbstractContextManager[Callable[[], None]]:
        """Around many large transactions. Call what it gives between them, for the upkeep that a commit would do."""
        return nullcontext(lambda: None)

    def may_adjudicate(self, connection: Connection) -> bool:
        return True

    def keep_sendable(self) -> None:  # noqa: B027
        """Have each commit reach the main file at once, since people attach a file that is still open."""

    @abstractmethod
    def close(self) -> None:
        """Let go of the connections. A later transaction would make new ones."""

    @abstractmethod
    def delete(self) -> None:
        """Remove a project that was only just created."""


def newer(path: Location) -> Refusal:
    return Refusal(f"{path} was saved by a newer release of redreview. To open it, upgrade redreview.")


def connect(path: Location) -> Database:
    """Whatever its format."""
    # Each kind is imported when it is needed: psycopg takes a tenth of a second.
    if isinstance(path, Path):
        from redreview.store.file_database import FileDatabase

        return FileDatabase(path)
    from redreview.store.server_database import ServerDatabase

    return ServerDatabase(path)


def open_database(path: Location) -> Database:
    database = connect(path)
    try:
        if (found := database.stored_format()) != FORMAT:
            # Alembic takes a fifth of a second to import, which an up-to-date project need not wait for.
            from redreview.store.upgrading import brought_up_to_date

            return brought_up_to_date(database, found)
    except BaseException:
        database.close()
        raise
    return database


def _with_tables(fill: Fill) -> Fill:
    from redreview.store.migrations import migrate

    def build(connection: Connection) -> None:
        migrate(connection)
        fill(connection)

    return build


def draft_database(path: Path, fill: Fill) -> AbstractContextManager[Database]:
    """A project that comes to exist with all that the block writes, or not at all."""
    from redreview.store.file_draft import drafted

    return drafted(path, _with_tables(fill))


def create_database(path: Location, fill: Fill) -> Database:
    """A project comes to exist with its tables and whatever `fill` writes, or not at all."""
    if isinstance(path, Path):
        with draft_database(path, fill):
            pass
        return connect(path)
    from redreview.store.server_database import create_on_server

    return create_on_server(path, _with_tables(fill))
