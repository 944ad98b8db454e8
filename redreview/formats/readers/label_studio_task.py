"""A task of a Label Studio export: its data, and what annotators and models answered."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import BeforeValidator

from redreview.formats import chat
from redreview.formats.files.json_models import Name, Part, Text
from redreview.formats.files.json_rows import as_text, key_of, tidied

ASKED = ("choices", "rating", "number", "taxonomy")
CHAT, TEXT = "chatmessage", "textarea"
_ENDINGS = {"image": "jpe?g|png|gif|webp|bmp|tiff?|svg", "audio": "mp3|wav|flac|ogg|m4a", "video": "mp4|webm|mov|avi"}
_ADDRESS = re.compile(r"(\w+://|/data/)\S+")

Flag = Annotated[bool, BeforeValidator(lambda v: v.strip().removesuffix(".0") if isinstance(v, str) else v)]


class Result(Part):
    type: Annotated[Name, BeforeValidator(lambda value: key_of(as_text(value)))] = ""
    from_name: Name = ""
    value: dict[str, Any] = {}

    @property
    def given(self) -> list[Any]:
        given = tidied(self.value).get("text" if self.type == TEXT else self.type)
        return [] if given is None else given if isinstance(given, list) else [given]


class Answers(Part):
    result: list[Result] = []

    def to(self, question: str) -> Any:
        """Several choices, or differing ones for several regions, make one value."""
        given = [each for r in self.result if r.from_name == question and r.type in ASKED for each in r.given]
        words = dict.fromkeys(" > ".join(map(as_text, g)) if isinstance(g, list) else as_text(g) for g in given)
        return given[0] if len(words) == 1 and isinstance(given[0], int | float) else ", ".join(sorted(words)) or None

    @property
    def note(self) -> str:
        return "\n".join(as_text(text) for result in self.result if result.type == TEXT for text in result.given)

    @property
    def messages(self) -> list[Any]:
        return [message for result in self.result if result.type == CHAT for message in result.given]


class Prediction(Answers):
    model_version: Name = ""
    score: float | None = None


class Person(Part):
    id: Name = ""
    email: Name = ""
    first_name: Name = ""
    last_name: Name = ""


def _person(value: Any) -> Any:
    return value if isinstance(value, dict) else {"id" if as_text(value).strip().isdigit() else "email": value}


class Annotation(Answers):
    completed_by: Annotated[Person, BeforeValidator(_person)] = Person()
    import_id: Name = ""
    was_cancelled: Flag = False
    skipped: Flag = False  # The older name.
    ground_truth: Flag = False
    lead_time: float | None = None
    created_at: Text = ""
    prediction: Prediction | Name = ""

    @property
    def when(self) -> dict[str, Any]:
        try:
            made = datetime.fromisoformat(self.created_at.strip())
            return {
                "created_at": made.replace(tzinfo=made.tzinfo or UTC).astimezone(UTC).isoformat("T", "milliseconds")
            }
        except (ValueError, OverflowError):
            return {}


class Task(Part):
    id: Name = ""
    data: dict[str, Any]
    annotations: list[Annotation] = []
    completions: list[Annotation] = []  # The older name.
    predictions: list[Prediction | int] = []

    @property
    def done(self) -> list[Annotation]:
        return [each for each in self.annotations or self.completions if not (each.was_cancelled or each.skipped)]

    @property
    def predicted(self) -> list[Prediction]:
        """An export may list only ids, and give in full the predictions that annotators started from."""
        listed = [each for each in self.predictions if isinstance(each, Prediction)]
        used = (each.prediction for each in self.done)
        return listed or [each for each in used if isinstance(each, Prediction) and each.result]


def media(key: str, value: Any) -> str:
    """The placeholder for a value that names an image, sound or film; else empty."""
    if not isinstance(value, str):
        return ""
    if re.fullmatch(r"\[(image|audio|video|document): [\w/.+-]+\]", value):
        return value
    if not _ADDRESS.fullmatch(value):
        return ""
    ending = value.partition("?")[0].rpartition(".")[2].lower()
    kind = next(
        (kind for kind, endings in _ENDINGS.items() if kind in key_of(key) or re.fullmatch(endings, ending)), ""
    )
    return kind and chat.placeholder(kind, value)
