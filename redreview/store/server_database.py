"""A project in the schema `redreview` of a PostgreSQL database."""

import secrets
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from weakref import WeakSet

import psycopg
from psycopg.types.json import set_json_dumps
from sqlalchemy import Connection, create_engine
from sqlalchemy.exc import DBAPIError

from redreview.domain.errors import NoProject, Refusal
from redreview.domain.location import Server
from redreview.store import database, passwords, server_dialect, server_failures
from redreview.store.database import APPLICATION_ID, Database, Fill
from redreview.store.json_values import json_text

SCHEMA = "redreview"
WRITE_LOCK, IMPORT_LOCK = (f"{int.from_bytes(APPLICATION_ID)}, {number}" for number in (1, 2))
SILENT_SECONDS = 4  # A watched server that takes longer to answer the simplest question counts as gone.

# Both ends give up on a silent peer within about ten seconds. Until the server does, a laptop that was
# shut in the middle of a save keeps everyone else waiting.
_CLIENT = {"connect_timeout": 5, "keepalives_idle": 4, "keepalives_interval": 2, "keepalives_count": 3}
_CLIENT |= {"tcp_user_timeout": 10_000}
# With the default work_mem, a filter over some 250,000 labels stops being hashed and takes quadratic time.
_SESSION = f"""
    SET work_mem = '64MB';
    SET search_path = {SCHEMA}; SET jit = off; SET extra_float_digits = 3; SET standard_conforming_strings = on;
    SET tcp_keepalives_idle = 4; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;
    SELECT set_config(name, 'on', false) FROM pg_settings WHERE name = 'synchronous_commit' AND setting = 'off'
"""
_CONTENTS = f"""
    SELECT n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p') AND n.nspname !~ '^(pg_|information_schema$)'
    AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')
    ORDER BY n.nspname = '{SCHEMA}' DESC, 1, 2
"""
# Small tables are left: one that was analysed while empty is planned for as if it would stay so.
_OUTGROWN = f"""
    SELECT oid::regclass::text FROM pg_class
    WHERE relnamespace = to_regnamespace('{SCHEMA}') AND relkind = 'r' AND pg_has_role(relowner, 'USAGE')
    AND pg_relation_size(oid) / current_setting('block_size')::int > 1.2 * relpages + 4
"""
_TABLES = f"""
    SELECT oid::regclass::text, relowner::regrole::text, pg_has_role(relowner, 'USAGE') FROM pg_class
    WHERE relnamespace = to_regnamespace('{SCHEMA}') AND relkind = 'r'
"""
_LONG_SECONDS = 0.2  # A transaction that took this long may have written many rows.


