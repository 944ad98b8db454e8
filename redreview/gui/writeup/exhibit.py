"""One table of a write-up: its title, its chart or grid, its small print and the way to save it."""

from textwrap import fill

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from redreview.domain.invisible import marked
from redreview.gui.layouts import column, row
from redreview.gui.widgets import KeyButton, Line
from redreview.gui.workspace import Workspace
from redreview.gui.writeup import grid
from redreview.gui.writeup.chart import ChartView
from redreview.gui.writeup.panels import prose
from redreview.stats.figure import Figure
from redreview.writeup import cells
from redreview.writeup.parts import Cell, Table


def _bar(table: Table, column: int, cell: Cell) -> tuple[float, float, float] | None:
    """A share's interval, drawn."""
    figure = cell.value
    if not isinstance(figure, Figure) or figure.value is None or figure.low is None or figure.high is None:
        return None
    drawn = cells.unit_of(table, column, cell) == "share" and figure.low >= 0 and figure.high <= 1
    return (figure.low, figure.value, figure.high) if drawn else None


def _grid(table: Table) -> grid.Grid:
    rows, shades = table.rows[: table.shown], cells.shades(table)
    made: list[list[grid.Cell | None]] = [[None] * len(table.columns) for _ in rows]
    for r, c, cell in cells.shown(table):
        value, *details = map(marked, cells.lines(table, c, cell))
        bar = None if shades else _bar(table, c, cell)
        explanation, title = cells.explained(table, r, c, cell), cells.title_of(table, r, c)
        made[r][c] = grid.Cell(value, (*details,), explanation, shades.get((r, c), 0), bar, title, cell.cases or tuple)
    across = max(12, 130 // max(len(table.columns), 1))
    return grid.Grid(table.title, rows, [fill(each.title, across) for each in table.columns], made)


class Exhibit(QWidget):
    picked = Signal(str, object)
    save = Signal(object, bool)  # The table, and whether its chart is on show.

    def __init__(self, table: Table, workspace: Workspace, as_tables: set[str]) -> None:
        """`as_tables` has the ids of the charts that the user has turned into tables."""
        super().__init__()
        self.table, self._as_tables = table, as_tables
        self.grid = _grid(table)
        self.grid.picked.connect(self.picked)
        # A heat map is the grid itself.
        self.chart = ChartView(table, workspace) if table.chart and table.chart.kind != "heat" else None
        self._switch = KeyButton("", self._turn, flat=True)
        save = KeyButton("Save…", self._save, flat=True)
        save.setAccessibleName(f"Save {marked(table.title)}")
        for button in (self._switch, save):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        small_print = (prose(text, "caption") for text in cells.small_print(table))
        head = row(Line(table.title, "subject"), None, self._switch, save, spacing=0)
        self.setLayout(column(head, *filter(None, [self.chart]), self.grid, *small_print, None, spacing=2))
        if self.chart:
            self.chart.picked.connect(self.picked)
        self._arrange()

    def _arrange(self) -> None:
        either = bool(self.chart and self.table.chart and not self.table.chart.with_table)
        as_table = self.table.id in self._as_tables
        self._switch.setVisible(either)
        self._switch.set_title("Show the chart" if as_table else "Show the table")
        self.grid.setHidden(either and not as_table)
        if self.chart:
            self.chart.setHidden(either and as_table)

    def _turn(self) -> None:
        self._as_tables ^= {self.table.id}
        self._arrange()

    def _save(self) -> None:
        self.save.emit(self.table, bool(self.chart and not self.chart.isHidden()))
