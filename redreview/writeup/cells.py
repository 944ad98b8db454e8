"""A table's cells in words, and in columns of plain values."""

from collections.abc import Iterator
from typing import Any

from redreview.domain.text import counted, listed, one_line, shorten
from redreview.stats.figure import Figure
from redreview.writeup.colours import Colours
from redreview.writeup.numbers import estimate, interval, number
from redreview.writeup.parts import Cell, Table, Unit

_LIMITS = ("low", "high", "n", "reason")
_NAMED = 4


def shown(table: Table) -> Iterator[tuple[int, int, Cell]]:
    """The row and column of each cell on show."""
    lines = enumerate(table.cells[: table.shown])
    return ((row, column, cell) for row, line in lines for column, cell in enumerate(line) if cell)


def unit_of(table: Table, column: int, cell: Cell) -> Unit:
    return "whole" if isinstance(cell.value, int) else cell.unit or table.columns[column].unit


def amount(cell: Cell) -> float | None:
    value = cell.value
    return value.value if isinstance(value, Figure) else None if isinstance(value, str) else value


def lines(table: Table, column: int, cell: Cell) -> list[str]:
    """The value, then its small print. A star points to a reason below the table."""
    value, unit = cell.value, unit_of(table, column, cell)
    if isinstance(value, str):
        said = [value]
    elif not isinstance(value, Figure):
        said = [number(value, unit)]
    elif value.value is None:
        said = ["–", "withheld" if value.reason.startswith("withheld") else "undefined", f"n = {value.n:,}"]
    else:
        said = [estimate(value, unit), interval(value, unit) + " *" * bool(value.reason), f"n = {value.n:,}"]
    return said + [cell.note] * bool(cell.note)


def in_line(table: Table, column: int, cell: Cell | None) -> str:
    value, *details = lines(table, column, cell) if cell else [""]
    return f"{value} ({', '.join(details)})" if details else value


def title_of(table: Table, row: int, column: int) -> str:
    cell, names = table.cells[row][column], (table.rows[row], table.columns[column].title)
    return cell.title if cell and cell.title else ": ".join(shorten(name) for name in names if name)


def explained(table: Table, row: int, column: int, cell: Cell) -> str:
    reason = cell.value.reason if isinstance(cell.value, Figure) else ""
    said = [title_of(table, row, column), in_line(table, column, cell), table.columns[column].meaning]
    return "\n".join(
        filter(None, [*said, reason[:1].upper() + reason[1:], "Click to open the cases." * bool(cell.cases)])
    )


def shades(table: Table) -> dict[tuple[int, int], float]:
    """A heat map whose cells have no shades of their own is the redder the higher."""
    given = {(row, column): cell.shade for row, column, cell in shown(table) if cell.shade}
    if given or not table.chart or table.chart.kind != "heat":
        return given
    drawn = table.chart.columns or range(len(table.columns))
    values = {(row, column): amount(cell) or 0 for row, column, cell in shown(table) if column in drawn}
    top = max([1, *map(abs, values.values())])
    return {place: -value / top for place, value in values.items()}


def tint(shade: float, colours: Colours) -> str:
    """A shaded cell's colour, as #rrggbb."""
    ink, ground = (bytes.fromhex(c[1:]) for c in (colours.passed if shade > 0 else colours.fail, colours.surface))
    share = 0.05 + 0.35 * min(abs(shade), 1)
    mixed = (round(a * share + b * (1 - share)) for a, b in zip(ink, ground, strict=True))
    return "#" + bytes(mixed).hex() if shade else colours.window


def _named(table: Table, places: list[tuple[int, int]]) -> str:
    """Some cells, by their columns, and by their rows unless that is all of them."""
    rows, columns = (sorted(set(each)) for each in zip(*places, strict=True))
    titles = [shorten(table.columns[column].title) for column in columns]
    if len(table.columns) == 1 and len(rows) <= _NAMED and any(table.rows):
        return listed(shorten(table.rows[row]) for row in rows)
    which = listed(titles) if len(titles) <= _NAMED else counted(len(titles), "column")
    if len(places) == len(columns) * min(len(table.rows), table.shown):
        return which
    few = len(rows) <= _NAMED and len(places) == len(rows) * len(columns)
    return f"{which}, for {listed(shorten(table.rows[row]) for row in rows)}" if few else f"{which}, in some rows"


def small_print(table: Table) -> list[str]:
    """The caption, then why figures are missing or starred, each reason once."""
    where: dict[tuple[bool, str], list[tuple[int, int]]] = {}
    for row, column, cell in shown(table):
        if isinstance(figure := cell.value, Figure) and figure.reason:
            where.setdefault((figure.value is not None, figure.reason), []).append((row, column))
    said = [table.caption]
    for (starred, reason), places in where.items():
        said.append(f"{'* ' * starred}{_named(table, places)}: {reason.rstrip('.')}.")
    if len(table.rows) > table.shown:
        said.append(f"This shows {table.shown:,} of {len(table.rows):,} rows. Saved as CSV, the table has them all.")
    return [text for text in said if text]


def plain_columns(table: Table) -> list[tuple[str, list[Any]]]:
    """Every row, unrounded. A column of figures brings its limits, n and reasons as further columns."""
    columns: list[tuple[str, list[Any]]] = [(table.across or "Row", [*map(one_line, table.rows)])] * any(table.rows)
    for position, column in enumerate(table.columns):
        title, cells = one_line(column.title), [line[position] for line in table.cells]
        values = [cell.value if cell else None for cell in cells]
        columns.append((title, [value.value if isinstance(value, Figure) else value for value in values]))
        parts = {name: [getattr(value, name, None) for value in values] for name in _LIMITS}
        parts |= {"note": [cell and cell.note for cell in cells], "at": [cell and cell.at for cell in cells]}
        figures = any(isinstance(value, Figure) for value in values)
        for word, part in parts.items():
            if (figures and word in _LIMITS) or any(each not in (None, "") for each in part):
                columns.append((f"{title} {word}", [None if each == "" else each for each in part]))
    return columns


def in_parts(table: Table, most: int) -> list[range]:
    """The columns in even groups, for a page too narrow for them all."""
    total = len(table.columns)
    parts = -(-total // most)
    return [range(part * total // parts, (part + 1) * total // parts) for part in range(parts)]
