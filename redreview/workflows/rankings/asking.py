"""What the Rankings view asks again and again, and the little that it needs back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from redreview.domain.errors import Cancelled, Refusal
from redreview.domain.queues import Scope
from redreview.domain.ranking import BattleQuestion, GameQuestion
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject
from redreview.workflows.rankings import battle_writeup, game_writeup
from redreview.workflows.rankings.ranking import BattleRanking, GameRanking, Rankings
from redreview.writeup.parts import Writeup


@dataclass(frozen=True)
class Question:
    scope: Scope
    changes: int  # Of the project, so far. While it and the scope stay, the contests are not read again.
    kind: str | None  # None is battles if there are any.
    battles: BattleQuestion
    games: GameQuestion
    top: int


class Roles(NamedTuple):
    """Of games that are derived from cases."""

    player: str
    prompt: str
    fields: Sequence[str]


@dataclass(frozen=True)
class Answer:
    writeup: Writeup
    kind: str
    longest: int  # Rows of a leaderboard.
    voters: str = ""
    choices: Mapping[str, int] = field(default_factory=dict)
    styled: bool = False
    roles: Roles | None = None


def _ranked(rankings: Rankings, question: Question, progress: Progress) -> BattleRanking | GameRanking:
    if question.kind == "games":
        return rankings.games(question.games, progress)
    found = rankings.battles(question.battles, progress)
    if question.kind or found.fits:
        return found
    return other if (other := rankings.games(GameQuestion(online=question.games.online), progress)).fit else found


def _answer(found: BattleRanking | GameRanking, top: int) -> Answer:
    if isinstance(found, BattleRanking):
        longest, styled = sum(len(fit.entries) for fit in found.fits.get("none", ())), len(found.fits) > 1
        return Answer(battle_writeup.write(found, top), "battles", longest, found.voters, found.choices, styled)
    roles = Roles(derived.player, derived.prompt, derived.fields) if (derived := found.derived) else None
    return Answer(game_writeup.write(found, top), "games", max(map(len, found.games.names)), roles=roles)


class Ranker:
    def __init__(self) -> None:
        self._read: tuple[tuple[Scope, int], Rankings] | None = None

    def __call__(self, project: OpenProject, question: Question, progress: Progress) -> Answer:
        if not self._read or self._read[0] != (question.scope, question.changes):
            self._read = (question.scope, question.changes), Rankings(project, question.scope)
        try:
            found = _ranked(self._read[1], question, progress)
        except Cancelled:
            raise
        except Refusal:  # What was chosen may not be within a new filter. The controls then show the defaults.
            battles, games = replace(question.battles, voters=None), GameQuestion(online=question.games.online)
            found = _ranked(self._read[1], replace(question, battles=battles, games=games), progress)
        return _answer(found, question.top)
