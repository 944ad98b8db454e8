"""The columns of a case's line in `case_index` that no label changes."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import attrgetter, itemgetter
from typing import Any

from redreview.domain.judgment import UNJUDGED, Outlook, Vote
from redreview.domain.record import CaseRecord
from redreview.domain.text import shorten

Columns = dict[str, list[Any]]


def encode_votes(votes: Sequence[Vote]) -> str:
    return json.dumps(votes, separators=(",", ":"))


def vote_prefix(judge: str, verdict: str = "") -> str:
    """Text that encoded votes hold only when they hold this vote; quotes within a name are escaped."""
    return json.dumps([judge, verdict] if verdict else [judge], separators=(",", ":"))[:-1] + ","


@lru_cache(maxsize=4096)
def decode_votes(encoded: str) -> tuple[Vote, ...]:
    return tuple(Vote(*vote) for vote in json.loads(encoded))


@lru_cache(maxsize=4096)
def outlook_columns(outlook: Outlook) -> Mapping[str, Any]:
    return {
        "votes": encode_votes(outlook.votes),
        "decision": outlook.decision,
        "tier": outlook.tier,
        "flagged": outlook.flagged,
        "judges_split": outlook.split,
        "panel_verdict": outlook.panel_verdict,
    }


_UNJUDGED = outlook_columns(UNJUDGED)
OUTLOOK = tuple(_UNJUDGED)
_NAMES = {
    "source_id": "source_id",
    "group_key": "group",
    "category": "category",
    "operator": "operator",
    "model": "model",
}


def outlooks_as_columns(outlooks: Sequence[Outlook]) -> Columns:
    if outlooks.count(UNJUDGED) == len(outlooks):
        return {name: [value] * len(outlooks) for name, value in _UNJUDGED.items()}
    rows = [*map(outlook_columns, outlooks)]
    return {name: [*map(itemgetter(name), rows)] for name in _UNJUDGED}


def case_columns(records: Sequence[CaseRecord]) -> Columns:
    cases = [record.case for record in records]
    return {
        "id": [record.id for record in records],
        **{column: [*map(attrgetter(name), cases)] for column, name in _NAMES.items()},
        "preview": ["Purged" if case.purged else shorten(case.prompt or case.response, 120) for case in cases],
        "twin_key": [case.twin_key() for case in cases],
        **outlooks_as_columns([record.outlook for record in records]),
    }
