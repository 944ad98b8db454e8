"""Labels and adjudications: append-only rows, each naming the rows that it replaces."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal, TypeVar

from redreview.domain.frozen import frozen
from redreview.domain.rubric import HARM, NOTE, VERDICT, VERDICTS, Answers
from redreview.domain.text import content_hash

Origin = Literal["single", "bulk", "file", "undo", "copy", "check", "practice", "majority"]
Tag = Literal["slip", "unclear_rubric", "ambiguous"]

TAGS: dict[Tag, str] = {"slip": "Slip", "unclear_rubric": "Unclear rubric", "ambiguous": "Truly ambiguous"}
ORIGINS: dict[Origin, str] = {
    "bulk": "in bulk",
    "file": "from a file",
    "copy": "copied from an identical case",
    "check": "a check",
    "practice": "practice",
    "majority": "accepted the majority",
}


def new_id() -> str:
    return uuid.uuid4().hex


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@frozen
class Labeler:
    id: str
    name: str
    kind: Literal["person", "model"] = "person"

    @property
    def shown(self) -> str:
        return f"{self.name} (model-labelled)" if self.kind == "model" else self.name


@dataclass(frozen=True, kw_only=True)
class Label:
    id: str
    labeler: Labeler
    answers: Answers  # Empty when the row takes a label back.
    created_at: str
    rubric: str
    origin: Origin = "single"
    replaces: tuple[str, ...] = ()
    restores: str | None = None  # The row that an undo or redo brings back.
    seconds: float | None = None
    queue: str | None = None
    stratum: str | None = None
    blind: bool = False  # Judgments were hidden while it was made.
    saw_judgments: bool | None = None  # Then or earlier; None when nobody knows.
    imported: dict[str, Any] | None = None  # The "rater" and "value" in a tool's file that it was read from.

    @property
    def verdict(self) -> str | None:
        return self.answers.get(VERDICT)

    @property
    def harm(self) -> int | None:
        return self.answers.get(HARM)

    @property
    def note(self) -> str:
        return str(self.answers.get(NOTE, ""))

    @property
    def original_id(self) -> str:
        return self.restores or self.id

    @property
    def unswayed(self) -> bool:
        """Blind in the sense that statistics need: no verdict was seen beforehand either."""
        return self.blind and not self.saw_judgments


@dataclass(frozen=True, kw_only=True)
class Adjudication(Label):
    """A decision on a split. Its `labeler` is the adjudicator."""

    reason: str = ""
    saw_labels: tuple[str, ...] = ()
    adopts: str | None = None
    tag: Tag | None = None  # Why the labelers split.


@frozen
class Marks:
    """What a labeler keeps on a case apart from labels. Unlike labels, marks are overwritten."""

    bookmarked: bool = False
    skipped: bool = False
    saw_judgments: bool = False
    draft: dict[str, Answers] | None = None  # Answers not saved yet, under "label" or "adjudication".


Row = TypeVar("Row", bound=Label)


def heads(rows: Sequence[Row]) -> list[Row]:
    """The rows that nothing replaces; the next row must name them all."""
    replaced = {id for row in rows for id in row.replaces}
    return [row for row in rows if row.id not in replaced]


def current(rows: Sequence[Row]) -> list[Row]:
    """The rows in force. Two from one labeler are a conflict."""
    return [row for row in heads(rows) if row.answers]


def origin_of(row: Label, rows: Sequence[Label]) -> Origin:
    """How the row's answers came about. An undo only brings another row's back."""
    return (
        next((other.origin for other in rows if other.id == row.restores), row.origin) if row.restores else row.origin
    )


def imported_answers(answers: Answers, verdict: str | None) -> Answers:
    """With the verdict that a direction gave. Until there is one, a label may have no answers, and is not in force."""
    rest = {id: answer for id, answer in answers.items() if id != VERDICT}
    return rest | {VERDICT: verdict} if verdict in VERDICTS else rest


def as_next(row: Row, earlier: Sequence[Row], case: str, dataset: str) -> Row | None:
    """A row from a tool's file, given its id and its place after `earlier`. None if it says nothing new.

    It corrects what an older file said. What was decided in redreview stays, as a conflict if the two differ.
    """
    id = content_hash([case, dataset, type(row).__name__, row.labeler.name, row.answers, row.imported])
    older = [head for head in heads(earlier) if head.imported and head.labeler.id == row.labeler.id]
    told = (other for other in earlier if other.imported and other.labeler.id == row.labeler.id)
    # A value still waiting for its direction adds nothing to one that has had it.
    said = [
        other
        for other in older or told
        if other.answers == row.answers or (VERDICT not in row.answers and other.imported == row.imported)
    ]
    if said or any(other.id == id for other in earlier):
        return None
    return replace(row, id=id, replaces=tuple(head.id for head in older))


def lineage(row: Row, rows: Sequence[Row]) -> Iterator[Row]:
    """The row and those that it corrected, newest first, leaving out whatever was undone."""
    unvisited = {other.id: other for other in rows}
    step = unvisited.pop(row.id, None)
    while step is not None and step.answers:
        if step.restores in unvisited:
            step = unvisited.pop(step.restores)
            continue
        yield step
        step = unvisited.pop(min(step.replaces), None) if step.replaces else None
