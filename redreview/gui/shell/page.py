"""An open project: the bar along the top, and the views below it."""

from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from PySide6.QtCore import Signal, SignalInstance
from PySide6.QtWidgets import QStackedWidget, QWidget

from redreview.domain.filters import parse
from redreview.domain.queues import Queue, Scope
from redreview.gui.desk.carer import Carer
from redreview.gui.desk.desk import Desk
from redreview.gui.desk.table_desk import TableDesk
from redreview.gui.layouts import column, frame, row
from redreview.gui.review.view import ReviewView
from redreview.gui.shell.filter_box import FilterBox
from redreview.gui.shell.rights import NOT_A_LEAD
from redreview.gui.shell.views import VIEWS, Tabs
from redreview.gui.widgets import KeyButton, Line, NextStep, Step, tooltip
from redreview.gui.workspace import Saving, Workspace
from redreview.workflows import browsing

if TYPE_CHECKING:
    from redreview.gui.adjudicate.view import AdjudicateView
    from redreview.gui.team.view import TeamView

_CARING = ("review", "adjudicate", "vote")  # The views that show responses, and so follow the care settings.


class ProjectPage(QWidget):
    command = Signal(str)
    mode_changed = Signal()
    save_table = Signal(object, bool)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.view = workspace, "review"
        self._shown: Any = None
        self._opened: dict[str, Any] = {}
        self._desks: list[Desk] = []
        self._views, self._barred = QStackedWidget(), NextStep()
        self._views.addWidget(self._barred)
        self.filter_box = FilterBox(workspace)
        self.filter_box.left.connect(self.focus_work)
        self._tabs = Tabs(lambda name: self.command.emit(f"view.{name}"), lambda: self.command.emit("file.report"))
        self._blind = KeyButton("", self.toggle_blind, flat=True)
        self._save = KeyButton("Save as queue", self.ask_to_save_queue, flat=True)
        who = KeyButton(f"Labelling as {workspace.name}", lambda: self.command.emit("file.labeler"), flat=True)
        palette = KeyButton("Ctrl+K", lambda: self.command.emit("help.palette"), flat=True)
        palette.setAccessibleName("Command palette")
        tips = {who: "Switch labeler (Ctrl+U)", self._blind: "Hide judgments until your label is saved (Ctrl+B)"}
        for button, tip in (tips | {palette: "Find any command"}).items():
            button.setToolTip(tooltip(tip))
        name = Line(workspace.project.name, "strong")
        name.setMaximumWidth(160)
        bar = row(name, margins=(14, 6, 8, 7), spacing=4)
        bar.addSpacing(10)
        bar.addLayout(self._tabs.first)
        bar.addStretch(1)
        bar.addWidget(self.filter_box, 4)
        bar.addLayout(row(self._save, self._blind, who, palette, spacing=2))
        self.setLayout(column(frame(bar, "bar"), self._tabs.second, self._views, spacing=0))
        self.carer = Carer(workspace)
        self.review: ReviewView = self.opened("review")
        workspace.reverted.connect(self._reverted)
        workspace.rescoped.connect(self._show_scope)
        self.mode_changed.connect(self._show_scope)
        workspace.news.connect(self._catch_up)
        self._show_scope()

    def _catch_up(self) -> None:
        workspace = self.workspace

        def arrived(overview: browsing.Overview) -> None:
            workspace.overview = overview
            if self._shown:
                self._shown.catch_up()
            self.mode_changed.emit()

        workspace.workers.run("read", partial(browsing.overview, workspace.project), arrived, lambda _: None)

    def opened(self, name: str) -> Any:
        """The view of this name, made when first asked for."""
        if name not in self._opened:
            kind = getattr(import_module(f"redreview.gui.{name}.view"), VIEWS[name].kind)
            self._opened[name] = view = kind(self.workspace, *[self.carer, self._views] * (name in _CARING))
            self._views.addWidget(view)
            view.command.connect(self.command)
            if isinstance(view, Desk):
                self._desks.append(view)
                view.bar.guidance.setVisible(self.shows_guidance())
            heard = {"mode_changed": self.mode_changed, "picked": self._show_picked, "save": self.save_table}
            for signal, slot in heard.items():
                if isinstance(said := getattr(view, signal, None), SignalInstance):
                    said.connect(slot)
        return self._opened[name]

    def prepare(self, name: str) -> bool:
        """Says whether the view had to be made."""
        if wanted := name not in self._opened and not self._why_not(name):
            self.opened(name)
        return wanted

    @property
    def adjudicate(self) -> "AdjudicateView":
        return cast("AdjudicateView", self.opened("adjudicate"))

    @property
    def team(self) -> "TeamView":
        return cast("TeamView", self.opened("team"))

    @property
    def desk_shown(self) -> bool:
        return isinstance(self._shown, Desk)

    @property
    def desk(self) -> TableDesk:
        return self._shown if isinstance(self._shown, TableDesk) else self.review

    def start(self) -> None:
        view = self.workspace.place.get("view")
        self.show_view(view if view in VIEWS and not self.workspace.blind else "review")

    def show_view(self, name: str) -> None:
        if self._shown:
            self._shown.deactivate()
        barred = self._why_not(name)
        self.view, self._shown = name, None if barred else self.opened(name)
        self._tabs.light(name)
        self._views.setCurrentWidget(self._shown or self._barred)
        if barred:
            title, message, step = barred
            self._barred.say(title, message, ("Back to Review", partial(self.show_view, "review")), step)
            self._barred.setFocus()
        else:
            self._shown.activate()
        self.workspace.keep_place(view=name)
        self.mode_changed.emit()

    def _why_not(self, name: str) -> tuple[str, str, Step] | None:
        workspace = self.workspace
        if name == "adjudicate" and not workspace.overview.may_adjudicate:
            return (
                "Only a lead can adjudicate",
                NOT_A_LEAD,
                ("Check again", partial(workspace.reload, self._show_again)),
            )
        if workspace.blind and VIEWS[name].reveals:
            message = f"{VIEWS[name].title} would give verdicts away."
            return "Blind mode is on", message, ("Turn blind mode off", self.toggle_blind)
        return None

    def _show_again(self) -> None:
        self.show_view(self.view)

    def focus_work(self) -> None:
        self._shown.focus_work() if self._shown else self._barred.setFocus()

    def _show_picked(self, title: str, pks: tuple[int, ...]) -> None:
        self.review.show_picked(title, pks)
        self.show_view("review")

    def _reverted(self, saving: Saving, redo: bool) -> None:
        if saving.kind == "vote" and self.view != "vote":
            self.show_view("vote")
        if saving.pk is None and not saving.selection:
            return
        view = "review" if saving.kind == self.review.kind else "adjudicate"
        if self.view != view:
            self.show_view(view)
        if not self.desk_shown:
            return
        if saving.pk is None:
            self.desk.return_to_selection(saving.selection, redone=redo)
        else:
            self.desk.return_to(saving.pk, {} if redo else saving.typed)

    def _show_scope(self) -> None:
        queue = self.desk_shown and self.desk.walk.blind
        self._blind.set_title(f"Blind: {'on' if self.workspace.blind else 'this queue' if queue else 'off'}")
        self._blind.setChecked(self.workspace.blind or queue)
        self._save.setVisible(bool(self.workspace.filter))

    def toggle_blind(self) -> None:
        workspace, blind = self.workspace, not self.workspace.blind
        if blind and self.desk_shown and self.desk.walk.blind:
            workspace.said.emit("This queue is always blind")
            return
        reveals = blind and any(term.reveals for term in parse(workspace.filter))
        if self._shown:
            self._shown.deactivate()
        workspace.rescope(blind=blind, filter="" if reveals else workspace.filter, show_others=False)
        self.show_view(self.view)

    def toggle_table(self) -> None:
        elsewhere = not self.desk_shown
        if elsewhere:
            self.show_view("review")
        if not (elsewhere and self.desk.in_table):
            self.desk.toggle_table()

    def shows_guidance(self) -> bool:
        return self.workspace.preferences.flag("guidance", default=True)

    def toggle_guidance(self) -> None:
        self.workspace.preferences.set("guidance", not self.shows_guidance())
        for desk in self._desks:
            desk.bar.guidance.setVisible(self.shows_guidance())

    def scope(self) -> Scope:
        """The cases on show."""
        return replace(self.desk.walk.scope(), blind=False, spare=False) if self.desk_shown else self.workspace.scope()

    def filter_in_force(self) -> str:
        return f"{self.desk.walk.queue.filter * self.desk_shown} {self.workspace.filter}".strip()

    def ask_to_save_queue(self) -> None:
        from redreview.gui.shell.dialogs import NameDialog

        workspace = self.workspace
        if not workspace.filter:
            self.filter_box.edit()
            workspace.said.emit("Type a filter and press Enter, then save it as a queue")
            return
        filter = self.filter_in_force()

        def saved(queue: Queue) -> None:
            dialog.accept()
            self.show_view("review")
            workspace.rescope(filter="")
            workspace.reload(partial(self.review.choose, queue))

        def save(name: str) -> None:
            work = partial(browsing.save_queue, workspace.project, name, filter)
            workspace.workers.run("write", work, saved, dialog.refuse)

        dialog = NameDialog(self, "Save as queue", f"The queue will hold the cases that match {filter}", save)
        dialog.open()

    def in_saved_queue(self) -> bool:
        queue = self.desk.walk.queue
        return self.desk_shown and queue in self.workspace.overview.queues and not (queue.plan or queue.audit)

    def remove_queue(self) -> None:
        workspace, queue = self.workspace, self.desk.walk.queue
        said = partial(workspace.said.emit, f"Removed the queue {queue.name}; its labels remain")
        work = partial(browsing.remove_queue, workspace.project, queue)
        workspace.workers.run("write", work, lambda _: workspace.reload(said))

    def flush(self) -> None:
        """Send everything that was typed on its way to the project."""
        for desk in self._desks:
            desk.drafts.flush()

    def finish(self) -> None:
        """Wait until everything typed or decided is in the project."""
        self.flush()
        self.workspace.finish()

    def forfeit(self) -> None:
        """Ends a round of Bad Words while the user can still be told that it was not saved."""
        if play := self._opened.get("play"):
            play.give_up()

    def leave(self) -> None:
        """Give back the cases on lease, and stop measuring."""
        if self._shown and not self.desk_shown:
            self._shown.deactivate()
        if play := self._opened.get("play"):  # Its round goes on behind other views.
            play.leave()
        self.review.hand.close()
