"""The Judge lab view: a version to edit, beside how it did."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QComboBox, QSplitter, QStackedWidget, QWidget

from redreview.domain.invisible import marked
from redreview.domain.lab import Version
from redreview.gui.lab.cases import CasePane
from redreview.gui.lab.editor import Draft, Editor
from redreview.gui.layouts import column, frame, row
from redreview.gui.widgets import KeyButton, Line, Text, choice
from redreview.gui.workspace import Workspace
from redreview.gui.writeup.view import WriteupView
from redreview.workflows import endpoints
from redreview.workflows.lab import scores, versions, writeup
from redreview.workflows.lab.scores import Standing
from redreview.writeup.parts import Offer, Writeup


@dataclass(frozen=True)
class Seen:
    found: Standing
    models: dict[str, str]  # By endpoint.
    asked: tuple[int | None, int | None]


class LabView(WriteupView[Seen]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Judge lab")
        self._asked: tuple[int | None, int | None] = None, None
        self._editing: str | None = None  # The id of the version in the editor, or "" before the first.
        self.version: Version | None = None
        figures = QWidget()
        if layout := self.layout():
            figures.setLayout(layout)
        self.editor = Editor(self.command.emit)
        self.editor.setEnabled(False)  # Until it has something to show.
        self.editor.edited.connect(self._keep_draft)
        self.cases = CasePane(workspace, lambda id: id in self.editor.draft.examples, self.toggle_example)
        self.cases.picked.connect(self.picked)
        self.versions = choice("Version", {}, None, lambda: self.choose(self.versions.currentData()))
        self.against = choice("Against", {}, None, self._compare)
        for box, letters in ((self.versions, 12), (self.against, 12)):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(letters)
        self._sides, self._note = QStackedWidget(), Line(look="muted")
        self._tabs = [
            KeyButton(title, partial(self.show_side, at), flat=True) for at, title in enumerate(("Figures", "Cases"))
        ]
        for side in (figures, self.cases):
            self._sides.addWidget(side)
        titles = {
            "propose": "Propose a revision…",
            "test": "Score on test…",
            "adopt": "Adopt",
            "export": "Export prompt…",
            "rubric": "For promptfoo…",
        }
        self.buttons = {n: KeyButton(title, partial(self.command.emit, f"lab.{n}")) for n, title in titles.items()}
        chosen = row(Text("Version"), self.versions, Text("against"), self.against, None, *self.buttons.values())
        chosen.setStretch(1, 1)
        chosen.setStretch(3, 1)
        self._bar = frame(column(chosen, margins=(14, 6, 14, 7)), "bar")
        self._bar.hide()
        split = QSplitter(childrenCollapsible=False)
        split.addWidget(self.editor)
        split.addWidget(
            frame(column(row(*self._tabs, None, self._note, margins=(14, 6, 16, 0), spacing=2), self._sides, spacing=0))
        )
        split.setSizes([400, 880])
        self.setLayout(whole := column(self._bar, spacing=0))
        whole.addWidget(split, 1)
        self._tabs[0].setChecked(True)

    def _let_go(self) -> None:
        """Its commands need the figures, which are never many."""

    def work(self) -> Callable[[], Seen]:
        project, scope, asked, progress = self.workspace.project, self.workspace.scope(), self._asked, self.progress

        def seen() -> Seen:
            scores.check_size(project, scope)
            models = {name: endpoint.model for name, endpoint in endpoints.known().items()}
            return Seen(scores.standing(project, scope, *asked, progress), models, asked)

        return seen

    def write(self, result: Seen) -> Writeup:
        if result.models or result.found.versions:
            return writeup.writeup(result.found)
        message = (
            "The lab runs a judge on cases with ground truth, and shows what each edit of its prompt fixes and breaks."
        )
        return Writeup(self.title, "Add an endpoint first", offers=[Offer(message, "Endpoints…", "endpoints.edit")])

    def arrived(self, result: Seen) -> None:
        if result.asked != self._asked:
            return
        found, models = result.found, result.models
        self.version = version = found.version
        self._bar.setVisible(version is not None)
        if version:
            self._asked = version.number, self._asked[1]  # A colleague's new version must not take the editor over.
            self.buttons["adopt"].set_title(
                "Stop using on panels" if version.id in found.adopted else "Adopt for panels"
            )
            self._fill_choices(found)
            self._note.setText(version.note)
            saved = Draft(version.judge, version.model, version.prompt, tuple(each.case for each in version.examples))
        else:
            saved = Draft(*next(iter(models.items()), ("", "")), versions.default_prompt())
        self.editor.saved = saved
        self.editor.setEnabled(True)
        if (id := version.id if version else "") != self._editing:
            self._editing, kept = id, self._drafts().get(id)
            self.editor.fill(replace(Draft(**kept), examples=tuple(kept["examples"])) if kept else saved)
        self.editor.offer(models, found.example_names)
        self.cases.show_standing(found)

    def _fill_choices(self, found: Standing) -> None:
        for box, chosen in ((self.versions, found.version), (self.against, found.against)):
            if box.view().isVisible():
                continue
            box.clear()
            if box is self.against:
                box.addItem("nothing", found.version and found.version.number)
            for each in reversed(found.versions):
                if box is self.versions or each != found.version:
                    parts = str(each.number), each.judge, "adopted" * (each.id in found.adopted)
                    box.addItem(marked(" · ".join(filter(None, parts))), each.number)
            box.setCurrentIndex(box.findData(chosen.number) if chosen else 0)

    def choose(self, number: int) -> None:
        self._asked = number, None
        self.catch_up()

    def _compare(self) -> None:
        self._asked = self._asked[0], self.against.currentData()
        self.catch_up()

    def _drafts(self) -> dict[str, Any]:
        return dict(self.workspace.place.get("lab_drafts", {}))

    def _keep_draft(self) -> None:
        """Edits outlast a look at another version, and the window."""
        if self._editing is not None:
            others = {id: draft for id, draft in self._drafts().items() if id != self._editing}
            self.workspace.keep_place(
                lab_drafts=others | ({self._editing: asdict(self.editor.draft)} if self.editor.dirty else {})
            )
        self.cases.show_example()

    def revert(self) -> None:
        self.editor.fill(self.editor.saved)
        self.editor.note.clear()
        self._keep_draft()

    def toggle_example(self) -> None:
        if self.cases.isVisible() and (case := self.cases.case):
            self.editor.toggle_example(case.id)
        else:
            self.show_side(1)

    def show_side(self, at: int | None = None) -> None:
        at = 1 - self._sides.currentIndex() if at is None else at
        self._sides.setCurrentIndex(at)
        for position, tab in enumerate(self._tabs):
            tab.setChecked(position == at)
        self.cases.read()
        self.focus_work()

    def focus_work(self) -> None:
        (self.cases.list if self._sides.currentIndex() else self.area).setFocus()
