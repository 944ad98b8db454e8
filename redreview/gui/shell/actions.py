"""The action table. Menus, shortcuts, the palette and the shortcut sheet are all made from it."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from redreview.domain.errors import Refusal
from redreview.domain.frozen import frozen
from redreview.gui.shell.loading import NEEDS
from redreview.gui.shell.rights import FOR_LEADS, NOT_A_LEAD
from redreview.gui.widgets import menu_text

if TYPE_CHECKING:
    from redreview.gui.shell.window import MainWindow


def always() -> bool:
    return True


@frozen
class Action:
    id: str
    title: str
    run: Callable[[], object]
    keys: Sequence[str] = ()
    enabled: Callable[[], bool] = always
    checked: Callable[[], bool] | None = None
    repeats: bool = False  # While its key is held. A held key must never label a run of cases.
    prepare: Callable[[], bool] = bool  # Makes widgets that `run` will show, and says whether there were any to make.

    @property
    def shown_keys(self) -> str:
        native = QKeySequence.SequenceFormat.NativeText
        names = (QKeySequence(key).toString(native).replace("Return", "Enter") for key in self.keys)
        return "  or  ".join(dict.fromkeys(names))


@frozen
class Submenu:
    """It keeps a menu within a small screen. A title that begins with its own and a colon is shown without them."""

    title: str
    actions: Sequence[Action | None]


Entry = Action | Submenu | None  # None is a separator.
Menus = dict[str, Sequence[Entry]]


class ActionTable:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._loading = window, False
        self.menus: Menus = {}
        self._made: dict[str, tuple[Action, QAction]] = {}

    def install(self, menus: Menus) -> None:
        bar = self._window.menuBar()
        for old in bar.findChildren(QMenu):
            self._window.removeAction(old.menuAction())
            old.deleteLater()
        for _, made in self._made.values():
            self._window.removeAction(made)
            made.setShortcuts([])
        bar.clear()
        self.menus, self._made = menus, {}
        for title, actions in menus.items():
            menu = bar.addMenu(title)
            menu.aboutToShow.connect(self.refresh)
            self._fill(menu, actions)
        self.refresh()

    def _fill(self, menu: QMenu, entries: Sequence[Entry]) -> None:
        for entry in entries:
            if isinstance(entry, Submenu):
                self._fill(menu.addMenu(entry.title), entry.actions)
            else:
                menu.addAction(self._make(entry, menu)) if entry else menu.addSeparator()

    def _make(self, action: Action, menu: QMenu) -> QAction:
        title = action.title.removeprefix(f"{menu.title()}: ")
        made = QAction(menu_text(title), menu, checkable=action.checked is not None, autoRepeat=action.repeats)
        made.setShortcuts([QKeySequence(key) for key in action.keys])
        made.triggered.connect(lambda: self.run(action.id))
        self._window.addAction(made)
        self._made[action.id] = action, made
        return made

    def refresh(self) -> None:
        """A disabled action leaves its key to the widget in focus."""
        for action, made in self._made.values():
            made.setEnabled(action.enabled())
            if action.checked:
                made.setChecked(action.checked())

    def run(self, id: str) -> None:
        """While one action loads, no other runs: the keys are meant for what it is about to show."""
        action = self._made[id][0]
        if self._loading or not action.enabled():
            return
        if id in FOR_LEADS and (page := self._window.page) and not page.workspace.overview.may_adjudicate:
            again = "Check again", partial(page.workspace.reload, partial(self._retry, id))
            self._window.banner.say(f"Only a lead can do that. {NOT_A_LEAD}", again)
        elif (needed := NEEDS.get(id) or NEEDS.get(id.partition(".")[0])) and needed not in sys.modules:
            self._run_after(id, partial(import_module, needed))
        elif action.prepare():
            self._run_after(id, lambda: None)  # Making and showing at a stretch would keep the window waiting.
        else:
            action.run()

    def _retry(self, id: str) -> None:
        self._window.banner.hide()
        self.run(id)

    def _run_after(self, id: str, work: Callable[[], object]) -> None:
        def loaded(outcome: object) -> None:
            self._loading = False
            self._window.unsetCursor()
            if isinstance(outcome, Refusal):
                self._window.complain(outcome)
            elif id in self._made and self._window.isVisible():
                self.run(id)

        self._loading = True
        self._window.setCursor(Qt.CursorShape.BusyCursor)
        self._window.files.workers.run("imports", work, loaded, loaded)

    def listed(self) -> list[tuple[str, Action]]:
        """Each action with the name of its menu."""
        return [
            (menu.replace("&", ""), action)
            for menu, entries in self.menus.items()
            for entry in entries
            for action in (entry.actions if isinstance(entry, Submenu) else [entry])
            if action
        ]
