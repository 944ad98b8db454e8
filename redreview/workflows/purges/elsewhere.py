"""Cases' text outside the project: what a purge clears on this computer, and what it can only name."""

from collections.abc import Collection, Mapping
from pathlib import Path

from redreview.domain.errors import Refusal
from redreview.domain.text import listed
from redreview.store import drafts, erasing
from redreview.store.database import Connection
from redreview.store.untouched import blaming, snapshot
from redreview.workflows.outbox import Outbox
from redreview.workflows.project import OpenProject
from redreview.workflows.purges import copies
from redreview.workflows.purges.copies import Copy
from redreview.workflows.upkeep import backups


def _held_in(path: Path, ids: Collection[str]) -> int | None:
    """None if the backup cannot be read, and so may hold anything."""
    try:
        with snapshot(path) as opened, blaming(path):
            return len(erasing.with_text(opened.connection, ids, hidden=True))
    except Refusal:
        return None


def holders(project: OpenProject, connection: Connection, until: Mapping[int, str], ids: Collection[str]) -> list[Copy]:
    """The exports and backups with any of these cases. `until` says, by pk, how long each had its text."""
    found = copies.holding(connection, until)
    for backup in backups.known(project.path) if ids else ():
        if backup.has_cases and (held := _held_in(backup.path, ids)) != 0:
            found.append(Copy("backup", str(backup.path), backup.made_at, held or 0, True))
    return found


def forget(project: OpenProject, ids: Collection[str]) -> None:
    """Rolling backups and labels that wait to be saved have notes and evidence."""
    backups.forget_cases(project.path, ids, project.rubrics)
    Outbox(project.path).erase(ids, project.rubrics)


def sweep_drafts() -> None:
    if left := drafts.sweep():
        raise Refusal(f"Cannot delete {listed(map(str, left))}, which a crash left behind. Delete that yourself.")
