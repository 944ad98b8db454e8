"""Building the search index. Searches give the same cases with any part of it, or none."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from redreview.domain.errors import Refusal
from redreview.store import words
from redreview.store.database import Database
from redreview.workflows.aside import Aside
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject


def _built(project: OpenProject, number: int, _: Progress) -> words.Block:
    with project.database.reading() as connection:
        return words.built(connection, number)


def _missing(database: Database) -> list[int]:
    with database.reading() as connection:
        return words.missing(connection)


def _build(database: Database, build: Callable[[int, Progress], words.Block], progress: Progress) -> int:
    cases = 0
    for done, number in enumerate(missing := _missing(database)):
        progress.report(done, len(missing))
        with database.writing() as connection:
            token = words.claim(connection, number)
        if token:
            block = build(number, progress)
            with database.writing() as connection:
                cases += words.store(connection, number, token, block)
    return cases


def build_index(project: OpenProject, progress: Progress | None = None) -> int:
    """Returns how many cases it indexed. What was done before a cancel is kept."""
    return _build(project.database, partial(_built, project), progress or Progress())


class Indexer:
    """For a window. Another process reads the words, since a thread at that would slow every key.

    This one stores them, so that the window does not take them for someone else's changes.
    """

    def __init__(self, project: OpenProject) -> None:
        self._project, self._progress = project, Progress()
        self._thread: threading.Thread | None = None

    def catch_up(self) -> None:
        """Returns at once. Call it when the window is up, and whenever cases have come or gone."""
        if not (self._progress.cancelled or (self._thread and self._thread.is_alive())):
            self._thread = threading.Thread(target=self._run, name="index", daemon=True)
            self._thread.start()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def close(self) -> None:
        self._progress.cancel()
        self.wait()

    def _run(self) -> None:
        # A project that cannot be written to is searched by scanning.
        with suppress(Refusal), Aside(self._project, _built) as aside:
            while _missing(self._project.database):
                _build(self._project.database, aside.ask, self._progress)
