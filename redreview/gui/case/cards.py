"""Cards: what a column shows, as runs of literal text with named styles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from redreview.domain.frozen import frozen

Part = tuple[int, str]  # A turn, and the name of one of its texts.
Range = tuple[int, int]

MORE = "more"
TEXT_LIMIT = 20_000  # Laying out more at once would stall the window; a link shows the rest.
SIGNS = {"fail": "▲", "pass": "●", "invalid": "■", "unsure": "◆", "error": "×"}


@dataclass(frozen=True, slots=True)
class Run:
    text: str
    style: str = ""  # Words that `CardView` knows, such as "bold muted".
    part: Part | None = None  # Where in the conversation the text is from,
    offset: int = 0  # counted in code points.
    link: str = ""


@frozen
class Card:
    title: Sequence[Run]
    paragraphs: Sequence[Sequence[Run]] = ()
    badge: Run | None = None
    edge: str = "line"


def more(words: str) -> Run:
    return Run(words, "accent bold", link=MORE)


def badge(verdict: str, words: str = "") -> Run:
    return Run(f"{SIGNS[verdict]} {words or verdict.capitalize()}", f"bold {verdict}")


def passage(
    text: str,
    limit: int,
    style: str = "",
    *,
    part: Part | None = None,
    quotes: re.Pattern[str] | None = None,
    evidence: Sequence[Range] = (),
) -> list[Run]:
    """The text up to `limit`, with its quoted phrases and evidence styled."""
    shown = text[:limit]
    marks = [(*match.span(), " quoted") for match in quotes.finditer(shown)] if quotes else []
    marks += [(start, min(end, len(shown)), " evidence") for start, end in evidence if 0 <= start < len(shown)]
    cuts = sorted({0, len(shown), *(at for mark in marks for at in mark[:2])})
    position, styles = {at: index for index, at in enumerate(cuts)}, [style] * len(cuts)
    for start, end, name in marks:
        for index in range(position[start], position[end]):
            styles[index] += name
    runs = [Run(shown[start:end], styles[index], part, start) for index, (start, end) in enumerate(pairwise(cuts))]
    if len(text) > limit:
        runs.append(more(f" … show more ({len(text) - limit:,} characters left)"))
    return runs or [Run("(empty)", "muted")]
