"""Any file of rows and named columns: CSV and its kin, XLSX, Parquet, JSON and JSON Lines."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import Any

from redreview.domain.errors import Refusal
from redreview.domain.frozen import frozen
from redreview.domain.text import listed, one_line, shorten
from redreview.formats.files import grids
from redreview.formats.files.grids import MAX_COLUMNS
from redreview.formats.files.json_frames import frame_rows
from redreview.formats.files.json_rows import Placed, Skip, converted, is_one_object, json_rows, key_of, outline, placed
from redreview.formats.files.sections import Section
from redreview.formats.files.source_file import MAX_ROW, SourceFile

_KEYS_WITHIN = 500  # Rows of JSON, which has no header.
_SAMPLES = 50
_WRAPPERS = ("data", "rows", "results", "records", "items", "samples", "examples")
_PLAIN = frozenset({str, int, float, bool})
_RULE = re.compile(r" *:?-{3,}:? *")  # Under the header of a Markdown table.
Records = Callable[[Skip | None], Generator[Placed, None, None]]


@frozen
class Row:
    number: int
    where: str
    record: dict[str, Any]  # As the file has it.
    cells: dict[str, Any]  # By `key_of` each column's name.
    is_short: bool = False  # A line with fewer cells than the header.

    def __getitem__(self, column: str) -> Any:
        return self.cells.get(key_of(column))

    def size(self) -> int:
        """In characters. What is nested may be of any size."""
        size = 0
        for value in self.record.values():
            if type(value) is str:
                size += len(value)
            elif type(value) in (dict, list):
                return MAX_ROW
        return size

    def text(self, column: str | None) -> str:
        """A cell's text is the same whichever program saved it."""
        value = self.cells.get(key_of(column)) if column else None
        if isinstance(value, str) or value is None:
            return (value or "").strip()
        whole = isinstance(value, float) and value.is_integer()
        return json.dumps(int(value) if whole else value, ensure_ascii=False, sort_keys=True)


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: Callable[[Skip | None], Generator[Row, None, None]]
    sheet: str = ""
    sheets: tuple[str, ...] = ()

    @cached_property
    def samples(self) -> dict[str, Sequence[str]]:
        """Each column, with what the first rows have in it."""
        rows: list[Row] = []
        with suppress(Refusal), closing(self.rows(lambda *_: None)) as first:  # Said when the row is read.
            rows.extend(islice(first, _SAMPLES))
        return {column: [text[:100] for row in rows if (text := row.text(column))] for column in self.columns}

    def has(self, *columns: str) -> bool:
        return {*map(key_of, columns)} <= {*map(key_of, self.columns)}


@lru_cache(maxsize=4)
def open_table(file: SourceFile, names: frozenset[str], sheet: str = "") -> Table:
    """`names`, in `key_of` form, are columns that tell the header from a title."""
    if file.is_zip:
        table = _workbook(file, names, sheet)
    elif file.starts_with(b"PAR1"):
        table = _parquet(file)
    elif not file.is_text:
        raise file.refusal("this is an old or password-protected Office file. Save it as XLSX or CSV.")
    elif outline(file):
        table = _json(file, names)
    else:
        lines = partial(grids.delimited, file, grids.find_separator(file, names))
        table = _grid(file, grids.head(lines(strict=False)), lambda _: lines(), names, "line")
    if len(table.columns) > MAX_COLUMNS:
        raise file.refusal(f"the table has over {MAX_COLUMNS:,} columns. Remove those that you do not need.")
    return table


def let_go() -> None:
    """Free what was kept of the files read."""
    open_table.cache_clear()
    outline.cache_clear()
    grids.let_go()


def _plain(value: Any) -> Any:
    """The value as JSON can hold it."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, bytes):
        return f"[{len(value):,} bytes, not shown]"
    return str(value.date() if isinstance(value, datetime) and value.time() == time() else value)


def _grid(
    file: SourceFile,
    top: Sequence[grids.Line],
    lines: Callable[[int], Iterator[grids.Line]],
    names: Collection[str],
    unit: str,
) -> Table:
    """`top` is the first lines; `lines` gives them all, once told the number of the header's."""
    if not top:
        raise file.refusal("the file is empty. Check that the run finished.")
    start, header = top[grids.find_header(top, names)[1]]
    titles = ["" if cell is None else one_line(str(cell)).lstrip("\ufeff") for cell in header]
    columns, times = [], Counter[str]()
    for position, title in enumerate(titles, 1):
        times[key_of(title)] += 1
        again = f" ({times[key_of(title)]})" if times[key_of(title)] > 1 else ""
        columns.append(title + again if title else f"column {position}")
    keys, repeated = [key_of(column) for column in columns], [key_of(title) for title in titles]
    named = {*repeated} - {""}
    width = max((position for position, title in enumerate(titles, 1) if title), default=0) if unit == "line" else 0

    def rows(_: Skip | None) -> Generator[Row, None, None]:
        for number, cells in lines(start):
            if number <= start or all(map(grids.is_empty, cells)) or _is_header(cells, repeated):
                continue
            if number == start + 1 and width > 1 and all(_RULE.fullmatch(cell) for cell in cells if cell):
                continue
            if _is_another_header(cells, named):
                problem = "the header is repeated with other columns, or in another order. Save each table by itself."
                raise file.refusal(problem, f"{unit} {number}")
            if not all(map(grids.is_empty, cells[len(columns) :])) and unit == "line":
                problem = "the row has more cells than the header. Put quotation marks round text with the separator."
                raise file.refusal(problem, f"line {number}")
            given = [(c, k, _plain(v)) for c, k, v in zip(columns, keys, cells, strict=False) if not grids.is_empty(v)]
            yield Row(
                number, f"{unit} {number}", {c: v for c, _, v in given}, {k: v for _, k, v in given}, len(cells) < width
            )

    return Table(tuple(column for column, title in zip(columns, titles, strict=True) if title), rows)


