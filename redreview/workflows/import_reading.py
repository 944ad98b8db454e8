"""Reading an import's files into batches, and keeping account of what they held."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from os.path import commonpath
from pathlib import Path
from typing import NamedTuple

from redreview.domain.contest import Contest
from redreview.domain.direction import Rater
from redreview.domain.mapping import sounds_good
from redreview.domain.parts import AT_A_TIME
from redreview.domain.record import Account, CaseRecord, Dataset, Setup, import_time
from redreview.domain.rubric import Rubric
from redreview.domain.text import checked_name, content_hash, loose, one_line
from redreview.domain.vote import NamedVote
from redreview.formats.files.table import let_go
from redreview.formats.reading import Reading
from redreview.workflows.import_plan import Planned, settle
from redreview.workflows.import_summary import Imported, guess_note
from redreview.workflows.progress import Progress

# A batch holds the write lock, so it must be short enough that a label never notices.
_BATCH_CASES = 1024
_BATCH_CHARACTERS = 4_000_000
_JUDGMENT, _LABEL = 2000, 20_000  # Storing one takes about as long as this many characters do.
_BATCH_CONTESTS = 2000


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


class Files:
    """The cases of several files, in batches within which ids are distinct."""

    def __init__(self, files: Sequence[Planned], known: list[Dataset], progress: Progress) -> None:
        self.setups: list[Setup] = []
        self.imported = Imported()
        self.raters: dict[Dataset, dict[str, Rater]] = {}
        self.accounts: dict[str, Account] = {}  # By dataset id.
        self._counted: set[str] = set()  # A case that two files have must not weigh twice in the share flagged.
        for planned in files:
            planned.file.on_read = lambda _: progress.report(0, 0)
        self._files, self._known, self._progress = settle(files, progress), known, progress
        self._gathered = [planned.file for planned in files if planned.reader.gathers]
        self._total, self._finished = sum(planned.file.size() for planned in files), 0

    @cached_property
    def _folder(self) -> tuple[Path, str]:
        """What holds the files that make one dataset, and their hash."""
        folder = Path(commonpath([file.path.absolute() for file in self._gathered]))
        return folder, content_hash(sorted(file.sha256() for file in self._gathered))

    def _gathers(self, planned: Planned) -> bool:
        return planned.reader.gathers and len(self._gathered) > 1

    def _dataset(self, planned: Planned) -> Dataset:
        """The same bytes read the same way are the same dataset, whatever the file is called and whoever imports it."""
        options, gathers = planned.options, self._gathers(planned)
        path, sha256 = self._folder if gathers else (planned.file.path, planned.file.sha256())
        given = checked_name(options.dataset, "dataset") if options.dataset else ""
        directions = {name: vars(direction) for name, direction in options.directions.items()}
        raters = [options.mapping.judges, options.mapping.humans, directions]
        id = f"d1-{content_hash([sha256, given, options.sheet or '', *filter(None, raters)])}"
        again = planned.remembered and not (given or options.fail_values or options.pass_values)
        for known in reversed(self._known):
            if known.id == id or (again and known.source_hash == sha256):
                return known
        name = stem = given or one_line(Path(path.name.removesuffix(".gz")).stem)[:90] or "dataset"
        taken, number = {loose(dataset.name) for dataset in self._known}, 1
        while not given and loose(name) in taken:
            number += 1
            name = f"{stem}-{number}"
        at = import_time(self._known)
        self._known.append(Dataset(id, name, planned.reader.name, one_line(path.name), sha256, at))
        return self._known[-1]

    def _records(self, planned: Planned, reading: Reading) -> Iterator[CaseRecord | Contest | NamedVote]:
        planned.file.on_read = lambda position: self._progress.report(self._finished + position, self._total)
        judges, labelers, empty = dict.fromkeys(self.imported.judges), dict.fromkeys(self.imported.labelers), True
        for item in planned.items(reading):
            if isinstance(item, Setup):
                self.setups.append(item)
                continue
            empty = False
            if not isinstance(item, CaseRecord):
                yield item
                continue
            item = reading.identified(item)
            for source in item.sources:
                for judgment in source.judgments:
                    if judgment.role != "quality_review":
                        judges[judgment.judge] = None
            for label in item.labels:
                labelers[label.labeler.name] = None
            if self._counted.isdisjoint(names := (item.id, *item.keys)):
                self.imported.cases_read += 1
                self.imported.flagged += item.outlook.flagged
            if len(self._files) > 1:
                self._counted.update(names)
            yield item
        planned.expect_cases(reading, not empty)
        self.imported.judges, self.imported.labelers = list(judges), list(labelers)
        self._finished += planned.file.size()

    def _account_for(self, planned: Planned, reading: Reading) -> None:
        imported, file, name = self.imported, planned.file, one_line(planned.file.path.name)
        guess = file.guessed_encoding or None
        found = {"format": planned.reader.name, "title": planned.reader.title, "guessed_encoding": guess}
        imported.files.append({"file": name, "dataset": reading.dataset.name, **found})
        imported.datasets = list(dict.fromkeys([*imported.datasets, reading.dataset.name]))
        imported.rows_skipped += reading.rows_skipped
        whole = reading.dataset.source_name if self._gathers(planned) else ""
        imported.skipped += [
            {"file": whole or name, "row": f"{name} ({where})" if whole else where, "reason": reason}
            for where, reason in reading.skipped
        ]
        self.raters.setdefault(reading.dataset, {}).update({rater.name: rater for rater in reading.raters})
        if (raters := self.raters[reading.dataset]) or planned.reader.holds == "cases":
            self.accounts[reading.dataset.id] = Account((*raters.values(),), tuple(reading.columns), reading.mapping)
        notes = [
            *reading.notes,
            *[guess_note(name, guess or "")] * bool(guess),
        ]
        if planned.remembered and reading.raters:
            notes.append(f"{name} was read with the choices made for an earlier table with the same columns.")
        for rater in reading.raters if planned.reader.maps else ():
            if sounds_good(rater.name) and rater.direction.verdict("1") == "fail":
                notes.append(f"Check {rater.name}: true is read as fail, though its name suggests the opposite.")
        imported.notes = list(dict.fromkeys([*imported.notes, *notes]))

    def parts(self, rubric: Rubric) -> Iterator[Part]:
        share = 2 if self._known else 1  # Nobody labels in an empty project, so its batches may be longer.
        most, heaviest = _BATCH_CASES // share, _BATCH_CHARACTERS // share
        for planned in self._files:
            reading = planned.reading(self._dataset(planned), rubric)
            ids, size = set[str](), 0  # Of the batch.
            records, contests = list[CaseRecord](), list[Contest | NamedVote]()
            for item in self._records(planned, reading):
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
            self._account_for(planned, reading)
        let_go()
        self._progress.report(self._total, self._total)
