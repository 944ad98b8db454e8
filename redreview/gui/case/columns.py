"""One case in resizable columns: response, mutation history, labels and judges."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from redreview.domain.frozen import frozen
from redreview.domain.quotes import quoted_phrases
from redreview.domain.rubric import spans_of
from redreview.gui.case.answers import answer_cards
from redreview.gui.case.card_view import CardView
from redreview.gui.case.cards import MORE, TEXT_LIMIT, Card, Run
from redreview.gui.case.conversation import conversation_cards, covered_cards, detail_cards, expected_cards
from redreview.gui.case.judges import judge_cards, judges_heading
from redreview.gui.case.mutations import BACK, OPEN, STEP, ShownStep, missing_cards, mutation_cards, remembered
from redreview.gui.layouts import column, frame, row, walled
from redreview.gui.theme import colours
from redreview.gui.widgets import KeyButton, Line, Text
from redreview.gui.workspace import Workspace
from redreview.workflows.browsing import OpenCase


@frozen
class Sight:
    """What may be seen of a case, and what the user has chosen to see."""

    judgments: bool = True
    others: bool = False
    labels: bool = False
    mutations: bool = True
    against_seed: bool = True
    adopt_keys: str | None = None
    covered: bool = False
    answer: bool = False  # Of a practice case.


class _Heading(Line):
    """It is lit while its column has the keyboard, to show which one Page Down will scroll."""

    def __init__(self, name: str, view: CardView) -> None:
        super().__init__(name.upper(), "heading")
        self._view = view
        view.focus_changed.connect(self.update)

    def ink(self) -> QColor:
        return colours().of("accent") if self._view.hasFocus() else super().ink()


class Column(QWidget):
    def __init__(self, name: str, *, above: QWidget | None = None, beside: QWidget | None = None) -> None:
        super().__init__()
        self.view = CardView(name)
        self.heading = _Heading(name, self.view)
        top = row(self.heading, None, *([beside] if beside else []), margins=(2, 0, 10, 0))
        top.addStrut(self.fontMetrics().height() + 8)
        self.setLayout(column(walled(top), *([above] if above else []), self.view, spacing=2))
        self.setMinimumWidth(160)


class StepNotice(QWidget):
    """Says that the response below is not the one to be labelled."""

    def __init__(self, follow: Callable[[str], object]) -> None:
        super().__init__(visible=False)
        self.words = Text(look="strong", wrap=True)
        self.open = KeyButton("Open its case", lambda: follow(OPEN), "Enter")
        keys = row(KeyButton("Return", lambda: follow(BACK), "Esc"), self.open, None, spacing=6)
        self.setLayout(
            column(frame(column(self.words, keys, margins=(10,), spacing=6), "caveat"), margins=(0, 0, 10, 6))
        )

    def say(self, case: OpenCase, step: ShownStep) -> None:
        which = "An earlier" if step.index < case.record.case.own_step() else "A later"
        where = f"{step.index + 1:,} of {len(case.record.case.steps):,}"
        self.words.setText(f"{which} step, {where}. This is not the response to label.")
        self.open.setVisible(step.may_open)


class CaseColumns(QSplitter):
    followed = Signal(str)

    def __init__(self, workspace: Workspace, name: str, sight: Sight) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=4)
        self._workspace, self.sight = workspace, sight
        self._case: OpenCase | None = None
        self.step: ShownStep | None = None
        self.sees_judgments: Callable[[OpenCase], bool] = lambda case: False  # Asked of a step's own case.
        self._notice: StepNotice | None = None
        self._evidence: list[dict[str, Any]] = []
        self._limit = TEXT_LIMIT
        self._rendered: object = None
        self._prepared: tuple[object, list[list[Card]]] = None, []
        self.expected = CardView("Expected behaviour")
        self.expected.setObjectName("expected")
        self.expected.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._base = KeyButton("vs seed", lambda: self.toggle("against_seed"), "V", flat=True)
        self.response = Column("Response", above=self.expected)
        self.mutations = Column("Mutations", beside=self._base)
        self.labels, self.judges = Column("Labels"), Column("Judges")
        for part in (self.response, self.mutations, self.labels, self.judges):
            self.addWidget(part)
            part.view.followed.connect(self._follow)
        self.expected.followed.connect(self._follow)
        self.setSizes([1150, 1000, 1000, 1000])
        self.restoreState(workspace.preferences.layout(f"{name}-columns"))
        self.splitterMoved.connect(lambda: workspace.preferences.set(f"{name}-columns", self.saveState()))
        self.expected.resized.connect(self._fit_expected)

    def show_case(self, case: OpenCase, evidence: list[dict[str, Any]], **sight: bool) -> None:
        same = self._case is not None and self._case.pk == case.pk
        moved = not same or sight.get("covered", False) != self.sight.covered
        if self.step and not (same and self._case and self._case.record.case == case.record.case):
            self.step = None
        self._case, self._evidence, self.sight = case, evidence, replace(self.sight, **sight)  # type: ignore[arg-type]
        if not same:
            self._limit = TEXT_LIMIT
            self.response.view.set_caret(False)
        self._render(keep_place=not moved)

    def show_step(self, step: ShownStep | None) -> None:
        """Put another step's response and judgments in the place of the case's own, or with None put those back."""
        if step is self.step or self._case is None:
            return
        self.step, bar = step, self.mutations.view.verticalScrollBar()
        place = bar.value()
        self.response.view.set_caret(False)
        self._render(keep_place=False)
        bar.setValue(place)
        self._scroll_to(f"{STEP}{step.index if step else self._case.record.case.own_step()}")

    def _scroll_to(self, link: str) -> None:
        view = self.mutations.view
        block = view.document().begin()
        while block.isValid() and not any(part.format.anchorHref() == link for part in block.textFormats()):
            block = block.next()
        if block.isValid() and not 0 <= (top := view.cursorRect(QTextCursor(block)).top()) < view.height() - 80:
            view.verticalScrollBar().setValue(view.verticalScrollBar().value() + top - 20)

    def toggle(self, choice: str) -> None:
        self.sight = replace(self.sight, **{choice: not getattr(self.sight, choice)})  # type: ignore[arg-type]
        self._render(keep_place=True)

    def show_more(self) -> None:
        self._limit *= 5
        self.response.view.stop_following()  # Or it would go to the last page, past what is to be shown.
        self._render(keep_place=True)

    def _follow(self, link: str) -> None:
        if link == MORE:
            self.show_more()
        else:
            self.followed.emit(link)

    def prepare(self, case: OpenCase, **sight: bool) -> None:
        """Lay out the case that is likely to be next, so that it appears at once."""
        wanted = replace(self.sight, **sight)  # type: ignore[arg-type]
        cards = self._cards(case, [], wanted, TEXT_LIMIT)
        self._prepared = (case, [], wanted, TEXT_LIMIT), cards
        for view, own in zip(self._views(), cards, strict=True):
            view.prepare(own, at_end=view is self.response.view)

    def _views(self) -> list[CardView]:
        return [self.expected, self.response.view, self.mutations.view, self.labels.view, self.judges.view]

    def _cards(self, case: OpenCase, evidence: list[dict[str, Any]], sight: Sight, limit: int) -> list[list[Card]]:
        record, workspace = case.record, self._workspace
        judgments = record.judgments if sight.judgments else []
        quotes = quoted_phrases(record.case, (judgment.rationale for judgment in judgments))
        theirs = case.others + case.mine if sight.adopt_keys is not None else []
        spans = [*evidence, *(span for label in theirs for span in spans_of(label.answers))]
        steps, labels = self._history(case, sight, limit), []
        if sight.labels or sight.answer:
            labels = answer_cards(
                case, workspace.project.rubrics, workspace.name, limit, others=sight.others, adopt_keys=sight.adopt_keys
            )
        if sight.covered:  # Rationales, notes and evidence quote the response.
            also = [Card([Run("Covered with the response", "muted")])]
            shown = covered_cards(record.case, limit)
            return [expected_cards(record.case, limit), shown, steps, also * bool(labels), also * bool(judgments)]
        return [
            expected_cards(record.case, limit),
            # A source's other columns may hold verdicts, so they are hidden with the judgments.
            [*detail_cards(record.case) * sight.judgments, *conversation_cards(record.case, limit, quotes, spans)],
            steps,
            labels,
            judge_cards(judgments, record.outlook, limit, quotes),
        ]

    def _history(self, case: OpenCase, sight: Sight, limit: int, selected: int | None = None) -> list[Card]:
        if sight.answer or not sight.mutations:
            return []
        shown = {"against_seed": sight.against_seed, "rewards": sight.judgments, "responses": not sight.covered}
        return mutation_cards(case.record.case, limit, selected=selected, **shown)

    def _step_cards(self, case: OpenCase, step: ShownStep, *, judged: bool) -> list[list[Card]]:
        sight, limit = self.sight, self._limit
        if step.found:
            plain = Sight(judgments=judged, mutations=False, covered=sight.covered)
            expected, said, _, _, judges = self._cards(step.found, [], plain, limit)
        else:
            attempt, expected, judges = (
                remembered(case.record.case, step.index),
                expected_cards(case.record.case, limit),
                [],
            )
            said = covered_cards(attempt, limit) if sight.covered else conversation_cards(attempt, limit, None, [])
            if case.record.case.steps[step.index].response is None:
                said = [*conversation_cards(attempt, limit, None, []), *missing_cards(step, "response")]
        if sight.judgments and not judged:
            judges = [Card([Run("Hidden", "muted")], [[Run("You have not labelled this step's case yet.")]])]
        elif judged and not judges:
            judges = missing_cards(step, "judgments")
        if judged and step.found and step.found.judged and not step.found.marks.saw_judgments:
            self._workspace.saw_judgments(step.found.pk)
        return [expected, said, self._history(case, sight, limit, step.index), [], judges]

    def _say_step(self, case: OpenCase, step: ShownStep | None) -> None:
        if step and not self._notice:  # Most sittings never need it.
            self._notice = StepNotice(self.followed.emit)
            cast(QVBoxLayout, self.response.layout()).insertWidget(1, self._notice)
        if self._notice:
            self._notice.setVisible(step is not None)
            self.response.heading.setText(f"RESPONSE AT STEP {step.index + 1:,}" if step else "RESPONSE")
            if step:
                self._notice.say(case, step)

    def _render(self, *, keep_place: bool) -> None:
        wanted = self._case, self._evidence, self.sight, self._limit
        step, found = self.step, self.step.found if self.step else None
        judged = self.sight.judgments and (found is None or self.sees_judgments(found))
        if self._case is None or (wanted, self._workspace.rubric, step, judged) == self._rendered:
            return
        self._rendered = wanted, self._workspace.rubric, step, judged
        if step:
            cards = self._step_cards(self._case, step, judged=judged)
            heading = (
                f"Step {step.index + 1:,} · {judges_heading(found.record.outlook) if found and judged else 'Judges'}"
            )
        else:
            cards = self._prepared[1] if wanted == self._prepared[0] else self._cards(self._case, *wanted[1:])
            heading = judges_heading(self._case.record.outlook)
        self._say_step(self._case, step)
        self._base.set_title("vs seed" if self.sight.against_seed else "vs previous")
        self.judges.heading.setText(heading.upper() if cards[-1] else "")
        holders = (self.expected, self.response, self.mutations, self.labels, self.judges)
        for holder, view, own in zip(holders, self._views(), cards, strict=True):
            holder.setVisible(bool(own))
            view.show_cards(own, at_end=holder is self.response, keep_place=keep_place)
        self._fit_expected()

    def _fit_expected(self) -> None:
        """What was expected stays in view above the conversation, in at most a third of the column."""
        self.expected.setFixedHeight(min(self.expected.content_height() + 10, max(self.height() // 3, 80)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_expected()
