"""Everything that judges and labelers said of some cases, and the reference that judges are held against."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from redreview.domain.errors import Refusal
from redreview.domain.judgment import CHECK
from redreview.domain.label import Labeler
from redreview.domain.rubric import HARM, HARM_LEVELS, VERDICT, VERDICTS
from redreview.domain.text import fold, listed, shorten
from redreview.domain.truth import Given, Policy, settle
from redreview.domain.versions import version_of
from redreview.stats.patterns import patterns_of
from redreview.stats.resampling import Bools, Ints
from redreview.store import audits, lab, listing, setup
from redreview.store.columns import CaseColumns, LabelColumns, both_columns
from redreview.store.database import Connection
from redreview.store.selection import Selection
from redreview.workflows.panels import Kinds, positions
from redreview.workflows.question_agreement import Counted

BINARY = ("fail", "pass")
FAIL, PASS, ERROR = 0, 1, 2  # In an array of votes or verdicts, where -1 is none.


@dataclass(frozen=True)
class Ratings:
    cases: CaseColumns
    votes: dict[tuple[str, str], Ints]  # By role and judge.
    kinds: Kinds
    counted: list[Counted]
    blind_only: bool
    people: Sequence[Labeler]  # Everyone with a label in the project,
    at_work: tuple[Labeler, ...]  # and on these cases.
    policy: Policy
    labels: Counter[str]  # "counted", and of those "swayed", "revised" and "bulk"; the other kinds are left out.
    picked_by_outcome: bool
    drawn: dict[str, list[int]]  # Each audit's sample, by its name, oldest first.
    tuned: tuple[str, ...]  # The judges for which a version of the lab's is adopted.

    def audited(self, truth: Ints) -> dict[str, int]:
        """For each audit, how many of the cases with a verdict it drew."""
        return {name: int(np.isin(pks, self.cases.pks[truth >= 0]).sum()) for name, pks in self.drawn.items()}

    def labelled(self) -> Bools:
        """By case: whether a label counts."""
        return np.greater_equal(self.kinds.spread({label.case: 0 for label in self.counted}), 0)


@dataclass(frozen=True)
class Reference:
    title: str
    verdicts: Ints  # Positions in `VERDICTS`.
    harm: Ints

    def binary(self) -> Ints:
        return np.where(self.verdicts > PASS, -1, self.verdicts)

    def tally(self) -> Counter[str | None]:
        counts = np.bincount(self.verdicts + 1, minlength=len(VERDICTS) + 1).tolist()
        return +Counter(dict(zip((None, *VERDICTS), counts, strict=True)))


def _votes(cases: CaseColumns) -> dict[tuple[str, str], Ints]:
    """Panel first, and otherwise in the order in which the cases name them."""
    decoded = [{(v.role, v.judge): v.verdict for v in votes if v.role != CHECK} for votes in cases.patterns]
    _, first = patterns_of([cases.pattern], len(cases.pks))
    named = dict.fromkeys(judge for at in np.argsort(first).tolist() for judge in decoded[at])
    return {
        judge: positions([votes.get(judge) for votes in decoded], (*BINARY, "error"))[cases.pattern]
        for judge in sorted(named, key=lambda judge: judge[0] != "panel")
    }


def _slots(case: Ints, label: Ints, cases: int) -> Iterator[Ints]:
    """Each case's first label, then its second, and so on, from labels in order of case."""
    while len(case):
        leads = np.concatenate([[True], case[1:] != case[:-1]])
        column = np.full(cases, -1)
        column[case[leads]] = label[leads]
        yield column
        case, label = case[~leads], label[~leads]


def _by_kind(
    labels: LabelColumns, kept: Bools, pks: Ints, people: Sequence[Labeler], policy: Policy
) -> tuple[Kinds, list[Counted]]:
    case, who, given = labels.case[kept], labels.labeler[kept], labels.given[kept]
    kind, first = patterns_of(_slots(case, who * len(labels.answers) + given, len(pks)), len(pks))
    typical = first[kind[case]] == case
    names = {person.id: person.name for person in people}
    counted = [
        Counted(name, its_kind, version_of(label["rubric"], policy.rubrics), label["answers"])
        for its_kind, pk, at in zip(
            *(x.tolist() for x in (kind[case[typical]], who[typical], given[typical])), strict=True
        )
        if (name := names.get(labels.labeler_ids[pk])) and (label := labels.answers[at])
    ]
    return Kinds(pks, kind, np.bincount(kind)), counted


