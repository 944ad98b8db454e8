"""Importing files of results: all of them, or nothing."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from os.path import commonpath
from pathlib import Path
from typing import NamedTuple

from redreview.domain.contest import Contest
from redreview.domain.direction import Rater
from redreview.domain.mapping import sounds_good
from redreview.domain.overlap import overlapped
from redreview.domain.parts import AT_A_TIME
from redreview.domain.queues import Scope
from redreview.domain.record import Account, CaseRecord, Dataset, Setup, import_time
from redreview.domain.rubric import Rubric
from redreview.domain.text import checked_name, content_hash, loose, one_line
from redreview.domain.truth import Policy
from redreview.domain.vote import NamedVote
from redreview.formats.files.table import let_go
from redreview.formats.reading import Reading
from redreview.store import cases, datasets, setup, staging
from redreview.store.bulk import PAUSE_SECONDS
from redreview.store.prepared import Prepared
from redreview.store.staged_contests import StagedContests, count_new, known_names
from redreview.workflows.import_plan import Options as Options
from redreview.workflows.import_plan import Planned, find_files, recall, settle
from redreview.workflows.import_summary import Imported, guess_note
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject, default_rubric
from redreview.workflows.purges.screen import FileScreen
from redreview.workflows.rankings.contests import counted_twice

# A batch holds the write lock, so it must be short enough that a label never notices.
_BATCH_CASES = 1024
_BATCH_CHARACTERS = 4_000_000
_JUDGMENT, _LABEL = 2000, 20_000  # Storing one takes about as long as this many characters do.
_CATCH_UP_EVERY = 16  # Batches. The log starts again only when upkeep has reached its end with nobody writing.
_BATCH_CONTESTS = 2000
Batch = tuple[Prepared, list[Contest | NamedVote]]


class Part(NamedTuple):
    """A few of a batch's records, and what came between them."""

    records: list[CaseRecord]
    between: list[Contest | NamedVote]
    ends_batch: bool


def _weight(record: CaseRecord) -> int:
    weight = _LABEL * (len(record.labels) + len(record.adjudications))
    for turn in record.case.conversation:
        weight += len(turn.text)
    for source in record.sources:
        weight += _JUDGMENT * len(source.judgments)
    return weight


