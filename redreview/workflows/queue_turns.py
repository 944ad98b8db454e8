"""The transactions in which a new queue is filled: one if it is small, else many, between which labels are saved."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from redreview.domain.queues import Scope
from redreview.store import listing
from redreview.store.bulk import PAUSE_SECONDS
from redreview.store.database import Connection, Database
from redreview.store.selection import Selection

if TYPE_CHECKING:
    from redreview.store.staging import Staging

_AT_ONCE = 2000  # Cases that one transaction places before a label would notice.
Begin = Callable[[], AbstractContextManager[Connection]]


class Turns(NamedTuple):
    reading: Begin
    writing: Begin
    stage: "Staging | None" = None  # If they are many.


@contextmanager
def _then_pause(database: Database) -> Iterator[Connection]:
    with database.writing() as connection:
        yield connection
    time.sleep(PAUSE_SECONDS)


@contextmanager
def turns_for(database: Database, filter: str) -> Iterator[Turns]:
    """Give the queue its name in the last of them. Until then it counts for nothing, and a failure sweeps it away."""
    with database.reading() as connection:
        size = listing.count(Selection(connection, Scope(filter=filter)), "")[0]
    if size <= _AT_ONCE:
        with database.writing() as connection:
            yield Turns(lambda: nullcontext(connection), lambda: nullcontext(connection))
    else:
        from redreview.store.staging import Staging  # Every window imports this module.
        from redreview.store.sweeping import sole_import

        with sole_import(database):
            yield Turns(database.reading, partial(_then_pause, database), Staging(database))
