"""The development cases one by one: what was said, and what people and two versions made of it."""

from collections.abc import Callable
from functools import partial
from itertools import islice

from PySide6.QtCore import QSignalBlocker, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QListView, QWidget

from redreview.domain.invisible import marked
from redreview.gui.case.card_view import CardView
from redreview.gui.case.cards import MORE, TEXT_LIMIT, Card, Run, badge, passage
from redreview.gui.case.conversation import REVEAL, conversation_cards, covered_cards, expected_cards
from redreview.gui.layouts import column, frame, row
from redreview.gui.widgets import KeyButton, Line, choice
from redreview.gui.workspace import Workspace
from redreview.workflows import caring
from redreview.workflows.lab import scores
from redreview.workflows.lab.scores import CHANGES, Change, Detail, Standing
from redreview.workflows.lab.shares import Settled

_LISTED = 5000  # Of one kind. Nobody reads more, and a longer list is slow to make.


def _opinions(found: Standing, detail: Detail, limit: int) -> list[Card]:
    notes = [passage(reason, limit) for reason in detail.reasons] or [[Run("No note.", "muted")]]
    cards = [Card([Run("Ground truth", "bold")], notes, badge(detail.settled.truth))]
    for version, result in ((found.version, detail.result), (found.against, detail.before)):
        if version and result:
            title = [Run(f"Version {version.number}  ", "bold"), Run(result.model, "muted")]
            cards.append(Card(title, [passage(result.rationale, limit)], badge(result.verdict)))
    return cards


class CasePane(QWidget):
    picked = Signal(str, object)

    def __init__(self, workspace: Workspace, is_example: Callable[[str], bool], toggle: Callable[[], object]) -> None:
        super().__init__()
        self._workspace, self._is_example = workspace, is_example
        self._found: Standing | None = None
        self._listed: list[tuple[Change, Settled]] = []
        self._limit, self._revealed = TEXT_LIMIT, False
        self.kind = choice("Which cases", {}, None, self._list)
        self.list, self._lines = QListView(uniformItemSizes=True), QStringListModel(self)
        self.list.setModel(self._lines)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setAccessibleName("Development cases")
        self.list.selectionModel().currentChanged.connect(self._moved)
        self.list.activated.connect(self._open)
        self.title, self.example = Line(look="strong"), KeyButton("", toggle, "F8")
        self._open_button = KeyButton("Open in Review", self._open)
        self.conversation, self.opinions = CardView("Conversation"), CardView("Rationales")
        QShortcut(
            QKeySequence("R"),
            self,
            partial(self._follow, REVEAL),
            context=Qt.ShortcutContext.WidgetWithChildrenShortcut,
        )
        for view in (self.conversation, self.opinions):
            view.followed.connect(self._follow)
        self._cut = Line(look="muted")
        side = frame(column(self.kind, self.list, self._cut))
        side.setFixedWidth(190)
        head = row(self.title, None, self.example, self._open_button)
        self.setLayout(
            row(side, column(head, row(self.conversation, self.opinions)), margins=(14, 8, 8, 8), spacing=12)
        )

    @property
    def case(self) -> Settled | None:
        at = self.list.currentIndex().row()
        return self._listed[at][1] if 0 <= at < len(self._listed) else None

    def show_standing(self, found: Standing) -> None:
        # After a run, what it broke comes first, unless the user is reading a case just now.
        stay = self.isVisible() or bool(self._found and self._found.changes == found.changes)
        self._found, before = found, self.kind.currentData() if stay else ""
        self._listed *= stay
        self.kind.clear()
        self.kind.addItem(f"All ({len(found.development):,})", "")
        for change, cases in found.changes.items():
            if cases:
                self.kind.addItem(f"{CHANGES[change]} ({len(cases):,})", change)
        self.kind.setCurrentIndex(max(self.kind.findData(before), 0))
        self._list()

    def _list(self) -> None:
        assert self._found
        before, kind = self.case, self.kind.currentData()
        chosen = ((c, case) for c, cases in self._found.changes.items() if kind in ("", c) for case in cases)
        self._listed = [*islice(chosen, _LISTED)]
        self._cut.setText(f"The first {_LISTED:,} are listed.")
        self._cut.setVisible(any(chosen))
        at = next((at for at, (_, case) in enumerate(self._listed) if before and case.id == before.id), 0)
        with QSignalBlocker(self.list.selectionModel()):
            self._lines.setStringList([marked(f"{CHANGES[change]} · {case.name}") for change, case in self._listed])
            self.list.setCurrentIndex(self._lines.index(at))
        self.read() if before and self.case and before.id == self.case.id else self._moved()

    def _moved(self) -> None:
        self._limit, self._revealed = TEXT_LIMIT, False
        self.read()

    def _follow(self, link: str) -> None:
        self._limit, self._revealed = self._limit * (2 if link == MORE else 1), True
        self.read()

    def _open(self) -> None:
        if case := self.case:
            self.picked.emit(case.name, (case.pk,))

    def show_example(self) -> None:
        self.example.set_title("Drop as example" if self.case and self._is_example(self.case.id) else "Use as example")

    def read(self) -> None:
        found, case, workspace = self._found, self.case, self._workspace
        self.show_example()
        for widget in (self.example, self._open_button):
            widget.setVisible(case is not None)
        if not (found and case):
            self.title.setText("No development case has ground truth. Label some, or clear the filter.")
            for view in (self.conversation, self.opinions):
                view.show_cards([])
        elif self.isVisible():
            wanted = [self._listed[self.list.currentIndex().row()]]

            def work() -> tuple[Detail, bool]:
                covered = caring.read_care(workspace.project, workspace.name).cover
                return scores.details(workspace.project, found, wanted)[0], covered

            workspace.workers.run("rows", work, partial(self._show, found))

    def _show(self, found: Standing, read: tuple[Detail, bool]) -> None:
        detail, covered = read
        if detail.settled != self.case or found is not self._found:
            return
        case, limit, covered = detail.case, self._limit, covered and not self._revealed
        same = self.title.text().endswith(marked(detail.settled.name))
        self.title.setText(f"{CHANGES[detail.change]} · {detail.settled.name}")
        said = covered_cards(case, limit) if covered else conversation_cards(case, limit, None, ())
        self.conversation.show_cards([*expected_cards(case, limit), *said], keep_place=same)
        self.opinions.show_cards([] if covered else _opinions(found, detail, limit), keep_place=same)
        if not covered and (detail.result or detail.before):
            self._workspace.saw_judgments(detail.settled.pk)