class ServerDatabase(Database):
    path: Server

    def __init__(self, server: Server) -> None:
        self.path, self._password = server, server.password
        # A server takes 100 connections unless told otherwise, so a team's windows keep few open.
        self._engine = create_engine(
            server_dialect.URL,
            creator=self._connect,
            pool_size=3,
            pool_use_lifo=True,
            hide_parameters=True,
            json_serializer=json_text,
            use_native_hstore=False,
        )
        self._name = secrets.token_hex(8)  # Tells this object's own writes from others'.
        self._importer = threading.local()
        self._listener: psycopg.Connection[Any] | None = None
        self._turn_to_listen = threading.Lock()
        self._heard = self._out_of_reach = False
        self._connections: WeakSet[psycopg.Connection[Any]] = WeakSet()
        self._turn_to_list = threading.Lock()

    def _sign_in(self) -> psycopg.Connection[Any]:
        """The keyring is asked only when the server wants a password, since asking may put up a prompt."""
        server = self.path
        where = {"host": server.host, "port": server.port, "dbname": server.database, "user": server.user}
        given: dict[str, Any] = _CLIENT | dict(server.options) | {name: part for name, part in where.items() if part}
        given |= {"application_name": "redreview", "client_encoding": "utf8", "autocommit": True}
        try:
            return psycopg.connect(**given, password=self._password)
        except psycopg.Error as error:
            stored = server_failures.wants_password(error) and not server.password and passwords.read(server)
            if not stored or stored == self._password:
                raise server_failures.of_connecting(server, error) from None
        except UnicodeError:
            raise Refusal(f"{server} does not name a host. Check the URL.") from None
        self._password = stored
        return self._sign_in()

    def _connect(self) -> psycopg.Connection[Any]:
        connection = self._sign_in()
        with self._turn_to_list:
            self._connections.add(connection)
        try:
            connection.execute(f"{_SESSION}; SET lock_timeout = {max(database.BUSY_SECONDS * 1000, 1)}")
        except BaseException:
            connection.close()
            raise
        server_dialect.adapt(connection)
        set_json_dumps(json_text, connection)
        return connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, psycopg.Error) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            if isinstance(cause, psycopg.Error) and (refusal := server_failures.of_statement(self.path, cause)):
                raise refusal from error
            raise

    def _started(self, statement: str) -> Connection:
        """A pooled connection may date from before a restart. Nothing has happened yet, so a new one gets a try."""
        for last in (False, True):
            if self._out_of_reach:
                raise server_failures.lost(self.path)
            connection = self._engine.connect()
            try:
                connection.exec_driver_sql(statement).close()
                break
            except BaseException as error:
                connection.close()
                if last or not (isinstance(error, DBAPIError) and error.connection_invalidated):
                    raise
        return connection

    @contextmanager
    def _begun(self, statement: str) -> Iterator[Connection]:
        with self._explained(), self._started(statement) as connection:
            yield connection
            connection.commit()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._begun("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        # One round trip. Under READ COMMITTED, what follows sees all that the lock's last holder wrote.
        begin = (
            f"BEGIN ISOLATION LEVEL READ COMMITTED; NOTIFY {SCHEMA}, '{self._name}';"
            f"SET LOCAL idle_in_transaction_session_timeout = '2min'; SELECT pg_advisory_xact_lock({WRITE_LOCK})"
        )
        held: Connection | None = getattr(self._importer, "connection", None)
        if held is None:
            with self._begun(begin) as connection:
                began = time.monotonic()
                yield connection
            if time.monotonic() - began > _LONG_SECONDS:
                self.tidy()
            return
        # An import writes on the connection that has its lock, so it cannot go on once the lock is lost.
        if held.invalidated:
            raise server_failures.lost(self.path)
        with self._explained(), held.begin():
            held.exec_driver_sql(begin).close()
            yield held

    @contextmanager
    def import_lock(self) -> Iterator[None]:
        with self._explained(), self._started("SELECT 1") as connection:
            if not connection.exec_driver_sql(f"SELECT pg_try_advisory_lock({IMPORT_LOCK})").scalar():
                raise Refusal(f"Another import into {self.path} is running. Try again when it has finished.")
            connection.commit()
            self._importer.connection = connection
            try:
                yield
            finally:
                self._importer.connection = None
                if not connection.invalidated:
                    with suppress(DBAPIError):
                        connection.exec_driver_sql(f"SELECT pg_advisory_unlock({IMPORT_LOCK})").close()

    def _hear(self, notice: psycopg.Notify) -> None:
        self._heard |= notice.payload != self._name

    def _listen(self) -> bool:
        if self._listener and not self._listener.closed:
            self._listener.execute("SELECT 1")  # Brings in the notices, and shows that the server is there.
            heard, self._heard = self._heard, False
            return heard
        listener = self._listener = self._connect()
        listener.add_notify_handler(self._hear)
        listener.execute(f"LISTEN {SCHEMA}")
        return True  # Nobody was listening until now.

    def changed_elsewhere(self) -> bool:
        """From a call that fails until one that works, transactions are refused at once rather than left to hang."""
        deadline = threading.Timer(SILENT_SECONDS, self._hang_up)
        deadline.daemon = True
        deadline.start()
        try:
            with self._turn_to_listen, self._explained():
                changed = self._listen()
        except (Refusal, psycopg.Error) as error:
            self._out_of_reach = True
            self._hang_up()
            if isinstance(error, Refusal):
                raise
            raise server_failures.lost(self.path) from error
        finally:
            deadline.cancel()
        self._out_of_reach = False
        return changed

    def _hang_up(self) -> None:
        """End every connection, which wakes the threads that wait on a server that has fallen silent."""
        with self._turn_to_list:
            connections = list(self._connections)
        for connection in connections:
            with (
                suppress(OSError, psycopg.Error),
                socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as twin,
            ):
                twin.shutdown(socket.SHUT_RDWR)

    def _check_free(self, connection: Connection) -> bool:
        """False if the database has a project. Refuses one that has anything else."""
        found = [tuple(row) for row in connection.exec_driver_sql(_CONTENTS)]
        if (SCHEMA, "alembic_version") in found:
            return False
        if found and found[0][0] == SCHEMA:
            raise self._damaged()
        if found:
            raise Refusal(
                f"{self.path} is not a redreview project: it holds other tables, such as {'.'.join(found[0])}. "
                "Check the URL, or give the project an empty database of its own."
            )
        return True

    def _damaged(self) -> Refusal:
        return Refusal(f"The project {self.path} is damaged: it does not say what format it has. Restore a backup.")

    def stored_format(self) -> str:
        with self.reading() as connection:
            if self._check_free(connection):
                raise NoProject(
                    f"There is no project at {self.path} yet. Import a file into it, or copy a project there."
                )
            allowed = (
                f"SELECT CASE WHEN has_schema_privilege('{SCHEMA}', 'USAGE') "
                f"THEN has_table_privilege('{SCHEMA}.alembic_version'::text, 'SELECT') END"
            )
            if not connection.exec_driver_sql(allowed).scalar():
                raise server_failures.not_allowed(self.path, "read")
            if found := connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar():
                return str(found)
        raise self._damaged()

    def create(self, build: Fill) -> None:
        with self.writing() as connection:
            if not self._check_free(connection):
                raise Refusal(f"A project at {self.path} exists already. Choose an empty database, or open it.")
            encoding, allowed, role = connection.exec_driver_sql(
                "SELECT getdatabaseencoding(), has_database_privilege(current_database(), 'CREATE'), current_user"
            ).one()
            if encoding not in ("UTF8", "SQL_ASCII"):  # The second stores any bytes as they come.
                raise Refusal(
                    f"{self.path} is encoded in {encoding}, which cannot hold every case. "
                    "Create the database with: createdb --encoding UTF8 --template template0"
                )
            if not allowed:
                raise Refusal(f"The role {role} may not create a project in {self.path}. Use the database's owner.")
            connection.exec_driver_sql(f"CREATE SCHEMA IF NOT EXISTS {SCHEMA}")
            build(connection)

    def may_adjudicate(self, connection: Connection) -> bool:
        return bool(connection.exec_driver_sql("SELECT has_table_privilege('adjudications', 'INSERT')").scalar())

    def tidy(self) -> None:
        """Tell the planner how large the tables have become; left alone, it finds out a minute later."""
        with suppress(Refusal), self._begun("BEGIN") as connection:
            for name in connection.exec_driver_sql(_OUTGROWN).scalars().all():
                connection.exec_driver_sql(f"ANALYZE (SKIP_LOCKED) {name}")

    def compact(self) -> None:
        """Rewrites each table, which locks it meanwhile. The server's log and backups are beyond a client's reach."""
        with self.reading() as connection:
            found = connection.exec_driver_sql(_TABLES).all()
        # PostgreSQL would pass over another's table with a mere warning.
        if owner := next((owner for _, owner, mine in found if not mine), None):
            raise Refusal(f"Only {owner}, who owns the project, can have its tables rewritten. Connect as that role.")
        with self._begun(f"VACUUM (FULL, ANALYZE) {', '.join(name for name, _, _ in found)}"):
            pass

    def close(self) -> None:
        self._engine.dispose()
        if self._turn_to_listen.acquire(timeout=0.2):  # Or the watcher is stuck, and closes it when it comes free.
            if self._listener:
                self._listener.close()
            self._turn_to_listen.release()

    def delete(self) -> None:
        # Not if someone else has begun to fill it meanwhile.
        with suppress(Refusal), self.import_lock(), self.writing() as connection:
            if not connection.exec_driver_sql("SELECT 1 FROM imports WHERE published").first():
                connection.exec_driver_sql(f"DROP SCHEMA {SCHEMA} CASCADE")
        self.close()


def create_on_server(server: Server, build: Fill) -> Database:
    created = ServerDatabase(server)
    try:
        created.create(build)
    except BaseException:
        created.close()
        raise
    return created
