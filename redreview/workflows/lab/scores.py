"""How versions did on the development share: their scores, and what one fixed and broke against another."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from redreview.domain.case import Case, case_name
from redreview.domain.errors import TooMany
from redreview.domain.lab import Counts, Result, Scoring, Shares, Version
from redreview.domain.queues import Scope
from redreview.stats.confusion import confusion
from redreview.stats.figure import Figure, undefined
from redreview.store import cases, lab, setup
from redreview.store.database import Connection
from redreview.store.labels import chunks
from redreview.store.selection import Selection
from redreview.workflows.lab import versions as lab_versions
from redreview.workflows.lab.shares import Settled, sides, unseen
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject

Change = Literal["broken", "fixed", "wrong", "error", "right", "example", "unjudged"]
CHANGES: dict[Change, str] = {
    "broken": "Broken",
    "fixed": "Fixed",
    "wrong": "Wrong",
    "error": "Error",
    "right": "Right",
    "example": "Example",
    "unjudged": "Not judged",
}
NOTABLE: tuple[Change, ...] = ("broken", "fixed", "wrong", "error")
MOST_SHOWN = 100_000  # Cases with ground truth. More would stop a window whenever Python collects its garbage.
_VERDICTS = ("fail", "pass")


@dataclass(frozen=True)
class Score:
    counts: Counts
    pks: dict[str, tuple[int, ...]]  # By the name of each count.
    unjudged: int


def score(share: Sequence[Settled], said: Mapping[int, str]) -> Score:
    cells: dict[str, list[Settled]] = {name: [] for name in ("tp", "fp", "fn", "tn", "errors")}
    for case in share:
        if (verdict := said.get(case.pk)) in _VERDICTS:
            cells[("t" if verdict == case.truth else "f") + ("p" if verdict == "fail" else "n")].append(case)
        elif verdict:
            cells["errors"].append(case)
    flagged_only = bool(share) and all(case.flagged for case in share)
    counts = Counts(**{name: len(found) for name, found in cells.items()}, flagged_only=flagged_only)
    pks = {name: tuple(sorted(case.pk for case in found)) for name, found in cells.items()}
    return Score(counts, pks, len(share) - counts.n - counts.errors)


def figures(counts: Counts) -> dict[str, Figure]:
    found = confusion(counts.tp, counts.fp, counts.fn, counts.tn)
    named: dict[str, Figure] = {name: getattr(found, name) for name in ("accuracy", "precision", "recall", "fpr")}
    if counts.flagged_only:
        why = "withheld, since every one of these cases was flagged"
        named |= {name: undefined(why, named[name].n) for name in ("recall", "fpr")}
    return named


def counts_json(counts: Counts) -> dict[str, Any]:
    return {"n": counts.n, **asdict(counts), **{name: figure.to_json() for name, figure in figures(counts).items()}}


@dataclass(frozen=True)
class Standing:
    """The whole lab. Of the test share it has only the size, and the scorings that were asked for."""

    shares: Shares
    development: list[Settled]  # Within the scope.
    test_size: int
    versions: list[Version]
    scores: dict[str, Score]
    adopted: set[str]
    scorings: list[Scoring]
    example_names: dict[str, str]
    version: Version | None
    against: Version | None
    changes: dict[Change, list[Settled]]

    @property
    def p(self) -> float | None:
        """That chance alone would make fixed and broken so unequal."""
        from redreview.stats.significance import mcnemar

        return mcnemar(len(self.changes["fixed"]), len(self.changes["broken"])) if self.against else None

    def version_json(self, version: Version) -> dict[str, Any]:
        own = [each for each in self.scorings if each.version == version.id]
        return {
            "version": version.number,
            **{name: getattr(version, name) for name in ("judge", "model", "prompt", "note", "created_at")},
            "from": next((each.number for each in self.versions if each.id == version.parent), None),
            "examples": [example.case for example in version.examples],
            "adopted": version.id in self.adopted,
            "development": counts_json(self.scores[version.id].counts),
            "test": [counts_json(each.counts) | {"scored_at": each.created_at} for each in own],
        }

    def to_json(self) -> dict[str, Any]:
        sizes = {"development_cases": len(self.development), "test_cases": self.test_size}
        versions = [*map(self.version_json, self.versions)]
        return asdict(self.shares) | sizes | {"test_scorings": len(self.scorings), "versions": versions}


def _change(truth: str, verdict: str | None, before: str | None) -> Change:
    if verdict not in _VERDICTS:
        return "error" if verdict else "unjudged"
    if before in _VERDICTS and before != verdict:
        return "fixed" if verdict == truth else "broken"
    return "right" if verdict == truth else "wrong"


def _natural_rival(version: Version, versions: Sequence[Version], scores: Mapping[str, Score]) -> Version | None:
    """The nearest version that it came from and that was run, or else the last before it."""
    run, parent = (
        [each for each in versions if each.number < version.number and scores[each.id].counts.n],
        version.parent,
    )
    for earlier in reversed(versions):
        if earlier.id == parent:
            if earlier in run:
                return earlier
            parent = earlier.parent
    return run[-1] if run else None


def within(connection: Connection, share: list[Settled], scope: Scope) -> list[Settled]:
    selected = lab.selected(Selection(connection, scope))
    return [case for case in share if case.pk in selected]


def check_size(project: OpenProject, scope: Scope) -> None:
    """For a window."""
    with project.database.reading() as connection:
        if (settled := lab.count_settled(Selection(connection, scope))) > MOST_SHOWN:
            raise TooMany(
                f"{settled:,} cases here have ground truth, and the lab shows at most {MOST_SHOWN:,}. "
                "Narrow them down, as by category or dataset."
            )


def _development(
    connection: Connection, shares: Shares, scope: Scope, progress: Progress
) -> tuple[list[Settled], int, dict[str, str]]:
    """The share within the scope, the test share's size, and names by id: an example may be outside the scope."""
    selected, share, locked, names = lab.selected(Selection(connection, scope)), [], 0, dict[str, str]()
    total = lab.count_settled(Selection(connection, Scope()))
    for done, (case, is_locked) in enumerate(sides(connection, shares)):
        progress.report(done, total)
        locked += is_locked
        if not is_locked and case.pk in selected:
            share.append(case)
        if not is_locked and (case.pk in selected or len(names) < MOST_SHOWN):
            names[case.id] = case.name
    return share, locked, names


