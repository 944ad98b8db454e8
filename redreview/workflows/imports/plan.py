"""Before an import writes anything: which files there are, what they are, and how each will be read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from redreview.domain.contest import Contest
from redreview.domain.direction import Direction, Rater, directions_from
from redreview.domain.errors import Cancelled, Refusal
from redreview.domain.label import now
from redreview.domain.mapping import Mapping
from redreview.domain.record import Account, CaseRecord, Dataset
from redreview.domain.rubric import Rubric
from redreview.domain.text import listed, loose, one_line
from redreview.formats.files.source_file import SourceFile
from redreview.formats.readers import reader_for
from redreview.formats.reading import Item, Reader, Reading
from redreview.store.database import is_project
from redreview.workflows.imports.batches import counts
from redreview.workflows.imports.sections import read_aside
from redreview.workflows.progress import Progress
from redreview.workflows.project import default_rubric

MAX_FILES = 10_000
_NAMES = 100


@dataclass(frozen=True)
class Options:
    format: str | None = None
    dataset: str | None = None
    model: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    mapping: Mapping = field(default_factory=Mapping)
    directions: dict[str, Direction] = field(default_factory=dict)  # By judge or labeler,
    fail_values: Sequence[str] = ()  # or as the command line's rules.
    pass_values: Sequence[str] = ()


@dataclass(frozen=True)
class Planned:
    file: SourceFile
    reader: Reader
    options: Options
    in_folder: bool = False  # Nobody named it, so it is passed over if it cannot be read.
    remembered: bool = False

    def reading(self, dataset: Dataset, rubric: Rubric) -> Reading:
        options = self.options
        return Reading(
            dataset, rubric, one_line(options.model or ""), options.mapping, options.directions, options.sheet or ""
        )

    def expect_cases(self, reading: Reading, found: bool) -> None:
        if not (found or self.in_folder):
            why = " ".join(f"In {where}, {reason}." for where, reason in reading.skipped[:1])
            raise self.file.refusal(f"the file has no {self.reader.holds}. {why or 'Check that the run finished.'}")

    def items(self, reading: Reading) -> Iterator[Item]:
        return self.reader.read(self.file, reading)


@dataclass(frozen=True)
class Survey:
    """What reading a file found, with nothing stored."""

    reading: Reading
    first: list[CaseRecord]
    cases: int
    flagged: int
    problem: Refusal | None
    contests: int = 0
    names: Sequence[str] = ()  # In the first of them, by which to judge an encoding.

    @property
    def raters(self) -> list[Rater]:
        return self.reading.raters


def survey(planned: Planned, progress: Progress, limit: int | None = None, keep: int = 0) -> Survey:
    reading = planned.reading(
        Dataset("", "", planned.reader.name, "", "", now()), Rubric.from_definition(default_rubric())
    )
    size = planned.file.size()
    progress.report(0, size)
    planned.file.on_read = lambda position: progress.report(position, size)
    first, cases, flagged, problem = list[CaseRecord](), 0, 0, None
    contests, names = 0, dict[str, None]()
    try:
        for more, _ in () if limit or keep else read_aside(planned.file, planned.reader, reading, counts):
            cases, flagged = cases + more[0], flagged + more[1]
        for item in islice((item for item in planned.items(reading) if isinstance(item, CaseRecord | Contest)), limit):
            if isinstance(item, Contest):
                contests += 1
                names |= dict.fromkeys(item.result[:2] if len(names) < _NAMES else ())
            else:
                cases, flagged = cases + 1, flagged + item.outlook.flagged
                first += [item] * (len(first) < keep)
    except Cancelled:
        raise
    except Refusal as refusal:
        problem = refusal
    return Survey(reading, first, cases, flagged, problem, contests, list(names))


def plan_file(path: Path, options: Options, progress: Progress, *, in_folder: bool = False) -> Planned:
    if is_project(path):
        raise Refusal(f"{path} is a project. Open it, or export it as JSONL and import that.")
    file = SourceFile(path, options.encoding)
    file.on_read = lambda _: progress.report(0, 0)
    return Planned(file, reader_for(file, options.format, mapped=bool(options.mapping)), options, in_folder)


def _within(folder: Path) -> list[Path]:
    files = (
        p for p in folder.rglob("*") if p.is_file() and not any(x.startswith(".") for x in p.relative_to(folder).parts)
    )
    found = sorted(islice(files, MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise Refusal(f"{folder} has over {MAX_FILES:,} files. Choose the folder that holds the results.")
    return found


def find_files(paths: Sequence[Path], options: Options, progress: Progress) -> tuple[list[Planned], list[str]]:
    """The files named and those in the folders named, and why any of the latter were passed over."""
    found, passed_over = [], []
    for path in paths:
        if not path.is_dir():
            found.append(plan_file(path, options, progress))
            continue
        for inner in _within(path):
            try:
                planned = plan_file(inner, options, progress, in_folder=True)
                glance = survey(planned, progress, limit=1)
                # A file that is known for a tool's results, but is broken, must stop the import.
                if planned.reader.name == "table" and not glance.cases:
                    raise glance.problem or planned.file.refusal("it has no cases.")
                found.append(planned)
            except Cancelled:
                raise
            except Refusal as refusal:
                passed_over.append(str(refusal))
    if not found:
        why = f" For example, {passed_over[0]}" if passed_over else ""
        raise Refusal(f"There is no file of results in {listed(map(str, paths))}. Choose another folder.{why}")
    # A file for each game is named after its time, and one of them may be empty.
    if len(gathered := [planned for planned in found if planned.reader.gathers]) > 1:
        found = [planned for planned in found if not planned.reader.gathers]
        found += [replace(planned, in_folder=True) for planned in sorted(gathered, key=lambda p: p.file.path.name)]
    # A hit log must come after the report whose cases it repeats.
    return sorted(found, key=lambda planned: planned.reader.comes_last), passed_over


def recall(planned: Planned, accounts: Sequence[Account], progress: Progress) -> Planned:
    """With the choices made for the latest table that had the same columns, unless new ones are given."""
    options = planned.options
    if not (planned.reader.maps and accounts) or options.mapping:
        return planned
    columns = {*map(loose, survey(planned, progress, limit=1).reading.columns)}
    for account in reversed(accounts):
        if account.mapping and {*map(loose, account.columns)} == columns:
            directions = {
                rater.name: rater.direction for rater in account.raters if not rater.fixed
            } | options.directions
            return replace(
                planned, options=replace(options, mapping=account.mapping, directions=directions), remembered=True
            )
    return planned


def usable(planned: Planned, rater: Rater) -> Rater:
    """The rater without its direction, if that was a guess which its values do not bear out."""
    chosen = rater.name in planned.options.directions and not planned.remembered
    guessed = planned.reader.asks and not chosen and (planned.reader.maps or planned.remembered)
    blank = rater.name in planned.options.directions and not rater.direction
    unexplained = any(not rater.direction.verdict(value) for value in rater.values)
    return replace(rater, direction=Direction()) if guessed and unexplained and not blank else rater


def settle(files: Sequence[Planned], progress: Progress) -> list[Planned]:
    """Give each judge and labeler a direction from the values that it has, or refuse."""
    found: list[tuple[int, Rater]] = []
    for position, planned in enumerate(files):
        options = planned.options
        unrated = planned.reader.insists and not (options.mapping.judges or options.mapping.humans)
        if (planned.reader.asks and not unrated) or options.fail_values or options.pass_values:
            seen = survey(planned, progress)
            if seen.problem:
                raise seen.problem
            planned.expect_cases(seen.reading, bool(seen.cases or seen.contests))
            found += [(position, usable(planned, rater)) for rater in seen.raters]
    rules = files[0].options
    ruled = directions_from([rater for _, rater in found], list(rules.fail_values), list(rules.pass_values))
    settled = [dict(planned.options.directions) for planned in files]
    for (position, rater), direction in zip(found, ruled, strict=True):
        planned = files[position]
        kept_as_score = rater.name in planned.options.directions and not planned.options.directions[rater.name]
        if direction is None and rater.undirected and planned.reader.insists and not kept_as_score:
            raise planned.file.refusal(
                f"{rater.name} has {rater.listing()}, and it is not clear which mean fail. "
                f"Say which (as in --fail-value '{rater.example()}')."
            )
        settled[position][rater.name] = rater.direction if direction is None else direction
    return [replace(p, options=replace(p.options, directions=d)) for p, d in zip(files, settled, strict=True)]
