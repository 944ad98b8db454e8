"""What is stored of a new case, worked out before the write lock is taken."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from operator import attrgetter
from typing import Self

import orjson

from redreview.domain.case import Case
from redreview.domain.judgment import Judgment
from redreview.domain.parts import AT_A_TIME
from redreview.domain.record import CaseRecord, Dataset, Source
from redreview.domain.text import fold
from redreview.store.case_lines import Columns, case_columns
from redreview.store.eliding import elide, restored
from redreview.store.json_values import json_text, json_value

_JUDGMENT = tuple(field.name for field in fields(Judgment))
_AS_JSON = ("rationale", "raw")


def _content(case: Case) -> str:
    if not case.purged:
        values = vars(case).copy()
        del values["purged"]
        try:
            return orjson.dumps(values).decode()  # It writes dataclasses as `to_json` would, without the copies.
        except TypeError:
            pass
    return json_text(case.to_json())


def source_columns(given: Sequence[tuple[Source, Case | None]]) -> Columns:
    """With a case, which must be stored as it is, the source's record leaves out that one's texts.

    The outlook's columns are not among them.
    """
    parts = [elide(source.record, case) if case else (source.record, None) for source, case in given]
    return {
        "row": [source.row for source, _ in given],
        "record": [json_text(kept) for kept, _ in parts],
        "elided": [json_text(elided) if elided else None for _, elided in parts],
    }


def judgment_columns(sources: Sequence[Source]) -> Columns:
    said = [judgment for source in sources for judgment in source.judgments]
    columns = {name: [*map(attrgetter(name), said)] for name in _JUDGMENT}
    return columns | {name: [*map(json_text, columns[name])] for name in _AS_JSON}


class Prepared:
    """A batch, as columns. Extend it by a few dozen records at a time, while the processor's caches hold them."""

    def __init__(self, records: Sequence[CaseRecord] = ()) -> None:
        self._records, cases = [*records], [record.case for record in records]
        texts = {"content": [*map(_content, cases)], "folded": [*map(fold, map(Case.searchable, cases))]}
        self.cases: Columns = texts | case_columns(records)
        # Those that bring more than a case and its sources.
        self.worked_on = [
            r for r in records if r.keys or r.labels or r.adjudications or r.bookmarked_by or r.assignments
        ]
        # If each record has one source, and all of one dataset, as nearly every file's have, these are ready too.
        own = [record.sources[0] for record in records if len(record.sources) == 1]
        alike = own and not own[0].dataset.stands_in and [s.dataset for s in own] == [own[0].dataset] * len(records)
        own = own if alike else []
        self.dataset: Dataset | None = own[0].dataset if own else None
        self.sources = source_columns([*zip(own, cases, strict=False)])
        self.judgments = judgment_columns(own)
        self.judged = [at for at, source in enumerate(own) for _ in source.judgments]  # Each one's record.

    def __len__(self) -> int:
        return len(self.cases["id"])

    def extend(self, more: "Prepared") -> None:
        if not more:
            return
        first = len(self)
        self.dataset = more.dataset if not first or more.dataset == self.dataset else None
        self._records += more._records
        self.worked_on += more.worked_on
        self.judged += [first + at for at in more.judged]
        for ours, theirs in ((self.cases, more.cases), (self.sources, more.sources), (self.judgments, more.judgments)):
            for name, values in theirs.items():
                ours[name] += values

    def shed(self) -> Self:
        """Keep only the columns, which cross to another process ten times as fast as the records."""
        if self and not self.dataset:
            raise ValueError("These records cannot be made again from their columns.")
        self._records = []
        return self

    def rename(self, ids: Mapping[str, str]) -> None:
        """Once the records are shed."""
        self.cases["id"] = [ids.get(id, id) for id in self.cases["id"]]
        self.worked_on = [replace(record, id=ids.get(record.id, record.id)) for record in self.worked_on]

    def records(self) -> list[CaseRecord]:
        if self._records or not self.dataset:
            return self._records
        said: list[list[Judgment]] = [[] for _ in range(len(self))]
        columns = self.judgments | {name: [*map(json_value, self.judgments[name])] for name in _AS_JSON}
        for at, judgment in zip(self.judged, map(Judgment, *map(columns.__getitem__, _JUDGMENT)), strict=True):
            said[at].append(judgment)
        made, own = {}, self.sources | self.cases
        for at, id in enumerate(own["id"]):
            case = Case.from_json(json_value(own["content"][at]))
            record = restored(json_value(own["record"][at]), json_value(own["elided"][at] or "null"), case)
            source = Source(self.dataset, own["row"][at], record, (*said[at],), own["decision"][at], own["tier"][at])
            made[id] = CaseRecord(id, case, (source,))
        return [*(made | {record.id: record for record in self.worked_on}).values()]


def prepare(records: Sequence[CaseRecord]) -> Prepared:
    batch = Prepared()
    for start in range(0, len(records), AT_A_TIME):
        batch.extend(Prepared(records[start : start + AT_A_TIME]))
    return batch
