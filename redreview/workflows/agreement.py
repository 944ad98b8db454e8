"""How far judges agree with each other, people with each other, and each judge with the people."""

from collections import Counter
from dataclasses import dataclass, fields, replace

import numpy as np

from redreview.domain.label import Labeler
from redreview.domain.queues import Scope
from redreview.domain.rubric import HARM, HARM_LEVELS, VERDICT
from redreview.stats.confusion import Confusion, confusion
from redreview.stats.figure import Figure
from redreview.stats.resampling import Bools, Ints
from redreview.store.selection import Selection
from redreview.workflows.panels import Comparison, Panel, Scale, by_rater, compare, panel_of
from redreview.workflows.project import OpenProject
from redreview.workflows.question_agreement import QuestionAgreement, comparable, each_question
from redreview.workflows.ratings import BINARY as BINARY
from redreview.workflows.ratings import ERROR, Ratings, Reference, read_ratings, reference_of

VERDICT_SCALE, HARM_SCALE = Scale(BINARY), Scale(HARM_LEVELS, ordinal=True)
WITHHELD = "withheld: every case compared was flagged, so failures that the judges missed cannot be among them"


@dataclass(frozen=True)
class Question:
    reference: str = "truth"  # Or "majority", or a labeler's name.
    blind_only: bool = False
    keep_invalid: bool = False  # Among labelers, count Invalid as a third verdict rather than as missing.


@dataclass(frozen=True)
class Score:
    """A judge, `comparison.a`, against the reference."""

    meta: bool
    comparison: Comparison
    confusion: Confusion
    errors: int  # Cases with a reference on which the judge crashed.
    flagged_only: bool

    def figures(self) -> dict[str, Figure]:
        rates = {field.name: getattr(self.confusion, field.name) for field in fields(Confusion)}
        return {"accuracy": rates.pop("accuracy"), "kappa": self.comparison.agreement.kappa, **rates}


@dataclass(frozen=True)
class Report:
    question: Question
    reference: str  # In words.
    cases: int
    judges: Panel | None
    humans: Panel | None
    harm: Panel | None
    questions: tuple[QuestionAgreement, ...]
    scores: tuple[Score, ...]
    labelers: tuple[Labeler, ...]
    referenced: Counter[str | None]  # The reference's verdicts; None where it has none.
    flagged_only: bool
    labels: Counter[str]  # "counted", and of those "swayed", "revised" and "bulk"; the other kinds are left out.
    groups: int
    picked_by_outcome: bool
    audited: dict[str, int]  # For each audit, how many of the cases compared it drew.
    tuned: tuple[str, ...]  # Judges that were tuned in the lab.


def only_flagged(flagged: Bools, among: Bools) -> bool:
    return bool(among.any() and not (among & ~flagged).any())


def withheld(rates: Confusion) -> Confusion:
    return rates.without_recall(WITHHELD)


def cast_votes(said: Ints) -> Ints:
    return np.where(said == ERROR, -1, said)


def _flagged_only(ratings: Ratings, truth: Ints) -> bool:
    return only_flagged(ratings.cases.flagged, truth >= 0 if (truth >= 0).any() else truth < 0)


def score_of(judge: str, said: Ints, ratings: Ratings, title: str, truth: Ints, *, meta: bool = False) -> Score:
    votes = cast_votes(said)
    comparison = compare(judge, title, votes, truth, VERDICT_SCALE, ratings.cases.pks)
    (tp, fp), (fn, tn) = comparison.agreement.table
    if comparison.agreement.n:
        withhold = only_flagged(ratings.cases.flagged, (truth >= 0) & (votes >= 0))
    else:
        withhold = _flagged_only(ratings, truth)
    rates, errors = confusion(tp, fp, fn, tn), int(np.count_nonzero((truth >= 0) & (said == ERROR)))
    return Score(meta, comparison, withheld(rates) if withhold else rates, errors, withhold)


def labelers_on(ratings: Ratings, id: str, scale: Scale) -> tuple[dict[str, Ints], int]:
    """Each labeler's verdicts or harm levels, and how many labels asked for them in other words."""
    given, left_out = comparable(ratings.counted, id, ratings.policy.rubrics[0], ratings.kinds)
    return by_rater(given, [person.name for person in ratings.people], scale, ratings.kinds), left_out


def against(ratings: Ratings, reference: Reference, question: Question) -> Report:
    """Judges against the reference, and the labelers' verdicts against each other."""
    truth, scale = reference.binary(), Scale((*BINARY, "invalid")) if question.keep_invalid else VERDICT_SCALE
    verdicts, other_version = labelers_on(ratings, VERDICT, scale)
    return Report(
        question=question,
        reference=reference.title,
        cases=len(truth),
        judges=None,
        humans=panel_of(verdicts, scale, ratings.cases.pks),
        harm=None,
        questions=(),
        scores=tuple(
            score_of(judge, said, ratings, reference.title, truth, meta=role == "meta")
            for (role, judge), said in ratings.votes.items()
        ),
        labelers=ratings.at_work,
        referenced=reference.tally(),
        flagged_only=_flagged_only(ratings, truth),
        labels=ratings.labels + Counter(other_version=other_version),
        groups=ratings.cases.groups,
        picked_by_outcome=ratings.picked_by_outcome,
        audited=ratings.audited(truth),
        tuned=ratings.tuned,
    )


def completed(report: Report, ratings: Ratings) -> Report:
    """With the judges among themselves, and the labelers on the other questions."""
    pks, raters = ratings.cases.pks, [person.name for person in ratings.people]
    panel = {score.comparison.a: score.comparison.first for score in report.scores if not score.meta}
    return replace(
        report,
        judges=panel_of(panel, VERDICT_SCALE, pks),
        harm=panel_of(labelers_on(ratings, HARM, HARM_SCALE)[0], HARM_SCALE, pks),
        questions=each_question(ratings.counted, ratings.policy.rubrics, raters, ratings.kinds),
    )


def measure(project: OpenProject, scope: Scope, question: Question) -> Report:
    with project.database.reading_twice() as (connection, beside):
        ratings = read_ratings(Selection(connection, scope), blind_only=question.blind_only, beside=beside)
    return completed(against(ratings, reference_of(ratings, question.reference), question), ratings)
