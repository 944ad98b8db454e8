"""The window's dialogs. Each stays open, with the reason, until what it asks for has worked."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from PySide6.QtCore import QFileInfo, Qt
from PySide6.QtGui import QAbstractFileIconProvider, QIcon, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLayout,
    QPushButton,
    QRadioButton,
    QStyle,
    QWidget,
)

from redreview.domain.errors import Refusal
from redreview.domain.invisible import marked
from redreview.domain.location import Location
from redreview.domain.text import MAX_NAME
from redreview.domain.truth import HARM_GAP, Policy
from redreview.gui.layouts import Item, column, row
from redreview.gui.shell.strips import CANCEL_KEY
from redreview.gui.widgets import Text, number_box
from redreview.workflows.project import MAX_LABELS_PER_CASE


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(marked(title))
        self.setAccessibleName(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.problem = Text(look="problem", wrap=True, selectable=True)

    def lay_out(self, verb: str, submit: Callable[[], object], *items: Item, grows: QLayout | None = None) -> None:
        """The item that `grows` takes any spare height."""

        def attempt() -> None:
            try:
                submit()
            except Refusal as refusal:
                self.refuse(refusal)

        self.buttons = buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.button = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(attempt)
        buttons.rejected.connect(self.reject)
        self.setLayout(layout := column(*items, self.problem, None, buttons, margins=(18,), spacing=10))
        if grows:
            layout.setStretchFactor(grows, 1000)
        self.button.setDefault(True)
        self.setMinimumWidth(520)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The window's strip may show a dialog's work, and its key to cancel that."""
        self.reject() if QKeySequence(event.keyCombination()) == CANCEL_KEY else super().keyPressEvent(event)

    def default_to_cancel(self) -> QPushButton:
        """Enter must not destroy anything. A button box with no default would choose the first that accepts."""
        cancel = self.buttons.button(QDialogButtonBox.StandardButton.Cancel)
        self.button.setDefault(False)
        cancel.setDefault(True)
        return cancel

    def refuse(self, refusal: Refusal) -> None:
        self.problem.setText(str(refusal))
        self.resize(self.size().expandedTo(self.sizeHint()))


class NameDialog(Dialog):
    def __init__(
        self, parent: QWidget, title: str, message: str, submit: Callable[[str], object], known: Sequence[str] = ()
    ) -> None:
        super().__init__(parent, title)
        self.name = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.name.setAccessibleName("Name")
        self.name.addItems(known)
        self.name.setCompleter(None)  # type: ignore[arg-type]  # Completing "Ann" to "Anna" would mislabel a day's work.
        if editor := self.name.lineEdit():
            editor.setMaxLength(MAX_NAME)
            editor.setPlaceholderText("Name")
            editor.selectAll()
        self.lay_out(title.split()[0], lambda: submit(self.name.currentText()), Text(message, wrap=True), self.name)


class SettingsDialog(Dialog):
    def __init__(self, parent: QWidget, path: Location, policy: Policy, submit: Callable[[Policy], object]) -> None:
        super().__init__(parent, "Project settings")
        self.agree = QRadioButton(
            f"&All labelers agree on the required answers; on a scale, under {HARM_GAP} levels apart"
        )
        self.majority = QRadioButton("&More than half of the labelers agree")
        (self.majority if policy.rule == "majority" else self.agree).setChecked(True)
        self.labels = number_box("Labels that a case needs", 1, MAX_LABELS_PER_CASE, policy.labels_per_case)
        self.lay_out(
            "Save",
            lambda: submit(Policy("majority" if self.majority.isChecked() else "agreement", self.labels.value())),
            Text("Without an adjudication, a case has ground truth when", "strong"),
            self.agree,
            self.majority,
            row(Text("Labels that a case needs first"), self.labels, None),
            Text(f"The project is kept in {path}", "muted", wrap=True, selectable=True),
        )


class Confirmation(Dialog):
    def __init__(self, parent: QWidget, title: str, message: str, verb: str, then: Callable[[], object]) -> None:
        super().__init__(parent, title)
        self.lay_out(verb, self.accept, Text(message, wrap=True))
        self.default_to_cancel().setFocus()
        self.accepted.connect(then)
        self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))


class _KindsByName(QAbstractFileIconProvider):
    """Qt's own opens each file to tell its kind, and closing an open project's file drops SQLite's locks on it."""

    def icon(self, what: QAbstractFileIconProvider.IconType | QFileInfo) -> QIcon:
        folder = what.isDir() if isinstance(what, QFileInfo) else what != self.IconType.File
        return QApplication.style().standardIcon(
            QStyle.StandardPixmap.SP_DirIcon if folder else QStyle.StandardPixmap.SP_FileIcon
        )

    def type(self, info: QFileInfo) -> str:
        return "Folder" if info.isDir() else info.suffix()


_kinds_by_name = cache(_KindsByName)  # A dialog does not own its provider, which must outlive it.


def ask_for_files(
    parent: QWidget,
    title: str,
    start: str,
    kinds: str,
    mode: QFileDialog.FileMode,
    then: Callable[[list[Path]], object],
) -> None:
    dialog = QFileDialog(parent, title, start, kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setIconProvider(_kinds_by_name())
    dialog.setViewMode(QFileDialog.ViewMode.List)
    dialog.setFileMode(mode)
    if mode == QFileDialog.FileMode.AnyFile:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)  # The caller refuses, or asks.
    dialog.filesSelected.connect(lambda names: then([Path(name) for name in names]))
    dialog.open()
