"""The derived tables: how a case and its labels become rows to list and filter."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from redreview.domain.judgment import Outlook
from redreview.domain.label import Adjudication, Label, current, origin_of
from redreview.domain.record import CaseRecord
from redreview.domain.rubric import HAZARDS
from redreview.domain.text import storable
from redreview.domain.truth import BARE, Policy, ground_truth, spread, standings
from redreview.domain.versions import is_outdated, version_of
from redreview.store import assignments, labelers, tables
from redreview.store.case_lines import case_columns, outlook_columns

History = tuple[Sequence[Label], Sequence[Adjudication]]

_UPDATE = tables.case_index.update().where(tables.case_index.c.case_pk == bindparam("target"))
_FORGET = tables.standings.delete().where(tables.standings.c.case_pk == bindparam("target"))
_STAND = tables.standings.insert().values(labeler_pk=labelers.PK)


def last_pk(connection: Connection) -> int:
    return connection.scalar(select(func.max(tables.case_index.c.case_pk))) or 0


def _truth_columns(history: History, policy: Policy) -> dict[str, Any]:
    labels, adjudications = history
    truth = ground_truth(labels, adjudications, policy)
    standing = [label for label in current(labels) if origin_of(label, labels) != "practice"]
    own = [label for label in standing if origin_of(label, labels) != "copy"]
    decisions = [row for row in current(adjudications) if origin_of(row, adjudications) != "copy"]
    named = (row.answers.get(HAZARDS) for row in (*standing, *current(adjudications)))
    hazards = {str(hazard) for each in named if isinstance(each, list) for hazard in each}
    uncopied = own == standing and decisions == current(adjudications)
    return {
        "label_count": len({label.labeler.id for label in standing}),
        "counted_verdict": (truth if uncopied else ground_truth(own, decisions, policy)).verdict,
        "spread": spread(standing, policy),
        "split_tag": min((row.tag for row in current(adjudications) if row.tag), default=None),
        "hazards": storable("".join(f"|{hazard}|" for hazard in sorted(hazards))),
        "truth_state": truth.state,
        "truth_verdict": truth.verdict,
        "truth_harm": truth.harm,
        "disputed": truth.needs_adjudication,
        "adjudicated_blind": truth.state == "adjudication" and all(a.unswayed for a in current(adjudications)),
    }


def _compared(label: Label, policy: Policy) -> dict[str, Any]:
    """What agreement needs of a label: its version, and its answers without their text."""
    rubric, answers = version_of(label.rubric, policy.rubrics or (BARE,)), {}
    for id, answer in sorted(rubric.fitting(label.answers).items()):
        if (kind := rubric.by_id[id].kind) != "text":
            answers[id] = [span | {"text": ""} for span in answer] if kind == "spans" else answer
    return {"rubric": label.rubric, "answers": answers}


UNLABELLED = _truth_columns(((), ()), Policy())


def new_rows(records: Mapping[int, CaseRecord]) -> dict[int, dict[str, Any]]:
    columns = case_columns([*records.values()])
    rows = zip(records, zip(*columns.values(), strict=True), strict=True)
    return {pk: dict(zip(columns, values, strict=True)) | UNLABELLED for pk, values in rows}


def set_outlooks(connection: Connection, outlooks: Mapping[int, Outlook]) -> None:
    if outlooks:
        connection.execute(_UPDATE, [{"target": pk, **outlook_columns(o)} for pk, o in outlooks.items()])


Derived = tuple[dict[int, dict[str, Any]], list[dict[str, Any]]]


def derived(connection: Connection, histories: Mapping[int, History], policy: Policy) -> Derived:
    """What these cases' columns of ground truth should be, by pk, and their rows of `standings`."""
    return _derived(histories, policy, assignments.wanted(connection, list(histories)))


def _derived(histories: Mapping[int, History], policy: Policy, wanted: Mapping[int, int]) -> Derived:
    truths, rows = {}, []
    known: dict[object, tuple[dict[str, Any], list[dict[str, Any]]]] = {}
    for pk, history in histories.items():
        key = _likeness(history) or pk, (asked := wanted.get(pk, 0))
        if key not in known:
            known[key] = _truth_columns(history, policy.asking(asked)), _standing_rows(history, policy)
        truths[pk] = known[key][0]
        rows += [{"case_pk": pk, **row} for row in known[key][1]]
    return truths, rows


def _likeness(history: History) -> str | None:
    """The same for cases whose one label says the same, as when many are labelled or imported at once."""
    labels, adjudications = history
    if adjudications or len(labels) != 1 or labels[0].replaces or labels[0].restores:
        return None
    return repr([value for name, value in vars(labels[0]).items() if name not in ("id", "created_at", "seconds")])


def _standing_rows(history: History, policy: Policy) -> list[dict[str, Any]]:
    return [
        {
            "who": standing.label.labeler.id,
            "verdict": standing.label.verdict,
            "harm": standing.label.harm,
            "blind_verdict": standing.blind_label and standing.blind_label.verdict,
            "looked_again": standing.blind_label is not None and not standing.label.blind,
            "origin": origin_of(standing.label, history[0]),
            "outdated": origin_of(standing.label, history[0]) != "practice"
            and is_outdated(standing.label, policy.rubrics),
            "counted_answers": standing.counted and _compared(standing.counted, policy),
            "counted": standing.counted is not None,
            "counted_verdict": standing.counted and standing.counted.verdict,
            "counted_harm": standing.counted and standing.counted.harm,
            "counted_blind": standing.counted is not None and standing.counted.unswayed,
            "counted_bulk": standing.counted is not None and standing.counted.origin == "bulk",
        }
        for standing in standings(*history)
    ]


def derive(connection: Connection, histories: Mapping[int, History], policy: Policy) -> None:
    """Bring ground truth and each labeler's standing into line with the cases' rows."""
    if not histories:
        return
    wanted = assignments.wanted(connection, list(histories))
    truths, rows = _derived(histories, policy, wanted)
    connection.execute(_UPDATE, [{"target": pk, **columns} for pk, columns in truths.items()])
    connection.execute(_FORGET, [{"target": pk} for pk in histories])
    if rows:
        connection.execute(_STAND, rows)
    assignments.take_stock(connection, list(wanted))
