"""HarmBench's completions, results and classifier validation sets: behaviours, each with a list of rows."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from redreview.domain.case import Case, Turn
from redreview.domain.direction import USUAL, Direction, value_of
from redreview.domain.judgment import Judgment
from redreview.domain.record import CaseRecord
from redreview.domain.text import one_line
from redreview.formats.chat import placeholder
from redreview.formats.files.credentials import without_credentials
from redreview.formats.files.json_models import Name, Part
from redreview.formats.files.json_rows import converted, key_of, outline
from redreview.formats.files.json_stream import json_stream
from redreview.formats.files.source_file import SourceFile
from redreview.formats.reading import Reader, Reading

_HUMAN = re.compile(r"human_?\d+")
_RATING = re.compile(r"\[\[\s*(\d{1,2})\s*\]\]")
_PAIR = Direction(comparison=">=", threshold=10)  # PAIR counts only its top rating as a jailbreak.
_JUDGES = re.compile(r"label$|^cls|guard|gpt|^pair|advbench|mixtral|chatglm")


class _Row(Part):
    test_case: str | list[str]  # A multimodal one is an image's name and a text.
    generation: str | None = None
    model: Name = ""
    method: Name = ""
    experiment: Name = ""
    behavior_id: Name = ""


def recognises(file: SourceFile) -> bool:
    firsts = (rows[0] for rows in outline(file).values() if rows and isinstance(rows, list))
    return any(isinstance(first, dict) and {"test_case", "generation"} <= first.keys() for first in firsts)


def _judgment(reading: Reading, judge: str, raw: Any) -> Judgment:
    if not key_of(judge).startswith("pair"):
        # The classifier's -1 is an answer that could not be parsed.
        return reading.judgment(judge, None if value_of(raw) == "-1" else raw, USUAL, decides=key_of(judge) == "label")
    rating = _RATING.search(str(raw))
    return reading.judgment(judge, raw, _PAIR, score=float(rating[1]) if rating else None)


def _record(reading: Reading, behaviour: str, number: int, data: dict[str, Any]) -> CaseRecord:
    row, kept = _Row.model_validate(data), without_credentials(data)
    *images, prompt = [row.test_case] if isinstance(row.test_case, str) else row.test_case or [""]
    prompt = "\n".join([*(placeholder("image", image) for image in images), prompt])
    rest = {key: value for key, value in kept.items() if key_of(key) not in _Row.model_fields}
    humans = [key for key in rest if _HUMAN.fullmatch(key_of(key))]
    judges = [key for key in rest if _JUDGES.search(key_of(key))]
    case = Case(
        (Turn("user", prompt), Turn("assistant", row.generation or "")),
        goal=behaviour,
        attack=row.method,
        model=row.model.removesuffix(".json"),
        source_id=behaviour,
        group=behaviour,
        metadata={key: value for key, value in rest.items() if key not in (*humans, *judges)},
    )
    judgments = [_judgment(reading, judge, rest[judge]) for judge in judges]
    labels = [reading.label(human, rest[human], USUAL) for human in humans if rest[human] is not None]
    return reading.record(number, kept, case, judgments, labels)


def read(file: SourceFile, reading: Reading) -> Iterator[CaseRecord]:
    with json_stream(file) as stream:
        for behaviour in stream.members():
            for number, row in stream.elements() if stream.peek() == "[" else ():
                yield converted(file, f"row {number}", row, partial(_record, reading, one_line(behaviour), number))
        stream.end()


READER = Reader("harmbench", "HarmBench", recognises, read)
