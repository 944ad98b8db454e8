"""The condition that a column has one of many values, which are sent as one.

SQLAlchemy takes longer to name each value of an IN than the database takes to look it up.
"""

from typing import Any

from sqlalchemy import Boolean, ColumnElement, Dialect, TypeDecorator, bindparam
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import NullType

from redreview.store.json_values import json_text


class _Values(TypeDecorator[Any]):
    impl, cache_ok = NullType, True

    def process_bind_param(self, value: list[Any] | None, dialect: Dialect) -> Any:
        return json_text(value) if dialect.name == "sqlite" else value


class _Among(FunctionElement[bool]):
    type, inherit_cache = Boolean(), True


@compiles(_Among)
def _written(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(each, **options) for each in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({values}))"
    return f"{column} = ANY({values})"


def among(column: ColumnElement[Any], name: str) -> ColumnElement[bool]:
    """The statement takes a list of them as the parameter of this name."""
    return _Among(column, bindparam(name, type_=_Values())).as_comparison(1, 2)
