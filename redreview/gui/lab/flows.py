"""What the lab's actions do, from the question to the news."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog
from shiboken6 import isValid

from redreview.domain.advice import without_flags
from redreview.domain.errors import Refusal
from redreview.domain.lab import Version
from redreview.gui.lab.dialogs import AskDialog, ProposalDialog, RunDialog
from redreview.gui.lab.view import LabView
from redreview.gui.shell.dialogs import Confirmation, ask_for_files
from redreview.workflows.lab import files, proposals, runs, versions, writeup
from redreview.workflows.progress import Progress

if TYPE_CHECKING:
    from redreview.gui.shell.window import MainWindow


class Flows:
    def __init__(self, window: "MainWindow", view: LabView) -> None:
        self._window, self._view, self._workspace = window, view, view.workspace
        self._project, self._job = view.workspace.project, window.files.job

    def _complain(self, refusal: Refusal) -> None:
        self._window.banner.say(without_flags(str(refusal)), problem=True)

    def _news(self, words: str) -> None:
        self._window.banner.say(words)
        self._view.catch_up()

    def _saved(self, then: Callable[[Version], object]) -> None:
        """Go on with the version on show, once any edits are a version of their own."""
        view, editor = self._view, self._view.editor
        if not editor.isEnabled():
            self._window.banner.say("The lab has not read its cases yet. Try again once it shows a prompt.")
            return
        if view.version and not editor.dirty:
            then(view.version)
            return
        if not (draft := editor.draft).judge:
            view.command.emit("endpoints.edit")
            return

        def saved(outcome: tuple[Version, bool]) -> None:
            version, new = outcome
            if editor.draft == draft:  # Or what was typed meanwhile stays, as a draft.
                view.revert()
            view.choose(version.number)
            self._window.banner.say(f"Saved {version.title}." if new else f"That is the same as {version.title}.")
            then(version)

        base, note = view.version.number if view.version else None, editor.note.text()
        work = partial(versions.save, self._project, base=base, note=note, **asdict(draft))
        self._workspace.workers.run("write", work, saved, self._complain)

    def save(self) -> None:
        if self._view.version and not self._view.editor.dirty:
            self._window.banner.say(f"There are no edits to {self._view.version.title} to save.")
        else:
            self._saved(lambda _: None)

    def cases(self) -> None:
        self._view.show_side()

    def example(self) -> None:
        self._view.toggle_example()

    def revert(self) -> None:
        if self._view.editor.dirty:
            message = "Your edits are not saved as a version."
            Confirmation(self._window, "Discard edits", message, "Discard them", self._view.revert).open()

    def run(self) -> None:
        scope = self._workspace.scope()

        def planned(version: Version, progress: Progress) -> tuple[runs.Plan, str]:
            plan = partial(runs.plan, self._project, version.judge, version.number, scope, progress=progress)
            return (first, "") if (first := plan()).todo else (plan(again=True), "It has judged them all already.")

        self._saved(lambda version: self._job("Counting", partial(planned, version), lambda made: self._confirm(*made)))

    def test(self) -> None:
        plan = partial(runs.plan, self._project)
        self._saved(
            lambda version: self._job(
                "Counting", lambda bar: plan(version.judge, version.number, progress=bar), self._confirm
            )
        )

    def _confirm(self, plan: runs.Plan, more: str = "") -> None:
        def ran(outcome: runs.Ran) -> None:
            scored = outcome.scoring and writeup.scoring_sentence(plan.version, outcome.scoring, outcome.turn)
            self._news(scored or outcome.sentence())

        def failed(refusal: Refusal) -> None:
            self._complain(refusal)
            self._view.catch_up()

        def start(cap: int | None) -> None:
            self._job(f"Running {plan.version.title}", partial(runs.run, self._project, plan, cap), ran, failed)

        RunDialog(self._window, plan, start, more).open()

    def propose(self) -> None:
        self._saved(self._ask_whom)

    def _ask_whom(self, version: Version) -> None:
        names = list(self._view.result.models) if self._view.result else []
        if not names:
            self._view.command.emit("endpoints.edit")
            return
        work = partial(proposals.plan, self._project, version.judge, version.number, scope=self._workspace.scope())

        def plan(by: str) -> None:
            def ended(outcome: proposals.Asking | Refusal) -> None:
                if isValid(dialog):
                    dialog.refuse(outcome) if isinstance(outcome, Refusal) else dialog.show_plan(outcome)

            dialog.button.setEnabled(False)
            self._workspace.workers.run("read", partial(work, by), ended, ended)

        def ask(asking: proposals.Asking) -> None:
            self._job(f"Asking {asking.endpoint.name}", partial(proposals.propose, asking), self._show_proposal)

        dialog = AskDialog(
            self._window, names, first := version.judge if version.judge in names else names[0], plan, ask
        )
        dialog.open()
        plan(first)

    def _show_proposal(self, proposal: proposals.Proposal) -> None:
        base = proposal.asking.version

        def saved(outcome: tuple[Version, bool]) -> None:
            if isValid(dialog):
                dialog.accept()
            self._view.choose(outcome[0].number)
            self._window.banner.say(f"Saved {outcome[0].title}. Run it to see what it fixes and breaks.")

        work = partial(
            versions.save, self._project, base.judge, base=base.number, prompt=proposal.prompt, note=proposal.note
        )
        dialog = ProposalDialog(self._window, proposal, partial(self._workspace.workers.run, "write", work, saved))
        dialog.open()

    def adopt(self) -> None:
        def toggle(version: Version) -> None:
            adopted = self._view.result is not None and version.id in self._view.result.found.adopted
            work = partial(versions.adopt, self._project, version.judge, None if adopted else version.number)
            self._workspace.workers.run("write", work, self._news, self._complain)

        self._saved(toggle)

    def export(self) -> None:
        self._saved(partial(self._export, "prompt", "Prompt file", ".txt"))

    def rubric(self) -> None:
        self._saved(partial(self._export, "promptfoo", "promptfoo rubric", ".json"))

    def _export(self, format: str, title: str, suffix: str, version: Version) -> None:
        def write(path: Path) -> None:
            self._job(
                "Exporting",
                lambda _: files.written(version, path, files.export(self._project, version, path, format)),
                self._window.banner.say,
            )

        def chosen(paths: list[Path]) -> None:
            if (path := paths[0]).exists():
                message = f"{path} exists already."
                Confirmation(self._window, "Replace the file", message, "Replace", partial(write, path)).open()
            else:
                write(path)

        start = str(self._window.files.folder() / f"{version.judge}-{version.number}{suffix}")
        ask_for_files(self._window, "Export", start, f"{title} (*{suffix})", QFileDialog.FileMode.AnyFile, chosen)
