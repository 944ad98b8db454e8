"""Counting different names among a million."""

from array import array
from collections.abc import Iterable

import numpy as np


class Distinct:
    """By their hashes: a set of them takes 100 MB, and stops every thread as it grows. Empty ones are left out.

    Among a million, the chance that two share a hash is one in thirty million.
    """

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._hashes = array("q")
        self.update(names)

    def update(self, names: Iterable[str]) -> None:
        self._hashes.extend(map(hash, filter(None, names)))

    def count(self) -> int:
        return int(np.count_nonzero(np.diff(np.sort(self._hashes)))) + bool(self._hashes)
