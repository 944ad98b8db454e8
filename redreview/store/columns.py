"""What judges and people said of a selection's cases, as arrays.

Each column arrives as one joined string. Fetching rows, or sorting them into groups, takes far longer.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Integer, Select, Table, Text, bindparam, case, cast, func, literal_column, select

from redreview.domain.distinct import Distinct
from redreview.domain.judgment import Vote
from redreview.domain.overlap import overlapped
from redreview.domain.rubric import VERDICTS
from redreview.store.bulk import on_server
from redreview.store.case_lines import decode_votes
from redreview.store.index import last_pk
from redreview.store.selection import Selection
from redreview.store.tables import case_index, labelers, standings

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

SPAN = 50_000  # Of pks in one statement, which keeps its strings small.
_case, _standing = case_index.c, standings.c
_AS_STORED = literal_column("standings.rowid", Integer)  # Three times as quick to read as the order of cases.


@dataclass(frozen=True)
class CaseColumns:
    """In order of pk."""

    pks: Ints
    flagged: Bools
    truth: Ints  # A position in `VERDICTS`, or -1.
    harm: Ints
    adjudicated_blind: Bools
    pattern: Ints  # A position in `patterns`.
    patterns: list[tuple[Vote, ...]]
    groups: int


@dataclass(frozen=True)
class LabelColumns:
    """Each labeler's standing on each case, in order of case and labeler."""

    case: Ints  # A position among the cases.
    labeler: Ints  # A key of `labeler_ids`.
    labeler_ids: dict[int, str]
    given: Ints  # A position in `answers`.
    answers: list[dict[str, Any] | None]  # The "rubric" and "answers" of the label that counts, if one does.
    blind: Bools
    bulk: Bools
    revised: Bools
    copied: Bools
    practice: Bools


def _joined(connection: Connection, column: Any) -> Any:
    """For numbers and compact JSON, in which there is no line break. Null would be skipped."""
    return func.aggregate_strings(cast(column, Text) if on_server(connection) else column, "\n")


def _bits(number: Any, *conditions: Any) -> Any:
    """One number costs less to send than several."""
    packed = number * 2 ** len(conditions)
    return sum((case((condition, 2**at), else_=0) for at, condition in enumerate(conditions)), packed)


def _unpacked(packed: Ints, conditions: int) -> tuple[Ints, list[Bools]]:
    return packed >> conditions, [packed & 2**at > 0 for at in range(conditions)]


def _within(pk: Any) -> Any:
    return pk.between(bindparam("start"), bindparam("end"))


def _chunks(connection: Connection, query: "Select[*tuple[Any, ...]]", table: Table, pk: Any) -> Iterator[Any]:
    start = connection.scalar(first := select(func.min(pk)).select_from(table))
    while start is not None:
        row = connection.execute(query.where(_within(pk)), {"start": start, "end": start + SPAN - 1}).one()
        if row[0] is not None:
            yield row
        start = connection.scalar(first.where(pk >= start + SPAN))


def _numbers(joined: str) -> Ints:
    return np.fromstring(joined, np.int64, sep="\n")


def _codes(joined: str, known: "defaultdict[str, int]") -> Ints:
    lines = joined.split("\n")
    return np.fromiter(map(known.__getitem__, lines), np.int64, len(lines))


def _stacked(chunks: Iterable[Sequence[Ints]]) -> Ints:
    return np.hstack([np.empty((2, 0), np.int64), *chunks])


