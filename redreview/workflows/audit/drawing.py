"""Drawing an audit or extending one, and what its labels should buy."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from redreview.domain.audit import DEFAULT_SIZE, MAX_SEED, MIN_SIZE, Audit, Stratum
from redreview.domain.errors import Refusal
from redreview.domain.label import new_id, now
from redreview.domain.queues import Queue, Scope, audit_queue
from redreview.domain.sorting import sorted_in_runs
from redreview.domain.text import checked_name, counted, one_line
from redreview.stats.stratified import Forecast, allocation, draw, forecast, stratify
from redreview.store import audits, labels, listing, queues
from redreview.store.case_lines import decode_votes
from redreview.store.database import Connection
from redreview.store.packed import PackedRows
from redreview.store.selection import Selection
from redreview.workflows.audit.audits import find_audit, hand_picked
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject
from redreview.workflows.queue_turns import turns_for

_LETTERS = {"fail": "F", "pass": "P"}
_PLACED = 2000  # Cases in a turn.


@dataclass(frozen=True)
class Population:
    """The cases that an audit speaks for. Forecasts for any size follow from it, without the project."""

    filter: str
    judges: tuple[str, ...]
    patterns: Mapping[str, int]
    flagged_only: bool
    drawn: Audit | None = None  # The audit to extend, whose strata stay as they are.

    @property
    def cases(self) -> int:
        return self.drawn.population if self.drawn else sum(self.patterns.values())

    @property
    def least(self) -> int:
        return min(self.drawn.size + 1 if self.drawn else MIN_SIZE, self.cases)

    def strata(self, size: int) -> tuple[Stratum, ...]:
        return self.drawn.strata if self.drawn else stratify(self.patterns, size)[0]

    def budget(self, size: int | None = None) -> "Budget":
        """By default, the usual size, or twice that of the audit to extend."""
        size = min((2 * self.drawn.size if self.drawn else DEFAULT_SIZE) if size is None else size, self.cases)
        if self.drawn and size <= self.drawn.size:
            more = (
                "It has them all." if self.drawn.size == self.cases else "Give a larger size, which counts those too."
            )
            raise Refusal(f"This audit has {counted(self.drawn.size, 'case')} already. {more}")
        if size < self.least:
            raise Refusal(f"An audit needs at least {counted(self.least, 'case')}, or its interval says too little.")
        return Budget(self, self.strata(size), forecast(self.strata(size), size))


@dataclass(frozen=True)
class Budget:
    population: Population
    strata: tuple[Stratum, ...]
    forecast: Forecast

    @property
    def size(self) -> int:
        return self.forecast.size

    def others(self) -> list[Forecast]:
        """This size among smaller and larger ones."""
        sizes = {min(round(self.size * times), self.population.cases) for times in (0.25, 0.5, 1, 2, 4)}
        return [self.population.budget(size).forecast for size in sorted(sizes) if size >= self.population.least]

    def to_json(self) -> dict[str, Any]:
        taken = zip(self.strata, allocation(self.strata, self.size), strict=True)
        return {
            "size": self.size,
            "population": self.population.cases,
            "where": self.population.filter,
            "judges": list(self.population.judges),
            "strata": [{"name": stratum.name, "cases": stratum.cases, "sampled": n} for stratum, n in taken],
            "expected_width": self.forecast.width,
            "widest_width": self.forecast.widest,
            "simple_random_width": self.forecast.simple,
            "flagged_only": self.population.flagged_only,
        }


def _survey(connection: Connection, filter: str) -> tuple[Population, PackedRows, dict[str, str]]:
    """Also the cases' rows, and the pattern that each row's votes make."""
    scope = Scope(filter=one_line(filter))
    if hand_picked(scope):
        raise Refusal(
            "This filter picks cases by hand or by their labels, so they speak for no population. "
            "Choose them by dataset, category, model or operator instead."
        )
    if not (rows := listing.case_rows(Selection(connection, scope))):
        cause = "No case matches the filter. Choose other cases" if scope.filter else "There are no cases. Import some"
        raise Refusal(f"{cause} to draw an audit from.")
    panels = {
        votes: {vote.judge: vote.verdict for vote in decode_votes(votes) if vote.role == "panel"}
        for votes in {*rows.column("votes")}
    }
    judges = tuple(sorted({judge for panel in panels.values() for judge in panel}))
    pattern = {
        votes: "".join(_LETTERS.get(panel.get(judge, ""), "-") for judge in judges) or "-"
        for votes, panel in panels.items()
    }
    patterns = Counter(pattern[votes] for votes in rows.column("votes"))
    return Population(scope.filter, judges, patterns, all(rows.column("flagged"))), rows, pattern


def survey(project: OpenProject, filter: str = "") -> Population:
    with project.database.reading() as connection:
        return _survey(connection, filter)[0]


def _name(connection: Connection, name: str) -> str:
    name = checked_name(name, "queue")
    if queues.name_taken(connection, name):
        raise Refusal(
            f'There is already a queue called "{name}". Choose another name, or if it is an audit extend it (--extend).'
        )
    return name


def _check_draw(project: OpenProject, name: str, seed: int) -> None:
    if not 0 <= seed <= MAX_SEED:
        raise Refusal(f"The seed must be a whole number from 0 to {MAX_SEED:,}.")
    with project.database.reading() as connection:
        _name(connection, name)


def draw_audit(
    project: OpenProject,
    name: str,
    size: int | None = None,
    seed: int = 0,
    filter: str = "",
    progress: Progress | None = None,
) -> tuple[Queue, Budget]:
    """The same cases, votes and seed give the same sample in any copy of the project."""
    _check_draw(project, name, seed)
    with turns_for(project.database, one_line(filter)) as (reading, writing, _):
        with reading() as connection:
            population, rows, pattern = _survey(connection, filter)
        budget = population.budget(size)
        strata, place = stratify(population.patterns, budget.size)
        members: list[list[int]] = [[] for _ in strata]
        for _id, pk, votes in sorted_in_runs((row.id, row.case_pk, row.votes) for row in rows):
            members[place[pattern[votes]]].append(pk)
        audit = Audit(budget.size, budget.size, seed, population.filter, population.judges, strata, now())
        queue = audit_queue(new_id(), checked_name(name, "queue"), audit)
        order = [pk for _, pk in draw(strata, members, seed)]
        with writing() as connection:
            queues.add_queue(connection, replace(queue, name=""))
        for number, chunk in enumerate(labels.chunks(order, _PLACED)):
            if progress:
                progress.report(number * _PLACED, len(order))
            with writing() as connection:
                audits.add_population(connection, queue, chunk, number * _PLACED)
        with writing() as connection:
            _name(connection, name)
            queues.name_queue(connection, queue)
    return queue, budget


def _survey_drawn(connection: Connection, name: str) -> tuple[Queue, Population]:
    queue, audit = find_audit(connection, name)
    here = audits.positions(connection, queue)
    if gone := audit.population - len(here):
        raise Refusal(f'This project lacks {gone:,} of the cases that "{queue.name}" was drawn from. Draw a new audit.')
    unflagged = listing.case_pks(Selection(connection, Scope(filter="-is:flagged")))
    return queue, Population(audit.filter, audit.judges, {}, here.keys().isdisjoint(unflagged), audit)


def survey_drawn(project: OpenProject, name: str) -> Population:
    with project.database.reading() as connection:
        return _survey_drawn(connection, name)[1]


def extend_audit(project: OpenProject, name: str, size: int | None = None) -> tuple[Queue, Budget]:
    """The draw goes on where it stopped, so every label given still counts."""
    with project.database.writing() as connection:
        queue, population = _survey_drawn(connection, name)
        budget = population.budget(size)
        assert queue.audit
        queues.change_queue(connection, queue := replace(queue, audit=replace(queue.audit, size=budget.size)))
    return queue, budget


@dataclass(frozen=True)
class Order:
    """An audit to draw, or to extend, which keeps its own seed and filter."""

    name: str
    size: int | None = None
    seed: int = 0
    filter: str = ""
    extend: bool = False


@dataclass(frozen=True)
class Filled:
    name: str
    seed: int
    budget: Budget
    dry_run: bool

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "seed": self.seed, "dry_run": self.dry_run, **self.budget.to_json()}


def fill(project: OpenProject, order: Order, progress: Progress | None = None, *, dry_run: bool = False) -> Filled:
    """A dry run refuses whatever the real one would."""
    if dry_run and order.extend:
        budget = survey_drawn(project, order.name).budget(order.size)
    elif dry_run:
        _check_draw(project, order.name, order.seed)
        budget = survey(project, order.filter).budget(order.size)
    elif order.extend:
        queue, budget = extend_audit(project, order.name, order.size)
    else:
        queue, budget = draw_audit(project, order.name, order.size, order.seed, order.filter, progress)
    seed = budget.population.drawn.seed if budget.population.drawn else order.seed
    return Filled(one_line(order.name) if dry_run else queue.name, seed, budget, dry_run)
