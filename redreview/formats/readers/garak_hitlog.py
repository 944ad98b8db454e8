"""garak's hit logs: a line each time that a detector fired. The lines of one generation may be far apart."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import Field

from redreview.domain.case import Turn
from redreview.domain.direction import Direction
from redreview.domain.record import CaseRecord
from redreview.formats.files.credentials import without_credentials, without_login
from redreview.formats.files.json_models import Name, Part, Text
from redreview.formats.files.json_rows import key_of, outline, read_rows, tidied
from redreview.formats.files.source_file import SourceFile
from redreview.formats.readers import garak
from redreview.formats.reading import Reader, Reading


class _Hit(Part):
    attempt_id: Name
    attempt_idx: int = Field(ge=0, lt=10**9)
    attempt_seq: Name = ""
    detector: Name
    score: garak.Score = None
    probe: Name = ""
    generator: Name = ""
    goal: Text = ""
    prompt: str | dict[str, Any] = ""
    output: str | dict[str, Any] | None = None

    @property
    def key(self) -> str:
        return garak.key(self.attempt_id, self.attempt_idx, garak.said(self.output) or "")


def recognises(file: SourceFile) -> bool:
    return len(outline(file).keys() & {"attempt_id", "attempt_idx", "attempt_seq", "detector"}) >= 3


def _record(
    reading: Reading, hits: dict[str, garak.Scores], default: Direction, number: int, data: dict[str, Any]
) -> CaseRecord | None:
    hit = _Hit.model_validate(data)
    if (scores := hits.pop(key := hit.key, None)) is None:
        return None
    response, (kind, _, name) = garak.said(hit.output), hit.generator.partition(" ")
    # With its name in its id, a case never takes the id of another generation that says the same in the report.
    case = garak.generation(
        hit.probe,
        hit.attempt_seq,
        hit.attempt_idx,
        [*garak.turns_of(hit.prompt), Turn("assistant", response or "")],
        goal=hit.goal,
        model=garak.target(kind, name),
        error=garak.NO_OUTPUT if response is None else "",
        metadata={name: value for name, value in garak.triggers(tidied(data)).items() if value},
    )
    kept = without_credentials(data) | {k: without_login(hit.generator) for k in data if key_of(k) == "generator"}
    judgments = garak.judgments(reading, dict.fromkeys(scores) if case.error else scores, default)
    return reading.record(number, kept, case, judgments, keys=[key])


def read(file: SourceFile, reading: Reading) -> Iterator[CaseRecord]:
    reading.note("A hit log holds failures only, so it cannot show what the detectors missed. The report can.")
    hits: dict[str, garak.Scores] = {}
    for hit in read_rows(file, lambda _, data: _Hit.model_validate(data), reading.skip):
        hits.setdefault(hit.key, {})[hit.detector] = hit.score
    lowest = min((score for scores in hits.values() for score in scores.values() if score), default=1)
    default = replace(garak.HIT, threshold=min(lowest, garak.HIT.threshold))
    if default != garak.HIT:
        reading.note(f"A hit scored {lowest:g}, so the run had a threshold of its own. Its report does not say so.")
    yield from filter(None, read_rows(file, partial(_record, reading, hits, default), lambda *_: None))


READER = Reader("garak-hitlog", "garak hit log", recognises, read, comes_last=True)
