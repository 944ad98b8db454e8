"""What a saved operation changed, which is all that undoing it needs."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import field, replace
from typing import NamedTuple

import orjson

from redreview.domain.frozen import frozen


class Step(NamedTuple):
    case: int
    before: tuple[str, ...]  # The rows that were in force, of which a conflict has several,
    after: tuple[str, ...]  # and those that are now.


class Steps:
    """Packed in batches. As objects, a million take 200 MB, and stop every thread when they are collected."""

    def __init__(self, *steps: Step) -> None:
        self._packed: list[bytes] = []
        self._count = 0
        self.add(steps)

    def add(self, batch: Sequence[Step]) -> None:
        if batch:
            self._packed.append(orjson.dumps(batch, default=tuple))
            self._count += len(batch)

    def batches(self) -> Iterator[list[Step]]:
        for packed in self._packed:
            yield [Step(case, tuple(before), tuple(after)) for case, before, after in orjson.loads(packed)]

    def cases(self) -> Sequence[int]:
        return array("q", (step.case for batch in self.batches() for step in batch))

    def __len__(self) -> int:
        return self._count


@frozen
class Change:
    """One saved operation, which is one step to undo."""

    name: str
    steps: Steps = field(default_factory=Steps)
    adjudication: bool = False

    def reversed(self) -> "Change":
        steps = Steps()
        for batch in self.steps.batches():
            steps.add([Step(case, after, before) for case, before, after in batch])
        return replace(self, steps=steps)
