"""Queues, the scope that says which cases a view or command works on, and the lists that result."""

from array import array
from bisect import bisect_left
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import compress, count

from redreview.domain.assignment import Plan
from redreview.domain.audit import Audit
from redreview.domain.filters import parse, quote
from redreview.domain.frozen import frozen
from redreview.domain.judgment import Vote
from redreview.domain.label import TAGS


@frozen
class Queue:
    id: str
    name: str
    filter: str = ""
    done: str = "is:labelled,purged"  # The filter that tells a finished case from an open one.
    empty: str = "No case matches this queue's filter at the moment."
    plan: Plan | None = None  # A shared queue has a fixed set of cases, and no filter.
    audit: Audit | None = None

    @property
    def reveals(self) -> bool:
        """Whether being in the queue gives away a verdict. Second look holds only cases already labelled."""
        return any(term.reveals for term in parse(self.filter))

    @property
    def blind(self) -> bool:
        return self.audit is not None or (self.plan is not None and self.plan.blind)

    @property
    def pooled(self) -> bool:
        return self.plan is not None and self.plan.pooled


def audit_queue(id: str, name: str, audit: Audit) -> Queue:
    return Queue(
        id, name, f"audit:{quote(name)}", "is:audited,purged", "The cases of this audit are not here.", audit=audit
    )


FLAGGED = Queue("flagged", "Flagged", "is:flagged", empty="The judges flagged no case as a failure.")
JUDGES_SPLIT = Queue("judges-split", "Judges split", "is:judges-split", empty="The judges agree on every case.")
NEEDS_ADJUDICATION = Queue(
    "needs-adjudication",
    "Needs adjudication",
    "is:disputed",
    done="is:adjudicated -is:disputed",
    empty="Nothing is in dispute. A case comes here when its labelers disagree or one is unsure.",
)
SECOND_LOOK = Queue(
    "second-look",
    "Second look",
    "is:second-look",
    done="is:looked-again,purged",
    empty="A case comes here when a label that you made in blind mode contradicts the judges.",
)
BOOKMARKED = Queue("bookmarked", "Bookmarked", "is:bookmarked", empty="Press M on a case to bookmark it.")
LABEL_AGAIN = Queue(
    "label-again",
    "Label again",
    "is:outdated",
    done="-is:outdated",
    empty="A case comes here when the rubric has changed a question since you labelled it.",
)
ALL = Queue("all", "All cases", empty="This project has no cases yet.")
REVIEW_QUEUES = (FLAGGED, JUDGES_SPLIT, NEEDS_ADJUDICATION, SECOND_LOOK, BOOKMARKED, ALL)

ADJUDICATED = Queue(
    "adjudicated", "Adjudicated", "is:adjudicated", NEEDS_ADJUDICATION.done, "Nothing is adjudicated yet."
)
ADJUDICATION_QUEUES = (
    NEEDS_ADJUDICATION,
    Queue("judge-splits", "Judges split", JUDGES_SPLIT.filter, NEEDS_ADJUDICATION.done, JUDGES_SPLIT.empty),
    ADJUDICATED,
    Queue("any-case", ALL.name, done=NEEDS_ADJUDICATION.done, empty=ALL.empty),
)
TAGGED = tuple(
    Queue(
        f"why-{tag}",
        title,
        f"why:{tag}",
        NEEDS_ADJUDICATION.done,
        "Press Q before you decide a case, to say why it split.",
    )
    for tag, title in TAGS.items()
)


@frozen
class Scope:
    queue: Queue = ALL
    filter: str = ""
    labeler: str | None = None  # Whose labels and bookmarks "is:labelled" and the like mean; None is anyone's.
    picked: tuple[int, ...] | None = None  # The cases behind a figure.
    sort: str = ""
    descending: bool = False
    blind: bool = False
    spare: bool = False  # Leave out what the labeler has opted out of.


REVEALING_SORTS = ("judges", "tier", "truth")
OPEN, SKIPPED, DONE = 0, 1, 2
_ABSENT, _NEAR = 3, 1000


@frozen
class Listing:
    """A selection in order: nine bytes a case, however large the cases are."""

    pks: Sequence[int]
    states: bytearray

    def row_of(self, pk: int, near: int = 0) -> int:
        """-1 if it is not listed. Going through a million takes longer than a key may, so `near` comes first."""
        if (row := self._guess(pk)) >= 0:
            return row
        for start, stop in ((max(near - _NEAR, 0), near + _NEAR), (0, len(self.pks))):
            with suppress(ValueError):
                return self.pks.index(pk, start, stop)
        return -1

    def _guess(self, pk: int) -> int:
        """Most lists are in order of pk."""
        return row if (row := bisect_left(self.pks, pk)) < len(self.pks) and self.pks[row] == pk else -1

    def rows_of(self, pks: Collection[int]) -> list[int]:
        """Of those that are listed."""
        if -1 in (rows := [*map(self._guess, pks)]):
            return [*compress(count(), map({*pks}.__contains__, self.pks))]
        return rows

    def merged(self, fresh: "Listing", keep: int | None) -> "Listing":
        """This order, less the open cases that `fresh` no longer has, and then its new ones. `keep` always stays."""
        if self.pks == fresh.pks and self.states == fresh.states:
            return self
        # By pk. A dict of a million would take 100 MB, and hold Python's lock while it grows.
        new = bytearray([_ABSENT]) * (max(max(self.pks, default=0), max(fresh.pks, default=0)) + 1)
        for pk, state in zip(fresh.pks, fresh.states, strict=True):
            new[pk] = state
        pks, states = array("q"), bytearray()
        for pk, state in zip(self.pks, self.states, strict=True):
            if new[pk] != _ABSENT or state == DONE or pk == keep:
                pks.append(pk)
                states.append(state if new[pk] == _ABSENT else max(state, new[pk]))
                new[pk] = _ABSENT
        for pk in fresh.pks:
            if new[pk] != _ABSENT:
                pks.append(pk)
                states.append(new[pk])
        return Listing(pks, states)


@frozen
class Summary:
    """One line about a case."""

    pk: int
    name: str
    preview: str
    category: str
    operator: str
    model: str
    tier: str
    votes: tuple[Vote, ...]
    label_count: int
    truth_state: str
    truth_verdict: str | None
    truth_harm: int | None
    disputed: bool
    my_verdict: str | None
    my_harm: int | None
    bookmarked: bool
    split: tuple[str, ...] = ()  # The labelers' verdicts, where they are in dispute.
