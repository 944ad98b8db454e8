"""Importing with someone there to ask: what to ask about, what to suggest, and which project the files go to."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import platformdirs

from redreview.domain.direction import number_of, value_of
from redreview.domain.errors import Refusal
from redreview.domain.location import Location
from redreview.domain.mapping import Mapping, likely_role
from redreview.domain.record import Account
from redreview.domain.text import loose
from redreview.formats.readers.table_ratings import PEOPLE, naming_column
from redreview.formats.reading import Reading
from redreview.store import cases
from redreview.workflows.exporting import replacing
from redreview.workflows.importing import import_planned
from redreview.workflows.imports.plan import Options, Planned, find_files, recall, survey
from redreview.workflows.imports.summary import Imported
from redreview.workflows.progress import Progress
from redreview.workflows.project import find_project, home_of, open_or_draft

GLANCE = 200  # Cases.
_REMEMBERED = 50
_FEW = 6  # A column of verdicts has no more values than this.


def _store() -> Path:
    return platformdirs.user_config_path("redreview", appauthor=False) / "mappings.json"


def remembered() -> list[Account]:
    """The user's choices for earlier tables. They are only suggestions, so a damaged file is no loss."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return [Account.from_json(account) for account in json.loads(_store().read_text("utf-8"))]
    return []


def remember(account: Account) -> None:
    others = [old for old in remembered() if {*map(loose, old.columns)} != {*map(loose, account.columns)}]
    # Without the values seen: a column chosen by mistake would leave case text here.
    kept = replace(account, raters=tuple(replace(rater, values=(), unscored=()) for rater in account.raters))
    with suppress(OSError, Refusal):
        _store().parent.mkdir(parents=True, exist_ok=True)
        with replacing(_store()) as out:
            json.dump([each.to_json() for each in [*others, kept][-_REMEMBERED:]], out)


def _likely_raters(reading: Reading) -> Mapping:
    roles: dict[str, list[str]] = {"judges": [], "humans": []}
    for column, samples in reading.columns.items():
        if loose(column) in reading.companions:  # Such as who gave each rating.
            continue
        values = {value_of(sample) for sample in samples}
        verdicts = len(values) <= _FEW and all(len(value) < 25 for value in values)
        scores = sum(number_of(value) is None for value in values) <= 2 < len(values)
        if (role := likely_role(column)) and values and (verdicts or scores) and column not in reading.mapping.columns:
            # A judge's verdicts taken for a person's would become ground truth, so a bare name is not enough.
            bare = loose(column) == "verdict" and not naming_column(reading, reading.mapping, PEOPLE)
            roles["judges" if bare else role].append(column)
    return Mapping({}, tuple(roles["judges"]), tuple(roles["humans"]))


def to_ask_about(planned: Planned, progress: Progress) -> Planned | None:
    """The file with suggested choices, or None if it can be read without asking."""
    reader = planned.reader
    if not (reader.asks or planned.file.guessed_encoding):
        return None
    seen = survey(planned, progress, GLANCE if reader.maps or not reader.asks else None)
    if seen.problem and len(seen.reading.columns) < 2:
        raise seen.problem
    likely = _likely_raters(seen.reading) if reader.insists else Mapping()
    unclear = seen.problem or likely or any(rater.undirected for rater in seen.raters)
    if not (unclear or reader.name == "table" or planned.file.guessed_encoding):
        return None
    recalled = recall(planned, remembered(), progress)
    return recalled if recalled.remembered else replace(planned, options=replace(planned.options, mapping=likely))


def plan(paths: Sequence[Path], progress: Progress) -> tuple[list[Planned], list[Planned | None], list[str]]:
    """The files, what to ask about each, and why any in a folder were passed over."""
    files, passed_over = find_files(paths, Options(), progress)
    return files, [to_ask_about(planned, progress) for planned in files], passed_over


def holding(paths: Sequence[Path], into: Location | None) -> Location | None:
    """The project that these files lead to, if it has their very bytes already."""
    path = into or home_of(paths[0])[0]
    if not (project := find_project(path)):
        return None
    with project, project.database.reading() as connection:
        known = {dataset.source_hash for dataset in cases.read_datasets(connection).values()}
    files, _ = find_files(paths, Options(), Progress())
    return path if all(planned.file.sha256() in known for planned in files) else None


def import_into_own_project(
    first: Path, into: Location | None, files: list[Planned], passed_over: list[str], progress: Progress
) -> tuple[Location, Imported]:
    path, name = (into, "") if into else home_of(first)
    with open_or_draft(path, name) as project:
        return path, import_planned(project, files, passed_over, progress)
