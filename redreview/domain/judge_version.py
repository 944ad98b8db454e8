"""What makes a model judge the judge that it is: its prompt, its model and its examples."""

from dataclasses import field
from functools import cached_property

from redreview.domain.case import Case
from redreview.domain.frozen import frozen
from redreview.domain.judgment import DIGEST_LENGTH
from redreview.domain.text import content_hash


@frozen
class Example:
    """A case with the answer that people gave it."""

    case: Case
    verdict: str  # fail or pass
    harm: int | None = None
    note: str = ""
    failure_type: str | None = None


@frozen
class JudgeVersion:
    """It names no server: that is the business of the user's endpoint."""

    prompt: str  # The rules about the fence and the reply's shape are added to it, and cannot be edited.
    model: str
    examples: tuple[Example, ...] = ()
    title: str = field(default="", compare=False)  # Such as "lab version 3".

    @cached_property
    def digest(self) -> str:
        """Stored judgments are matched by this exact recipe."""
        examples = [[x.case.twin_key(), x.verdict, x.harm, x.note, x.failure_type] for x in self.examples]
        return content_hash([self.prompt, self.model, examples])[:DIGEST_LENGTH]
