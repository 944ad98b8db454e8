"""The queue as a sortable table, for labelling many cases at once."""

from array import array
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPalette
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from redreview.domain.invisible import marked
from redreview.domain.queues import REVEALING_SORTS
from redreview.gui.desk.rows import BLIND, HIDDEN, SORTS, Index, Rows
from redreview.gui.theme import colours
from redreview.gui.workspace import Workspace

_WIDTHS = {"name": 16, "mine": 14, "truth": 22, "judges": 13, "prompt": 38, "labels": 8, "tier": 9}
_HAS_TEXT = QStyleOptionViewItem.ViewItemFeature.HasDisplay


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
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)
        self._workspace, self._walk = workspace, rows.walk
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

    def select_only(self, *rows: int) -> None:
        """`selectRow` would add to the selection while Ctrl is down, as it is for Ctrl+T."""
        flags, chosen, column = QItemSelectionModel.SelectionFlag, QItemSelection(), max(self.columnAt(0), 0)
        for row in rows:
            chosen.select(index := self.model().index(row, column), index)
        if rows:
            self.selectionModel().setCurrentIndex(self.model().index(min(rows), column), flags.NoUpdate)
            self._show_cursor()
        self.selectionModel().select(chosen, flags.ClearAndSelect | flags.Rows)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt would go to the end and leave the selection behind, out of sight."""
        if event.matches(QKeySequence.StandardKey.MoveToStartOfDocument):
            self.select_only(0)
        elif event.matches(QKeySequence.StandardKey.MoveToEndOfDocument):
            self.select_only(self.model().rowCount() - 1)
        else:
            super().keyPressEvent(event)

    def _selected(self) -> Iterator[slice]:
        """Stretches of rows in order, none twice. Asking Qt for the rows would make an object of each."""
        ranges, reached = self.selectionModel().selection(), 0
        for top, bottom in sorted((ranges.at(at).top(), ranges.at(at).bottom()) for at in range(ranges.count())):
            if bottom >= reached:
                yield slice(max(top, reached), reached := bottom + 1)

    def selected_count(self) -> int:
        return sum(rows.stop - rows.start for rows in self._selected())

    def selected_pks(self) -> Sequence[int]:
        pks = array("q")
        for rows in self._selected():
            pks.extend(self._walk.listing.pks[rows])
        return pks

    def row_below_selection(self) -> int:
        return max((rows.stop for rows in self._selected()), default=0)
