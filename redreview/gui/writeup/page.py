"""A write-up as a page: the answer first, then caveats, figures and method."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QLayout, QWidget

from redreview.domain.text import shorten
from redreview.gui.layouts import Item, add_to, column, frame, row
from redreview.gui.widgets import KeyButton, Line
from redreview.gui.workspace import Workspace
from redreview.gui.writeup.exhibit import Exhibit
from redreview.gui.writeup.grid import Grid
from redreview.gui.writeup.panels import CARD, prose, section
from redreview.writeup.parts import Block, Caveat, Excerpt, Note, Offer, Table, Writeup

_MAX_PASSAGE = 700


def _caveat(caveat: Caveat) -> QWidget:
    return frame(column(prose(caveat.title, "subject"), prose(caveat.message), None, margins=CARD, spacing=4), "caveat")


def _side_by_side(widgets: Sequence[QWidget], most: int) -> QLayout:
    layout, across = QGridLayout(), min(most, len(widgets))
    layout.setHorizontalSpacing(20)
    for position, widget in enumerate(widgets):
        layout.addWidget(widget, *divmod(position, across))
        layout.setColumnStretch(position % across, 1)
    return layout


class WriteupPage(QWidget):
    command = Signal(str)
    picked = Signal(str, object)
    save = Signal(object, bool)

    def __init__(self, parent: QWidget, workspace: Workspace, as_tables: set[str]) -> None:
        """It is made in its place, since Qt styles every part again when a whole page gets another parent."""
        super().__init__(parent)
        self._workspace, self._as_tables = workspace, as_tables
        self.hide()

    def fill(self, writeup: Writeup) -> Iterator[None]:
        """Pauses after each part. A whole page takes longer to make than the window may be kept waiting."""
        notice = self._workspace.overview.notice
        items: list[Item] = [prose(writeup.lead, "lead"), *([prose(notice, "caption")] if notice else [])]
        items += [*map(self._offer, writeup.offers), _side_by_side([*map(_caveat, writeup.caveats)], 2)]
        self.setLayout(layout := column(*items, margins=(20, 4, 12, 20), spacing=12))
        method = [("What was counted", writeup.method)] * bool(writeup.method)
        for title, blocks in (*((each.title, each.blocks) for each in writeup.sections), *method):
            layout.addWidget(panel := section(title))
            for item in self._blocks(blocks):
                add_to(cast(QBoxLayout, panel.layout()), item)
                for grid in panel.findChildren(Grid):
                    grid.fit()
                if isinstance(item, QWidget):
                    item.ensurePolished()
                yield
        layout.addStretch(1)

    def _blocks(self, blocks: Sequence[Block]) -> Iterator[Item]:
        for small, run in groupby(blocks, lambda block: isinstance(block, Table) and block.small):
            together = list(run)
            if tables := [block for block in together if small and isinstance(block, Table)]:
                widest = max(len(table.columns) for table in tables)
                yield _side_by_side([*map(self._exhibit, tables)], max(1, min(4, 12 // (widest + 1))))
            else:
                yield from map(self._block, together)

    def _block(self, block: Block) -> Item:
        match block:
            case str():
                return prose(block)
            case Note():
                return prose(block.text, "caption")
            case Caveat():
                return _caveat(block)
            case Table():
                return self._exhibit(block)
            case Excerpt():
                return self._excerpt(block)
            case Offer():
                return self._offer(block)

    def _exhibit(self, table: Table) -> QWidget:
        if not (table.rows and table.columns):
            return prose(f"{table.title}: nothing to show. {table.caption}", "caption")
        exhibit = Exhibit(table, self._workspace, self._as_tables)
        exhibit.picked.connect(self.picked)
        exhibit.save.connect(self.save)
        return exhibit

    def _offer(self, offer: Offer) -> QLayout:
        layout = row(spacing=16)
        layout.addWidget(prose(offer.message), 1)
        layout.addWidget(KeyButton(offer.button, partial(self.command.emit, offer.action)))
        return layout

    def _excerpt(self, excerpt: Excerpt) -> QWidget:
        head = row(Line(excerpt.title, "subject"), None)
        if cases := excerpt.cases:
            head.addWidget(KeyButton("Open", lambda: self.picked.emit(excerpt.title, cases())))
        passages = [
            frame(column(Line(title, "caption"), prose(shorten(text, _MAX_PASSAGE)), None, spacing=2))
            for title, text in excerpt.passages
        ]
        return frame(column(head, _side_by_side(passages, 3 if len(passages) != 4 else 2), margins=CARD), "panel")
