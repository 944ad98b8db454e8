"""What the Judges view asks, and the little that it needs back."""

from collections.abc import Sequence
from dataclasses import dataclass

from redreview.domain.label import Labeler
from redreview.domain.queues import Scope
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject
from redreview.workflows.scorecards import parts
from redreview.writeup.parts import Writeup


@dataclass(frozen=True)
class Question:
    scope: Scope
    asking: parts.Asking
    part: str


@dataclass(frozen=True)
class Answer:
    writeup: Writeup
    judges: Sequence[str]
    people: Sequence[Labeler]
    audits: Sequence[str]
    audit: str | None  # The one that the judges were held against.


def answer(project: OpenProject, question: Question, progress: Progress) -> Answer:
    found = parts.measure(project, question.scope, question.asking, [question.part], progress)
    ratings, sample = found.card.ratings, found.card.sample
    return Answer(parts.writeup(found), found.judges, ratings.people, [*ratings.drawn], sample.name if sample else None)
