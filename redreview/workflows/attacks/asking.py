"""What the Attacks view asks again and again, and the little that it needs back."""

from dataclasses import dataclass
from typing import NamedTuple

from redreview.domain.attempts import Basis
from redreview.domain.queues import Scope
from redreview.workflows.attacks import comparison_writeup, writeup
from redreview.workflows.attacks.analysis import analyse
from redreview.workflows.attacks.comparison import comparable, compare
from redreview.workflows.attacks.reading import Trails
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject
from redreview.writeup.parts import Offer, Writeup

_SECOND = Offer("Import another run of the same seeds or prompts.", "Import results…", "file.import")


class Sides(NamedTuple):
    before: str | None
    after: str | None
    match: str | None


@dataclass(frozen=True)
class Question:
    scope: Scope
    basis: Basis
    sides: Sides | None = None  # For a comparison. What they leave open follows the datasets.


@dataclass(frozen=True)
class Answer:
    writeup: Writeup
    datasets: list[str]
    sides: Sides | None = None


def _two(names: list[str], before: str | None, after: str | None) -> tuple[str, str]:
    """The two that were chosen, else the latest two."""
    after = after if after in names else names[-1]
    return before if before in names and before != after else [n for n in names if n != after][-1], after


class Analyst:
    """It reads each case once, however many the questions."""

    def __init__(self) -> None:
        self._trails = Trails()

    def __call__(self, project: OpenProject, question: Question, progress: Progress) -> Answer:
        scope, basis, sides, names = question.scope, question.basis, question.sides, comparable(project)
        if not sides:
            return Answer(writeup.write(analyse(project, scope, basis, progress, self._trails)), names)
        if len(names) < 2:
            return Answer(
                Writeup(comparison_writeup.TITLE, "A comparison needs two datasets.", offers=[_SECOND]), names
            )
        two = _two(names, sides.before, sides.after)
        found = compare(project, scope, *two, sides.match, basis, progress, self._trails)
        sides = Sides(found.before.name, found.after.name, found.match)
        return Answer(comparison_writeup.write(found), names, sides)
