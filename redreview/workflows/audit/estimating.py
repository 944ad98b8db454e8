"""The failure rate, from an audit or from labels on every case, beside what the judges claimed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from redreview.domain.audit import Finding
from redreview.domain.errors import Refusal
from redreview.domain.filters import parse
from redreview.domain.joining import written
from redreview.domain.judgment import tally
from redreview.domain.queues import Queue, Scope
from redreview.stats.confusion import Confusion, weighted_confusion
from redreview.stats.figure import Figure, undefined
from redreview.stats.stratified import Tally, failure_rate
from redreview.store import audits, listing
from redreview.store.case_lines import decode_votes
from redreview.store.database import Connection
from redreview.store.packed import PackedRows
from redreview.store.selection import Selection
from redreview.workflows.audit.audits import Sample, by_outcome, hand_picked, sample_of
from redreview.workflows.project import OpenProject

Withheld = Literal["no_cases", "picked_by_filter", "flagged_only", "hand_picked", "not_covered", "cases_gone"]
REASONS: dict[Withheld, str] = {
    "no_cases": "there are no cases",
    "picked_by_filter": "these cases were picked by hand or by their labels",
    "flagged_only": "every case was flagged, so the cases that the judges passed are missing",
    "hand_picked": "a rate needs an audit, or a label on every case",
    "not_covered": "the audit was not drawn from these cases",
    "cases_gone": "some of the cases that the audit was drawn from are no longer in the project",
}
GROUPS = ("category", "model", "operator")


@dataclass(frozen=True)
class Claim:
    """What a judge, the panel's majority or the source's flag says of the cases, and how the labels bear it out."""

    name: str
    kind: Literal["judge", "panel", "flagged"]
    failed: Sequence[int]
    judged: int  # An error is no verdict.
    confusion: Confusion
    missed: tuple[int, ...]
    false_alarms: tuple[int, ...]

    @property
    def claimed(self) -> Figure:
        """A count of every case, so it has no sampling error."""
        share = len(self.failed) / self.judged if self.judged else None
        return undefined("it gave no verdict") if share is None else Figure(share, self.judged, share, share)


@dataclass(frozen=True)
class Part:
    name: str
    pks: Sequence[int]
    flagged: Sequence[int]
    rate: Figure


@dataclass(frozen=True)
class Estimate:
    cases: int  # That the rate speaks for.
    labelled: int  # Of those, in any way.
    audits: Sequence[Queue]  # All that the project has.
    withheld: Withheld | None = None
    share: Figure = field(default_factory=lambda: undefined(""))  # Of these cases, whatever they stand for.
    sample: Sample | None = None
    findings: Mapping[int, Finding] = field(default_factory=dict)  # Of the sampled cases, or in a census of all.
    tallies: Sequence[Tally] = ()
    claims: Sequence[Claim] = ()
    parts: Mapping[str, Sequence[Part]] = field(default_factory=dict)
    uncovered: int = 0  # Cases of the scope that the audit was not drawn from.
    gone: int = 0
    revised: tuple[int, ...] = ()  # Sampled cases whose ground truth is not their blind verdict.
    failures_only: Mapping[str, int] = field(default_factory=dict)  # Cases, by dataset.
    model_labelled: bool = False
    by_outcome: bool = False  # Judges' verdicts chose the cases.
    earlier: Figure | None = None  # While an extension is being labelled, what the first draw gave.

    @property
    def rate(self) -> Figure:
        return undefined(REASONS[self.withheld]) if self.withheld else self.share

    @property
    def basis(self) -> str | None:
        return "audit" if self.sample else "census" if self.findings else None

    @property
    def provisional(self) -> bool:
        return self.sample is not None and not self.sample.complete

    def found(self, *findings: Finding) -> tuple[int, ...]:
        return tuple(pk for pk, finding in self.findings.items() if finding in findings)


def _tallies(
    pks: Iterable[int], strata: int, stratum_of: Mapping[int, int], findings: Mapping[int, Finding]
) -> list[Tally]:
    counts: list[Counter[str | None]] = [Counter() for _ in range(strata)]
    for pk in pks:
        counts[stratum_of.get(pk, 0)][findings.get(pk)] += 1
    return [Tally(c.total(), c.total() - c[None], c["fail"], c["unresolved"] + c["waiting"]) for c in counts]


def _claims(rows: PackedRows, findings: Mapping[int, Finding], weights: Mapping[int, float]) -> list[Claim]:
    alike: dict[tuple[str, bool], list[int]] = defaultdict(list)
    for row in rows:
        alike[row.votes, row.flagged].append(row.case_pk)
    # For each claimant, the groups of cases that it passed and failed.
    said: dict[tuple[Any, str], tuple[list[list[int]], ...]] = defaultdict(lambda: ([], []))
    for (encoded, flagged), pks in alike.items():
        fails, passes = tally(votes := decode_votes(encoded))
        for vote in votes:
            if vote.role == "panel" and vote.verdict != "error":
                said["judge", vote.judge][vote.verdict == "fail"].append(pks)
        if fails != passes:
            said["panel", "Panel: majority"][fails > passes].append(pks)
        said["flagged", "Flagged"][bool(flagged)].append(pks)
    known = {pk: finding == "fail" for pk, finding in findings.items() if finding in ("fail", "pass")}
    claims = []
    for (kind, name), groups in sorted(
        said.items(), key=lambda item: (item[0][0] != "judge", item[0][0] == "flagged", item[0][1])
    ):
        passed, failed = ([pk for each in side for pk in each] for side in groups)
        cases = [(pk, says) for says, side in ((False, passed), (True, failed)) for pk in side if pk in known]
        rates = weighted_confusion((says, known[pk], weights.get(pk, 1)) for pk, says in cases)
        missed, alarms = (
            tuple(pk for pk, says in cases if says is bad and known[pk] is not bad) for bad in (False, True)
        )
        claims.append(Claim(name, kind, failed, len(passed) + len(failed), rates, missed, alarms))
    judges = sum(claim.kind == "judge" for claim in claims)
    return [claim for claim in claims if {"judge": True, "panel": judges > 1}.get(claim.kind, judges or claim.failed)]


def _without_recall(claim: Claim, why: str) -> Claim:
    return replace(claim, confusion=claim.confusion.without_recall(f"withheld: {why}"))


def _parts(
    rows: PackedRows, found: Estimate, guesses: Sequence[float], partial: Mapping[int, str]
) -> dict[str, list[Part]]:
    parts: dict[str, list[Part]] = {}
    stratum_of = found.sample.stratum_of if found.sample else {}
    for group in GROUPS:
        members, flagged = defaultdict(list), defaultdict(list)
        for name, pk, is_flagged in zip(*map(rows.column, (group, "case_pk", "flagged")), strict=True):
            members[name].append(pk)
            if is_flagged:
                flagged[name].append(pk)
        if 1 < len(members) < len(rows):
            parts[group] = []
            for name, pks in sorted(members.items(), key=lambda item: (-len(item[1]), item[0])):
                rate = failure_rate(_tallies(pks, len(guesses), stratum_of, found.findings), guesses)
                rate = undefined(REASONS["flagged_only"]) if all(pk in partial for pk in pks) else rate
                parts[group].append(Part(name, pks, flagged[name], rate))
    return parts


def _best_audit(connection: Connection, known: Sequence[Queue], pks: set[int]) -> Sample | None:
    """The one drawn from most of these cases; then a complete one, and then the newest."""
    covered = {queue: len(pks.intersection(audits.positions(connection, queue))) for queue in known}
    best = [sample_of(connection, q.id) for q in reversed(known) if 0 < covered[q] == max(covered.values())]
    return next((sample for sample in best if sample.complete), best[0] if best else None)


def _as_drawn(connection: Connection, scope: Scope, sample: Sample, rows: PackedRows) -> PackedRows:
    """An audit of one dataset has that dataset's judgments, though a later one may have judged its cases again."""
    if own := written(term for term in parse(sample.audit.filter) if term.field == "dataset"):
        with suppress(Refusal):  # The dataset may have been removed.
            if not Selection(connection, scope).dataset_ids:
                theirs = listing.case_rows(Selection(connection, Scope(filter=own)))
                votes, flagged = ({row.case_pk: getattr(row, name) for row in theirs} for name in ("votes", "flagged"))
                return rows.like(
                    row._replace(votes=votes[pk], flagged=flagged[pk]) if (pk := row.case_pk) in votes else row
                    for row in rows
                )
    return rows


