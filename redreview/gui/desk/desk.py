"""A view for working through queues. Review and Adjudicate each say what is asked, and how it is saved."""

import time
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from redreview.domain.queues import ALL, DONE, OPEN, SKIPPED, Queue
from redreview.domain.rubric import Answers, Question, spans_of
from redreview.domain.versions import is_outdated
from redreview.gui.case.columns import CaseColumns, Sight
from redreview.gui.case.conversation import REVEAL
from redreview.gui.desk.answering import Answering
from redreview.gui.desk.carer import Carer, Pause
from redreview.gui.desk.draft import Draft
from redreview.gui.desk.drafts import Drafts
from redreview.gui.desk.endings import Ending, ending
from redreview.gui.desk.header import Header, facts_of
from redreview.gui.desk.rows import Rows
from redreview.gui.desk.sidebar import Sidebar
from redreview.gui.desk.steps import HINT, Steps
from redreview.gui.desk.walk import Walk
from redreview.gui.layouts import column, row
from redreview.gui.widgets import KeyButton, NextStep, Step
from redreview.gui.workspace import Saving, Workspace
from redreview.workflows import browsing
from redreview.workflows.browsing import OpenCase
from redreview.workflows.labelling import Sitting


class Desk(QWidget):
    kind: str  # Of the rows that it saves.
    command = Signal(str)  # Asks for an action of the window, by its id.
    mode_changed = Signal()

    def __init__(
        self, parent: QWidget, workspace: Workspace, carer: Carer, sight: Sight, note: Question, *buttons: KeyButton
    ) -> None:
        super().__init__(parent)  # Made in its place, since Qt styles every part again when the whole is moved.
        self.workspace, self.carer, self.active = workspace, carer, False
        self.pause: Pause | None = None
        self._revealed = False
        self._started, self._shown_at = False, 0.0
        self.walk = Walk(self, workspace, ALL)
        self.rows, self.drafts = Rows(workspace, self.walk), Drafts(self, workspace, self.kind)
        self.sidebar, self.columns = Sidebar(workspace, self.rows), CaseColumns(workspace, self.kind, sight)
        self.steps = Steps(self)
        self.answering = Answering(self.walk, workspace, self.drafts, note, self.columns.response.view)
        self.bar, self.next_step, self.pages = self.answering.bar, NextStep(), QStackedWidget()
        self.bar.hint.setObjectName("hint")
        self._bookmark = KeyButton("Bookmark", self.toggle_bookmark, "M", flat=True)
        self.case_buttons: tuple[KeyButton, ...] = (
            KeyButton("Back", lambda: self.walk.step(-1), "K", flat=True),
            KeyButton("Next", lambda: self.walk.step(1), "J", flat=True),
            KeyButton("Skip", self.skip, "S", flat=True),
            self._bookmark,
        )
        self.header = Header(*self.case_buttons, *buttons)
        self.pages.addWidget(self.columns)
        self.pages.addWidget(self.next_step)
        middle = column(self.header, self.pages, margins=(14, 8, 2, 6), spacing=2)
        self.setLayout(column(row(self.sidebar, middle, spacing=0), self.bar, spacing=0))
        self.answering.has_target = self.has_target
        self.columns.followed.connect(lambda link: self.toggle_cover() if link == REVEAL else None)
        self.sidebar.chosen.connect(self.choose)
        self.walk.moved.connect(self.show_case)
        self.walk.foreseen.connect(self._prepare)
        self.answering.edited.connect(self.show_draft)
        self.answering.completed.connect(self.submit)
        self.answering.amended.connect(self.amend)
        self.answering.left_note.connect(self.focus_work)
        workspace.said.connect(self.bar.status.setText)
        workspace.changed.connect(self._changed)
        workspace.rescoped.connect(self._rescoped)
        workspace.link_changed.connect(lambda: None if self.walk.case else self.show_case())
        workspace.saved.connect(self._saved)
        workspace.not_saved.connect(self._not_saved)

    @abstractmethod
    def queues(self) -> Sequence[Queue]:
        """Those on offer now."""

    @abstractmethod
    def saved_answers(self, case: OpenCase) -> Answers:
        """The answers that a draft of this case starts from."""

    @abstractmethod
    def sees_others(self, case: OpenCase) -> bool:
        """Whether other people's labels may be shown."""

    @abstractmethod
    def hint(self, draft: Draft) -> str:
        """What the next key will do."""

    @abstractmethod
    def onward(self) -> list[Step]:
        """What to do once a queue is finished."""

    @abstractmethod
    def submit(self) -> None:
        """A verdict is whole."""

    @abstractmethod
    def amend(self) -> None:
        """A further answer, such as a note, was given."""

    def own_ending(self) -> Ending | None:
        """What to say at the end of a queue, where the usual words would be wrong."""
        return None

    def step(self, title: str, action: str) -> Step:
        return title, lambda: self.command.emit(action)

    def sees_judgments(self, case: OpenCase) -> bool:
        return not self.walk.blind or self.answered(case)

    def answered(self, case: OpenCase) -> bool:
        """A label that a change of rubric has outdated is still to be given."""
        return bool(case.mine) and not is_outdated(case.mine[-1], self.workspace.project.rubrics)

    def sight(self, case: OpenCase) -> dict[str, bool]:
        covered = self.carer.care.cover and not (self._revealed and case is self.walk.case)
        return {"judgments": self.sees_judgments(case), "others": self.sees_others(case), "covered": covered}

    @property
    def on_case(self) -> bool:
        """Whether the keys for single cases apply."""
        return self.pause is None

    @property
    def covered(self) -> bool:
        return self.carer.care.cover and not self._revealed

    def has_target(self) -> bool:
        """Nobody answers for a response that they cannot see."""
        return self.walk.case is not None and self.on_case and not self.covered and self.columns.step is None

    def toggle_cover(self) -> None:
        self._revealed = not self._revealed
        self.show_draft()

    def hold(self, pause: Pause | None) -> None:
        self.pause, self._shown_at = pause, time.monotonic()
        self.mode_changed.emit()
        self.show_case()
        self.focus_work()

    def confirm(self) -> None:
        if self.pause:
            self.hold(None)
        elif self.walk.case is None:
            self.walk.advance()
        elif self.columns.step:
            self.steps.open()
        else:
            self.answering.confirm()

    def cancel(self) -> None:
        if self.columns.step and self.on_case:
            self.steps.leave()
        else:
            self.answering.cancel()

    def finish_case(self) -> None:
        """Move on from a case that has been answered, unless a break is due."""
        self.pause = self.carer.count(time.monotonic() - self._shown_at)
        self.walk.finish_case(DONE)
        if self.pause:
            self.hold(self.pause)

    def catch_up(self) -> None:
        """Follow what others have done, without taking the case in hand away."""
        if same := next((queue for queue in self.queues() if queue.id == self.walk.queue.id), None):
            self.walk.queue = same
            self.sidebar.show_queues(self.queues())
            self.sidebar.catch_up()
            self.walk.catch_up()
        else:
            self.pause = Pause(f"{self.walk.queue.name} has gone", "It was removed, or you are no longer in it.")
            self._rescoped()
            self.hold(self.pause)

    def activate(self) -> None:
        self.active = True
        if not self._started:
            self._started = True
            self.resume(self.workspace.place.get(self.kind, {}))
        else:
            self._rescoped()
        self.focus_work()

    def deactivate(self) -> None:
        self.drafts.flush()
        self.active = False

    def resume(self, place: dict[str, Any]) -> None:
        """Show a case before the list is read: where the labeler stopped, else the first that is left to do."""
        workspace, walk = self.workspace, self.walk
        known = next((queue for queue in self.queues() if queue.id == place.get("queue")), None)
        scopes, asked = [replace(workspace.scope(queue), spare=True) for queue in self.starts()], walk.request

        def find() -> tuple[Queue, int | None]:
            found = ((scope.queue, browsing.first_case(workspace.project, scope)) for scope in scopes)
            return next(((queue, pk) for queue, pk in found if pk or queue.pooled), (scopes[-1].queue, None))

        def begin(found: tuple[Queue, int | None]) -> None:
            if walk.request == asked:  # Unless the labeler has chosen meanwhile.
                walk.queue, pk = found
                self.sidebar.show_queues(self.queues())
                walk.open(pk) if pk else self.show_case()
                walk.relist()
                self.mode_changed.emit()

        walk.loading = True
        if known:  # A case of a shared queue may have gone to someone else since.
            begin((known, None if known.plan else place.get("case")))
        elif self.isVisible():  # Finding a case may mean reading them all, and the window is in use.
            walk.queue = scopes[-1].queue
            self.sidebar.show_queues(self.queues())
            self.show_case()
            workspace.workers.run("read", find, begin, lambda _: begin((walk.queue, None)))
        else:
            begin(find())

    def starts(self) -> Sequence[Queue]:
        """The queues to start in, by preference."""
        return self.queues()[:1]

    def place(self) -> dict[str, Any]:
        return {"queue": self.walk.queue.id, "case": self.walk.case.pk if self.walk.case else None}

    def choose(self, queue: Queue) -> None:
        if queue != self.walk.queue:
            self.walk.queue, self.walk.picked = queue, None
        self.pause = None
        self.sidebar.show_queues(self.queues())
        self.walk.relist(restart=True)
        self.mode_changed.emit()
        self.focus_work()

    def begin_at(self, queue: Queue) -> None:
        """Have the view start at this queue's first open case when it is next shown."""
        self._started, self.pause = True, None
        self.walk.queue, self.walk.picked, self.walk.case, self.walk.awaited = queue, None, None, None

    def step_queue(self, by: int) -> None:
        queues = self.sidebar.shown()
        self.choose(queues[(queues.index(self.walk.queue) + by) % len(queues)])

    def _rescoped(self) -> None:
        if not self.active:
            return
        if same := next((queue for queue in self.queues() if queue.id == self.walk.queue.id), None):
            self.walk.queue = same
        else:
            self.walk.queue, self.walk.picked = self.starts()[-1], None
        self.sidebar.show_queues(self.queues())
        self.sidebar.cases.viewport().update()
        self.walk.refresh()
        self.walk.relist()

    def _changed(self, pk: int | None) -> None:
        if pk is None:
            self._rescoped()
        elif self.walk.case and self.walk.case.pk == pk:
            self.walk.refresh()

    def _saved(self, saving: Saving) -> None:
        if saving.kind == self.kind and saving.pk is not None:
            self.walk.mark(saving.pk, DONE)

    def _not_saved(self, saving: Saving) -> None:
        """The case in hand stays: jumping back would put the next key on the wrong case."""
        if saving.kind == self.kind and saving.pk is not None:
            self.walk.mark(saving.pk, OPEN)
            self.drafts.hand_back(saving.pk, saving.typed)
            self._changed(saving.pk)

    def return_to(self, pk: int, typed: Answers) -> None:
        self.drafts.hand_back(pk, typed)
        self.pause = None
        self.mode_changed.emit()
        self.walk.open(pk)
        if self.walk.case and not self.saved_answers(self.walk.case):
            self.walk.mark(pk, OPEN)  # A long list takes seconds to read again, and it would be passed over.
        self.walk.relist(stay=True)

    def _work(self) -> QWidget:
        page = self.pages.currentWidget()
        return page if page and page is not self.columns else self.columns.response.view

    def focus_work(self) -> None:
        self._work().setFocus()

    def turn_to(self, page: QWidget) -> None:
        """The keyboard goes with it, unless it is elsewhere, as in the filter box."""
        if page is not self.pages.currentWidget():
            focus = self.window().focusWidget()
            follows = focus is None or self.pages.isAncestorOf(focus)
            self.pages.setCurrentWidget(page)
            if follows:
                self.focus_work()

    def show_case(self) -> None:
        case, walk = self.walk.case, self.walk
        if not self.active:
            return
        if self.drafts.take_up(case, self.saved_answers(case) if case else {}):
            self._shown_at, self._revealed = time.monotonic(), False
            if self.bar.note.hasFocus():
                self.focus_work()
        self.workspace.keep_place(**{self.kind: self.place()})
        case = None if self.pause else case
        for button in self.case_buttons:
            button.setVisible(case is not None)
        self.turn_to(self.columns if case else self.next_step)
        if case is None:
            self.header.say(walk.queue.name, "", "")
            self.say_next_step()
        else:
            total = "" if walk.queue.pooled else " of …" if walk.partial else f" of {len(walk.listing.pks):,}"
            position = f"{'No. ' * walk.queue.pooled}{walk.row + 1:,}{total}" if walk.row >= 0 else ""
            self.header.say(case.record.name, facts_of(case, walk.queue, judgments=self.sees_judgments(case)), position)
            self._bookmark.setChecked(case.marks.bookmarked)
            if self.sees_judgments(case) and case.judged and not case.marks.saw_judgments:
                self.workspace.saw_judgments(case.pk)
        self.show_draft()

    def _prepare(self, case: OpenCase) -> None:
        if self.active and self.pages.currentWidget() is self.columns:
            self.columns.prepare(case, **self.sight(case))

    def show_draft(self) -> None:
        case, draft = self.walk.case, self.drafts.current
        if case and self.pages.currentWidget() is self.columns:
            evidence = spans_of(draft.answers)
            self.columns.show_case(case, evidence, **self.sight(case))
        self.bar.setEnabled(self.has_target())
        self.bar.show_draft(draft)
        if case and self.on_case and self.columns.step:
            hint = HINT
        elif not self.has_target():
            hint = "Press R to reveal the response." if case and self.on_case and self.covered else ""
        elif self.columns.response.view.has_caret:
            hint = self.answering.marking_hint
        elif draft.waiting_for:
            hint = draft.waiting_for
        else:
            hint = self.hint(draft)
        self.bar.hint.setText(hint)

    def say_next_step(self) -> None:
        title, message, steps = ending(self)
        self.next_step.say(title, message, *steps)

    def sitting(self, case: OpenCase) -> Sitting:
        shown, seconds = self.sees_judgments(case), round(time.monotonic() - self._shown_at, 3)
        return Sitting(self.workspace.name, self.walk.queue.name, not shown, shown and case.judged, seconds)

    def toggle_sight(self, choice: str) -> None:
        self.columns.toggle(choice)
        self.show_case()

    def skip(self) -> None:
        if case := self.walk.case:
            self.workspace.mark(case.pk, quietly=True, skipped=True)
            passed = ", so it goes to someone else if anyone is free" * bool(self.walk.queue.plan and not case.mine)
            self.workspace.said.emit(f"Skipped {case.record.name}{passed}")
            self.walk.finish_case(SKIPPED)
            if passed:
                self.walk.catch_up()

    def toggle_bookmark(self) -> None:
        if case := self.walk.case:
            wanted = not case.marks.bookmarked
            self.walk.case = replace(case, marks=replace(case.marks, bookmarked=wanted))
            self._bookmark.setChecked(wanted)
            self.workspace.mark(case.pk, bookmarked=wanted)
