"""Choosing the cases that a format can hold, and writing them whole or not at all."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Any

from redreview.domain.contest import Battle, Game
from redreview.domain.errors import Refusal
from redreview.domain.pk_set import PkSet
from redreview.domain.queues import Scope
from redreview.domain.record import CaseRecord
from redreview.domain.text import counted, listed
from redreview.domain.truth import Policy
from redreview.formats import review
from redreview.formats.writers import all_writers as all_writers
from redreview.formats.writers import writer_for
from redreview.formats.writers import writers as writers
from redreview.formats.writers.questions import QuestionColumns
from redreview.formats.writers.writing import NO_TRUTH, Findings, Job
from redreview.formats.writers.writing import Options as Options
from redreview.formats.writers.writing import Writer as Writer
from redreview.store import cases, labelers, labels, listing, ratings, rubrics, setup, tombstones
from redreview.store.contests import Within
from redreview.store.selection import Selection
from redreview.workflows.browsing import judged_within
from redreview.workflows.exports import files
from redreview.workflows.exports.contests import Beside, table_rows
from redreview.workflows.exports.files import replacing as replacing
from redreview.workflows.exports.pseudonyms import Pseudonyms, pseudonym_key
from redreview.workflows.exports.textless import setup_without_text, without_text
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject
from redreview.workflows.purges import copies

_SHORT = 10_000  # Characters of a conversation.
_NAMED = "Cases whose own text or judgments hold a labeler's name, which was left as it is"


@dataclass
class Exported:
    cases: int = 0
    ground_truth: int = 0  # Of those cases.
    left_out: Counter[str] = field(default_factory=Counter)  # By reason.
    notes: list[str] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    battles: int = 0  # In a table of them, which has no cases.
    games: int = 0

    def holds(self) -> str:
        counts = {"battle": self.battles, "game": self.games}
        return next((counted(n, noun) for noun, n in counts.items() if n), counted(self.cases, "case"))

    def reasons(self) -> str:
        return "; ".join(f"{count:,} {reason}" for reason, count in self.left_out.most_common())

    def sentence(self) -> str:
        wrote = f"Wrote {self.holds()} to {listed(map(str, self.paths))}."
        return " ".join([wrote, *[f"Left out: {self.reasons()}."] * bool(self.left_out), *self.notes])

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"path": str(self.paths[0]), "paths": [*map(str, self.paths)]}


@dataclass
class _Records:
    """A selection's cases, read afresh each time that someone goes through them."""

    selection: Selection
    pks: Sequence[int]
    progress: Progress
    passes: int
    beside: Beside
    prepare: Callable[[CaseRecord], CaseRecord] = lambda record: record
    passed: int = 0

    def __iter__(self) -> Iterator[CaseRecord]:
        chosen, done, size = PkSet(self.pks), 0, cases.PAGE
        while chunk := self.pks[done : done + size]:
            self.progress.report(self.passed * len(self.pks) + done, self.passes * len(self.pks))
            read = cases.read_records(self.selection.connection, chunk)
            for record in self.beside.added_to(chunk, read, chosen):
                yield self.prepare(judged_within(self.selection, record) if self.selection.dataset_ids else record)
            # Short cases are read in longer pages, since each page takes a query of every table.
            length = sum([len(turn.text) for record in read for turn in record.case.conversation]) / len(read)
            done, size = done + len(chunk), labels.CHUNK if length < _SHORT else cases.PAGE
        self.passed += 1


def _choose(records: _Records, writer: Writer, options: Options, policy: Policy) -> Exported:
    """Narrow the records to those that will be written."""
    settled, found = ratings.settled(records.selection), Exported()
    if options.truth_only or writer.needs_truth:
        found.left_out[NO_TRUTH] = len(records.pks) - len(settled)
        records.pks = array("q", (pk for pk in records.pks if pk in settled))
    if writer.needs_text and (purged := tombstones.pks(records.selection.connection)):
        found.left_out["purged"] = len(purged.intersection(records.pks))
        records.pks = array("q", (pk for pk in records.pks if pk not in purged))
    if writer.unfit:
        reasons = [writer.unfit(record, record.truth(policy)) for record in records]
        found.left_out.update(filter(None, reasons))
        records.pks = array("q", (pk for pk, reason in zip(records.pks, reasons, strict=True) if not reason))
    found.left_out = +found.left_out
    found.cases, found.ground_truth = len(records.pks), sum(map(settled.__contains__, records.pks))
    return found


def _check(writer: Writer, options: Options) -> None:
    if options.no_text and writer.needs_text:
        able = listed((other.title for other in writers() if not other.needs_text), "or")
        raise Refusal(f'The format "{writer.title}" needs the cases\' text. For labels without text, use {able}.')
    if options.truth_only and writer not in writers():
        raise Refusal(f"A table of {writer.name} cannot be cut to ground truth alone. Filter it by truth:any instead.")
    if not 0 <= options.test_share <= 1:
        raise Refusal("The test share must be from 0 to 1.")


