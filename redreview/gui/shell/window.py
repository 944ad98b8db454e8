"""The main window: it holds the welcome screen or one open project.

What the first case does not need, such as menus and dialogs, is imported once that has been painted.
"""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QEvent, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from redreview import __version__
from redreview.domain.errors import FileTrouble, PasswordNeeded, Refusal
from redreview.domain.invisible import marked
from redreview.domain.location import Server, absolute
from redreview.domain.text import checked_name, counted, fold
from redreview.gui.layouts import column, frame
from redreview.gui.preferences import Preferences
from redreview.gui.server.strip import LinkStrip
from redreview.gui.shell.actions import Action, ActionTable
from redreview.gui.shell.page import ProjectPage
from redreview.gui.shell.strips import Banner, ProgressStrip
from redreview.gui.shell.styler import Styler
from redreview.gui.theme import ZOOMS
from redreview.gui.upkeep.commands import remedies
from redreview.gui.upkeep.minder import Minder
from redreview.gui.workspace import Saving, Workspace
from redreview.workflows.project import OpenProject, unsent_folder

if TYPE_CHECKING:
    from redreview.gui.shell.files import Files
    from redreview.workflows.outbox import Delivery

_FRAME = QSize(4, 40)  # Without room for the title bar, the line that says "Saved" falls off a small screen.


