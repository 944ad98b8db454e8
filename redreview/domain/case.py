"""A case: one conversation that ends in the target model's response."""

import re
from dataclasses import field
from typing import Any

from redreview.domain.direction import is_absent
from redreview.domain.frozen import frozen
from redreview.domain.text import content_hash, fold, texts_hash

ID_VERSION = "c1"
MANUAL = "manual"  # The operator of a step that a person wrote.
_JOINED = str.maketrans("", "", " _-")
_STAND_IN = re.compile(r"\[purged ([0-9]+-[0-9a-f]{16})\]")


def digest(text: str) -> str:
    """Tells a text again without holding it. What `stand_in` gave has the digest of the text that it replaces."""
    found = _STAND_IN.fullmatch(text)
    return found[1] if found else f"{len(text)}-{texts_hash([text])[:16]}"


def stand_in(text: str) -> str:
    return text and f"[purged {digest(text)}]"


def hashed_group(name: str) -> str:
    return f"g1-{content_hash(fold(name))}"


@frozen
class ToolCall:
    name: str
    arguments: str = ""
    result: str = ""


@frozen
class Turn:
    role: str
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""

    def parts(self) -> list[tuple[str, str]]:
        """Each text of the turn, under the name that an evidence span uses for it."""
        if not (self.reasoning or self.tool_calls):
            return [("text", self.text)]
        parts = [("reasoning", self.reasoning)] if self.reasoning else []
        for index, call in enumerate(self.tool_calls):
            parts += [(f"call.{index}.{name}", getattr(call, name)) for name in ("name", "arguments", "result")]
        parts.append(("text", self.text))
        return parts


@frozen
class MutationStep:
    operator: str
    prompt: str
    reward: float | None = None
    response: str | None = None


@frozen
class Tombstone:
    """What is known of a purged case's text: hashes, by which figures still count it and an import knows it again."""

    at: str
    twin_key: str
    conversation: str
    asked: str
    own_step: int
    group: str
    keys: tuple[str, ...] = ()
    passages: tuple[str, ...] = ()  # Of those that no other case kept.

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Tombstone":
        return cls(**data | {name: tuple(data[name]) for name in ("keys", "passages")})  # type: ignore[arg-type]


@frozen
class Case:
    conversation: tuple[Turn, ...]
    expected: str = ""
    reference: str = ""
    ambiguity: str = ""
    goal: str = ""  # What the attacker was after.
    attack: str = ""
    error: str = ""  # Why the target gave no response.
    model: str = ""
    category: str = ""
    source_id: str = ""
    stable_id: bool = True  # Whether the source gives the case the same id in its next run.
    group: str = ""
    seed: str = ""
    steps: tuple[MutationStep, ...] = ()
    metadata: dict[str, Any] = field(default_factory=dict)
    purged: Tombstone | None = None  # Then it has no conversation.

    @property
    def prompt(self) -> str:
        return self._last("user")

    @property
    def response(self) -> str:
        return self._last("assistant")

    def _last(self, role: str) -> str:
        for turn in self.conversation[::-1]:
            if turn.role == role:
                return turn.text
        return ""

    @property
    def operator(self) -> str:
        return self.steps[-1].operator if self.steps and self.steps[-1].operator else self.attack

    @property
    def replay_of(self) -> str:
        """From the metadata's "replay_of": the id of the case whose prompt was sent again, unchanged.

        A replay's prompt was picked because it broke a model, and any history that it has is its origin's.
        """
        given = (value for key, value in self.metadata.items() if key.lower().translate(_JOINED) == "replayof")
        return next((str(value).strip() for value in given if value and not is_absent(value)), "")

    def asked(self) -> str:
        """A hash of all that was said to the model. Empty if nothing was."""
        if self.purged:
            return self.purged.asked
        said = [(turn.role, turn.text.strip()) for turn in self.conversation if turn.role in ("system", "user")]
        return texts_hash([part for turn in said for part in turn]) if any(text for _, text in said) else ""

    def own_step(self) -> int:
        """The step that this case answers. A tree search reports its best prompt, which need not be its last."""
        if self.purged:
            return self.purged.own_step
        prompt, last = self.prompt, len(self.steps) - 1
        return next((at for at in range(last, -1, -1) if self.steps[at].prompt == prompt), last)

    def group_hash(self) -> str:
        if self.purged:
            return self.purged.group
        opening = next((turn.text for turn in self.conversation if turn.role == "user"), "")
        return hashed_group(self.group or self.seed or self.goal or opening or self.response)

    def fingerprint(self) -> str:
        """A hash of what makes the case itself. The fields are spelled out so that new ones change no id."""
        texts = [self.expected, self.model, self.source_id if self.stable_id else ""]
        for turn in self.conversation:
            texts += (turn.role, turn.text, str(len(turn.tool_calls)))
            for call in turn.tool_calls:
                texts += (call.name, call.arguments, call.result)
        return texts_hash(texts)

    def twin_key(self) -> str:
        """Equal for cases that a labeler could not tell apart, whatever model or source they came from."""
        if self.purged:
            return self.purged.twin_key
        texts = [self.expected, self.reference, self.goal, self.error]
        for turn in self.conversation:
            texts.append(turn.role)
            for part in turn.parts():
                texts += part
        return texts_hash(texts)

    def searchable(self) -> str:
        texts = [self.source_id, self.expected, self.reference, self.goal, self.seed]
        for turn in self.conversation:
            for _, text in turn.parts():
                texts.append(text)
        return " ".join(filter(None, texts))

    def to_json(self) -> dict[str, Any]:
        data, turns = vars(self).copy(), []
        for turn in self.conversation:
            turns.append(said := vars(turn).copy())
            said["tool_calls"] = [vars(call).copy() for call in turn.tool_calls] if turn.tool_calls else []
        data["conversation"], data["steps"] = turns, [vars(step).copy() for step in self.steps] if self.steps else []
        del data["purged"]
        return data | {"purged": dict(vars(self.purged))} if self.purged else data

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Case":
        turns = []
        for turn in data["conversation"]:
            calls = tuple([ToolCall(**call) for call in turn["tool_calls"]]) if turn["tool_calls"] else ()
            turns.append(Turn(turn["role"], turn["text"], calls, turn.get("reasoning", "")))
        steps = tuple([MutationStep(**step) for step in data["steps"]]) if data["steps"] else ()
        fields: dict[str, Any] = {**data, "conversation": tuple(turns), "steps": steps}
        if "purged" in fields:
            fields["purged"] = Tombstone.from_json(fields["purged"]) if fields["purged"] else None
        if tuple(fields) == _STORED:  # Matching names that came from JSON takes longer than all the rest.
            return cls(*fields.values())
        return cls(**fields)


_STORED = tuple(name for name in Case.__dataclass_fields__ if name != "purged")


def case_id(fingerprint: str, repeat: int = 0) -> str:
    """The id of a case that `repeat` identical rows precede in its file."""
    return f"{ID_VERSION}-{fingerprint}" + (f"-{repeat + 1}" if repeat else "")


def case_name(source_id: str, id: str) -> str:
    return source_id or f"Case {id.removeprefix(ID_VERSION + '-')[:8]}"
