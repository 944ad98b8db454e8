"""The actions for projects on PostgreSQL."""

from types import ModuleType
from typing import TYPE_CHECKING

from redreview.gui.shell.actions import Action, Entry, Submenu

if TYPE_CHECKING:
    from redreview.gui.shell.window import MainWindow


def _flows() -> ModuleType:
    from redreview.gui.server import flows

    return flows


def actions(window: "MainWindow") -> list[Entry]:
    def has_project() -> bool:
        return window.page is not None

    copies = [
        Action("server.copy", "Copy to a server…", lambda: _flows().ask_to_copy_to_server(window), (), has_project),
        Action("file.copy", "Copy to a file…", lambda: _flows().ask_to_copy_to_file(window), (), has_project),
    ]
    return [
        Action("server.open", "Open from a server…", lambda: _flows().ask_to_connect(window), ["Ctrl+Shift+O"]),
        None,
        Submenu("Copy the project", copies),
    ]
