"""A desk that can also show its queue as a table, to answer for many cases at once."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from PySide6.QtWidgets import QWidget

from redreview.domain.queues import Scope
from redreview.domain.rubric import Answers, Question
from redreview.domain.text import counted
from redreview.gui.case.columns import Sight
from redreview.gui.desk.carer import Carer
from redreview.gui.desk.desk import Desk
from redreview.gui.desk.rows import SORTS
from redreview.gui.desk.table import CaseTable
from redreview.gui.widgets import KeyButton
from redreview.gui.workspace import Workspace
from redreview.workflows.labelling import Sitting

_MAX_RESELECTED = 500  # Qt compares each range of a selection with every other.


class TableDesk(Desk):
    in_table = False

    def __init__(
        self, parent: QWidget, workspace: Workspace, carer: Carer, sight: Sight, note: Question, *buttons: KeyButton
    ) -> None:
        self._as_table = KeyButton("Table", lambda: self.command.emit("view.table"), flat=True)
        self._as_table.setToolTip("Sort the queue and answer for many cases at once (Ctrl+T)")
        super().__init__(parent, workspace, carer, sight, note, *buttons, self._as_table)
        self._table_row = 0
        self._table_pk: int | None = None  # The row's case, which moves up as others leave the list.
        self._table_scope: Scope | None = None  # Of the list that the row is in.
        self._undone: Sequence[int] | None = None  # To select in its place.

    @cached_property
    def table(self) -> CaseTable:
        """Made when first needed, which spares the start."""
        self.pages.addWidget(table := CaseTable(self.workspace, self.rows))
        table.selected.connect(self.show_case)
        table.activated.connect(lambda: self.toggle_table())
        self.rows.modelAboutToBeReset.connect(self._keep_row)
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
        """A new list would clear the selection."""
        if self.in_table:
            self.sidebar.catch_up()
        else:
            super().catch_up()

    @property
    def has_selection(self) -> bool:
        """Not while only the first page is listed, when selecting all would not be all."""
        return self.table.selectionModel().hasSelection() and not self.walk.partial

    def take_selection(self) -> tuple[Sitting, Sequence[int]]:
        """The selected cases. The cursor goes below them once the list has been read again."""
        pks, blind = self.table.selected_pks(), self.walk.blind
        self._put_cursor(self.table.row_below_selection())
        self._undone = None
        self.table.clearSelection()
        sitting = Sitting(self.workspace.name, self.walk.queue.name, blind, not blind)
        return sitting, pks

    def toggle_table(self) -> None:
        """Leaving the table opens the case that its cursor is on."""
        self.in_table, self.pause = not self.in_table, None
        self._as_table.setChecked(self.in_table)
        self.sidebar.cases.setHidden(self.in_table)
        self.sidebar.heading.setHidden(self.in_table)
        if self.in_table:
            self._put_cursor(self.walk.row)
            self._table_scope, self._undone = self.walk.scope(), None
            self.table.fit()
            self._reselect()
            self.show_case()
        else:
            self.walk.go(max(self.table.currentIndex().row(), 0))
        self.mode_changed.emit()
        self.focus_work()

    def _put_cursor(self, row: int) -> None:
        self._table_row = max(row, 0)
        self._table_pk = self.rows.pk(self._table_row)

    def _keep_row(self) -> None:
        if self.table.selectionModel().hasSelection():
            self._put_cursor(self.table.currentIndex().row())

    def _listed(self) -> None:
        """Another list starts at its top; the same one, read again, keeps the cursor."""
        if (scope := self.walk.scope()) != self._table_scope:
            self._put_cursor(0)
            self._table_scope, self._undone = scope, None
        elif self._table_pk is not None and (row := self.walk.listing.row_of(self._table_pk, self._table_row)) >= 0:
            self._table_row = row
        self._reselect()
        self._undone = None

    def _reselect(self) -> None:
        if not (self.in_table and self.rows.rowCount()):
            return
        if self._undone is None:
            self.table.select_only(min(self._table_row, self.rows.rowCount() - 1))
        else:
            self.table.select_only(*self.walk.listing.rows_of(self._undone))

    def return_to_selection(self, pks: Sequence[int]) -> None:
        """The next verdict is meant for these cases, so no other is left selected."""
        if len(pks) == 1 and not self.in_table:
            self.return_to(pks[0], {})
            return
        if not self.in_table:
            self.toggle_table()
        self._undone = pks if len(pks) <= _MAX_RESELECTED else ()
        self._reselect()

    def return_to(self, pk: int, typed: Answers) -> None:
        if self.in_table:
            self.toggle_table()
        super().return_to(pk, typed)

    def focus_work(self) -> None:
        if isinstance(self.pages.currentWidget(), CaseTable):
            self.table.setFocus()
        else:
            super().focus_work()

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
