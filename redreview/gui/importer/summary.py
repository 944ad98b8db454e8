"""What an import did."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from redreview.domain.advice import without_flags
from redreview.gui.layouts import column, frame, scrolling
from redreview.gui.shell.dialogs import Dialog
from redreview.gui.widgets import Text
from redreview.workflows.imports.summary import Imported


class SummaryDialog(Dialog):
    def __init__(self, parent: QWidget, imported: Imported, place: str, correct: Callable[[str], object]) -> None:
        super().__init__(parent, "Imported")
        sections = {
            "What means fail": imported.directions(),
            "Rows skipped": imported.skips(),
            "Notes": [*map(without_flags, imported.notes), *filter(None, [place])],
        }
        share = [Text(imported.share(), "strong", selectable=True)] if imported.share() else []
        body = column(*share, Text(imported.contents(), wrap=True, selectable=True), spacing=4)
        for title, lines in sections.items():
            if lines:
                body.addSpacing(8)
                body.addWidget(Text(title, "strong"))
                body.addWidget(Text("\n".join(lines), wrap=True, selectable=True))
        body.addStretch(1)
        buttons = QDialogButtonBox()
        done = buttons.addButton(
            "Close" if imported.only_contests else "Review", QDialogButtonBox.ButtonRole.AcceptRole
        )
        buttons.accepted.connect(self.accept)
        if dataset := next((name for name, rater in imported.raters if not rater.fixed), None):
            change = buttons.addButton("&Change what means fail…", QDialogButtonBox.ButtonRole.ActionRole)
            change.clicked.connect(self.accept)
            change.clicked.connect(lambda: correct(dataset))
        area = scrolling(frame(body), "Summary")
        area.setFixedHeight(min(body.heightForWidth(610) + 8, 460))
        self.setLayout(column(Text(imported.sentence(), "title", wrap=True), area, buttons, margins=(18,), spacing=10))
        self.setFixedWidth(660)
        self.resize(self.width(), self.heightForWidth(self.width()))
        done.setDefault(True)
        done.setFocus()
