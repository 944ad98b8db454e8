"""Everything that is known about one case, as it travels between files and the store."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, field
from datetime import datetime, timedelta
from functools import lru_cache, reduce
from itertools import starmap
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from redreview.domain.assignment import Assignment
from redreview.domain.case import Case, case_name
from redreview.domain.direction import Rater
from redreview.domain.frozen import frozen
from redreview.domain.judgment import RUN, UNJUDGED, Judgment, Outlook, newest, votes_of
from redreview.domain.label import Adjudication, Label, Labeler, now
from redreview.domain.mapping import Mapping
from redreview.domain.queues import Queue
from redreview.domain.truth import Policy, Truth, ground_truth

if TYPE_CHECKING:
    from redreview.domain.contest import Contest
    from redreview.domain.vote import NamedVote

HANDOUT = "handout"  # The format of the dataset that a handout's cases have in place of their own.


@frozen
class Dataset:
    id: str
    name: str
    format: str
    source_name: str
    source_hash: str
    imported_at: str

    @property
    def rank(self) -> tuple[str, str]:
        """Which of two datasets is the later. It is the same in every project, whichever reached that first."""
        return self.imported_at, self.id

    @property
    def stands_in(self) -> bool:
        return self.format == HANDOUT


def import_time(known: Iterable[Dataset]) -> str:
    """Now, unless a dataset claims to be as late: a new import must be the newest, whatever the clocks said."""
    time, latest = now(), max((dataset.imported_at for dataset in known), default="")
    with suppress(ValueError, OverflowError):
        if latest >= time:
            return (datetime.fromisoformat(latest) + timedelta(milliseconds=1)).isoformat(timespec="milliseconds")
    return time


@frozen
class Account:
    """How a dataset was read."""

    raters: tuple[Rater, ...] = ()
    columns: tuple[str, ...] = ()
    mapping: Mapping = field(default_factory=Mapping)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Account":
        raters = tuple(map(Rater.from_json, data["raters"]))
        return cls(raters, tuple(data["columns"]), Mapping.from_json(data["mapping"]))


_VOTING = attrgetter("judge", "verdict", "role", "version", "criterion")  # The first fields, and all that a vote needs.


@lru_cache(maxsize=4096)
def _outlook(said: tuple[tuple[Any, ...], ...], decision: bool | None, tier: str) -> Outlook:
    """The cases of a file have few patterns of votes between them."""
    return Outlook(votes_of(starmap(Judgment, said)), decision, tier)


def source_parts(dataset: str, from_a_run: int) -> set[str]:
    """What one copy of a source may have and another lack. Only a run's source grows, a judgment at a time."""
    return {dataset, *(f"{dataset}#{n}" for n in range(from_a_run))}


@frozen
class Source:
    """A case's appearance in one dataset."""

    dataset: Dataset
    row: int
    record: Any  # As the file had it.
    judgments: tuple[Judgment, ...] = ()
    decision: bool | None = None
    tier: str = ""

    @property
    def parts(self) -> set[str]:
        return source_parts(self.dataset.id, len(self.judgments) * (self.dataset.format == RUN))

    @property
    def outlook(self) -> Outlook:
        if not self.judgments and self.decision is None and not self.tier:
            return UNJUDGED
        return _outlook((*map(_VOTING, self.judgments),), self.decision, self.tier)


@frozen
class CaseRecord:
    id: str  # Readers leave it empty unless the file has redreview's ids.
    case: Case
    sources: tuple[Source, ...]
    labels: tuple[Label, ...] = ()
    adjudications: tuple[Adjudication, ...] = ()
    bookmarked_by: tuple[Labeler, ...] = ()
    keys: tuple[str, ...] = ()  # Names by which another file of the same run knows this very case.
    assignments: tuple[Assignment, ...] = ()
    # Only an export fills these, with those in which this is the first case.
    votes: tuple["NamedVote", ...] = ()
    contests: tuple["Contest", ...] = ()

    @property
    def name(self) -> str:
        return case_name(self.case.source_id, self.id)

    @property
    def judgments(self) -> list[Judgment]:
        return newest(judgment for source in self.sources for judgment in source.judgments)

    @property
    def outlook(self) -> Outlook:
        if len(self.sources) == 1:
            return self.sources[0].outlook
        return reduce(Outlook.then, [source.outlook for source in self.sources] or [UNJUDGED])

    def truth(self, policy: Policy) -> Truth:
        wanted = max((each.wanted for each in self.assignments if each.role == "work"), default=0)
        return ground_truth(self.labels, self.adjudications, policy.asking(wanted))


def count_rows(rows: Iterable[Label]) -> Counter[str]:
    """For a summary. A tool's value that still waits for its direction is no label yet."""
    said = (row for row in rows if row.answers or not row.imported)
    return Counter("adjudications_added" if isinstance(row, Adjudication) else "labels_added" for row in said)


@frozen
class Setup:
    """What a project knows apart from its cases."""

    policy: Policy = field(default_factory=Policy)
    notice: str = ""  # Shown with the cases; the demo says here that it is made up.
    rubrics: tuple[dict[str, Any], ...] = ()
    queues: tuple[Queue, ...] = ()
    accounts: dict[str, Account] = field(default_factory=dict)  # By dataset id.
    rubric: str = ""  # The id of the version in use.
