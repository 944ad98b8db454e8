"""Working on a few dozen items at a time.

Taking them all through one short step after another suits the processor's caches better than each through them all.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
AT_A_TIME = 64
_FULL = 500_000  # Characters, about what the processor's cache holds.


def in_parts(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """A failure of `items` comes after those that preceded it, as it would one by one."""
    part, size = list[T](), 0
    try:
        for item in items:
            part.append(item)
            if (size := size + size_of(item)) >= _FULL or len(part) == AT_A_TIME:
                yield part
                part, size = [], 0
    except Exception:
        yield part
        raise
    yield part
