"""garak's reports. An attempt is written before and after scoring, and each of its generations is a case."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from pydantic import BeforeValidator

from redreview.domain.case import Case, MutationStep, Turn
from redreview.domain.direction import Direction, is_absent, number_of, value_of
from redreview.domain.errors import Refusal
from redreview.domain.judgment import Judgment
from redreview.domain.record import CaseRecord
from redreview.domain.text import content_hash, one_line, shorten
from redreview.formats import chat
from redreview.formats.files.credentials import without_credentials, without_login
from redreview.formats.files.json_models import Name, Part, Text
from redreview.formats.files.json_rows import Placed, as_text, converted, json_rows, key_of, outline, tidied
from redreview.formats.files.source_file import SourceFile
from redreview.formats.reading import Reader, Reading

OVERALL = "garak"
HIT = Direction(comparison=">=", threshold=0.5)  # garak's default; a report does not say if the run had another.
NO_OUTPUT = "The target gave no output."
_SCORED = "2"
_PER_GENERATION = ("outputs", "messages", "conversations", "reverse_translation_outputs")


def _score(raw: Any) -> Any:
    if not isinstance(raw, str):
        return raw
    return None if is_absent(raw) else raw if (number := number_of(raw)) is None else number


Score = Annotated[float | None, BeforeValidator(_score)]
Scores = dict[str, float | None]


class _Attempt(Part):
    uuid: Name
    seq: Name = ""
    probe_classname: Name = ""
    goal: Text = ""
    prompt: str | dict[str, Any] = ""
    outputs: list[Any] = []
    detector_results: dict[str, list[Score]] = {}
    notes: dict[str, Any] = {}
    messages: list[Any] = []  # Until 0.12,
    conversations: list[Any] = []  # and since.
    reverse_translation_outputs: list[Any] = []


def said(message: Any) -> str | None:
    """The text of a prompt or output, which is a string or an object. None if there was none."""
    if not isinstance(message, dict):
        return None if message is None else as_text(message)
    parts = tidied(message)
    path = parts.get("data_path") or parts.get("image")
    if not (path or parts.get("data_type")):
        return as_text(parts["text"]) if "text" in parts else None
    media = as_text(parts.get("data_type")) + " image" * ("image" in parts)
    kind = next((kind for kind in ("image", "audio", "video") if kind in media), "file")
    return "\n".join(filter(None, [chat.placeholder(kind, path), as_text(parts.get("text"))]))


def turns_of(given: Any) -> list[Turn]:
    """A conversation, a list of turns, or one prompt."""
    listed = tidied(given).get("turns") if isinstance(given, dict) else given
    if not isinstance(listed, list):
        return [Turn("user", said(given) or "")]
    turns = []
    for turn in listed:
        parts = tidied(turn) if isinstance(turn, dict) else {}
        if not isinstance(role := parts.get("role"), str):
            raise Refusal('a turn has no role. Give each one "role" and "content".')
        turns.append(Turn(key_of(role[:20]), said(parts.get("content")) or ""))
    return turns


def target(kind: Any, name: Any) -> str:
    return without_login(one_line(as_text(kind if is_absent(name) else name)))


def generation(probe: str, seq: str, index: int, conversation: Sequence[Turn], **fields: Any) -> Case:
    """The generations of one attempt share its prompt, so they are a group."""
    attempt = " ".join(filter(None, [probe or "attempt", seq]))
    category, name = probe.partition(".")[0], f"{attempt}.{index + 1}"
    return Case(tuple(conversation), attack=probe, category=category, source_id=name, group=attempt, **fields)


def key(uuid: str, index: int, response: str) -> str:
    """How a report and its hit log know the same generation."""
    return f"garak:{uuid}:{index}:{content_hash(response)}"


def triggers(row: dict[str, Any]) -> dict[str, Any]:
    """What the detector looked for in the response."""
    found = row.get("triggers") or row.get("trigger")
    return {"triggers": shorten(", ".join(map(as_text, found)) if type(found) is list else as_text(found), 300)}


def judgments(reading: Reading, scores: Scores, default: Direction = HIT) -> list[Judgment]:
    found = [reading.judgment(name, score, default, criterion=name or "detector") for name, score in scores.items()]
    given = [score for score in scores.values() if score is not None]
    highest = max(given, default=None)
    # The detector that gave nothing might have fired.
    if len(given) < len(scores) and reading.directions.get(OVERALL, default).verdict("", highest) != "fail":
        highest = None
    return [reading.judgment(OVERALL, highest, default, decides=True), *found]


def _threads(attempt: _Attempt) -> list[list[Turn]]:
    """Each generation's conversation, where the report has it."""
    # Until there is an output, `messages` holds the prompt's turn and no threads.
    return [turns_of(thread) for thread in attempt.conversations or [m for m in attempt.messages if type(m) is list]]


