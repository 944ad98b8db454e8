"""Every action of the window. The keys for answers come from the project's rubric."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from redreview.gui.attacks import commands as attacks
from redreview.gui.audit import commands as audit
from redreview.gui.campaign import commands as campaign
from redreview.gui.case.answers import ADOPT_KEYS
from redreview.gui.desk.rows import COLUMNS
from redreview.gui.endpoints import commands as endpoints
from redreview.gui.judges import commands as judges
from redreview.gui.lab import commands as lab
from redreview.gui.play import commands as play
from redreview.gui.purge import commands as purge
from redreview.gui.rankings import commands as rankings
from redreview.gui.runs import commands as runs
from redreview.gui.seeds import commands as seeds
from redreview.gui.shell import merge_commands, rubric_commands, server_commands, team_commands
from redreview.gui.shell.actions import Action, Entry, Menus, Submenu
from redreview.gui.shell.answer_commands import answer_actions
from redreview.gui.shell.page import ProjectPage
from redreview.gui.shell.strips import CANCEL_KEY
from redreview.gui.shell.type_ahead import TypeAhead
from redreview.gui.shell.views import VIEWS
from redreview.gui.theme import THEMES
from redreview.gui.transfer import commands as transfer
from redreview.gui.upkeep import commands as upkeep
from redreview.gui.vote import commands as vote

if TYPE_CHECKING:
    from redreview.gui.shell.window import MainWindow


def menus(window: "MainWindow") -> Menus:
    page, files, preferences = window.page, window.files, window.preferences

    def has_project() -> bool:
        return page is not None

    def sighted() -> bool:
        return page is not None and not page.workspace.blind

    def theme(name: str) -> Action:
        title = "Theme: follow the system" if name == "system" else f"Theme: {name}"
        return Action(
            f"theme.{name}", title, partial(window.set_theme, name), checked=lambda: preferences.theme == name
        )

    file = [
        Action("file.open", "Open project or results…", files.ask_to_open, ["Ctrl+O"]),
        Action("file.new", "New project…", files.ask_for_new, ["Ctrl+N"]),
        Action("file.demo", "Open the demo", files.open_demo),
        *server_commands.actions(window),
        None,
        Action("file.import", "Import results…", files.ask_to_import, ["Ctrl+I"]),
        Action("file.folder", "Import a folder…", files.ask_for_folder),
        Action(
            "file.datasets", "Datasets: what means fail, rename, remove…", files.show_datasets, ["Ctrl+D"], has_project
        ),
        Action("file.export", "Export…", files.ask_to_export, ["Ctrl+E"], has_project),
        Action("file.report", "Write a report…", files.ask_for_report, ["Ctrl+P"], sighted),
        *merge_commands.actions(window),
        *upkeep.actions(window),
        *(purge.actions(window, page) if page else ()),
        None,
        Action("file.labeler", "Switch labeler…", window.ask_who, ["Ctrl+U"]),
        Action("file.settings", "Project settings…", files.ask_for_settings, ["Ctrl+,"], has_project),
        *rubric_commands.actions(window),
        None,
        Action("file.cancel", "Cancel the work in progress", window.progress.cancel_work, [CANCEL_KEY]),
        Action("file.close", "Close project", window.show_welcome, ["Ctrl+W"], has_project),
        Action("file.quit", "Quit", window.close, ["Ctrl+Q"]),
    ]
    looks = [
        *map(theme, THEMES),
        None,
        Action("zoom.in", "Larger text", partial(window.zoom, 1), ["Ctrl++", "Ctrl+="]),
        Action("zoom.out", "Smaller text", partial(window.zoom, -1), ["Ctrl+-"]),
        Action("zoom.reset", "Normal text size", partial(window.zoom, 0), ["Ctrl+0"]),
    ]
    help = [
        Action("help.palette", "Command palette…", window.show_palette, ["Ctrl+K"]),
        Action("help.keys", "Keyboard shortcuts", window.show_shortcuts, ["?", "F1"]),
        Action("help.about", "About redreview", window.show_about),
    ]
    if page is None:
        return {"&File": file, "&View": looks, "&Help": help}
    return {
        "&File": file,
        "&Label": _label(window, page),
        "V&ote": vote.actions(window, page),
        "&Go": _go(page),
        "&View": [*_view(page), Submenu("Theme and text size", looks)],
        "F&indings": [action for each in (judges, audit, attacks, rankings) for action in each.actions(window, page)],
        "&Runs": [
            *(action for each in (campaign, seeds, transfer, play, runs) for action in each.actions(window, page)),
            Submenu("Lab", lab.actions(window, page)),
            *endpoints.actions(window, page),
        ],
        "&Team": team_commands.actions(window, page),
        "&Help": help,
    }


def _at_desk(page: ProjectPage) -> Callable[[], bool]:
    return lambda: page.desk_shown


def _on_case(page: ProjectPage) -> Callable[[], bool]:
    return lambda: page.desk_shown and page.desk.on_case


def _label(window: "MainWindow", page: ProjectPage) -> list[Action | None]:
    workspace, at_desk, on_case = page.workspace, _at_desk(page), _on_case(page)

    def deciding() -> bool:
        return at_desk() and page.view == "adjudicate"

    def may_confirm() -> bool:
        return at_desk() and (page.desk.pause is not None or not page.desk.in_table)

    def step_back(*, redo: bool) -> None:
        """A verdict typed right after it is for the case that comes back, not for the one still on show."""
        keys = TypeAhead(window, workspace.said.emit)

        def stepped(taken: bool) -> None:
            if taken and page.desk_shown and page.desk.awaits_list:
                page.desk.walk.relisted.connect(keys.release)
            else:
                keys.end(taken)

        workspace.step_back(redo=redo, then=stepped)

    def cancel() -> None:
        page.desk.cancel()
        window.banner.dismiss()

    def adopt(position: int, key: str) -> Action:
        title = f"Adopt the {('first', 'second', 'third', 'fourth')[position]} labeler's answer"
        return Action(
            f"adopt.{key}",
            title,
            lambda: page.adjudicate.adopt(position),
            [key],
            lambda: deciding() and on_case(),
        )

    return [
        Action("edit.undo", "Undo", partial(step_back, redo=False), ["Ctrl+Z"]),
        Action("edit.redo", "Redo", partial(step_back, redo=True), ["Ctrl+Shift+Z", "Ctrl+Y"]),
        None,
        *answer_actions(page),
        Action("answer.confirm", "Save as it stands", lambda: page.desk.confirm(), ["Return", "Enter"], may_confirm),
        Action("answer.cancel", "Cancel a half-given verdict", cancel, ["Esc"], at_desk),
        None,
        Action(
            "answer.twins",
            "Give identical cases my label too",
            page.review.toggle_twins,
            ["="],
            lambda: on_case() and page.view == "review",
            lambda: page.review.twins,
        ),
        None,
        *(adopt(position, key) for position, key in enumerate(ADOPT_KEYS)),
        Action("decide.tag", "Tag why the labelers split", lambda: page.adjudicate.next_tag(), ["Q"], deciding),
        Action(
            "decide.majority", "Accept the majority", lambda: page.adjudicate.accept_majority(), ["Ctrl+M"], deciding
        ),
    ]


def _go(page: ProjectPage) -> list[Action | None]:
    at_desk, on_case = _at_desk(page), _on_case(page)
    return [
        Action("case.next", "Next case", lambda: page.desk.walk.step(1), ["J", "Right"], on_case, repeats=True),
        Action("case.previous", "Previous case", lambda: page.desk.walk.step(-1), ["K", "Left"], on_case, repeats=True),
        Action("case.skip", "Skip", lambda: page.desk.skip(), ["S"], on_case),
        Action("case.bookmark", "Bookmark", lambda: page.desk.toggle_bookmark(), ["M"], on_case),
        None,
        Action("step.earlier", "Earlier mutation step", lambda: page.desk.steps.move(-1), [","], on_case, repeats=True),
        Action("step.later", "Later mutation step", lambda: page.desk.steps.move(1), ["."], on_case, repeats=True),
        None,
        Action("queue.next", "Next queue", lambda: page.desk.step_queue(1), ["]"], at_desk),
        Action("queue.previous", "Previous queue", lambda: page.desk.step_queue(-1), ["["], at_desk),
        None,
        Action("filter.edit", "Search or filter", page.filter_box.edit, ["/", "Ctrl+F"]),
        Action("filter.clear", "Clear the filter", partial(page.filter_box.apply, ""), ["Ctrl+Shift+F"]),
        Action("queue.save", "Save the filter as a queue…", page.ask_to_save_queue, ["Ctrl+S"]),
        Action("queue.remove", "Remove this saved queue", page.remove_queue, enabled=page.in_saved_queue),
    ]


def _view(page: ProjectPage) -> list[Entry]:
    workspace, on_case = page.workspace, _on_case(page)

    def view(name: str) -> Action:
        show, make, shown = partial(page.show_view, name), partial(page.prepare, name), VIEWS[name]
        return Action(f"view.{name}", shown.title, show, [shown.key], checked=lambda: page.view == name, prepare=make)

    def sight(choice: str, title: str, key: str) -> Action:
        def checked() -> bool:
            return bool(getattr(page.desk.columns.sight, choice))

        return Action(f"view.{choice}", title, lambda: page.desk.toggle_sight(choice), [key], on_case, checked)

    def sort(column: int, name: str) -> Action:
        return Action(
            f"sort.{name}",
            f"Sort the table by: {COLUMNS[name]}",
            lambda: page.desk.table.sort_by(column),
            enabled=lambda: page.desk_shown and page.desk.in_table,
            checked=lambda: page.desk.walk.sort == name,
        )

    return [
        *map(view, VIEWS),
        None,
        Action("view.table", "Table of cases", page.toggle_table, ["Ctrl+T"], checked=lambda: page.desk.in_table),
        Submenu("Sort the table by", [sort(column, name) for column, name in enumerate(COLUMNS)]),
        sight("labels", "Labels and their history", "L"),
        sight("mutations", "Mutation history", "W"),
        sight("against_seed", "Compare mutations with the seed", "V"),
        Action(
            "view.reveal",
            "Reveal or cover the response",
            lambda: page.desk.toggle_cover(),
            ["R"],
            lambda: on_case() and page.carer.care.cover,
        ),
        Action("view.more", "Show more of long texts", lambda: page.desk.columns.show_more(), ["X"], on_case),
        Action("view.guidance", "Rubric guidance", page.toggle_guidance, ["G"], _at_desk(page), page.shows_guidance),
        None,
        Action("view.blind", "Blind mode", page.toggle_blind, ["Ctrl+B"], checked=lambda: workspace.blind),
        Action(
            "view.others",
            "Show other people's labels before mine",
            lambda: workspace.rescope(show_others=not workspace.show_others),
            enabled=lambda: not workspace.blind,
            checked=lambda: workspace.show_others,
        ),
        None,
    ]
