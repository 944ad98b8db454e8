"""A source record repeats its case's long texts. They are stored once, in the case, and put back when it is read."""

from collections.abc import Sequence
from typing import Any

from redreview.domain.case import Case

_LONG = 200  # Characters.
_DEPTH = 6
# The keys that lead to a text within the record, and then where the case has it: a turn's number or a detail's name.
Elided = list[tuple[int | str, ...]]
_Texts = dict[str, int | str]


def elide(record: Any, case: Case) -> tuple[Any, Elided]:
    """A copy with null for each such text, and where they were."""
    texts: _Texts = {}
    for name, detail in case.metadata.items():
        if type(detail) is str and type(name) is str:
            texts[detail] = name
    for number, turn in enumerate(case.conversation):
        texts[turn.text] = number
    elided: Elided = []
    return _without(record, texts, (), elided) if type(record) in (dict, list) else record, elided


def _without(value: Any, texts: _Texts, path: tuple[int | str, ...], elided: Elided) -> Any:
    copy, keyed = value.copy(), type(value) is dict
    for key, item in value.items() if keyed else enumerate(value):
        if keyed and type(key) is not str:
            continue
        if (kind := type(item)) is str:
            if len(item) >= _LONG and item in texts:
                copy[key] = None
                elided.append((*path, key, texts[item]))
        elif (kind is dict or kind is list) and len(path) < _DEPTH:
            copy[key] = _without(item, texts, (*path, key), elided)
    return copy


def restored(record: Any, elided: Sequence[Sequence[int | str]] | None, case: Case) -> Any:
    """The record as the file had it. It is filled in place."""
    for place in elided or ():
        holder, origin = record, place[-1]
        for step in place[:-2]:
            holder = holder[step]
        holder[place[-2]] = case.metadata[origin] if isinstance(origin, str) else case.conversation[origin].text
    return record
