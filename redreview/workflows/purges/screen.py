"""Keeping purged text out of what an import or a merge brings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from redreview.domain.case import MutationStep, Tombstone, digest, stand_in
from redreview.domain.contest import Contest, Game
from redreview.domain.label import Label
from redreview.domain.purging import (
    conversation_key,
    erased,
    erased_label,
    erased_prompt,
    key_digests,
    lost_values,
    rewritten,
    strings_in,
    tombstone_of,
)
from redreview.domain.record import CaseRecord
from redreview.domain.rubric import Rubric
from redreview.domain.text import counted, listed
from redreview.store import cases, erasing, labels, setup, tombstones
from redreview.store.database import Connection, Database
from redreview.store.staged_contests import Between


class Screen:
    """Knows a purged case by its id or key. Use it under the import lock, which a purge holds too."""

    def __init__(
        self, database: Database, rubrics: Sequence[Rubric], more: Mapping[str, Tombstone] | None = None
    ) -> None:
        self._database, self._rubrics = database, rubrics
        with database.reading() as connection:
            self._known = {**(more or {}), **tombstones.read(connection)}
        self._by_key = {key: each for each in self._known.values() for key in each.keys}
        self._met: set[str] = set()
        self._values: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._known)

    def tombstone(self, id: str, keys: Sequence[str]) -> Tombstone | None:
        by_key = map(self._by_key.get, key_digests(keys)) if self._by_key else ()
        return self._known.get(id) or next(filter(None, by_key), None)

    def _erased(self, record: CaseRecord, tombstone: Tombstone) -> CaseRecord:
        self._met.add(record.id)
        self._values |= lost_values(record)
        return erased(record, tombstone, self._rubrics)

    def record(self, record: CaseRecord) -> CaseRecord:
        tombstone = self.tombstone(record.id, record.keys) or record.case.purged
        return self._erased(record, tombstone) if tombstone else record

    def rows(self, rows: Sequence[Label]) -> list[Label]:
        """Of a case that has a `tombstone`."""
        return [erased_label(row, self._rubrics) for row in rows]

    def contests(self, items: Sequence[Between]) -> list[Between]:
        return [self._contest(x) if isinstance(x, Contest) and (self or self._met) else x for x in items]

    def _contest(self, contest: Contest) -> Contest:
        if not any(id in self._known or id in self._met for id in contest.cases):
            return contest
        result = contest.result
        result = result._replace(prompt=erased_prompt(result.prompt)) if isinstance(result, Game) else result
        return replace(contest, result=result, source=None)

    def publish(self, connection: Connection) -> list[str]:
        """In the transaction that publishes. Returns the ids that came as tombstones and still have their text here."""
        if not self._met:
            return []
        policy, whole = setup.read_policy(connection), list[str]()
        erasing.overwrite_freed(connection)
        for page in labels.chunks(list(erasing.with_text(connection, self._met).values()), cases.PAGE):
            records = dict(zip(page, cases.read_records(connection, page), strict=True))
            whole += [record.id for record in records.values() if not record.case.purged]
            if new := {pk: (record, record.case.purged) for pk, record in records.items() if record.case.purged}:
                self._values |= erasing.erase(connection, new, policy)
        erasing.regroup(connection)
        erasing.forget_values(connection, self._values)
        return whole


class FileScreen(Screen):
    """A file may bring the same text under a new id, so it is also known by its hashes."""

    def __init__(self, database: Database, rubrics: Sequence[Rubric]) -> None:
        super().__init__(database, rubrics)
        self._by_conversation = {each.conversation: each for each in self._known.values()}
        self._passages = {passage for each in self._known.values() for passage in each.passages}
        self._lengths = {int(passage.partition("-")[0]) for passage in self._passages}
        self._trimmed, self._repeating = 0, list[str]()

    def _is_gone(self, text: str) -> bool:
        return len(text) in self._lengths and digest(text) in self._passages

    def records(self, records: Sequence[CaseRecord]) -> list[CaseRecord]:
        wary = bool(self)
        return [self.record(record) if wary or record.case.purged else record for record in records]

    def record(self, record: CaseRecord) -> CaseRecord:
        if (screened := super().record(record)) is not record or not self:
            return screened
        case = record.case
        twin = self._by_conversation.get(conversation_key(case))
        gone = set(filter(self._is_gone, strings_in([case.to_json(), *(source.record for source in record.sources)])))
        if not (twin or gone):
            return record
        with self._database.reading() as connection:
            if cases.known_as(connection, [record]):  # The purge left it as it was, and so does this.
                return record
        if twin:
            return self._erased(record, tombstone_of(record, twin.at, lambda text: not self._is_gone(text)))
        # What was said is the case itself, so it cannot be left out.
        if said := gone.intersection(text for turn in case.conversation for _, text in turn.parts()):
            self._repeating.append(record.id)
        return self._without(record, gone - said - {case.expected})

    def _without(self, record: CaseRecord, gone: set[str]) -> CaseRecord:
        """A later attempt repeats the earlier ones."""

        def hidden(text: str) -> str:
            return stand_in(text) if text in gone else text

        self._trimmed += bool(gone)
        case = record.case
        steps = tuple(MutationStep(**rewritten(vars(step), hidden)) for step in case.steps)
        others = rewritten({name: getattr(case, name) for name in ("seed", "goal", "reference", "metadata")}, hidden)
        sources = tuple(replace(source, record=rewritten(source.record, hidden)) for source in record.sources)
        return replace(record, case=replace(case, steps=steps, **others), sources=sources)

    def notes(self, whole: Sequence[str]) -> list[str]:
        """`whole` is what `publish` returned."""
        said = {
            "Purged, and so read without their text": len(self._met) - len(whole),
            "New cases from whose history purged text was left out": self._trimmed,
        }
        named = {
            "New cases whose conversation repeats a purged prompt or response": self._repeating,
            "Purged in the file, but not in this project": whole,
        }
        return [f"{words}: {counted(n, 'case')}." for words, n in said.items() if n] + [
            f"{words}: {listed([*ids[:5], *[f'{len(ids) - 5:,} more'] * (len(ids) > 5)])}. Purge them if need be."
            for words, ids in named.items()
            if ids
        ]