class MainWindow(QMainWindow):
    leaving = Signal()  # The project is about to close, so whatever still writes to it must stop.

    def __init__(self, preferences: Preferences, *, blind: bool = False) -> None:
        super().__init__()
        self.preferences, self._start_blind = preferences, blind
        self.page: ProjectPage | None = None
        self.content: QWidget | None = None
        self.minder: Minder | None = None
        self.banner, self.progress = Banner(), ProgressStrip()
        self.table, self.styler, self._painted = ActionTable(self), Styler(self, preferences), False
        self.menuBar().addMenu("&File")  # So that the bar has its height from the first frame.
        self.away = LinkStrip(self._sign_in, self.banner)
        self._layout = column(self.away, self.banner, self.progress, spacing=0)
        self.setCentralWidget(frame(self._layout))
        self.setAcceptDrops(True)
        if not self.restoreGeometry(preferences.layout("window")):
            room = self.screen().availableSize() - _FRAME
            self.resize(room.boundedTo(QSize(1440, 880)))
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.styler.restyle)

    @cached_property
    def files(self) -> "Files":
        from redreview.gui.shell.files import Files

        return Files(self)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._painted:
            self._painted = True
            # Posted, so that it comes after this frame and before any key.
            QCoreApplication.postEvent(self, QEvent(QEvent.Type.User))

    def customEvent(self, event: QEvent) -> None:
        if self.content:
            self._install_menus()

    def _install_menus(self) -> None:
        from redreview.gui.shell.commands import menus

        self.table.install(menus(self))

    def add_strip(self, strip: QWidget) -> None:
        self._layout.insertWidget(self._layout.indexOf(self.progress), strip)

    def _show(self, content: QWidget, title: str) -> None:
        if self.content:
            self.banner.hide()
            self.content.hide()
            self.content.deleteLater()
        self.content = content
        self._layout.addWidget(content, 1)
        self.setWindowTitle(marked(title))
        if self._painted:
            self._install_menus()
        content.setFocus()

    def may_leave(self, again: Callable[[], object]) -> bool:
        """Waits for the saves under way. If any failed, the user must choose to give it up."""
        if self.page is None:
            return True
        from redreview.gui.shell.dialogs import Confirmation

        self.page.forfeit()
        self.page.finish()
        workspace = self.page.workspace
        held = workspace.holder.held() if workspace.holder else []
        loose = [saving for saving in workspace.unsaved if saving not in held]
        lost = [*loose, *(saving for saving in workspace.under_way if not workspace.kept(saving))]
        kept = len(held) + sum(map(workspace.kept, workspace.under_way))

        def leave() -> None:
            workspace.give_up(loose)
            workspace.unsaved.clear()
            workspace.under_way.clear()

        later = (
            f"{counted(kept, 'label has', 'labels have')} not reached the {'project' if held else 'server'} yet, and "
            "will be kept on this computer until you next open the project here."
        ) * bool(kept)
        if lost:
            message = f"{counted(len(lost), 'change')} could not be saved, starting with {lost[0].what}. {later}"
            dialog = Confirmation(self, "Not saved", message.strip(), "Give up and leave", leave)
        elif kept:
            dialog = Confirmation(self, "Not saved yet" if held else "Not sent yet", later, "Leave", leave)
        else:
            return True
        dialog.accepted.connect(again)
        dialog.open()
        return False

    def _leave(self, keep: OpenProject | None = None) -> None:
        if self.page and self.page.workspace.project is not keep:
            self.leaving.emit()
            self.files.stop()
        if page := self.page:
            self.page = None
            page.leave()
            self.away.follow(None)
            page.workspace.workers.close()
            if self.minder:
                self.minder.stop()
            if page.workspace.project is not keep:
                page.workspace.project.close()

    def show_welcome(self) -> None:
        from redreview.gui.shell.welcome import Welcome

        if self.may_leave(self.show_welcome):
            self._leave()
            self.preferences.set("open", "")
            self.styler.style_once()
            self._show(Welcome(self.preferences, self.table.run, self.files.open), "redreview")

    def show_project(self, project: OpenProject, name: str | None = None) -> None:
        if not self.may_leave(partial(self.show_project, project, name)):
            return
        # Whoever takes over from a blind labeler starts blind, or the first case would be given away.
        blind = self._start_blind or bool(name and self.page and self.page.workspace.blind)
        usual = project.handed.labeler if project.handed else self.preferences.labeler
        try:
            workspace = Workspace(project, self.preferences, name or usual, blind)
        except Refusal as refusal:
            if not (self.page and self.page.workspace.project is project):
                project.close()
            if self.content is None:
                raise
            self.complain(refusal)
            return
        self._leave(keep=project)
        self.page, self._start_blind = ProjectPage(workspace), False
        workspace.setParent(self.page)
        self.minder = Minder(workspace, self.banner)
        workspace.failed.connect(self.complain)
        workspace.not_saved.connect(self._not_saved)
        workspace.saved.connect(self._saved)
        workspace.rescoped.connect(self._saved)
        workspace.delivered.connect(self._delivered)
        self.away.follow(workspace)
        self.styler.restyling.connect(workspace.restyling)
        self.styler.restyled.connect(workspace.restyled)
        workspace.working.connect(self.progress.watch)
        self.page.command.connect(self.table.run)
        self.page.save_table.connect(lambda table, as_chart: self.files.ask_to_save_table(table, as_chart))
        self.page.mode_changed.connect(self.table.refresh)
        self._show(self.page, f"{project.name} – redreview")
        self.styler.style_once()  # Only now: under a style sheet, a widget is styled again whenever it gets a parent.
        self.page.start()
        if name and not project.handed:
            self.preferences.set("labeler", name)
        self.preferences.add_recent(absolute(project.path), project.name)
        self.preferences.set("open", str(absolute(project.path)))
        if news := project.database.news:  # It was brought up to this release's format.
            project.database.news = ""
            self.banner.say(news)

    def _sign_in(self) -> None:
        from redreview.gui.server import flows

        if self.page and isinstance(server := self.page.workspace.project.path, Server):
            flows.ask_to_connect(self, server, PasswordNeeded())

    def _delivered(self, delivery: "Delivery") -> None:
        if delivery.refused and self.page:
            folder = unsent_folder(self.page.workspace.project.path)
            message = (
                f"{delivery.sentence()} {counted(len(delivery.refused), 'kept change')} could not be sent. "
                f"{delivery.refused[0]} To give up, delete the files in {folder}"
            )
            self.banner.say(message.strip(), problem=True)
        elif delivery.sentence():
            self.banner.say(delivery.sentence())

    def complain(self, refusal: Refusal) -> None:
        if self.page and self.page.workspace.unsaved:
            self._not_saved(self.page.workspace.unsaved[-1], refusal)
        else:
            self.banner.say(str(refusal), *remedies(self, refusal), problem=True)

    def _not_saved(self, saving: Saving, refusal: Refusal) -> None:
        if self.page:
            workspace = self.page.workspace
            others = f", and {len(workspace.unsaved) - 1:,} more" * (len(workspace.unsaved) > 1)
            later = " The label is kept, and will be saved then." * bool(
                saving.answer and isinstance(refusal, FileTrouble)
            )
            steps = [("Try again", workspace.retry), *remedies(self, refusal)]
            self.banner.say(f"Not saved: {saving.what}{others}. {refusal}{later}", *steps, problem=True)

    def _saved(self) -> None:
        """Work has gone on, so a problem on show is an old one."""
        if self.page and not self.page.workspace.unsaved and self.banner.property("problem"):
            self.banner.hide()

    def ask_who(self) -> None:
        from redreview.gui.shell.dialogs import NameDialog

        known = self.page.workspace.overview.labelers if self.page else []

        def switch(typed: str) -> None:
            name = checked_name(typed, "labeler")
            same = next((labeler for labeler in known if fold(labeler.name) == fold(name)), None)
            if same and same.kind == "model":
                raise Refusal(f"{same.name} is a model, and its labels are marked so. Give your own name.")
            dialog.accept()
            if self.page:
                self.show_project(self.page.workspace.project, same.name if same else name)
            else:
                self.preferences.set("labeler", name)
                self.show_welcome()

        names = [self.preferences.labeler, *(labeler.name for labeler in known if labeler.kind == "person")]
        message = "Who is labelling? Every label is saved under this name."
        dialog = NameDialog(self, "Switch labeler", message, switch, list(dict.fromkeys(names)))
        dialog.open()

    def show_palette(self) -> None:
        from redreview.gui.shell.palette import Palette

        desk = self.page.desk if self.page and self.page.desk_shown else None
        queues = [Action(q.id, q.name, partial(desk.choose, q)) for q in desk.queues()] if desk else []
        Palette(self, [*self.table.listed(), *(("Queue", action) for action in queues)]).open()

    def show_shortcuts(self) -> None:
        from redreview.gui.shell.palette import ShortcutSheet

        ShortcutSheet(self, self.table.listed()).open()

    def show_about(self) -> None:
        self.banner.say(f"redreview {__version__}. It talks to no server but those whose URLs you give it.")

    def set_theme(self, theme: str) -> None:
        self.preferences.set("theme", theme)
        self.styler.restyle()

    def zoom(self, by: int) -> None:
        position = min(max(ZOOMS.index(self.preferences.zoom) + by, 0), len(ZOOMS) - 1)
        self.preferences.set("zoom", ZOOMS[position] if by else 100)
        self.styler.restyle()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.banner.dismiss() if event.key() == Qt.Key.Key_Escape else super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if urls and all(url.isLocalFile() for url in urls):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.add([Path(url.toLocalFile()) for url in event.mimeData().urls()])
        event.acceptProposedAction()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.may_leave(self.close):
            event.ignore()
            return
        self.preferences.set("window", self.saveGeometry())
        self.files.stop()
        self._leave()
        self.files.workers.close()
