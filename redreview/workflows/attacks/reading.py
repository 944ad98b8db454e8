"""The cases of a scope as attack analytics see them, and how they came to be there."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from sys import intern

from redreview.domain.attempts import Basis, Trail, Tried, judged
from redreview.domain.campaign import CAMPAIGN
from redreview.domain.errors import Refusal
from redreview.domain.filters import parse
from redreview.domain.judgment import RUN, Outlook
from redreview.domain.record import HANDOUT, Dataset
from redreview.domain.text import loose, shorten
from redreview.store import attacks as stored
from redreview.store.case_lines import decode_votes
from redreview.store.cases import PAGE, read_datasets
from redreview.store.database import Connection
from redreview.store.packed import PackedRows
from redreview.store.selection import Selection
from redreview.workflows.progress import Progress

# Datasets that hold a choice of other datasets' cases, and so say nothing of what a run kept.
_FOLLOW_UPS = (HANDOUT, RUN)
_BLIND_TO_OUTCOME = ("category", "operator", "model", "dataset", "text")


def checked_basis(verdicts: str) -> Basis:
    if verdicts not in ("judges", "truth"):
        raise Refusal(f'Verdicts cannot come from "{shorten(str(verdicts))}". Use judges or truth.')
    return "judges" if verdicts == "judges" else "truth"


class Trails:
    """Cases never change, so whoever measures again and again keeps one of these and reads each case once."""

    def __init__(self) -> None:
        self._known: tuple[set[str], dict[str, Trail]] = set(), {}

    def of(
        self, connection: Connection, rows: PackedRows, datasets: Mapping[int, Dataset], progress: Progress
    ) -> Mapping[str, Trail]:
        # The exception: a handout's abridged case becomes whole when its own dataset arrives.
        if (ids := {dataset.id for dataset in datasets.values()}) != self._known[0]:
            self._known = ids, {}
        known = self._known[1]
        unread = [row.case_pk for row in rows if row.id not in known]
        for done, (id, trail) in enumerate(stored.trails(connection, unread)):
            if done % PAGE == 0:
                progress.report(done, len(unread))
            known[id] = trail
        return known


def is_picked(selection: Selection, datasets: Mapping[int, Dataset]) -> bool:
    """Whether verdicts or a person's choice decided which cases are here, so that they stand for no others."""
    scope = selection.scope
    if scope.picked is not None or scope.queue.plan or any(dataset.stands_in for dataset in datasets.values()):
        return True
    return any(term.field not in _BLIND_TO_OUTCOME for term in parse(scope.queue.filter) + parse(scope.filter))


def runs_of(datasets: Mapping[int, Dataset]) -> dict[int, Dataset]:
    """The datasets that brought cases, the earliest first."""
    return dict(sorted(((pk, d) for pk, d in datasets.items() if d.format not in _FOLLOW_UPS), key=lambda p: p[1].rank))


def keeping_passes(connection: Connection, datasets: Mapping[int, Dataset]) -> set[int]:
    """The datasets that are not failures only. Files of one format that share a name are one run."""
    runs = defaultdict(set)
    for pk, dataset in runs_of(datasets).items():
        runs[loose(dataset.name), dataset.format].add(pk)
    return {
        pk
        for (_, format), run in runs.items()
        if format == CAMPAIGN or any(stored.has_cases(connection, pk, unflagged=True) for pk in run)
        for pk in run
    }


@lru_cache(maxsize=4096)
def verdict_of(votes: str, decision: bool | None) -> str | None:
    return judged(Outlook(decode_votes(votes), decision))


def read_cases(selection: Selection, trails: Trails, progress: Progress) -> list[Tried]:
    connection = selection.connection
    datasets, rows = read_datasets(connection), stored.case_rows(selection)
    known, whole = trails.of(connection, rows, datasets, progress), keeping_passes(connection, datasets)
    runs = [pk for pk, dataset in runs_of(datasets).items() if dataset.id in (selection.dataset_ids or (dataset.id,))]
    ranks = {pk: rank for rank, pk in enumerate(runs)}
    latest, kept = dict[int, int](), set[int]()
    for pk, dataset, _, _ in stored.source_rows(selection):
        if dataset in ranks:
            latest[pk] = max(ranks[dataset], latest.get(pk, 0))
            if dataset in whole:
                kept.add(pk)
    return [
        Tried(
            pk=pk,
            id=id,
            source_id=source_id,
            group=group or known[id].prompt or pk,
            category=intern(category),
            attack=intern(attack),
            model=intern(model),
            dataset=datasets[runs[latest[pk]]].name if pk in latest else "",
            trail=known[id],
            votes=intern(votes),
            judges=verdict_of(votes, decision),
            truth=truth or ("undecided" if state == "split" else None),
            failures_only=pk in latest and pk not in kept,
            run=latest.get(pk, 0),
        )
        for pk, id, source_id, group, category, attack, model, truth, state, votes, decision in rows
    ]
