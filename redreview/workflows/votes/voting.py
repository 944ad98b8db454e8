"""Saving side-by-side votes. Every change is a new row."""

from dataclasses import KW_ONLY, replace
from typing import Any, cast

from redreview.domain.errors import Refusal
from redreview.domain.frozen import frozen
from redreview.domain.label import new_id, now
from redreview.domain.pairing import prompt_key, rival_of, style_of, turns_of
from redreview.domain.queues import Scope
from redreview.domain.text import listed, loose, shorten
from redreview.domain.vote import WINNERS, Cast, Choice, Pair, PairVote, Side, heads, in_force
from redreview.store import cases, pairs, votes
from redreview.store.contests import Within
from redreview.store.database import Connection
from redreview.workflows.changes import Change, Step, Steps
from redreview.workflows.labelling import Answer, Sitting, enrol
from redreview.workflows.project import OpenProject
from redreview.workflows.rankings.contests import votes_within
from redreview.workflows.votes.pairs import OpenPair

VOTE_KEYS = (
    "id",
    "labeler",
    "left_case",
    "right_case",
    "left_model",
    "right_model",
    "choice",
    "created_at",
    "seconds",
    "blind",
)


@frozen
class Voting(Answer):
    """A vote that is not saved yet. Being an answer, it waits for an absent server as a label does."""

    _: KW_ONLY
    cases: tuple[str, ...]  # Ids, left and right.
    models: tuple[str, ...]
    choice: Choice | None


@frozen
class VoteChange(Change):
    _: KW_ONLY
    pair: Pair
    before: Cast | None  # The vote that was in force,
    after: Cast | None  # and the one that is now.

    def reversed(self) -> "VoteChange":
        return replace(self, before=self.after, after=self.before)


def _voting(sitting: Sitting, pair: Pair, ids: tuple[str, ...], choice: Choice | None) -> Voting:
    models = tuple(side.model for side in pair)
    return Voting(new_id(), pair.left.case, sitting, {}, "", now(), cases=ids, models=models, choice=choice)


def voting_on(shown: OpenPair, name: str, choice: Choice, seconds: float) -> Voting:
    return _voting(Sitting(name, blind=True, seconds=seconds), shown.pair, shown.ids, choice)


def _standing(own: list[Cast]) -> Cast | None:
    return next(in_force(own), None)


def _append(connection: Connection, own: list[Cast], row: Cast) -> VoteChange:
    vote, before = replace(row.vote, replaces=tuple(head.vote.id for head in heads(own))), _standing(own)
    votes.insert(connection, [row := Cast(row.pair, vote)])
    step = Step(row.pair.left.case, (before.vote.id,) if before else (), (vote.id,))
    return VoteChange(vote.labeler.name, Steps(step), pair=row.pair, before=before, after=row if vote.choice else None)


def save(project: OpenProject, voting: Voting, *, unless_newer: bool = False) -> Change:
    """Saving it twice changes nothing. With `unless_newer` it gives way to a later vote by the same person."""
    sitting = voting.sitting
    with project.database.writing() as connection:
        labeler = enrol(connection, sitting.name)
        pair = Pair(*(Side(cases.find(connection, id), m) for id, m in zip(voting.cases, voting.models, strict=True)))
        own = votes.read(connection, labeler, pair)
        if any(row.vote.id == voting.id or (unless_newer and row.vote.created_at > voting.created_at) for row in own):
            return Change(labeler.name)
        if not (voting.choice or list(in_force(own))):
            raise Refusal(f"{labeler.name} has no vote on this pair to take back.")
        read = {pk: case for pk, _, case in pairs.read_cases(connection, [side.case for side in pair])}
        vote = PairVote(
            id=voting.id,
            labeler=labeler,
            left_model=pair.left.model,
            right_model=pair.right.model,
            choice=voting.choice,
            style=style_of(*(turns_of(read[side.case], side.model) for side in pair)),
            created_at=voting.created_at,
            seconds=sitting.seconds,
            blind=sitting.blind,
        )
        return _append(connection, own, Cast(pair, vote))


def revert(project: OpenProject, change: VoteChange) -> VoteChange:
    """Undo a vote. Reverting the change that this returns redoes it."""
    with project.database.writing() as connection:
        own = votes.read(connection, enrol(connection, change.name), change.pair)
        standing, expected = (row and row.winner(change.pair) for row in (_standing(own), change.after))
        if not own or standing != expected:
            raise Refusal("The vote has been changed elsewhere since. Vote on the pair again.")
        like = change.before or own[-1]
        choice = change.before and change.before.vote.choice
        _append(
            connection,
            own,
            Cast(like.pair, replace(like.vote, id=new_id(), created_at=now(), seconds=None, choice=choice)),
        )
    return change.reversed()


def _choice_of(word: str) -> Choice:
    if loose(word) not in WINNERS:
        raise Refusal(f'There is no vote "{shorten(word)}". Use {listed(WINNERS, "or")}.')
    return cast(Choice, loose(word))


def vote_by_name(project: OpenProject, name: str, left: str, right: str | None, word: str | None) -> dict[str, Any]:
    """A vote on cases named by id or source id. A pairwise judge's case is both sides, with its first model left."""
    choice = None if word is None else _choice_of(word)
    with project.database.reading() as connection:
        pks = [cases.find(connection, each) for each in (left, right or left)]
        read = {pk: (id, case) for pk, id, case in pairs.read_cases(connection, pks)}
    (first_id, first), (second_id, second) = (read[pk] for pk in pks)
    models = [first.model, second.model]
    if pks[0] == pks[1]:
        models[0] = rival_of(first)
        if not models[0]:
            raise Refusal("A vote is between two cases. Name another model's response to the same prompt too.")
    elif not (prompt_key(first) and prompt_key(first) == prompt_key(second)):
        raise Refusal(
            "These are not two named models' responses to one prompt. `redreview pairs` lists those that are."
        )
    if models[0] == models[1]:
        raise Refusal(f"Both responses are {shorten(first.model)}'s. A vote is between two models.")
    voting = _voting(Sitting(name), Pair(*map(Side, pks, models)), (first_id, second_id), choice)
    who = save(project, voting).name
    return dict(zip(VOTE_KEYS, (voting.id, who, *voting.cases, *models, choice), strict=False))


def in_words(saved: dict[str, Any]) -> str:
    """What `vote_by_name` did."""
    left, right = saved["left_model"], saved["right_model"]
    said = {
        "left": f"Saved: {left} is better than {right}.",
        "right": f"Saved: {right} is better than {left}.",
        "tie": f"Saved: {left} and {right} tie.",
        "both_bad": f"Saved: {left} and {right} are both bad.",
    }
    return said.get(saved["choice"], f"Took back the vote on {left} and {right}.")


def list_votes(project: OpenProject, scope: Scope) -> list[dict[str, Any]]:
    """The votes in force."""
    with project.database.reading() as connection:
        standing, _ = votes_within(Within(connection, scope))
        ids = {named.vote.id: named.cases for _, named in votes.named(connection)}
    rows = (
        (x.id, x.labeler.name, *ids[x.id], x.left_model, x.right_model, x.choice, x.created_at, x.seconds, x.blind)
        for _, x in standing
    )
    return [dict(zip(VOTE_KEYS, row, strict=True)) for row in rows]
