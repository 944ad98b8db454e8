"""Two strips above the views: what happened, and how far long work has come."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from redreview.gui.layouts import clear, row
from redreview.gui.widgets import KeyButton, Line, Step, Text, set_problem
from redreview.workflows.progress import Progress

_MAX_MESSAGE = 1000
_NEWS_SECONDS = 15
CANCEL_KEY = "Ctrl+."  # Not Esc, which is pressed while labelling during an import.


class Banner(QFrame):
    """News goes away by itself. A problem stays until it is dismissed or put right."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.message, self._buttons = Text(wrap=True, selectable=True), row()
        self.message.setAccessibleName("Message")
        layout = row(margins=(14, 4, 8, 4))
        layout.addWidget(self.message, 1)
        layout.addLayout(self._buttons)
        layout.addWidget(KeyButton("Dismiss", self.hide, flat=True))
        self.setLayout(layout)
        self.setSizePolicy(self.sizePolicy().horizontalPolicy(), self.sizePolicy().Policy.Maximum)
        self._timer = QTimer(self, singleShot=True, interval=_NEWS_SECONDS * 1000)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def say(self, message: str, *steps: Step, problem: bool = False, stays: bool = False) -> None:
        self.message.setText(message[:_MAX_MESSAGE])
        clear(self._buttons)
        for step in steps:
            self._buttons.addWidget(KeyButton(*step))
        set_problem(self, problem)
        self._timer.stop() if problem or stays else self._timer.start()
        self.show()

    def dismiss(self) -> None:
        """For Esc, which is pressed for other reasons too, and so must not take away a step such as Try again."""
        if not self._buttons.count():
            self.hide()


class ProgressStrip(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("bar")
        self._watched: list[tuple[str, Progress]] = []
        self.title, self.bar = Line(), QProgressBar(maximum=1000, textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.cancel = KeyButton("Cancel", self.cancel_work, CANCEL_KEY)
        self.setLayout(row(self.title, self.bar, self.cancel, margins=(14, 4, 8, 4), spacing=14))
        # Work that ends before the first tick never shows, so an undo does not make the window jump.
        self._timer = QTimer(self, interval=150)
        self._timer.timeout.connect(self._tick)
        self.hide()

    def watch(self, title: str, progress: Progress) -> None:
        self._watched.append((title, progress))
        self._timer.start()

    def cancel_work(self) -> None:
        """The work on show may have just ended, and its next step have begun."""
        if going := next((progress for _, progress in self._watched if not progress.finished), None):
            going.cancel()

    def _tick(self) -> None:
        self._watched = [(title, progress) for title, progress in self._watched if not progress.finished]
        self.setVisible(bool(self._watched))
        if not self._watched:
            self._timer.stop()
            return
        title, progress = self._watched[0]
        self.title.setText(f"{title}…")
        self.bar.setValue(round(progress.share * self.bar.maximum()))
