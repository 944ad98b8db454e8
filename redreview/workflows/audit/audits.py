"""A project's audits, and what the blind labels of each one's sample say."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from redreview.domain.audit import Audit, BlindTruth, Stratum, blind_truth
from redreview.domain.errors import Refusal
from redreview.domain.filters import parse
from redreview.domain.frozen import frozen
from redreview.domain.queues import Queue, Scope
from redreview.domain.text import listed, loose, shorten
from redreview.stats.stratified import allocation, sequence
from redreview.store import audits, labels, queues, setup
from redreview.store.database import Connection


@frozen
class Sample:
    """An audit's population and sample, or the parts of them that match a filter. Cases are named by pk."""

    queue: Queue
    audit: Audit
    stratum_of: Mapping[int, int]  # For each case of the population, a place in `audit.strata`.
    truths: Mapping[int, BlindTruth]  # For each sampled case.
    cases: Sequence[int]  # In each stratum, with any that are gone,
    sampled: Sequence[int]  # and how many of them were drawn.

    @property
    def verdicts(self) -> dict[int, str | None]:
        """Fail, pass or invalid by blind labels and blind adjudications alone; None where those give no verdict."""
        return {pk: t.finding if t.finding in ("fail", "pass", "invalid") else None for pk, t in self.truths.items()}

    @property
    def weights(self) -> dict[int, float]:
        """How many cases of the population each sampled case stands for."""
        return {pk: self.cases[self.stratum_of[pk]] / self.sampled[self.stratum_of[pk]] for pk in self.truths}

    @property
    def waiting(self) -> set[int]:
        """Sampled cases that lack blind labels. Opening one with its judgments would spoil it."""
        return {pk for pk, truth in self.truths.items() if truth.finding == "waiting"}

    @property
    def complete(self) -> bool:
        """Until it is, every figure from it is provisional."""
        return not self.waiting and len(self.truths) == sum(self.sampled)

    def within(self, pks: Collection[int]) -> "Sample":
        """Those of a stratum's sampled cases that fall in a part of it are a random sample of that part."""
        stratum_of = {pk: self.stratum_of[pk] for pk in pks if pk in self.stratum_of}
        if len(stratum_of) == len(self.stratum_of):
            return self
        truths = {pk: truth for pk, truth in self.truths.items() if pk in stratum_of}
        cases, sampled = Counter(stratum_of.values()), Counter(stratum_of[pk] for pk in truths)
        places = range(len(self.cases))
        counts = [cases[at] for at in places], [sampled[at] for at in places]
        return Sample(self.queue, self.audit, stratum_of, truths, *counts)


def find_audit(connection: Connection, name: str) -> tuple[Queue, Audit]:
    """By name or id."""
    known = audits.read_audits(connection)
    for queue in known:
        if queue.audit and loose(name) in (loose(queue.id), loose(queue.name)):
            return queue, queue.audit
    advice = f"Use {listed((queue.name for queue in known), 'or')}." if known else "Draw one (redreview audit)."
    if queues.name_taken(connection, name):
        raise Refusal(
            f'The queue "{shorten(name)}" is not an audit: its cases were not drawn at random, so its labels cannot '
            f"speak for the others. {advice}"
        )
    raise Refusal(f'There is no audit "{shorten(name)}". {advice}')


@lru_cache(maxsize=8)
def _order(strata: tuple[Stratum, ...], count: int) -> Sequence[int]:
    return list(islice(sequence(strata), count))


def hand_picked(scope: Scope) -> bool:
    """Whether people's choices or labels decide which cases the scope has. No sample speaks for such cases."""
    terms = parse(scope.queue.filter) + parse(scope.filter)
    return scope.picked is not None or scope.queue.plan is not None or any(term.hand_picks for term in terms)


def by_outcome(*filters: str) -> bool:
    """Whether verdicts chose the cases, so that a judge's recall on them holds by construction."""
    return any(term.picks_outcome for filter in filters for term in parse(filter))


def sample_of(connection: Connection, name: str, *, unextended: bool = False) -> Sample:
    queue, audit = find_audit(connection, name)
    audit = replace(audit, size=audit.first_size) if unextended else audit
    positions, order = audits.positions(connection, queue), _order(audit.strata, audit.population)
    policy, truths = setup.read_policy(connection), {}
    for chunk in labels.chunks(sorted(pk for pk, position in positions.items() if position < audit.size)):
        wanted = audits.blind_wanted(connection, chunk)
        for pk, history in labels.histories(connection, chunk).items():
            truths[pk] = blind_truth(*history, policy.asking(wanted.get(pk, 0)))
    stratum_of = {pk: order[position] for pk, position in positions.items()}
    cases = [stratum.cases for stratum in audit.strata]
    return Sample(queue, audit, stratum_of, truths, cases, allocation(audit.strata, audit.size))


@frozen
class Drawn:
    """The audit that labels are being given to."""

    own: bool  # They are given to its own queue, rather than to a shared queue of its cases.
    strata: Mapping[int, str]  # Of those cases that it drew.


def drawn_for(connection: Connection, queue: str | None, pks: Sequence[int]) -> Drawn | None:
    """None unless the queue of this name is an audit, or shares one out."""
    known = queues.read_queues(connection) if queue else []
    if (given := next((each for each in known if each.name == queue), None)) is None:
        return None
    terms = parse(given.plan.filter if given.plan else given.filter if given.audit else "")
    names = [loose(name) for term in terms if term.field == "audit" and not term.negated for name in term.values]
    source = next((each for each in known if each.audit and loose(each.name) in names), None)
    if not (source and source.audit):
        return None
    strata, order = source.audit.strata, _order(source.audit.strata, source.audit.size)
    found = (audits.sampled_among(connection, source, chunk) for chunk in labels.chunks(pks))
    return Drawn(source is given, {pk: strata[order[at]].name for each in found for pk, at in each.items()})
