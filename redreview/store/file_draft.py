"""A new project's file, built out of sight, so that a crash leaves no half project."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path

from sqlalchemy import func, select

from redreview.domain.errors import Refusal
from redreview.store import disk, drafts
from redreview.store.database import APPLICATION_ID, Connection, Database, Fill
from redreview.store.file_database import FileDatabase, check_free, take_name
from redreview.store.file_failures import writing_to
from redreview.store.tables import case_index, cases

_PAGE_BYTES = 16_384  # A case is about as long as the usual 4,096, which wastes room and takes four times the writes.
# KB. Pages leave a small cache while the processor's still hold them, but it must hold the index of ids.
_LEAST_CACHE, _MOST_CACHE, _CASES_TO_A_KB = 8000, 100_000, 10
[_TWINS] = case_index.indexes


class _Draft(FileDatabase):
    """Nothing of it counts until it has its name, so it needs no log, which would have everything written twice."""

    pragmas = (*FileDatabase.pragmas, "journal_mode = MEMORY", "synchronous = OFF")
    # An import only adds, so no page need be copied or wiped; and it numbers the rows that it links to.
    while_loading: Mapping[str, object] = {
        **FileDatabase.while_loading,
        **dict.fromkeys(("journal_mode", "secure_delete", "cell_size_check", "foreign_keys"), "OFF"),
        "cache_size": -_LEAST_CACHE,
    }
    outlasts_failure = False

    def __init__(self, file: Path, path: Path) -> None:
        super().__init__(file)
        self.path = path  # For its refusals.
        self._loader: Connection | None = None
        self._turn_to_load = threading.Lock()

    @contextmanager
    def loading(self) -> Iterator[Callable[[], None]]:
        """It is one transaction, since each commit would write the index of ids again."""
        with super().loading() as upkeep, self.writing() as connection:
            _TWINS.drop(connection)  # An index is far quicker to build at the end.
            self._loader = connection
            try:
                yield upkeep
            finally:
                self._loader = None
            _TWINS.create(connection)

    @contextmanager
    def _joined(self, own: Callable[[], AbstractContextManager[Connection]]) -> Iterator[Connection]:
        """The transaction that is loading, which would lock any other out."""
        if self._loader:
            with self._turn_to_load:
                yield self._loader
        else:
            with own() as connection:
                yield connection

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._joined(super().reading) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._joined(super().writing) as connection:
            if self._loader:
                wanted = (connection.scalar(select(func.max(cases.c.pk))) or 0) // _CASES_TO_A_KB
                connection.exec_driver_sql(f"PRAGMA cache_size = -{min(max(wanted, _LEAST_CACHE), _MOST_CACHE)}")
            yield connection

    def _catch_up(self) -> None:
        """So that little is left for the last sync. The system reports a failure once, so this must not hide it."""
        with writing_to(self.path):
            disk.sync_file(self._file)


@contextmanager
def drafted(path: Path, build: Fill) -> Iterator[Database]:
    """It is at `path`, and on disk, once the block has ended well."""
    check_free(path)
    with ExitStack() as building:
        try:
            (file := building.enter_context(drafts.folder_in(path.parent)) / "project").touch(0o600)
        except FileNotFoundError as error:
            raise Refusal(
                f"Cannot create {path}: there is no folder {path.parent}. Create it, or choose another."
            ) from error
        except OSError as error:
            raise Refusal(f"Cannot create {path}: {error.strerror}. Choose a folder that you can write to.") from error
        draft = building.enter_context(closing(_Draft(file, path)))
        draft.pragma(f"page_size = {_PAGE_BYTES}")
        draft.pragma(f"application_id = {int.from_bytes(APPLICATION_ID)}")
        with draft.writing() as connection:
            build(connection)
        yield draft
        draft.close()
        draft.pragma("journal_mode = WAL")
        draft.close()
        with writing_to(path):
            take_name(file, path)