def estimate(project: OpenProject, scope: Scope, audit: str | None = None) -> Estimate:
    """With no audit named: from ground truth if every case is labelled, else from the audit that fits best."""
    with project.database.reading() as connection:
        rows, known = listing.case_rows(Selection(connection, scope)), audits.read_audits(connection)
        whole = sample_of(connection, audit) if audit else None
        found = Estimate(len(rows), sum(bool(row.label_count or row.truth_verdict) for row in rows), known)
        if not rows or hand_picked(scope):
            return replace(found, withheld="picked_by_filter" if rows else "no_cases")
        census = not whole and all(row.truth_state != "open" for row in rows)
        if known and not (whole or census):
            whole = _best_audit(connection, known, {*rows.column("case_pk")})
        rows = _as_drawn(connection, scope, whole, rows) if whole else rows
        found = replace(found, by_outcome=by_outcome(scope.queue.filter, scope.filter))
        extending = whole and whole.waiting and whole.audit.size > whole.audit.first_size
        first = sample_of(connection, whole.queue.id, unextended=True) if whole and extending else None
        partial = audits.failures_only(connection)
        models = any(labeler.kind == "model" for labeler in listing.active_labelers(connection))
    if census:
        findings: dict[int, Any] = {row.case_pk: row.truth_verdict or "unresolved" for row in rows}
        tallies = _tallies(findings, 1, {}, findings)
        return _measured(
            replace(found, findings=findings, tallies=tallies, model_labelled=models), rows, [0], partial, {}
        )
    if whole is None:
        return replace(found, withheld="flagged_only" if all(rows.column("flagged")) else "hand_picked")
    if first and first.complete:
        found = replace(found, earlier=_audited(found, first, rows, partial).rate)
    return _audited(found, whole, rows, partial)


