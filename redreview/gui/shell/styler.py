"""Putting the theme and the size of text into effect."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from redreview.gui.preferences import Preferences
from redreview.gui.theme import apply_theme, clear_theme


class Styler(QObject):
    restyling = Signal()
    restyled = Signal()

    def __init__(self, window: QWidget, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._preferences, self._styled = window, preferences, False
        self._steps: list[Callable[[], None]] = []
        self.pause = QTimer(self, singleShot=True, interval=10)  # At 0, it would end before the keys that wait.
        self.pause.timeout.connect(self._step)

    def style_once(self) -> None:
        if not self._styled:
            self._styled = True
            apply_theme(self._preferences.theme, self._preferences.zoom)

    def restyle(self) -> None:
        """A step at a time, since each visits every widget, and with nothing painted half done."""
        self._window.setUpdatesEnabled(False)
        self._steps = [self.restyling.emit, self._clear, self.style_once, self._paint]
        self._step()

    def _step(self) -> None:
        try:
            self._steps.pop(0)()
        finally:  # Keys still label, so the window must come to paint again.
            if self._steps:
                self.pause.start()

    def _clear(self) -> None:
        self._styled = False
        clear_theme()

    def _paint(self) -> None:
        self._window.setUpdatesEnabled(True)
        # Qt drops a request to paint that comes while updates are off, and then never asks again.
        QCoreApplication.postEvent(self._window, QEvent(QEvent.Type.UpdateRequest))
        self.restyled.emit()
