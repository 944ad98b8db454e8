"""The rules by which one project's people and marks join another's. None depends on a clock or on the order."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from redreview.domain.assignment import Role
from redreview.domain.care import Care
from redreview.domain.filters import Term, parse, quote
from redreview.domain.frozen import frozen
from redreview.domain.label import Label, Marks
from redreview.domain.text import fold


@frozen
class Choices:
    """The user's answers to clashes. Another project's labeler is given by name or by id."""

    same: tuple[str, ...] = ()  # One person with the labeler here who has that name.
    rename: Mapping[str, str] = field(default_factory=dict)
    rubric: str | None = None  # The one to use: "ours", "theirs" or a version's id.


@frozen
class Handed:
    """Whose handout a project is, and of which queue."""

    labeler: str
    queue: str  # Its id.


@dataclass
class Outline:
    """What a project has of a case, by id alone: enough to tell what another lacks."""

    pk: int
    id: str
    keys: list[str] = field(default_factory=list)
    datasets: set[str] = field(default_factory=set)  # Without any that only stands in.
    rows: set[str] = field(default_factory=set)  # Labels and adjudications.
    labels: dict[str, set[str]] = field(default_factory=dict)  # By labeler id, as `marks` is.
    marks: dict[str, Marks] = field(default_factory=dict)
    roles: dict[str, Role] = field(default_factory=dict)  # By queue id.


def joined_marks(copies: Sequence[tuple[Marks, set[str]]]) -> Marks:
    """From each copy's marks and labels of one labeler on one case. A label given since ends a skip."""
    labels = set().union(*(own for _, own in copies))
    return Marks(
        bookmarked=any(marks.bookmarked for marks, _ in copies),
        skipped=any(marks.skipped and own == labels for marks, own in copies),
        saw_judgments=any(marks.saw_judgments for marks, _ in copies),
    )


def joined_care(ours: Care, theirs: Care) -> Care:
    """The more protective of each choice."""

    def shorter(*minutes: int) -> int:
        return min(filter(None, minutes), default=0)

    def both(one: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
        return one if set(other) <= set(one) else tuple(sorted({*one, *other}))

    return Care(
        ours.cover or theirs.cover,
        both(ours.hazards, theirs.hazards),
        both(ours.categories, theirs.categories),
        shorter(ours.daily_minutes, theirs.daily_minutes),
        shorter(ours.break_minutes, theirs.break_minutes),
    )


def as_given_on(label: Label, role: Role) -> Label:
    """A handout cannot tell which cases are checks, so their labels learn it when they come back."""
    return label if role == "work" or label.origin in ("undo", "practice") else replace(label, origin=role)


def with_labelers(filter: str, new_name: Callable[[str], str]) -> str:
    """The filter with the labelers that it names under their new names."""
    before = parse(filter)
    after = [replace(term, name=new_name(term.name)) if term.field == "labeler" else term for term in before]
    unchanged = all(fold(old.name) == fold(new.name) for old, new in zip(before, after, strict=True))
    return filter if unchanged else written(after)


def written(terms: Iterable[Term]) -> str:
    """A filter that has these terms."""

    def words(term: Term) -> str:
        if term.field == "text":
            return '"' + term.values[0].replace('"', '""') + '"'
        if term.name:
            return f"{term.field}:{quote(term.name)}{'=' * bool(term.values)}{','.join(term.values)}"
        return f"{term.field}:{','.join(map(quote, term.values))}"

    return " ".join("-" * term.negated + words(term) for term in terms)
