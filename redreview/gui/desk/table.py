"""The queue as a sortable table, for labelling many cases at once."""

from array import array
from collections.abc import Iterable, Sequence

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPalette
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from redreview.domain.invisible import marked
from redreview.domain.queues import REVEALING_SORTS
from redreview.gui.desk.rows import BLIND, HIDDEN, SORTS, Index, Rows
from redreview.gui.theme import colours
from redreview.gui.workspace import Workspace

_WIDTHS = {"name": 16, "mine": 14, "truth": 22, "judges": 13, "prompt": 38, "labels": 8, "tier": 9}
_HAS_TEXT = QStyleOptionViewItem.ViewItemFeature.HasDisplay
_MAX_SCATTERED = 500  # Qt compares each range of a selection with every other.
_MOVES = {
    Qt.Key.Key_Up: QTableView.CursorAction.MoveUp,
    Qt.Key.Key_Down: QTableView.CursorAction.MoveDown,
    Qt.Key.Key_PageUp: QTableView.CursorAction.MovePageUp,
    Qt.Key.Key_PageDown: QTableView.CursorAction.MovePageDown,
}


class _Cells(QStyledItemDelegate):
    """Qt's own asks the model seven things about each cell, and waits for Python's lock each time."""

    def __init__(self, table: QTableView, rows: Rows) -> None:
        super().__init__(table)
        self._rows = rows

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        option.text = marked(text := self._rows.text(index))
        option.features |= _HAS_TEXT
        if text in (HIDDEN, BLIND):
            option.palette.setColor(QPalette.ColorRole.Text, colours().of("muted"))


