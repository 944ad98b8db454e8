"""Copying a live project, and the list of every backup that this computer knows of."""

import glob
import json
import os
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from redreview.domain.errors import Damaged, Refusal
from redreview.domain.location import Location
from redreview.domain.rubric import Rubric
from redreview.domain.text import counted
from redreview.store import copying, disk, sweeping
from redreview.store.file_database import SIDE_FILES, FileDatabase, check_free
from redreview.store.label_backup import LabelBackup
from redreview.workflows.progress import Progress
from redreview.workflows.project import SUFFIX, OpenProject
from redreview.workflows.upkeep import rolling

Kind = Literal["labels", "copy", "upgrade", "damaged"]
_HOLDS: dict[Kind, str] = {
    "labels": "labels, with their notes and quoted evidence",
    "copy": "the whole project",
    "upgrade": "the whole project, before a change of format",
    "damaged": "the whole project, as it was before a restore",
}
_COPIES, _PURGED = "copies.jsonl", "purged.jsonl"


@dataclass(frozen=True)
class Backup:
    path: Path
    kind: Kind
    made_at: str

    @property
    def has_cases(self) -> bool:
        return self.kind != "labels"

    @property
    def holds(self) -> str:
        return _HOLDS[self.kind]

    @property
    def when(self) -> str:
        return f"{datetime.fromisoformat(self.made_at).astimezone():%Y-%m-%d %H:%M}"

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"path": str(self.path), "has_cases": self.has_cases}


@dataclass(frozen=True)
class BackedUp:
    path: Path
    cases: int
    labels: int  # Rows, so corrections and undos count too.

    def to_json(self) -> dict[str, Any]:
        return {"ok": True, **vars(self), "path": str(self.path)}

    def sentence(self) -> str:
        return f"Backed up {counted(self.cases, 'case')} and {counted(self.labels, 'label')} to {self.path}"


def _note(location: Location, name: str, values: Collection[str]) -> None:
    folder = rolling.make_folder(location)
    with (folder / name).open("a", encoding="ascii") as out:
        out.write("".join(f"\n{json.dumps(value)}" for value in values))  # A line that was cut off spoils no other.
    disk.sync_file(folder / name)


def _noted(location: Location, name: str) -> list[str]:
    found = []
    with suppress(OSError):
        for line in (rolling.folder_of(location) / name).read_bytes().splitlines():
            with suppress(ValueError):
                found.append(str(json.loads(line)))
    return list(dict.fromkeys(found))


def _leave_out_hidden(path: Path) -> None:
    """Rows of an import that was running, or had died, would pass its text on unseen."""
    try:
        with closing(FileDatabase(path)) as copy:
            with copy.reading() as connection:
                hidden = sweeping.hidden_cases(connection)
            if hidden is not None:
                sweeping.sweep(copy)
                copy.compact()
    except BaseException:
        path.unlink()
        raise


def destination(typed: str | os.PathLike[str]) -> Path:
    """A `Path` forgets the last slash, and the backup would be a file with the folder's name."""
    if os.fspath(typed).endswith(("/", os.sep)) and not Path(typed).is_dir():
        raise Refusal(f"There is no folder {os.fspath(typed)}. Create it, or choose another.")
    return Path(typed)


def back_up(project: OpenProject, out: Path, progress: Progress | None = None) -> BackedUp:
    """The project as it is at this moment, as a file that opens like any other. Labelling goes on meanwhile."""
    database, tick = project.database, (progress or Progress()).report
    if any(str(out.resolve()) == f"{Path(str(project.path)).resolve()}{suffix}" for suffix in SIDE_FILES):
        raise Refusal(f"{out} belongs to the project. Choose another name.")
    if out.is_dir():
        out = out / suggested_name(project)
    check_free(out)
    if isinstance(database, FileDatabase):
        database.copy_to(out, tick)
    else:
        copying.copy_database(database, out, tick, lambda _: None).close()
    _leave_out_hidden(out)
    with suppress(OSError):  # The copy is no worse for being unlisted.
        _note(project.path, _COPIES, [str(out.resolve())])
    with closing(FileDatabase(out)) as copy, copy.reading() as connection:
        return BackedUp(out, *copying.counts(connection)[:2])


def suggested_name(project: OpenProject) -> str:
    return f"{project.path.stem.replace('/', '-')}-{datetime.now():%Y-%m-%d-%H%M%S}{SUFFIX}"


def known(location: Location) -> list[Backup]:
    """Those that still exist, the latest first. The project itself need not."""
    paths: dict[Path, Kind] = dict.fromkeys(map(Path, _noted(location, _COPIES)), "copy")
    if isinstance(location, Path):
        folder, name = location.resolve().parent, glob.escape(location.resolve().name)
        paths |= dict.fromkeys(folder.glob(f"{name}.[0-9]*.bak"), "upgrade")
        for pattern in (f"{name}.damaged*.bak", f"{name}.damaged*.bak-wal"):
            paths |= dict.fromkeys(folder.glob(pattern), "damaged")
    paths |= dict.fromkeys(rolling.files_of(location), "labels")
    found = []
    for path, kind in paths.items():
        with suppress(OSError):
            changed = datetime.fromtimestamp(path.stat().st_mtime, UTC)
            found.append(Backup(path, kind, changed.isoformat(timespec="milliseconds")))
    return sorted(found, key=lambda backup: backup.made_at, reverse=True)


def forget_cases(location: Location, case_ids: Collection[str], rubrics: Sequence[Rubric]) -> None:
    """After a purge: erase these cases' notes from the rolling backups, and keep a restore from undoing it."""
    try:
        _note(location, _PURGED, case_ids)
        for path in rolling.files_of(location):
            try:
                LabelBackup(path).forget(case_ids, rubrics)
            except Damaged:
                path.unlink()
    except OSError as error:
        raise Refusal(f"Cannot change the backups in {rolling.folder_of(location)}: {error.strerror}.") from error


def purged_cases(location: Location) -> list[str]:
    return _noted(location, _PURGED)
