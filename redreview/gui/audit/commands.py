"""The actions that draw, label, extend and remove an audit. The dialog is imported when first used."""

from functools import partial
from typing import TYPE_CHECKING

from shiboken6 import isValid

from redreview.domain.errors import Cancelled, Refusal
from redreview.domain.queues import Queue
from redreview.gui.shell.actions import Action
from redreview.gui.shell.dialogs import Confirmation
from redreview.gui.shell.page import ProjectPage
from redreview.workflows import browsing
from redreview.workflows.progress import Progress

if TYPE_CHECKING:
    from redreview.gui.shell.window import MainWindow
    from redreview.workflows.audit.drawing import Filled, Order


def actions(window: "MainWindow", page: ProjectPage) -> list[Action | None]:
    def has_audit() -> bool:
        return any(queue.audit for queue in page.workspace.overview.queues)

    return [
        Action("audit.new", "New audit…", partial(_ask, window, page, None)),
        Action("audit.label", "Label the audit", lambda: _label(page, _meant(page)), enabled=has_audit),
        Action("audit.extend", "Extend the audit…", lambda: _ask(window, page, _meant(page)), enabled=has_audit),
        Action("audit.remove", "Remove the audit…", partial(_ask_to_remove, window, page), enabled=has_audit),
        None,
    ]


def _meant(page: ProjectPage) -> Queue:
    """The audit in hand in Review, else that of the Failure rate view."""
    in_hand = page.view == "review" and page.review.walk.queue.audit
    queue: Queue = page.review.walk.queue if in_hand else page.opened("audit").audit
    return queue


def _label(page: ProjectPage, queue: Queue) -> None:
    """The queue is set before Review shows, or its last case would show first, with the judgments."""
    page.review.deactivate()
    page.workspace.rescope(filter="")
    page.review.begin_at(queue)
    page.show_view("review")


def _ask(window: "MainWindow", page: ProjectPage, extending: Queue | None) -> None:
    from redreview.gui.audit.dialog import AuditDialog
    from redreview.workflows.audit.drawing import fill

    workspace = page.workspace

    def begin(name: str) -> None:
        if queue := next((queue for queue in workspace.overview.queues if queue.name == name), None):
            page.opened("audit").choose(queue.id)
            _label(page, queue)

    def ended(result: "Filled | Refusal") -> None:
        if isValid(dialog):
            dialog.button.setEnabled(True)
            dialog.refuse(result) if isinstance(result, Refusal) else dialog.accept()
        if isinstance(result, Cancelled):
            window.banner.say(str(result))
        elif not isinstance(result, Refusal):
            workspace.reload(partial(begin, result.name))

    def submit(order: "Order") -> None:
        progress = Progress()
        dialog.rejected.connect(progress.cancel)
        dialog.button.setEnabled(False)
        window.progress.watch("Drawing the audit", progress)
        workspace.workers.run("write", partial(fill, workspace.project, order, progress), ended, ended)
        workspace.workers.run("write", progress.finish)

    dialog = AuditDialog(window, workspace, extending, submit)
    dialog.open()


def _ask_to_remove(window: "MainWindow", page: ProjectPage) -> None:
    workspace, queue = page.workspace, _meant(page)

    def remove() -> None:
        work = partial(browsing.remove_queue, workspace.project, queue)
        workspace.workers.run("write", work, lambda _: workspace.reload(page.mode_changed.emit))

    message = f"Remove {queue.name} for everyone? Its labels remain, but they will no longer give a failure rate."
    Confirmation(window, "Remove the audit", message, "Remove", remove).open()
