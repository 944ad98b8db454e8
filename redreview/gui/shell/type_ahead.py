"""Keys that are typed before the case that they are meant for is on show."""

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from redreview.gui.widgets import claims_key

PATIENCE_MS = 1500  # After this the keyboard works again, and what was typed is dropped: the user has seen no effect.


class TypeAhead(QObject):
    """Holds the window's keys from now until `end`."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window, self._holding = window, True
        self._keys: list[QKeyEvent] = []
        (window.focusWidget() or window).installEventFilter(self)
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
        self._holding, self._keys = False, []

    def end(self, arrived: bool) -> None:
        """If what the keys were meant for has not come, they must not reach another case."""
        self._holding, keys, self._keys = False, self._keys, []
        for key in keys if arrived else ():
            QApplication.sendEvent(QApplication.focusWidget() or self._window, key)
        self.deleteLater()

    def release(self) -> None:
        self.end(True)
