"""Hashing the file to import while the rest of the program loads. This module must stay quick to load."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from redreview.domain.location import Location
from redreview.formats.files.source_file import SourceFile
from redreview.workflows.progress import Progress


def _is_same(path: Path, project: Location) -> bool:
    with suppress(OSError):
        return isinstance(project, Path) and path.samefile(project)
    return False


@contextmanager
def head_start(path: Path, project: Location) -> Iterator[None]:
    file, progress = SourceFile(path), Progress()
    file.on_read = lambda _: progress.report(0, 0)
    with ExitStack() as running:
        if not _is_same(path, project):  # Closing the project's file would drop this process's locks on it.
            running.enter_context(file.scanned_ahead())
            running.callback(progress.cancel)
        yield