class CaseTable(QTableView):
    selected = Signal()

    def __init__(self, workspace: Workspace, rows: Rows) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setObjectName("table")
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)
        self._workspace, self._walk, self._rows = workspace, rows.walk, rows
        self.setAccessibleName("Table of cases")
        self.setModel(rows)
        self.setItemDelegate(_Cells(self, rows))
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        # With the table's own selection, a header asks about every selected row each time that it paints.
        for each in (header, self.verticalHeader()):
            each.setSelectionModel(QItemSelectionModel(rows, self))
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setStretchLastSection(True)
        header.setSortIndicatorShown(True)
        header.sectionClicked.connect(self.sort_by)
        self.selectionModel().selectionChanged.connect(self.selected)
        rows.walk.listed.connect(self._show_sort)
        workspace.restyled.connect(self._show_cursor, Qt.ConnectionType.QueuedConnection)  # Once it is laid out.
        self._show_sort()

    def fit(self) -> None:
        self.ensurePolished()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        for column, sort in enumerate(SORTS):
            self.setColumnWidth(column, _WIDTHS.get(sort, 18) * self.fontMetrics().horizontalAdvance("x") + 12)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self.isVisible():
            self.fit()

    def _show_cursor(self) -> None:
        self.scrollTo(self.currentIndex())

    def sort_by(self, column: int) -> None:
        """Ascending, then descending, then the file's order again."""
        walk, sort = self._walk, SORTS[column]
        if walk.blind and sort in REVEALING_SORTS:
            self._workspace.said.emit("That order would give verdicts away, so blind mode does not allow it")
        elif walk.sort == sort:
            walk.sort, walk.descending = ("", False) if walk.descending else (sort, True)
        else:
            walk.sort, walk.descending = sort, False
        walk.relist()

    def _show_sort(self) -> None:
        scope = self._walk.scope()
        order = Qt.SortOrder.DescendingOrder if scope.descending else Qt.SortOrder.AscendingOrder
        self.horizontalHeader().setSortIndicator(SORTS.index(scope.sort) if scope.sort else -1, order)

    def _select(self, stretches: Iterable[slice], cursor: int) -> None:
        """`selectRow` would add to the selection while Ctrl is down, as it is for Ctrl+T."""
        flags, chosen, column = QItemSelectionModel.SelectionFlag, QItemSelection(), max(self.columnAt(0), 0)
        for rows in stretches:
            chosen.select(self._rows.index(rows.start, column), self._rows.index(rows.stop - 1, column))
        self.selectionModel().setCurrentIndex(self._rows.index(cursor, column), flags.NoUpdate)
        self._show_cursor()
        self.selectionModel().select(chosen, flags.ClearAndSelect | flags.Rows)

    def select_only(self, row: int) -> None:
        """Or the nearest that there is."""
        row = self._nearest(row)
        self._select([slice(row, row + 1)] if self._rows.rowCount() else [], row)

    def select_none(self, cursor: int) -> None:
        self._select([], self._nearest(cursor))

    def _nearest(self, row: int) -> int:
        return max(min(row, self._rows.rowCount() - 1), 0)

    def move_on(self) -> None:
        """Below the selection. After the last row there is none, or the next verdict would replace this one."""
        below = self.row_below_selection()
        self.select_only(below) if below < self._rows.rowCount() else self.select_none(below)

    def select_cases(self, pks: Sequence[int], *, from_top: bool = False) -> bool:
        """Those that are listed, or none if they are many and lie apart. The cursor goes to one end.

        Returns False if they have left the list.
        """
        listing = self._rows.listing
        top = listing.row_of(pks[0], self.currentIndex().row())
        if top >= 0 and listing.pks[top : top + len(pks)] == pks:
            stretches = [slice(top, top + len(pks))]
        else:
            rows = sorted(listing.rows_of(pks)) if len(pks) <= _MAX_SCATTERED else []
            stretches = [slice(row, row + 1) for row in rows]
        if stretches:
            self._select(stretches, stretches[0].start if from_top else stretches[-1].stop - 1)
        else:
            self.clearSelection()
        return bool(stretches) or top >= 0

    def _stretch_to(self, row: int) -> None:
        """Qt's own would start from a row that it remembers, which may have been labelled since."""
        cursor, others = max(self.currentIndex().row(), 0), self._selected()
        anchor = cursor
        if own := next((rows for rows in others if rows.start <= cursor < rows.stop), None):
            others.remove(own)
            anchor = own.stop - 1 if cursor == own.start else own.start
        self._select([*others, slice(min(anchor, row), max(anchor, row) + 1)], row)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """At either end, Qt would move the cursor and leave the selection behind, out of sight."""
        key, held, keys = Qt.Key(event.key()), event.modifiers(), Qt.KeyboardModifier
        end = {Qt.Key.Key_Home: 0, Qt.Key.Key_End: self._rows.rowCount() - 1}.get(key)
        if held & keys.ShiftModifier and (end is not None or key in _MOVES):
            self._stretch_to(max(self.moveCursor(_MOVES[key], keys.NoModifier).row(), 0) if end is None else end)
        elif end is not None:
            self.select_only(end)
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt would read every row, for any letter that is no shortcut."""

    def _selected(self) -> list[slice]:
        """Stretches of rows in order, none touching another. Asking Qt for the rows would make an object of each."""
        ranges, joined = self.selectionModel().selection(), list[slice]()
        for top, bottom in sorted((ranges.at(at).top(), ranges.at(at).bottom()) for at in range(ranges.count())):
            last = joined.pop() if joined and top <= joined[-1].stop else slice(top, top)
            joined.append(slice(last.start, max(last.stop, bottom + 1)))
        return joined

    def selected_count(self) -> int:
        return sum(rows.stop - rows.start for rows in self._selected())

    def selected_pks(self) -> Sequence[int]:
        pks = array("q")
        for rows in self._selected():
            pks.extend(self._rows.listing.pks[rows])
        return pks

    def row_below_selection(self) -> int:
        return max((rows.stop for rows in self._selected()), default=0)

    def top_of_selection(self) -> int:
        return min((rows.start for rows in self._selected()), default=self.currentIndex().row())
