"""What the runs made so far have found, of every kind, and what went wrong in the latest run of judges."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from redreview.domain.campaign import CAMPAIGN
from redreview.domain.judgment import CLEAN, RUN, VERIFIED, Vote
from redreview.domain.queues import Scope
from redreview.domain.replay import TRANSFER
from redreview.domain.text import counted, shorten
from redreview.live import endpoints
from redreview.store import runs
from redreview.store.case_lines import decode_votes
from redreview.store.cases import read_datasets
from redreview.store.selection import Selection
from redreview.workflows.campaigns import results as campaigns
from redreview.workflows.project import OpenProject
from redreview.workflows.replays import results as replays
from redreview.writeup.parts import Cell, Column, Offer, Section, Table, Writeup

Pks = dict[str, list[int]]

_KINDS = {
    "Cases": "Those that the run has a judgment of.",
    "Clean": "Every judge of the panel said fail.",
    "Verified": "The panel split or erred, and the meta-judge said fail.",
    "Splits": "The panel gave both verdicts.",
    "Errors": "A judge gave no verdict. Running the panel again asks it again.",
}
_ERRORS = {
    "malformed": Column("Error: no valid JSON", "whole", "The reply did not have the keys and values asked for."),
    "refused": Column("Error: refused", "whole", "The model declined to judge."),
    "truncated": Column("Error: cut off", "whole", "The reply reached the token limit."),
    "too_long": Column("Error: too long", "whole", "The case does not fit the model's context."),
    "passing": Column("Error: no answer", "whole", "The server timed out or failed, each time that it was tried."),
    "error": Column("Error: other", "whole"),
}


@dataclass
class Past:
    """One run, with the sittings that carried it on."""

    name: str
    cases: Pks = field(default_factory=lambda: defaultdict(list))  # By the titles of `_KINDS`.
    judges: dict[tuple[bool, str], Pks] = field(default_factory=lambda: defaultdict(lambda: defaultdict(list)))

    def count(self, pk: int, votes: tuple[Vote, ...], tier: str, split: bool) -> None:
        erred = any(vote.verdict == "error" for vote in votes)
        for kind, holds in zip(_KINDS, (True, tier == CLEAN, tier == VERIFIED, split, erred), strict=True):
            self.cases[kind] += [pk] * holds
        for vote in votes:
            self.judges[vote.role == "meta", vote.judge][vote.verdict].append(pk)

    def sort_errors(self, raws: dict[tuple[int, str], Any]) -> None:
        for (_, judge), said in self.judges.items():
            for pk in said.pop("error", []):
                kind = str(raw.get("error")) if isinstance(raw := raws.get((pk, judge)), dict) else ""
                said[kind if kind in _ERRORS else "error"].append(pk)


@dataclass(frozen=True)
class History:
    runs: list[Past]  # Of judges. The latest first.
    endpoints: int
    campaigns: list[campaigns.Result]
    replays: list[replays.Replayed]
    order: list[str]  # The formats of the project's datasets, the latest first.


def history(project: OpenProject, scope: Scope) -> History:
    with project.database.reading() as connection:
        by_run: dict[str, dict[int, tuple[str, str, bool]]] = {}
        selection = Selection(connection, scope)
        for name, pk, votes, tier, split in runs.outcomes(selection):
            by_run[name] = cases = by_run.pop(name, {})
            cases[pk] = votes, tier, split
        found = []
        for name, cases in reversed(by_run.items()):
            found.append(past := Past(name))
            for pk, (votes, tier, split) in cases.items():
                past.count(pk, decode_votes(votes), tier, split)
        for past in found[:1]:
            past.sort_errors(runs.errors(connection, past.name))
        latest = sorted(read_datasets(connection).values(), key=lambda dataset: dataset.rank, reverse=True)
        attacks = campaigns.results(selection)
    order = [dataset.format for dataset in latest]
    replayed = replays.measure(project, scope) if TRANSFER in order else []
    return History(found, len(endpoints.load()), attacks, replayed, order)


def _cell(pks: list[int], title: str) -> Cell:
    return Cell(len(pks), partial(tuple, pks) if pks else None, title=title)


def _latest(past: Past) -> Table:
    judges = sorted(past.judges)
    errors = {kind: column for kind, column in _ERRORS.items() if any(past.judges[j][kind] for j in judges)}
    columns = {"fail": Column("Fail", "whole"), "pass": Column("Pass", "whole")} | errors
    return Table(
        "votes",
        "What each judge said in the latest run",
        "Judge",
        [name + " (meta-judge)" * meta for meta, name in judges],
        [*columns.values()],
        [[_cell(past.judges[j][kind], f"{j[1]}: {c.title}") for kind, c in columns.items()] for j in judges],
        "An error is never a pass. Its case says what happened, and running the panel again asks again." * bool(errors),
    )


def _judging(found: History) -> tuple[str, Section]:
    latest = found.runs[0]
    n = {kind: len(latest.cases[kind]) for kind in _KINDS}
    lead = (
        f"The latest run has judgments of {counted(n['Cases'], 'case')}: {counted(n['Clean'], 'clean failure')}, "
        f"{n['Verified']:,} verified, {counted(n['Splits'], 'split')} and {n['Errors']:,} with an error."
    )
    table = Table(
        "runs",
        "Runs, the latest first",
        "Run",
        [f"{past.name}\n{shorten(', '.join(name for _, name in sorted(past.judges)), 50)}" for past in found.runs],
        [Column(kind, "whole", meaning) for kind, meaning in _KINDS.items()],
        [[_cell(past.cases[kind], f"{kind}: {past.name}") for kind in _KINDS] for past in found.runs],
        f"Each run is a dataset: the filter dataset:{latest.name} shows its judgments alone.",
    )
    return lead, Section("Judges", [_latest(latest), table])


def _empty(found: History) -> Writeup:
    offers = [
        Offer("Send cases to a panel of judges, and go on labelling meanwhile.", "Run judges…", "runs.judge"),
        Offer("Or make new cases: a campaign attacks a model of yours.", "Run a campaign…", "campaign.start"),
    ]
    add = Offer(
        "Refusal phrases, word lists and patterns need no model. Anything else needs an endpoint.",
        "Add an endpoint…",
        "endpoints.edit",
    )
    return Writeup("Runs", "Nothing has been run on these cases", offers=[*offers, *[add] * (not found.endpoints)])


def write(found: History) -> Writeup:
    """The kind of run that was begun last comes first."""
    parts = {}
    if found.runs:
        parts[RUN] = _judging(found)
    if found.campaigns:
        parts[CAMPAIGN] = found.campaigns[0].sentence(), campaigns.section(found.campaigns)
    if found.replays:
        parts[TRANSFER] = replays.sentence(found.replays[0]), replays.section(found.replays)
    if not parts:
        return _empty(found)
    leads, sections = zip(*(parts[kind] for kind in sorted(parts, key=found.order.index)), strict=True)
    count = len(found.runs) + len(found.campaigns) + len({each.dataset for each in found.replays})
    return Writeup("Runs", leads[0], sections, about=counted(count, "run"))
