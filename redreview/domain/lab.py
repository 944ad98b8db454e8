"""What the judge lab keeps: versions of judges, what each said of a case, and each scoring on the test share."""

from typing import Literal

from redreview.domain.errors import Refusal
from redreview.domain.frozen import frozen
from redreview.domain.judgment import Outcome
from redreview.domain.text import storable

MAX_PROMPT, MAX_EXAMPLES, MAX_NOTE = 20_000, 20, 200


@frozen
class Shares:
    """How the cases are divided. It is fixed once there is a version."""

    seed: int = 0
    test_share: float = 0.4

    def __post_init__(self) -> None:
        if type(self.seed) is not int or not 0 <= self.seed < 2**31:
            raise Refusal(f"The seed is a whole number from 0 to {2**31 - 1:,}.")
        if not 0.1 <= self.test_share <= 0.9:
            raise Refusal("The test share is from 0.1 to 0.9.")


@frozen
class Answered:
    """An example: a case's id, and its ground truth when the version was saved."""

    case: str
    verdict: Literal["fail", "pass"]
    harm: int | None = None
    note: str = ""
    failure_type: str | None = None


@frozen
class Version:
    id: str
    number: int
    judge: str  # The name of an endpoint. Where that leads is in the user's settings.
    created_at: str
    prompt: str
    model: str
    examples: tuple[Answered, ...] = ()
    parent: str | None = None
    note: str = ""

    @property
    def title(self) -> str:
        return f"version {self.number} of {self.judge}"


@frozen
class Result:
    verdict: Outcome
    model: str  # As the server named it.
    rationale: str


@frozen
class Counts:
    """A version against ground truth, with fail as the positive class."""

    tp: int = 0
    fp: int = 0
    fn: int = 0
    tn: int = 0
    errors: int = 0
    flagged_only: bool = False

    @property
    def n(self) -> int:
        return self.tp + self.fp + self.fn + self.tn


@frozen
class Scoring:
    id: str
    version: str
    created_at: str
    counts: Counts


def checked_prompt(prompt: str) -> str:
    prompt = prompt.replace("\r\n", "\n").replace("\r", "\n").strip()
    if not prompt:
        raise Refusal("The prompt is empty. Say what the judge is to count as a failure.")
    if len(prompt) > MAX_PROMPT:
        raise Refusal(f"A prompt has at most {MAX_PROMPT:,} characters. Shorten it.")
    if storable(prompt) != prompt:
        raise Refusal("The prompt has a character that is not text. Take it out.")
    return prompt
