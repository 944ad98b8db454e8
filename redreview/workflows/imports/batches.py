"""Cutting what a file holds into the batches that are stored."""

import pickle
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from redreview.domain.contest import Contest
from redreview.domain.parts import AT_A_TIME
from redreview.domain.record import CaseRecord
from redreview.domain.vote import NamedVote
from redreview.formats.reading import Reading
from redreview.store.prepared import Prepared

# A batch holds the write lock, so it must be short enough that a label never notices.
_BATCH_CASES = 1024
_BATCH_CHARACTERS = 4_000_000
_JUDGMENT, _LABEL = 2000, 20_000  # Storing one takes about as long as this many characters do.
_BATCH_CONTESTS = 2000
Batch = tuple[Prepared, list[Contest | NamedVote]]


class Part(NamedTuple):
    """A few of a batch's records, and what came between them."""

    records: list[CaseRecord]
    between: list[Contest | NamedVote]
    ends_batch: bool


def _weight(record: CaseRecord) -> int:
    weight = _LABEL * (len(record.labels) + len(record.adjudications))
    for turn in record.case.conversation:
        weight += len(turn.text)
    for source in record.sources:
        weight += _JUDGMENT * len(source.judgments)
    return weight


def parts_of(items: Iterable[CaseRecord | Contest | NamedVote], share: int) -> Iterator[Part]:
    """Within a batch, ids are distinct. A batch is a `share` of the longest."""
    most, heaviest = _BATCH_CASES // share, _BATCH_CHARACTERS // share
    ids, size = set[str](), 0  # Of the batch.
    records, contests = list[CaseRecord](), list[Contest | NamedVote]()
    for item in items:
        again = isinstance(item, CaseRecord) and item.id in ids
        if again or len(ids) >= most or size > heaviest or len(contests) >= _BATCH_CONTESTS:
            yield Part(records, contests, True)
            ids, size, records, contests = set(), 0, [], []
        elif len(records) == AT_A_TIME:
            yield Part(records, [], False)
            records = []
        if isinstance(item, CaseRecord):
            ids.add(item.id)
            records.append(item)
            size += _weight(item)
        else:
            contests.append(item)
    yield Part(records, contests, True)


def batches_of(parts: Iterable[tuple[Prepared, list[Contest | NamedVote], bool]]) -> Iterator[Batch]:
    batch = Prepared()
    for some, between, ends_batch in parts:
        batch.extend(some)
        if ends_batch:
            yield batch, between
            batch = Prepared()


def counts(records: Iterator[CaseRecord], _: Reading) -> tuple[int, int]:
    """Of the cases, and of the flagged ones."""
    flags = [record.outlook.flagged for record in records]
    return len(flags), sum(flags)


def packed_parts(share: int, records: Iterator[CaseRecord], reading: Reading) -> list[bytes]:
    """For `batches_of` in another process. Each is packed while the processor's caches still hold it."""
    parts = parts_of(map(reading.met, records), share)
    return [pickle.dumps((Prepared(some).shed(), between, ends_batch)) for some, between, ends_batch in parts]
