"""What every view of figures shares: measuring off the interface thread, and showing the write-up."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from redreview.domain.advice import without_flags
from redreview.domain.errors import Cancelled, Refusal, TooMany
from redreview.gui.layouts import Item, column, row, scrolling
from redreview.gui.widgets import Line, NextStep, Step
from redreview.gui.workspace import Workspace
from redreview.gui.writeup.page import WriteupPage
from redreview.workflows.aside import Asker, Work, is_large
from redreview.workflows.progress import Progress
from redreview.writeup.parts import Writeup

Q = TypeVar("Q")
T = TypeVar("T")
_AT_A_STRETCH = 0.02  # Seconds of making a page.


class WriteupView(QWidget, Generic[T]):
    """A subclass gives `work` and `write`, and connects its controls to `catch_up`."""

    command = Signal(str)
    picked = Signal(str, object)
    save = Signal(object, bool)

    def __init__(self, workspace: Workspace, title: str, *controls: Item) -> None:
        super().__init__()
        self.workspace, self.title, self.active = workspace, title, False
        self.result: T | None = None
        self.writeup: Writeup | None = None
        self.progress = Progress()  # Each `work` has a new one, which is cancelled when the view is left.
        self._ticks = QTimer(self, interval=500)
        self._ticks.timeout.connect(self._tick)
        self._resume = QTimer(self, singleShot=True)
        self._resume.timeout.connect(self.activate)
        self._measuring = self._again = self._large = False
        self._rest: Callable[[], None] | None = None
        self._coming: WriteupPage | None = None
        self._depth: float | None = None  # How far down the page was read, as a share, until it has its new style.
        self._as_tables: set[str] = set()
        self._about, self.area, self.next_step = Line(look="muted"), scrolling(QWidget(), title), NextStep()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.next_step)
        self._pages.addWidget(self.area)
        self.setLayout(column(row(self._about, None, *controls, margins=(20, 8, 22, 0), spacing=10), self._pages))
        self.next_step.say("Measuring…", "")
        workspace.changed.connect(self.catch_up)
        workspace.rescoped.connect(self.catch_up)
        workspace.finishing.connect(self._pause)
        workspace.restyling.connect(self._restyling)
        workspace.restyled.connect(self._restyled)

    def asker(self, work: Work[Q, T], least: int | None = None) -> Asker[Q, T]:
        """For work that a large project has done in another process, which ends when the view is left."""
        self._rest = (asker := Asker(self.workspace.project, work, least)).rest
        return asker

    def work(self) -> Callable[[], T]:
        """Read the controls and `workspace.scope()`, and return what a worker is to run."""
        raise NotImplementedError

    def write(self, result: T) -> Writeup:
        """This runs on the worker too, so it must touch no widget."""
        raise NotImplementedError

    def arrived(self, result: T) -> None:
        """Fill the controls with what the result offers."""

    def more(self, result: T) -> Callable[[], T] | None:
        """Slower work, whose result is to replace the one on show. It is asked of that result too."""
        return None

    def activate(self) -> None:
        self.active = True
        for other in self.window().findChildren(WriteupView):
            if other is not self and other._large:
                other._let_go()
        self.catch_up()
        self.focus_work()

    def deactivate(self) -> None:
        self.active = False
        self._resume.stop()
        self.progress.cancel()
        if self._rest:
            self.workspace.workers.run("figures", self._rest)

    def _pause(self) -> None:
        """So that closing waits for no figure. If the window stays, the measuring begins again."""
        if self.active and self._measuring:
            self.deactivate()
            self._resume.start()

    def _restyling(self) -> None:
        """Pages take longer to style again than the window may wait."""
        if not self.active:
            self._let_go()
        elif self.writeup and self._depth is None and (page := self.area.widget()):
            self._depth = self.area.verticalScrollBar().value() / max(page.height(), 1)

    def _restyled(self) -> None:
        """A page has its sizes from the style that it was made in."""
        if self.writeup:
            self._show(self.writeup)

    def _let_go(self) -> None:
        """The figures on a million cases take 200 MB, so only the latest view keeps its own."""
        self.result, self.writeup, self._large, self._depth = None, None, False, None
        self._expect(None)
        self.area.setWidget(QWidget())
        self.next_step.say("Measuring…", "")
        self._pages.setCurrentWidget(self.next_step)

    def focus_work(self) -> None:
        (self._pages.currentWidget() or self).setFocus()

    def catch_up(self) -> None:
        """A change that comes while measuring waits for it, so that a busy team cannot pile work up."""
        if not self.active or self.workspace.blind:
            return
        self._about.setText("Measuring…")
        if self.result is None:  # A refusal may no longer hold.
            self.next_step.say("Measuring…", "")
        if self._measuring:
            self._again = True
        else:
            self.progress = Progress()
            self._run(self.work())

    def _tick(self) -> None:
        self._about.setText("Measuring…" + f" {self.progress.share:.0%}" * (0 < self.progress.share < 1))

    def _run(self, work: Callable[[], T]) -> None:
        def written() -> tuple[T, Writeup]:
            self._large = is_large(self.workspace.project)
            return (result := work()), self.write(result)

        self._measuring = True
        self._ticks.start()
        self.workspace.workers.run("figures", written, self._ended, self._ended)

    def _ended(self, outcome: tuple[T, Writeup] | Refusal) -> None:
        again, self._measuring, self._again = self._again, False, False
        self._ticks.stop()
        if isinstance(outcome, Cancelled):
            pass
        elif isinstance(outcome, Refusal):
            self.result = self.writeup = None
            self._about.setText("")
            if isinstance(outcome, TooMany):
                self._say("There are too many cases", str(outcome), self._step("Filter the cases", "filter.edit"))
            else:
                self._say("There is nothing to show", without_flags(str(outcome)))
        else:
            self.result, self.writeup = outcome
            self.arrived(self.result)
            self._show(self.writeup)
            if not again and self.active and (more := self.more(self.result)):
                self._run(more)
        if again:
            self.catch_up()

    def _step(self, title: str, action: str) -> Step:
        return title, partial(self.command.emit, action)

    def _say(self, title: str, message: str, *steps: Step) -> None:
        self._expect(None)
        if filter := self.workspace.filter:
            message, steps = (
                f"{message} The filter is {filter}",
                (*steps, self._step("Clear the filter", "filter.clear")),
            )
        self.next_step.say(title, message.strip(), *steps or [self._step("Import results…", "file.import")])
        self._pages.setCurrentWidget(self.next_step)

    def _show(self, writeup: Writeup) -> None:
        within = " within the filter" if self.workspace.filter and writeup.about else ""
        self._about.setText(writeup.about + within)
        if not writeup.sections:
            words = [*(caveat.message for caveat in writeup.caveats), *(offer.message for offer in writeup.offers)]
            self._say(writeup.lead, "\n\n".join(words), *(self._step(o.button, o.action) for o in writeup.offers))
            return
        self._expect(page := WriteupPage(self.area.viewport(), self.workspace, self._as_tables))
        self._fill(page, page.fill(writeup))

    def _expect(self, page: WriteupPage | None) -> None:
        if self._coming:
            self._coming.deleteLater()
        self._coming = page

    def _fill(self, page: WriteupPage, steps: Iterator[None]) -> None:
        if page is not self._coming:
            return
        until, whole = time.monotonic() + _AT_A_STRETCH, True
        for _ in steps:
            if time.monotonic() > until:
                whole = False
                break
        then = partial(self._put_up, page) if whole else partial(self._fill, page, steps)
        # By way of a worker, so that the event loop gets a turn and the workspace counts as busy.
        self.workspace.workers.run("imports", partial(time.sleep, 0.001), lambda _: then())

    def _put_up(self, page: WriteupPage) -> None:
        if page is not self._coming:
            return
        self._coming = None
        page.command.connect(self.command)
        page.picked.connect(self.picked)
        page.save.connect(self.save)
        focus, place = QApplication.focusWidget(), self.area.verticalScrollBar().value()
        keeps_focus = focus is not None and focus.isVisible() and not self._pages.isAncestorOf(focus)
        self.area.setWidget(page)
        self._pages.setCurrentWidget(self.area)
        depth, self._depth = self._depth, None
        if place or depth:
            page.resize(page.width(), page.heightForWidth(page.width()))
            self.area.verticalScrollBar().setValue(round(depth * page.height()) if depth else place)
        if self.active and not keeps_focus:
            self.focus_work()
