"""The Attacks view: which attacks work, or what changed between two datasets."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QComboBox

from redreview.domain.invisible import marked
from redreview.domain.text import shorten
from redreview.gui.layouts import frame, row
from redreview.gui.widgets import Text, choice
from redreview.gui.workspace import Workspace
from redreview.gui.writeup.view import WriteupView
from redreview.workflows.attacks.asking import Analyst, Answer, Question, Sides
from redreview.workflows.attacks.reading import checked_basis
from redreview.writeup.parts import Writeup

_SUBJECTS = {"attacks": "Which attacks work", "comparison": "Compare datasets"}
_VERDICTS = {"judges": "By the judges", "truth": "By ground truth"}
_MATCHES = {"seed": "Match seeds", "prompt": "Match prompts"}


def _select(box: QComboBox, value: str | None) -> None:
    box.setCurrentIndex(box.findData(value))


class AttacksView(WriteupView[Answer]):
    def __init__(self, workspace: Workspace) -> None:
        self.subject = choice("What to show", _SUBJECTS, "attacks", lambda: self.catch_up())
        self.verdicts = choice("Whose verdicts count", _VERDICTS, "judges", lambda: self.catch_up())
        self.before = choice("The earlier dataset", {}, None, lambda: self._chose(self.before, self.after))
        self.after = choice("The later dataset", {}, None, lambda: self._chose(self.after, self.before))
        self.match = choice("What to match", _MATCHES, None, self._chose_match)
        for box in (self.before, self.after):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._sides = frame(row(Text("From"), self.before, Text("to"), self.after, self.match))
        super().__init__(workspace, "Attacks", self._sides, self.subject, self.verdicts)
        self._sides.hide()
        self._asker = self.asker(Analyst())
        self._match: str | None = None  # Until the user says, it follows the datasets.

    def choose(self, verdicts: str | None, comparing: bool | None) -> None:
        if verdicts:
            _select(self.verdicts, verdicts)
        if comparing is not None:
            _select(self.subject, "comparison" if comparing else "attacks")

    def _chose(self, box: QComboBox, other: QComboBox) -> None:
        """Choosing the other side's dataset swaps the two."""
        if box.currentData() == other.currentData() and self.result and (shown := self.result.sides):
            _select(other, shown.before if box is self.before else shown.after)
        self.catch_up()

    def _chose_match(self) -> None:
        self._match = self.match.currentData()
        self.catch_up()

    def work(self) -> Callable[[], Answer]:
        sides = Sides(self.before.currentData(), self.after.currentData(), self._match)
        basis, comparing = checked_basis(self.verdicts.currentData()), self.subject.currentData() == "comparison"
        question = Question(self.workspace.scope(), basis, sides if comparing else None)
        return partial(self._asker.ask, question, self.progress)

    def write(self, result: Answer) -> Writeup:
        return result.writeup

    def arrived(self, result: Answer) -> None:
        self._sides.setVisible((sides := result.sides) is not None)
        if not sides:
            return
        for box, side in ((self.before, sides.before), (self.after, sides.after)):
            # Left alone otherwise, since the user may have chosen again while this was measured.
            if [box.itemData(at) for at in range(box.count())] != result.datasets:
                box.clear()
                for name in result.datasets:
                    box.addItem(marked(shorten(name, 24)), name)
                _select(box, side)
        _select(self.match, self._match or sides.match)
