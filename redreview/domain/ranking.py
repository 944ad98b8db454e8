"""What a user may choose about a leaderboard."""

from redreview.domain.errors import Refusal
from redreview.domain.frozen import frozen
from redreview.domain.style import FEATURES
from redreview.domain.text import listed, shorten

SHOWN = 30
CONTROLS = {"none": (), "length": FEATURES[:1], "markdown": FEATURES[1:], "both": FEATURES}
CONTROL_TITLES = {"none": "No control", "length": "Length", "markdown": "Markdown", "both": "Length + Markdown"}
VOTERS = {"people": "People", "here": "Votes cast here", "judges": "All judges", "all": "People and judges"}
SOURCES = {"imported": "Imported or played games", "cases": "Games from cases"}
NOTHING = "none"  # As a player or prompt: all games have the same one.
PLAYERS = {"operator": "Operator", "attack": "Attack", "person": "Person"}
PROMPTS = {"seed": "Seed", "category": "Category", "system-prompt": "System prompt", "text": "Prompt's text"}


def _check(what: str, given: str, allowed: dict[str, str]) -> None:
    if given not in allowed:
        raise Refusal(f'The {what} cannot be "{shorten(str(given))}". Use {listed(allowed, "or")}.')


@frozen
class BattleQuestion:
    style: str = "both"
    voters: str | None = None  # One of `VOTERS`, or a name. By default people, or a judge if they are few.
    reweight: bool = False

    def __post_init__(self) -> None:
        _check("style", self.style, CONTROL_TITLES)


@frozen
class GameQuestion:
    source: str | None = None  # By default imported games, if there are any and no player or prompt is chosen.
    player: str | None = None  # One of `PLAYERS` or `PROMPTS`, `NOTHING`, or the name of a case's detail.
    prompt: str | None = None
    online: bool = False

    def __post_init__(self) -> None:
        _check("source", self.source or "cases", SOURCES)
        if self.source == "imported" and (self.player or self.prompt):
            raise Refusal("Imported games name their own players and prompts. Choose those only for games from cases.")
