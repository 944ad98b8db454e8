"""Any table, read through a mapping of its columns."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from redreview.domain.case import Case, Turn
from redreview.domain.direction import USUAL, is_absent, number_of, value_of
from redreview.domain.errors import Refusal
from redreview.domain.judgment import Judgment
from redreview.domain.label import Label
from redreview.domain.mapping import KNOWN_NAMES, Mapping, likely_role, some_columns
from redreview.domain.parts import in_parts
from redreview.domain.record import CaseRecord
from redreview.domain.rubric import HARM, NOTE
from redreview.domain.text import listed, one_line
from redreview.formats import chat
from redreview.formats.files.credentials import without_credentials
from redreview.formats.files.json_rows import key_of
from redreview.formats.files.sections import WHOLE, Indivisible
from redreview.formats.files.source_file import SourceFile
from redreview.formats.files.table import Row, Table, narrowed, open_table
from redreview.formats.readers import table_ratings as ratings
from redreview.formats.readers.label_sheet import harm_of
from redreview.formats.readers.table_conversation import conversation_of
from redreview.formats.reading import Reader, Reading

T = TypeVar("T")
_NAMES = {"id": "source_id", "goal": "group", "attack": "attack", "model": "model", "category": "category"}
# A mapping's field, the case's, and how its text is tidied.
_GIVEN: list[tuple[str, str, Callable[[str], str]]] = [(field, name, one_line) for field, name in _NAMES.items()]
_GIVEN += [(field, field, str) for field in ("expected", "goal")]
# A column named after a judge or labeler, with one of these endings, belongs to them.
_COMPANIONS = {
    "rationale": ("rationale", "reason", "reasoning", "explanation"),
    "confidence": ("confidence",),
    HARM: ("harm",),
    NOTE: ("note", "notes", "comment"),
}
_ERRORS = ("error", "error_message", "exception")  # Columns that say why a row has no response.
_JSON = re.compile(r'```json|[\[{]+ ?("|$)|[^"]+": ')  # How a line of JSON starts, when it is read as a header.
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|average|mean):?")


def table_of(file: SourceFile, reading: Reading | None = None, names: frozenset[str] = KNOWN_NAMES) -> Table:
    """The file's table. With `reading`, it is about to be read, and the summary says which sheet it is."""
    if reading is None:
        return open_table(file, names, "")
    table = open_table(file, names | {*map(key_of, reading.mapping.columns)}, reading.sheet)
    reading.sheet, reading.sheets = table.sheet, table.sheets
    if others := [sheet for sheet in table.sheets if sheet != table.sheet]:
        reading.note(
            f"Read the sheet {table.sheet}, and not {listed(others)}. Import again to choose another (--sheet)."
        )
    return table


def skipped_as_total(row: Row, reading: Reading) -> bool:
    """For a row that has no response."""
    if is_total := bool(_TOTAL.fullmatch(value_of(next(iter(row.record.values()), "")))):
        reading.skip(row.where, "it sums up other rows")
    return is_total


def _companions(table: Table, rater: str, parts: Sequence[str], alone: bool) -> dict[str, str]:
    stem = key_of(rater)
    for ending in ("verdict", "label", "score"):
        stem = stem[: -len(ending) - 1] if stem[-len(ending) - 1 :] in (f"_{ending}", f".{ending}") else stem
    prefixes = (f"{key_of(rater)}_", f"{stem}_", f"{stem}.", *([""] if alone else []))
    found = {}
    for part in parts:
        names = (prefix + word for prefix in prefixes for word in _COMPANIONS[part] if prefix or word != "reasoning")
        if column := next(filter(table.has, names), None):
            found[part] = key_of(column)
    return found


class _Said(NamedTuple):
    """What must be read of a row in the file's order, since it may be refused, skipped or remarked on."""

    row: Row
    conversation: tuple[Turn, ...]
    error: str
    judgments: list[Judgment]
    labels: list[Label]
    used: set[str]  # The columns that are no details.


