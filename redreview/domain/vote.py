"""Side-by-side votes: append-only rows, each naming the rows that it replaces."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from redreview.domain.contest import Battle, Counts, Winner, mirrored
from redreview.domain.frozen import frozen
from redreview.domain.label import Labeler

Choice = Literal["left", "right", "tie", "both_bad"]

TITLES: dict[Choice, str] = {"left": "Left is better", "right": "Right is better", "tie": "Tie", "both_bad": "Both bad"}
WINNERS: dict[Choice, Winner] = {"left": "a", "right": "b", "tie": "tie", "both_bad": "both_bad"}
CHOICES: dict[Winner, Choice] = {winner: choice for choice, winner in WINNERS.items()}


class Side(NamedTuple):
    """One model's response. A pairwise judge's case holds two, so the case alone would not say which."""

    case: int
    model: str


class Pair(NamedTuple):
    left: Side
    right: Side

    @property
    def key(self) -> "Pair":
        """The same whichever side each is on."""
        return self if self.left <= self.right else Pair(self.right, self.left)

    def seen_as(self, other: "Pair", winner: Winner) -> Winner:
        """A result on this pair, for the same two responses on the sides that `other` has them."""
        return winner if other == self else mirrored(winner)


@dataclass(frozen=True, kw_only=True)
class PairVote:
    id: str
    labeler: Labeler
    left_model: str
    right_model: str
    choice: Choice | None  # None takes a vote back.
    style: Counts  # Counted when the vote is cast, so that a ranking reads no text.
    created_at: str
    replaces: tuple[str, ...] = ()
    seconds: float | None = None
    blind: bool = False  # The names were hidden and the sides drawn at random, as in the window.


class Cast(NamedTuple):
    """A vote with its cases in this project."""

    pair: Pair
    vote: PairVote

    def winner(self, shown: Pair) -> Winner | None:
        return self.vote.choice and self.pair.seen_as(shown, WINNERS[self.vote.choice])

    def battle(self) -> Battle:
        vote = self.vote
        by_judge = vote.labeler.kind == "model"
        winner = WINNERS[vote.choice or "tie"]
        return Battle(vote.left_model, vote.right_model, winner, vote.labeler.name, by_judge, vote.style, counted=True)


@frozen
class NamedVote:
    """A vote as it travels between projects: its cases go by their ids."""

    cases: tuple[str, ...]  # Left and right.
    vote: PairVote
    in_force: bool = True  # Only an export says, and it follows from the other rows.


def heads(rows: Sequence[Cast]) -> list[Cast]:
    """The rows that nothing replaces; one person's next row on a pair must name all of theirs."""
    replaced = {id for row in rows for id in row.vote.replaces}
    return [row for row in rows if row.vote.id not in replaced]


def in_force(rows: Iterable[Cast]) -> Iterator[Cast | None]:
    """Each person's vote on each pair. None stands for a conflict: copies of a project in which they voted apart."""
    by_pair: dict[tuple[str, Pair], list[Cast]] = {}
    for row in heads(list(rows)):
        if row.vote.choice:
            by_pair.setdefault((row.vote.labeler.id, row.pair.key), []).append(row)
    for (_, pair), own in by_pair.items():
        agree = len({row.winner(pair) for row in own}) == 1
        yield min(own, key=lambda row: (row.vote.created_at, row.vote.id)) if agree else None
