"""Whether rows other than those of cases have the right shape. SQLite keeps anything in any column."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from sqlalchemy import JSON, Column, Connection, Integer, Table, Text, func, select

from redreview.domain.contest import result_of
from redreview.domain.errors import Refusal
from redreview.domain.location import Location
from redreview.domain.record import Account
from redreview.domain.truth import Policy
from redreview.store import labelers, queues, rubrics, tables
from redreview.store.file_failures import damaged

MISSHAPEN = (ValueError, TypeError, LookupError, AttributeError, RecursionError)
_SETTINGS = {"name": str, "notice": str, "rubric": str, "policy": dict, "handout": dict}
_SETTINGS |= {"lab_shares": dict, "lab_adopted": dict}


def _need(*conditions: object) -> None:
    if not all(conditions):
        raise ValueError


def _setting(row: Any) -> None:
    _need(isinstance(row.value, _SETTINGS.get(row.key, object)))
    if row.key == "policy":
        policy = Policy(**row.value, rubrics=())
        _need(policy.rule in ("agreement", "majority"), isinstance(policy.labels_per_case, int))
    if row.key == "handout":
        _need(isinstance(row.value["labeler"], str), isinstance(row.value["queue"], str))


def _labeler(row: Any) -> None:
    _need(isinstance(row.place, dict | None), labelers.care_of(row.care))
    _need(isinstance((row.place or {}).get("filter", ""), str))


_AT_OPENING: dict[Table, Callable[[Any], object]] = {
    tables.settings: _setting,
    tables.rubrics: lambda row: rubrics.parsed(row.id, row.definition),
    tables.queues: lambda row: _need(isinstance(queues.queue_of(row).filter, str)),
    tables.labelers: _labeler,
    tables.datasets: lambda row: row.account and Account.from_json(row.account),
}
_RULES = _AT_OPENING | {
    tables.contests: lambda row: result_of(row.kind, row.record),
    tables.votes: lambda row: _need(isinstance(row.replaces, list), isinstance(row.style, list)),
    tables.marks: lambda row: _need(*(isinstance(draft, dict) for draft in (row.draft or {}).values())),
    tables.lab_versions: lambda row: _need(*(isinstance(each, dict) for each in row.definition["examples"])),
    tables.lab_scorings: lambda row: _need(isinstance(row.counts, dict)),
}


def fits(table: Table, values: Mapping[str, Any]) -> bool:
    """JSON is given parsed. Of a case's row, only the types and the pk are looked at."""
    try:
        for name, value in values.items():
            kind = table.c[name].type
            wanted = str if isinstance(kind, Text) else int if isinstance(kind, Integer) else object
            _need(value is None or isinstance(kind, JSON) or isinstance(value, wanted))
        if table is tables.cases and "pk" in values:
            _need(0 < values["pk"] <= tables.MOST_CASES)
        if table in _RULES:
            _RULES[table](SimpleNamespace(**values))
    except (*MISSHAPEN, Refusal):
        return False
    return True


def _is_misnumbered(connection: Connection, pk: Column[Any]) -> bool:
    ends = select(*(select(end(pk)).scalar_subquery() for end in (func.min, func.max)))
    return not all(end is None or fits(tables.cases, {"pk": end}) for end in connection.execute(ends).one())


def misfits(connection: Connection, *, at_opening: bool = False) -> list[str]:
    """The tables that have a row of the wrong shape."""
    pks = tables.cases.c.pk, tables.case_index.c.case_pk
    return [pk.table.name for pk in pks if _is_misnumbered(connection, pk)] + [
        table.name
        for table in (_AT_OPENING if at_opening else _RULES)
        if sum(not fits(table, dict(row)) for row in connection.execute(table.select()).mappings())
    ]


@contextmanager
def as_damage(location: Location) -> Iterator[None]:
    try:
        yield
    except MISSHAPEN as error:
        raise damage_of(location) from error


def damage_of(location: Location) -> Refusal:
    if isinstance(location, Path):
        return damaged(location)
    return Refusal(f"The project {location} was changed by another program. Restore a backup of it.")
