"""A desk that can also show its queue as a table, to answer for many cases at once."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from redreview.domain.queues import Scope
from redreview.domain.rubric import Answers, Question
from redreview.domain.text import counted
from redreview.gui.case.columns import Sight
from redreview.gui.desk.carer import Carer
from redreview.gui.desk.desk import Desk
from redreview.gui.desk.rows import SORTS
from redreview.gui.desk.table import CaseTable
from redreview.gui.shell.type_ahead import TypeAhead
from redreview.gui.widgets import KeyButton
from redreview.gui.workspace import Workspace
from redreview.workflows.labelling import Sitting


class _Kept(NamedTuple):
    """The selection, while the list is replaced."""

    pks: Sequence[int] = ()
    top: int = 0
    from_top: bool = False  # The cursor is at that end.


class TableDesk(Desk):
    in_table = False

    def __init__(
        self, parent: QWidget, workspace: Workspace, carer: Carer, sight: Sight, note: Question, *buttons: KeyButton
    ) -> None:
        self._as_table = KeyButton("Table", lambda: self.command.emit("view.table"), flat=True)
        self._as_table.setToolTip("Sort the queue and answer for many cases at once (Ctrl+T)")
        super().__init__(parent, workspace, carer, sight, note, *buttons, self._as_table)
        self._kept = _Kept()
        self._table_scope: Scope | None = None  # Of the list that the selection is in.
        self._undone: Sequence[int] | None = None  # To select in its place.
        self._filter = workspace.filter
        self.walk.asked.connect(self._await_other_list)

    @cached_property
    def table(self) -> CaseTable:
        """Made when first needed, which spares the start."""
        self.pages.addWidget(table := CaseTable(self.workspace, self.rows))
        table.selected.connect(self.show_case)
        table.activated.connect(lambda: self.toggle_table())
        self.rows.modelAboutToBeReset.connect(self._keep_selection)
        self.walk.listed.connect(self._listed)
        return table

    @property
    def on_case(self) -> bool:
        return super().on_case and not self.in_table

    def resume(self, place: dict[str, Any]) -> None:
        if place.get("sort") in SORTS:
            self.walk.sort, self.walk.descending = place["sort"], place["descending"]
        super().resume(place)
        if place.get("table"):
            self.toggle_table()

    def place(self) -> dict[str, Any]:
        return super().place() | {"sort": self.walk.sort, "descending": self.walk.descending, "table": self.in_table}

    def catch_up(self) -> None:
        """Rows must not move under the selection because of what others do."""
        if self.in_table:
            self.sidebar.catch_up()
        else:
            super().catch_up()

    @property
    def has_selection(self) -> bool:
        """Not in a list that is being replaced, nor up to the end of a first page, where all would not be all."""
        selected = self.table.selectionModel().hasSelection()
        return selected and self.walk.scope() == self._table_scope and not self._is_cut()

    def _is_cut(self) -> bool:
        return self.rows.partial and self.table.row_below_selection() == self.rows.rowCount()

    def take_selection(self) -> tuple[Sitting, Sequence[int]]:
        """The selected cases. The cursor goes below them at once, so that the next key need not wait."""
        pks, blind, self._undone = self.table.selected_pks(), self.walk.blind, None
        self.table.move_on()
        sitting = Sitting(self.workspace.name, self.walk.queue.name, blind, not blind)
        return sitting, pks

    def toggle_table(self) -> None:
        """Leaving the table opens the case that its cursor is on."""
        self.in_table, self.pause = not self.in_table, None
        self._as_table.setChecked(self.in_table)
        self.sidebar.cases.setHidden(self.in_table)
        self.sidebar.heading.setHidden(self.in_table)
        if self.in_table:
            self._table_scope, self._undone = self.walk.scope(), None
            self.table.fit()
            self.table.select_only(self.walk.row)
            self.show_case()
        else:
            self.walk.go(max(self.table.currentIndex().row(), 0))
        self.mode_changed.emit()
        self.focus_work()

    def _await_other_list(self) -> None:
        """What is typed right after a filter, a sort or the table's queue was chosen is meant for the new list."""
        before, self._filter = self._filter, self.workspace.filter
        if self.walk.scope() != self._table_scope if self.in_table else self._filter != before:
            keys = TypeAhead(self.window(), self.workspace.said.emit, self._work())
            self.walk.listed.connect(keys.release, Qt.ConnectionType.QueuedConnection)

    def _keep_selection(self) -> None:
        pks, top = () if self._is_cut() else self.table.selected_pks(), self.table.top_of_selection()
        self._kept = _Kept(pks, top, self.table.currentIndex().row() == top)

    def _listed(self) -> None:
        """Another list starts at its top; the same one, read again, keeps its selection."""
        (pks, top, from_top), undone, self._undone = self._kept, self._undone, None
        if not self.in_table:
            return
        if (scope := self.walk.scope()) != self._table_scope:
            self._table_scope = scope
            self.table.select_only(0)
        elif undone:
            self.table.select_cases(undone)
        elif not pks and top >= 0:
            self.table.select_none(top)
        elif not (pks and self.table.select_cases(pks, from_top=from_top)):
            self.table.select_only(top)

    def return_to_selection(self, pks: Sequence[int], *, redone: bool) -> None:
        """After an undo, the next verdict is meant for these cases, so no other is left selected."""
        if len(pks) == 1 and not self.in_table:
            self.return_to(pks[0], {})
            return
        if not self.in_table:
            self.toggle_table()
        self._undone = None if redone else pks  # They may be out of the list until it has been read again.
        self.table.select_cases(pks)
        if redone and self.has_selection:
            self.table.move_on()

    def return_to(self, pk: int, typed: Answers) -> None:
        if self.in_table:
            self.toggle_table()
        super().return_to(pk, typed)

    def show_case(self) -> None:
        if self.pause or not (self.in_table and self.active):
            super().show_case()
            return
        self.drafts.take_up(None, {})
        self.workspace.keep_place(**{self.kind: self.place()})
        for button in self.case_buttons:
            button.hide()
        cases = len(self.walk.listing.pks)
        facts = "Shift and the arrows select several, Ctrl+A all. Enter opens a case." if cases else ""
        self.header.say(self.walk.queue.name, facts, "Counting…" if self.walk.partial else counted(cases, "case"))
        self.turn_to(self.table if cases else self.next_step)
        if not cases:
            self.say_next_step()
        self.show_draft()

    def show_draft(self) -> None:
        super().show_draft()
        if self.in_table and self.rows.rowCount() and not (self.pause or self.table.selectionModel().hasSelection()):
            self.bar.hint.setText("No case is selected. The arrows select one.")

    @property
    def awaits_list(self) -> bool:
        """Whether the next keys would mean something else once the list has been read again."""
        return self.walk.loading and (self.in_table or self.walk.row < 0)
