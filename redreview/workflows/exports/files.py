"""Putting an export in its place: whole or not at all, for its owner only, and never over something precious."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from redreview.domain.errors import Cancelled, Refusal
from redreview.domain.location import Location, absolute
from redreview.domain.record import Dataset
from redreview.formats.files.source_file import SourceFile
from redreview.formats.writers.writing import SIGNATURE, Draft, Writer
from redreview.store import disk, drafts
from redreview.store.database import is_project
from redreview.store.file_failures import writing_to
from redreview.workflows.progress import Progress

_MANIFEST = ".redreview-export"  # The hash of each file of a folder, by which a later export knows it as ours.


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A file that takes the place of `path` only once it is complete and on disk."""
    with writing_to(path), drafts.folder_in(path.parent) as folder:
        (draft := folder / "file").touch(0o600)
        with draft.open("w", encoding="utf-8", newline="") as out:
            yield out
        disk.put_in_place(draft, path)


def companion_of(path: Path, writer: Writer) -> Path | None:
    if not writer.companion:
        return None
    return path.with_suffix(writer.companion) if writer.suits(path.name) else Path(f"{path}{writer.companion}")


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _files(folder: Path) -> Iterator[tuple[str, Path]]:
    for path in folder.rglob("*"):
        if path != folder / _MANIFEST and (path.is_symlink() or not path.is_dir()):
            yield path.relative_to(folder).as_posix(), path


def _check_folder(folder: Path) -> list[Path]:
    """The files that would go."""
    if not folder.is_dir():
        raise Refusal(f"{folder} is a file, and this format is a folder. Choose another name.")
    if Path.cwd().is_relative_to(folder):
        raise Refusal(f"{folder} is the folder that you are working in. Give the name of a new one.")
    ours, found = {}, []
    with suppress(FileNotFoundError, ValueError, TypeError):
        ours = dict(json.loads((folder / _MANIFEST).read_bytes()))
    for name, path in _files(folder):
        if name not in ours or path.is_symlink() or not path.is_file() or ours[name] != _hash(path):
            raise Refusal(
                f"{folder} holds {name}, which is not an earlier export's or has been edited, "
                "and an export would destroy it. Give the name of a new folder."
            )
        found.append(path)
    return found


def _check_file(path: Path, datasets: Sequence[Dataset], progress: Progress) -> None:
    if not path.is_file():
        raise Refusal(f"{path} is not an ordinary file. Give the name of a file to write.")
    file = SourceFile(path)
    file.on_read = lambda _: progress.report(0, 0)
    try:
        content = file.sha256()
    except Cancelled:
        raise
    except Refusal:
        return  # What cannot be read was never imported.
    if source := next((dataset for dataset in datasets if dataset.source_hash == content), None):
        raise Refusal(
            f"{path} is the file that the dataset {source.name} was imported from, and an export would destroy it. "
            "Choose another name."
        )


def check_place(path: Path, writer: Writer, project: Location, datasets: Sequence[Dataset], progress: Progress) -> None:
    with writing_to(path):
        if is_project(path) or str(path) in (f"{absolute(project)}{suffix}" for suffix in ("-wal", "-shm")):
            raise Refusal(f"{path} belongs to a project, and an export would destroy it. Choose another name.")
        if not path.parent.is_dir():
            raise Refusal(f"Cannot write {path}: there is no folder {path.parent}. Create it, or choose another.")
        if path.exists():
            for file in [path] if writer.suffix else _check_folder(path):
                _check_file(file, datasets, progress)
        if (companion := companion_of(path, writer)) and companion.exists() and not _is_signed(companion):
            raise Refusal(f"This format also writes {companion}, which is there and is not ours. Choose another name.")


def _is_signed(path: Path) -> bool:
    if not path.is_file() or is_project(path):
        return False
    with path.open("rb") as file:
        return SIGNATURE.encode() in file.readline(200)


def _seal(made: Path) -> None:
    if made.is_dir():
        (made / _MANIFEST).write_text(json.dumps({name: _hash(path) for name, path in _files(made)}))
    for path in (made, *made.rglob("*")):
        path.chmod(0o700 if path.is_dir() else 0o600)
        disk.sync_file(path) if path.is_file() else disk.sync_folder(path)


def _publish(draft: Draft, path: Path, companion: Path | None) -> None:
    """One rename replaces a file. A folder or a pair takes several, which are undone if one fails."""
    moves = [(draft.path, path)]
    if companion:
        moves.insert(0, (draft.companion, companion))
    if (aside := companion or (path if draft.path.is_dir() else None)) and aside.exists():
        moves.insert(0, (aside, draft.folder / "earlier"))
    done: list[tuple[Path, Path]] = []
    try:
        for origin, place in moves:
            origin.replace(place)
            done.append((origin, place))
    except BaseException:
        for origin, place in reversed(done):
            place.replace(origin)
        raise
    disk.sync_folder(path.parent)


@contextmanager
def drafting(path: Path, writer: Writer) -> Iterator[Draft]:
    companion = companion_of(path, writer)
    with writing_to(path), drafts.folder_in(path.parent) as folder:
        yield (draft := Draft(folder))
        for made in (draft.path, draft.companion) if companion else (draft.path,):
            _seal(made)
        if draft.path.is_dir() and path.exists():
            _check_folder(path)  # Again: a long export leaves time to put something there.
        _publish(draft, path, companion)
