"""The Failure rate view."""

from collections.abc import Callable
from functools import partial

from redreview.domain.invisible import marked
from redreview.domain.queues import Queue
from redreview.gui.widgets import KeyButton, Text, choice
from redreview.gui.workspace import Workspace
from redreview.gui.writeup.view import WriteupView
from redreview.workflows.aside import VERY_LARGE
from redreview.workflows.audit import writeup
from redreview.workflows.audit.asking import Answer, Question, answer
from redreview.writeup.parts import Writeup


class AuditView(WriteupView[Answer]):
    def __init__(self, workspace: Workspace) -> None:
        self._chosen: str | None = None
        self._source, self._from = choice("From", {}, None, self._picked), Text("From", "muted")
        self._source.setSizeAdjustPolicy(self._source.SizeAdjustPolicy.AdjustToContents)
        self._source.setMaximumWidth(320)
        self._new = KeyButton("New audit…", lambda: self.command.emit("audit.new"), flat=True)
        super().__init__(workspace, writeup.TITLE, self._from, self._source, self._new)
        for control in (self._from, self._source, self._new):
            control.hide()
        self._asker = self.asker(answer, VERY_LARGE)

    @property
    def audit(self) -> Queue | None:
        """The one chosen, else the one on show, else the newest."""
        audits = [queue for queue in self.workspace.overview.queues if queue.audit]
        shown = self.result.audit if self.result else None
        known = {queue.id: queue for queue in audits}
        return known.get(self._chosen or "") or known.get(shown or "") or next(reversed(audits), None)

    def choose(self, id: str | None) -> None:
        self._chosen = id
        self.catch_up()

    def _picked(self) -> None:
        self.choose(self._source.currentData() or None)

    def work(self) -> Callable[[], Answer]:
        if self._chosen not in {queue.id for queue in self.workspace.overview.queues}:
            self._chosen = None
        return partial(self._asker.ask, Question(self.workspace.scope(), self._chosen), self.progress)

    def write(self, result: Answer) -> Writeup:
        return result.writeup

    def arrived(self, result: Answer) -> None:
        titles = {"": "The labels that fit best"} | {queue.id: marked(queue.name) for queue in result.audits}
        self._source.clear()
        for id, title in titles.items():
            self._source.addItem(title, id)
        self._source.setCurrentIndex(max(self._source.findData(self._chosen or ""), 0))
        for control in (self._from, self._source):
            control.setVisible(bool(result.audits))
        self._new.setVisible(result.has_basis)
