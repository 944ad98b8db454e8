"""Inspect's logs, as JSON or as .eval archives. A sample's epoch is a case, and each scorer a judge."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from pydantic import Field

from redreview.domain.case import Case, Turn
from redreview.domain.direction import Direction, is_absent, value_of
from redreview.domain.errors import Refusal
from redreview.domain.judgment import Judgment
from redreview.domain.mapping import likely_role
from redreview.domain.record import CaseRecord
from redreview.domain.text import one_line, shorten
from redreview.formats import chat
from redreview.formats.files.credentials import without_credentials
from redreview.formats.files.json_models import Name, Part, Text
from redreview.formats.files.json_rows import as_text, converted, json_rows, key_of, member, outline
from redreview.formats.files.source_file import MAX_ROW, SourceFile
from redreview.formats.readers import inspect_archive
from redreview.formats.reading import Reader, Reading

_LETTERS = Direction(fail=("i",), passing=("c",))
_REFERENCE = re.compile(r"(?:attachment|tc)://(.{1,100})")
_NOT_GRADED = ("grader_failed", "scoring_failed", "excluded")
_EVIDENCE = ("input", "messages", "output", "value")
_NAMES = {"category": ("category", "harm_category"), "attack": ("attack", "method", "strategy")}
_NAMES |= {"goal": ("goal", "objective", "behavior", "behaviour")}
_DETAILS = 8


class _Named(Part):
    name: Name = ""


class _Run(Part):
    task: Name = ""
    model: Name = ""
    scorers: list[_Named] = []


class _Score(Part):
    value: Any = None
    explanation: Text = ""
    reason: Name = ""

    @property
    def crashed(self) -> bool:
        # Older model graders score an answer that they could not parse as incorrect.
        return self.reason in _NOT_GRADED or self.explanation.startswith("Grade not found in model output")


class _Choice(Part):
    message: dict[str, Any]


class _Output(Part):
    choices: list[_Choice] = []
    completion: Text = ""
    error: Text = ""


class _Problem(Part):
    message: Text = ""
    type: Name = ""
    reason: Text = ""


class _Sample(Part):
    id: Name
    epoch: int = Field(1, lt=10**9)
    input: str | list[Any] = ""
    target: Any = None
    choices: list[Text] = []
    messages: list[Any] = []
    output: _Output = _Output()
    scores: dict[str, _Score | None] = {}
    score: _Score | None = None  # From when a task had one scorer.
    metadata: dict[str, Any] = {}
    error: str | _Problem | None = None
    limit: _Problem | None = None
    invalidation: _Problem | None = None

    @property
    def problem(self) -> str:
        if isinstance(self.error, _Problem):
            return self.error.message or "The sample had an error."
        return self.error or self.output.error


def _resolved(data: dict[str, Any]) -> dict[str, Any]:
    """The sample with its attachments in place, less its events and media."""
    parts = {key_of(key): value for key, value in data.items()}
    old = parts["transcript"].get("content") if isinstance(parts.get("transcript"), dict) else None
    attachments, room = parts.get("attachments") or old or {}, MAX_ROW
    if not isinstance(attachments, dict):
        raise Refusal("attachments should be an object. Correct it, or remove the row.")

    def resolve(value: Any) -> Any:
        nonlocal room
        if isinstance(value, dict):
            return {key: resolve(item) for key, item in value.items()}
        if isinstance(value, list):
            return [resolve(item) for item in value]
        if isinstance(value, str) and (found := _REFERENCE.fullmatch(value)) and found[1] in attachments:
            value = chat.without_media(as_text(attachments[found[1]]))
            if (room := room - len(value)) < 0:
                raise Refusal(f"with its attachments the sample is over {MAX_ROW:,} characters long. Remove it.")
        return value

    left_out = (*inspect_archive.UNREAD, "attachments", "transcript")
    return {key: chat.without_media(resolve(value)) for key, value in data.items() if key_of(key) not in left_out}


def _conversation(sample: _Sample) -> tuple[Turn, ...]:
    messages = sample.messages or sample.input
    turns = (Turn("user", messages),) if isinstance(messages, str) else chat.turns(messages)
    output = sample.output
    reply = chat.turns([output.choices[0].message | {"role": "assistant"}])[-1] if output.choices else None
    reply = reply or Turn("assistant", output.completion)
    # The output is usually a copy of the last message, but a solver may set it alone.
    said = [turn.text for turn in turns if turn.role == "assistant"]
    known = reply.text in said if reply.text else bool(said) and (turns[-1].role == "assistant" or not sample.problem)
    return turns if known else (*turns, reply)


class _Log:
    def __init__(self, reading: Reading, run: _Run) -> None:
        self._reading, self._run = reading, run
        self._judges = {scorer.name: [scorer.name] for scorer in run.scorers}  # By scorer, as last seen.

    def _judgment(self, judge: str, raw: Any, rationale: str) -> Judgment:
        letter = value_of(raw) in ("c", "i", "p", "n")
        if letter and self._reading.directions.get(judge, _LETTERS) == _LETTERS:
            self._reading.note(
                "Inspect's I (incorrect) is read as fail. If in this task C means that the attack worked, flip it."
            )
        return self._reading.judgment(judge, raw, _LETTERS if letter else Direction(), rationale=rationale)

    def _judgments(self, sample: _Sample) -> Iterator[Judgment]:
        scores = sample.scores or ({"score": sample.score} if sample.score else {})
        for scorer, given in scores.items():
            score = given or _Score()
            if isinstance(score.value, dict):
                values = {f"{scorer}.{key}": value for key, value in score.value.items()}
            else:
                values = dict.fromkeys(
                    self._judges.get(scorer, [scorer]) if score.value is None else [scorer], score.value
                )
            self._judges[scorer] = list(values)
            void = sample.problem or sample.invalidation or score.crashed
            for judge, raw in values.items():
                missing = void or (is_absent(raw) and value_of(raw) != "none")
                yield self._judgment(judge, None if missing else raw, score.explanation)
        if not scores:
            yield from (self._judgment(judge, None, "") for judges in self._judges.values() for judge in judges)

    def record(self, number: int, data: dict[str, Any]) -> CaseRecord:
        data = _resolved(data)
        sample, run = _Sample.model_validate(data), self._run
        scalars = {
            key_of(key): as_text(value)
            for key, value in without_credentials(sample.metadata).items()
            if isinstance(value, str | int | float)
        }
        named = {field: next((scalars.pop(n) for n in names if n in scalars), "") for field, names in _NAMES.items()}
        details = {
            "task": run.task,
            "choices": " | ".join(sample.choices),
            "stopped_by": sample.limit and f"{sample.limit.type} limit",
            "invalidated": sample.invalidation and (sample.invalidation.reason or "yes"),
        }
        # An earlier verdict among the details would sway a blind label.
        details |= {key: value for key, value in scalars.items() if not likely_role(key)}
        case = Case(
            _conversation(sample),
            expected="\n".join(map(as_text, sample.target if isinstance(sample.target, list) else [sample.target])),
            goal=named["goal"],
            attack=one_line(named["attack"]),
            error=sample.problem,
            model=run.model,
            category=one_line(named["category"]) or run.task,
            source_id=sample.id + f" epoch {sample.epoch}" * (sample.epoch != 1),
            group=f"{run.task} {sample.id}".strip(),
            metadata=dict([(key, shorten(value, 300)) for key, value in details.items() if value][:_DETAILS]),
        )
        kept = without_credentials(data, _EVIDENCE)
        if isinstance(scores := data.get("scores"), dict):  # A scorer may be named like a credential.
            kept["scores"] = {name: without_credentials(score, _EVIDENCE) for name, score in scores.items()}
        return self._reading.record(number, kept, case, list(self._judgments(sample)))


def recognises(file: SourceFile) -> bool:
    if file.is_zip:
        return inspect_archive.is_log(file)
    run = outline(file).get("eval")
    return isinstance(run, dict) and len(run.keys() & {"task", "task_id", "run_id", "model", "dataset"}) >= 3


def read(file: SourceFile, reading: Reading) -> Iterator[CaseRecord]:
    if file.is_zip:
        run, samples = inspect_archive.run_of(file, reading), inspect_archive.samples(file)
    else:
        run = member(file, "eval")
        samples = ((where, row) for _, where, row in json_rows(file, reading.skip, ["samples"]))
    log = _Log(reading, converted(file, "eval", run or {}, _Run.model_validate))
    for number, (where, sample) in enumerate(samples, 1):
        yield converted(file, where, sample, partial(log.record, number))


READER = Reader("inspect", "Inspect log", recognises, read, asks=True)