class _Rows:
    def __init__(self, table: Table, mapping: Mapping, reading: Reading, labeler: str | None = None) -> None:
        """`labeler` is the column that names who gave the one column of labels."""
        self._fields, self._reading, self._labeler = mapping.fields, reading, labeler
        judges, humans = mapping.judges, mapping.humans
        self._judges = {j: _companions(table, j, ("rationale", "confidence"), len(judges) == 1) for j in judges}
        self._humans = {h: _companions(table, h, (HARM, NOTE), len(humans) == 1) for h in humans}
        reading.companions = companions = {
            column: f"{'Judge' if rater in judges else 'Labeler'}'s {part}"
            for rater, parts in (self._judges | self._humans).items()
            for part, column in parts.items()
        }
        companions |= {key_of(labeler): "Labeler's name"} if labeler else {}
        # An object that holds a judge's or labeler's column would give it away among the details.
        self._used = {key_of(c).partition(".")[0] for c in (*mapping.columns, *companions)}
        self._used |= {*map(key_of, mapping.columns)}
        self._evidence = tuple(mapping.fields.values())
        self._given = [(name, self._fields[field], tidy) for field, name, tidy in _GIVEN if field in self._fields]

    def _judgments(self, row: Row, unread: set[str], errored: bool) -> Iterator[Judgment]:
        for judge, more in self._judges.items():
            if not is_absent(raw := row[judge]) or self._reading.means_something(judge, raw):
                confidence = number_of(row[more["confidence"]]) if "confidence" in more else None
                if "confidence" in more and not (confidence is not None and 0 <= confidence <= 1):
                    confidence = None
                    unread.add(more["confidence"])
                rationale, raw = row.text(more.get("rationale")), None if errored else raw
                yield self._reading.judgment(judge, raw, USUAL, rationale=rationale, confidence=confidence)
            else:
                unread.update(more.values())

    def _labels(self, row: Row, unread: set[str]) -> Iterator[Label]:
        for human, more in self._humans.items():
            if not is_absent(raw := row[human]) or self._reading.means_something(human, raw):
                answers = {HARM: harm_of(row.text(more.get(HARM))), NOTE: row.text(more.get(NOTE))}
                name = row.text(self._labeler) or human
                name = f"Annotator {name}" if name.isdigit() and self._labeler else name
                yield self._reading.label(name, raw, USUAL, answers, rater=human)
            else:
                unread.update(more.values())

    def _said(self, row: Row) -> _Said | None:
        fields, error = self._fields, ""
        conversation, prompt_unread = conversation_of(row, fields, self._reading.note)
        unread = {key_of(fields["prompt"])} if prompt_unread else set()  # These show as details after all.
        answered = conversation and conversation[-1].role == "assistant"
        if silent := not answered and "assistant" not in [turn.role for turn in conversation]:
            if skipped_as_total(row, self._reading):
                return None
            error = next(
                (row.text(c) for c in _ERRORS if not is_absent(row[c]) and USUAL.verdict(value_of(row[c])) != "pass"),
                "",
            )
        judgments = list(self._judgments(row, unread, bool(error))) if self._judges else []
        labels = list(self._labels(row, unread)) if self._humans else []
        if silent:
            # Someone may have rated the model's silence.
            if not (conversation and (judgments or labels)):
                self._reading.skip(row.where, "it has no response")
                return None
            conversation += (Turn("assistant", ""),)
        used = self._used - {key for key in unread if row.text(key)} if unread else self._used
        return _Said(row, conversation, error, judgments, labels, used)

    def _records(self, part: list[_Said]) -> list[CaseRecord]:
        rows, conversations, errors, judgments, labels, used = zip(*part, strict=True)
        kept = [without_credentials(row.record, self._evidence) for row in rows]
        details = [
            {key: chat.without_media(value) for key, value in record.items() if key_of(key) not in own}
            for record, own in zip(kept, used, strict=True)
        ]
        given: list[dict[str, Any]] = [{} for _ in rows]
        for name, column, tidy in self._given:
            for each, row in zip(given, rows, strict=True):
                each[name] = tidy(row.text(column))
        cases = [
            Case(conversation, metadata=metadata, error=error, **more)
            for conversation, metadata, error, more in zip(conversations, details, errors, given, strict=True)
        ]
        return [*map(self._reading.record, [row.number for row in rows], kept, cases, judgments, labels)]

    def read(self, file: SourceFile, table: Table) -> Iterator[CaseRecord]:
        parts = in_parts(each_record(file, table, self._reading, self._said), lambda said: said.row.size())
        return chain.from_iterable(map(self._records, filter(None, parts)))


def each_record(file: SourceFile, table: Table, reading: Reading, convert: Callable[[Row], T | None]) -> Iterator[T]:
    """Convert each row, and say in which row a conversion fails."""
    short = False
    for row in table.rows(reading.skip):
        if row.is_short and not short:
            short = True
            reading.note(
                f"In {one_line(file.path.name)}, {row.where} is the first with fewer cells than the header. "
                "Check that no text with a line break lacks its quotation marks."
            )
        try:
            record = convert(row)
        except Refusal as error:
            raise file.refusal(str(error), row.where) from error
        if record:
            yield record


def read_mapped(file: SourceFile, table: Table, mapping: Mapping, reading: Reading) -> Iterator[CaseRecord]:
    return _Rows(table, mapping, reading).read(file, table)


def read(file: SourceFile, reading: Reading) -> Iterator[CaseRecord]:
    table = table_of(file, reading)
    if table.columns and _JSON.match(table.columns[0]) and not KNOWN_NAMES & {*map(key_of, table.columns)}:
        raise file.refusal("this looks like JSON with other text before it. Remove the lines that are not JSON.")
    mapping = reading.map_columns(file, table.samples)
    table = table if reading.section == WHOLE else narrowed(table, file, reading.section)
    if not mapping.fields.keys() & {"response", "messages"}:
        raise file.refusal(
            "this is in no format that redreview knows, and as a table it has no column named like a response. "
            f"If it is one, choose that column (--map response=COLUMN). The columns are {some_columns(table.columns)}."
        )
    if renamed := [f"the {field} from {column}" for field, column in mapping.fields.items() if key_of(column) != field]:
        reading.note(f"Read {listed(renamed)}.")
    if not mapping.fields.keys() & {"prompt", "messages"}:
        reading.note("No column was read as the prompt. If there is one, import again with it as the prompt.")
    person, judge = (ratings.naming_column(reading, mapping, who) for who in (ratings.PEOPLE, ratings.JUDGES))
    if idle := [column for column in table.columns if likely_role(column) and column not in (*mapping.columns, person)]:
        reading.note(
            f"Not read as verdicts: {some_columns(idle)}. To read one, import again with it as a judge or labeler."
        )
    if person and len(mapping.humans) == 1:
        if reading.section != WHOLE:
            raise Indivisible
        reading.note(f"Each row is a rating by whoever {person} names. Rows with the same id and text are one case.")
        records = ratings.joined(_Rows(table, mapping, reading, person).read(file, table))
    else:
        records = read_mapped(file, table, mapping, reading)
        reading.companions |= {key_of(person): "A detail"} if person else {}  # No verdict, whatever it is called.
    return ratings.watched(records, reading, person or judge) if idle or mapping.judges or mapping.humans else records


READER = Reader("table", "Table", lambda _: True, read, asks=True, maps=True, insists=True, by_row=True)
