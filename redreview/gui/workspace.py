"""One labeler at work in one project: what the views share, and the one way that they save."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from dataclasses import field
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from redreview.domain.errors import Cancelled, Refusal
from redreview.domain.frozen import frozen
from redreview.domain.location import Server
from redreview.domain.queues import ALL, Queue, Scope
from redreview.domain.rubric import Answers
from redreview.gui.case_reader import CaseReader, ServerCaseReader
from redreview.gui.preferences import Preferences
from redreview.gui.upkeep.holder import Holder
from redreview.gui.widgets import after_paint, rest_after
from redreview.gui.workers import Workers
from redreview.workflows import browsing
from redreview.workflows.changes import Change
from redreview.workflows.labelling import Answer
from redreview.workflows.link import Link
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject
from redreview.workflows.undo import UndoStack

if TYPE_CHECKING:  # Most starts need neither.
    from redreview.gui.server.keeper import Keeper
    from redreview.workflows.outbox import Outbox

NEWS_MS = 3000  # The views hear of others' work at most this often.


@frozen
class Saving:
    """A change on its way to the project."""

    kind: str  # "label", "adjudication" or "vote".
    what: str  # In words: "tool-002 as Pass".
    work: Callable[[], Change]
    pk: int | None = None  # None for a change to many cases.
    typed: Answers = field(default_factory=dict)  # What an undo hands back as a draft.
    answer: Answer | None = None  # What `work` saves, if it is one label or adjudication.
    told: Callable[[Change], str] | None = None  # What to say once it is saved, where that depends on the outcome.
    subject: object = None  # What it is about, if it changes no case: a vote's pair.
    selection: Sequence[int] = ()  # The cases of a change to many.


class Workspace(QObject):
    changed = Signal(object)  # The pk of the case that changed, or None if any may have.
    news = Signal()  # Another window or person has changed the project.
    link_changed = Signal()  # The server went or came back, or what waits for it has changed.
    delivered = Signal(object)  # The Delivery of the labels that an earlier sitting could not send.
    rescoped = Signal()  # The filter, or what may be seen.
    restyling = Signal()  # The theme or the size of text is about to change.
    restyled = Signal()
    finishing = Signal()  # All work is about to be waited for.
    reverted = Signal(object, bool)  # The Saving, and whether it was a redo.
    said = Signal(str)
    failed = Signal(object)
    saved = Signal(object)
    not_saved = Signal(object, object)  # The Saving and the Refusal.
    working = Signal(str, object)  # The title and Progress of a change that may take long.
    _news_came = Signal()
    _trouble_came = Signal()

    def __init__(self, project: OpenProject, preferences: Preferences, name: str, blind: bool) -> None:
        super().__init__()
        self.project, self.rubric, self.preferences, self.name = project, project.rubric, preferences, name
        self.overview = browsing.overview(project)
        self.place = browsing.read_place(project, name)
        self.blind: bool = self.place.get("blind", False) or blind
        self.filter: str = "" if blind else self.place.get("filter", "")
        self._filter_written = self.place.get("filter")
        self.show_others = False
        self.unsaved: list[Saving] = []
        self.under_way: list[Saving] = []
        self._has_news = self._catching_up = False
        self._news_timer = QTimer(self, singleShot=True)
        self._news_timer.timeout.connect(self._pass_on_news)
        self._news_came.connect(self.hear_again, Qt.ConnectionType.QueuedConnection)
        self._trouble_came.connect(self._show_trouble, Qt.ConnectionType.QueuedConnection)
        self.link = Link(project, self._news_came.emit, self._trouble_came.emit)
        self.workers = Workers(self, self.link)
        self.workers.failed.connect(self.failed)
        self.cases: CaseReader
        self.keeper: Keeper | None = None
        self.holder: Holder | None = None
        if isinstance(project.path, Server):
            self._use_server(project.path)
        else:
            self.cases = CaseReader(self, project, self.scope)
            self.holder = Holder(self)
        self.changed.connect(self.cases.forget)
        self.rescoped.connect(self.cases.forget)
        self._undo: UndoStack[Saving] = UndoStack(project)
        self._place_timer = QTimer(self, singleShot=True, interval=1000)
        self._place_timer.timeout.connect(self._write_place)
        self._seen: set[int] = set()
        self._write_seen_soon = after_paint(self, self._write_seen)

    def scope(self, queue: Queue = ALL) -> Scope:
        return Scope(queue, self.filter, self.name, blind=self.blind)

    def rescope(self, **changes: Any) -> None:
        """Set `filter`, `blind` or `show_others`."""
        for name, value in changes.items():
            setattr(self, name, value)
        self.keep_place()
        self.rescoped.emit()

    def reload(self, then: Callable[[], object] | None = None) -> None:
        """Catch up with a change to the project as a whole, such as an import."""

        def loaded(overview: browsing.Overview) -> None:
            self.overview = overview
            self.changed.emit(None)
            if then:
                then()

        self.workers.run("read", partial(browsing.overview, self.project), loaded)

    def hear_again(self) -> None:
        """Have the views catch up, as soon as they have rested from the last time."""
        self._has_news = True
        if not self._news_timer.isActive():
            self._pass_on_news()

    def _pass_on_news(self) -> None:
        """The one place that paces it: the longer the views take to catch up, the longer the rest that follows."""
        if not self._has_news or self._catching_up:
            return
        self._has_news, self._catching_up, began = False, True, time.monotonic()

        def rest_once_read(_: object = None) -> None:
            if self.workers.busy("read"):
                self.workers.run("read", lambda: None, rest_once_read, rest_once_read)
            else:
                self._catching_up = False
                self._news_timer.start(rest_after(time.monotonic() - began, NEWS_MS))

        self.cases.outdate()
        self.news.emit()
        self.workers.run("read", lambda: None, rest_once_read, rest_once_read)

    @property
    def online(self) -> bool:
        return self.link.trouble is None

    def kept(self, saving: Saving) -> bool:
        """Whether it will reach the server even if this window closes."""
        return bool(self.keeper and saving.answer and saving.answer.id in self.keeper.kept)

    def _show_trouble(self) -> None:
        if self.under_way and not self.online:
            saving = self.under_way[-1]
            self.said.emit(
                f"{'Kept on this computer, not sent yet' if self.kept(saving) else 'Not sent yet'}: {saving.what}"
            )
        self.link_changed.emit()

    def _use_server(self, server: Server) -> None:
        from redreview.gui.server.keeper import Keeper
        from redreview.workflows.outbox import Outbox

        self.cases = ServerCaseReader(self, self.project, self.scope, self.workers, self.link)
        self.keeper = Keeper(self, Outbox(server), self.workers, self.cases)
        self.keeper.changed.connect(self._show_trouble)
        self.send_left(self.keeper.outbox)

    def send_left(self, outbox: "Outbox") -> None:
        from redreview.workflows.outbox import Delivery

        def delivered(delivery: Delivery) -> None:
            self.changed.emit(None)
            self.delivered.emit(delivery)

        if left := outbox.left():
            self.workers.run("write", partial(outbox.deliver, self.project, left, Delivery()), delivered)

    def save(self, saving: Saving, progress: Progress | None = None) -> None:
        self.give_up(
            [old for old in self.unsaved if (old.pk, old.subject) == (saving.pk, saving.subject) and old is not saving]
        )
        self.unsaved = [old for old in self.unsaved if old is not saving]
        self.under_way.append(saving)
        self._forget(saving)
        self.said.emit(f"Saving {saving.what}…")
        tries = count()

        def work() -> tuple[Change, bool]:
            again = next(tries) > 0
            change = self._undo.record(saving.work(), saving)
            if unheard := again and not change.steps:
                # It got through as the connection dropped, so its step is unknown, and Ctrl+Z would take an older one.
                self._undo.clear()
            return change, unheard

        def ended() -> None:
            self.under_way = [other for other in self.under_way if other is not saving]
            self.link_changed.emit()

        def saved(result: tuple[Change, bool]) -> None:
            change, unheard = result
            ended()
            self.saved.emit(saving)
            self._announce(saving)
            plainly = f"Saved {saving.what} · Ctrl+Z to undo" if change.steps else "They had that label already"
            self.said.emit(f"Saved {saving.what}" if unheard else saving.told(change) if saving.told else plainly)

        def failed(refusal: Refusal) -> None:
            ended()
            self.said.emit(f"Not saved: {saving.what}")
            if not isinstance(refusal, Cancelled):
                self.unsaved.append(saving)
                self.not_saved.emit(saving, refusal)

        self._write_seen()  # So that they are kept in this order too.
        keeping = self.keeper.keeping(saving.answer, work) if self.keeper and saving.answer else work
        self._write(keeping, saved, failed, f"Saving {saving.what}", progress)
        self._show_trouble()

    def _forget(self, saving: Saving) -> None:
        if saving.subject is None:
            self.cases.forget(saving.pk)

    def _announce(self, saving: Saving) -> None:
        if saving.subject is None:
            self.changed.emit(saving.pk)

    def retry(self) -> None:
        for saving in list(self.unsaved):
            self.save(saving)

    def give_up(self, savings: list[Saving]) -> None:
        self.unsaved = [old for old in self.unsaved if not any(old is saving for saving in savings)]
        for saving in savings:
            if self.keeper and saving.answer:
                self.keeper.give_up(saving.answer)
            if self.holder and saving.answer:
                self.holder.give_up(saving.answer)

    def step_back(self, *, redo: bool, then: Callable[[bool], object]) -> None:
        """`then` is told whether a step was taken, once the views show it."""
        if not self.online:
            self.said.emit(f"{'Redo' if redo else 'Undo'} needs the server. Try again when it is back")
            then(False)
            return

        def reverted(step: tuple[Change, Saving] | None) -> None:
            if step is None:
                self.said.emit(f"Nothing to {'redo' if redo else 'undo'}")
                then(False)
                return
            self._forget(step[1])
            self.reverted.emit(step[1], redo)
            self._announce(step[1])
            self.said.emit(f"Redid {step[1].what}" if redo else f"Undid {step[1].what} · Ctrl+Shift+Z to redo")
            then(True)

        def failed(refusal: Refusal) -> None:
            self.failed.emit(refusal)
            then(False)

        work = partial(self._undo.step, redo=redo, progress=(progress := Progress()))
        self._write(work, reverted, failed, "Redoing" if redo else "Undoing", progress)

    def _write(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Callable[[Refusal], object],
        title: str,
        progress: Progress | None,
    ) -> None:
        self._write_seen()  # Or a label could pass for blind.
        self.workers.run("write", work, done, failed)
        if progress:
            self.working.emit(title, progress)
            self.workers.run("write", progress.finish)

    def mark(self, pk: int, *, quietly: bool = False, **marks: bool) -> None:
        work: Callable[[], None] = partial(browsing.remember, self.project, self.name, pk, None, **marks)
        if self.keeper and not self.online:
            from redreview.workflows.outbox import Marking

            work = self.keeper.keeping(Marking(self.name, pk, marks), work)
        self.workers.run("write", work, None if quietly else lambda _: self.changed.emit(pk))

    def saw_judgments(self, pk: int) -> None:
        self._seen.add(pk)
        self._write_seen_soon()

    def _write_seen(self) -> None:
        while self._seen:
            self.mark(self._seen.pop(), quietly=True, saw_judgments=True)

    def keep_place(self, **changes: Any) -> None:
        self.place = self.place | changes | {"blind": self.blind, "filter": self.filter}
        self._place_timer.start()

    def _write_place(self) -> None:
        self._place_timer.stop()
        # A search is written once, or it would come back after a purge elsewhere had erased it.
        place = {key: value for key, value in self.place.items() if (key, value) != ("filter", self._filter_written)}
        self._filter_written = self.place.get("filter")
        self.workers.run("write", partial(browsing.remember, self.project, self.name, place=place))

    def after_writes(self) -> Callable[[Progress], None]:
        """What a thread of other workers can call to wait for the changes made so far, unless the server is away."""
        self._write_seen()
        written = self.workers.run("write", lambda: None)

        def waiting(progress: Progress) -> None:
            while self.online and not wait([written], 0.05).done:
                progress.report(0, 0)

        return waiting

    def finish(self) -> None:
        self._write_seen()
        if self._place_timer.isActive():
            self._write_place()
        self.finishing.emit()
        self.workers.finish()
