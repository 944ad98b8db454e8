"""Works the real window as a labeler does: by keys sent to whatever has the focus."""

from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

import redreview


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        window.resize(1280, 720)
        self.settle()

    @property
    def page(self):
        return self.window.page

    @property
    def desk(self):
        return self.page.desk

    @property
    def case(self):
        """The name of the case on show."""
        return self.desk.header.name.text() if self.desk.columns.isVisible() else None

    @property
    def dialog(self):
        return QApplication.activeModalWidget()

    @property
    def banner(self):
        return self.window.banner.message.text() if self.window.banner.isVisible() else ""

    @property
    def status(self):
        return self.desk.bar.status.text()

    def column(self, name):
        part = getattr(self.desk.columns, name)
        return getattr(part, "view", part).toPlainText() if part.isVisible() else ""

    def words(self):
        """The text of every label on screen."""
        top = self.dialog or self.window
        return "\n".join(label.text() for label in top.findChildren(QLabel) if label.isVisible())

    def button(self, title):
        buttons = (self.dialog or self.window).findChildren(QAbstractButton)
        return next(each for each in buttons if each.isVisible() and title in (each.accessibleName(), each.text()))

    def settle(self):
        """Wait for the work that the last key set going."""

        def quiet():
            QApplication.processEvents()
            top = self.dialog or self.window
            if top.isVisible() and not top.isActiveWindow():
                top.activateWindow()  # There is no window manager to do it.
                return False
            idle = self.window.files.workers.idle and (not self.page or self.page.workspace.workers.idle)
            return idle and self.window.updatesEnabled()

        self.qtbot.waitUntil(lambda: quiet() and quiet(), timeout=20_000)

    def _target(self):
        return QApplication.activePopupWidget() or QApplication.focusWidget() or self.dialog or self.window

    def press(self, *keys, wait=True):
        for key in keys:
            chord = QKeySequence(key)[0]
            QTest.keyClick(self._target(), chord.key(), chord.keyboardModifiers())
            if wait:
                self.settle()

    def type(self, text):
        for character in text:
            if character.isascii():
                QTest.keyClick(self._target(), character)
            else:
                event = QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, character)
                QApplication.sendEvent(self._target(), event)
        self.settle()

    def enter(self, key, text):
        """Open a field with its key, replace what it holds, and press Enter."""
        self.press(key, "Ctrl+A")
        self.type(text)
        self.press("Return")

    def command(self, words):
        self.enter("Ctrl+K", words)

    def click(self, widget, at=None):
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or widget.rect().center())
        self.settle()

    def drop(self, *paths, wait=True):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(50, 50), *how))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(50, 50), *how))
        if wait:
            self.settle()

    def listed(self):
        """The names of the cases in the queue."""
        rows = self.desk.rows
        self.qtbot.waitUntil(lambda: all(rows.line(row) for row in range(rows.rowCount())))
        return [rows.line(row).name for row in range(rows.rowCount())]

    def stored(self, table="labels", **options):
        """What another program finds in the project now, as a list of rows."""
        with redreview.open_project(self.page.workspace.project.path) as project:
            return getattr(project, table)(**options).to_dict("records")

    def verdicts(self):
        return {row["source_id"]: (row["verdict"], row["harm"]) for row in self.stored()}
