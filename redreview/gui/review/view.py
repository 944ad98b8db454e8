"""The Review view."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from redreview.domain.queues import ALL, DONE, FLAGGED, LABEL_AGAIN, OPEN, REVIEW_QUEUES, SECOND_LOOK, SKIPPED, Queue
from redreview.domain.rubric import Answers
from redreview.domain.text import counted, listed
from redreview.domain.versions import still_standing, version_of
from redreview.gui.case.columns import Sight
from redreview.gui.desk.carer import Carer
from redreview.gui.desk.draft import Draft
from redreview.gui.desk.endings import Ending
from redreview.gui.desk.table_desk import TableDesk
from redreview.gui.review.hand import Hand
from redreview.gui.widgets import KeyButton, Step
from redreview.gui.workspace import Saving, Workspace
from redreview.workflows import bulk_labelling, labelling, leasing
from redreview.workflows.browsing import OpenCase
from redreview.workflows.progress import Progress

PICKED = "picked"


class ReviewView(TableDesk):
    kind = "label"

    def __init__(self, workspace: Workspace, carer: Carer, parent: QWidget) -> None:
        self.twins = False
        self._labels = KeyButton("Labels", lambda: self.command.emit("view.labels"), "L", flat=True)
        self._twins = KeyButton("", self.toggle_twins, "=", flat=True)
        self._twins.setToolTip("Give identical conversations your label too. The copies are left out of agreement.")
        super().__init__(parent, workspace, carer, Sight(), workspace.rubric.note, self._twins, self._labels)
        self.case_buttons += (self._labels,)
        self.hand = Hand(self)
        self.walk.moved.connect(self._moved)
        self.walk.relisted.connect(self.hand.follow)
        self.mode_changed.connect(self.hand.follow)
        workspace.saved.connect(self._twins_changed)
        workspace.not_saved.connect(self._twins_changed)
        self._in_hand: int | None = None

    def _own_queues(self) -> list[Queue]:
        return [
            queue for queue in self.workspace.overview.queues if queue.plan and queue.plan.includes(self.workspace.name)
        ]

    def _audits(self) -> list[Queue]:
        return [queue for queue in self.workspace.overview.queues if queue.audit]

    def queues(self) -> Sequence[Queue]:
        picked = [self.walk.queue] if self.walk.queue.id == PICKED and not self.workspace.blind else []
        saved = (queue for queue in self.workspace.overview.queues if not (queue.plan or queue.audit))
        known = [*self._own_queues(), *self._audits(), *REVIEW_QUEUES, LABEL_AGAIN, *saved]
        return [queue for queue in known if not (self.workspace.blind and queue.reveals)] + picked

    def starts(self) -> Sequence[Queue]:
        """A labeler with a blind queue never starts where its judgments show."""
        own = self._own_queues()
        if blind := [queue for queue in own if queue.blind]:
            return [*own, blind[-1]]
        return [*own, *self._audits(), *([ALL] if self.workspace.blind else [FLAGGED, ALL])]

    def _moved(self) -> None:
        pk = self.walk.case.pk if self.walk.case else None
        if pk != self._in_hand:
            self._in_hand = pk
            self.hand.touch()

    def resume(self, place: dict[str, Any]) -> None:
        """A queue shared with the labeler since they stopped comes before their old place."""
        known = place.get("shared", [place.get("queue")])
        super().resume(place if all(queue.id in known for queue in self._own_queues()) else {})

    def place(self) -> dict[str, Any]:
        return super().place() | {"shared": [queue.id for queue in self._own_queues()]}

    def catch_up(self) -> None:
        shown = {queue.id for queue in self.sidebar.queues}
        if new := [queue.name for queue in self._own_queues() if queue.id not in shown]:
            self.workspace.said.emit(f"You have been given cases in {listed(new)}")
        super().catch_up()
        if self.walk.case is None:
            self.hand.follow()

    def skip(self) -> None:
        super().skip()
        self.hand.follow()

    def own_ending(self) -> Ending | None:
        queue = self.walk.queue
        if queue.pooled and self.hand.waiting:
            return "Taking the next case…", "", []
        if queue.pooled and self.hand.refusal:
            return "No more cases can be taken now", str(self.hand.refusal), [("Try again", self.hand.follow)]
        if queue.audit and self.walk.listing.states.count(DONE) == len(self.walk.listing.pks) < queue.audit.size:
            left = counted(queue.audit.size - len(self.walk.listing.pks), "drawn case")
            why = "You opted out of the rest, or they have been removed. No other case can take their place"
            return f"Nothing is left for you in {queue.name}", f"{why}: {left}.", self.onward()
        if queue.plan is None or SKIPPED in self.walk.listing.states:
            return None
        done = f"You labelled {counted(self.walk.listing.states.count(DONE), 'case')}."
        more = "A case appears here if someone gives it back." if queue.pooled else "The lead can move more to you."
        if self.workspace.overview.handed_out:
            more = f"Close the project, then send {self.workspace.project.path} back to the lead."
        again = [("Take back what I skipped", self._unskip)] * queue.pooled
        return f"Nothing is left for you in {queue.name}", f"{done} {more}", [*self.onward(), *again]

    def _unskip(self) -> None:
        work = partial(leasing.unskip, self.workspace.project, self.walk.queue, self.workspace.name)
        self.workspace.workers.run("write", work, lambda _: self.hand.follow())

    def show_picked(self, title: str, pks: tuple[int, ...]) -> None:
        """The cases behind a figure, with everyone's labels."""
        self.walk.queue, self.walk.picked = Queue(PICKED, title), pks
        self.walk.case = None
        if not self.columns.sight.labels:
            self.columns.toggle("labels")

    def saved_answers(self, case: OpenCase) -> Answers:
        return still_standing(case.mine[-1], self.workspace.project.rubrics) if case.mine else {}

    def sees_judgments(self, case: OpenCase) -> bool:
        """An audit stays blind after the label, so that a slip can be corrected there."""
        return not self.walk.queue.audit and super().sees_judgments(case)

    def sees_others(self, case: OpenCase) -> bool:
        if self.walk.queue.audit:
            return False
        asked = self.workspace.show_others or self.walk.picked is not None
        if self.walk.blind:
            return self.answered(case) or self._practised(case)
        return bool(case.mine) or (asked and not self.walk.queue.plan)

    def _practised(self, case: OpenCase) -> bool:
        return bool(case.mine) and case.role_in(self.walk.queue) == "practice"

    def sight(self, case: OpenCase) -> dict[str, bool]:
        return super().sight(case) | {"answer": self._practised(case)}

    def onward(self) -> list[Step]:
        done, total = self.sidebar.counts.get(SECOND_LOOK.id, (0, 0))
        steps = [("Take a second look", partial(self.choose, SECOND_LOOK))] if done < total else []
        if self.workspace.overview.handed_out:
            return [*steps, self.step("Close the project", "file.close")]
        if self.walk.queue.audit:
            return [self.step("See the failure rate", "view.audit"), *steps]
        if self.walk.queue.plan:
            return [*steps, self.step("See the team's progress", "view.team")]
        return [
            *steps,
            self.step("Adjudicate splits", "view.adjudicate"),
            self.step("See agreement", "view.agreement"),
            self.step("Export…", "file.export"),
        ]

    def hint(self, draft: Draft) -> str:
        if draft.half_given:
            return draft.half_given
        if self.in_table:
            return f"A verdict labels {counted(self.table.selected_count(), 'selected case')}, recorded as bulk."
        if draft.saved and draft.typed:
            return "Your changes are kept as a draft. Enter saves them with your label."
        if draft.saved:
            return f"Your label: {self.workspace.rubric.describe(draft.saved)}. Enter keeps it; a verdict replaces it."
        if self._copies():
            return (
                f"Your label also goes to {counted(len(self._copies()), 'identical case')}. Press = to turn that off."
            )
        return self.workspace.rubric.guidance.partition("\n")[0]

    def _copies(self) -> tuple[int, ...]:
        case = self.walk.case
        return case.twins if case and self.twins and case.role_in(self.walk.queue) != "practice" else ()

    def has_target(self) -> bool:
        if self.in_table and not self.pause:
            return self.has_selection
        return super().has_target() and not (self.walk.case and self._practised(self.walk.case))

    def confirm(self) -> None:
        if self.walk.case and self.on_case and self._practised(self.walk.case):
            self.walk.advance()
        else:
            super().confirm()

    def submit(self) -> None:
        if self.in_table:
            self._save_in_bulk()
            return
        self._save()
        if self.walk.case and self.walk.case.role_in(self.walk.queue) != "practice":
            self.finish_case()
        if self.walk.queue.pooled and self.walk.listing.states.count(OPEN) <= leasing.LOW:
            self.hand.follow()

    def amend(self) -> None:
        """A note or evidence on a case that has a label needs no second verdict."""
        draft = self.drafts.current
        if draft.amends:
            self._save()

    def _save(self) -> None:
        case, draft, workspace = self.walk.case, self.drafts.current, self.workspace
        assert case
        copies = self._copies()
        answers = workspace.rubric.completed(draft.answers)
        answer = labelling.new_label(
            workspace.project, self.sitting(case), case.pk, answers, twins=bool(copies), rubric=workspace.rubric
        )
        work = partial(labelling.save, workspace.project, answer)
        what = f"{case.record.name}{' and its identical cases' * bool(copies)} as {workspace.rubric.describe(answers)}"
        if copies:
            self.walk.mark_done(copies)
        self.drafts.saved(answers)
        workspace.save(Saving(self.kind, what, work, case.pk, draft.typed, answer))

    def _save_in_bulk(self) -> None:
        workspace, progress = self.workspace, Progress()
        answers = workspace.rubric.completed(self.drafts.current.answers)
        self.drafts.saved({})
        sitting, pks = self.take_selection()
        work = partial(bulk_labelling.save_in_bulk, workspace.project, sitting, pks, answers, progress)
        what = f"{counted(len(pks), 'case')} as {workspace.rubric.describe(answers)}"
        workspace.save(Saving(self.kind, what, work, selection=pks), progress)

    def _twins_changed(self, saving: Saving) -> None:
        if saving.answer and saving.answer.twins:
            self.walk.relist(stay=True)

    def toggle_twins(self) -> None:
        self.twins = not self.twins
        self.workspace.said.emit(f"Identical cases {'now take' if self.twins else 'no longer take'} your label too")
        self.show_case()

    def show_case(self) -> None:
        case = self.walk.case if self.on_case else None
        self._labels.setChecked(self.columns.sight.labels)
        twins = len(case.twins) if case and case.role_in(self.walk.queue) != "practice" else 0
        self._twins.setVisible(bool(twins))
        if twins:
            self._twins.set_title(f"{twins:,} identical")
            self._twins.setChecked(self.twins)
        super().show_case()

    def show_draft(self) -> None:
        super().show_draft()
        if (case := self.walk.case) and self.on_case and self._practised(case):
            rubrics = self.workspace.project.rubrics
            said, answer = (
                version_of(each.rubric, rubrics).describe(each.answers) for each in (case.mine[-1], case.truth)
            )
            match = "matches" if case.mine[-1].verdict == case.truth.verdict else "differs"
            self.bar.hint.setText(
                f"Your verdict {match}. You said {said}; the answer is {answer}. Press Enter to go on."
            )
