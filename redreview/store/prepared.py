"""What is stored of a new case, worked out before the write lock is taken."""

from collections.abc import Sequence
from dataclasses import fields
from operator import attrgetter

import orjson

from redreview.domain.case import Case
from redreview.domain.judgment import Judgment
from redreview.domain.parts import AT_A_TIME
from redreview.domain.record import CaseRecord, Dataset, Source
from redreview.domain.text import fold
from redreview.store import index
from redreview.store.bulk import Columns
from redreview.store.database import json_text
from redreview.store.eliding import elide
from redreview.store.labels import chunks

_JUDGMENT = tuple(field.name for field in fields(Judgment))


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
    """With a case, which must be stored as it is, the source's record leaves out that one's texts."""
    parts = [elide(source.record, case) if case else (source.record, None) for source, case in given]
    return {
        "row": [source.row for source, _ in given],
        "record": [json_text(kept) for kept, _ in parts],
        "elided": [json_text(elided) if elided else None for _, elided in parts],
        **index.outlooks_as_columns([source.outlook for source, _ in given]),
    }


def judgment_columns(sources: Sequence[Source]) -> Columns:
    said = [judgment for source in sources for judgment in source.judgments]
    columns = {name: [*map(attrgetter(name), said)] for name in _JUDGMENT}
    return columns | {name: [*map(json_text, columns[name])] for name in ("rationale", "raw")}


def _extend(columns: Columns, more: Columns) -> None:
    for name, values in more.items():
        columns.setdefault(name, []).extend(values)


class Prepared:
    """A batch, as columns. Add a few dozen records at a time, while the processor's caches still hold them."""

    def __init__(self) -> None:
        self.records: list[CaseRecord] = []
        self.cases: Columns = {}  # "content", "folded" and those of the index.
        self.worked_on: list[CaseRecord] = []  # Those that bring more than a case and its sources.
        # If each record has one source, and all of one dataset, as nearly every file's have, these are ready too.
        self.dataset: Dataset | None = None
        self.sources: Columns = {}
        self.judgments: Columns = {}
        self.judged: list[int] = []  # The position of each judgment's record.

    def add(self, records: Sequence[CaseRecord]) -> None:
        if not records:
            return
        first, cases = len(self.records), [record.case for record in records]
        texts = {"content": [*map(_content, cases)], "folded": [*map(fold, map(Case.searchable, cases))]}
        _extend(self.cases, texts | index.case_columns(records))
        self.records += records
        self.worked_on += [
            r for r in records if r.keys or r.labels or r.adjudications or r.bookmarked_by or r.assignments
        ]
        own = [record.sources[0] for record in records if len(record.sources) == 1]
        dataset = self.dataset if first else own[0].dataset if own else None
        if dataset and not dataset.stands_in and [source.dataset for source in own] == [dataset] * len(records):
            self.dataset = dataset
            _extend(self.sources, source_columns([*zip(own, cases, strict=True)]))
            _extend(self.judgments, judgment_columns(own))
            self.judged += [at for at, source in enumerate(own, first) for _ in source.judgments]
        else:
            self.dataset = None


def prepare(records: Sequence[CaseRecord]) -> Prepared:
    batch = Prepared()
    for some in chunks(records, AT_A_TIME):
        batch.add(some)
    return batch
