"""Dataclasses for what an import makes millions of, and for what the window defines as it starts."""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


def _shown(value: Any) -> str:
    shown = (f"{each.name}={getattr(value, each.name)!r}" for each in fields(value) if each.repr)
    return f"{type(value).__qualname__}({', '.join(shown)})"


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[T]) -> type[T]:
    """Frozen to the type checker alone: checking at run time makes each instance four times as slow to build.

    Python also compiles each generated method, and describes a class that lacks a docstring, whenever it starts.
    """
    cls.__doc__ = cls.__doc__ or cls.__name__
    if "__repr__" not in vars(cls):
        cls.__repr__ = _shown  # type: ignore[method-assign]
    return dataclass(unsafe_hash=True, repr=False)(cls)
