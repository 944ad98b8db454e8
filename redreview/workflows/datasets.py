"""Looking after datasets: listing, renaming and removing them, and correcting which values mean fail."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from redreview.domain.contest import SHAPES
from redreview.domain.direction import Direction, Rater, directions_from, value_of
from redreview.domain.errors import Refusal
from redreview.domain.label import Label, heads, imported_answers, new_id, now
from redreview.domain.queues import Scope
from redreview.domain.record import Account
from redreview.domain.text import checked_name, counted, listed, loose, shorten
from redreview.store import cases, contests, datasets, index, labels, queues, setup, sweeping
from redreview.store.database import Connection
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject, own_project


@dataclass(frozen=True)
class Listed:
    """A dataset as the user knows it: every import under one name."""

    name: str
    formats: list[str]
    files: list[str]
    cases: int
    flagged: int
    labelled: int  # Of the cases that no other dataset has.
    raters: list[Rater]
    battles: int = 0
    games: int = 0

    def holds(self) -> str:
        counts = {"case": self.cases, "battle": self.battles, "game": self.games}
        return listed([counted(n, noun) for noun, n in counts.items() if n] or ["0 cases"])

    def to_json(self) -> dict[str, Any]:
        counts = {name: value for name, value in vars(self).items() if name != "raters"}
        return counts | {"directions": [direction_json(rater) for rater in self.raters]}


def direction_json(rater: Rater) -> dict[str, Any]:
    return {"name": rater.name, "kind": rater.kind, "direction": rater.words(), "needs_direction": rater.undirected}


def _find(connection: Connection, name: str) -> dict[int, str]:
    """The id of each dataset of this name, by pk."""
    known = cases.read_datasets(connection)
    found = {pk: dataset.id for pk, dataset in known.items() if loose(dataset.name) == loose(name)}
    if not found:
        names = listed(dict.fromkeys(dataset.name for dataset in known.values()))
        raise Refusal(f'There is no dataset "{shorten(name)}". This project has {names}.')
    return found


def _raters(connection: Connection, found: dict[int, str]) -> list[Rater]:
    accounts, merged = datasets.read_accounts(connection), dict[str, Rater]()
    for rater in (rater for id in found.values() for rater in accounts.get(id, Account()).raters):
        merged[rater.name] = merged[rater.name].joined(rater) if rater.name in merged else rater
    return list(merged.values())


def list_datasets(project: OpenProject) -> list[Listed]:
    with project.database.reading() as connection:
        known, found = cases.read_datasets(connection), []
        for name in {loose(dataset.name): dataset.name for dataset in known.values()}.values():
            pks = _find(connection, name)
            formats, files = ([*dict.fromkeys(getattr(known[pk], k) for pk in pks)] for k in ("format", "source_name"))
            labelled = len(datasets.answered_only_in(connection, pks))
            size, raters = datasets.counts(connection, pks), _raters(connection, pks)
            played = (contests.count(connection, kind, pks) for kind in SHAPES)
            found.append(Listed(name, formats, files, *size, labelled, raters, *played))
        return found


def rename(project: OpenProject, name: str, new: str) -> str:
    new = checked_name(new, "dataset")
    with project.database.writing() as connection:
        found = _find(connection, name)
        if any(loose(d.name) == loose(new) for pk, d in cases.read_datasets(connection).items() if pk not in found):
            raise Refusal(f'There is already a dataset called "{new}". Choose another name.')
        datasets.rename(connection, found, new)
        queues.rename_dataset(connection, name, new)
    return new


def remove(
    project: OpenProject, name: str, *, with_labels: bool, progress: Progress | None = None
) -> tuple[int, Path | None]:
    """How many cases went, and the export that keeps those of them that had labels."""
    from redreview.workflows.exporting import export
    from redreview.workflows.purges import copies

    copy, progress = None, progress or Progress()
    with sweeping.sole_import(project.database), project.database.writing() as connection:
        found = _find(connection, name)
        if labelled := datasets.answered_only_in(connection, found):
            if not with_labels:
                raise Refusal(
                    f"Removing {name} would take the votes and labels of {counted(len(labelled), 'case')} with it. "
                    "To go ahead, add --with-labels; those cases are then exported first."
                )
            beside = project.path if isinstance(project.path, Path) else own_project(quote(project.path.stem, safe=""))
            copy = beside.with_name(f"{beside.stem}-removed-{datetime.now():%Y%m%d-%H%M%S-%f}.jsonl")
            kept = tuple(datasets.with_opponents(connection, labelled))
            export(project, copy, Scope(picked=kept), progress=progress, remembered=False)
            copies.add(connection, "export", copy, kept)
        try:
            return datasets.remove(connection, found, progress.report), copy
        except BaseException:
            if copy:
                copy.unlink()
            raise


def removal(name: str, cases: int, copy: Path | None) -> str:
    kept = f" Those with labels or votes were exported to {copy}, which you can import again." if copy else ""
    return f"Removed {name} and {counted(cases, 'case')}.{kept}" if cases else f"Removed {name}."


def directions_for(
    project: OpenProject, name: str, fail_values: Sequence[str], pass_values: Sequence[str], flip: Sequence[str]
) -> dict[str, Direction]:
    """What the command line's rules make of the dataset's judges and labelers."""
    with project.database.reading() as connection:
        raters = _raters(connection, _find(connection, name))
    ruled = directions_from(raters, fail_values, pass_values)
    chosen = {rater.name: direction for rater, direction in zip(raters, ruled, strict=True) if direction is not None}
    for wanted in flip:
        rater = next((rater for rater in raters if loose(rater.name) == loose(wanted) and rater.direction), None)
        if rater is None:
            options = listed((rater.name for rater in raters if rater.direction), "or")
            raise Refusal(f'{name} has no direction of "{shorten(wanted)}" to flip. It has those of {options}.')
        chosen[rater.name] = rater.direction.flipped()
    return chosen


def set_directions(
    project: OpenProject, changes: dict[str, dict[str, Direction]], progress: Progress | None = None
) -> list[Rater]:
    """Read judges' and labelers' values again, in new directions by dataset and rater. Says who was changed."""
    tick, changed = (progress or Progress()).report, dict[str, Rater]()
    with sweeping.sole_import(project.database), project.database.writing() as connection:
        accounts = datasets.read_accounts(connection)
        for name, directions in changes.items():
            for pk, id in _find(connection, name).items():
                account = accounts.get(id, Account())
                raters = [replace(r, direction=directions.get(r.name, r.direction)) for r in account.raters]
                for rater in (rater for rater in raters if rater.name in directions and not rater.fixed):
                    changed[rater.name] = rater
                    if rater.kind == "judge":
                        datasets.redirect_judge(connection, pk, id, rater, tick)
                    else:
                        _redirect_labels(connection, datasets.members(connection, [pk]), rater, tick)
                datasets.set_account(connection, id, replace(account, raters=tuple(raters)))
    return list(changed.values())


def _redirect_labels(connection: Connection, pks: Sequence[int], rater: Rater, tick: datasets.Tick) -> None:
    policy = setup.read_policy(connection)
    for number, chunk in enumerate(labels.chunks(pks)):
        tick(number * labels.CHUNK, len(pks))
        histories, rows = labels.histories(connection, chunk), list[tuple[int, Label]]()
        for pk, history in histories.items():
            for old in heads(history[0]):
                if not old.imported or old.imported["rater"] != rater.name:
                    continue
                answers = imported_answers(old.answers, rater.direction.verdict(value_of(old.imported["value"])))
                if answers != old.answers:
                    new = replace(
                        old, id=new_id(), answers=answers, created_at=now(), replaces=(old.id,), restores=None
                    )
                    rows.append((pk, new))
                    histories[pk] = labels.extended(histories[pk], new)
        labels.insert(connection, rows)
        index.derive(connection, {pk: histories[pk] for pk, _ in rows}, policy)
