"""What a writer is, what it is given, and where it writes."""

import codecs
import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

import orjson

from redreview.domain.contest import Battle, Game
from redreview.domain.overlap import overlapped
from redreview.domain.record import CaseRecord, Setup
from redreview.domain.rubric import Rubric
from redreview.domain.text import storable
from redreview.domain.truth import Truth
from redreview.formats.writers.questions import QuestionColumns

_PIECE = 8_000_000  # Bytes.
NO_TRUTH = "without ground truth"
REPLACED = "Texts with a NUL or half a surrogate pair, each written as U+FFFD"


@dataclass(frozen=True)
class Options:
    truth_only: bool = False
    pseudonyms: bool = False
    no_text: bool = False
    seed: int = 0  # These two shape a dataset folder's splits.
    test_share: float = 0.2


@dataclass(frozen=True)
class Findings:
    """Agreement in words: each figure comes with its interval and n."""

    tables: dict[str, list[list[str]]] = field(default_factory=dict)  # By title; the first row is the header.
    remarks: list[str] = field(default_factory=list)


@dataclass
class Job:
    records: Iterable[CaseRecord]  # Read afresh each time that a writer goes through them.
    setup: Setup
    rubric: Rubric
    options: Options
    columns: QuestionColumns
    title: str = ""
    findings: Callable[[], Findings] = Findings
    contests: Callable[[], Iterable[tuple[str, Battle | Game]]] = tuple  # For a table of them, each after its key.
    notes: Counter[str] = field(default_factory=Counter)  # What the user should know, and how often it was so.

    def truth(self, record: CaseRecord) -> Truth:
        return record.truth(self.setup.policy)

    def plain(self, value: Any) -> Any:
        """The value without the characters that other programs crash on."""
        if isinstance(value, dict):
            return {key: self.plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.plain(item) for item in value]
        if isinstance(value, str) and (clean := storable(value)) != value:
            self.notes[REPLACED] += 1
            return clean
        return value


def _escaped(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error("redreview-json", _escaped)


def json_line(value: Any) -> bytes:
    """In ASCII, so that no character of a case can pass for a line break or steer a terminal."""
    try:
        line = orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
    except TypeError:  # A lone surrogate, or a huge number.
        return json.dumps(value, separators=(",", ":")).encode() + b"\n"
    line = line if line.isascii() else line.decode().encode("ascii", "redreview-json")
    return line.replace(b"\x7f", b"\\u007f") if 0x7F in line else line


def _pieces(lines: Iterable[bytes]) -> Iterator[list[bytes]]:
    piece, size = list[bytes](), 0
    for line in lines:
        piece.append(line)
        if (size := size + len(line)) >= _PIECE:
            yield piece
            piece, size = [], 0
    yield piece


@dataclass(frozen=True)
class Draft:
    """A private folder. What is written to `path`, and to `companion`, is published once it is complete."""

    folder: Path

    @property
    def path(self) -> Path:
        return self.folder / "export"

    @property
    def companion(self) -> Path:
        return self.folder / "companion"

    def text(self) -> TextIO:
        return self.path.open("w", encoding="utf-8", newline="")

    def write_lines(self, values: Iterable[Any]) -> None:
        """As JSON Lines. Each piece goes to the disk while the next is made, which leaves little to wait for."""
        with self.path.open("wb") as out:

            def save(lines: list[bytes]) -> None:
                if out.write(b"".join(lines)) >= _PIECE:
                    os.fsync(out.fileno())
                    if hasattr(os, "posix_fadvise"):  # Or it would push the project out of the system's cache.
                        os.posix_fadvise(out.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

            overlapped(_pieces(map(json_line, values)), save)


Row = Callable[[CaseRecord, Job], Any]
Write = Callable[[Job, Draft], None]


@dataclass(frozen=True)
class Writer:
    name: str
    title: str
    suffix: str  # Empty for a folder.
    purpose: str
    row: Row  # One case as the format has it, which is also what a preview shows.
    write: Write
    unfit: Callable[[CaseRecord, Truth], str] | None = None  # Why it cannot hold a case, to follow "3 cases".
    needs_truth: bool = False
    needs_text: bool = True
    may_be_empty: bool = False
    passes: int = 1  # Through the records.
    companion: str = ""  # The suffix of a second file, written beside the first.

    def suits(self, name: str) -> bool:
        return bool(self.suffix) and name.lower().endswith(self.suffix)


# A companion says this in its first line, so that a later export may replace it.
SIGNATURE = "Written by redreview"


def json_lines(row: Row) -> Write:
    def write(job: Job, draft: Draft) -> None:
        draft.write_lines(row(record, job) for record in job.records)

    return write


def json_list(row: Row) -> Write:
    def write(job: Job, draft: Draft) -> None:
        with draft.text() as out:
            out.write("[")
            for position, record in enumerate(job.records):
                out.write(("," if position else "") + "\n" + json.dumps(row(record, job)))
            out.write("\n]\n")

    return write
