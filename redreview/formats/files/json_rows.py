"""The rows of a JSON file: a list, JSON Lines, or a list within an object."""

import json
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, TypeVar

from pydantic_core import ValidationError

from redreview.domain.errors import Refusal
from redreview.domain.text import loose, shorten
from redreview.formats.files.credentials import without_credentials
from redreview.formats.files.json_stream import MAX_DEPTH, TOO_DEEP, CutOff, JsonStream, json_stream, value_of_line
from redreview.formats.files.sections import WHOLE, Section, lines_of
from redreview.formats.files.source_file import SourceFile

T = TypeVar("T")
Skip = Callable[[str, str], None]  # Told which row was left out, and why.
Placed = tuple[int, str, Any]  # A row's number from 1, where a person finds it, and the row.

_OUTLINE = 2_000_000  # Characters.
key_of = lru_cache(maxsize=4096)(loose)


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def tidied(data: dict[str, Any]) -> dict[str, Any]:
    """Keys match in any letter case, and null is the same as absent."""
    return {key_of(key): value for key, value in data.items() if value is not None}


class _Enough(Exception):
    pass


def _sketch(stream: JsonStream, into: dict[str, Any], depth: int) -> None:
    for key in stream.members():
        if stream.peek() == "{" and depth:
            _sketch(stream, into.setdefault(key_of(key), {}), depth - 1)
        elif stream.peek() == "[":
            first: list[Any] = []
            into[key_of(key)] = first
            for _, element in stream.elements():
                if not first:
                    first.append(tidied(element) if isinstance(element, dict) else element)
                if stream.position > _OUTLINE:
                    raise _Enough
            stream.row = 0
        else:
            into[key_of(key)] = stream.value()


@lru_cache(maxsize=1)
def outline(file: SourceFile) -> dict[str, Any]:
    """The file's object, or its first row, to recognise it by; empty if the file is not JSON.

    Keys are in lower case, each list is cut to its first element, and keys after a very long list are absent.
    """
    found: dict[str, Any] = {}
    if not file.is_text:
        return found
    with json_stream(file) as stream, suppress(_Enough):
        if stream.peek() == "{":
            _sketch(stream, found, 1)
        elif stream.opens_list_of_objects():
            return tidied(next(stream.elements())[1])
    return found


def is_one_object(file: SourceFile) -> bool:
    """Whether the file is a single JSON object, rather than a list or JSON Lines."""
    with json_stream(file) as stream:
        if stream.peek() != "{":
            return False
        for _ in stream.members():
            pass
        return not stream.peek()


def member(file: SourceFile, name: str) -> Any:
    """One value of the file's object, wherever in it that is."""
    with json_stream(file) as stream:
        return next((stream.value() for key in stream.members() if key_of(key) == name), None)


def placed(rows: Iterable[tuple[int, Any]]) -> Generator[Placed, None, None]:
    return ((number, f"row {number}", row) for number, row in rows)


def _rows_at(stream: JsonStream, path: Sequence[str]) -> Iterator[Placed]:
    if not path:
        yield from placed(stream.elements())
        return
    for key in stream.members():
        if key_of(key) == path[0] and stream.peek() != "n":
            yield from _rows_at(stream, path[1:])


def _where(row: int, line: int) -> str:
    return f"row {row}" if line == row else f"row {row} (line {line})"


def json_rows(
    file: SourceFile, skip: Skip | None, path: Sequence[str] = (), section: Section = WHOLE
) -> Generator[Placed, None, None]:
    """`path` leads through objects to the list of rows.

    With `skip`, a log that was cut off in its last line gives its whole rows.
    """
    if section.end:
        for row, line, text in lines_of(file, section.start, section.end):
            yield row, _where(row, line), value_of_line(text)
        return
    with json_stream(file, section.start) as stream:
        if section == WHOLE and (path or stream.peek() == "["):
            yield from _rows_at(stream, path)
            stream.end()
        while stream.peek():
            stream.row += 1
            where = _where(stream.row, stream.line())
            try:
                row = stream.value()
            except CutOff:
                if skip is None or stream.row == 1:
                    raise
                skip(where, "the file was cut off in the middle of this row")
                return
            yield stream.row, where, row


def converted(file: SourceFile, where: str, row: Any, convert: Callable[[dict[str, Any]], T], depth: int = 0) -> T:
    """Convert a row, and say in which row a conversion fails. `depth` allows that much more nesting."""
    try:
        if not isinstance(row, dict):
            raise Refusal("the row is not a JSON object. Remove it.")
        _check_depth(row, MAX_DEPTH + depth)
        return convert(row)
    except ValidationError as error:
        raise file.refusal(_explained(error), where) from error
    except Refusal as error:
        raise file.refusal(str(error), where) from error


def read_rows(
    file: SourceFile,
    convert: Callable[[int, dict[str, Any]], T],
    skip: Skip | None,
    path: Sequence[str] = (),
    depth: int = 0,
    section: Section = WHOLE,
) -> Iterator[T]:
    for number, where, row in json_rows(file, skip, path, section):
        yield converted(file, where, row, partial(convert, number), depth)


def _check_depth(value: Any, limit: int) -> None:
    for item in value.values() if type(value) is dict else value:
        if type(item) is dict or type(item) is list:
            if limit <= 1:
                raise Refusal(TOO_DEEP)
            _check_depth(item, limit - 1)


def _explained(error: ValidationError) -> str:
    first = error.errors(include_url=False)[0]
    where = shorten("".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in first["loc"]).lstrip("."))
    if first["type"] == "missing":
        return f"{where} is missing. Add it, or remove the row."
    wanted = "should be an object" if first["type"] in ("model_type", "dataclass_type") else first["msg"]
    found = shorten(json.dumps(without_credentials(first["input"])), 40)
    return f"{where} {wanted.removeprefix('Input ')}, but is {found}. Correct it, or remove the row."
