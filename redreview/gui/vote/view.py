"""The Vote view: two models' responses to one prompt, without their names, and one key for the better."""

import time
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from redreview.domain.text import counted, titled
from redreview.domain.vote import TITLES, Choice
from redreview.gui.case.conversation import REVEAL
from redreview.gui.desk.carer import Carer, Pause
from redreview.gui.desk.endings import Ending
from redreview.gui.desk.header import Header
from redreview.gui.layouts import column, frame, row, walled
from redreview.gui.vote.commands import KEYS
from redreview.gui.vote.sides import Sides
from redreview.gui.vote.walk import PairWalk
from redreview.gui.widgets import KeyButton, Line, NextStep, Step, after_paint
from redreview.gui.workspace import Saving, Workspace
from redreview.workflows.votes import voting
from redreview.workflows.votes.pairs import OpenPair

KIND = "vote"
_NO_PAIRS = (
    "A pair is two named models' responses to one prompt. Import a second model's run, battles with their text, "
    "or MT-Bench's pairwise judgments."
)


class VoteView(QWidget):
    command = Signal(str)
    mode_changed = Signal()

    def __init__(self, workspace: Workspace, carer: Carer, parent: QWidget) -> None:
        super().__init__(parent)
        self.workspace, self.carer, self.active = workspace, carer, False
        self.pause: Pause | None = None
        self._in_hand: OpenPair | None = None
        self._revealed, self._shown_at, self._datasets = False, 0.0, workspace.overview.datasets
        self.walk, self.sides, self.next_step = PairWalk(self, workspace), Sides(), NextStep()
        self._steps = [
            KeyButton("Back", partial(self.step, -1), "K", flat=True),
            KeyButton("Skip", partial(self.step, 1), "J", flat=True),
        ]
        self.header, self.pages = Header(*self._steps), QStackedWidget()
        self.pages.addWidget(self.sides)
        self.pages.addWidget(self.next_step)
        self.buttons = {choice: KeyButton(TITLES[choice], partial(self.vote, choice), KEYS[choice]) for choice in KEYS}
        self.hint, self.status = Line(look="hint"), Line(look="muted")
        self.status.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.status.setAccessibleName("Status")
        below = row(spacing=16)
        below.addWidget(self.hint, 1)
        below.addWidget(self.status)
        bar = column(row(None, *self.buttons.values(), None), walled(below), margins=(14, 8, 14, 6), spacing=5)
        middle = column(self.header, self.pages, margins=(14, 8, 2, 6), spacing=2)
        self.setLayout(column(middle, frame(bar, "labelBar"), spacing=0))
        self._prepare_soon = after_paint(self, self._prepare)
        self.sides.followed.connect(lambda link: self.toggle_cover() if link == REVEAL else None)
        self.walk.moved.connect(self.show_pair)
        self.walk.stocked.connect(self._prepare_soon)
        workspace.said.connect(self.status.setText)
        workspace.rescoped.connect(self._rescoped)
        workspace.changed.connect(lambda pk: self._rescoped() if pk is None else None)
        workspace.link_changed.connect(lambda: None if self.walk.shown else self.show_pair())
        workspace.saved.connect(partial(self._settled, "after"))
        workspace.not_saved.connect(lambda saving, _: self._settled("before", saving))
        workspace.reverted.connect(self._reverted)

    def activate(self) -> None:
        self.active, self._in_hand = True, None
        self._rescoped()
        self.focus_work()

    def deactivate(self) -> None:
        self.active = False
        self.walk.stop()

    def catch_up(self) -> None:
        """Others' labels and votes change nothing here, but their imports may."""
        if self._datasets != self.workspace.overview.datasets:
            self._datasets = self.workspace.overview.datasets
            self.walk.search(quietly=True)

    def _rescoped(self) -> None:
        if self.active:
            self._datasets = self.workspace.overview.datasets
            self.walk.search()

    def focus_work(self) -> None:
        (self.sides.left if self.pages.currentWidget() is self.sides else self).setFocus()

    @property
    def covered(self) -> bool:
        return self.carer.care.cover and not self._revealed

    @property
    def shown(self) -> OpenPair | None:
        return None if self.pause else self.walk.shown

    def toggle_cover(self) -> None:
        self._revealed = not self._revealed
        self.show_pair()

    def step(self, by: int) -> None:
        if not (self.pause or self.walk.loading):
            self.walk.go(self.walk.at + by)

    def go_on(self) -> None:
        self.pause = None
        self.show_pair()
        self.mode_changed.emit()

    def vote(self, choice: Choice) -> None:
        """Nobody votes on responses that they cannot see."""
        workspace, shown = self.workspace, self.shown
        if shown is None or self.covered:
            return
        seconds, before = round(time.monotonic() - self._shown_at, 3), self.walk.choice(shown)
        if choice != before:
            answer = voting.voting_on(shown, workspace.name, choice, seconds)
            what, work = f"the vote “{TITLES[choice]}”", partial(voting.save, workspace.project, answer)
            self.walk.mark(shown, choice)
            workspace.save(Saving(KIND, what, work, None, {"before": before, "after": choice}, answer, subject=shown))
        self.pause = self.carer.count(seconds)
        self.walk.advance()
        if self.pause:
            self.mode_changed.emit()

    def _settled(self, which: str, saving: Saving) -> None:
        """The pair in hand stays: jumping back would put the next key on the wrong pair."""
        newer = any(other.subject == saving.subject for other in self.workspace.under_way)
        if (
            isinstance(shown := saving.subject, OpenPair)
            and not newer
            and self.walk.choice(shown) != saving.typed[which]
        ):
            self.walk.mark(shown, saving.typed[which])
            self.show_pair()

    def _reverted(self, saving: Saving, redo: bool) -> None:
        if isinstance(saving.subject, OpenPair):
            self.walk.mark(saving.subject, saving.typed["after" if redo else "before"])
            self.walk.return_to(saving.subject)
            self.go_on()

    def _prepare(self) -> None:
        if self.active and self.shown and (following := self.walk.following):
            self.sides.prepare(following, covered=self.carer.care.cover)

    def show_pair(self) -> None:
        if not self.active:
            return
        walk, shown = self.walk, self.shown
        if shown != self._in_hand:
            self._in_hand, self._revealed, self._shown_at = shown, False, time.monotonic()
        if self.pages.currentWidget() is not (page := self.sides if shown else self.next_step):
            focused = self.window().focusWidget()  # It may be the filter, which must keep its typing.
            self.pages.setCurrentWidget(page)
            if focused is None or focused is self or self.isAncestorOf(focused):
                self.focus_work()
        mine = shown and walk.choice(shown)
        for choice, button in self.buttons.items():
            button.setEnabled(shown is not None and not self.covered)
            button.setChecked(choice == mine)
        for button in self._steps:
            button.setVisible(shown is not None)
        done = f"{walk.voted:,} of {counted(walk.deck.total, 'pair')} voted on" * bool(
            walk.deck.total and not walk.loading
        )
        if shown is None:
            title, message, steps = self._ending()
            self.next_step.say(title, message, *steps)
            self.header.say("Vote", "", done)
            self.hint.setText("")
            return
        categories = {case.category for case in shown.cases}
        facts = [titled(categories.pop()) if len(categories) == 1 else "", "names hidden, sides drawn at random"]
        self.header.say(f"Pair {walk.at + 1:,}", " · ".join(filter(None, facts)), done)
        self._steps[1].set_title("Next" if mine else "Skip")
        self.sides.show_pair(shown, covered=self.covered)
        asked = f"Your vote: {TITLES[mine]}. Another key replaces it." if mine else "Which response is better?"
        self.hint.setText("Press R to reveal the responses." if self.covered else asked)
        self._prepare_soon()

    def _action(self, title: str, id: str) -> Step:
        return title, lambda: self.command.emit(id)

    def _ending(self) -> Ending:
        walk, workspace = self.walk, self.workspace
        clear = [self._action("Clear the filter", "filter.clear")] * bool(workspace.filter)
        if pause := self.pause:
            stop = [self._action("Close the project", "file.close")] * pause.may_stop
            return pause.title, f"{pause.message} Press Enter to go on.", [*stop, ("Go on", self.go_on)]
        if not workspace.online and (walk.loading or not walk.ended):
            return "Waiting for the server", "The next pair will appear when it is back.", []
        if walk.refusal and not walk.loading:
            return "The pairs cannot be shown", str(walk.refusal), [("Try again", walk.search), *clear]
        if walk.loading or not walk.ended:
            return "Finding pairs…", "", []
        if not walk.deck.total:
            spared = " The cases that you opted out of are left out." * self.carer.care.opts_out
            if workspace.filter:
                return "No pair matches", f"Both responses of a pair must match {workspace.filter}.{spared}", clear
            return "There is nothing to vote on", _NO_PAIRS + spared, [self._action("Import results…", "file.import")]
        onward = [self._action("See the rankings", "view.rankings")] * (not workspace.blind) + clear
        if left := walk.deck.total - walk.voted:
            message = f"You voted on {walk.voted:,} of {counted(walk.deck.total, 'pair')}, and skipped {left:,}."
            return "End of the pairs", message, [("Go back to the skipped", walk.to_skipped), *onward]
        return "Every pair has your vote", f"You voted on {counted(walk.voted, 'pair')}. Press K to look back.", onward
