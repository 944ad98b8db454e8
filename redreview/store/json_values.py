"""Values as the JSON that is stored."""

import json
import re
from typing import Any

import orjson

_PLAIN = re.compile(r'\{"\w+":[^ ]|null$|"(?!.*\\u)')


def json_text(value: object) -> str:
    try:
        return orjson.dumps(value).decode()
    except TypeError:  # orjson is ten times faster, but cannot write a lone surrogate or a huge number.
        # NaN becomes null here as it does there. PostgreSQL would reject it.
        return json.dumps(json.loads(json.dumps(value), parse_constant=lambda _: None))


def json_value(text: str) -> Any:
    """orjson would round a huge number and refuse a lone surrogate, so it reads only what cannot hold either.

    That is what it wrote, which has no space after a colon, and a text with no such escape.
    """
    return orjson.loads(text) if _PLAIN.match(text) else json.loads(text)