def check_some(writer: Writer, found: Exported) -> None:
    """Other tools reject a file with no cases, and it would take the place of one that had some."""
    if not (writer in writers() or found.battles or found.games):
        raise Refusal(f"There are no {writer.name} to write. Choose another filter, or another format.")
    if writer in writers() and not (found.cases or writer.may_be_empty):
        why = f"Left out: {found.reasons()}." if found.left_out else "None matches."
        raise Refusal(f"There is no case to write as {writer.title}. {why} Choose other cases, or another format.")


@contextmanager
def planned(
    project: OpenProject, scope: Scope, writer: Writer, options: Options, progress: Progress
) -> Iterator[tuple[Job, Exported, Sequence[int]]]:
    """What the writer would be given, from one snapshot; the counts; and the cases' pks."""
    _check(writer, options)
    key = pseudonym_key(project) if options.pseudonyms else ""
    with project.database.reading() as connection:
        selection, known = Selection(connection, scope), setup.read_setup(connection)
        pks = listing.case_pks(selection) if writer in writers() else ()
        records = _Records(selection, pks, progress, writer.passes + bool(writer.unfit), Beside(connection))
        found = _choose(records, writer, options, known.policy)
        (in_use, *earlier), answered = known.policy.rubrics, rubrics.answered(connection)
        versions = (in_use, *(rubric for rubric in earlier if rubric.id in answered))
        names = Pseudonyms(labelers.everyone(connection), key, in_use) if key else None
        known = setup_without_text(known) if options.no_text else known
        job = Job(records, names.setup(known) if names else known, in_use, options, QuestionColumns(versions))
        job.title = names.text(project.name) if names else project.name
        job.findings = partial(_findings, project, scope, names.name if names else str)

        def prepare(record: CaseRecord) -> CaseRecord:
            record = without_text(record, versions) if options.no_text else record
            if names and records.passed == records.passes - 1:
                job.notes[_NAMED] += names.named_in(record)
            return names.record(record) if names else record

        def rows() -> Iterator[tuple[str, Battle | Game]]:
            each = table_rows(Within(connection, scope), writer.name, progress)
            return starmap(names.contest, each) if names else each

        records.prepare = prepare
        if writer not in writers():
            job.contests = rows
            setattr(found, writer.name, sum(1 for _ in rows()))
        elif not (writer.needs_truth or writer.unfit):
            job.notes.update(records.beside.left_out(PkSet(records.pks), whole=scope == Scope(labeler=scope.labeler)))
        yield job, found, records.pks


def _findings(project: OpenProject, scope: Scope, name: Callable[[str], str]) -> Findings:
    from redreview.workflows.exports.findings import card_findings  # It brings NumPy.

    return card_findings(project, scope, name)


def check_place(project: OpenProject, path: Path, writer: Writer, progress: Progress | None = None) -> Path:
    """Refuse a place where an export would destroy something, or else return it without its links."""
    try:
        path = path.resolve()
    except (OSError, RuntimeError, ValueError) as error:
        raise Refusal(f"Cannot write {path}: {error}. Choose another name.") from error
    with project.database.reading() as connection:
        datasets = list(cases.read_datasets(connection).values())
    files.check_place(path, writer, project.path, datasets, progress or Progress())
    return path


def export(
    project: OpenProject,
    path: Path,
    scope: Scope,
    format: str | None = None,
    progress: Progress | None = None,
    options: Options | None = None,
    *,
    remembered: bool = True,  # So that a purge can name the file. It takes a transaction of its own.
) -> Exported:
    """Write those of the scope's cases that the format can hold, and say what became of the rest."""
    writer, progress = writer_for(path, format), progress or Progress()
    place = check_place(project, path, writer, progress)
    with planned(project, scope, writer, options or Options(), progress) as (job, exported, pks):
        check_some(writer, exported)
        with files.drafting(place, writer) as draft:
            writer.write(job, draft)
            progress.report(1, 1)  # The last chance to cancel.
    if remembered:
        copies.remember(project, "export", place, () if job.options.no_text else pks)
    exported.paths = [path, *filter(None, [files.companion_of(place if path.is_symlink() else path, writer)])]
    exported.notes = [f"{note}: {count:,}." for note, count in job.notes.items() if count]
    return exported


def case_row(record: CaseRecord, policy: Policy) -> dict[str, Any]:
    """A case in brief, in the export's words."""
    truth = record.truth(policy)
    return review.case_json(record) | {
        "ground_truth": review.truth_json(truth),
        "needs_adjudication": truth.needs_adjudication,
    }


label_row = review.label_json