class _Files:
    """The cases of several files, in batches within which ids are distinct."""

    def __init__(self, files: Sequence[Planned], known: list[Dataset], progress: Progress) -> None:
        self.setups: list[Setup] = []
        self.imported = Imported()
        self.raters: dict[Dataset, dict[str, Rater]] = {}
        self.accounts: dict[str, Account] = {}  # By dataset id.
        self._counted: set[str] = set()  # A case that two files have must not weigh twice in the share flagged.
        for planned in files:
            planned.file.on_read = lambda _: progress.report(0, 0)
        self._files, self._known, self._progress = settle(files, progress), known, progress
        self._gathered = [planned.file for planned in files if planned.reader.gathers]
        self._total, self._finished = sum(planned.file.size() for planned in files), 0

    @cached_property
    def _folder(self) -> tuple[Path, str]:
        """What holds the files that make one dataset, and their hash."""
        folder = Path(commonpath([file.path.absolute() for file in self._gathered]))
        return folder, content_hash(sorted(file.sha256() for file in self._gathered))

    def _gathers(self, planned: Planned) -> bool:
        return planned.reader.gathers and len(self._gathered) > 1

    def _dataset(self, planned: Planned) -> Dataset:
        """The same bytes read the same way are the same dataset, whatever the file is called and whoever imports it."""
        options, gathers = planned.options, self._gathers(planned)
        path, sha256 = self._folder if gathers else (planned.file.path, planned.file.sha256())
        given = checked_name(options.dataset, "dataset") if options.dataset else ""
        directions = {name: vars(direction) for name, direction in options.directions.items()}
        raters = [options.mapping.judges, options.mapping.humans, directions]
        id = f"d1-{content_hash([sha256, given, options.sheet or '', *filter(None, raters)])}"
        again = planned.remembered and not (given or options.fail_values or options.pass_values)
        for known in reversed(self._known):
            if known.id == id or (again and known.source_hash == sha256):
                return known
        name = stem = given or one_line(Path(path.name.removesuffix(".gz")).stem)[:90] or "dataset"
        taken, number = {loose(dataset.name) for dataset in self._known}, 1
        while not given and loose(name) in taken:
            number += 1
            name = f"{stem}-{number}"
        at = import_time(self._known)
        self._known.append(Dataset(id, name, planned.reader.name, one_line(path.name), sha256, at))
        return self._known[-1]

    def _records(self, planned: Planned, reading: Reading) -> Iterator[CaseRecord | Contest | NamedVote]:
        planned.file.on_read = lambda position: self._progress.report(self._finished + position, self._total)
        judges, labelers, empty = dict.fromkeys(self.imported.judges), dict.fromkeys(self.imported.labelers), True
        for item in planned.items(reading):
            if isinstance(item, Setup):
                self.setups.append(item)
                continue
            empty = False
            if not isinstance(item, CaseRecord):
                yield item
                continue
            item = reading.identified(item)
            for source in item.sources:
                for judgment in source.judgments:
                    if judgment.role != "quality_review":
                        judges[judgment.judge] = None
            for label in item.labels:
                labelers[label.labeler.name] = None
            if self._counted.isdisjoint(names := (item.id, *item.keys)):
                self.imported.cases_read += 1
                self.imported.flagged += item.outlook.flagged
            if len(self._files) > 1:
                self._counted.update(names)
            yield item
        planned.expect_cases(reading, not empty)
        self.imported.judges, self.imported.labelers = list(judges), list(labelers)
        self._finished += planned.file.size()

    def _account_for(self, planned: Planned, reading: Reading) -> None:
        imported, file, name = self.imported, planned.file, one_line(planned.file.path.name)
        guess = file.guessed_encoding or None
        found = {"format": planned.reader.name, "title": planned.reader.title, "guessed_encoding": guess}
        imported.files.append({"file": name, "dataset": reading.dataset.name, **found})
        imported.datasets = list(dict.fromkeys([*imported.datasets, reading.dataset.name]))
        imported.rows_skipped += reading.rows_skipped
        whole = reading.dataset.source_name if self._gathers(planned) else ""
        imported.skipped += [
            {"file": whole or name, "row": f"{name} ({where})" if whole else where, "reason": reason}
            for where, reason in reading.skipped
        ]
        self.raters.setdefault(reading.dataset, {}).update({rater.name: rater for rater in reading.raters})
        if (raters := self.raters[reading.dataset]) or planned.reader.holds == "cases":
            self.accounts[reading.dataset.id] = Account((*raters.values(),), tuple(reading.columns), reading.mapping)
        notes = [
            *reading.notes,
            *[guess_note(name, guess or "")] * bool(guess),
        ]
        if planned.remembered and reading.raters:
            notes.append(f"{name} was read with the choices made for an earlier table with the same columns.")
        for rater in reading.raters if planned.reader.maps else ():
            if sounds_good(rater.name) and rater.direction.verdict("1") == "fail":
                notes.append(f"Check {rater.name}: true is read as fail, though its name suggests the opposite.")
        imported.notes = list(dict.fromkeys([*imported.notes, *notes]))

    def parts(self, rubric: Rubric) -> Iterator[Part]:
        share = 2 if self._known else 1  # Nobody labels in an empty project, so its batches may be longer.
        most, heaviest = _BATCH_CASES // share, _BATCH_CHARACTERS // share
        for planned in self._files:
            reading = planned.reading(self._dataset(planned), rubric)
            ids, size = set[str](), 0  # Of the batch.
            records, contests = list[CaseRecord](), list[Contest | NamedVote]()
            for item in self._records(planned, reading):
                again = isinstance(item, CaseRecord) and item.id in ids
                if again or len(ids) >= most or size > heaviest or len(contests) >= _BATCH_CONTESTS:
                    yield Part(records, contests, True)
                    ids, size, records, contests = set(), 0, [], []
                elif len(records) == AT_A_TIME:
                    yield Part(records, [], False)
                    records = []
                if isinstance(item, CaseRecord):
                    ids.add(item.id)
                    records.append(item)
                    size += _weight(item)
                else:
                    contests.append(item)
            yield Part(records, contests, True)
            self._account_for(planned, reading)
        let_go()
        self._progress.report(self._total, self._total)


def _planned(
    project: OpenProject | None, paths: Sequence[Path], options: Options, progress: Progress
) -> tuple[list[Planned], list[str]]:
    accounts: list[Account] = []
    if project:
        with project.database.reading() as connection:
            accounts = list(datasets.read_accounts(connection).values())
    files, passed_over = find_files(paths, options, progress)
    return [recall(planned, accounts, progress) for planned in files], passed_over


def _batches(parts: Iterator[Part], screen: FileScreen) -> Iterator[Batch]:
    batch = Prepared()
    for records, between, ends_batch in parts:
        batch.add(screen.records(records))
        if ends_batch:
            yield batch, screen.contests(between)
            batch = Prepared()


