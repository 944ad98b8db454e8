"""Opening, importing and exporting from the window. The readers and writers are imported when first used."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtWidgets import QFileDialog

from redreview.domain.advice import without_flags
from redreview.domain.errors import Cancelled, Refusal
from redreview.domain.location import Location, Server
from redreview.domain.truth import Policy
from redreview.gui.shell import merge_commands
from redreview.gui.shell.dialogs import SettingsDialog, ask_for_files
from redreview.gui.workers import Workers
from redreview.workflows import demo
from redreview.workflows import project as projects
from redreview.workflows.progress import Progress

if TYPE_CHECKING:
    from redreview.gui.shell.window import MainWindow
    from redreview.writeup.parts import Table

T = TypeVar("T")
Mode = QFileDialog.FileMode
_PROJECTS, _RESULTS = f"*{projects.SUFFIX}", "*.json *.jsonl *.eval *.csv *.tsv *.txt *.xlsx *.parquet *.gz"


class Files:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self.workers = window, Workers(window)
        self._running: list[Progress] = []

    def job(
        self,
        title: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[Refusal], object] | None = None,
        *,
        first_step: bool = False,
    ) -> Progress:
        """A `first_step` changes nothing, so a cancel after its last report still stops what would follow."""
        progress, window = Progress(), self._window

        def ended(then: Callable[..., object], result: object) -> None:
            progress.finish()
            self._running.remove(progress)
            if first_step and progress.cancelled:
                then, result = failed or say, Cancelled()
            then(result)

        def say(refusal: Refusal) -> None:
            window.banner.say(without_flags(str(refusal)), problem=not isinstance(refusal, Cancelled))

        if page := window.page:
            page.flush()
        saved = page.workspace.after_writes() if page else None

        def run() -> T:
            if saved:
                saved(progress)  # So that an export has the label given a moment ago.
            return work(progress)

        if window.banner.message.text() == str(Cancelled()):  # It would seem to be about this job.
            window.banner.hide()
        self._running.append(progress)
        window.progress.watch(title, progress)
        self.workers.run("job", run, partial(ended, done), partial(ended, failed or say))
        return progress

    def stop(self) -> None:
        for progress in self._running:
            progress.cancel()
        self.workers.finish()

    def folder(self) -> Path:
        return Path(self._window.preferences.text("folder") or Path.cwd())

    def _ask(self, title: str, name: str, kinds: str, mode: Mode, then: Callable[[list[Path]], object]) -> None:
        def chosen(paths: list[Path]) -> None:
            self._window.preferences.set("folder", str(paths[0].parent))
            then(paths)

        ask_for_files(self._window, title, str(self.folder() / name), f"{kinds};;All files (*)", mode, chosen)

    def ask_to_open(self) -> None:
        kinds = f"Projects and results ({_PROJECTS} {_RESULTS})"
        self._ask("Open", "", kinds, Mode.ExistingFile, lambda paths: self.open(paths[0]))

    def ask_to_import(self) -> None:
        self._ask("Import results", "", f"Results ({_RESULTS})", Mode.ExistingFiles, self.add)

    def ask_for_folder(self) -> None:
        self._ask("Import a folder", "", "Folders", Mode.Directory, self.add)

    def ask_for_new(self) -> None:
        def create(paths: list[Path]) -> None:
            path = paths[0] if paths[0].suffix == projects.SUFFIX else Path(f"{paths[0]}{projects.SUFFIX}")
            self.job("Creating the project", lambda _: projects.create_project(path).close(), lambda _: self.open(path))

        self._ask("New project", f"review{projects.SUFFIX}", f"Projects ({_PROJECTS})", Mode.AnyFile, create)

    def open(self, path: Location, then: Callable[[], object] | None = None) -> None:
        """A server is connected to in the background. `then` follows once a project is on show."""
        if isinstance(path, Server):
            from redreview.gui.server import flows

            flows.connect(self._window, path, then)
            return
        if not projects.names_project(path):
            self.open_results([path], None)
            return
        try:
            self._window.show_project(projects.open_project(path))
        except Refusal as refusal:
            self._window.complain(refusal)
        else:
            if then:
                then()

    def open_demo(self) -> None:
        self.job("Building the demo", lambda _: demo.demo_project(), self.open)

    def open_results(self, paths: Sequence[Path], into: projects.OpenProject | Location | None) -> None:
        def start(_: object) -> None:
            from redreview.gui.importer.flow import ImportFlow

            ImportFlow(self._window, paths, into).start()

        self.job("Reading", lambda _: import_module("redreview.workflows.opening"), start, first_step=True)

    def add(self, paths: Sequence[Path]) -> None:
        """Files that were dropped or chosen: results join the open project, and a project is merged or opens."""
        page = self._window.page
        own = page and page.workspace.overview.notice != demo.NOTICE and not page.workspace.project.handed
        if own and all(map(projects.names_project, paths)):
            merge_commands.merge(self._window, paths, dropped=True)
        elif len(paths) == 1 and projects.names_project(paths[0]):
            self.open(paths[0])
        elif page is None or page.workspace.overview.notice == demo.NOTICE:
            self.open_results(paths, None)  # Real results do not belong among the demo's made-up ones.
        else:
            self.open_results(paths, page.workspace.project)

    def catch_up(self) -> None:
        if page := self._window.page:
            page.workspace.reload(page.workspace.news.emit)  # A file can bring rubric versions too.

    def reload(self, news: str) -> None:
        self.catch_up()
        self._window.banner.say(news)

    def ask_to_export(self) -> None:
        from redreview.gui.shell.export_dialog import ask_to_export

        ask_to_export(self._window)

    def ask_for_report(self) -> None:
        from redreview.gui.writeup.saving import ReportDialog

        assert self._window.page
        ReportDialog(self._window, self._window.page).open()

    def ask_to_save_table(self, table: "Table", as_chart: bool) -> None:
        from redreview.gui.writeup.saving import ask_to_save

        assert self._window.page
        ask_to_save(self._window, self._window.page, table, as_chart)

    def show_datasets(self, first: str = "") -> None:
        from redreview.gui.importer.datasets_dialog import DatasetsDialog
        from redreview.workflows.datasets import Listed, list_datasets

        window = self._window
        assert window.page
        workspace = window.page.workspace

        def show(found: list[Listed]) -> None:
            if found:
                DatasetsDialog(window, workspace, found, first).open()
            else:
                window.banner.say("This project has no datasets yet.", ("Import results…", self.ask_to_import))

        self.job("Counting", lambda _: list_datasets(workspace.project), show, first_step=True)

    def ask_for_settings(self) -> None:
        assert self._window.page
        workspace = self._window.page.workspace

        def save(policy: Policy) -> None:
            dialog.accept()
            work = partial(projects.set_policy, workspace.project, policy)
            self.job("Deriving ground truth again", work, lambda _: self.reload("Saved the settings."))

        dialog = SettingsDialog(self._window, workspace.project.path, workspace.overview.policy, save)
        dialog.open()
