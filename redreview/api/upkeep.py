"""The API's methods that check, back up and restore a project."""

from pathlib import Path
from typing import Any

from redreview.api.base import Base, StrPath
from redreview.domain.location import location_of
from redreview.workflows.upkeep import backups, checking, restoring


class UpkeepMethods(Base):
    def check(self, *, rebuild: bool = False) -> dict[str, Any]:
        """What `redreview check --json` prints."""
        return checking.check(self._project, rebuild=rebuild).to_json()

    def backup(self, out: StrPath) -> dict[str, Any]:
        """Copy the project to a new file. Returns what `redreview backup --json` prints."""
        return backups.back_up(self._project, backups.destination(out)).to_json()

    def backups(self) -> list[dict[str, Any]]:
        """What `redreview backups --json` prints."""
        return [backup.to_json() for backup in backups.known(self._project.path)]

    @staticmethod
    def restore(path: StrPath, copy: StrPath | None = None) -> dict[str, Any]:
        """As `redreview restore` does. Call it on the class, since the project may be too damaged to open."""
        return restoring.restore(location_of(path), Path(copy) if copy else None).to_json()
