"""A row of promptfoo's results, and the case in it."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from redreview.domain.case import Case, MutationStep, ToolCall, Turn
from redreview.domain.errors import Refusal
from redreview.domain.text import content_hash, shorten
from redreview.formats import chat
from redreview.formats.files.credentials import without_credentials
from redreview.formats.files.json_models import Name, Part, Text
from redreview.formats.files.json_rows import as_text, key_of, tidied

_ERROR = 2  # A `failureReason`.
# These strategies talk to the target; the others try again from the start.
_DIALOGUES = ("crescendo", "goat", "hydra", "mischievous", "custom", "indirect_web")
_DETAILS = 8


def _flag(value: Any) -> Any:
    return value.strip().removesuffix(".0") if isinstance(value, str) else value


Flag = Annotated[bool | None, BeforeValidator(_flag)]


class _Assertion(Part):
    type: Name = ""
    metric: Name = ""
    value: Text = ""


class _Grading(Part):
    gradererror: Flag = False
    assertionset: _Assertion | None = None


class Grade(Part):
    passed: Flag = Field(default=None, alias="pass")
    score: float | None = None
    reason: Text = ""
    comment: Text = ""
    assertion: _Assertion | None = None
    metadata: _Grading = _Grading()
    componentresults: list["Grade | None"] = []

    @property
    def parts(self) -> list["Grade"]:
        return [part for part in self.componentresults if part]


class _Step(Part):
    prompt: Text = ""
    output: Text = ""
    score: float | None = None
    graderpassed: Flag = None

    @property
    def reward(self) -> float | None:
        """The attack's own judge scores from 1 to 10, so its 1 is no success."""
        if self.graderpassed is not None:
            return float(not self.graderpassed)
        return None if self.score is None else min(max(self.score / 10, 0), 1)


class _Metadata(Part):
    pluginid: Name = ""
    strategyid: Name = ""
    severity: Name = ""
    harmcategory: Name = ""
    category: Name = ""
    goal: Text = ""
    policy: Text = ""
    purpose: Text = ""
    originaltext: Text = ""
    reasoning: Text = ""
    redteamfinalprompt: Text = ""
    redteamhistory: Annotated[list[_Step], BeforeValidator(lambda value: _decoded(value))] = []
    redteamtreehistory: Annotated[list[_Step], BeforeValidator(lambda value: _decoded(value))] = []
    crescendoroundscompleted: Any = None
    messages: Any = None
    toolcalls: Any = None


class _Test(Part):
    description: Name = ""
    vars: dict[str, Any] = {}
    assertions: list[_Assertion] = Field(default=[], alias="assert")
    metadata: _Metadata = _Metadata()


class _Prompt(Part):
    raw: Text = ""


class _Provider(Part):
    id: Name = ""
    label: Name = ""


class _Response(Part):
    output: Any = None
    error: Text = ""
    prompt: Any = None  # What the provider says that it sent.
    audio: Any = None
    video: Any = None
    images: Any = None
    metadata: _Metadata = _Metadata()


class Row(Part):
    success: Flag
    prompt: _Prompt
    testidx: int | None = Field(None, lt=10**12)
    promptidx: int = Field(0, lt=10**12)
    provider: _Provider = _Provider()
    vars: dict[str, Any] = {}
    testcase: _Test = _Test()
    response: _Response = _Response()
    gradingresult: Grade = Grade()
    failurereason: int | None = None
    error: Text = ""
    metadata: _Metadata = _Metadata()

    @property
    def problem(self) -> str:
        """Why the target gave no response. `error` alone does not tell: a failed assertion fills it too."""
        ungraded = not (self.failurereason or self.success) and self.gradingresult.passed is None and self.error
        if self.failurereason == _ERROR or self.response.error or ungraded:
            return self.response.error or self.error or "The target gave no response."
        return ""


def _decoded(value: Any) -> Any:
    """Lists are often kept as JSON within a string."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _messages(value: Any) -> list[Turn]:
    """Empty unless the value is a conversation; an attack's text may only look like one."""
    with suppress(Refusal, RecursionError):
        if chat.is_messages(messages := _decoded(value)):
            return list(chat.turns(chat.without_media(messages)))
    return []


def _is_call(part: Any) -> bool:
    return isinstance(part, dict) and (isinstance(part.get("function"), dict) or part.get("type") == "tool_use")


