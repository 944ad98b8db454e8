"""Reading a project in another process, where no collection of a million objects can stop the window."""

import gc
import os
import signal
from collections.abc import Callable
from contextlib import ExitStack, suppress
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from redreview.domain.errors import Cancelled, Fault, Refusal
from redreview.store import index
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject, open_project
from redreview.writeup.portable import dumps

if TYPE_CHECKING:
    from multiprocessing.connection import Connection as Pipe
    from multiprocessing.process import BaseProcess

Q = TypeVar("Q")
T = TypeVar("T")
Work = Callable[[OpenProject, Q, Progress], T]

# Cases, with fewer of which a thread holds nothing up: for work that makes objects for each, and for work on arrays.
LARGE, VERY_LARGE = 30_000, 200_000
_NICENESS = 10
_LOOK_SECONDS = 0.05
_ENDED = "The process that was reading the project was stopped, perhaps for lack of memory. Filter, and try again."


def is_large(project: OpenProject, least: int | None = None) -> bool:
    """Never on a server, whose password another process would have to be given."""
    if not isinstance(project.path, Path):
        return False
    with project.database.reading() as connection:
        return index.last_pk(connection) >= (least or LARGE)


class _Relayed(Progress):
    def __init__(self, pipe: "Pipe") -> None:
        super().__init__()
        self._pipe = pipe

    def report(self, done: int, total: int) -> None:
        before = self.share
        super().report(done, total)
        if self.share != before:
            self._pipe.send(("share", (done, total)))


def _serve(path: Path, work: Work[Any, Any], pipe: "Pipe") -> None:
    from redreview.workflows.upkeep.fault_log import record

    getattr(os, "nice", int)(_NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(100_000)
    with suppress(EOFError, OSError):
        while True:
            question = pipe.recv()
            try:
                with open_project(path) as project:
                    pipe.send_bytes(dumps(("result", work(project, question, _Relayed(pipe)))))
            except Refusal as refusal:
                pipe.send(("refusal", (type(refusal), str(refusal), vars(refusal))))
            except MemoryError:
                return
            except ConnectionError:
                raise
            except Exception as error:
                pipe.send(("refusal", (Fault, str(record(error)), {})))


def _rebuilt(kind: type[Refusal], message: str, details: dict[str, Any]) -> Refusal:
    """Pickle would give the message to a constructor that takes something else."""
    vars(refusal := kind.__new__(kind, message)).update(details)
    return refusal


class Aside(Generic[Q, T]):
    """Does `work`, which must not write to the project, in a process that keeps it from one question to the next.

    The process starts at a question, and is killed at `close` or as soon as a question is cancelled.
    """

    def __init__(self, project: OpenProject, work: Work[Q, T]) -> None:
        self._path, self._work = project.path, work
        self._running: tuple[BaseProcess, Pipe] | None = None

    def _start(self) -> "tuple[BaseProcess, Pipe]":
        import multiprocessing

        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(self._path, self._work, theirs), daemon=True)
        with theirs:  # Once only it has this end, its exit closes the pipe.
            process.start()
        return process, ours

    def ask(self, question: Q, progress: Progress) -> T:
        with ExitStack() as unanswered:
            unanswered.callback(self.close)
            try:
                self._running = _, pipe = self._running or self._start()
                pipe.send(question)
                kind, value = self._reply(pipe, progress)
            except (EOFError, OSError) as error:
                raise Refusal(_ENDED) from error
            unanswered.pop_all()
        if kind != "result":
            raise _rebuilt(*value)
        result: T = value
        return result

    def _reply(self, pipe: "Pipe", progress: Progress) -> tuple[str, Any]:
        while not progress.cancelled:
            if pipe.poll(_LOOK_SECONDS):
                kind, value = pipe.recv()
                if kind != "share":
                    return kind, value
                progress.report(*value)
        raise Cancelled

    def close(self) -> None:
        """From the thread that asks."""
        if self._running:
            (process, pipe), self._running = self._running, None
            process.kill()
            process.join()
            pipe.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Asker(Generic[Q, T]):
    """For a window, and one thread of it: the work is done here in a small project, and aside in a large one."""

    def __init__(self, project: OpenProject, work: Work[Q, T], least: int | None = None) -> None:
        # Each has a copy, since what the work remembers may hold only within one process.
        self._project, self._here, self._aside, self._least = project, deepcopy(work), Aside(project, work), least

    def ask(self, question: Q, progress: Progress) -> T:
        if is_large(self._project, self._least):
            return self._aside.ask(question, progress)
        return self._here(self._project, question, progress)

    def rest(self) -> None:
        """Give back the memory that a large project took."""
        self._aside.close()
