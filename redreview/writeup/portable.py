"""Write-ups on their way to another process, which has none of the figures behind them."""

import io
import pickle
from array import array
from dataclasses import replace
from functools import cache, partial
from typing import Any

from redreview.writeup.parts import Cases, Cell, Excerpt, Table


def _pack(pks: bytes) -> Cases:
    return partial(tuple, array("q", pks))


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._packed = cache(_pack)  # Figures with the same cases share them.

    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, Table):
            unseen = ([cell and replace(cell, cases=None) for cell in line] for line in part.cells[part.shown :])
            changed: dict[str, Any] = {"cells": [*part.cells[: part.shown], *unseen]}
        elif isinstance(part, Cell | Excerpt) and part.cases:
            changed = {"cases": self._packed(array("q", part.cases()).tobytes())}
        else:
            return NotImplemented
        return type(part), (*(vars(part) | changed).values(),)


def dumps(value: object) -> bytes:
    """As `pickle.dumps`. The cases behind each figure on show are worked out now, and not at a click."""
    _Pickler(out := io.BytesIO()).dump(value)
    return out.getvalue()
