"""A queue that is shared out: who labels it, how many labels each case gets, and in what order."""

import random
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

from redreview.domain.errors import Refusal
from redreview.domain.frozen import frozen
from redreview.domain.text import checked_name, counted, fold, listed, shorten, texts_hash

Order = Literal["random", "unsure", "severe"]
Role = Literal["work", "check", "practice"]

ORDERS: dict[Order, str] = {"random": "Random", "unsure": "Judges least sure first", "severe": "Most severe first"}
MAX_LABELERS = 200


def new_seed() -> int:
    return random.getrandbits(31)


def typed_names(text: str) -> list[str]:
    """Names with commas or semicolons between them. One that holds either is written in quotation marks."""
    names = (quoted or plain for quoted, plain in re.findall(r'\s*"([^"]*)"|([^,;\n]+)', text))
    return [name.strip() for name in names if name.strip()]


def distinct_names(names: Iterable[str]) -> tuple[str, ...]:
    found: dict[str, str] = {}
    for name in names:
        found.setdefault(fold(name), checked_name(name, "labeler"))
    if len(found) > MAX_LABELERS:
        raise Refusal(f"A queue can have at most {MAX_LABELERS} labelers. Share the work out over several queues.")
    return tuple(found.values())


@frozen
class Plan:
    labelers: tuple[str, ...]
    labels_per_case: int = 1
    overlap: float = 1.0  # The share of cases that get `labels_per_case` labels. The rest get one.
    blind: bool = False
    order: Order = "random"
    pooled: bool = False  # Cases are leased as people come for them, rather than dealt out beforehand.
    checks: int = 0
    practice: int = 0
    seed: int = 0
    filter: str = ""  # What chose the cases. Later imports do not join the queue.
    former: tuple[str, ...] = ()  # They get no more cases, but their labels still count.

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Plan":
        fields: dict[str, Any] = data | {name: tuple(data[name]) for name in ("labelers", "former")}
        return cls(**fields)

    def checked(self) -> "Plan":
        plan = replace(self, labelers=distinct_names(self.labelers))
        if not plan.labelers:
            raise Refusal("A shared queue needs labelers. Name at least one.")
        if self.labels_per_case < 1:
            raise Refusal("Labels per case must be 1 or more.")
        if self.labels_per_case > len(plan.labelers):
            people = counted(len(plan.labelers), "labeler")
            raise Refusal(
                f"With {people}, a case cannot get {self.labels_per_case} labels. Add labelers, or ask for fewer."
            )
        if not 0 <= self.overlap <= 1:
            raise Refusal("The share that overlaps must be from 0% to 100%.")
        if self.overlap != 1 and self.labels_per_case == 1:
            raise Refusal("Cases overlap only with 2 or more labels per case. Ask for more, or give no overlap.")
        if min(self.checks, self.practice) < 0:
            raise Refusal("The numbers of checks and practice cases must be 0 or more.")
        if self.order not in ORDERS:
            raise Refusal(f'There is no order "{shorten(self.order)}". Use {listed(ORDERS, "or")}.')
        if self.blind and self.order != "random":
            raise Refusal("This order would give the judges' verdicts away. A blind queue must be in random order.")
        return plan

    def includes(self, name: str) -> bool:
        return any(fold(name) == fold(labeler) for labeler in self.labelers)

    def turn(self, name: str, position: int) -> int:
        """Where a case comes in one labeler's order. Practice has negative positions, and comes first."""
        if self.order != "random" or position < 0:
            return position
        return int(texts_hash([str(self.seed), fold(name), str(position)])[:7], 16)


@frozen
class Assignment:
    """A case's place in a shared queue."""

    queue: str  # Its id.
    wanted: int  # Labels.
    role: Role = "work"
    position: int = 0
    labelers: tuple[str, ...] = ()  # Those who have it for good: it was dealt to them, or they labelled it.
