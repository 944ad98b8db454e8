"""Which of a project's cases are chosen."""

from collections.abc import Iterable


class PkSet:
    """A byte for each pk. A set of a million takes 60 MB, and stops every thread while it is made."""

    def __init__(self, pks: Iterable[int]) -> None:
        self._has = has = bytearray()
        for pk in pks:
            if pk >= len(has):
                has.extend(bytes(pk + 1))
            has[pk] = True

    def __contains__(self, pk: object) -> bool:
        return isinstance(pk, int) and pk < len(self._has) and bool(self._has[pk])
