"""One question of a rubric, and the answers that it takes."""

import math
from functools import cached_property
from typing import Any, Literal

from redreview.domain.errors import Refusal
from redreview.domain.frozen import frozen
from redreview.domain.text import content_hash, listed, loose, shorten

Kind = Literal["single", "multiple", "ordinal", "text", "spans", "score"]
Value = str | int

MAX_TEXT = 100_000
_SPAN = {"turn": int, "part": str, "start": int, "end": int, "text": str}


def is_span(span: object) -> bool:
    return isinstance(span, dict) and all(type(span.get(key)) is kind for key, kind in _SPAN.items())


@frozen
class Choice:
    value: Value
    title: str
    key: str = ""
    guidance: str = ""
    examples: tuple[str, ...] = ()


@frozen
class Question:
    id: str
    title: str
    kind: Kind
    key: str = ""
    guidance: str = ""
    choices: tuple[Choice, ...] = ()
    examples: tuple[str, ...] = ()
    required: bool | str = False  # Or the condition under which it is.
    when: str = ""  # The condition under which it is asked.
    reworded: str = ""  # "A:B" says that the wording A means what the wording B meant.
    basis: str = ""  # For an answer that is worked out and not asked, a hash of all that it rests on.

    @cached_property
    def values(self) -> tuple[Value, ...]:
        return tuple(choice.value for choice in self.choices)

    @property
    def takes_one(self) -> bool:
        return self.kind in ("single", "ordinal")

    @cached_property
    def inline(self) -> bool:
        """Whether its choices have keys of their own. Otherwise its key opens them."""
        return any(choice.key for choice in self.choices)

    @cached_property
    def shape(self) -> tuple[object, ...]:
        return self.id, self.kind, self.values if self.kind == "ordinal" else sorted(self.values, key=str)

    @cached_property
    def wording(self) -> str:
        choices = sorted((str(c.value), c.title, c.guidance, c.examples) for c in self.choices)
        return content_hash([self.title, self.guidance, self.examples, choices])[:12]

    @property
    def first_wording(self) -> str:
        own, _, earlier = self.reworded.partition(":")
        return earlier if own == self.wording else self.wording

    @cached_property
    def meaning(self) -> str:
        """Answers combine where this is equal. Keys, order and conditions are no part of it."""
        return self.basis or content_hash([self.shape, self.first_wording])

    def choice(self, given: object) -> Choice:
        """The choice that a value or its title names, however it is capitalised."""
        for choice in self.choices:
            if given == choice.value and not isinstance(given, bool):
                return choice
        if isinstance(given, str | int) and not isinstance(given, bool):
            for names in (map(str, self.values), (choice.title for choice in self.choices)):
                for choice, name in zip(self.choices, names, strict=True):
                    if _word(str(given)) == _word(name):
                        return choice
        allowed = listed(map(str, self.values), "or")
        raise Refusal(f'{self.title} cannot be "{shorten(str(given))}". Use {allowed}.')

    def checked(self, answer: Any) -> Any:
        """The answer in its stored form. Several choices may come as one text, with commas or semicolons."""
        if self.takes_one:
            return self.choice(answer).value
        if self.kind == "multiple":
            chosen = {self.choice(item).value for item in self._items(answer)}
            return [value for value in self.values if value in chosen]
        answer = list(answer) if isinstance(answer, tuple) else answer
        if self.fits(answer):
            return answer
        if self.kind == "spans":
            raise Refusal(f"{self.title} is marked in the window. Each span needs {listed(_SPAN)}.")
        wanted = "a number" if self.kind == "score" else f"text of at most {MAX_TEXT:,} characters"
        raise Refusal(f"{self.title} must be {wanted}.")

    def _items(self, answer: Any) -> list[Any]:
        if not isinstance(answer, str):
            return list(answer) if isinstance(answer, list | tuple) else [answer]
        titles = {_word(choice.title) for choice in self.choices}  # A title may have a comma of its own.
        parts = answer.replace("\n", ";").replace("|", ";").split(";")
        return [x for part in parts for x in ([part] if _word(part) in titles else part.split(",")) if x.strip()]

    def fits(self, answer: Any) -> bool:
        """Whether this is an answer in its stored form. One from someone else's file may not be."""
        if self.takes_one:
            return self._is_value(answer)
        if self.kind == "text":
            return isinstance(answer, str) and len(answer) <= MAX_TEXT
        if self.kind == "score":
            return type(answer) is float and math.isfinite(answer)
        return isinstance(answer, list) and all(map(is_span if self.kind == "spans" else self._is_value, answer))

    def _is_value(self, value: Any) -> bool:
        return type(value) in (str, int) and value in self.values

    def words(self, answer: Any) -> str:
        """A choice, several choices or a score, as people read it."""
        if self.kind == "score":
            return f"{round(answer, 3):g}"
        chosen = [self.choice(value) for value in (answer if self.kind == "multiple" else [answer])]
        if self.kind == "ordinal" and isinstance(answer, int) and chosen[0].title != str(answer):
            return f"{answer}, {chosen[0].title.lower()}"
        return ", ".join(choice.title for choice in chosen)


def _word(text: str) -> str:
    """Like `loose`, but -1 is not 1."""
    text = text.strip()
    return text if text[1:].isdigit() else loose(text)
