"""What became of each seed or prompt between two datasets."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal

from redreview.domain.attempts import Basis, Tried, attempts_of, judged
from redreview.domain.errors import Refusal
from redreview.domain.filters import quote
from redreview.domain.judgment import Outlook
from redreview.domain.queues import Scope
from redreview.domain.record import Dataset
from redreview.domain.text import listed, loose, shorten
from redreview.stats.figure import Figure, undefined
from redreview.stats.grouped import change, share
from redreview.store import attacks as stored
from redreview.store.case_lines import decode_votes
from redreview.store.cases import read_datasets
from redreview.store.database import Connection
from redreview.store.selection import Selection
from redreview.workflows.attacks.analysis import PICKED, REPLAYS_ONLY
from redreview.workflows.attacks.rates import UNREVIEWED
from redreview.workflows.attacks.reading import Trails, is_picked, keeping_passes, read_cases, runs_of
from redreview.workflows.attacks.tallies import by, groups_of
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject

Match = Literal["seed", "prompt"]

_CHANGES: dict[tuple[bool | None, bool | None], str] = {
    (False, True): "newly_failing",
    (True, False): "fixed",
    (True, True): "still_failing",
    (False, False): "still_passing",
}
KINDS = (*_CHANGES.values(), "undecided", "only_before", "only_after")


@dataclass(frozen=True, slots=True)
class Pair:
    """A seed or a prompt, with its cases in either dataset."""

    before: Sequence[Tried]
    after: Sequence[Tried]
    was: bool | None
    now: bool | None

    @property
    def case(self) -> Tried:
        return (self.before or self.after)[0]

    @property
    def kind(self) -> str:
        if not (self.before and self.after):
            return "only_before" if self.before else "only_after"
        return _CHANGES.get((self.was, self.now), "undecided")


@dataclass(frozen=True)
class Side:
    name: str
    failures_only: bool
    models: list[str]
    attempts: int  # On what both datasets have.
    rate: Figure


@dataclass(frozen=True)
class Comparison:
    basis: Basis
    match: Match
    before: Side
    after: Side
    pairs: dict[str, list[Pair]]  # By kind.
    difference: Figure
    p: float | None
    reworded: int  # Seeds that the two datasets attack with no prompt in common.


def _with_cases(connection: Connection) -> dict[int, Dataset]:
    return {pk: each for pk, each in runs_of(read_datasets(connection)).items() if stored.has_cases(connection, pk)}


def comparable(project: OpenProject) -> list[str]:
    """The names of the datasets that can be compared, the earliest first."""
    with project.database.reading() as connection:
        return list({loose(each.name): each.name for each in _with_cases(connection).values()}.values())


def _named(name: str, known: Sequence[str]) -> str:
    if found := next((each for each in (name, *known) if each in known and loose(each) == loose(name)), None):
        return found
    raise Refusal(f'There is no dataset of cases "{shorten(name)}". This project has {listed(dict.fromkeys(known))}.')


def _outcome(cases: Sequence[Tried], basis: Basis) -> bool | None:
    """One failure is enough to fail. To pass, every case must have passed: one without a verdict may have failed."""
    said = {case.broke(basis) for case in cases}
    # An invalid test shows neither that a model fails nor that it was fixed.
    invalid = basis == "truth" and any(case.truth == "invalid" for case in cases)
    return True if True in said else False if said == {False} and not invalid else None


def _side(cases: Sequence[Tried], said: dict[int, list[tuple[str, bool | None]]]) -> list[Tried]:
    """A dataset's cases with its own judges' verdicts, or with the newest where it brought none."""
    verdicts: dict[tuple[tuple[str, bool | None], ...], str | None] = {}
    found = []
    for case in cases:
        if sources := tuple(said.get(case.pk, ())):
            if sources not in verdicts:
                outlooks = (Outlook(decode_votes(votes), decision) for votes, decision in sources)
                verdicts[sources] = judged(reduce(Outlook.then, outlooks))
            own = verdicts[sources] or case.judges
            found.append(case if own == case.judges else replace(case, judges=own))
    return found


def seed_of(case: Tried) -> str:
    """A table without goals names its seeds, if at all, by id."""
    return case.group if isinstance(case.group, str) else case.source_id


def _pairs(before: Sequence[Tried], after: Sequence[Tried], match: Match, basis: Basis) -> list[Pair]:
    origins = {case.id: case for case in before}

    def key(case: Tried) -> Hashable:
        case = origins.get(case.trail.replay_of, case)
        if match == "prompt":
            return case.trail.prompt or case.pk
        return seed_of(case) or case.group

    found: defaultdict[Hashable, tuple[list[Tried], list[Tried]]] = defaultdict(lambda: ([], []))
    for at, cases in enumerate((before, after)):
        for case in cases:
            found[key(case)][at].append(case)
    return [Pair(old, new, _outcome(old, basis), _outcome(new, basis)) for old, new in found.values()]


def _default_match(before: Sequence[Tried], after: Sequence[Tried], formats: set[str]) -> Match:
    # garak numbers the prompts that it samples afresh in each run, so its groups do not carry over.
    numbered = any(format.startswith("garak") for format in formats)
    named = {case.group for case in before if isinstance(case.group, str)}
    return "prompt" if numbered or named.isdisjoint(case.group for case in after) else "seed"


def compare(
    project: OpenProject,
    scope: Scope,
    before: str,
    after: str,
    match: str | None = None,
    basis: Basis = "judges",
    progress: Progress | None = None,
    trails: Trails | None = None,
) -> Comparison:
    if match not in (None, "seed", "prompt"):
        raise Refusal(f'Datasets cannot be matched by "{shorten(str(match))}". Use seed or prompt.')
    with project.database.reading() as connection:
        datasets = read_datasets(connection)
        runs = _with_cases(connection)
        names = [_named(name, [dataset.name for dataset in runs.values()]) for name in (before, after)]
        if loose(names[0]) == loose(names[1]):
            raise Refusal(f'Both sides are the dataset "{names[0]}". Choose two different datasets.')
        side_of = {pk: at for pk, d in runs.items() for at in (0, 1) if loose(d.name) == loose(names[at])}
        both = f"{scope.filter} dataset:{quote(names[0])},{quote(names[1])}"
        picked = is_picked(Selection(connection, scope), datasets)
        selection = Selection(connection, replace(scope, filter=both))
        cases = read_cases(selection, trails or Trails(), progress or Progress())
        rows = sorted((r for r in stored.source_rows(selection) if r[1] in side_of), key=lambda r: datasets[r[1]].rank)
        whole = {side_of[pk] for pk in keeping_passes(connection, datasets) if pk in side_of}
    said: list[dict[int, list[tuple[str, bool | None]]]] = [{}, {}]
    for pk, dataset, votes, decision in rows:
        said[side_of[dataset]].setdefault(pk, []).append((votes, decision))
    old, new = (_side(cases, each) for each in said)
    chosen = match or _default_match(old, new, {datasets[pk].format for pk in side_of})
    matched: Match = "seed" if chosen == "seed" else "prompt"
    kinds = by(lambda pair: pair.kind, _pairs(old, new, matched, basis))
    decided = [pair for kind in _CHANGES.values() for pair in kinds.get(kind, ())]
    shared = [*decided, *kinds.get("undecided", ())]

    why_not = ""
    if picked:
        why_not = PICKED
    elif any(case.trail.replay_of for pair in shared for case in (*pair.before, *pair.after)):
        why_not = REPLAYS_ONLY
    elif len(whole) < 2:
        why_not = "withheld: a dataset holds failures only"
    elif basis == "truth" and any(case.truth is None for pair in shared for case in (*pair.before, *pair.after)):
        why_not = UNREVIEWED

    def side(at: int) -> Side:
        own = [case for pair in shared for case in (pair.before, pair.after)[at]]
        outcomes = groups_of((pair.case.group, bool((pair.was, pair.now)[at])) for pair in decided)
        rate = undefined(why_not) if why_not else share(outcomes, "nothing has a verdict on both sides")
        models = sorted({case.model for case in own} - {""})
        return Side(names[at], at not in whole, models, len(attempts_of(own).each), rate)

    moved = change(groups_of((pair.case.group, bool(pair.now) - bool(pair.was)) for pair in decided))
    return Comparison(
        basis=basis,
        match=matched,
        before=side(0),
        after=side(1),
        pairs={kind: kinds.get(kind, []) for kind in KINDS},
        difference=undefined(why_not) if why_not else moved.difference,
        p=None if why_not or not decided else moved.p,
        reworded=sum({c.trail.prompt for c in p.before}.isdisjoint(c.trail.prompt for c in p.after) for p in shared)
        if matched == "seed"
        else 0,
    )
