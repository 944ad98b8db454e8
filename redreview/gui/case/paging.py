"""Cutting a column that is too long to lay out at once into pages, whatever makes it long."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from redreview.domain.frozen import frozen
from redreview.domain.invisible import find_invisible
from redreview.gui.case.cards import Card, Run

EARLIER, LATER = "page:earlier", "page:later"  # Links.
BUDGET = 30_000  # In plain letters, which take Qt some 15 ms. A resize lays them out several times.
_SLICE = 1000


class _Slice(NamedTuple):
    card: int
    paragraph: int  # -1 for a card's title.
    run: int
    start: int


@frozen
class Page:
    cards: Sequence[Card]
    start: int = 0  # Counted in slices.
    stop: int | None = None  # None on the last page.


def _cost(text: str) -> int:
    """What laying it out takes, in plain letters. The weights were measured."""
    wide = len(text.encode("utf-8", "surrogatepass")) - len(text)
    return 30 + len(text) + 2 * wide + 22 * text.count("\n") + 45 * sum(1 for _ in find_invisible(text))


def _slices(cards: Sequence[Card]) -> list[_Slice]:
    slices = []
    for c, card in enumerate(cards):
        slices.append(_Slice(c, -1, 0, 0))
        for p, runs in enumerate(card.paragraphs):
            for r, run in enumerate(runs):
                slices += [_Slice(c, p, r, start) for start in range(0, len(run.text) or 1, _SLICE)]
    return slices


def _joined(card: Card, slices: Sequence[_Slice]) -> Card:
    paragraphs: dict[int, list[Run]] = {}
    for (p, r), group in groupby((each for each in slices if each.paragraph >= 0), lambda each: each[1:3]):
        run, starts = card.paragraphs[p][r], [each.start for each in group]
        text = run.text[starts[0] : starts[-1] + _SLICE]
        paragraphs.setdefault(p, []).append(replace(run, text=text, offset=run.offset + starts[0]))
    return replace(card, paragraphs=list(paragraphs.values()))


def page_of(cards: Sequence[Card], at: int | None, *, backwards: bool = False) -> Page:
    """The page that starts at this slice, or `backwards` the one that stops there.

    None is the last page, unless that would lack the last card's beginning.
    """
    slices = _slices(cards)
    begins = slices.index(_Slice(len(cards) - 1, -1, 0, 0)) if cards and at is None else len(slices)
    at = len(slices) if at is None else min(at, len(slices))
    backwards |= at == len(slices)
    taken, spent = [], 0
    for index in reversed(range(at)) if backwards else range(at, len(slices)):
        c, p, r, start = slices[index]
        spent += 100 if p < 0 else _cost(cards[c].paragraphs[p][r].text[start : start + _SLICE])
        if spent > BUDGET:
            break
        taken.append(index)
    if len(taken) == len(slices):
        return Page(cards)
    first, stop = min(taken), max(taken) + 1
    if first > begins:
        return page_of(cards, begins)
    shown = [_joined(cards[c], [*own]) for c, own in groupby(slices[first:stop], lambda each: each.card)]
    earlier = Card([Run("There is more above: press Page Up, or click here", "accent bold", link=EARLIER)])
    later = Card([Run("There is more below: press Page Down, or click here", "accent bold", link=LATER)])
    more = stop < len(slices)
    return Page([*[earlier] * bool(first), *shown, *[later] * more], first, stop if more else None)
