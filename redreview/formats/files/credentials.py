"""Keeping secrets out of the source records that a project stores."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

_SECRET = re.compile(
    r"(api|access|secret|private)keys?$|(api|access|auth|bearer|refresh|session|hf)token$"
    r"|^token$|secrets?$|password$|^authorization$|credentials?$|^cookie$"
)

_NUMBERS = frozenset({bool, int, float})
_SHORTEST = 16  # Characters of a name and a secret.
# Prose has these words too, but seldom as names. Looking for each is far quicker than the whole pattern.
_WORDS = ("key", "token", "secret", "password", "authorization", "credential", "cookie")
_HINTS = {word: re.compile(word + r"""s?\\*["'=:]""") for word in _WORDS}
_HINTS |= {"bearer": re.compile(r"bearer [\w.-]{16}"), "://": re.compile(r"://[^/\s]{1,400}@")}
_UNMARKED = [("bearer", _HINTS["bearer"])]  # Every other hint has a quotation mark, an equals sign or a colon.
# A name and its value within a text: quoted, as Python and broken JSON have them; in a query; as a header; as a login.
_EMBEDDED = re.compile(
    r"""(?P<lead>(?P<q>["'])(?P<key>[\w-]{1,60})(?P=q) ?[:,] ?b?(?P<v>["']))(?:(?!(?P=v)).){1,8000}"""
    r"|(?P<query>[?&](?P<parameter>[\w-]{1,60})=)[^&\s\"']+"
    r"|(?P<header>\b(?:authorization|api-key|auth-token|cookie): ?|\bbearer (?=[\w.-]{16}))[^\r\n\"']+"
    r"|(?P<login>://[^/\s:@]{1,200}:)[^/\s@]{1,200}(?=@)",
    re.IGNORECASE,
)


@lru_cache(maxsize=1024)
def _is_secret(key: str) -> bool:
    return bool(_SECRET.search(re.sub("[^a-z]", "", key.lower())))


def without_login(name: str) -> str:
    """A target that is named by its address, less the user, password and query, where keys are put."""
    return re.sub(r"(?<=://)(?:[^/\s]*@)?([^?\s]*)\S*", r"\1", name)


def _removed(found: re.Match[str]) -> str:
    name = found["key"] or found["parameter"]
    if name and not (_is_secret(name) or found["parameter"] == "key"):
        return found[0][0] + _EMBEDDED.sub(_removed, found[0][1:]) if found["key"] else found[0]
    return (found["lead"] or found["query"] or found["header"] or found["login"]) + "[removed]"


def _without_embedded(text: str) -> str:
    """A table's cell holds an object as text, and a log holds requests."""
    if len(text) < _SHORTEST:
        return text
    lower = text.lower()
    marked = '"' in text or "'" in text or "=" in text or ":" in text
    for word, hint in _HINTS.items() if marked else _UNMARKED:
        if word in lower and hint.search(lower):
            break
    else:
        return text
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            if (clean := without_credentials(whole := json.loads(text))) != whole:
                text = json.dumps(clean, ensure_ascii=False)
    return _EMBEDDED.sub(_removed, text)


def without_credentials(value: Any, evidence: tuple[str, ...] = ()) -> Any:
    """A copy less the secrets that a key names, within texts too. What `evidence` keys hold is case text, and stays."""
    if type(value) is str:
        return _without_embedded(value)
    if isinstance(value, list):
        return [without_credentials(item, evidence) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {}
    for key, item in value.items():
        if not _is_secret(key):
            if type(item) not in _NUMBERS and key not in evidence:
                item = _without_embedded(item) if type(item) is str else without_credentials(item, evidence)
            kept[key] = item
    return kept
