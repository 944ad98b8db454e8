"""Verifying a project: its file, its links, each case, and everything that is derived from those."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from redreview.domain.errors import Damaged, NotProject, Refusal
from redreview.domain.location import Location
from redreview.domain.record import CaseRecord
from redreview.domain.text import counted, listed
from redreview.store import cases, checking, labels, setup, shapes, sweeping
from redreview.store.file_failures import risk_of
from redreview.store.untouched import Snapshot
from redreview.workflows.merges.sources import Other
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject, open_project
from redreview.workflows.purges.purging import UNCOMPACTED
from redreview.workflows.upkeep import backups

Remedy = Literal["restore", "rebuild"]
_ADVICE: dict[Remedy, str] = {
    "restore": "Restore makes a sound project from what can still be read and from the backups, and keeps this file.",
    "rebuild": "Cases and labels are whole. Rebuild (--rebuild) works the rest out again from them.",
}
_SWEPT_BY = "If it was killed, the next import, merge, purge or rebuild (--rebuild) erases what it left."
_ON_A_SERVER = "Back it up to a file, restore that file, and copy it to an empty database."


@dataclass(frozen=True)
class Problem:
    code: Literal["file", "links", "unreadable", "derived"]
    message: str

    @property
    def remedy(self) -> Remedy:
        return "rebuild" if self.code == "derived" else "restore"


@dataclass
class Checked:
    location: Location
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cases: int = 0
    labels: int = 0  # Rows, so corrections and undos count too.
    rebuilt: int = 0
    hidden: int = 0  # Cases of an import that has not finished.
    stale: list[int] = field(default_factory=list)  # Pks, as `unreadable` is.
    unreadable: list[int] = field(default_factory=list)

    @property
    def remedy(self) -> Remedy | None:
        return self.problems[0].remedy if self.problems else None

    def to_json(self) -> dict[str, Any]:
        counts = {name: getattr(self, name) for name in ("cases", "labels", "rebuilt", "remedy", "notes")}
        return {"ok": not self.problems, "problems": [vars(problem) for problem in self.problems], **counts}

    def sentences(self) -> list[str]:
        said = [f"Rebuilt what is derived from {counted(self.rebuilt, 'case')}."] * bool(self.rebuilt)
        said += [problem.message for problem in self.problems]
        if self.remedy == "restore" and not isinstance(self.location, Path):
            said.append(_ON_A_SERVER)
        elif self.remedy:
            said.append(_ADVICE[self.remedy])
        else:
            said.append(f"The project is sound: {counted(self.cases, 'case')} and {counted(self.labels, 'label')}.")
        return said + self.notes


def _readable(source: Other, pks: Sequence[int], unreadable: list[int]) -> dict[int, CaseRecord]:
    """By the rules that a merge applies to other people's projects."""
    try:
        source.histories(pks)
        source.assignments(pks)
        return source.records(pks)
    except Refusal:
        if len(pks) == 1:
            unreadable += pks
            return {}
    half = len(pks) // 2
    return _readable(source, pks[:half], unreadable) | _readable(source, pks[half:], unreadable)


def _look(project: OpenProject, found: Checked, progress: Progress) -> None:
    with project.database.reading() as connection:
        if not checking.is_intact(connection, lambda: progress.cancelled):
            raise Damaged(f"The file {project.path} is damaged.")
        if links := checking.broken_links(connection, lambda: progress.cancelled):
            where = listed(f"{count:,} in {table.replace('_', ' ')}" for table, count in sorted(links.items()))
            found.problems.append(Problem("links", f"Some rows belong to something that is missing: {where}."))
        progress.report(0, 0)
        if misfits := [table.replace("_", " ") for table in shapes.misfits(connection)]:
            found.problems.append(Problem("unreadable", f"Some rows cannot be read, in {listed(misfits)}."))
        try:
            source = Other(project.path, Snapshot(project.database, connection))
        except Refusal as refusal:
            raise Damaged("The project's settings, queues or labelers cannot be read.") from refusal
        pks = checking.case_pks(connection)
        for chunk in labels.chunks(pks, cases.PAGE):
            records = _readable(source, chunk, found.unreadable)
            try:
                found.stale += sorted(checking.stale(connection, records, source.setup.policy))
            except (Damaged, *shapes.MISSHAPEN):
                found.stale += records
            found.cases += len(chunk)
            found.labels += sum(len(record.labels) for record in records.values())
            progress.report(found.cases, len(pks))
        if setup.read_setting(connection, UNCOMPACTED):
            found.notes.append("A purge did not finish, so erased text may be left. Finish it (--finish).")
        found.hidden = sweeping.hidden_cases(connection) or 0


def _with_notes(found: Checked) -> Checked:
    if found.hidden:
        what = counted(found.hidden, "case that does", "cases that do")
        found.notes.append(f"An import is running, or was killed, and has stored {what} not show. {_SWEPT_BY}")
    if isinstance(found.location, Path) and (risk := risk_of(found.location)) not in " ".join(found.sentences()):
        found.notes.append(risk)
    known = backups.known(found.location)
    for kind, what in (("labels", "backup of the labels"), ("copy", "whole backup")):
        latest = next((backup for backup in known if backup.kind == kind), None)
        found.notes.append(
            f"The latest {what} is from {latest.when}." if latest else f"This computer knows of no {what}."
        )
    return found


def check(project: OpenProject, progress: Progress | None = None, *, rebuild: bool = False) -> Checked:
    """It reads one snapshot, so labelling goes on meanwhile. Only `rebuild` changes anything."""
    found, progress = Checked(project.path), progress or Progress()
    try:
        _look(project, found, progress)
    except Damaged as damage:
        found.problems.insert(0, Problem("file", str(damage)))
    if found.unreadable:
        cases_are = counted(len(found.unreadable), "case is", "cases are")
        found.problems.append(Problem("unreadable", f"{cases_are} damaged, in text, judgments or labels."))
    if found.hidden and rebuild and not found.problems:
        with suppress(Refusal), sweeping.sole_import(project.database):  # An import that is running keeps its rows.
            found.hidden = 0
    if found.stale and rebuild and not found.problems:
        derive_again(project, found.stale, progress)
        rebuilt, found = len(found.stale), check(project, progress)
        found.rebuilt = rebuilt
        return found
    if found.stale:
        wrong = counted(len(found.stale), "case")
        found.problems.append(Problem("derived", f"Lists, search or figures are wrong about {wrong}."))
    return _with_notes(found)


def check_at(location: Location, progress: Progress | None = None, *, rebuild: bool = False) -> Checked:
    """Also of a project that is too damaged to open."""
    try:
        project = open_project(location)
    except (Damaged, NotProject) as refusal:
        if isinstance(refusal, NotProject) and not backups.known(location):
            raise
        said = str(refusal) if isinstance(refusal, Damaged) else f"The file {location} is no longer a project."
        return _with_notes(Checked(location, [Problem("file", said)]))
    with project:
        return check(project, progress, rebuild=rebuild)


def derive_again(project: OpenProject, pks: Sequence[int], progress: Progress) -> None:
    """In short transactions, each of which only puts rows right, so labelling need not wait."""
    for number, chunk in enumerate(labels.chunks(pks, cases.PAGE)):
        progress.report(number * cases.PAGE, len(pks))
        with project.database.writing() as connection:
            records = dict(zip(chunk, cases.read_records(connection, chunk), strict=True))
            checking.derive_again(connection, records, setup.read_policy(connection))
