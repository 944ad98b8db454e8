"""What the Failure rate view asks, and the little that it needs back."""

from collections.abc import Sequence
from dataclasses import dataclass

from redreview.domain.queues import Queue, Scope
from redreview.workflows.audit import estimating, writeup
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject
from redreview.writeup.parts import Writeup


@dataclass(frozen=True)
class Question:
    scope: Scope
    audit: str | None


@dataclass(frozen=True)
class Answer:
    writeup: Writeup
    audits: Sequence[Queue]
    audit: str | None  # The id of the one that the rate is from.
    has_basis: bool


def answer(project: OpenProject, question: Question, _: Progress) -> Answer:
    found = estimating.estimate(project, question.scope, question.audit)
    audit = found.sample.queue.id if found.sample else None
    return Answer(writeup.writeup(found), found.audits, audit, found.basis is not None)
