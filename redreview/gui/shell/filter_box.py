"""The box for the filter language, with completion."""

from functools import partial

from PySide6.QtCore import QEvent, QStringListModel, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from redreview.domain.errors import Refusal
from redreview.domain.filters import FIELDS, MAX_LENGTH, complete
from redreview.gui.shell.type_ahead import TypeAhead
from redreview.gui.widgets import set_problem, tooltip
from redreview.gui.workspace import Workspace
from redreview.workflows import browsing

_OWN_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)


class FilterBox(QLineEdit):
    left = Signal()  # The keys should go back to the view.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.filter, clearButtonEnabled=True, maxLength=MAX_LENGTH + 1)
        self._workspace = workspace
        self._vocabulary: dict[str, list[str]] = {}
        self.setAccessibleName("Search or filter")
        self.setPlaceholderText("Press / to search, or filter: is:flagged harm:>=2")
        self.setToolTip(tooltip("\n".join(f"{field}:  {meaning}" for field, meaning in FIELDS.items())))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMaximumWidth(460)
        self.options = QStringListModel(self)
        self._completer = QCompleter(self.options, self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setMaxVisibleItems(12)
        self._completer.setWidget(self)
        if popup := self._completer.popup():
            popup.setObjectName("popup")
            popup.setAccessibleName("Ways to finish the filter")
        self.textEdited.connect(self._edited)
        self._completer.activated.connect(self._take)
        workspace.rescoped.connect(self._show_filter)

    def edit(self) -> None:
        self.setFocus()
        self.selectAll()

    def apply(self, text: str) -> None:
        """A filter with a mistake in it stays in the box to be corrected, and the view keeps its cases."""

        def refused(refusal: Refusal) -> None:
            keys.end(False)
            set_problem(self, True)
            self._workspace.failed.emit(refusal)

        def accepted(_: None) -> None:
            self._workspace.rescope(filter=text.strip())
            self.left.emit()
            keys.release()

        workspace = self._workspace
        keys = TypeAhead(self.window(), workspace.said.emit, self)  # They are no longer meant for this box.
        self._offer([])
        work = partial(browsing.check_filter, workspace.project, text, blind=workspace.blind)
        workspace.workers.run("rows", work, accepted, refused)

    def _show_filter(self) -> None:
        self.setText(self._workspace.filter)
        set_problem(self, False)

    def _edited(self, text: str) -> None:
        set_problem(self, False)
        if text or self.hasFocus():
            self._offer(complete(text, self._vocabulary, blind=self._workspace.blind))
        if not text and self._workspace.filter:
            self._workspace.rescope(filter="")

    def _offer(self, options: list[str]) -> None:
        self.options.setStringList(options)
        if popup := self._completer.popup():
            self._completer.complete() if options else popup.hide()
            popup.setCurrentIndex(self.options.index(-1))

    def _take(self, text: str) -> None:
        self.setText(text)
        self._edited(text)

    def _learn(self, vocabulary: dict[str, list[str]]) -> None:
        self._vocabulary = vocabulary
        if self.hasFocus() and self.isModified():
            self._edited(self.text())

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._workspace.workers.run("read", partial(browsing.vocabulary, self._workspace.project), self._learn)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent):
            if event.type() == QEvent.Type.ShortcutOverride and event.key() in _OWN_KEYS:
                event.accept()
                return True
            if event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Tab and self.options.rowCount():
                self._take(self._highlighted() or self.options.stringList()[0])
                event.accept()
                return True
        return super().event(event)

    def _highlighted(self) -> str:
        popup = self._completer.popup()
        return str(popup.currentIndex().data() or "") if popup and popup.isVisible() else ""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._offer([])
            self._show_filter()
            self.left.emit()
        elif event.key() in _OWN_KEYS:
            text = self._highlighted() or self.text()
            self.setText(text)
            self._take(text) if text.endswith(":") and self._highlighted() else self.apply(text)
        elif event.key() == Qt.Key.Key_Down and not self.options.rowCount():
            self._edited(self.text())
        else:
            super().keyPressEvent(event)
