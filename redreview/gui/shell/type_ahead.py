"""Keys that are typed before the case that they are meant for is on show."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from redreview.gui.widgets import claims_key

PATIENCE_MS = 1500  # After this the keyboard works again, and what was typed is dropped: the user has seen no effect.
DROPPED = "That took a while, so the keys typed meanwhile were ignored"


class TypeAhead(QObject):
    """Holds the window's keys from now until `end`."""

    def __init__(self, window: QWidget, say: Callable[[str], object], within: QWidget | None = None) -> None:
        """`within` is the widget whose keys to hold, if not the one that has the keyboard."""
        super().__init__(window)
        self._window, self._say, self._holding, self._dropped = window, say, True, False
        self._keys: list[QKeyEvent] = []
        (within or window.focusWidget() or window).installEventFilter(self)
        QTimer.singleShot(PATIENCE_MS, self, self._give_up)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (self._holding and isinstance(event, QKeyEvent)):
            return False
        if event.type() == QEvent.Type.KeyPress:
            self._keys.append(
                QKeyEvent(event.type(), event.key(), event.modifiers(), event.text(), event.isAutoRepeat())
            )
            return True
        return claims_key(event)

    def _give_up(self) -> None:
        self._holding, self._dropped, self._keys = False, bool(self._keys), []

    def end(self, arrived: bool) -> None:
        """If what the keys were meant for has not come, they must not reach another case."""
        self._holding, keys, self._keys = False, self._keys, []
        if self._dropped and arrived:
            self._say(DROPPED)
        for key in keys if arrived else ():
            QApplication.sendEvent(QApplication.focusWidget() or self._window, key)
        self.deleteLater()

    def release(self) -> None:
        self.end(True)
