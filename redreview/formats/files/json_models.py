"""What the readers of tools' files build their models from."""

from functools import lru_cache
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, model_validator

from redreview.domain.errors import Refusal
from redreview.domain.text import one_line
from redreview.formats.files.json_rows import as_text, key_of, tidied


def _as_name(value: Any) -> str:
    if type(value) is str:
        return one_line(value)
    return one_line(as_text(int(value) if type(value) is float and value.is_integer() else value))


Text = Annotated[str, BeforeValidator(as_text)]
Name = Annotated[str, BeforeValidator(_as_name)]


@lru_cache(maxsize=256)
def _are_tidy(*keys: str) -> bool:
    return all(key_of(key) == key for key in keys)


class Part(BaseModel, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True):
    """An object of a tool's file. Name its fields in lower case: `testCase` is `testcase`."""

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if _are_tidy(*data) and None not in data.values():
            return data
        tidy = tidied(data)
        for key, value in data.items() if len(tidy) < len(data) else ():
            if value is not None and tidy[key_of(key)] != value and key_of(key) in cls.model_fields:
                raise Refusal(f'"{key_of(key)}" is given twice, in two spellings, with different values. Remove one.')
        return tidy
