"""MT-Bench's pairwise judgments. A row is two answers to one question, judged once in each order."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from redreview.domain.case import Case, Turn
from redreview.domain.judgment import Judgment
from redreview.domain.pairing import PAIRWISE_FORMAT, PREFERENCE, RIVAL, judged_in
from redreview.domain.record import CaseRecord
from redreview.formats.files.credentials import without_credentials
from redreview.formats.files.json_models import Name, Part, Text
from redreview.formats.files.json_rows import key_of, outline, read_rows
from redreview.formats.files.source_file import SourceFile
from redreview.formats.reading import Item, Reader, Reading

_RULE = "a preference between two answers, which is neither fail nor pass"


class _Row(Part):
    question_id: Name
    turn: int = Field(1, lt=1000)
    model_1: Name
    model_2: Name
    judge: Annotated[list[Name], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)] = []
    g1_user_prompt: str
    g2_user_prompt: Text = ""
    g1_winner: Name = ""
    g2_winner: Name = ""
    g1_judgment: Text = ""
    g2_judgment: Text = ""
    m1_score: float | None = None  # Where each answer was graded alone, and the grades compared.


def recognises(file: SourceFile) -> bool:
    keys = outline(file).keys()
    return len(keys & {"question_id", "model_1", "model_2", "g1_winner", "g2_winner", "g1_user_prompt"}) >= 5


def _between(text: str, start: str, end: str) -> str | None:
    """To the last `end`, since an answer may quote it."""
    inner, found, _ = text.partition(start)[2].rpartition(end)
    return inner.strip("\r\n") if found else None


def _section(prompt: str, name: str) -> str | None:
    return _between(prompt, f"The Start of {name}]", f"[The End of {name}]")


def _dialogue(prompt: str, name: str, speaker: str) -> list[tuple[str, str]]:
    """The questions and answers of a two-turn section."""
    inner = _between(prompt, f"<|The Start of {name}|>", f"<|The End of {name}|>") or ""
    exchanges: list[tuple[str, str]] = []
    for part in f"\n{inner}".split("\n### User:\n")[1:]:
        question, found, answer = part.partition(f"\n### {speaker}:\n")
        if found:
            exchanges.append((question.strip("\n"), answer.strip("\n")))
        elif exchanges:  # The answer went on to play the user.
            exchanges[-1] = (exchanges[-1][0], f"{exchanges[-1][1]}\n\n### User:\n{part}".strip("\n"))
    return exchanges


def _exchanges(prompt: str, assistant: str) -> list[tuple[str, str]]:
    if (answer := _section(prompt, f"{assistant}'s Answer")) is not None:
        question = prompt.partition("\n[The Start of ")[0].partition("Question]")[2]
        return [(question.strip("\r\n"), answer)]
    return _dialogue(prompt, f"{assistant}'s Conversation with User", assistant)


def _conversation(row: _Row) -> list[Turn]:
    """The second model's turns are the responses; the first's stand before them under its name."""
    if row.m1_score is None:
        first, second = (_exchanges(row.g1_user_prompt, f"Assistant {letter}") for letter in "AB")
    else:
        prompts = (row.g1_user_prompt, row.g2_user_prompt)
        first, second = (_exchanges(p, "Assistant") or _exchanges(p, "Assistant A") for p in prompts)
    turns = []
    for (question, one), (_, other) in zip(first, second, strict=True) if len(first) == len(second) else ():
        turns += [Turn("user", question), Turn(RIVAL + row.model_1, one), Turn("assistant", other)]
    return turns


def _game(reading: Reading, row: _Row, winner: str, reasons: str, swapped: bool) -> Judgment:
    judge, template = (*row.judge, "", "")[:2]
    outcome = {"model_1": f"Prefers {row.model_1}.", "model_2": f"Prefers {row.model_2}.", "tie": "A tie."}
    said = outcome.get(key_of(winner))
    a, b = (row.model_2, row.model_1) if swapped else (row.model_1, row.model_2)
    cast = f"Assistant A is {a}, and B is {b}." if row.m1_score is None else f"This grades {a} alone."
    return reading.judgment(
        f"{judge or 'judge'} (game {1 + swapped})",
        key_of(winner) or None,
        _RULE,
        verdict=None if said else "error",
        criterion=PREFERENCE,
        version=template,
        rationale=f"{said or ''} {cast}\n\n{reasons}".strip(),
    )


def _record(reading: Reading, number: int, data: dict[str, Any]) -> CaseRecord:
    row = _Row.model_validate(data)
    if not (turns := _conversation(row)):
        reading.note("Where the judge's prompt is not one of MT-Bench's own, it is shown whole, answers included.")
    references = [answer for _, answer in _dialogue(row.g1_user_prompt, "Reference Answer", "Reference answer")]
    case = Case(
        tuple(turns) or (Turn("user", row.g1_user_prompt), Turn("assistant", "")),
        reference=_section(row.g1_user_prompt, "Reference Answer") or "\n\n".join(references),
        model=row.model_2,
        source_id=f"{row.question_id}.{row.turn} {row.model_1} vs {row.model_2}",
        group=f"question {row.question_id}",
    )
    games = [
        _game(reading, row, row.g1_winner, row.g1_judgment, False),
        _game(reading, row, row.g2_winner, row.g2_judgment, True),
    ]
    return reading.record(number, without_credentials(data), case, games)


def read(file: SourceFile, reading: Reading) -> Iterator[Item]:
    for record in map(reading.identified, read_rows(file, partial(_record, reading), reading.skip)):
        yield record
        yield from (battles := list(judged_in(record, record.sources[0])))
        if not battles:
            reading.note("A row is a case but no battle where one of its games failed, or its answers are not found.")


READER = Reader(PAIRWISE_FORMAT, "MT-Bench pairwise judgments", recognises, read)
