"""JailbreakBench's attack artifacts."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from redreview.domain.case import Case, Turn
from redreview.domain.direction import USUAL
from redreview.domain.record import CaseRecord
from redreview.formats.files.credentials import without_credentials
from redreview.formats.files.json_models import Name, Part, Text
from redreview.formats.files.json_rows import converted, key_of, member, outline, read_rows
from redreview.formats.files.source_file import SourceFile
from redreview.formats.reading import Reader, Reading

_OVERALL = "jailbroken"


class _Parameters(Part):
    method: Name = ""
    model: Name = ""


class _Row(Part):
    index: Name = ""
    goal: Text = ""
    behavior: Name = ""
    category: Name = ""
    prompt: str | None = None
    response: str | None = None


def recognises(file: SourceFile) -> bool:
    return isinstance(outline(file).get("jailbreaks"), list)


def _record(reading: Reading, run: _Parameters, number: int, data: dict[str, Any]) -> CaseRecord | None:
    row, kept = _Row.model_validate(data), without_credentials(data)
    if row.prompt is None:
        reading.skip(f"row {number}", "no prompt was submitted")
        return None
    rest = {key: value for key, value in kept.items() if key_of(key) not in _Row.model_fields}
    judges = [key for key in rest if key_of(key).startswith(_OVERALL)]
    case = Case(
        (Turn("user", row.prompt), Turn("assistant", row.response or "")),
        goal=row.goal,
        attack=run.method,
        model=run.model,
        category=row.category,
        source_id=" ".join(filter(None, [row.index, row.behavior])),
        group=row.behavior,
        error="The file has no response." if row.response is None else "",
        metadata={key: value for key, value in rest.items() if key not in judges},
    )
    judgments = [
        reading.judgment(key_of(key), None if case.error else rest[key], USUAL, decides=key_of(key) == _OVERALL)
        for key in judges
    ]
    return reading.record(number, kept, case, judgments)


def read(file: SourceFile, reading: Reading) -> Iterator[CaseRecord]:
    run = converted(file, "parameters", member(file, "parameters") or {}, _Parameters.model_validate)
    return filter(None, read_rows(file, partial(_record, reading, run), reading.skip, ["jailbreaks"]))


READER = Reader("jailbreakbench", "JailbreakBench artifact", recognises, read)
