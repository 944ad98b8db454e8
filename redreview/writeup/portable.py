"""A write-up that needs nothing of the figures behind it, and so can pass between processes."""

from array import array
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

from redreview.writeup.parts import Block, Cases, Cell, Excerpt, Table, Writeup

Opening = TypeVar("Opening", Cell, Excerpt)


def portable(writeup: Writeup) -> Writeup:
    """The cases behind each figure on show are worked out now. Figures with the same cases share them."""

    @cache
    def packed(pks: bytes) -> Cases:
        return partial(tuple, array("q", pks))

    def settled(part: Opening, on_show: bool = True) -> Opening:
        return replace(part, cases=packed(array("q", part.cases()).tobytes()) if part.cases and on_show else None)

    def block(each: Block) -> Block:
        if isinstance(each, Table):
            lines = enumerate(each.cells)
            return replace(each, cells=[[c and settled(c, row < each.shown) for c in line] for row, line in lines])
        return settled(each) if isinstance(each, Excerpt) else each

    return replace(writeup, sections=[replace(s, blocks=[*map(block, s.blocks)]) for s in writeup.sections])
