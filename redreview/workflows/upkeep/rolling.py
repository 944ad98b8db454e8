"""Rolling backups of a project's labels, in the user's data folder. The latest is added to for a week."""

import atexit
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from redreview.domain.errors import Damaged, FileTrouble, Refusal
from redreview.domain.label import new_id
from redreview.domain.location import Location, absolute, location_of
from redreview.store import disk
from redreview.store.label_backup import LabelBackup, Outdated, has_rows
from redreview.workflows.aside import Aside, is_large
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject, open_project

KEPT = 4
LIFE = timedelta(days=7)
EVERY_SECONDS = 30.0
_BREATH_SECONDS = 0.05  # Between two pages.
_PLACE = "project"  # The file that says whose backups these are.


def folder_of(location: Location) -> Path:
    return disk.own_folder("backups", location)


def make_folder(location: Location) -> Path:
    disk.make_own(folder := folder_of(location))
    (folder / _PLACE).write_bytes(os.fsencode(str(absolute(location))))
    return folder


def projects() -> list[Location]:
    """Those that have backups, whether or not they still exist, the latest first."""
    found = []
    for path in folder_of(Path()).parent.glob(f"*/{_PLACE}"):
        with suppress(OSError, Refusal):
            found.append((path.parent.stat().st_mtime, location_of(os.fsdecode(path.read_bytes()))))
    return [location for _, location in sorted(found, key=lambda each: -each[0])]


def files_of(location: Location) -> list[Path]:
    """The latest first."""
    return sorted(folder_of(location).glob("[0-9]*.labels"), reverse=True)


def _begin(project: OpenProject, earlier: list[Path]) -> LabelBackup | None:
    with project.database.reading() as connection:
        if not has_rows(connection):  # An empty project in a lost one's place must not push its backups out.
            return None
    folder = make_folder(project.path)
    draft = LabelBackup(folder / f".{new_id()}.part")
    try:
        draft.create()
        number = int(earlier[0].name[:6]) + 1 if earlier else 1  # In order even if the clock is set back.
        return LabelBackup(disk.put_in_place(draft.path, folder / f"{number:06}-{new_id()[:6]}.labels"))
    finally:
        draft.path.unlink(missing_ok=True)


def _continued(project: OpenProject, path: Path) -> bool | None:
    """Whether more may follow, or None if a new backup is due."""
    backup = LabelBackup(path)
    try:
        more = backup.add_page(project.database)
        return more if more or datetime.now(UTC) - datetime.fromisoformat(backup.about()["begun_at"]) < LIFE else None
    except Outdated:
        return None
    except Damaged as damage:
        if damage.path:  # It is the project, so the backups are needed as they are.
            raise
        return None


def add_page(project: OpenProject) -> bool:
    """Back up some of what is new, and say whether there may be more. It takes no lock of the project's."""
    try:
        files = files_of(project.path)
        more = _continued(project, files[0]) if files else None
        if more is None:
            if not (backup := _begin(project, files)):
                return False
            more = backup.add_page(project.database)
        for old in () if more else files_of(project.path)[KEPT:]:  # Only once the latest is whole.
            old.unlink(missing_ok=True)
    except OSError as error:
        raise FileTrouble(f"Cannot write to {folder_of(project.path)}: {error.strerror}.") from error
    return more


def catch_up(project: OpenProject, pages: int = 10) -> None:
    """Before closing. It never takes long, and the rest follows next time. The labels are saved, so it never fails."""
    with suppress(Refusal):
        for _ in range(pages):
            if not add_page(project):
                return


@contextmanager
def open_to_label(location: Location) -> Iterator[OpenProject]:
    """For a command that adds labels."""
    with open_project(location) as project:
        yield project
        catch_up(project)


class Follower:
    """For a script, which may label in a tight loop and never close its project."""

    def __init__(self, project: OpenProject) -> None:
        self._project, self._due, self._behind = project, 0.0, False

    def labelled(self) -> None:
        if not self._behind:
            self._behind = True
            atexit.register(self.flush)
        if time.monotonic() >= self._due:
            self.flush()

    def flush(self) -> None:
        if self._behind:
            atexit.unregister(self.flush)
            self._behind, self._due = False, time.monotonic() + EVERY_SECONDS
            catch_up(self._project)


def _page_aside(project: OpenProject, _: None, __: Progress) -> bool:
    return add_page(project)


class Roller:
    """Keeps the backup current from a thread of its own, for as long as a window has the project open."""

    def __init__(self, project: OpenProject, on_trouble: Callable[[Refusal], object]) -> None:
        self._project, self._on_trouble, self._stopped = project, on_trouble, threading.Event()
        self._progress = Progress()
        self._thread = threading.Thread(target=self._roll, name="backup", daemon=True)
        self._thread.start()

    def _roll(self) -> None:
        pause = _BREATH_SECONDS
        while not self._stopped.wait(pause):
            pause = EVERY_SECONDS
            try:
                if add_page(self._project):
                    pause = _BREATH_SECONDS
                    self._catch_up_aside()
            except (FileTrouble, Damaged) as refusal:
                if not self._stopped.is_set():
                    self._on_trouble(refusal)
            except Refusal:
                continue  # The server is away, which the window says already.

    def _catch_up_aside(self) -> None:
        """As after a merge of many labels, whose copying would slow every key. Any trouble recurs at the next page."""
        with suppress(Refusal), Aside(self._project, _page_aside) as aside:
            while is_large(self._project) and aside.ask(None, self._progress):
                self._stopped.wait(_BREATH_SECONDS)

    def stop(self, *, wait: bool) -> None:
        self._stopped.set()
        self._progress.cancel()
        if wait:
            self._thread.join()
