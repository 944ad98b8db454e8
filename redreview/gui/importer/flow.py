"""An import from the window: look at the files, ask what must be asked, import, and say what happened."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from redreview.domain.location import Location
from redreview.domain.record import Account
from redreview.domain.text import counted
from redreview.gui.importer.mapping_dialog import MappingDialog
from redreview.gui.importer.summary import SummaryDialog
from redreview.workflows import opening
from redreview.workflows.importing import import_planned
from redreview.workflows.imports.plan import Planned
from redreview.workflows.imports.summary import Imported
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject

if TYPE_CHECKING:
    from redreview.gui.shell.window import MainWindow


class ImportFlow:
    def __init__(self, window: "MainWindow", paths: Sequence[Path], target: OpenProject | Location | None) -> None:
        """With no project as `target`, the files get one: at that path, or in the user's data folder."""
        self._window, self._files, self._paths, self._target = window, window.files, paths, target
        self._name = paths[0].name if len(paths) == 1 else counted(len(paths), "file")
        self._planned: list[Planned] = []
        self._questions: list[Planned | None] = []
        self._passed_over: list[str] = []

    def start(self) -> None:
        def look(progress: Progress) -> Location | None:
            if not isinstance(self._target, OpenProject) and (known := opening.holding(self._paths, self._target)):
                return known
            self._planned, self._questions, self._passed_over = opening.plan(self._paths, progress)
            return None

        def looked(known: Location | None) -> None:
            self._files.open(known) if known else self._ask()

        self._files.job(f"Reading {self._name}", look, looked, first_step=True)

    def _ask(self) -> None:
        waiting = [(at, question) for at, question in enumerate(self._questions) if question]
        if not waiting:
            self._import()
            return
        at, question = waiting[0]
        alike = [n for n, other in waiting[1:] if other.reader == question.reader and other.options == question.options]

        def answered(planned: Planned, account: Account, for_all: bool) -> None:
            self._planned[at], self._questions[at] = planned, None
            for other in alike if for_all else ():
                # As remembered choices, so that a value which only this file has is not passed over in silence.
                options = replace(planned.options, encoding=None, sheet=None)
                self._planned[other] = replace(self._planned[other], options=options, remembered=True)
                self._questions[other] = None
            if account.columns:
                self._files.workers.run("write", partial(opening.remember, account))
            self._ask()

        MappingDialog(self._window, self._files.workers, question, len(alike), answered).open()

    def _import(self) -> None:
        title, plan = f"Importing {self._name}", (self._planned, self._passed_over)

        def opened(result: tuple[Location, Imported]) -> None:
            self._files.open(result[0], partial(self._report, result[1], f"Your work is kept in {result[0]}"))

        if isinstance(self._target, OpenProject):
            self._files.job(title, partial(import_planned, self._target, *plan), self._joined)
        else:
            self._files.job(
                title, partial(opening.import_into_own_project, self._paths[0], self._target, *plan), opened
            )

    def _joined(self, imported: Imported) -> None:
        self._files.catch_up()
        self._report(imported, "")

    def _report(self, imported: Imported, place: str) -> None:
        page = self._window.page
        if imported.only_contests and page and not page.workspace.blind:
            page.show_view("rankings")  # There is no case to review.
        if imported.needs_reading:
            SummaryDialog(self._window, imported, place, self._files.show_datasets).open()
        else:
            self._window.banner.say(f"{imported.sentence()} {imported.findings()} {place}".strip())
