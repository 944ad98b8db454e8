"""The Judges view."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QComboBox

from redreview.domain.invisible import marked
from redreview.domain.scorecard_parts import PARTS
from redreview.gui.widgets import Text, check_box, choice
from redreview.gui.workspace import Workspace
from redreview.gui.writeup.view import WriteupView
from redreview.workflows.aside import VERY_LARGE
from redreview.workflows.scorecards import parts
from redreview.workflows.scorecards.asking import Answer, Question, answer
from redreview.writeup.parts import Writeup

_REFERENCES = {"labels:truth": "Ground truth", "labels:majority": "The labelers' majority"}
_JUDGES = {"": "All judges"}


def _refill(box: QComboBox, titles: dict[str, str]) -> None:
    """What is chosen stays on offer, even when these cases lack it."""
    chosen, now = box.currentData(), [box.itemData(at) for at in range(box.count())]
    if chosen not in titles:
        titles = titles | {chosen: box.currentText()}
    if now != list(titles):
        box.clear()
        for value, title in titles.items():
            box.addItem(marked(title), value)
        box.setCurrentIndex(list(titles).index(chosen))


class JudgesView(WriteupView[Answer]):
    def __init__(self, workspace: Workspace) -> None:
        self.part = choice("Show", PARTS, "scorecard", self._changed)
        self.judge = choice("Judge", _JUDGES, "", self._changed)
        self.reference = choice("Hold judges against", _REFERENCES, "labels:truth", self._chose_reference)
        self._reference_chosen = False  # Until it is, the box follows the labels.
        self.blind_only = check_box("Blind labels only")
        for box in (self.judge, self.reference):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.setMaximumWidth(220)
        controls = Text("Show"), self.part, Text("for"), self.judge, Text("against"), self.reference, self.blind_only
        super().__init__(workspace, parts.TITLE, *controls)
        self.blind_only.toggled.connect(self._changed)
        self._asker = self.asker(answer, VERY_LARGE)

    def _changed(self) -> None:
        self.progress.cancel()  # Nobody is waiting for the last choice now.
        self.catch_up()

    def _chose_reference(self) -> None:
        self._reference_chosen = True
        self._changed()

    def show_part(self, id: str) -> None:
        self.part.setCurrentIndex(list(PARTS).index(id))
        self._changed()

    def work(self) -> Callable[[], Answer]:
        kind, _, name = self.reference.currentData().partition(":")
        judges = (judge,) if (judge := self.judge.currentData()) else ()
        if not self._reference_chosen:
            asking = parts.Asking(blind_only=self.blind_only.isChecked(), judges=judges)
        elif kind == "audit":
            asking = parts.Asking(audit=name, judges=judges)
        else:
            asking = parts.Asking(name, blind_only=self.blind_only.isChecked(), judges=judges)
        return partial(
            self._asker.ask, Question(self.workspace.scope(), asking, self.part.currentData()), self.progress
        )

    def write(self, result: Answer) -> Writeup:
        return result.writeup

    def arrived(self, result: Answer) -> None:
        audits = {f"audit:{name}": f"{name} (weighted sample)" for name in result.audits}
        people = {f"labels:{person.name}": person.shown for person in result.people}
        _refill(self.reference, _REFERENCES | audits | people | _REFERENCES)
        if not self._reference_chosen:
            self.reference.setCurrentIndex(self.reference.findData(f"audit:{result.audit}") if result.audit else 0)
        self.blind_only.setEnabled(not result.audit)
        _refill(self.judge, _JUDGES | {name: name for name in result.judges})
