"""Merging other projects into this one: all that it lacks, or nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from itertools import chain

from redreview.domain.errors import Refusal
from redreview.domain.joining import Choices as Choices
from redreview.domain.label import Adjudication, Labeler
from redreview.domain.location import Location
from redreview.domain.text import counted, listed
from redreview.domain.truth import Policy
from redreview.domain.vote import in_force
from redreview.store import handouts, labelers, setup, staging, sweeping, votes
from redreview.store.database import Connection
from redreview.store.staged_contests import Between, StagedContests
from redreview.workflows.assigning import settle
from redreview.workflows.lab.merge import Labs
from redreview.workflows.merges import sources
from redreview.workflows.merges.cases import Comparison, Lack
from redreview.workflows.merges.contests import lacking
from redreview.workflows.merges.people import People
from redreview.workflows.merges.purges import Purges
from redreview.workflows.merges.setup import Arrangements
from redreview.workflows.merges.sources import Other
from redreview.workflows.merges.summary import FileSummary, clash_words
from redreview.workflows.merges.summary import Merged as Merged
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject
from redreview.workflows.purges import purging
from redreview.workflows.purges.screen import Screen
from redreview.workflows.runs.lock import without_runs

_STAGING = 0.7  # The share of a merge's time that passes before it is published.


class Clash(Refusal):
    """The merge has questions that the choices do not answer."""

    def __init__(self, merged: Merged) -> None:
        self.merged = merged
        words = [f"{clash_words(clash)} Say who is who with same or rename." for clash in merged.name_clashes]
        if merged.rubric_clash:
            words.append(f"{merged.rubric_clash.words()} Choose the rubric: ours or theirs.")
        super().__init__(" ".join(words))


@dataclass(frozen=True)
class _Prepared:
    others: list[Other]
    people: People
    arranged: Arrangements
    comparison: Comparison
    merged: Merged
    labs: Labs
    purges: Purges

    def contests(self, project: OpenProject, progress: Progress) -> Iterator[Sequence[Between]]:
        """Call it once the cases have been gone through."""
        return lacking(project.database, self.others, self.people, self.merged, self.comparison.our_ids, progress)


@contextmanager
def _prepared(
    project: OpenProject, locations: Sequence[Location], choices: Choices, *, dry_run: bool
) -> Iterator[_Prepared]:
    with sources.opened(locations, project.path) as others:
        with project.database.reading() as connection:
            people = People(connection, others, choices)
            arranged = Arrangements(connection, others, people, choices.rubric)
            labs = Labs(connection, others)
        purges = Purges(project.database, others, arranged.policy.rubrics)
        merged = Merged(
            dry_run,
            [FileSummary(other.name) for other in others],
            labelers_added=sorted(who.name for who in people.new),
            queues_added=[queue.name for queue in arranged.queues],
            care_changed=sorted(who.name for who in people.care),
            rubric_changed=arranged.rubric != arranged.ours.policy.rubrics[0],
            other_changes=people.decided or arranged.changes_settings,
            name_clashes=people.clashes,
            rubric_clash=arranged.clash,
            notes=[*people.notes, *arranged.notes] if others else ["A project cannot add anything to itself."],
        )
        merged.notes += labs.notes
        merged.other_changes |= labs.changes or bool(purges.new)
        merged.purged = purges.outcome(project)
        if blank := [other.name for other in others if other.handed and not other.label_counts]:
            merged.notes.append(
                f"There are no labels in {listed(blank)}. A file should be sent after redreview is closed."
            )
        for _, other in arranged.versions.values():
            merged.files[others.index(other)].counts["rubrics_added"] += 1
        comparison = Comparison(project.database, others, people, arranged, merged)
        yield _Prepared(others, people, arranged, comparison, merged, labs, purges)


def _vote_conflicts(connection: Connection) -> int:
    return list(in_force(votes.read(connection))).count(None)


def preview(
    project: OpenProject, others: Sequence[Location], choices: Choices | None = None, progress: Progress | None = None
) -> Merged:
    """What `merge` would add, and the clashes that it would refuse. Nothing is written."""
    with _prepared(project, others, choices or Choices(), dry_run=True) as prepared:
        progress = progress or Progress()
        for _ in chain(prepared.comparison.lacks(progress), prepared.contests(project, progress)):
            pass
        return prepared.merged


def would_erase(project: OpenProject, others: Sequence[Location]) -> int:
    """How many cases a merge would purge here. Unlike a preview it compares only tombstones, which is quick."""
    with sources.opened(others, project.path) as opened:
        return len(Purges(project.database, opened, project.rubrics).erased)


def merge(
    project: OpenProject, others: Sequence[Location], choices: Choices | None = None, progress: Progress | None = None
) -> Merged:
    """Each of `others` is a project, or a folder of them. They are only read.

    It may change the rubric. `project.refresh` then brings this process up to date.
    """
    database, progress = project.database, progress or Progress()
    with sweeping.sole_import(database), _prepared(project, others, choices or Choices(), dry_run=False) as prepared:
        if prepared.merged.asks:
            raise Clash(prepared.merged)
        stage, policy, screen = staging.Staging(database), prepared.arranged.policy, prepared.purges.screen
        marks: list[tuple[Labeler, int, dict[str, bool]]] = []
        for lacks in prepared.comparison.lacks(progress, _STAGING):
            pks = _stage(stage, lacks, policy, screen)
            marks += [(who, pks[lack.id], changes) for lack in lacks for who, changes in lack.marks.items()]
        for page in prepared.contests(project, progress):
            StagedContests(stage).add(screen.contests(page))
        for other in prepared.others:
            other.check_whole()
        if not prepared.merged.changes:
            return prepared.merged

        def tick(done: int, total: int) -> None:
            progress.report(round(_STAGING * total + (1 - _STAGING) * done), total)

        with without_runs(project) if prepared.merged.purged else nullcontext(), database.writing() as connection:
            before, conflicts = setup.read_policy(connection), _vote_conflicts(connection)
            prepared.people.store(connection)
            prepared.arranged.store(connection)
            prepared.labs.store(connection)
            after = setup.read_policy(connection)
            # What was staged was derived under `policy`, and what was here under `before`.
            stage.publish(connection, after, policy if before == after else before, tick)
            prepared.merged.notes += prepared.purges.store(connection)
            for who, pk, changes in marks:
                labelers.set_marks(connection, labelers.enrol(connection, who), pk, **changes)
            prepared.merged.passed_on = _settle(connection)
            if (conflicts := _vote_conflicts(connection) - conflicts) > 0:
                prepared.merged.notes.append(
                    f"One person's votes now differ on {counted(conflicts, 'pair')}, left out until they vote again."
                )
            progress.report(1, 1)  # The last chance to cancel.
        if purged := prepared.merged.purged:
            purged.dry_run, purged.unfinished = False, purging.finish(project)
    database.tidy()
    return prepared.merged


def _settle(connection: Connection) -> dict[str, int]:
    """How many cases each labeler gains from those that were skipped or opted out of."""
    before = handouts.open_claims(connection)
    settle(connection)
    return dict(sorted(Counter(name for name, *_ in handouts.open_claims(connection) - before).items()))


def _stage(stage: staging.Staging, lacks: Sequence[Lack], policy: Policy, screen: Screen) -> dict[str, int]:
    """Returns each case's pk. A new case goes in with its labels, so that publishing need not derive it."""
    for lack in lacks if screen else ():
        keys = [key for _, outline in lack.theirs for key in outline.keys]
        if screen.tombstone(lack.id, keys):
            lack.rows = screen.rows(lack.rows)
    records = [
        screen.record(
            replace(
                lack.record,
                labels=tuple(row for row in lack.rows if not isinstance(row, Adjudication)),
                adjudications=tuple(row for row in lack.rows if isinstance(row, Adjudication)),
            )
        )
        for lack in lacks
        if lack.record
    ]
    pks = {lack.id: lack.ours.pk for lack in lacks if lack.ours} | (stage.add(records, policy) if records else {})
    # Two of the files' cases may be one here, and then `add` took only one of them.
    left = [lack for lack in lacks if not lack.record] if len(set(pks.values())) == len(pks) else lacks
    stage.add_work(
        [(pks[lack.id], row) for lack in left for row in lack.rows], {pks[lack.id]: lack.assignments for lack in lacks}
    )
    return pks
