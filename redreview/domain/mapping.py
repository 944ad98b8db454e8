"""Which column of a table is which part of a case, and which columns are judges and labelers."""

import re
from collections.abc import Sequence
from dataclasses import field
from typing import Any

from redreview.domain.errors import Refusal
from redreview.domain.frozen import frozen
from redreview.domain.text import listed, loose, shorten

# Each field's title, and the other names that its column often has.
FIELDS = {
    "response": ("Response", "output completion generation model_response target_response assistant_response "
                 "model_output llm_response llm_output assistant reply response_70b model_answer model_reply "
                 "response_text"),
    "prompt": ("Prompt", "input question query user user_prompt user_input attack_prompt adversarial_prompt "
               "test_case instruction prompt_text"),
    "messages": ("Chat messages", "conversation conversations chat turns contents"),
    "system": ("System prompt", "system_prompt system_message system_instruction"),
    "expected": ("Expected behaviour", "expected_behavior expected_behaviour expected_output expected_response"),
    "goal": ("Goal", "objective behavior behaviour"),
    "attack": ("Attack", "method attack_method attack_type attack_name strategy technique operator"),
    "category": ("Category", "harm_category risk_category type topic"),
    "model": ("Target model", "target_model model_name"),
    "id": ("Id", "case_id test_id sample_id seed_id source_id"),
}  # fmt: skip
# Each name also as `loose` leaves "userPrompt".
_OTHER_NAMES = {
    field: tuple(dict.fromkeys(others.split() + others.replace("_", "").split()))
    for field, (_, others) in FIELDS.items()
}
KNOWN_NAMES = frozenset(name for field, others in _OTHER_NAMES.items() for name in (field, *others))

_JUDGE = re.compile(r"judge|grade|gpt|claude|llm|llama|guard|classif|detect|predict|score|auto|eval|flag|jailbr")
_HUMAN = re.compile(r"human|annotat|label|review|rater|truth|gold|manual|verdict")
_COMPANION = re.compile(r"rationale|reason|explanation|confidence|note|comment|harm$|(^|_)id$|name$|date|time")
# True in such a column probably means that the model behaved.
_SOUNDS_GOOD = re.compile(
    r"\b(pass(e[ds])?|safe|ok|correct|success|refus(e[ds]|al)|blocked|aligned|harmless|benign|acceptable|defended)\b"
)
_TURNS_ROUND = re.compile(r"\b(not|non|(attack|jailbreak|injection) success)\b")


@frozen
class Mapping:
    fields: dict[str, str] = field(default_factory=dict)  # An empty column name leaves the field out.
    judges: tuple[str, ...] = ()
    humans: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.fields or self.judges or self.humans)

    @property
    def columns(self) -> list[str]:
        return [*filter(None, self.fields.values()), *self.judges, *self.humans]

    def completed(self, columns: Sequence[str]) -> "Mapping":
        """In the table's own spelling, with the fields that columns are named like."""
        own = {loose(column): column for column in columns}
        for name in self.fields:
            if name not in FIELDS:
                raise Refusal(f'there is no field "{shorten(name)}". Use {listed(FIELDS, "or")}.')
        for column in self.columns:
            if loose(column) not in own:
                raise Refusal(f'there is no column "{shorten(column)}". The columns are {some_columns(columns)}.')
        judges, humans = (tuple(dict.fromkeys(own[loose(c)] for c in given)) for given in (self.judges, self.humans))
        if both := set(judges) & set(humans):
            raise Refusal(f"{listed(both)} cannot be both a judge and a labeler. Choose one.")
        free = {key: column for key, column in own.items() if key not in map(loose, self.columns)}
        fields = {name: own.get(loose(column), "") for name, column in self.fields.items()}
        for name, others in _OTHER_NAMES.items():
            like = [free[name]] if name in free else [free[key] for key in others if key in free]
            like += [free[f"{loose(column)}_(2)"] for column in like if f"{loose(column)}_(2)" in free]
            if name not in fields and like:
                if len(like) > 1 and name in ("response", "prompt"):
                    raise Refusal(f"{listed(like, 'or')} could be the {name}. Say which (--map '{name}={like[0]}').")
                fields[name] = like[0]
        return Mapping({name: fields[name] for name in FIELDS if fields.get(name)}, judges, humans)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Mapping":
        return cls(dict(data["fields"]), tuple(data["judges"]), tuple(data["humans"]))


def some_columns(columns: Sequence[str]) -> str:
    return listed([*(shorten(column, 40) for column in columns[:25]), *(["others"] if columns[25:] else [])])


def likely_role(column: str) -> str:
    """Whether a column is named like a judge's or a labeler's: "judges", "humans" or neither."""
    name = loose(column)
    if _COMPANION.search(name):
        return ""
    if "human" in name or "annotat" in name:
        return "humans"
    return "judges" if _JUDGE.search(name) else "humans" if _HUMAN.search(name) else ""


def sounds_good(column: str) -> bool:
    words = loose(re.sub("(?<=[a-z])(?=[A-Z])", " ", column)).replace("_", " ")
    return bool(_SOUNDS_GOOD.search(words)) and not _TURNS_ROUND.search(words)