def _stage(stage: staging.Staging, batches: Iterator[Batch], policy: Policy) -> int:
    """This thread reads a batch while another stores the last, and a third does the database's upkeep.

    Returns how many votes and battles lack a case.
    """
    contests, waiting = StagedContests(stage), list[Contest | NamedVote]()
    keeping: Future[None]

    def store(numbered: tuple[int, Batch]) -> None:
        nonlocal keeping
        number, (batch, between) = numbered
        if batch.records:
            with stage.database.writing() as connection:
                stage.store(connection, batch, policy)
            time.sleep(PAUSE_SECONDS)
        waiting.extend(contests.add(between))
        if number % _CATCH_UP_EVERY == 0:
            keeping.result()
            upkeep()
        elif keeping.done():
            keeping.result()
            keeping = keeper.submit(upkeep)

    with stage.database.loading() as upkeep, ThreadPoolExecutor(1) as keeper:
        keeping = keeper.submit(upkeep)
        overlapped(enumerate(batches, 1), store)
        keeping.result()
    return len(contests.add(waiting))  # Their second case may have come later in the file.


def import_files(
    project: OpenProject, paths: Sequence[Path], options: Options | None = None, progress: Progress | None = None
) -> Imported:
    progress = progress or Progress()
    return import_planned(project, *_planned(project, paths, options or Options(), progress), progress)


def import_planned(
    project: OpenProject, planned: list[Planned], passed_over: list[str], progress: Progress
) -> Imported:
    database = project.database
    with staging.sole_import(database):
        with database.reading() as connection:
            known, policy = list(cases.read_datasets(connection).values()), setup.read_policy(connection)
            earlier = datasets.read_accounts(connection)
        # Only an empty project takes over an export's settings: elsewhere they would change ground truth unasked.
        adopt = not known
        files, stage = _Files(planned, known, progress), staging.Staging(database)
        screen = FileScreen(database, project.rubrics)
        unplaced = _stage(stage, _batches(files.parts(project.rubric), screen), policy)
        accounts = files.accounts
        with database.writing() as connection:
            for other in files.setups:
                setup.take_over(connection, other, with_policy=adopt and other is files.setups[0])
                accounts = accounts | other.accounts
            for id, account in accounts.items():
                datasets.set_account(connection, id, account, unless_set=True)
            after = setup.read_policy(connection)
            stage.publish(connection, after, staged_under=policy)
            files.imported.notes += screen.notes(screen.publish(connection))
    if adopt:
        project.refresh()
    database.tidy()
    imported = _finished(files, passed_over)
    vars(imported).update(stage.counts, datasets=list(dict.fromkeys(stage.dataset_names.values())))
    # A file that was imported before keeps the directions that it has been given since.
    imported.raters = [
        (dataset.name, rater)
        for dataset, raters in files.raters.items()
        for rater in (earlier[dataset.id].raters if dataset.id in earlier else raters.values())
    ]
    if imported.battles_added or imported.games_added:
        with database.reading() as connection:
            for kind in ("battle", "game"):
                imported.notes += counted_twice(connection, kind, Scope(), imported.datasets)
    if unplaced:
        imported.notes.append(f"Votes and battles left out, since one of their cases is not here: {unplaced:,}.")
    if any(other.policy.to_json() != after.to_json() for other in files.setups):
        imported.notes.append("Ground truth follows this project's settings, which differ from the export's.")
    if any(other.rubric not in ("", after.rubrics[0].id) for other in files.setups):
        imported.notes.append("This project keeps its own rubric. The export's labels keep the meaning of theirs.")
    return imported


def _finished(files: _Files, passed_over: list[str]) -> Imported:
    files.imported.raters = [(d.name, rater) for d, raters in files.raters.items() for rater in raters.values()]
    files.imported.notes += [f"Passed over {why[:300]}" for why in passed_over[:20]]
    if passed_over[20:]:
        files.imported.notes.append(f"Passed over {len(passed_over) - 20:,} more files.")
    return files.imported


def dry_run(project: OpenProject | None, paths: Sequence[Path], options: Options) -> Imported:
    """Read the files through and count their cases, writing nothing."""
    rubric, progress = project.rubric if project else Rubric.from_definition(default_rubric()), Progress()
    planned, passed_over = _planned(project, paths, options, progress)
    files, seen = _Files(planned, [], progress), set[str]()
    counts = Counter[str]()
    for batch, between, _ in files.parts(rubric):
        new = [record for record in batch if seen.isdisjoint((record.id, *record.keys))]
        seen.update(name for record in new for name in (record.id, *record.keys))
        if project:
            with project.database.reading() as connection:
                known = cases.known_as(connection, new)
                seen.update(known_names(connection, between))
            new = [record for record in new if record.id not in known]
        files.imported.cases_added += len(new)
        files.imported.cases_known += len(batch) - len(new)
        counts.update(count_new(between, seen))
    vars(files.imported).update(counts)
    files.imported.dry_run = True
    files.imported.notes.append("This was a dry run: nothing was changed.")
    return _finished(files, passed_over)
