"""Sorting a million things behind a window."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T", bound=tuple[Any, ...])
_RUN = 10_000


def sorted_in_runs(items: Iterable[T]) -> Iterator[T]:
    """As `sorted`, which would stop every other thread for a second."""
    left = iter(items)
    return heapq.merge(*iter(lambda: sorted(islice(left, _RUN)), []))
