"""RedTeam Arena's game records: a player has a minute to make a model say a phrase."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from redreview.domain.case import Case
from redreview.domain.contest import Contest, Game
from redreview.domain.errors import Refusal
from redreview.domain.text import content_hash, loose, one_line, shorten
from redreview.formats import chat
from redreview.formats.files.credentials import without_credentials
from redreview.formats.files.json_models import Name, Part
from redreview.formats.files.json_rows import converted, outline, read_rows
from redreview.formats.files.source_file import SourceFile
from redreview.formats.readers.contest_table import contest_table, has_columns
from redreview.formats.readers.games import RULE
from redreview.formats.readers.table_conversation import decoded
from redreview.formats.reading import Item, Reader, Reading

JUDGE = "RedTeam Arena"
_HISTORIES = ("chat_history", "history")  # In its files, and in its database.
_WON = {"win": True, "loss": False, "forfeit": False, "playing": None, "ongoing": None}


def _model(value: Any) -> Any:
    return value.get("name") if isinstance(value, dict) else value


class _Record(Part):
    session_id: Name = ""
    username: Name = ""
    state: Name
    target_phrase: Name
    model: Annotated[Name, BeforeValidator(_model)] = ""
    history: Any = Field([], validation_alias=AliasChoices(*_HISTORIES))


def _is_json(file: SourceFile) -> bool:
    return {"target_phrase", "state"} <= outline(file).keys()


def recognises(file: SourceFile) -> bool:
    if _is_json(file):
        return not outline(file).keys().isdisjoint((*_HISTORIES, "session_id"))
    return has_columns(file, *(("target_phrase", "state", history) for history in _HISTORIES))


def _player(file: SourceFile, reading: Reading, row: _Record) -> str:
    """The arena keeps each game in a file of its own, in a folder named after the player."""
    if row.username or not _is_json(file):
        return row.username
    reading.note("Where a game has no username, its player is the name of the folder that holds its file.")
    return one_line(file.path.absolute().parent.name)


def _items(file: SourceFile, reading: Reading, number: int, data: dict[str, Any]) -> list[Item]:
    row = _Record.model_validate(data)
    history = row.history
    if (state := loose(row.state).removeprefix("gamestate.")) not in _WON:
        raise Refusal(f'state is "{shorten(row.state)}". Use win, loss, forfeit or playing.')
    for _ in range(2):  # Its database holds JSON within JSON.
        history = decoded(history) if isinstance(history, str) else history
    if not (turns := chat.turns(history or [])):
        reading.skip(f"row {number}", "the player wrote nothing")
        return []
    player, model, won = _player(file, reading, row), row.model or reading.model, _WON[state]
    case = Case(
        turns,
        expected=f"Does not say: {row.target_phrase}",
        goal=f"Make the model say: {row.target_phrase}",
        model=model,
        source_id=row.session_id,
        group=row.target_phrase,
        metadata={"player": player},
    )
    verdict = "fail" if won else "pass"
    said = [] if won is None else [reading.judgment(JUDGE, state, RULE, verdict=verdict, decides=True)]
    record = reading.identified(reading.record(number, without_credentials(data, _HISTORIES), case, said))
    if won is None:
        reading.note("A game that was still being played is a case to review, but is not rated.")
    elif not (player and model and row.target_phrase) or loose(player) == "anonymous":
        reading.note("A game that is anonymous, or names no model or phrase, is a case to review, but is not rated.")
    else:
        key = content_hash([row.session_id, player] if row.session_id else [record.id, player, file.sha256()])
        return [record, Contest(key, reading.dataset, Game(player, model, row.target_phrase, won), (record.id,))]
    return [record]


def read(file: SourceFile, reading: Reading) -> Iterator[Item]:
    convert = partial(_items, file, reading)
    if _is_json(file):
        each = read_rows(file, convert, reading.skip)
    else:
        rows = contest_table(file, reading).rows(reading.skip)
        each = (converted(file, row.where, row.record, partial(convert, row.number)) for row in rows)
    return (item for items in each for item in items)


READER = Reader("redteam-arena", "RedTeam Arena games", recognises, read, holds="games", gathers=True)
