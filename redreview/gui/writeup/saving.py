"""Saving a table or chart, and writing the report, from the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QGridLayout, QRadioButton

from redreview.domain.errors import Refusal
from redreview.gui.layouts import row
from redreview.gui.shell.dialogs import Confirmation, Dialog, ask_for_files
from redreview.gui.shell.export_dialog import export_folder, remember_folder
from redreview.gui.shell.page import ProjectPage
from redreview.gui.theme import colours
from redreview.gui.widgets import Text, check_box, text_box
from redreview.workflows import browsing, reporting, topics
from redreview.workflows.progress import Progress
from redreview.writeup.parts import Table

if TYPE_CHECKING:
    from redreview.gui.shell.window import MainWindow

_KINDS = {".png": "PNG picture", ".svg": "SVG drawing", ".csv": "CSV table", ".html": "Web page", ".pdf": "PDF"}
_TOPICS = {"rate": "Failure rate", "battles": "Rankings of battles", "games": "Rankings of games"}


def _ask_where(
    window: "MainWindow", title: str, name: str, suffixes: list[str], write: Callable[[Path, Progress], str]
) -> None:
    """`write` runs on a worker, and returns what to say."""

    def start(path: Path) -> None:
        def written(news: str) -> None:
            remember_folder(window, path.parent)
            window.banner.say(news)

        window.files.job(f"Writing {path.name}", partial(write, path), written)

    def chosen(paths: list[Path]) -> None:
        path = paths[0] if paths[0].suffix else paths[0].with_suffix(suffixes[0])
        if path.exists():
            Confirmation(window, title, f"{path.name} exists already.", "Replace", partial(start, path)).open()
        else:
            start(path)

    kinds = ";;".join(f"{_KINDS[suffix]} (*{suffix})" for suffix in suffixes)
    first = export_folder(window) / f"{name.replace('/', '-')}{suffixes[0]}"
    ask_for_files(window, title, str(first), kinds, QFileDialog.FileMode.AnyFile, chosen)


def ask_to_save(window: "MainWindow", page: ProjectPage, table: Table, as_chart: bool) -> None:
    project, theme = page.workspace.project, colours()

    def write(path: Path, _: Progress) -> str:
        topics.save_table(project, table, path, theme)
        return f"Saved {path}"

    pictures = [".png", ".svg"] * bool(table.chart)
    _ask_where(window, f"Save {table.title}", table.id, [*pictures, ".csv"] if as_chart else [".csv", *pictures], write)


class ReportDialog(Dialog):
    def __init__(self, window: "MainWindow", page: ProjectPage) -> None:
        super().__init__(window, "Write a report")
        self._window, self._workspace = window, page.workspace
        self.title = text_box("Title", f"Red-team review: {page.workspace.project.name}", limit=200)
        self.topics = {
            topic: check_box(_TOPICS.get(topic, topic.capitalize()), checked=True) for topic in topics.TOPICS
        }
        boxes = QGridLayout()
        for position, box in enumerate(self.topics.values()):
            boxes.addWidget(box, *divmod(position, 3))
        self.examples = check_box("Include &examples: prompts, responses, rationales and notes", checked=True)
        self.which = text_box("Which examples", "Bookmarked cases, or else some failures. Or type a filter")
        self.examples.toggled.connect(self.which.setEnabled)
        self.html, self.pdf = QRadioButton("One &web page"), QRadioButton("&PDF")
        self.html.setChecked(True)
        filter = page.workspace.filter
        covers = f"It covers the cases that match {filter}" if filter else "It covers the whole project."
        self.lay_out(
            "Save as…",
            self._submit,
            Text(
                f"The findings, charts, method and sources, for someone who will not open redreview. {covers}",
                wrap=True,
            ),
            *(
                row(Text("Title"), self.title),
                boxes,
                self.examples,
                self.which,
                row(self.html, self.pdf, None, spacing=20),
            ),
        )

    def _submit(self) -> None:
        project, scope = self._workspace.project, self._workspace.scope()
        if not (chosen := [topic for topic, box in self.topics.items() if box.isChecked()]):
            raise Refusal("Tick at least one topic.")
        examples = self.which.text().strip() if self.examples.isChecked() else None
        browsing.check_filter(project, examples or "", blind=False)
        options = reporting.Options(self.title.text(), chosen * (len(chosen) < len(self.topics)), examples, aside=True)

        def write(path: Path, progress: Progress) -> str:
            return reporting.write_report(project, path, scope, options, progress).sentence()

        suffix, window = ".pdf" if self.pdf.isChecked() else ".html", self._window
        self.accept()
        _ask_where(window, "Save the report", f"{project.name}-report", [suffix], write)
