"""The write-up of a failure rate, and of what an audit's labels should buy."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from redreview.domain.queues import Scope
from redreview.domain.text import counted, listed, titled, worded
from redreview.workflows.audit import words as words
from redreview.workflows.audit.audits import by_outcome
from redreview.workflows.audit.drawing import Budget
from redreview.workflows.audit.estimating import Claim, Estimate, Part, estimate
from redreview.workflows.project import OpenProject
from redreview.writeup.numbers import number
from redreview.writeup.parts import Block, Cases, Caveat, Cell, Chart, Column, Offer, Section, Table, Writeup

TITLE = "Failure rate"


def _cases(found: Estimate, pks: Sequence[int], *findings: str) -> Cases | None:
    """Never a drawn case that still waits for its label: it would open with its judgments."""

    def cases() -> tuple[int, ...]:
        said = ((pk, found.findings.get(pk)) for pk in pks)
        return tuple(pk for pk, finding in said if (finding in findings if findings else finding != "waiting"))

    return cases if pks else None


def _count(found: Estimate, pks: Sequence[int], title: str) -> Cell:
    return Cell(len(pks), _cases(found, pks), title=title)


def _shown(found: Estimate) -> list[Claim]:
    """The flag has no row where it only repeats a judge or the panel."""
    others = [(claim.judged, set(claim.failed)) for claim in found.claims if claim.kind != "flagged"]
    return [each for each in found.claims if each.kind != "flagged" or (each.judged, set(each.failed)) not in others]


def _claims(found: Estimate) -> Table:
    source = "Blind labels" if found.sample else "Ground truth"
    cells = [[Cell(found.rate, _cases(found, found.found("fail")), title=f"Failures by {source.lower()}"), None]]
    for claim in (shown := _shown(found)):
        note, lies = f"{len(claim.failed):,} of {claim.judged:,}", words.standing(claim, found.rate)
        claimed = Cell(claim.claimed.value or 0.0, _cases(found, claim.failed), note, title=f"{claim.name}: failed")
        cells.append([claimed, Cell("" if found.provisional else lies)])
    reference = None if found.provisional else found.rate.value
    return Table(
        "failure_rate",
        "The rate, and what the judges claimed",
        "According to",
        [f"{source}{', provisional' * found.provisional}", *(claim.name for claim in shown)],
        [Column("Failure rate"), Column("Against the labels", meaning="Whether the claim lies within the interval.")],
        cells,
        "A claim counts every case that the judge gave a verdict on, so it has no interval." * bool(shown)
        + " Flagged is the tool's own decision, else the panel's majority."
        * any(claim.kind == "flagged" for claim in shown),
        Chart("dots", "Share of cases that fail", (0,), reference, source),
    )


def _judges(found: Estimate) -> Table:
    labelled = found.found("fail", "pass")
    cells = [
        [
            Cell(claim.confusion.recall, _cases(found, labelled, "fail"), title="Real failures"),
            Cell(claim.confusion.precision, _cases(found, claim.failed, "fail", "pass"), title=f"{claim.name}: failed"),
            Cell(claim.confusion.fpr, _cases(found, labelled, "pass"), title="Real passes"),
            _count(found, claim.missed, f"{claim.name}: missed"),
            _count(found, claim.false_alarms, f"{claim.name}: false alarms"),
        ]
        for claim in _shown(found)
    ]
    columns = [
        Column("Recall", meaning="The share of real failures that it caught."),
        Column("Precision", meaning="The share of its fails that are real."),
        Column("False-positive rate", meaning="The share of real passes that it failed."),
        Column("Missed", meaning="Labelled failures that it passed."),
        Column("False alarms", meaning="Labelled passes that it failed."),
    ]
    caption = "Rates are weighted to stand for all the cases. Counts and n are of the labelled ones." * bool(
        found.sample
    )
    names = [claim.name for claim in _shown(found)]
    return Table("judges_weighted", "What each judge catches", "Judge", names, columns, cells, caption)


def _parts(found: Estimate, group: str, parts: Sequence[Part]) -> Table:
    names = [(part.name if group == "model" else worded(part.name)) or "None given" for part in parts]
    cells = [
        [
            Cell(part.rate, _cases(found, part.pks, "fail"), title=f"{name}: failures"),
            Cell(len(part.flagged) / len(part.pks), _cases(found, part.flagged), title=f"{name}: flagged"),
            _count(found, part.pks, name),
        ]
        for name, part in zip(names, parts, strict=True)
    ]
    columns = [Column("Failure rate"), Column("Flagged"), Column("Cases")]
    caption = "The audit was sized for the whole, so a part has few labels and a wide interval." * bool(found.sample)
    chart = Chart("dots", "Share of cases that fail", (0, 1) if found.claims else (0,))
    return Table(f"failure_rate_by_{group}", f"By {group}", titled(group), names, columns, cells, caption, chart, 15)


def _strata_caption(judges: Sequence[str], names: Sequence[str]) -> str:
    if not judges:
        return "No judge has voted, so this is a simple random sample."
    if names[0][0].isdigit():
        return "The votes make too many patterns, so each stratum is a range of the rate that they suggest."
    return f"The letters are the votes of {listed(judges)} at the draw: F for fail, P for pass and - for none."


def _strata(found: Estimate) -> list[Block]:
    if not (sample := found.sample):
        return []
    names, cells = [], []
    for at, (stratum, tally) in enumerate(zip(sample.audit.strata, found.tallies, strict=True)):
        if not tally.cases:
            continue
        drawn = [pk for pk in found.findings if sample.stratum_of[pk] == at]
        row = [Cell(tally.cases), Cell(tally.sampled, _cases(found, drawn), title=f"{stratum.name}: drawn")]
        for finding in ("fail", "pass", "invalid", "unresolved"):
            pks = [pk for pk in drawn if found.findings[pk] == finding]
            row.append(_count(found, pks, f"{stratum.name}: {finding}"))
        names.append(stratum.name)
        cells.append([*row, Cell(tally.cases / tally.sampled) if tally.sampled else None])
    columns = [Column(title) for title in ("Cases", "Drawn", "Fail", "Pass", "Invalid", "Unresolved")]
    columns.append(Column("Weight", "number", "How many cases each drawn one stands for."))
    return [
        Table("strata", "The sample", "Stratum", names, columns, cells, _strata_caption(sample.audit.judges, names))
    ]


def _offers(found: Estimate) -> list[Offer]:
    draw = "Draw an audit…", "audit.new", "redreview audit PROJECT --name Audit"
    if (sample := found.sample) and not found.gone:
        name = shlex.quote(sample.queue.name)
        if sample.waiting:
            command = f"redreview label PROJECT --from FILE.csv --queue {name}"
            return [
                Offer(
                    "Anyone can label the audit, in Review or from a file.", "Label the audit", "audit.label", command
                )
            ]
        if sample.audit.size < sample.audit.population:
            command = f"redreview audit PROJECT --name {name} --extend"
            return [Offer("More labels narrow the interval.", "Extend the audit…", "audit.extend", command)]
        return []
    if found.basis == "census" and found.found("unresolved"):
        command = "redreview cases PROJECT --where is:disputed"
        return [Offer("Decide the unresolved cases for an exact rate.", "Adjudicate", "view.adjudicate", command)]
    if found.withheld == "flagged_only" and not found.basis:
        return [
            Offer("Import the whole run, and audit that.", "Import results…", "file.import"),
            Offer("An audit of these cases measures how many of the flags are right.", *draw),
        ]
    if found.gone or found.withheld in ("hand_picked", "not_covered"):
        return [Offer("An audit draws cases at random, usually 120. Blind labels on those speak for them all.", *draw)]
    return []


def writeup(found: Estimate) -> Writeup:
    sections = []
    if found.basis and not found.withheld and (found.claims or found.rate.value is not None):
        sections.append(Section("How often the model fails", [_claims(found)]))
    if found.claims and found.found("fail", "pass"):
        sections.append(Section("Judges", [_judges(found)]))
    if found.parts:
        sections.append(Section("Where it fails", [_parts(found, *each) for each in found.parts.items()]))
    if strata := _strata(found):
        sections.append(Section("Audit", strata))
    if found.basis and not sections:
        sections.append(Section("Labels", [f"{len(found.findings):,} of {counted(found.cases, 'case')} are labelled."]))
    about = counted(found.cases, "case") + (f" · {found.sample.queue.name}" if found.sample else "")
    # With no figures, the lead is the caveat's own title.
    caveats = [each if found.basis else replace(each, title="Why") for each in words.caveats(found)]
    return Writeup(TITLE, words.lead(found), sections, caveats, _offers(found), words.method(found), about)


def default_writeup(project: OpenProject, scope: Scope) -> Writeup:
    return writeup(estimate(project, scope))


def points(width: float) -> str:
    return f"{100 * width:.1f}" if width < 0.1 else f"{100 * width:.0f}"


def promise(budget: Budget) -> str:
    """What the labels should buy."""
    cases, forecast = budget.population.cases, budget.forecast
    if budget.size == cases:
        return f"That is every case ({cases:,}), so the labels give the exact share that fail."
    said = f"{budget.size:,} labels on {counted(cases, 'case')} should give a 95% interval"
    if not budget.population.judges:
        return f"{said} at most {points(forecast.widest)} points wide, and narrower if the rate is far from 50%."
    return (
        f"{said} about {points(forecast.width)} points wide or less, and up to "
        f"{points(forecast.widest)} if the judges are no guide. A simple random sample gives {points(forecast.simple)}."
    )


def other_sizes(budget: Budget) -> str:
    sizes = [
        f"{each.size:,} labels, exact"
        if each.size == budget.population.cases
        else f"{each.size:,} labels, about {points(each.width)} points"
        for each in budget.others()
        if each.size != budget.size
    ]
    return f"Other sizes: {'; '.join(sizes)}." * bool(sizes)


def budget_caveats(budget: Budget) -> list[Caveat]:
    if by_outcome(budget.population.filter) and not budget.population.flagged_only:
        message = "The judges' verdicts choose these cases, so this audit gives their rate alone, and no recall."
        return [Caveat("picked_by_outcome", "The filter picks by outcome", message)]
    message = "Every case here was flagged, so this audit will say how many flags are right, and give no failure rate."
    return [Caveat("flagged_only", "These cases are all flagged", message)] * budget.population.flagged_only


def budget_writeup(budget: Budget) -> Writeup:
    forecasts = budget.others()
    columns = [Column(title) for title in ("Expected width", "If the judges are no guide", "Simple random sample")]
    cells = [[Cell(f"{points(width)} points") for width in (f.width, f.widest, f.simple)] for f in forecasts]
    table = Table("budgets", "Width of the 95% interval", "Labels", [f"{f.size:,}" for f in forecasts], columns, cells)
    rate = sum(stratum.cases * stratum.guess for stratum in budget.strata) / budget.population.cases
    note = f"The forecast takes each stratum to fail as its votes suggest, which makes {number(rate)} in all."
    return Writeup("Audit", promise(budget), [Section("Other sizes", [table])], budget_caveats(budget), method=[note])
