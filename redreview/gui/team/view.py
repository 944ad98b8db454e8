"""The Team view."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QStackedWidget, QWidget

from redreview.domain.errors import Refusal
from redreview.domain.invisible import marked
from redreview.domain.queues import Queue
from redreview.gui.layouts import column, frame, row, scrolling
from redreview.gui.team.sections import team_page
from redreview.gui.widgets import KeyButton, NextStep, Text
from redreview.gui.workspace import Workspace
from redreview.gui.writeup.grid import Grid
from redreview.workflows import team
from redreview.workflows.team import TeamReport

_BUTTONS = {
    "team.new": "New shared queue…",
    "file.handout": "Hand out…",
    "file.merge": "Merge…",
    "team.reassign": "Reassign…",
    "team.remove": "Remove…",
}


class TeamView(QWidget):
    command = Signal(str)
    picked = Signal(str, object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.active = workspace, False
        self._measuring = self._again = False
        self.report: TeamReport | None = None
        self.chooser = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.chooser.setMaximumWidth(320)
        self.chooser.setAccessibleName("Shared queue")
        self.chooser.activated.connect(lambda: self.choose(self.chooser.currentData()))
        self._buttons = {id: KeyButton(title, partial(self.command.emit, id)) for id, title in _BUTTONS.items()}
        buttons = self._buttons.values()
        self._bar = frame(row(Text("Shared queue"), self.chooser, None, *buttons, margins=(20, 10, 22, 0)))
        self.area, self.next_step, self._pages = scrolling(QWidget(), "Team"), NextStep(), QStackedWidget()
        self._pages.addWidget(self.next_step)
        self._pages.addWidget(self.area)
        self.setLayout(column(self._bar, self._pages))
        workspace.changed.connect(self.catch_up)
        workspace.restyled.connect(self._refit)

    @property
    def queue(self) -> Queue | None:
        shared, id = self._shared(), self._workspace.place.get("team")
        return next((queue for queue in shared if queue.id == id), shared[-1] if shared else None)

    def _shared(self) -> list[Queue]:
        return [queue for queue in self._workspace.overview.queues if queue.plan]

    def choose(self, id: str) -> None:
        self._workspace.keep_place(team=id)
        self.catch_up()

    def activate(self) -> None:
        self.active = True
        self.catch_up()
        self.focus_work()

    def deactivate(self) -> None:
        self.active = False

    def focus_work(self) -> None:
        (self._pages.currentWidget() or self).setFocus()

    def catch_up(self) -> None:
        """News that comes while a report is being made waits for it, so a busy team cannot pile them up."""
        if not self.active:
            return
        queue = self.queue
        self._bar.setVisible(queue is not None)
        self._offer(queue)
        for id in ("file.handout", "file.merge"):
            self._buttons[id].setHidden(queue is None or queue.pooled)
        if queue is None:
            message = "A shared queue gives each labeler cases of their own, and this view follows their progress."
            self._say("No queue is shared yet", message, "team.new")
        elif self._measuring:
            self._again = True
        else:
            self._measuring = True
            if self.report is None or self.report.queue.id != queue.id:
                self._say("Counting…", "")
            work = partial(team.report, self._workspace.project, queue)
            self._workspace.workers.run("read", work, self._arrived, self._arrived)

    def _offer(self, queue: Queue | None) -> None:
        shared = self._shared()
        if [each.id for each in shared] != [self.chooser.itemData(n) for n in range(self.chooser.count())]:
            self.chooser.clear()
            for each in shared:
                self.chooser.addItem(marked(each.name), each.id)
        if queue and not self.chooser.view().isVisible():
            self.chooser.setCurrentIndex(shared.index(queue))

    def _say(self, title: str, message: str, *actions: str) -> None:
        self.report = None
        self.next_step.say(title, message, *((_BUTTONS[id], partial(self.command.emit, id)) for id in actions))
        self._pages.setCurrentWidget(self.next_step)

    def _arrived(self, result: TeamReport | Refusal) -> None:
        if isinstance(result, Refusal):
            self._say("The team's progress cannot be read", str(result))
        elif result != self.report and self.queue and result.queue.id == self.queue.id:
            self._show(result)
        again, self._measuring, self._again = self._again, False, False
        if again:
            self.catch_up()

    def _refit(self) -> None:
        for grid in self.area.findChildren(Grid):
            grid.fit()

    def _show(self, report: TeamReport) -> None:
        focused = next((grid for grid in self.area.findChildren(Grid) if grid.hasFocus()), None)
        cursor = focused and (focused.accessibleName(), focused.currentRow(), focused.currentColumn())
        self.report, page, place = (
            report,
            team_page(report, self._workspace.overview.notice),
            self.area.verticalScrollBar().value(),
        )
        self.area.setWidget(page)
        self._pages.setCurrentWidget(self.area)
        for grid in page.findChildren(Grid):
            grid.picked.connect(self.picked)
            if cursor and grid.accessibleName() == cursor[0]:
                grid.setFocus()
                grid.setCurrentCell(*cursor[1:])
        self.area.verticalScrollBar().setValue(place)