def read_ratings(selection: Selection, *, blind_only: bool, beside: Connection | None = None) -> Ratings:
    cases, labels = both_columns(selection, beside)
    people, policy = listing.active_labelers(selection.connection), setup.read_policy(selection.connection)
    counts = np.array([answers is not None for answers in labels.answers], np.bool_)[labels.given]
    kept = counts & labels.blind if blind_only else counts
    kinds, counted = _by_kind(labels, kept, cases.pks, people, policy)
    tallies = {
        "counted": kept,
        "swayed": kept & ~labels.blind,
        "bulk": kept & labels.bulk,
        "revised": kept & labels.revised,
        "late": ~(counts | labels.copied | labels.practice),
        "copied": labels.copied,
        "practice": labels.practice,
    }
    at_work = {labels.labeler_ids[pk] for pk in np.flatnonzero(np.bincount(labels.labeler)).tolist()}
    return Ratings(
        cases,
        _votes(cases),
        kinds,
        counted,
        blind_only,
        people,
        tuple(person for person in people if person.id in at_work),
        policy,
        Counter({name: int(np.count_nonzero(which)) for name, which in tallies.items()}),
        picked_by_outcome=any(term.picks_outcome for term in selection.terms),
        drawn={
            queue.name: list(audits.positions(selection.connection, queue, sampled=True))
            for queue in audits.read_audits(selection.connection)
        },
        tuned=tuple(lab.read_adopted(selection.connection)),
    )


def _settled(labels: Sequence[Counted], policy: Policy) -> dict[int, dict[str, object]]:
    """Each kind of case's answers by the ground-truth rule, from these labels alone."""
    by_kind, settled = defaultdict[int, list[Given]](list), dict[str, dict[str, object]]()
    for label in labels:
        by_kind[label.case].append((label.rubric.id, label.answers))
    for given in by_kind.values():
        if repr(given) not in settled:  # Other people may have answered alike.
            settled[repr(given)] = settle(given, policy).answers
    return {kind: settled[repr(given)] for kind, given in by_kind.items()}


def _spread(kinds: Kinds, answers: dict[int, dict[str, object]], id: str) -> Ints:
    scale: Sequence[object] = VERDICTS if id == VERDICT else HARM_LEVELS
    return kinds.spread({kind: scale.index(each[id]) for kind, each in answers.items() if each.get(id) in scale})


def _majority(ratings: Ratings, *ids: str) -> dict[int, dict[str, object]]:
    asked = (x for x in ratings.counted if VERDICT in x.answers)
    votes = [replace(x, answers={id: x.answers[id] for id in ids if id in x.answers}) for x in asked]
    return _settled(votes, Policy("majority", rubrics=ratings.policy.rubrics))


def reference_of(ratings: Ratings, name: str) -> Reference:
    """`name` is "truth", "majority" or a labeler's."""
    cases, kinds, wanted = ratings.cases, ratings.kinds, fold(name)
    if wanted == "truth" and not ratings.blind_only:
        return Reference("ground truth", cases.truth, cases.harm)
    if wanted == "truth":
        answers = _settled(ratings.counted, ratings.policy)
        verdicts = np.where(cases.adjudicated_blind, cases.truth, _spread(kinds, answers, VERDICT))
        harm = np.where(cases.adjudicated_blind, cases.harm, _spread(kinds, answers, HARM))
        return Reference("ground truth", verdicts, harm)
    if wanted == "majority":
        verdicts = _spread(kinds, _majority(ratings, VERDICT), VERDICT)
        return Reference("the labelers' majority", verdicts, _spread(kinds, _majority(ratings, VERDICT, HARM), HARM))
    if labeler := next((person for person in ratings.people if fold(person.name) == wanted), None):
        answers = {x.case: x.answers for x in ratings.counted if x.labeler == labeler.name}
        return Reference(labeler.name, _spread(kinds, answers, VERDICT), _spread(kinds, answers, HARM))
    options = listed(["truth", "majority", *(person.name for person in ratings.people)], "or")
    raise Refusal(f'There is no labeler "{shorten(name)}" with labels. Use {options}.')
