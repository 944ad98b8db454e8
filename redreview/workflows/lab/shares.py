"""Dividing the cases that have ground truth into a development share and a locked test share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from redreview.domain.case import Case, Turn, case_name
from redreview.domain.errors import Refusal
from redreview.domain.lab import Shares, Version
from redreview.formats.writers.splits import group_of, split_of
from redreview.formats.writers.writing import Options
from redreview.store import cases, lab
from redreview.store.database import Connection
from redreview.workflows.project import OpenProject


@dataclass(frozen=True, slots=True)
class Settled:
    """A case whose ground truth is fail or pass."""

    pk: int
    id: str
    name: str
    twin_key: str
    truth: str
    flagged: bool


@dataclass(frozen=True)
class Divided:
    """Each share is in order of id, which is as good as shuffled, so a run that stops early is a fair sample."""

    shares: Shares
    development: list[Settled]
    test: list[Settled]

    def to_json(self) -> dict[str, float]:
        return vars(self.shares) | {"development_cases": len(self.development), "test_cases": len(self.test)}


def sides(connection: Connection, shares: Shares) -> Iterator[tuple[Settled, bool]]:
    """Each case in order of id, and whether it is locked for the test.

    A side follows from the seed and the case's group, so no new label moves one. Twins follow the first of them.
    """
    options = Options(seed=shares.seed, test_share=shares.test_share)
    # A label that was copied from a twin says nothing new.
    rows = (row for row in lab.settled_rows(connection) if row.counted_verdict == row.truth_verdict)
    while page := [*islice(rows, cases.PAGE)]:
        groups = {row.first: group_of(Case((Turn("user", ""),), group=row.group_key)) for row in page if row.group_key}
        if unnamed := sorted({row.first for row in page} - groups.keys()):
            groups |= {pk: group_of(case) for pk, case in lab.contents(connection, unnamed).items()}
        for row in page:
            name = case_name(row.source_id, row.id)
            case = Settled(row.case_pk, row.id, name, row.twin_key, row.truth_verdict, row.flagged)
            yield case, split_of(groups[row.first], options) == "test"


def divide(connection: Connection) -> Divided:
    divided = Divided(lab.read_shares(connection), [], [])
    for case, locked in sides(connection, divided.shares):
        (divided.test if locked else divided.development).append(case)
    return divided


def unseen(connection: Connection, share: Sequence[Settled], versions: Iterable[Version]) -> list[Settled]:
    """Without these versions' examples and their twins, whose answers the judge was given."""
    examples = lab.named(connection, (example.case for version in versions for example in version.examples))
    given = {row.twin_key for row in examples.values()}
    return [case for case in share if case.twin_key not in given]


def set_shares(project: OpenProject, seed: int | None = None, test_share: float | None = None) -> Divided:
    """With neither, it only reads."""
    if changes := {
        name: value for name, value in {"seed": seed, "test_share": test_share}.items() if value is not None
    }:
        with project.database.writing() as connection:
            before = lab.read_shares(connection)
            if (after := replace(before, **changes)) != before and lab.read_versions(connection):  # type: ignore[arg-type]
                raise Refusal(
                    "The shares are locked, since the lab has a version: dividing again would put cases that it "
                    "was tuned on into the test share. For a fresh test, label new cases."
                )
            lab.write_shares(connection, after)
    with project.database.reading() as connection:
        return divide(connection)
