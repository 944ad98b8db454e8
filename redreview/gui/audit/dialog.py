"""The dialog that draws an audit or extends one, and says what its labels should buy."""

from collections.abc import Callable
from functools import partial
from itertools import count

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFormLayout, QWidget
from shiboken6 import isValid

from redreview.domain.advice import without_flags
from redreview.domain.audit import DEFAULT_SIZE
from redreview.domain.errors import Refusal
from redreview.domain.filters import MAX_LENGTH
from redreview.domain.queues import Queue
from redreview.domain.text import MAX_NAME, loose
from redreview.gui.layouts import row
from redreview.gui.shell.dialogs import Dialog
from redreview.gui.widgets import Text, number_box, text_box
from redreview.gui.workspace import Workspace
from redreview.workflows.audit import drawing, writeup
from redreview.workflows.audit.drawing import Order, Population

_MAX_SIZE = 99_999
_NEW = "Cases are drawn at random, more of them where the judges are split. Anyone can label them in Review, blind."
_MORE = "The draw goes on where it stopped, and every label given still counts. Settle on the size before you look."


def _free_name(workspace: Workspace) -> str:
    taken = {loose(queue.name) for queue in workspace.overview.queues}
    return next(name for n in count(1) if loose(name := f"Audit {n}" if n > 1 else "Audit") not in taken)


def _free_seed(workspace: Workspace) -> int:
    """With an earlier audit's seed, the new one would draw the cases that people have seen."""
    taken = {queue.audit.seed for queue in workspace.overview.queues if queue.audit}
    return next(seed for seed in count() if seed not in taken)


class AuditDialog(Dialog):
    def __init__(
        self, parent: QWidget, workspace: Workspace, extending: Queue | None, submit: Callable[[Order], object]
    ) -> None:
        super().__init__(parent, f"Extend {extending.name}" if extending else "New audit")
        self._workspace, self._extending = workspace, extending
        self._population: Population | Refusal | None = None
        drawn = extending.audit if extending else None
        self.name = text_box("Name", "", extending.name if extending else _free_name(workspace), MAX_NAME)
        self.filter = text_box("Cases", "All cases, or a filter such as dataset:NAME", workspace.filter, MAX_LENGTH + 1)
        size = min(2 * drawn.size, drawn.population) if drawn else DEFAULT_SIZE
        seed = _free_seed(workspace)
        self.size_box, self.seed = number_box("Labels", 1, _MAX_SIZE, size), number_box("Seed", 0, 2**31 - 1, seed)
        self.size_box.setSingleStep(10)
        self.promise, self.others = Text(wrap=True), Text(look="muted", wrap=True)
        self.promise.setAccessibleName("What the labels should buy")
        for text in (self.promise, self.others):
            text.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 2)
        form = QFormLayout()
        if drawn:
            form.addRow("Labels", row(self.size_box, Text(f"in all, with the {drawn.size:,} drawn", "muted"), None))
        else:
            form.addRow("&Name", self.name)
            form.addRow("&Cases", self.filter)
            form.addRow("Labels", row(self.size_box, Text("one for each case drawn", "muted"), None))
            form.addRow("Seed", row(self.seed, Text("the same seed draws the same cases", "muted"), None))
        about = Text(_MORE if drawn else _NEW, "muted", wrap=True)
        self.lay_out(
            "Extend" if drawn else "Draw", lambda: submit(self.order()), about, form, self.promise, self.others
        )
        self.setMinimumWidth(620)
        self._timer = QTimer(self, singleShot=True, interval=300)
        self._timer.timeout.connect(self._survey)
        self.filter.textChanged.connect(lambda: self._timer.start())
        self.size_box.valueChanged.connect(self._show)
        self.size_box.setFocus()
        self.size_box.selectAll()
        self._survey()
        self._show()

    def order(self) -> Order:
        self.size_box.interpretText()
        extend = self._extending is not None
        return Order(self.name.text(), self.size_box.value(), self.seed.value(), self.filter.text(), extend)

    def refuse(self, refusal: Refusal) -> None:
        super().refuse(Refusal(without_flags(str(refusal))))
        if self.promise.text() == self.problem.text():
            self.promise.clear()

    def _survey(self) -> None:
        project, queue = self._workspace.project, self._extending
        work = (
            partial(drawing.survey_drawn, project, queue.id)
            if queue
            else partial(drawing.survey, project, self.filter.text())
        )
        self._workspace.workers.run("read", work, self._surveyed, self._surveyed)

    def _surveyed(self, population: Population | Refusal) -> None:
        if isValid(self):
            self._population = population
            self._show()

    def _show(self) -> None:
        self.problem.clear()
        self.others.clear()
        if not isinstance(self._population, Population):
            self.promise.setText(str(self._population or "Counting…"))
            return
        try:
            budget = self._population.budget(self.size_box.value())
        except Refusal as refusal:
            self.promise.setText(str(refusal))
            return
        self.promise.setText(writeup.promise(budget))
        warnings = [caveat.message for caveat in writeup.budget_caveats(budget)]
        self.others.setText(" ".join(warnings) or writeup.other_sizes(budget))