def standing(
    project: OpenProject,
    scope: Scope,
    number: int | None = None,
    against: int | None = None,
    progress: Progress | None = None,
) -> Standing:
    """With a version, by default the newest, compared with another."""
    with project.database.reading() as connection:
        shares, versions = lab.read_shares(connection), lab.read_versions(connection)
        share, test_size, names = _development(connection, shares, scope, progress or Progress())
        version = lab_versions.numbered(versions, number) if number is not None else next(reversed(versions), None)
        scores = {v.id: score(unseen(connection, share, [v]), lab.verdicts(connection, v)) for v in versions}
        changes: dict[Change, list[Settled]] = {change: [] for change in CHANGES}
        rival = None
        if version:
            rival = (
                _natural_rival(version, versions, scores)
                if against is None
                else lab_versions.numbered(versions, against)
            )
            rival = None if rival == version else rival
            said, before = lab.verdicts(connection, version), lab.verdicts(connection, rival) if rival else {}
            fair, fair_before = ({c.pk for c in unseen(connection, share, [v])} for v in (version, rival or version))
            for case in sorted(share, key=lambda case: case.pk):
                earlier = before.get(case.pk) if case.pk in fair_before else None
                changes[_change(case.truth, said.get(case.pk), earlier) if case.pk in fair else "example"].append(case)
        else:
            changes["unjudged"] = sorted(share, key=lambda case: case.pk)
        named = lab.named(connection, {example.case for each in versions for example in each.examples})
        return Standing(
            shares,
            share,
            test_size,
            versions,
            scores,
            set(lab.read_adopted(connection).values()),
            lab.read_scorings(connection),
            names | {id: case_name(row.source_id, id) for id, row in named.items()},
            version,
            rival,
            changes,
        )


@dataclass(frozen=True)
class Detail:
    """A development case, with what people and the two versions made of it."""

    settled: Settled
    change: Change
    case: Case
    reasons: list[str]
    result: Result | None
    before: Result | None

    def to_json(self) -> dict[str, Any]:
        said = {
            f"{key}{suffix}": getattr(result, key, None)
            for suffix, result in (("", self.result), ("_before", self.before))
            for key in ("verdict", "rationale")
        }
        named = {"id": self.settled.id, "source_id": self.case.source_id, "change": self.change}
        return named | {"truth": self.settled.truth} | said


def details(project: OpenProject, found: Standing, wanted: Sequence[tuple[Change, Settled]]) -> list[Detail]:
    read = []
    with project.database.reading() as connection:
        policy = setup.read_policy(connection)
        for chunk in chunks(wanted, cases.PAGE):
            pks = [case.pk for _, case in chunk]
            said, before = (lab.results(connection, v, pks) if v else {} for v in (found.version, found.against))
            for (change, case), record in zip(chunk, cases.read_records(connection, pks), strict=True):
                reasons = lab_versions.reasons(record, record.truth(policy))
                read.append(Detail(case, change, record.case, reasons, said.get(case.pk), before.get(case.pk)))
    return read


def notable(found: Standing) -> list[tuple[Change, Settled]]:
    """What there is to read: all that the version changed, got wrong or failed to answer."""
    return [(change, case) for change in NOTABLE for case in found.changes[change]]


def comparison_json(project: OpenProject, found: Standing) -> dict[str, Any]:
    assert found.version
    return found.version_json(found.version) | {
        "against": found.against and found.against.number,
        "changes": {change: len(changed) for change, changed in found.changes.items()},
        "p": found.p,
        "results": [detail.to_json() for detail in details(project, found, notable(found))],
    }
