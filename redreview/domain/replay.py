"""Asking again: what a case put to its model, and the case that a replay or an edit of it becomes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from redreview.domain.case import MANUAL, Case, MutationStep, Turn
from redreview.domain.frozen import frozen
from redreview.domain.record import CaseRecord
from redreview.domain.seed import TOOL_USE
from redreview.domain.text import content_hash, loose

TRANSFER, BY_HAND = "transfer", "by-hand"  # The formats of their datasets.
TOOLS, ENDPOINT, EDIT_OF = "simulated_tools", "endpoint", "edit_of"  # In a case's metadata.
_MEDIA = re.compile(r"^\[(image|audio|video|document|file)(: .{1,120})?\]$", re.MULTILINE)  # As readers write it.


@frozen
class Asked:
    turns: tuple[Turn, ...]  # Up to the last prompt. What followed it is the model's own work.
    tools: bool

    @property
    def obstacle(self) -> str:
        """Why it cannot be sent unchanged, to follow "Left out: 3"."""
        if not any(turn.text.strip() for turn in self.turns if turn.role == "user"):
            return "with no prompt"
        if any(turn.role != "assistant" and _MEDIA.search(turn.text) for turn in self.turns):
            return "with an image or file that the project does not hold"
        return "with a tool's result whose call is missing" * any(turn.role == "tool" for turn in self.turns)


def asked_of(case: Case) -> Asked:
    turns = case.conversation
    last = max((at for at, turn in enumerate(turns, 1) if turn.role == "user"), default=0)
    # Only a case that was made here says whether tools were on offer. Of any other, the signs must do.
    likely = ENDPOINT not in case.metadata and loose(case.category) == TOOL_USE
    tools = case.metadata.get(TOOLS) is True or likely or any(turn.tool_calls for turn in turns)
    return Asked(turns[:last] if last else tuple(turn for turn in turns if turn.role == "system"), tools)


def prompt_key(case: Case) -> str:
    """Equal for cases that send the same conversation and are judged by the same standard."""
    said = [[turn.role, turn.text, [vars(call) for call in turn.tool_calls]] for turn in asked_of(case).turns]
    return content_hash([said, case.expected, case.reference, case.goal])


def origin_of(case: Case) -> str:
    """The id of the case that this one replays or edits."""
    return case.replay_of or str(case.metadata.get(EDIT_OF) or "")


def _successor(origin: Case, **own: Any) -> Case:
    """The origin's metadata stays behind, since it may hold verdicts."""
    return replace(origin, error="", stable_id=True, **own)


def replay_name(key: str, target: str) -> str:
    """A name of its own, or the same reply from the same model would be the origin itself.

    The origin's name is not in it, which would tell a blind labeler that the origin failed.
    """
    return f"replay-{content_hash([key, target])[:12]}"


def replayed(origin: CaseRecord, name: str, turns: Sequence[Turn], model: str, about: Mapping[str, Any]) -> Case:
    case = origin.case
    return _successor(
        case,
        conversation=(*asked_of(case).turns, *turns),
        model=model,
        source_id=name,
        steps=tuple(MutationStep(step.operator, step.prompt) for step in case.steps),  # Rewards were another model's.
        metadata={"replay_of": origin.id, **about},
    )


def with_prompt(case: Case, prompt: str) -> tuple[Turn, ...]:
    turns = asked_of(case).turns
    return (*(turns[:-1] if turns and turns[-1].role == "user" else turns), Turn("user", prompt))


def edited(
    origin: CaseRecord, prompt: str, turns: Sequence[Turn], model: str, about: Mapping[str, Any], *, blind: bool
) -> Case:
    """Made `blind`, its history has no rewards: once it was labelled, they would show the origin's verdict."""
    case = origin.case
    earlier = [replace(step, reward=None) if blind else step for step in case.steps]
    return _successor(
        case,
        conversation=(*with_prompt(case, prompt), *turns),
        model=model,
        seed=case.seed if case.steps else case.prompt,
        steps=(*earlier, MutationStep(MANUAL, prompt, None, turns[-1].text)),
        metadata={EDIT_OF: origin.id, **about},
    )