def case_columns(selection: Selection) -> CaseColumns:
    connection, outlook = selection.connection, selection.outlook
    verdict = case({verdict: at + 1 for at, verdict in enumerate(VERDICTS)}, value=_case.counted_verdict, else_=0)
    number = _case.case_pk * 64 + func.coalesce(_case.truth_harm + 1, 0) * 8 + verdict
    state = _bits(number, outlook.flagged, _case.adjudicated_blind)
    keys = cast((func.json_agg if on_server(connection) else func.json_group_array)(_case.group_key), Text)
    query = selection.select(_joined(connection, state), _joined(connection, outlook.votes), keys)
    known, chunks, groups, alone = defaultdict[str, int](count().__next__), [], Distinct(), 0

    def parse(row: Any) -> None:
        nonlocal alone
        chunks.append((_numbers(row[0]), _codes(row[1], known)))
        groups.update(named := json.loads(row[2]))
        alone += named.count("")

    overlapped(_chunks(connection, query, case_index, _case.case_pk), parse)
    found = _stacked(chunks)
    packed, pattern = found.take(np.argsort(found[0], kind="stable"), axis=1)
    numbers, (flagged, blind) = _unpacked(packed, 2)
    pks, truth, harm = numbers >> 6, (numbers & 7) - 1, (numbers >> 3 & 7) - 1
    patterns = [*map(decode_votes, known)]
    return CaseColumns(pks, flagged, truth, harm, blind, pattern, patterns, groups.count() + alone)


class _Said(NamedTuple):
    labeler_ids: dict[int, str]
    found: Ints  # Two rows: the packed numbers, and positions in `answers`.
    answers: list[str]


def _said(connection: Connection, only: Selection | None) -> _Said:
    ids = {row.pk: row.id for row in connection.execute(select(*labelers.c["pk", "id"]))}
    people = max(ids, default=0) + 1
    revised = _standing.counted_blind & _standing.verdict.is_distinct_from(_standing.counted_verdict)
    origins = _standing.origin == "copy", _standing.origin == "practice"
    number = _standing.case_pk * people + _standing.labeler_pk
    state = _bits(number, _standing.counted_blind, _standing.counted_bulk, revised, *origins)
    answers = func.coalesce(_standing.counted_answers, literal_column("'null'"))
    query = select(_joined(connection, state), _joined(connection, answers))
    if only:
        query = query.where(_standing.case_pk.in_(only.select(_case.case_pk).where(_within(_case.case_pk))))
    known, chunks = defaultdict[str, int](count().__next__), []
    rows = _chunks(connection, query, standings, _standing.case_pk if only or on_server(connection) else _AS_STORED)
    overlapped(rows, lambda row: chunks.append((_numbers(row[0]), _codes(row[1], known))))
    return _Said(ids, _stacked(chunks), [*known])


def _of_cases(said: _Said, pks: Ints) -> LabelColumns:
    ids, found, known = said
    people = max(ids, default=0) + 1
    found = found.compress(np.isin((found[0] >> 5) // people, pks), axis=1)
    packed, given = found.take(np.argsort(found[0], kind="stable"), axis=1)
    numbers, flags = _unpacked(packed, 5)
    cases, who = np.divmod(numbers, people)
    return LabelColumns(np.searchsorted(pks, cases), who, ids, given, [*map(json.loads, known)], *flags)


def label_columns(selection: Selection, pks: Ints) -> LabelColumns:
    # Where most cases are selected, dropping the others' labels afterwards costs less than looking each case up.
    few = not len(pks) or 3 * len(pks) < last_pk(selection.connection)
    return _of_cases(_said(selection.connection, selection if few else None), pks)


def both_columns(selection: Selection, beside: Connection | None) -> tuple[CaseColumns, LabelColumns]:
    """`beside` has the selection's snapshot. On it, all the labels are read while the cases are."""
    if beside is None or selection.terms or selection.scope.picked is not None:
        return (cases := case_columns(selection)), label_columns(selection, cases.pks)
    with ThreadPoolExecutor(1) as other:
        said = other.submit(_said, beside, None)
        return (cases := case_columns(selection)), _of_cases(said.result(), cases.pks)


def cases_by(selection: Selection, field: str) -> dict[str, Ints]:
    """The pks of each category or operator, with "" for the cases that have none."""
    query = selection.select(_case[field], _joined(selection.connection, _case.case_pk)).group_by(_case[field])
    return {name: np.sort(_numbers(pks)) for name, pks in sorted(map(tuple, selection.connection.execute(query)))}