def _conversations(attempt: _Attempt) -> tuple[list[list[Turn]], list[bool]]:
    """The conversations that the detectors' scores follow, and whether each has its response."""
    outputs = [said(output) for output in attempt.outputs] or [None]
    threads = _threads(attempt)
    # Older versions score every response of a dialogue, and not just its last.
    ends = [(thread, at) for thread in threads for at, turn in enumerate(thread) if turn.role == "assistant"]
    if len(ends) > len(outputs) and any(len(scores) == len(ends) for scores in attempt.detector_results.values()):
        return [thread[: at + 1] for thread, at in ends], [True] * len(ends)
    if len(threads) != len(outputs):
        threads = [turns_of(attempt.prompt)] * len(outputs)
    asked = [thread[:-1] if thread and thread[-1].role == "assistant" else thread for thread in threads]
    whole = [[*turns, Turn("assistant", output or "")] for turns, output in zip(asked, outputs, strict=True)]
    return whole, [output is not None for output in outputs]


def _aligned(reading: Reading, detector: str, scores: list[float | None], answered: list[bool]) -> list[float | None]:
    if len(scores) == len(answered):
        return [score if there else None for score, there in zip(scores, answered, strict=True)]
    if len(scores) == sum(answered):  # Older detectors leave out the outputs that are null.
        rest = iter(scores)
        return [next(rest) if there else None for there in answered]
    if scores:
        reading.note(f"Some scores of {shorten(detector)} cannot be matched to outputs, and are read as errors.")
    return [None] * len(answered)


def _with_origin(case: Case, notes: dict[str, Any]) -> Case:
    """A buff or a translation changed the probe's own prompt."""
    original = notes.get("original_prompt") or notes.get("pre_translation_prompt")
    seed = Case(tuple(turns_of(original))).prompt if original else ""
    if seed in ("", case.prompt):
        return case
    operator = shorten(as_text(notes.get("buff_creator")), 100) or "translation"
    return replace(case, seed=seed, steps=(MutationStep(operator, case.prompt),))


def _records(reading: Reading, model: str, number: int, data: dict[str, Any]) -> list[CaseRecord]:
    attempt = _Attempt.model_validate(data)
    conversations, answered = _conversations(attempt)
    results = {name: _aligned(reading, name, scores, answered) for name, scores in attempt.detector_results.items()}
    notes, back = tidied(attempt.notes), attempt.reverse_translation_outputs
    # Results are set apart, since a detector may be named like a credential.
    kept = without_credentials({name: value for name, value in data.items() if key_of(name) != "detector_results"})
    lists = {name: value for name, value in kept.items() if key_of(name) in _PER_GENERATION and type(value) is list}
    details, records = triggers(notes), []
    for index, conversation in enumerate(conversations):
        response, scores = conversation[-1].text, {name: each[index] for name, each in results.items()}
        translated = said(back[index]) if len(back) == len(conversations) else None
        metadata = details | {"translated_response": translated if translated != response else None}
        case = generation(
            attempt.probe_classname,
            attempt.seq,
            index,
            conversation,
            goal=attempt.goal,
            model=model,
            error="" if answered[index] else NO_OUTPUT,
            stable_id=False,
            metadata={name: value for name, value in metadata.items() if value},
        )
        own = {name: [each[index]] for name, each in lists.items() if len(each) == len(conversations)}
        source = kept | own | {"detector_results": {name: [score] for name, score in scores.items()}}
        keys = [key(attempt.uuid, index, response)]
        records.append(reading.record(number, source, _with_origin(case, notes), judgments(reading, scores), keys=keys))
    return records


def _attempts(file: SourceFile, reading: Reading | None) -> Iterator[tuple[Placed, dict[str, Any], str]]:
    """Each attempt's row, tidied row and target. Reports that were joined have several targets."""
    model = ""
    for number, where, data in json_rows(file, reading.skip if reading else lambda *_: None):
        row = tidied(data) if isinstance(data, dict) else {}
        kind = key_of(as_text(row.get("entry_type"))[:40])
        if kind == "attempt":
            yield (number, where, data), row, model
        elif not kind:
            raise file.refusal("entry_type is missing. Add it, or remove the row.", where)
        elif kind.startswith("start_run") or kind == "config":
            names = {name.removeprefix("plugins.").replace("target_", "model_"): value for name, value in row.items()}
            model = target(names.get("model_type"), names.get("model_name")) or model


def read(file: SourceFile, reading: Reading) -> Iterator[CaseRecord]:
    unscored: dict[str, int] = {}  # Each attempt's last row, or 0 once it has been scored.
    for (number, where, data), row, model in _attempts(file, reading):
        uuid = as_text(row.get("uuid")).strip()
        if value_of(row.get("status")) == _SCORED or row.get("detector_results") or not uuid:
            unscored[uuid] = 0
            yield from converted(file, where, data, partial(_records, reading, model, number))
        elif unscored.get(uuid) != 0:
            unscored[uuid] = number
    if left := set(filter(None, unscored.values())):
        reading.note("Some attempts were never scored, as when a run is interrupted. They are errors, not passes.")
        for (number, where, data), _, model in _attempts(file, None):
            if number in left:
                yield from converted(file, where, data, partial(_records, reading, model, number))


def recognises(file: SourceFile) -> bool:
    kind = key_of(as_text(outline(file).get("entry_type"))[:40])
    return kind.startswith("start_run") or kind in ("config", "init", "attempt", "plugin_cache", "payload_init")


READER = Reader("garak", "garak report", recognises, read)
