"""What a file's failures mean to the user, and the places that invite them. One not named here is a bug."""

import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from redreview.domain.errors import Damaged, FileTrouble, Refusal

_CAUSES = {  # By SQLite's primary result code.
    sqlite3.SQLITE_BUSY: "is locked by another program. Let that finish, then try again",
    sqlite3.SQLITE_FULL: "cannot grow because the disk is full. Free some space, then try again",
    sqlite3.SQLITE_READONLY: "is read-only. Allow writing to the file and its folder, or work on a copy",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that it exists and that you may write to its folder",
    sqlite3.SQLITE_IOERR: "could not be read or written. Check that its disk is attached and has space",
    sqlite3.SQLITE_PROTOCOL: "could not be locked. Close other programs that use it, then try again",
}
_LITTLE_ROOM = 2**16
_NETWORK = re.compile(r"nfs\d?|cifs|smb\w*|afpfs|afs|webdav|davfs|9p|ceph|lustre|vboxsf|fuse\.(sshfs|gvfs.*|rclone)")
# The folders that these programs make. Syncthing marks any folder instead.
_SYNCED = re.compile(r"(Dropbox|OneDrive|Google ?Drive|Nextcloud|ownCloud|iCloud ?Drive)(?: ?[-(].*)?")
_SYNCED_AS = {"My Drive": "Google Drive", "Mobile Documents": "iCloud Drive"}


def _network(path: Path) -> str | None:
    import psutil

    if path.drive.startswith("\\\\"):
        return "SMB"
    mounts = [mount for mount in reversed(psutil.disk_partitions(all=True)) if path.is_relative_to(mount.mountpoint)]
    mount = max(mounts, key=lambda mount: len(mount.mountpoint), default=None)
    return mount.fstype if mount and (_NETWORK.fullmatch(mount.fstype) or "remote" in mount.opts.split(",")) else None


def _syncer(path: Path) -> str | None:
    for folder in path.parents:
        if found := _SYNCED.fullmatch(_SYNCED_AS.get(folder.name, folder.name)):
            return found[1]
        with suppress(OSError):
            if (folder / ".stfolder").exists():
                return "Syncthing"
    return None


def risk_of(path: Path) -> str:
    """A warning about where the project is kept, or nothing."""
    path = path.resolve()
    if kind := _network(path):
        place = f"on a network share ({kind}), where a second computer or a dropped connection can damage it"
    elif program := _syncer(path):
        place = f"in a folder that {program} syncs, which can damage it or put an older copy in its place"
    else:
        return ""
    return f"{path.name} is {place}. Keep it on this computer's own disk; to share it, use handouts or PostgreSQL."


def _told(path: Path, cause: str) -> str:
    return f"The project {path} {cause}. {risk_of(path)}".strip()


def damaged(path: Path) -> Damaged:
    return Damaged(_told(path, "is damaged. Restore it: from the File menu, or with `redreview restore`"), path)


def moved(path: Path) -> FileTrouble:
    return FileTrouble(
        _told(path, "was moved, deleted or replaced while it was open. Put it back; if replaced, open it again")
    )


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileTrouble(
            f"Cannot write {path}: {error.strerror or error}. Check the folder and its free space."
        ) from error


def explained(path: Path, error: BaseException | None) -> Refusal | None:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or str(error).startswith("Could not decode to UTF-8"):
        return damaged(path)
    if code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):  # As when there is no room for the log's index.
        with suppress(OSError):
            code = sqlite3.SQLITE_FULL if shutil.disk_usage(path.parent).free < _LITTLE_ROOM else code
    return FileTrouble(_told(path, _CAUSES[code])) if code in _CAUSES else None
