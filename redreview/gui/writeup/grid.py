"""A small table of figures or counts, each of which opens the cases behind it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QPainter, QPen, QShowEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableWidget, QTableWidgetItem

from redreview.domain.invisible import marked
from redreview.domain.text import shorten
from redreview.gui.theme import colours
from redreview.gui.widgets import bold, tooltip

_CENTRE = Qt.AlignmentFlag.AlignCenter
_MAX_NAME, _MAX_WIDTH = 36, 320


@dataclass(frozen=True)
class Cell:
    value: str
    details: tuple[str, ...] = ()
    explanation: str = ""
    shade: float = 0  # From -1, the colour of fail, to 1, the colour of pass.
    bar: tuple[float, float, float] | None = None  # Low, value and high, each from 0 to 1.
    title: str = ""
    cases: Callable[[], tuple[int, ...]] = tuple


def _small(font: QFont) -> QFont:
    smaller = QFont(font)
    smaller.setPointSizeF(font.pointSizeF() * 0.87)
    return smaller


class _Delegate(QStyledItemDelegate):
    def __init__(self, grid: "Grid") -> None:
        super().__init__(grid)
        self._grid = grid

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        grid, theme, box = self._grid, colours(), option.rect.adjusted(1, 1, -1, -1)
        if (cell := grid.cells[index.row()][index.column()]) is None:
            return
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        fill = QColor(theme.of("pass" if cell.shade > 0 else "fail"))
        fill.setAlphaF(0.05 + 0.3 * abs(cell.shade))
        painter.setBrush(fill if cell.shade else theme.of("window"))
        focused = grid.hasFocus() and grid.currentIndex() == index
        painter.setPen(QPen(theme.of("accent"), 2) if focused else Qt.PenStyle.NoPen)
        painter.drawRoundedRect(box, 5, 5)
        small = _small(grid.font())
        lines = [(cell.value, bold(grid.font())), *((detail, small) for detail in cell.details)]
        top = box.center().y() - (sum(QFontMetrics(font).height() for _, font in lines) + 8 * bool(cell.bar)) // 2
        for position, (text, font) in enumerate(lines):
            metrics = QFontMetrics(font)
            fitting = metrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width() - 4)
            painter.setFont(font)
            painter.setPen(theme.of("muted" if position and not cell.shade else "text"))
            painter.drawText(QRect(box.left(), top, box.width(), metrics.height()), _CENTRE, fitting)
            top += metrics.height()
        if cell.bar:
            left, low, value, high, right = (
                QPointF(box.left() + 10 + share * (box.width() - 20), top + 5) for share in (0, *cell.bar, 1)
            )
            for start, end, tone, width in ((left, right, "border", 1), (low, high, "accent", 3)):
                painter.setPen(QPen(theme.of(tone), width))
                painter.drawLine(start, end)
            painter.setPen(theme.of("surface"))
            painter.setBrush(theme.of("text"))
            painter.drawEllipse(value, 3.5, 3.5)
        painter.restore()


class Grid(QTableWidget):
    picked = Signal(str, object)  # A title, and the pks.

    def __init__(
        self, name: str, rows: Sequence[str], columns: Sequence[str], cells: Sequence[Sequence[Cell | None]]
    ) -> None:
        super().__init__(len(rows), len(columns))
        self.cells = cells
        self.setAccessibleName(marked(name))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setItemDelegate(_Delegate(self))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for titles, put in ((rows, self.setVerticalHeaderItem), (columns, self.setHorizontalHeaderItem)):
            for position, title in enumerate(titles):
                lines = (shorten(marked(line), _MAX_NAME) for line in title.split("\n"))
                put(position, item := QTableWidgetItem("\n".join(lines)))
                item.setToolTip(tooltip(title))
        self.verticalHeader().setVisible(any(rows))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionsClickable(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        for row, line in enumerate(cells):
            for column, cell in enumerate(line):
                if cell:
                    self.setItem(row, column, item := QTableWidgetItem(", ".join([cell.value, *cell.details])))
                    item.setToolTip(tooltip(cell.explanation))
        self.cellClicked.connect(self._open)
        self._wanted = QSize()
        self._fitted: QFont | None = None

    def fit(self) -> None:
        """Size the table to its cells, in the font that it has by now."""
        self.ensurePolished()
        if self.font() == self._fitted:
            return
        self._fitted = self.font()
        large, small = QFontMetrics(bold(self.font())), QFontMetrics(_small(self.font()))
        cells, across = [cell for line in self.cells for cell in line if cell], self.horizontalHeader()
        widths = [small.horizontalAdvance(detail) for cell in cells for detail in cell.details]
        widths += [large.horizontalAdvance(cell.value) for cell in cells]
        across.setMinimumSectionSize(0)
        width = max(
            min(max(widths, default=0), _MAX_WIDTH) + 14,
            *(across.sectionSizeHint(column) for column in range(self.columnCount())),
        )
        across.setMinimumSectionSize(width)
        below = max((small.height() * len(cell.details) + 8 * bool(cell.bar) for cell in cells), default=0)
        named = (self.verticalHeader().sectionSizeHint(row) for row in range(self.rowCount()))
        height = max([large.height() + below + 12, *named])
        self.verticalHeader().setDefaultSectionSize(height)
        side = 0 if self.verticalHeader().isHidden() else self.verticalHeader().sizeHint().width()
        self._wanted = QSize(side + width * self.columnCount(), across.sizeHint().height() + height * self.rowCount())
        self.setFixedHeight(self._wanted.height() + 10)  # Room for a scroll bar, should the window be narrow.
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return self._wanted

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.currentRow() >= 0:
            self._open(self.currentRow(), self.currentColumn())
        else:
            super().keyPressEvent(event)

    def _open(self, row: int, column: int) -> None:
        if (cell := self.cells[row][column]) and (pks := cell.cases()):
            self.picked.emit(cell.title, pks)
