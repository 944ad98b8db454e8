"""Reading an import's files into batches, and keeping account of what they held."""

import pickle
from collections.abc import Generator, Iterator, Sequence
from functools import cached_property, partial
from os.path import commonpath
from pathlib import Path

from redreview.domain.contest import Contest
from redreview.domain.direction import Rater
from redreview.domain.mapping import sounds_good
from redreview.domain.record import Account, CaseRecord, Dataset, Setup, import_time
from redreview.domain.rubric import Rubric
from redreview.domain.text import checked_name, content_hash, loose, one_line
from redreview.domain.vote import NamedVote
from redreview.formats.files.table import let_go
from redreview.formats.reading import Reading
from redreview.store.prepared import Prepared
from redreview.workflows.imports.batches import Batch, Part, batches_of, packed_parts, parts_of
from redreview.workflows.imports.plan import Planned, settle
from redreview.workflows.imports.sections import read_aside
from redreview.workflows.imports.summary import Imported, guess_note
from redreview.workflows.progress import Progress
from redreview.workflows.purges.screen import FileScreen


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
        self._share = 2 if known else 1  # Nobody labels in an empty project, so its batches may be longer.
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

    def _count(self, names: Sequence[str], flagged: bool) -> None:
        if self._counted.isdisjoint(names):
            self.imported.cases_read += 1
            self.imported.flagged += flagged
        if len(self._files) > 1:
            self._counted.update(names)

    def _items(self, planned: Planned, reading: Reading, *, found: bool) -> Iterator[CaseRecord | Contest | NamedVote]:
        for item in planned.items(reading):
            if isinstance(item, Setup):
                self.setups.append(item)
                continue
            found = True
            if isinstance(item, CaseRecord):
                item = reading.met(item)
                self._count((item.id, *item.keys), item.outlook.flagged)
            yield item
        planned.expect_cases(reading, found)

    def _account_for(self, planned: Planned, reading: Reading) -> None:
        imported, file, name = self.imported, planned.file, one_line(planned.file.path.name)
        guess = file.guessed_encoding or None
        found = {"format": planned.reader.name, "title": planned.reader.title, "guessed_encoding": guess}
        imported.files.append({"file": name, "dataset": reading.dataset.name, **found})
        imported.datasets = list(dict.fromkeys([*imported.datasets, reading.dataset.name]))
        imported.judges = list(dict.fromkeys([*imported.judges, *reading.judges]))
        imported.labelers = list(dict.fromkeys([*imported.labelers, *reading.labelers]))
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

    def _readings(self, rubric: Rubric) -> Iterator[tuple[Planned, Reading]]:
        for planned in self._files:
            reading = planned.reading(self._dataset(planned), rubric)
            planned.file.on_read = lambda position: self._progress.report(self._finished + position, self._total)
            yield planned, reading
            self._finished += planned.file.size()
            self._account_for(planned, reading)
        let_go()
        self._progress.report(self._total, self._total)

    def parts(self, rubric: Rubric) -> Iterator[Part]:
        for planned, reading in self._readings(rubric):
            yield from parts_of(self._items(planned, reading, found=False), self._share)

    def batches(self, rubric: Rubric, screen: FileScreen) -> Generator[Batch, None, None]:
        for planned, reading in self._readings(rubric):
            found, pack = False, partial(packed_parts, self._share)
            # Only this process can ask the project about purged text.
            for packed, ids in () if screen else read_aside(planned.file, planned.reader, reading, pack):
                for batch, between in batches_of(map(pickle.loads, packed)):
                    found |= bool(batch)
                    batch.rename(ids)
                    for id, flagged in zip(batch.cases["id"], batch.cases["flagged"], strict=True):
                        self._count((id,), flagged)
                    yield batch, between
            yield from batches_of(
                (Prepared(screen.records(records)), screen.contests(between), ends_batch)
                for records, between, ends_batch in parts_of(self._items(planned, reading, found=found), self._share)
            )
