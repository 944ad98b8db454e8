"""A new project's file, built out of sight, so that a crash leaves no half project."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from redreview.domain.errors import Refusal
from redreview.store import disk, drafts
from redreview.store.database import APPLICATION_ID, Database, Fill
from redreview.store.file_database import FileDatabase, check_free, take_name
from redreview.store.file_failures import writing_to
from redreview.store.tables import case_index

_PAGE_BYTES = 16_384  # A case is about as long as the usual 4,096, which wastes room and takes four times the writes.
[_TWINS] = case_index.indexes


class _Draft(FileDatabase):
    """Nothing of it counts until it has its name, so it needs no log, which would have everything written twice."""

    pragmas = (*FileDatabase.pragmas, "journal_mode = MEMORY", "synchronous = OFF")
    # An import only adds, so no page need be copied or wiped; and it numbers the rows that it links to.
    while_loading: Mapping[str, object] = {
        **FileDatabase.while_loading,
        **dict.fromkeys(("journal_mode", "secure_delete", "cell_size_check", "foreign_keys"), "OFF"),
    }
    outlasts_failure = False

    def __init__(self, file: Path, path: Path) -> None:
        super().__init__(file)
        self.path = path  # For its refusals.

    @contextmanager
    def loading(self) -> Iterator[Callable[[], None]]:
        """An index is far quicker to build at the end."""
        with super().loading() as upkeep:
            with self.writing() as connection:
                _TWINS.drop(connection)
            yield upkeep
            with self.writing() as connection:
                _TWINS.create(connection)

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
