"""JSON Lines as runs of whole lines, which can be read side by side."""

import io
import json
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import filterfalse, islice
from typing import NamedTuple

from redreview.formats.files.source_file import SourceFile

_GLANCE = 1_000_000  # Bytes.


class Place(NamedTuple):
    """What precedes the start of a line."""

    bytes: int = 0
    lines: int = 0
    rows: int = 0


class Section(NamedTuple):
    start: Place
    end: Place | None = None  # Without one, it is the rest of the file.


WHOLE = Section(Place())


class Indivisible(Exception):
    """The file must be read as a whole."""


def is_json_lines(file: SourceFile) -> bool:
    """As far as its first two lines tell. In other encodings than UTF-8, a byte may only look like a line's end."""
    with file.stored() as stored:
        lines = filterfalse(bytes.isspace, io.BytesIO(stored.read(_GLANCE)))
    try:
        kinds = [type(json.loads(line)) for line in islice(lines, 2)]
    except (ValueError, RecursionError):
        return False
    return kinds == [dict, dict] and file.encoding in ("utf-8", "utf-8-sig")


def sections(file: SourceFile, most: int) -> Iterator[tuple[Place, Place]]:
    """The start and end of each. They stop short of the file's end, and of a line of over `most` bytes.

    Each line that is not blank counts as a row, so whoever reads a section must check that it has as many.
    """
    start = Place()
    with file.stored() as stored:
        while len(block := stored.read(most)) == most and (size := block.rfind(b"\n") + 1):
            blank = [*map(bytes.isspace, io.BytesIO(block))][: None if size == len(block) else -1]
            end = Place(stored.seek(start.bytes + size), start.lines + len(blank), start.rows + blank.count(False))
            yield start, end
            start = end


def lines_of(file: SourceFile, start: Place, end: Place) -> Iterator[tuple[int, int, bytes]]:
    """Each row of a section, after its number and that of its line."""
    with file.stored() as stored:
        stored.seek(start.bytes)
        block = stored.read(end.bytes - start.bytes)
    row = start.rows
    for line, text in enumerate(io.BytesIO(block if start.bytes else block.removeprefix(BOM_UTF8)), start.lines + 1):
        if text.lstrip(b" \t\r\n"):
            yield (row := row + 1), line, text
    if row != end.rows:
        raise Indivisible
