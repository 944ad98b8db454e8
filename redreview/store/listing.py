"""Lists, counts and ratings over a selection, read from the derived tables alone."""

import sys
from array import array
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import orjson
from sqlalchemy import Connection, Text, bindparam, case, cast, func, select, true

from redreview.domain.case import case_name
from redreview.domain.label import Labeler
from redreview.domain.queues import DONE, OPEN, SKIPPED, Listing, Summary
from redreview.domain.text import fold
from redreview.store.audits import read_audits, to_decide_blind
from redreview.store.case_lines import decode_votes
from redreview.store.cases import read_datasets
from redreview.store.contest_names import contest_names
from redreview.store.packed import PackedRows
from redreview.store.selection import Selection, distinct, is_known, judge_names, known_names
from redreview.store.tables import (
    adjudications,
    case_index,
    judgments,
    labelers,
    marks,
    sources,
    standings,
    visible,
)

_case = case_index.c
_PIECE, _STATE_BIT = 100_000, 40
NAMED = ("category", "operator", "model", "tier")


def _in_order(selection: Selection, number: Any, limit: int | None = None) -> "array[int]":
    """A number for each case. They come as one text, since fetching a million rows takes a second."""
    if limit is not None and (opening := selection.opening(number)) is not None:
        page = array("q", selection.connection.scalars(opening.order_by(_case.case_pk).limit(limit)))
        if len(page) == limit:
            return page
    query = selection.select(number.label("number")).order_by(*selection.order())
    rows = (query if limit is None else query.where(selection.leading(limit)).limit(limit)).subquery()
    joined = selection.connection.scalar(select(func.aggregate_strings(cast(rows.c.number, Text), ","))) or ""
    numbers, start = array("q"), 0
    while start < len(joined):  # In pieces, so that other threads get their turn.
        end = joined.find(",", start + _PIECE) % (len(joined) + 1)
        numbers.fromlist(orjson.loads(f"[{joined[start:end]}]"))
        start = end + 1
    return numbers


def case_pks(selection: Selection) -> Sequence[int]:
    return _in_order(selection, _case.case_pk)


def listing(selection: Selection, limit: int | None = None) -> Listing:
    state = case(
        (selection.holds(selection.scope.queue.done), DONE),
        (selection.holds("is:skipped"), SKIPPED),
        else_=OPEN,
    )
    pks = _in_order(selection, _case.case_pk + state * (1 << _STATE_BIT), limit)
    # The state has a byte of the number to itself, so no loop is needed to take it out.
    at = _STATE_BIT // 8 if sys.byteorder == "little" else 7 - _STATE_BIT // 8
    with memoryview(pks).cast("B")[at::8] as state_bytes:
        states = bytearray(state_bytes)
        state_bytes[:] = bytes(len(pks))
    return Listing(pks, states)


def first_open(selection: Selection) -> int | None:
    finished = selection.holds(selection.scope.queue.done) | selection.holds("is:skipped")
    query = selection.select(_case.case_pk).where(~finished).order_by(*selection.order())
    pk: int | None = selection.connection.scalar(query.limit(1))
    return pk


def count(selection: Selection, *filters: str) -> tuple[int, ...]:
    """How many of the selection's cases match each filter."""
    counts = (func.count().filter(selection.holds(filter)) for filter in filters)
    return tuple(selection.connection.execute(selection.select(*counts)).one())


