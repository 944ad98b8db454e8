"""Which cases a new shared queue has, in what order and for how many labels. The plan's seed settles it."""

from array import array
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any

from redreview.domain.assignment import Plan, Role
from redreview.domain.dealing import Seats, lean
from redreview.domain.errors import Refusal
from redreview.domain.pk_set import PkSet
from redreview.domain.queues import Scope
from redreview.domain.sorting import sorted_in_runs
from redreview.domain.text import counted
from redreview.store import labels, listing, seats
from redreview.store.database import Connection
from redreview.store.selection import Selection

DECIDED = "is:adjudicated -is:disputed"


class Layout:
    """Some twenty bytes a case. Its `Seats` would take a thousand."""

    def __init__(self, plan: Plan, pks: Sequence[int], roles: Mapping[int, Role], overlapping: PkSet) -> None:
        self.pks, self._plan, self._roles, self._overlapping = pks, plan, roles, overlapping
        self._places = array("q", [-1]) * (max(pks) + 1)  # By pk.
        for place, pk in enumerate(pks):
            self._places[pk] = place

    def by_pk(self) -> Sequence[int]:
        return array("q", (pk for pk, place in enumerate(self._places) if place >= 0))

    def seats(self, pk: int) -> Seats:
        wanted = 0 if pk in self._roles else self._plan.labels_per_case if pk in self._overlapping else 1
        return Seats(wanted, self._roles.get(pk, "work"), self._places[pk] - self._plan.practice)


def _matching(connection: Connection, filter: str) -> Sequence[int]:
    """In order of pk."""
    return listing.case_pks(Selection(connection, Scope(filter=filter)))


def _ranks(connection: Connection, plan: Plan, pks: Sequence[int]) -> Iterator[tuple[Any, ...]]:
    for chunk in labels.chunks(pks):
        leans = {pk: lean(votes.values()) for pk, votes in seats.panel_votes(connection, chunk).items()}
        if plan.order == "unsure":
            yield from ((leans[pk] is None, abs(leans[pk] or 0)) for pk in chunk)
        else:
            known = seats.severities(connection, chunk)
            yield from ((-known[pk][0], not known[pk][1], -(leans[pk] or 0)) for pk in chunk)


def _in_order(connection: Connection, plan: Plan, shuffled: Sequence[int]) -> Iterator[int]:
    if plan.order == "random":
        return iter(shuffled)
    ranked = sorted_in_runs((*rank, at) for at, rank in enumerate(_ranks(connection, plan, shuffled)))
    return (shuffled[each[-1]] for each in ranked)


def _known(connection: Connection, plan: Plan, matching: PkSet, random: Random) -> list[int]:
    """The checks, and then the practice cases."""
    if not (needed := plan.checks + plan.practice):
        return []
    if len(known := list(_matching(connection, DECIDED))) < needed:
        raise Refusal(
            f"Checks and practice need {counted(needed, 'adjudicated case')}, and this project has {len(known):,}. "
            "Adjudicate more cases, or ask for fewer."
        )
    random.shuffle(known)
    # A case is no check for someone who has labelled it, and one that matches the filter stands out least.
    met = Counter(seats.labelled_by(connection, plan.labelers))
    return sorted(known, key=lambda pk: (met[pk], pk not in matching))[:needed]


def lay_out(connection: Connection, plan: Plan, random: Random) -> Layout:
    matching = _matching(connection, plan.filter)
    known = _known(connection, plan, PkSet(matching), random)
    roles: dict[int, Role] = {pk: "check" if at < plan.checks else "practice" for at, pk in enumerate(known)}
    if not (work := array("q", (pk for pk in matching if pk not in roles))):
        cause = "Checks and practice take every case" if matching else "No case matches the filter"
        raise Refusal(f"{cause}, so the queue would have no work. Choose other cases.")
    random.shuffle(work)
    overlapping = PkSet(work[: round(plan.overlap * len(work))])
    random.shuffle(work)
    size = len(work) + plan.checks
    checks = dict(zip(random.sample(range(size), plan.checks), known, strict=False))
    ordered, pks = _in_order(connection, plan, work), array("q", known[plan.checks :])
    pks.extend(checks.get(position) or next(ordered) for position in range(size))
    return Layout(plan, pks, roles, overlapping)
