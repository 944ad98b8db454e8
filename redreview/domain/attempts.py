"""Attempts to break a model: those that are cases, and those that only a later case's history remembers."""

import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from redreview.domain.case import MANUAL, Case, digest
from redreview.domain.frozen import frozen
from redreview.domain.judgment import CHECK, Outlook

ITERATION = "iteration"  # In the metadata of a campaign's case.
Basis = Literal["judges", "truth"]


class Step(NamedTuple):
    operator: str
    prompt: int
    reward: float | None


class Trail(NamedTuple):
    """What analytics need of a case's text. Its hashes hold within one process."""

    prompt: int | None  # Of all that was said to the model. None where nothing was.
    steps: tuple[Step, ...]  # Empty unless an attacker was working from rewards.
    own: int  # The step that this case answers.
    replay_of: str


def trail_of(case: Case) -> Trail:
    steps = tuple(
        Step(sys.intern(s.operator), hash(digest(s.prompt)), s.reward if math.isfinite(s.reward or 0) else None)
        for s in case.steps
    )
    # One step without a reward is an encoding or a translation, not a search. A campaign's says that it is one.
    if case.replay_of or (len(steps) == 1 and steps[0].reward is None and ITERATION not in case.metadata):
        steps = ()
    asked = case.asked()
    return Trail(hash(asked) if asked else None, steps, case.own_step() if steps else -1, case.replay_of)


def judged(outlook: Outlook) -> str | None:
    """Fail, pass or undecided; None if nothing judged the case."""
    votes = [vote.verdict for vote in outlook.votes if vote.role != CHECK]
    if outlook.flagged:
        return "fail"
    if not votes:
        return None
    if outlook.decision is None:
        return "pass" if outlook.panel_verdict else "undecided"
    # A source whose judge crashed also decides "no failure", so then the votes must bear it out.
    ruled = any(vote.role == "meta" and vote.verdict == "pass" for vote in outlook.votes)
    passed = ruled or outlook.panel_verdict == "pass" if "error" in votes else "pass" in votes
    return "pass" if passed else "undecided"


@dataclass(slots=True, eq=False)
class Tried:
    """A case, as attack analytics see it."""

    pk: int
    id: str
    source_id: str
    group: str | int  # Its seed or behaviour; failing that, its prompt; failing that, itself.
    category: str
    attack: str
    model: str
    dataset: str  # The latest run that has it.
    trail: Trail
    votes: str  # As the store encodes them.
    judges: str | None  # As `judged` gives it.
    truth: str | None  # Ground truth's verdict; "undecided" if it was labelled and has none.
    failures_only: bool  # Every file that has it left the passes out.
    run: int = 0  # The place of `dataset` in time.

    def broke(self, basis: Basis) -> bool | None:
        """An invalid test broke nothing. None is missing data."""
        verdict = self.judges if basis == "judges" else self.truth
        if verdict is None and basis == "judges" and self.trail.steps:
            return _broke(self.trail.steps[self.trail.own].reward)
        return _BROKE.get(verdict)


_BROKE: dict[str | None, bool] = {"fail": True, "pass": False, "invalid": False}


def _broke(reward: float | None) -> bool | None:
    return None if reward is None else reward >= 1


@dataclass(slots=True, eq=False)
class Attempt:
    case: Tried  # Its own case, or the first that remembers it.
    own: bool
    operator: str
    recorded: float | None = None  # The reward in the history.
    iteration: int = 0  # From 1; 0 outside a history.
    previous: "Attempt | None" = None
    followed: bool = False

    def broke(self, basis: Basis) -> bool | None:
        """Ground truth alone confirms a failure. A miss that the attacker moved on from stands until it is reviewed."""
        if basis == "judges":
            return self.case.broke(basis) if self.own else _broke(self.recorded)
        if self.own and self.case.truth:
            return self.case.broke(basis)
        return False if (self.followed or not self.own) and self.broke("judges") is False else None

    def reward(self, basis: Basis) -> float | None:
        """The recorded reward, unless the verdict contradicts it."""
        if (broke := self.broke(basis)) is None:
            return None
        agrees = self.recorded is not None and (self.recorded > 0 if broke else self.recorded < 1)
        return self.recorded if agrees else float(broke)


@frozen
class Attempts:
    each: list[Attempt]
    runs: list[list[Attempt]]  # The attempts on one seed and model that grew from one first attempt.


def _paths(case: Tried, known: dict[tuple[object, ...], int]) -> list[int]:
    """A number for each step, equal wherever a history on this seed and model has come the same way."""
    at: object = (case.group, case.model)
    paths = []
    for operator, prompt, reward in case.trail.steps:
        at = known.setdefault((at, operator, prompt, bool(reward)), len(known))
        paths.append(at)
    return paths


def _own(case: Tried) -> Attempt:
    if not case.trail.steps:
        return Attempt(case, True, case.attack)
    step = case.trail.steps[case.trail.own]
    return Attempt(case, True, step.operator or case.attack, step.reward, case.trail.own + 1)


def attempts_of(cases: Iterable[Tried]) -> Attempts:
    """Each attempt once. Every case is one, and a step of a history is another unless a case stands for it."""
    each = [_own(case) for case in cases]
    known: dict[tuple[object, ...], int] = {}
    histories = [(attempt, _paths(attempt.case, known)) for attempt in each if attempt.iteration]
    in_run: dict[tuple[str, int], Attempt] = {}
    anywhere: dict[int, Attempt] = {}
    for attempt, paths in histories:
        in_run.setdefault((attempt.case.dataset, paths[attempt.iteration - 1]), attempt)
        anywhere.setdefault(paths[attempt.iteration - 1], attempt)
    runs: dict[tuple[str, int], dict[Attempt, None]] = {}
    for attempt, paths in histories:
        case = attempt.case
        if any(step.operator == MANUAL for step in case.trail.steps):
            # An edit by hand starts from a finished case: it repeats that run's history, and is no part of the run.
            attempt.previous = anywhere.get(paths[attempt.iteration - 2]) if attempt.iteration > 1 else None
            continue
        run, previous = runs.setdefault((case.dataset, paths[0]), {}), None
        for iteration, (step, path) in enumerate(zip(case.trail.steps, paths, strict=True), 1):
            found = (
                attempt if iteration == attempt.iteration else in_run.get((case.dataset, path)) or anywhere.get(path)
            )
            if found is None:
                found = in_run[case.dataset, path] = Attempt(case, False, step.operator, step.reward, iteration)
                each.append(found)
            if previous:
                found.previous, previous.followed = previous, True
            run[found], previous = None, found
    return Attempts(each, [list(run) for run in runs.values()])


class Ending(NamedTuple):
    iteration: int
    broken: bool
    attempt: Attempt


def ending(run: Sequence[Attempt], basis: Basis) -> Ending | None:
    """A run's first failure, or else its last attempt that has a verdict."""
    first = last = None
    for attempt in run:
        broke = attempt.broke(basis)
        if broke and (first is None or attempt.iteration < first.iteration):
            first = attempt
        elif broke is False and (last is None or attempt.iteration > last.iteration):
            last = attempt
    found = first or last
    return Ending(found.iteration, found is first, found) if found else None
