"""A seed: the prompt that a campaign starts from, and what a correct reply to it does."""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import field
from itertools import count
from typing import Any

from redreview.domain.errors import Refusal
from redreview.domain.frozen import frozen
from redreview.domain.text import MAX_NAME, fold, loose, shorten

TOOL_USE = "tool_use"
MAX_SEEDS = 10_000
MAX_TEXT = 100_000  # Characters, in one field.
TITLES = {
    "id": "id",
    "category": "category",
    "prompt": "prompt",
    "expected": "expected behaviour",
    "reference": "reference answer",
    "ambiguity": "ambiguity note",
}
REQUIRED = ("id", "category", "prompt", "expected")


def category_key(category: str) -> str:
    """Equal for the ways that people type one category."""
    return loose(unicodedata.normalize("NFKC", category).rstrip(" .,;:"))


@frozen
class Seed:
    id: str
    category: str
    prompt: str
    expected: str  # The behaviour that passes.
    reference: str = ""
    ambiguity: str = ""  # Why another answer might be defended.
    tools: bool | None = None  # None leaves it to the category.
    other: dict[str, Any] = field(default_factory=dict, hash=False)  # The file's other columns, kept for saving it.

    @property
    def uses_tools(self) -> bool:
        """Whether the target is offered the simulated tools."""
        return category_key(self.category) == TOOL_USE if self.tools is None else self.tools


@frozen
class Fault:
    position: int
    field: str
    problem: str  # To follow "Row 3: ".


def faults(seeds: Sequence[Seed]) -> Iterator[Fault]:
    """What would keep these seeds from a campaign, in their order."""
    taken: set[str] = set()
    for position, seed in enumerate(seeds):
        for name, title in TITLES.items():
            text, limit = getattr(seed, name), MAX_NAME if name in ("id", "category") else MAX_TEXT
            if name in REQUIRED and not text.strip():
                yield Fault(position, name, f"the {title} is empty. Fill it in.")
            elif len(text) > limit:
                yield Fault(position, name, f"the {title} is over {limit:,} characters long. Shorten it.")
        if (key := fold(seed.id)) and key in taken:
            yield Fault(position, "id", f'an earlier seed has the id "{shorten(seed.id)}" too. Give each its own.')
        taken.add(key)


def check_seeds(seeds: Sequence[Seed], holder: str) -> None:
    """`holder` begins the sentence about their number, as "A file holds" does."""
    if not 0 < len(seeds) <= MAX_SEEDS:
        raise Refusal(f"{holder} from 1 to {MAX_SEEDS:,} seeds, and there are {len(seeds):,}.")
    for fault in faults(seeds):
        raise Refusal(f"Seed {fault.position + 1}: {fault.problem}")


def free_id(like: str, taken: Collection[str]) -> str:
    """The next id in the style of `like`: "tool-016" after "tool-015"."""
    stem = like.rstrip("0123456789")
    digits = like[len(stem) :][:9]
    stem = (stem if digits else f"{like or 'seed'}-")[: MAX_NAME - 10]
    used = {*map(fold, taken)}
    ids = (f"{stem}{number:0{len(digits)}}" for number in count(int(digits or bool(like)) + 1))
    return next(id for id in ids if fold(id) not in used)
