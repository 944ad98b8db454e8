"""The Rankings view."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from redreview.domain.invisible import marked
from redreview.domain.ranking import CONTROL_TITLES, NOTHING, SHOWN, SOURCES, VOTERS, BattleQuestion, GameQuestion
from redreview.domain.text import shorten
from redreview.gui.layouts import frame, row
from redreview.gui.widgets import KeyButton, Text, check_box, choice, tooltip
from redreview.gui.workspace import Workspace
from redreview.gui.writeup.view import WriteupView
from redreview.workflows.aside import VERY_LARGE
from redreview.workflows.rankings.asking import Answer, Question, Ranker
from redreview.workflows.rankings.case_games import title_of
from redreview.writeup.parts import Writeup


def _offer(box: QComboBox, titles: Mapping[str, str], chosen: str) -> None:
    if [(box.itemData(at), box.itemText(at)) for at in range(box.count())] != [*titles.items()]:
        box.clear()
        for value, title in titles.items():
            box.addItem(marked(title), value)
    box.setCurrentIndex(box.findData(chosen))


class RankingsView(WriteupView[Answer]):
    def __init__(self, workspace: Workspace) -> None:
        self._kind: str | None = None  # Until the user chooses: battles if there are any.
        self._chosen: dict[str, str] = {}  # What the user has picked, as against what the defaults came to.
        self._changes = 0
        self.kinds = {kind: KeyButton(kind.title(), partial(self.choose, kind)) for kind in ("battles", "games")}
        self.voters = self._choice("voters", "Whose battles", {})
        self.control = self._choice("style", "Control for", CONTROL_TITLES, "both")
        self.source = self._choice("source", "Which games", SOURCES)
        self.player = self._choice("player", "What stands for the player", {})
        self.prompt = self._choice("prompt", "What stands for the prompt", {})
        self.top = self._choice("top", "Rows to show", {str(n): f"Top {n}" for n in (SHOWN, 100, 300)}, str(SHOWN))
        self.reweight, self.online = check_box("Reweight pairs"), check_box("Online")
        self.reweight.setToolTip(tooltip("Give each pair of models an equal say, however often it met."))
        self.online.setToolTip(tooltip("Update after each game in turn, and show the ratings over time."))
        self._roles = frame(row(Text("Player"), self.player, Text("Prompt"), self.prompt))
        self._of_battles = frame(row(Text("Voters"), self.voters, Text("Control for"), self.control, self.reweight))
        self._of_games = frame(row(self.source, self._roles, self.online))
        kinds = row(*self.kinds.values(), margins=(8, 0), spacing=4)
        super().__init__(workspace, "Rankings", self._of_battles, self._of_games, self.top, kinds)
        self._asker = self.asker(Ranker(), VERY_LARGE)
        for box in (self.reweight, self.online):
            box.toggled.connect(self._ask_again)
        for hidden in (self._of_battles, self._of_games, self.top):
            hidden.hide()

    def _choice(self, key: str, name: str, titles: Mapping[str, str], given: str | None = None) -> QComboBox:
        box = choice(name, titles, given, lambda: self._picked(key, box.currentData()))
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        box.setMaximumWidth(240)
        box.view().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        box.setToolTip(tooltip(name))
        return box

    def _picked(self, key: str, value: str) -> None:
        if key in ("player", "prompt"):  # Taking the other's field swaps the two.
            other = "prompt" if key == "player" else "player"
            if roles := self.result and self.result.roles:
                taken = NOTHING != value == getattr(roles, other)
                self._chosen[other] = getattr(roles, key if taken else other)
        elif key == "source":
            self._chosen = {name: kept for name, kept in self._chosen.items() if name not in ("player", "prompt")}
        self._chosen[key] = value
        self._ask_again()

    def choose(self, kind: str) -> None:
        if kind != self._kind:
            self.area.verticalScrollBar().setValue(0)
        self._kind = kind
        self._ask_again()

    def catch_up(self) -> None:
        self._changes += 1
        super().catch_up()

    def _ask_again(self) -> None:
        """Of the contests already read."""
        super().catch_up()

    def work(self) -> Callable[[], Answer]:
        chosen, progress = self._chosen.get, self.progress
        battles = BattleQuestion(self.control.currentData(), chosen("voters"), reweight=self.reweight.isChecked())
        games = GameQuestion(chosen("source"), chosen("player"), chosen("prompt"), online=self.online.isChecked())
        top = int(self.top.currentData())
        question = Question(self.workspace.scope(), self._changes, self._kind, battles, games, top)
        self.workspace.working.emit("Ranking", progress)

        def run() -> Answer:
            try:
                return self._asker.ask(question, progress)
            finally:
                progress.finish()

        return run

    def write(self, result: Answer) -> Writeup:
        return result.writeup

    def arrived(self, result: Answer) -> None:
        kind, roles = result.kind, result.roles
        if kind == "battles":
            titles = {who: f"{VOTERS.get(who) or shorten(who, 30)} ({n:,})" for who, n in result.choices.items()}
            _offer(self.voters, titles, result.voters)
            self.control.setEnabled(result.styled)
        else:
            _offer(self.source, SOURCES, "cases" if roles else "imported")
            self._roles.setVisible(bool(roles and roles.fields))
        if roles:
            fields = {field: shorten(title_of(field), 24) for field in (*roles.fields, NOTHING)}
            _offer(self.player, fields, roles.player)
            _offer(self.prompt, fields, roles.prompt)
        self._kind = self._kind or (kind if result.longest else None)
        self._of_battles.setVisible(bool(result.choices))
        self._of_games.setVisible(kind == "games")
        self.top.setVisible(result.longest > SHOWN)
        for name, button in self.kinds.items():
            button.setChecked(name == kind)
