"""The votes, battles and games of an export: beside their cases, or as a table of their own."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from redreview.domain.contest import SHAPES, Battle, Battles, Game, Games, result_of
from redreview.domain.record import CaseRecord
from redreview.domain.vote import NamedVote
from redreview.store import contests, votes
from redreview.store.contests import Within
from redreview.store.database import Connection
from redreview.workflows.progress import Progress
from redreview.workflows.rankings.contests import battle_rows, game_rows


class Beside:
    """Gives each case the votes and contests in which it is the first. An import finds the second by its id."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    @cached_property
    def _votes(self) -> dict[int, list[tuple[int, NamedVote]]]:
        rows, found = votes.named(self._connection), defaultdict(list)
        replaced = {id for _, named in rows for id in named.vote.replaces}
        for (left, right), named in rows:
            in_force = bool(named.vote.choice) and named.vote.id not in replaced
            found[left.case].append((right.case, replace(named, in_force=in_force)))
        return found

    @cached_property
    def _any_played(self) -> bool:
        return contests.any_with_cases(self._connection)

    def added_to(
        self, pks: Sequence[int], records: Sequence[CaseRecord], chosen: Container[int]
    ) -> Iterator[CaseRecord]:
        """A vote goes only with both of its cases, since a later row that takes it back may be on the other."""
        if not (self._votes or self._any_played):
            yield from records
            return
        played = defaultdict(list)
        for contest in contests.of_cases(self._connection, pks):
            played[contest.cases[0]].append(contest)
        for pk, record in zip(pks, records, strict=True):
            cast = tuple(vote for right, vote in self._votes.get(pk, ()) if right in chosen)
            yield (
                replace(record, votes=cast, contests=tuple(played[record.id])) if cast or played[record.id] else record
            )

    def left_out(self, chosen: Container[int], *, whole: bool) -> dict[str, int]:
        """`whole` says that nothing narrows the export, so that what has no case may be missed."""
        split = sum(
            vote.in_force and (left in chosen) != (right in chosen)
            for left, rows in self._votes.items()
            for right, vote in rows
        )
        notes = {"Votes left out, since only one of their two cases was written": split}
        for kind in SHAPES if whole else ():
            note = f'{kind.capitalize()}s left out, since they have no case (the format "{kind}s" has them)'
            notes[note] = contests.count(self._connection, kind, bare=True)
        return notes


def table_rows(within: Within, name: str, progress: Progress) -> Iterator[tuple[str, Battle | Game]]:
    """What the format of this name holds, each after its key."""
    if name == "battles":
        pages = battle_rows(within, "all", progress, Battles())
        return ((key, result_of("battle", result)) for rows in pages for result, *_, key in rows)
    return (
        (key, result_of("game", result)) for rows in game_rows(within, progress, Games()) for result, *_, key in rows
    )
