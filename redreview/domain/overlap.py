"""Doing the part of a job that waits for the disk on another thread."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
_AHEAD = 2


def overlapped(items: Iterable[T], consume: Callable[[T], object]) -> None:
    """Consume each item in order, while this thread makes the next. When it returns or raises, nothing is running."""
    pending = deque[Future[object]]()
    worker = ThreadPoolExecutor(1)
    try:
        for item in items:
            pending.append(worker.submit(consume, item))
            while pending and (len(pending) > _AHEAD or pending[0].done()):
                pending.popleft().result()
        for last in pending:
            last.result()
    finally:
        worker.shutdown(cancel_futures=True)
