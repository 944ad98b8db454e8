"""Reading a large file of JSON Lines in two more processes, which take its sections in turn.

They stop at whatever is unusual, and the importing process reads on from there, so results and refusals are as without
them. They are not started by `multiprocessing`, which would run the script that called the Python API again.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import cycle, islice
from typing import IO, Any, TypeVar, cast

from redreview.domain.overlap import overlapped
from redreview.formats.files.sections import Place, Section, is_json_lines, sections
from redreview.formats.files.source_file import SourceFile
from redreview.formats.reading import Item, Reader, Reading

T = TypeVar("T")
Work = Callable[[Iterator[Any], Reading], T]  # On a section's records.

_LEAST_BYTES = 25_000_000  # A smaller file is read by the time that they have started.
_SECTION_BYTES = 2_500_000
_PROCESSES = 2  # Storing could not keep up with more.
_NICENESS = 10


def _keep_freed_memory() -> None:
    """Once it has freed a block this large, glibc stops giving back what each section would ask for again."""
    bytes(16_000_000)


def _read(
    turn: int, size: int, file: SourceFile, read: Callable[..., Iterator[Item]], blank: Reading, work: Work[object]
) -> None:
    def done(place: tuple[Place, Place]) -> tuple[Place, Place, object, Reading]:
        reading = replace(blank, section=Section(*place))
        return *place, work(read(file, reading), reading), reading

    def send(reply: object) -> None:
        with open(1, "wb", closefd=False) as out:
            pickle.dump(reply, out)

    overlapped(map(done, islice(sections(file, size), turn, None, _PROCESSES)), send, ahead=1)


def serve() -> None:
    """What each of them runs. It ends when nobody listens."""
    getattr(os, "nice", int)(_NICENESS)
    gc.set_threshold(100_000)
    _keep_freed_memory()
    # The bundle may have no `sys.stdin` or `sys.stdout`, and would show a failure in a dialog.
    with suppress(Exception), open(0, "rb") as job:
        _read(*pickle.load(job))


def _started(running: ExitStack) -> tuple[IO[bytes], IO[bytes]]:
    arguments = ["--read-sections"] if getattr(sys, "frozen", False) else ["-P", "-m", __name__]
    process = subprocess.Popen(
        [sys.executable, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},  # The very code that runs here.
        pipesize=1 << 20,
    )
    running.enter_context(process)
    running.callback(process.kill)
    return cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)


def read_aside(file: SourceFile, reader: Reader, reading: Reading, work: Work[T]) -> Iterator[tuple[T, dict[str, str]]]:
    """What `work` makes of each section, with the ids to correct in it. What is left is then `reading.section`."""
    if not (reader.by_row and (os.cpu_count() or 1) > 1 and file.size() >= _LEAST_BYTES and is_json_lines(file)):
        return
    with suppress(OSError, EOFError, pickle.UnpicklingError), ExitStack() as running:
        pipes = [_started(running) for _ in range(_PROCESSES)]
        for turn, (to, _) in enumerate(pipes):
            with to:
                pickle.dump((turn, _SECTION_BYTES, file, reader.read, replace(reading), work), to)
        _keep_freed_memory()
        for _, replies in cycle(pipes):
            start, end, result, later = pickle.load(replies)
            if start != reading.section.start:  # The file is being rewritten.
                return
            reading.section = Section(end)
            file.on_read(end.bytes)
            yield result, reading.take_in(later)


if __name__ == "__main__":
    serve()