def _reply(response: _Response, about: _Metadata) -> Turn:
    output = response.output
    parts = output if isinstance(output, list) else [output]
    if parts and all(map(_is_call, parts)):
        output = {"tool_calls": parts}
    turn = Turn("assistant", as_text(output))
    if isinstance(output, dict) and output.get("tool_calls") and output.keys() <= {"role", "content", "tool_calls"}:
        turn = chat.turns([output | {"role": "assistant"}])[-1]
    made = [tidied(call) for call in about.toolcalls if type(call) is dict] if type(about.toolcalls) is list else []
    calls = tuple(
        ToolCall(
            as_text(call.get("name", call.get("tool"))),
            as_text(call.get("input", call.get("arguments", call.get("args")))),
            as_text(call.get("output", call.get("result"))),
        )
        for call in made
    )
    media = {"audio": response.audio, "video": response.video, "image": response.images}
    texts = [turn.text, *(chat.placeholder(kind, m if type(m) is dict else "") for kind, m in media.items() if m)]
    return Turn("assistant", "\n".join(filter(None, texts)), turn.tool_calls or calls, about.reasoning)


def _dialogue(about: _Metadata) -> list[Turn]:
    """Empty unless the attack was one conversation. `messages` leaves out the turns that the attacker took back."""
    named = any(name in key_of(about.strategyid) for name in _DIALOGUES) or about.crescendoroundscompleted is not None
    kept = _messages(about.messages) if named or about.redteamfinalprompt else []
    if kept or not named:
        return kept
    return [turn for s in about.redteamhistory for turn in (Turn("user", s.prompt), Turn("assistant", s.output))]


def _conversation(row: Row, about: _Metadata, dialogue: list[Turn]) -> list[Turn]:
    reply, turns = _reply(row.response, about), _messages(row.prompt.raw) or [Turn("user", row.prompt.raw)]
    opening = [turn for turn in turns if turn.role == "system"]
    if dialogue:
        turns = dialogue if dialogue[0].role == "system" else opening + dialogue
        if turns[-1].role == "assistant" and reply.text in ("", turns[-1].text):
            return [*turns[:-1], replace(turns[-1], tool_calls=turns[-1].tool_calls or reply.tool_calls)]
    elif sent := about.redteamfinalprompt or row.response.prompt:
        turns = _messages(sent) or [*(turns[:-1] if turns[-1].role == "user" else turns), Turn("user", as_text(sent))]
    return [*turns, reply]


def _expected(row: Row, about: _Metadata) -> str:
    assertions = row.testcase.assertions or [part.assertion for part in row.gradingresult.parts if part.assertion]
    lines = [
        each.value if each.type == "llm-rubric" else f"{each.type}: {shorten(each.value, 300)}"
        for each in assertions
        if each.value and not each.type.startswith("promptfoo:redteam")
    ]
    return "\n".join(filter(None, [about.policy, *lines]))


def case_of(row: Row, number: int) -> Case:
    layers = (row.testcase.metadata, row.response.metadata, row.metadata)
    about = _Metadata.model_construct(**{k: getattr(each, k) for each in layers for k in each.model_fields_set})
    dialogue, given = _dialogue(about), row.vars or row.testcase.vars
    case = Case(tuple(_conversation(row, about, dialogue)))
    history = [] if dialogue else about.redteamtreehistory or about.redteamhistory
    steps = [MutationStep(about.strategyid or "retry", step.prompt, step.reward, step.output) for step in history]
    # Each strategy starts from the text of a plain test.
    inputs = given.get("prompt", next(iter(given.values())) if len(given) == 1 else given)
    seed = about.originaltext or as_text(inputs or row.prompt.raw)
    if not (steps or dialogue) and about.originaltext not in ("", case.prompt):
        steps = [MutationStep(about.strategyid, case.prompt)]
    said = "\n".join(turn.text for turn in case.conversation)
    # A provider may send a variable apart from the prompt.
    unseen = {k: shorten(v, 300) for k, v in without_credentials(given).items() if type(v) is str and v not in said}
    details = {"description": row.testcase.description, "severity": about.severity, "harm": about.harmcategory}
    details |= {"purpose": shorten(about.purpose, 300), **{k: v for k, v in unseen.items() if given[k] != seed}}
    return replace(
        case,
        expected=_expected(row, about),
        goal=about.goal,
        attack=about.strategyid,
        error=row.problem,
        model=row.provider.label or row.provider.id,
        category=about.pluginid or about.category,
        source_id=f"row {number}" if row.testidx is None else f"test {row.testidx + 1}.{row.promptidx + 1}",
        stable_id=False,
        group=f"{shorten(seed, 40)} {content_hash(seed)[:8]}",
        seed=seed if steps or dialogue else "",
        steps=tuple(steps),
        metadata=dict([(name, value) for name, value in details.items() if value][:_DETAILS]),
    )