def summaries(selection: Selection, pks: Sequence[int]) -> list[Summary]:
    """Lines for these cases, even those that no longer match the selection's filter."""
    me = select(labelers.c.pk).where(labelers.c.folded_name == fold(selection.scope.labeler or "")).scalar_subquery()
    source = selection.source
    for table in (standings, marks):
        source = source.outerjoin(table, (table.c.case_pk == _case.case_pk) & (table.c.labeler_pk == me))
    mine: list[Any] = [*standings.c["verdict", "harm"]]
    if selection.scope.queue.audit:  # It shows no label that was given with the judgments in view.
        blind = standings.c.blind_verdict.is_not(None) & ~standings.c.looked_again
        mine = [standings.c.blind_verdict, case((blind, standings.c.harm))]
    query = (
        select(
            *_case["case_pk", "source_id", "id"],
            selection.outlook.votes,
            *_case["preview", "category", "operator", "model"],
            selection.outlook.tier,
            *_case["label_count", "truth_state", "truth_verdict", "truth_harm", "disputed"],
            *mine,
            func.coalesce(marks.c.bookmarked, False),
        )
        .select_from(source)
        .where(_case.case_pk.in_(pks))
    )
    said = select(standings.c.case_pk, standings.c.verdict).join(case_index, _case.case_pk == standings.c.case_pk)
    said = said.where(
        _case.case_pk.in_(pks), _case.disputed, standings.c.verdict.is_not(None), standings.c.origin != "practice"
    )
    splits: dict[int, tuple[str, ...]] = {}
    for pk, verdict in selection.connection.execute(said.order_by(standings.c.verdict)):
        splits[pk] = (*splits.get(pk, ()), verdict)
    lines = (
        Summary(pk, case_name(source_id, id), preview, category, operator, model, tier, decode_votes(votes), *rest)
        for pk, source_id, id, votes, preview, category, operator, model, tier, *rest in selection.connection.execute(
            query
        )
    )
    found = [replace(line, split=splits.get(line.pk, ())) for line in lines]
    splits_once = [line.pk for line in found if line.truth_state in ("split", "adjudication")]
    hidden = to_decide_blind(selection.connection, splits_once) if splits_once else set()
    return [replace(line, votes=(), tier="") if line.pk in hidden else line for line in found]


_twin = case_index.alias("twin")
_TWINS = (
    select(_case.case_pk)
    .join(_twin, (_twin.c.twin_key == _case.twin_key) & (_twin.c.case_pk != _case.case_pk))
    .where(_twin.c.case_pk == bindparam("case"), visible(case_index))
)


def twins(connection: Connection, pk: int) -> Sequence[int]:
    """The other cases with this one's conversation."""
    return connection.scalars(_TWINS, {"case": pk}).all()


def _who(connection: Connection, table: Any) -> list[Labeler]:
    rows = (
        select(table.c.case_pk)
        .join(case_index, _case.case_pk == table.c.case_pk)
        .where(visible(case_index), visible(table) if table is adjudications else true())
    )
    query = select(*labelers.c["id", "name", "kind"]).where(rows.where(table.c.labeler_pk == labelers.c.pk).exists())
    return [Labeler(*row) for row in connection.execute(query.order_by(labelers.c.folded_name))]


def active_labelers(connection: Connection) -> list[Labeler]:
    return _who(connection, standings)


def adjudicators(connection: Connection) -> list[Labeler]:
    return _who(connection, adjudications)


def case_rows(selection: Selection) -> PackedRows:
    """What a rate needs of each case."""
    columns = _case["case_pk", "id", "category", "operator", "model", "truth_state", "truth_verdict", "label_count"]
    query = selection.select(*columns, selection.outlook.votes, selection.outlook.flagged)
    return PackedRows.of(selection.connection.execute(query))


def count_quality_reviews(selection: Selection) -> int:
    reviewed = select(judgments.c.case_pk).where(judgments.c.role == "quality_review", visible(judgments))
    return selection.connection.scalar(selection.select(func.count()).where(_case.case_pk.in_(reviewed))) or 0


def names_of(connection: Connection, field: str) -> list[str]:
    """Each dataset has tiers of its own, and battles and games may have names that no case has."""
    column = sources.c.tier if field == "tier" else _case[field]
    return sorted({*distinct(connection, column), *contest_names(connection, field)})


def check_names(connection: Connection, field: str, names: Sequence[str]) -> None:
    """Refuse one that the project lacks."""
    if doubtful := [name for name in names if not is_known(connection, _case[field], name)]:
        known = names_of(connection, field)
        for name in doubtful:
            known_names(field, name, known)


def vocabulary(connection: Connection) -> dict[str, list[str]]:
    """The values that each field of the filter language has in this project."""
    return {field: names_of(connection, field) for field in NAMED} | {
        "dataset": list(dict.fromkeys(dataset.name for dataset in read_datasets(connection).values())),
        "audit": [queue.name for queue in read_audits(connection)],
        "judge": judge_names(connection),
        "labeler": [labeler.name for labeler in active_labelers(connection)],
    }
