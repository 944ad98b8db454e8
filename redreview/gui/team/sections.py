"""The Team view's page: progress in words, then each labeler's figures."""

from dataclasses import replace
from textwrap import fill

from PySide6.QtWidgets import QWidget

from redreview.domain.text import counted
from redreview.gui.layouts import column, frame
from redreview.gui.writeup.grid import Cell, Grid
from redreview.gui.writeup.panels import prose, section
from redreview.stats.figure import Figure, wilson
from redreview.workflows import team_words as words
from redreview.workflows.team import Member, TeamReport
from redreview.writeup.numbers import estimate, interval

_CASES = {
    "finished": ("Finished", "They have the labels that the queue asks."),
    "open": ("Open", "They need more labels."),
    "leased": ("On lease now", "Open cases that someone has on screen or next in line."),
    "unassigned": ("Nobody can take", "Too few labelers are left who have not skipped them or opted out."),
    "disputed": ("To adjudicate", "Their labelers split."),
}


def _opening(cell: Cell, title: str, pks: tuple[int, ...], what: str = "the cases") -> Cell:
    explanation = "\n".join(filter(None, [cell.explanation, f"Click to open {what}." * bool(pks)]))
    return replace(cell, explanation=explanation, title=title, cases=lambda: pks)


def _count(count: int, total: int, meaning: str = "") -> Cell:
    share = count / total if total else 0
    return Cell(f"{count:,}", (f"of {total:,}",), meaning, bar=(0, share, share))


def _missing(figure: Figure) -> Cell:
    return Cell("–", ("too few cases yet", f"n = {figure.n:,}"), figure.reason.capitalize())


def _share(figure: Figure, meaning: str) -> Cell:
    if figure.value is None or figure.low is None or figure.high is None:
        return _missing(figure)
    details = interval(figure), f"n = {figure.n:,}"
    return Cell(estimate(figure), details, meaning, bar=(figure.low, figure.value, figure.high))


def _time(figure: Figure) -> Cell:
    if figure.value is None:
        return _missing(figure)
    return Cell(words.duration(figure.value), (words.time_interval(figure), f"n = {figure.n:,}"), figure.reason)


def _progress(report: TeamReport) -> Grid:
    names = [name for name in _CASES if name != ("unassigned" if report.plan.pooled else "leased")]
    cells = [_count(report.labels_given, report.labels_wanted)]
    cells[0] = _opening(cells[0], report.queue.name, report.cases["all"])
    for name in names:
        (title, meaning), pks = _CASES[name], report.cases[name]
        cell = _count(len(pks), len(report.cases["all"]), meaning)
        cells.append(_opening(cell, f"{title}: {report.queue.name}", pks))
    return Grid("Progress", [""], ["Labels given", *(_CASES[name][0] for name in names)], [cells])


def _member(report: TeamReport, member: Member) -> list[Cell]:
    name, done = member.labeler.name, len(member.done)
    count = Cell(f"{done:,}") if report.plan.pooled else _count(done, done + len(member.open))
    cells = [_opening(cell, f"{name}: labelled", member.done) for cell in (count, _time(member.seconds_per_case))]
    if not report.plan.pooled:
        left = _time(member.seconds_left) if member.open else Cell("None")
        cells.append(_opening(left, f"{name}: to do", member.open))
    for measure in words.measures_of(report.plan):
        (title, meaning), score = words.MEASURES[measure], member.scores[measure]
        cell = _share(member.figure(measure), meaning)
        if score.misses:
            cells.append(_opening(cell, f"{name} differs", score.misses, "those where they differ"))
        else:
            cells.append(_opening(cell, f"{name}: {title.lower()}", tuple(score.shares)))
    return cells


def _labelers(report: TeamReport) -> Grid:
    measures = words.measures_of(report.plan)
    titles = ["Labelled", "Time per case", *["Time left"] * (not report.plan.pooled)]
    titles += [fill(words.MEASURES[measure][0], 14) for measure in measures]
    rows = [
        m.labeler.name + "\nmodel-labelled" * (m.labeler.kind == "model") + "\nhas left" * (not m.active)
        for m in report.members
    ]
    return Grid("Labelers", rows, titles, [_member(report, member) for member in report.members])


def _tags(report: TeamReport) -> QWidget:
    titles = words.WHY
    if not (total := sum(map(len, report.tags.values()))):
        return prose(
            "No case of this queue has been adjudicated yet. In Adjudicate, Q tags why a case split.", "caption"
        )
    cells = []
    for tag, title in titles.items():
        pks = report.tags[tag]
        cell = _share(wilson(len(pks), total), f"Of {counted(total, 'adjudicated case')}.")
        cells.append(_opening(replace(cell, value=f"{len(pks):,} · {cell.value}"), title, pks))
    return Grid("Why labelers split", [""], list(titles.values()), [cells])


def team_page(report: TeamReport, notice: str) -> QWidget:
    return frame(
        column(
            prose(words.headline(report), "lead"),
            prose(f"{words.plan_in_words(report.plan)}\n{notice}".strip(), "caption"),
            section("Progress", _progress(report)),
            section("Labelers", _labelers(report), *(prose(note, "caption") for note in words.NOTES)),
            section("Why labelers split", _tags(report)),
            None,
            margins=(20, 4, 12, 20),
            spacing=12,
        )
    )
