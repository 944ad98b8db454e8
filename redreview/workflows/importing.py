"""Importing files of results: all of them, or nothing."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from redreview.domain.contest import Contest
from redreview.domain.overlap import overlapped
from redreview.domain.queues import Scope
from redreview.domain.record import Account, count_rows
from redreview.domain.rubric import Rubric
from redreview.domain.truth import Policy
from redreview.domain.vote import NamedVote
from redreview.store import cases, datasets, setup, staging, sweeping
from redreview.store.bulk import PAUSE_SECONDS
from redreview.store.staged_contests import StagedContests, count_new, known_names
from redreview.workflows.imports.batches import Batch
from redreview.workflows.imports.plan import Options as Options
from redreview.workflows.imports.plan import Planned, find_files, recall
from redreview.workflows.imports.reading import Files
from redreview.workflows.imports.summary import Imported
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject, default_rubric
from redreview.workflows.purges.screen import FileScreen
from redreview.workflows.rankings.contests import counted_twice

_CATCH_UP_EVERY = 16  # Batches. The log starts again only when upkeep has reached its end with nobody writing.


def _planned(
    project: OpenProject | None, paths: Sequence[Path], options: Options, progress: Progress
) -> tuple[list[Planned], list[str]]:
    accounts: list[Account] = []
    if project:
        with project.database.reading() as connection:
            accounts = list(datasets.read_accounts(connection).values())
    files, passed_over = find_files(paths, options, progress)
    return [recall(planned, accounts, progress) for planned in files], passed_over


def _stage(stage: staging.Staging, batches: Iterator[Batch], policy: Policy) -> int:
    """This thread reads a batch while another stores the last, and a third does the database's upkeep.

    Returns how many votes and battles lack a case.
    """
    contests, waiting = StagedContests(stage), list[Contest | NamedVote]()
    keeping: Future[None]

    def store(numbered: tuple[int, Batch]) -> None:
        nonlocal keeping
        number, (batch, between) = numbered
        if batch:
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
    with sweeping.sole_import(database):
        with database.reading() as connection:
            known, policy = list(cases.read_datasets(connection).values()), setup.read_policy(connection)
            earlier = datasets.read_accounts(connection)
        # Only an empty project takes over an export's settings: elsewhere they would change ground truth unasked.
        adopt = not known
        files, stage = Files(planned, known, progress), staging.Staging(database)
        screen = FileScreen(database, project.rubrics)
        with closing(files.batches(project.rubric, screen)) as batches:
            unplaced = _stage(stage, batches, policy)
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


def _finished(files: Files, passed_over: list[str]) -> Imported:
    files.imported.raters = [(d.name, rater) for d, raters in files.raters.items() for rater in raters.values()]
    files.imported.notes += [f"Passed over {why[:300]}" for why in passed_over[:20]]
    if passed_over[20:]:
        files.imported.notes.append(f"Passed over {len(passed_over) - 20:,} more files.")
    return files.imported


def dry_run(project: OpenProject | None, paths: Sequence[Path], options: Options) -> Imported:
    """Read the files through and count their cases, writing nothing."""
    rubric, progress = project.rubric if project else Rubric.from_definition(default_rubric()), Progress()
    planned, passed_over = _planned(project, paths, options, progress)
    files, seen = Files(planned, [], progress), set[str]()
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
        counts.update(count_rows(row for record in new for row in (*record.labels, *record.adjudications)))
        said = (judgment for record in new for source in record.sources for judgment in source.judgments)
        counts["quality_reviews_added"] += sum(judgment.role == "quality_review" for judgment in said)
    vars(files.imported).update(counts)
    files.imported.dry_run = True
    if files.imported.cases_known and files.imported.labelers:
        files.imported.notes.append("Labels for cases that are already known are not counted in a dry run.")
    files.imported.notes.append("This was a dry run: nothing was changed.")
    return _finished(files, passed_over)