def _audited(found: Estimate, whole: Sample, rows: PackedRows, partial: Mapping[int, str]) -> Estimate:
    drawn_from = rows.like(row for row in rows if row.case_pk in whole.stratum_of)
    sample, gone = whole.within([*drawn_from.column("case_pk")]), whole.audit.population - len(whole.stratum_of)
    if not drawn_from or (gone and sample is not whole):
        return replace(found, withheld="cases_gone" if gone else "not_covered", gone=gone)
    everywhere = {pk: truth.finding for pk, truth in whole.truths.items()}
    findings = {pk: everywhere[pk] for pk in sample.truths}
    strata = whole.audit.strata
    # A sampled case that has gone is one without a verdict.
    here = zip(
        _tallies(sample.stratum_of, len(strata), sample.stratum_of, findings), sample.cases, sample.sampled, strict=True
    )
    tallies = [Tally(cases, sampled, t.fails, t.unknown + sampled - t.sampled) for t, cases, sampled in here]
    guesses = [t.fails / max(t.sampled, 1) for t in _tallies(everywhere, len(strata), whole.stratum_of, everywhere)]
    verdicts = sample.verdicts
    found = replace(
        found,
        cases=sum(sample.cases),
        sample=sample,
        findings=findings,
        tallies=tallies,
        uncovered=len(rows) - len(drawn_from),
        gone=gone,
        by_outcome=found.by_outcome or by_outcome(whole.audit.filter),
        revised=tuple(
            r.case_pk
            for r in drawn_from
            if verdicts.get(r.case_pk) and r.truth_verdict not in (None, verdicts[r.case_pk])
        ),
        model_labelled=any(row.labeler.kind == "model" for truth in sample.truths.values() for row in truth.rows),
    )
    return _measured(found, drawn_from, guesses, partial, whole.weights)


def _measured(
    found: Estimate,
    rows: PackedRows,
    guesses: Sequence[float],
    partial: Mapping[int, str],
    weights: Mapping[int, float],
) -> Estimate:
    flagged_only = all(rows.column("flagged"))
    claims = _claims(rows, found.findings, weights)
    compared = [row.flagged for row in rows if found.findings.get(row.case_pk) in ("fail", "pass")]
    if compared and all(compared):
        why = "every labelled case was flagged, so missed failures cannot be among them"
    else:
        why = "the judges' own verdicts chose these cases" * found.by_outcome
    labelled = len(found.findings) - len(found.found("waiting"))
    return replace(
        found,
        withheld="flagged_only" if flagged_only else None,
        share=replace(failure_rate(found.tallies, guesses), n=labelled),
        claims=[_without_recall(claim, why) for claim in claims] if why else claims,
        parts={} if flagged_only or found.provisional or found.gone else _parts(rows, found, guesses, partial),
        failures_only=Counter(partial[row.case_pk] for row in rows if row.case_pk in partial),
    )
