"""The Adjudicate view."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from redreview.domain.label import TAGS, Label, Tag, current
from redreview.domain.queues import ADJUDICATION_QUEUES, NEEDS_ADJUDICATION, TAGGED, Queue
from redreview.domain.rubric import NOTE, VERDICT, Answers
from redreview.domain.text import counted
from redreview.gui.case.answers import ADOPT, ADOPT_KEYS, standing_labels
from redreview.gui.case.columns import Sight
from redreview.gui.desk.carer import Carer
from redreview.gui.desk.draft import Draft
from redreview.gui.desk.table_desk import TableDesk
from redreview.gui.widgets import KeyButton, Step
from redreview.gui.workspace import Saving, Workspace
from redreview.workflows import labelling, splits
from redreview.workflows.browsing import OpenCase
from redreview.workflows.changes import Change
from redreview.workflows.progress import Progress

JUDGE_SPLITS = ADJUDICATION_QUEUES[1]


class AdjudicateView(TableDesk):
    kind = "adjudication"

    def __init__(self, workspace: Workspace, carer: Carer, parent: QWidget) -> None:
        sight = Sight(others=True, labels=True, mutations=False, adopt_keys=ADOPT_KEYS)
        # The note's field holds the reason.
        reason = replace(workspace.rubric.note, title="Reason", guidance="Why you decided this way.")
        self._mutations = KeyButton("Mutations", lambda: self.command.emit("view.mutations"), "W", flat=True)
        self.tag: Tag | None = None
        self._tagged: int | None = None  # The case that the tag is for.
        self._why = KeyButton("", self.next_tag, "Q", flat=True)
        self._why.setToolTip("Why the labelers split. It is saved with your decision.")
        self._majority = KeyButton("Accept the majority", self.accept_majority, "Ctrl+M", flat=True)
        super().__init__(parent, workspace, carer, sight, reason, self._majority, self._why, self._mutations)
        self.rows.sees_others = True
        self.case_buttons += (self._mutations,)
        self.columns.followed.connect(self._followed)

    def queues(self) -> Sequence[Queue]:
        return (*ADJUDICATION_QUEUES, *TAGGED)

    def starts(self) -> Sequence[Queue]:
        return [NEEDS_ADJUDICATION, JUDGE_SPLITS, NEEDS_ADJUDICATION]

    def saved_answers(self, case: OpenCase) -> Answers:
        return {}  # Every decision is made afresh, with its own reason; the one in force is among the labels.

    def sees_judgments(self, case: OpenCase) -> bool:
        return not case.audit_split and super().sees_judgments(case)

    def sees_others(self, case: OpenCase) -> bool:
        return True

    def onward(self) -> list[Step]:
        other = JUDGE_SPLITS if self.walk.queue == NEEDS_ADJUDICATION else NEEDS_ADJUDICATION
        return [
            self.step("See agreement", "view.agreement"),
            (f"Go to {other.name}", partial(self.choose, other)),
            self.step("Export…", "file.export"),
        ]

    def hint(self, draft: Draft) -> str:
        if draft.complete:
            return f"{self.workspace.rubric.describe(draft.answers)}. Type your reason, then press Enter to save."
        if self.walk.case and standing_labels(self.walk.case):
            first = f"First, {self.workspace.rubric.note.key} types a reason and Q tags why they split."
            return f"Adopt a labeler's answer with its key, or give your own. {first}"
        return "Give your own answer, then your reason."

    def show_case(self) -> None:
        pk = self.walk.case.pk if self.walk.case and not self.in_table else None
        if pk != self._tagged:
            self._tagged, self.tag = pk, None
        selected = self.in_table and self.has_selection
        self._mutations.setChecked(self.columns.sight.mutations)
        self._why.set_title(TAGS[self.tag] if self.tag else "Why split")
        self._why.setChecked(self.tag is not None)
        self._why.setVisible(selected or (pk is not None and self.on_case))
        self._majority.setVisible(selected)
        super().show_case()
        if selected:
            cases = counted(self.table.selected_count(), "selected case")
            self.bar.hint.setText(f"Ctrl+M accepts the majority on {cases}. Ties are left for you to decide.")

    def next_tag(self) -> None:
        order: list[Tag | None] = [None, *TAGS]
        self.tag = order[(order.index(self.tag) + 1) % len(order)]
        self.show_case()

    def accept_majority(self) -> None:
        workspace, case, progress = self.workspace, self.walk.case, Progress()
        if self.in_table and self.has_selection:
            sitting, pks = self.take_selection()
        elif case and self.has_target():
            sitting, pks = self.sitting(case), [case.pk]
        else:
            return
        work = partial(splits.accept_majority, workspace.project, sitting, pks, self.tag, progress)
        self.tag = None

        def told(change: Change) -> str:
            left = len(pks) - len(change.steps)
            why = f"{counted(left, 'case')} left: a tie, decided before, or no split"
            saved = f"Accepted the majority on {counted(len(change.steps), 'case')} · Ctrl+Z to undo"
            return " · ".join([saved] * bool(change.steps) + [why] * bool(left))

        workspace.save(Saving(self.kind, "the majority's verdicts", work, told=told, selection=pks), progress)

    def _followed(self, link: str) -> None:
        if link.startswith(ADOPT):
            self.adopt(int(link.removeprefix(ADOPT)))

    def adopt(self, position: int) -> None:
        labels = standing_labels(self.walk.case) if self.walk.case else []
        if position >= len(labels) or not self.has_target():
            return
        label = labels[position]
        if label.verdict in (None, "unsure"):
            self.workspace.said.emit(f"{label.labeler.name} gave no verdict to adopt")
            return
        given = self._reason() or f"Adopted {label.labeler.name}'s answer{': ' + label.note if label.note else '.'}"
        if (answers := self.answering.adopt(label)) is not None:  # Else the bar asks for what the rubric now needs.
            self._save(answers, given, label)

    def submit(self) -> None:
        draft = self.drafts.current
        if self.workspace.rubric.completed(draft.answers)[VERDICT] == "unsure":
            self.workspace.said.emit("An adjudication must decide. Press S to leave the case for later")
            self.answering.cancel()
        elif self._reason():
            self._save(draft.answers, self._reason(), None)
        else:
            self.bar.edit_note()
            self.show_draft()

    def amend(self) -> None:
        if self.drafts.current.complete:
            self.submit()

    def _reason(self) -> str:
        return str(self.drafts.current.answers.get(NOTE) or "").strip()

    def _save(self, given: Answers, reason: str, adopts: Label | None) -> None:
        case, workspace, typed = self.walk.case, self.workspace, self.drafts.current.typed
        assert case
        answers = workspace.rubric.completed(given | {NOTE: None})
        decide = partial(labelling.new_decision, workspace.project, self.sitting(case), case.pk, answers, reason)
        what = f"the decision on {case.record.name}: {workspace.rubric.describe(answers)}"
        self.drafts.saved({})
        answer = decide(saw=standing_labels(case), adopts=adopts, tag=self.tag, rubric=workspace.rubric)
        answer = replace(answer, overrules=tuple(row.original_id for row in current(case.record.adjudications)))
        workspace.save(
            Saving(self.kind, what, partial(labelling.save, workspace.project, answer), case.pk, typed, answer)
        )
        self.finish_case()
