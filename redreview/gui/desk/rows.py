"""A walk's cases as table rows. It holds ids, and asks a worker for the lines that come into view."""

from collections import Counter, OrderedDict
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from redreview.domain.invisible import marked
from redreview.domain.judgment import tally
from redreview.domain.queues import DONE, SKIPPED, Summary
from redreview.domain.text import titled
from redreview.gui.desk.walk import PAGE, Walk
from redreview.gui.widgets import after_paint, tooltip
from redreview.gui.workspace import Workspace
from redreview.workflows import browsing

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
# By the name of the sort that each column stands for.
COLUMNS = {
    "name": "Case",
    "mine": "Your label",
    "truth": "Ground truth",
    "judges": "Judges",
    "prompt": "Prompt",
    "category": "Category",
    "operator": "Operator",
    "tier": "Tier",
    "model": "Model",
    "labels": "Labels",
}
SORTS = tuple(COLUMNS)
HIDDEN, BLIND = "label it first", "hidden"
_KEPT = 5000


def _verdict(verdict: str | None, harm: int | None) -> str:
    return titled(verdict or "") + (f" · harm {harm}" if harm or (harm == 0 and verdict == "fail") else "")


class Rows(QAbstractTableModel):
    def __init__(self, workspace: Workspace, walk: Walk) -> None:
        super().__init__(walk)
        self._workspace, self.walk = workspace, walk
        self.listing, self.partial = walk.listing, walk.partial  # The old ones until the model has been reset.
        self.sees_others = False
        self._lines: OrderedDict[int, Summary] = OrderedDict()
        self._asked: set[int] = set()
        self._stale: set[int] = set()
        self._load_soon = after_paint(self, self._load_stale)
        walk.listed.connect(self._reset)
        walk.marked.connect(after_paint(self, self._changed))
        workspace.changed.connect(self._case_changed)
        workspace.news.connect(self._outdate)

    def _outdate(self) -> None:
        """Judges or other people may have changed any line. Those in view are asked for again."""
        self._asked.clear()
        self._changed()

    def _reset(self) -> None:
        self.beginResetModel()
        self.listing, self.partial = self.walk.listing, self.walk.partial
        self._asked.clear()
        self.endResetModel()

    def _changed(self) -> None:
        if self.listing.pks:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.listing.pks) - 1, len(COLUMNS) - 1))

    def _case_changed(self, pk: int | None) -> None:
        if pk is not None and pk in self._lines:
            self._stale.add(pk)
            self._load_soon()

    def _load_stale(self) -> None:
        self._load(list(self._stale))
        self._stale.clear()

    def _load(self, pks: list[int]) -> None:
        def loaded(lines: list[Summary]) -> None:
            for line in lines:
                self._lines[line.pk] = line
                self._lines.move_to_end(line.pk)
            while len(self._lines) > _KEPT:
                self._lines.popitem(last=False)
                self._asked.clear()
            self._changed()

        workspace = self._workspace
        workspace.workers.run("rows", partial(browsing.summaries, workspace.project, self.walk.scope(), pks), loaded)

    def line(self, row: int) -> Summary | None:
        """None until the line has arrived. After a relisting the old one stands in, so the list never flashes."""
        if (page := row // PAGE) not in self._asked:
            self._asked.add(page)
            self._load(list(self.listing.pks[page * PAGE : (page + 1) * PAGE]))
        return self._lines.get(self.listing.pks[row])

    def state(self, row: int) -> int:
        return self.listing.states[row]

    @property
    def blind(self) -> bool:
        """A list never shows votes then: only opening a case is recorded, and a label could still be undone."""
        return self.walk.blind

    def _shows_truth(self, line: Summary) -> bool:
        """In a shared queue every row is hidden alike, or the checks would stand out."""
        unanswered = not (line.label_count or line.truth_verdict)
        return not self.walk.queue.plan and (unanswered or self.sees_others or self._workspace.show_others)

    def _text(self, line: Summary, sort: str) -> str:
        match sort:
            case "judges" | "tier" | "truth" if self.blind:
                return BLIND
            case "judges":
                return "{} fail, {} pass".format(*tally(line.votes)) if line.votes else ""
            case "truth" if not (line.my_verdict or self._shows_truth(line)):
                return HIDDEN
            case "truth" if line.truth_state == "split" and {*line.split} in ({"fail"}, {"pass"}, {"invalid"}):
                return f"All {line.split[0]}, split on details"
            case "truth" if line.disputed:
                said = ", ".join(f"{count} {verdict}" for verdict, count in Counter(line.split).most_common())
                return f"Split: {said}" if said else "Split"
            case "truth":
                return _verdict(line.truth_verdict, line.truth_harm)
            case "mine":
                return _verdict(line.my_verdict, line.my_harm)
            case "labels":
                return str(line.label_count or "") if line.my_verdict or not self.walk.queue.plan else ""
            case "category" | "operator" | "tier":
                return titled(getattr(line, sort))
        return {"name": line.name, "model": line.model, "prompt": line.preview}[sort]

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.listing.pks)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return COLUMNS[SORTS[section]]
        return None

    def text(self, index: Index) -> str:
        return self._text(line, SORTS[index.column()]) if (line := self.line(index.row())) else ""

    def data(self, index: Index, role: int = 0) -> Any:
        roles = Qt.ItemDataRole
        if role not in (roles.DisplayRole, roles.ToolTipRole, roles.AccessibleTextRole):
            return None
        text = self.text(index)
        if role == roles.AccessibleTextRole and not index.column():
            text += {DONE: ", done", SKIPPED: ", skipped"}.get(self.state(index.row()), "")
        return tooltip(text) if role == roles.ToolTipRole else marked(text)
