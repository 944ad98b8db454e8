"""JSON of any size, a value at a time.

ijson would be the library for this, but it rejects the NaN and lone surrogates that real logs hold.
"""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

import jiter

from redreview.domain.errors import Refusal
from redreview.domain.text import shorten
from redreview.formats.files.sections import WHOLE, Place
from redreview.formats.files.source_file import MAX_ROW, SourceFile

MAX_DEPTH = 100
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep. Flatten or remove that value."
_TOO_LONG = f"the row is over {MAX_ROW:,} characters long. Shorten or remove it."
_INFINITE = (math.inf, -math.inf)
_READ = 1 << 18
_SPACE = re.compile(r"[ \t\r\n]*")


class CutOff(Refusal):
    """The file ends in the middle of its last line."""


def _finite(number: str) -> float | None:
    value = float(number)
    return value if math.isfinite(value) else None


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        for key, value in pairs:
            if values[key] != value:
                raise Refusal(f'"{shorten(key)}" is given twice, with different values. Remove one.')
    return values


# NaN and infinities become null: they mean "missing", and strict JSON has no way to give them back.
_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite, object_pairs_hook=_unique_keys)


def _overflows(values: Iterable[Any]) -> bool:
    for value in values:
        if (kind := type(value)) is not str and (
            _overflows(value.values() if kind is dict else value) if kind in (dict, list) else value in _INFINITE
        ):
            return True
    return False


def value_of_line(line: bytes) -> Any:
    """As a stream would give it. jiter is three times as fast, but does not read all that real logs hold."""
    try:
        value = jiter.from_json(line, allow_inf_nan=False, catch_duplicate_keys=True, cache_mode="keys")
        if type(value) is dict and not _overflows(value.values()):
            return value
    except ValueError:
        pass
    return _DECODER.decode(line.decode())


class JsonStream:
    """A place in a JSON text. Take what is there with `value`, `members` or `elements`."""

    def __init__(self, file: SourceFile, text: TextIO, tick: Callable[[], None], member: str = "") -> None:
        self._file, self._stream, self._tick, self._member = file, text, tick, member
        self._text, self._at, self._passed = "", 0, 0
        self._line, self._counted = 1, 0  # A line's number, and a place in the text that is on it.
        self.row = 0  # For messages.

    def begin_at(self, start: Place) -> None:
        self._line, self.row = start.lines + 1, start.rows

    @property
    def position(self) -> int:
        return self._passed + self._at

    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def _read_more(self) -> bool:
        more = self._stream.read(max(_READ, len(self._text) - self._at))
        if more:
            self._line, self._counted = self.line(), 0
            self._text, self._at, self._passed = self._text[self._at :] + more, 0, self.position
            self._tick()
        return bool(more)

    def refusal(self, problem: str, at: int | None = None) -> Refusal:
        line = self.line() + self._text.count("\n", self._at, at or 0)
        where = f"row {self.row} (line {line})" if self.row else f"line {line}"
        return self._file.refusal(problem, f"{self._member}, {where}" if self._member else where)

    def peek(self) -> str:
        """The next character that is not white space; empty at the end."""
        if (next_one := self._text[self._at : self._at + 1]) > " ":
            return next_one
        while True:
            space = _SPACE.match(self._text, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def opens_list_of_objects(self) -> bool:
        """A table's title may start with a bracket too."""
        while self.peek() == "[" and len(self._text) - self._at < 10_000 and self._read_more():
            pass
        return self.peek() == "[" and self._text[self._at + 1 : self._at + 10_000].lstrip().startswith("{")

    def _take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def value(self) -> Any:
        if self._text[self._at : self._at + 1] <= " ":
            self.peek()
        if len(self._text) - self._at < _READ // 16:  # Or the parser fails, and counts the lines before it does.
            self._read_more()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                at_end = error.msg.startswith("Unterminated string") or error.pos > len(self._text) - 16
                if at_end and len(self._text) - self._at > MAX_ROW:
                    raise self.refusal(_TOO_LONG) from error
                if not (at_end and self._read_more()):
                    raise self._invalid(error, at_end) from error
            except RecursionError as error:
                raise self.refusal(TOO_DEEP) from error
            except Refusal as error:
                raise self.refusal(str(error)) from error
            except ValueError as error:
                raise self.refusal("a number has thousands of digits. Put it in quotation marks.") from error
            else:
                if end - self._at > MAX_ROW:
                    raise self.refusal(_TOO_LONG)
                # A number may go on in the text that is not read yet.
                if not (type(value) in (int, float) and end > len(self._text) - 3 and self._read_more()):
                    self._at = end
                    return value

    def _invalid(self, error: json.JSONDecodeError, at_end: bool) -> Refusal:
        cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        cut = " The file may have been cut off." if at_end else ""
        # A row that is left open shows only where the next one begins.
        at = None if self._text.startswith("\n{", error.pos - 1) else error.pos
        refusal = self.refusal(f"this is not valid JSON ({cause}).{cut} Repair it, or copy the file again.", at)
        rest = self._text[self._at :].rstrip()
        unfinished = at_end and ("Unterminated" in error.msg or not rest.endswith("}"))
        unfinished = unfinished or (error.pos >= self._at + len(rest))
        return CutOff(str(refusal)) if unfinished and "\n" not in rest and not self._read_more() else refusal

    def _within(self, opening: str, closing: str) -> Iterator[None]:
        if not self._take(opening):
            raise self.refusal(f"{'a list' if opening == '[' else 'an object'} should start here. Check the file.")
        while self.peek() not in (closing, ""):
            yield
            if not self._take(",") and self.peek() not in (closing, ""):
                raise self.refusal("a comma is missing before this row. Add it.")
        if not self._take(closing):
            raise self.refusal(f"the file ends before its closing {closing}, so it was cut off. Copy it again.")

    def elements(self) -> Iterator[tuple[int, Any]]:
        """The values of a list, each with its row number. The numbers run on from one list to the next."""
        self.row += 1
        for _ in self._within("[", "]"):
            yield self.row, self.value()
            self.row += 1
        self.row -= 1

    def members(self) -> Iterator[str]:
        """The keys of an object. A key's value is skipped unless the caller takes it."""
        for _ in self._within("{", "}"):
            key = self.value() if self.peek() == '"' else None
            if key is None or not self._take(":"):
                raise self.refusal("this is not valid JSON (expecting a quoted name and a colon). Repair it.")
            self.peek()
            start = self.position
            yield key
            if self.position == start:
                self._skip()

    def _skip(self, depth: int = 2) -> None:
        """In parts, since what is not wanted may be larger than a row."""
        brackets = {"[": "[]", "{": "{}"}.get(self.peek()) if depth else None
        if not brackets:
            self.value()
            return
        for _ in self._within(*brackets):
            if brackets == "{}":
                self.value()
                self._take(":")
            self._skip(depth - 1)

    def end(self) -> None:
        if self.peek():
            raise self.refusal("text follows the end of the JSON. Remove it, or save it as a file of its own.")


@contextmanager
def json_stream(file: SourceFile, start: Place = WHOLE.start) -> Iterator[JsonStream]:
    with file.text(may_be_cut=True, start=start.bytes) as (text, tick):
        (stream := JsonStream(file, text, tick)).begin_at(start)
        yield stream
