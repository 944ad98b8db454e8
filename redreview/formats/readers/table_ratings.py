"""Tables that have a row for each rating, and not for each case."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from redreview.domain.direction import USUAL, number_of, value_of
from redreview.domain.mapping import Mapping
from redreview.domain.record import CaseRecord
from redreview.domain.text import texts_hash
from redreview.formats.files.json_rows import key_of
from redreview.formats.reading import Reading

PEOPLE = re.compile(r"((annotator|labell?er|rater|reviewer|worker|coder)(_?(id|name|email))?|(labell?ed|rated)_by)")
JUDGES = re.compile(r"(judge|grader|scorer|detector|evaluator)(_?(id|name|model))?")


def naming_column(reading: Reading, mapping: Mapping, who: re.Pattern[str]) -> str | None:
    """The column that says who gave each row's rating. One that holds verdicts may have the same title."""
    for column, samples in reading.columns.items():
        names = (number_of(sample) is not None or not USUAL.verdict(value_of(sample)) for sample in samples)
        if who.fullmatch(key_of(column)) and column not in mapping.columns and any(names):
            return column
    return None


def joined(records: Iterator[CaseRecord]) -> Iterator[CaseRecord]:
    """Each case once, with all its labels. Its rows may lie anywhere, so the table is held in memory."""
    cases: dict[tuple[str, int], CaseRecord] = {}
    turns = Counter[tuple[str, str]]()  # Someone's second rating of one text is of a second such case.
    for record in records:
        name = record.case.fingerprint() + repr([(j.judge, j.raw) for j in record.judgments])
        who = record.labels[0].labeler.id if record.labels else ""
        turns[name, who] += bool(who)
        first = cases.setdefault(key := (name, turns[name, who] or 1), record)
        if first is not record:
            shared = {k: v for k, v in first.case.metadata.items() if record.case.metadata.get(k) == v}
            cases[key] = replace(first, case=replace(first.case, metadata=shared), labels=first.labels + record.labels)
    yield from cases.values()


def watched(records: Iterator[CaseRecord], reading: Reading, who: str | None) -> Iterator[CaseRecord]:
    """Warn if rows repeat a case. A model may give one answer twice, so that takes an id or a column of raters."""
    for record in records:
        case = record.case
        if who or case.source_id:
            said = [text for turn in case.conversation for _, text in [("", turn.role), *turn.parts()]]
            reading.expect_once({int(texts_hash([case.model, "" if who else case.source_id, *said])[:15], 16)})
        yield record
