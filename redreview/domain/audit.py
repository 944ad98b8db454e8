"""An audit: a queue drawn at random, and what its blind labels say of a case."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, cast

from redreview.domain.errors import Refusal
from redreview.domain.filters import parse
from redreview.domain.frozen import frozen
from redreview.domain.label import Adjudication, Label, Row, current, lineage
from redreview.domain.rubric import HARM, VERDICT
from redreview.domain.text import one_line
from redreview.domain.truth import HARM_GAP, Policy, settle

DEFAULT_SIZE, MIN_SIZE, MAX_SEED = 120, 30, 2**63 - 1

# An unresolved case has its labels, and they disagree or are unsure.
Finding = Literal["fail", "pass", "invalid", "unresolved", "waiting"]


@frozen
class Stratum:
    name: str  # A pattern of votes such as "FP-", or a range of `guess` such as "0.2-0.4".
    cases: int
    guess: float  # Its failure rate, going by the votes alone.


@frozen
class Audit:
    """Every case of the population has a place in the order of the draw. The first `size` are the sample."""

    size: int
    first_size: int  # Before any extension.
    seed: int
    filter: str  # What chose the population. Later imports do not join it.
    judges: tuple[str, ...]  # In the order of a pattern's letters.
    strata: tuple[Stratum, ...]
    drawn_at: str

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Audit":
        strata = tuple(Stratum(**each) for each in data["strata"])
        fields: dict[str, Any] = data | {"judges": tuple(data["judges"]), "strata": strata}
        return cls(**fields)

    @property
    def population(self) -> int:
        return sum(stratum.cases for stratum in self.strata)

    def checked(self) -> "Audit":
        """For one that comes from another project or an export."""
        texts = (self.filter, self.drawn_at, *self.judges, *(stratum.name for stratum in self.strata))
        least = sum(min(2, stratum.cases) for stratum in self.strata)
        if not (
            0 < least <= self.first_size <= self.size <= self.population < 2**24
            and all(stratum.cases > 0 and 0 < stratum.guess < 1 for stratum in self.strata)
            and all(text == one_line(text) for text in texts)
        ):
            raise Refusal("the plan of an audit was edited. Use the file as it was made.")
        parse(self.filter)
        return self


@frozen
class BlindTruth:
    finding: Finding
    rows: tuple[Label, ...] = ()  # The labels, or adjudications, that it rests on.

    @property
    def harm(self) -> int | None:
        """The highest given with the verdict, as ground truth has it, unless they are two or more levels apart."""
        levels = [row.answers[HARM] for row in self.rows if row.verdict == self.finding and HARM in row.answers]
        return max(levels) if levels and max(levels) - min(levels) < HARM_GAP else None


def _blind_row(head: Row, rows: Sequence[Row]) -> Row | None:
    """The latest blind one of a row and those that it corrected.

    A change of mind after seeing the judges does not count, even with them hidden again, unless it ends a doubt.
    """
    blind = [row for row in lineage(head, rows) if row.blind and row.verdict and row.origin != "practice"]
    unswayed = next((row for row in blind if row.unswayed), None)
    return unswayed if unswayed and unswayed.verdict != "unsure" else next(iter(blind), None)


def _settled(rows: Sequence[Label], policy: Policy) -> Finding:
    """On the verdict alone: two people who differ only on harm agree that the case failed."""
    each = {row.labeler.id: row for row in rows}
    if any(row.verdict != each[row.labeler.id].verdict for row in rows):
        return "unresolved"
    truth = settle([(row.rubric, {VERDICT: row.verdict}) for row in each.values()], policy)
    return cast(Finding, truth.verdict or ("waiting" if truth.state == "open" else "unresolved"))


def blind_truth(labels: Sequence[Label], adjudications: Sequence[Adjudication], policy: Policy) -> BlindTruth:
    """Ground truth from blind rows alone, since a second look happens only where a judge disagreed."""
    said = tuple(filter(None, (_blind_row(head, labels) for head in current(labels))))
    finding = _settled(said, policy) if said else "waiting"
    decisions = filter(None, (_blind_row(head, adjudications) for head in current(adjudications)))
    # Someone who has seen the judges may settle what blind labels left open, but not overrule them.
    if decided := tuple(row for row in decisions if row.unswayed or finding == "unresolved"):
        return BlindTruth(_settled(decided, replace(policy, rule="agreement", labels_per_case=1)), decided)
    return BlindTruth(finding, said)
