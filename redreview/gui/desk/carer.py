"""The labeler's care choices, and the time that they have worked, shared by the desks."""

from datetime import datetime
from functools import partial

from PySide6.QtCore import QObject

from redreview.domain.care import Care
from redreview.domain.frozen import frozen
from redreview.domain.pacing import Pacing
from redreview.domain.text import counted
from redreview.gui.workspace import Workspace
from redreview.workflows import caring


@frozen
class Pause:
    """Stands between two cases until the labeler goes on."""

    title: str
    message: str
    may_stop: bool = False


class Carer(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.adopt(caring.read_care(workspace.project, workspace.name))

    def adopt(self, care: Care) -> None:
        workspace, self.care, self.pacing = self._workspace, care, Pacing(datetime.now())
        if care.daily_minutes:
            work = partial(caring.seconds_today, workspace.project, workspace.name)
            workspace.workers.run("read", work, partial(setattr, self.pacing, "today"))

    def count(self, seconds: float) -> Pause | None:
        match self.pacing.count(self.care, seconds, datetime.now()):
            case "limit":
                limit = counted(self.care.daily_minutes, "minute")
                return Pause("That is your time for today", f"You set yourself a limit of {limit} a day.", True)
            case "break":
                every = counted(self.care.break_minutes, "minute")
                return Pause("Time for a break", f"You asked to be reminded after {every} of labelling.")
        return None
