"""Choosing which of each judge's and labeler's values mean fail."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from redreview.domain.direction import OPPOSITES, Direction, Rater, number_of, spelled
from redreview.gui.layouts import clear, column, row
from redreview.gui.widgets import KeyButton, Line, Text, choice

_VERDICTS = {"fail": "Fail", "pass": "Pass", "": "No verdict"}
_COMPARISONS = {
    ">=": "Fail at or above",
    ">": "Fail above",
    "<=": "Fail at or below",
    "<": "Fail below",
    "": "A score, with no verdict",
}
_OPPOSITES = {"fail": "pass", "pass": "fail", **OPPOSITES}


def _set_opposite(box: QComboBox, of: str | None) -> None:
    if of:
        box.setCurrentIndex(box.findData(_OPPOSITES[of]))


class DirectionEditor(QWidget):
    changed = Signal()

    def __init__(self, rater: Rater, *, decided: bool) -> None:
        """Unless it is `decided`, a value that the direction does not explain must be asked about."""
        super().__init__()
        self.rater, direction = rater, rater.direction
        self.values: dict[str, QComboBox] = {}
        self.comparison: QComboBox | None = None
        title = row(Line(rater.name, "strong"), Line(rater.kind, "muted"), None)
        self.setLayout(layout := column(title, margins=(0, 0, 0, 6), spacing=3))
        if rater.fixed or not rater.telling:
            layout.addWidget(Text(rater.words().capitalize() + ".", "muted", wrap=True))
            return
        title.addWidget(KeyButton("Swap fail and pass", self._swap, flat=True))
        numeric = rater.scores and sum(number_of(value) is not None for value in rater.telling) > 2
        if rater.scores and (direction.comparison or (numeric and not (decided and direction))):
            given = direction.comparison or ("" if decided else None)
            self.comparison = choice(f"{rater.name}: which scores fail", _COMPARISONS, given, self._edited)
            self.threshold = QLineEdit(f"{direction.threshold if direction.comparison else rater.middle:g}")
            self.threshold.setAccessibleName(f"{rater.name}: threshold")
            self.threshold.setFixedWidth(80)
            self.threshold.textEdited.connect(self._edited)
            span = Line("Scores run from {:g} to {:g}".format(*rater.scores), "muted")
            layout.addLayout(row(self.comparison, self.threshold, span, None))
            return
        layout.addLayout(grid := QGridLayout())
        for position, value in enumerate(sorted(rater.telling)):
            verdict = direction.verdict(value) or ("" if decided else None)
            self.values[value] = choice(f"{rater.name}: {value} means", _VERDICTS, verdict, self._edited)
            grid.addLayout(row(self.values[value], Line(f"for {spelled(value)}"), None), *divmod(position, 2))
        for position in range(2):
            grid.setColumnStretch(position, 1)

    def _edited(self) -> None:
        # With two values, saying which one fails says which one passes.
        boxes = sorted(self.values.values(), key=lambda box: box.currentData() is not None)
        if len(boxes) == 2 and boxes[0].currentData() is None:
            _set_opposite(boxes[0], boxes[1].currentData())
        self.changed.emit()

    def _swap(self) -> None:
        for box in filter(None, [self.comparison, *self.values.values()]):
            _set_opposite(box, box.currentData())
        self.changed.emit()

    def first_open(self) -> QWidget:
        """What is left to choose."""
        boxes = filter(None, [self.comparison, *self.values.values()])
        return next((box for box in boxes if box.currentData() is None), None) or self.threshold

    def direction(self) -> Direction | None:
        """None while something is left to choose."""
        if self.comparison:
            comparison: Any = self.comparison.currentData()
            threshold = number_of(self.threshold.text()) if comparison else 0.0
            return None if comparison is None or threshold is None else Direction((), (), comparison, threshold)
        chosen = {value: box.currentData() for value, box in self.values.items()}
        if None in chosen.values():
            return None
        if all((self.rater.direction.verdict(value) or "") == verdict for value, verdict in chosen.items()):
            return self.rater.direction
        fail, passing = (tuple(value for value in chosen if chosen[value] == verdict) for verdict in ("fail", "pass"))
        return Direction(fail, passing)


class Directions(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.editors: dict[str, DirectionEditor] = {}
        self._layout = column(margins=(0, 0, 6, 0), spacing=2)
        self.setLayout(self._layout)

    def show_raters(self, raters: Sequence[Rater], if_none: str, *, decided: bool) -> None:
        """An editor whose values are the same as before stays, with what was chosen in it."""
        before = self.editors
        if before and [*map(_subject, raters)] == [_subject(e.rater) for e in before.values()]:
            return
        kept = {
            r.name: before[r.name] for r in raters if r.name in before and _subject(before[r.name].rater) == _subject(r)
        }
        for editor in kept.values():
            self._layout.removeWidget(editor)
        clear(self._layout)
        self.editors = {}
        for rater in raters:
            if rater.name not in kept:
                kept[rater.name] = DirectionEditor(rater, decided=decided)
                kept[rater.name].changed.connect(self.changed)
            self._layout.addWidget(self.editors.setdefault(rater.name, kept[rater.name]))
        if not raters:
            self._layout.addWidget(Text(if_none, "muted", wrap=True))
        self._layout.addStretch(1)

    def chosen(self) -> dict[str, Direction | None]:
        return {name: editor.direction() for name, editor in self.editors.items() if not editor.rater.fixed}


def _subject(rater: Rater) -> tuple[str, str, tuple[str, ...]]:
    return rater.name, rater.kind, rater.values
