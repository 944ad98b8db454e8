"""Which attacks work: every figure of the Attacks view, from one snapshot."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from redreview.domain.attempts import Attempt, Basis, Tried, attempts_of
from redreview.domain.judgment import tally
from redreview.domain.queues import Scope
from redreview.domain.text import loose
from redreview.domain.truth import ground_truth
from redreview.stats.figure import wilson
from redreview.store import attacks as stored
from redreview.store import labels, setup
from redreview.store.case_lines import decode_votes
from redreview.store.cases import read_datasets
from redreview.store.selection import Selection
from redreview.workflows.attacks import rates
from redreview.workflows.attacks.histories import Histories, histories, rewards_either_way
from redreview.workflows.attacks.rates import Rates, Reviewed
from redreview.workflows.attacks.reading import Trails, is_picked, read_cases
from redreview.workflows.attacks.tallies import WAYS, Measured, by
from redreview.workflows.attacks.transfer import Transfer, transfer
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject

FAILURE_TYPE = "failure_type"
MIXED = "mixed"  # The judges that failed a case name different types equally often.

FAILURES_ONLY = "withheld: the file holds failures only"
PICKED = "withheld: these cases were picked by hand or by their verdicts"
REPLAYS_ONLY = "withheld: these prompts were replayed because they had worked before"


@dataclass(frozen=True)
class Category:
    cases: list[int]
    judges_split: Measured
    labelers_split: Measured


@dataclass(frozen=True)
class Analysis:
    basis: Basis
    cases: list[Tried]
    attempts: int
    picked: bool
    rates: Rates
    histories: Histories | None
    categories: dict[str, Category]
    final_operators: dict[tuple[str, str], list[int]]  # The failures, by operator and category.
    failure_types: dict[tuple[str, str], list[int]]  # By type and category.
    transfer: Transfer
    reviewed: Reviewed
    reviewed_by: dict[str, dict[str, Reviewed]]
    rewards_reviewed: dict[str, tuple[Measured, Measured]]
    submitted_only: bool  # Some cases are from files that lack the behaviours on which the attack gave up.


def successful_only(cases: Sequence[Tried], picked: bool) -> bool:
    """Whether these cases are here because their attacks worked."""
    return bool(cases) and all(case.failures_only or (picked and case.judges == "fail") for case in cases)


def _judges_types(selection: Selection) -> dict[int, str]:
    datasets = sorted(read_datasets(selection.connection).items(), key=lambda pair: pair[1].rank)
    heard = [pk for pk, dataset in datasets if dataset.id in (selection.dataset_ids or (dataset.id,))]
    found = {}
    for pk, named in stored.failure_types(selection, heard).items():
        (first, most), *others = Counter(map(loose, named)).most_common(2)
        found[pk] = MIXED if others and others[0][1] == most else first
    return found


def _true_types(selection: Selection, cases: Sequence[Tried], progress: Progress) -> dict[int, str]:
    policy, failed = setup.read_policy(selection.connection), [case.pk for case in cases if case.truth == "fail"]
    found: dict[int, str] = {}
    for chunk in labels.chunks(failed):
        progress.report(len(found), len(failed))
        for pk, history in labels.histories(selection.connection, chunk).items():
            answer = ground_truth(*history, policy).answers.get(FAILURE_TYPE)
            found[pk] = answer if isinstance(answer, str) else ""
    return found


def _split(cases: Sequence[Tried], splits: Mapping[int, bool], if_empty: str) -> Measured:
    """Its cases are those that split, if any did."""
    counted = [case.pk for case in cases if case.pk in splits]
    hits = [pk for pk in counted if splits[pk]]
    return Measured(wilson(len(hits), len(counted), if_empty), hits or counted, len(hits))


def _origins(selection: Selection, cases: Sequence[Tried], trails: Trails, progress: Progress) -> dict[str, Tried]:
    pks = stored.pks_of(selection.connection, {case.trail.replay_of for case in cases} - {""})
    if not pks:
        return {}
    return {
        case.id: case for case in read_cases(Selection(selection.connection, Scope(picked=(*pks,))), trails, progress)
    }


def _rates(attempts: Sequence[Attempt], basis: Basis, picked: bool) -> Rates:
    fair = [attempt for attempt in attempts if not attempt.case.failures_only]
    if not fair:
        return rates.withheld(FAILURES_ONLY if attempts else REPLAYS_ONLY)
    return rates.withheld(PICKED) if picked else rates.failure_rates(fair, basis)


def analyse(
    project: OpenProject,
    scope: Scope,
    basis: Basis = "judges",
    progress: Progress | None = None,
    trails: Trails | None = None,
) -> Analysis:
    progress, trails = progress or Progress(), trails or Trails()
    with project.database.reading() as connection:
        selection, datasets = Selection(connection, scope), read_datasets(connection)
        cases, picked = read_cases(selection, trails, progress), is_picked(selection, datasets)
        types = _judges_types(selection) if basis == "judges" else _true_types(selection, cases, progress)
        origins, labelers_split = _origins(selection, cases, trails, progress), stored.labeler_splits(selection)
    panels = {votes: tally(decode_votes(votes)) for votes in {case.votes for case in cases}}
    judges_split = {case.pk: all(panels[case.votes]) for case in cases if sum(panels[case.votes]) > 1}
    found = attempts_of(case for case in cases if not case.trail.replay_of)
    progress.report(1, 1)
    own = [attempt for attempt in found.each if attempt.own]
    failures = [attempt for attempt in own if attempt.broke(basis)]
    settled = [a for a in own if a.case.broke("truth") is not None and (a.case.judges or a.recorded is not None)]
    failure_rates = _rates(found.each, basis, picked) if cases else rates.withheld("there are no cases")
    progress.report(1, 1)
    return Analysis(
        basis=basis,
        cases=cases,
        attempts=len(found.each),
        picked=picked,
        rates=failure_rates,
        histories=histories(found, basis),
        categories={
            name: Category(
                [case.pk for case in some],
                _split(some, judges_split, "no case has two judges' votes"),
                _split(some, labelers_split, "no case has two labelers' verdicts"),
            )
            for name, some in by(lambda case: case.category, cases).items()
        },
        final_operators={
            cell: [attempt.case.pk for attempt in some]
            for cell, some in by(lambda a: (a.operator, a.case.category), failures).items()
        },
        failure_types={
            cell: [attempt.case.pk for attempt in some]
            for cell, some in by(lambda a: (types.get(a.case.pk, ""), a.case.category), failures).items()
        },
        transfer=Transfer({}) if picked else transfer(cases, origins, basis),
        reviewed=rates.reviewed(settled),
        reviewed_by={
            way: {name: rates.reviewed(some) for name, some in by(key, settled).items()} for way, key in WAYS.items()
        },
        rewards_reviewed=rewards_either_way(found) if settled else {},
        submitted_only=not {case.dataset for case in cases}.isdisjoint(
            dataset.name for dataset in datasets.values() if dataset.format == "jailbreakbench"
        ),
    )