def _is_header(cells: Any, keys: list[str]) -> bool:
    """Files that were joined end to end repeat their header."""
    pairs = zip(cells, keys, strict=False)
    same = all(not key or (type(c) is str and len(c) < 200 and key_of(c.lstrip("\ufeff")) == key) for c, key in pairs)
    return same and len(cells) >= len(keys) > 1


def _is_another_header(cells: Sequence[Any], named: set[str]) -> bool:
    if len(named) < 2 or any(type(cell) is str and len(cell) > 100 for cell in cells):
        return False
    return named <= {key_of(cell.lstrip("\ufeff")) for cell in cells if type(cell) is str}


def _workbook(file: SourceFile, names: frozenset[str], wanted: str) -> Table:
    sheets = grids.sheet_names(file)
    tops = {name: grids.head(grids.worksheet(file, name)) for name in sheets}
    filled = [name for name in sheets if tops[name]] or sheets
    sheet = wanted or max(filled, key=lambda name: min(grids.find_header(tops[name], names)[0][0], 2), default="")
    top = tops.get(sheet) or grids.head(grids.worksheet(file, sheet))
    table = _grid(file, top, partial(grids.filled, file, sheet), names, "row")
    return Table(table.columns, table.rows, sheet, tuple(filled))


def _flat(record: dict[str, Any], prefix: str = "", depth: int = 3) -> Iterator[tuple[str, Any]]:
    """Each value, and those of the objects within it under names such as "scores.judge"."""
    for key, value in record.items():
        yield prefix + key, value
        if type(value) is dict and depth:
            yield from _flat(value, f"{prefix}{key}.", depth - 1)


@lru_cache(maxsize=16)
def _keys(*names: str) -> tuple[str, ...]:
    """Empty if two are spellings of one. Most rows have the same names."""
    keys = tuple(map(key_of, names))
    return keys if len({*keys}) == len(keys) else ()


def _keyed_row(number: int, where: str, record: dict[str, Any]) -> Row:
    cells: dict[str, Any] = {}
    for name, value in _flat(record) if dict in map(type, record.values()) else record.items():
        if value is not None and cells.setdefault(key_of(name), value) != value:
            raise Refusal(f'"{shorten(name)}" is given twice, in two spellings, with different values. Remove one.')
    return Row(number, where, record, cells)


def _keyed_rows(file: SourceFile, records: Records, skip: Skip | None) -> Generator[Row, None, None]:
    for number, where, record in records(skip):
        # Most rows are flat and have every cell, which leaves nothing to check.
        if type(record) is dict and _PLAIN.issuperset(map(type, record.values())) and (keys := _keys(*record)):
            yield Row(number, where, record, dict(zip(keys, record.values())))  # noqa: B905
        elif record not in (None, {}):
            yield converted(file, where, record, partial(_keyed_row, number, where))


def narrowed(table: Table, file: SourceFile, section: Section) -> Table:
    """A table of JSON Lines, with the columns of the whole and the rows of one section."""
    return Table(table.columns, partial(_keyed_rows, file, partial(json_rows, file, section=section)))


def _keyed(file: SourceFile, records: Records) -> Table:
    rows = partial(_keyed_rows, file, records)
    with closing(rows(lambda *_: None)) as first:
        columns = {key_of(name): name for row in islice(first, _KEYS_WITHIN) for name, _ in _flat(row.record)}
    return Table(tuple(columns.values()), rows)


def _json(file: SourceFile, names: frozenset[str]) -> Table:
    if frame := frame_rows(file):
        return _keyed(file, lambda _: placed(enumerate(frame, 1)))
    top = outline(file)
    lists = [key for key, value in top.items() if value and isinstance(value, list) and isinstance(value[0], dict)]
    wrapped = [key for key in lists if key not in names and (key in _WRAPPERS or names & top[key][0].keys())]
    is_row = any(top.get(key) and not isinstance(top[key], dict) for key in names & {"response", "messages"})
    path = wrapped[:1] if wrapped and not is_row and is_one_object(file) else []
    if path and wrapped[1:]:
        raise file.refusal(f"it has several lists of rows, {listed(wrapped)}. Save each as a file of its own.")
    return _keyed(file, lambda skip: json_rows(file, skip, path))


def _parquet(file: SourceFile) -> Table:
    import pyarrow
    from pyarrow import parquet

    def records() -> Generator[tuple[int, Any], None, None]:
        with file.stored() as stored:
            try:
                source, number, size = parquet.ParquetFile(stored), 0, file.size()
                groups = map(source.metadata.row_group, range(source.num_row_groups))
                file.check_expansion(sum(group.total_byte_size for group in groups))
                for batch in source.iter_batches(64):
                    file.on_read(size * number // source.metadata.num_rows)
                    if (
                        batch.nbytes > 64 * 4096
                        and max(batch.slice(at, 1).nbytes for at in range(len(batch))) > MAX_ROW
                    ):
                        raise file.refusal(f"a row is over {MAX_ROW:,} bytes long. Shorten or remove it.")
                    for record in batch.to_pylist():
                        yield (number := number + 1), _plain(record)
            except (pyarrow.ArrowException, OSError, UnicodeError) as error:
                raise file.refusal("the Parquet file is damaged or was cut off. Copy it again.") from error

    return _keyed(file, lambda _: placed(records()))
