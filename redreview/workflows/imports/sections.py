"""Reading a large file of JSON Lines in two more processes. Whichever is free takes the next section.

They stop at whatever is unusual, and the importing process reads on from there, so results and refusals are as without
them. They are not started by `multiprocessing`, which would run the script that called the Python API again.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from itertools import islice
from queue import SimpleQueue
from typing import IO, Any, TypeVar, cast

from redreview.formats.files.sections import Section, is_json_lines, sections
from redreview.formats.files.source_file import SourceFile
from redreview.formats.reading import Reader, Reading

T = TypeVar("T")
Work = Callable[[Iterator[Any], Reading], T]  # On a section's records.

_LEAST_BYTES = 25_000_000  # A smaller file is read by the time that they have started.
_SECTION_BYTES = 2_500_000
_PROCESSES = 2  # Storing could not keep up with more.
_AHEAD = 3  # Sections, so that the quicker process need not wait for the other.
_NICENESS = 10


def _keep_freed_memory() -> None:
    """Once it has freed a block this large, glibc stops giving back what each section would ask for again."""
    bytes(16_000_000)


def _send(out: IO[bytes], value: object) -> None:
    pickle.dump(value, out)
    out.flush()


def serve() -> None:
    """What each of them runs. It ends when nobody asks or listens."""
    getattr(os, "nice", int)(_NICENESS)
    gc.set_threshold(100_000)
    _keep_freed_memory()
    # The bundle may have no `sys.stdin` or `sys.stdout`, and would show a failure in a dialog.
    with suppress(Exception), open(0, "rb") as asked, open(1, "wb") as out:
        file, read, blank, work = pickle.load(asked)
        while True:
            reading = replace(blank, section=pickle.load(asked))
            _send(out, (work(read(file, reading), reading), reading))


class _Process:
    def __init__(self) -> None:
        arguments = ["--read-sections"] if getattr(sys, "frozen", False) else ["-P", "-m", __name__]
        self._process = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},  # The very code that runs here.
            pipesize=1 << 20,
        )

    def tell(self, value: object) -> None:
        _send(cast(IO[bytes], self._process.stdin), value)

    def reply(self) -> Any:
        return pickle.load(cast(IO[bytes], self._process.stdout))

    def close(self) -> None:
        with suppress(OSError), self._process:  # A broken pipe must not take the place of a Ctrl+C.
            self._process.kill()


def read_aside(file: SourceFile, reader: Reader, reading: Reading, work: Work[T]) -> Iterator[tuple[T, dict[str, str]]]:
    """What `work` makes of each section, with the ids to correct in it. What is left is then `reading.section`."""
    if not (reader.by_row and (os.cpu_count() or 1) > 1 and file.size() >= _LEAST_BYTES and is_json_lines(file)):
        return
    free = SimpleQueue[_Process]()

    def ask(section: Section) -> Any:
        process = free.get()
        try:
            process.tell(section)
            return process.reply()
        finally:
            free.put(process)

    with suppress(OSError, EOFError, pickle.UnpicklingError), ExitStack() as running:
        askers = running.enter_context(ThreadPoolExecutor(_PROCESSES))
        for process in [running.enter_context(closing(_Process())) for _ in range(_PROCESSES)]:
            process.tell((file, reader.read, replace(reading), work))
            free.put(process)
        _keep_freed_memory()
        asked = ((end, askers.submit(ask, Section(start, end))) for start, end in sections(file, _SECTION_BYTES))
        waiting = deque(islice(asked, _AHEAD))
        while waiting:
            end, reply = waiting.popleft()
            result, later = reply.result()
            waiting.extend(islice(asked, 1))
            reading.section = Section(end)
            file.on_read(end.bytes)
            yield result, reading.take_in(later)


if __name__ == "__main__":
    serve()
