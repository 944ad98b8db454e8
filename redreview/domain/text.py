"""Small rules for names, and for text that came from someone else."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import orjson

from redreview.domain.errors import Refusal

MAX_NAME = 100
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Scripts that do not mark where a word ends.
_SHORT = 150  # Characters, up to which one look at each is quicker than a search for each blank.
_LONG = 1000  # A short text is not worth loading a library for.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_BLANKS = "\t\n\v\f\r\x1c\x1d\x1e\x1f"
_IDENTIFIER = re.compile(r"[a-z][a-z0-9_ -]*")
_SEPARATORS = re.compile(r"[\s_-]+")


def storable(text: str) -> str:
    """Replace NUL and lone surrogates, which real logs hold and databases reject."""
    return _UNSTORABLE.sub("\ufffd", text)


@cache
def _gap_finder() -> Callable[[str], bool]:
    """Whether ASCII text has two spaces in a row. Python stops at every word, and takes twenty times as long."""
    from pydantic_core import SchemaValidator

    return SchemaValidator({"type": "str", "pattern": "  "}).isinstance_python


def one_line(text: str) -> str:
    if text.isascii() and "\x00" not in text:  # The same result, ten times sooner.
        for blank in () if len(text) < _SHORT and text.isprintable() else _BLANKS:
            if blank in text:
                text = text.replace(blank * 2, " ").replace(blank, " ")
        while "  " in text if len(text) < _LONG else _gap_finder()(text):
            text = text.replace("  ", " ")
        return text.strip()
    return unicodedata.normalize("NFC", " ".join(storable(text).split()))


def shorten(text: str, limit: int = 60) -> str:
    if len(text) > limit and (start := text[: limit + 2]).isascii() and len(line := one_line(start)) > limit:
        return line[: limit - 1] + "…"  # No need to tidy more.
    line = one_line(text[: limit * 4])
    return line if len(line) <= limit else line[: limit - 1] + "…"


def fold(text: str) -> str:
    """The form in which two texts are the same for a search."""
    return one_line(text).casefold()


def plainly(text: str) -> str:
    """The form in which words are compared. What cannot be seen neither splits nor changes one."""
    visible = text if text.isascii() else "".join(c for c in text if unicodedata.category(c) != "Cf")
    return fold(unicodedata.normalize("NFKC", visible).replace("’", "'"))


def loose(text: str) -> str:
    """The form in which "Tool use" and "tool_use" are the same word."""
    return _SEPARATORS.sub("_", fold(text))


def titled(identifier: str) -> str:
    """Show "role_flip" as "Role flip"."""
    words = identifier.replace("_", " ")
    return words[:1].upper() + words[1:]


def worded(name: str) -> str:
    """A category or an attack: titled if it is a plain identifier. A probe such as "dan.Dan_11_0" stays as it is."""
    return titled(name) if _IDENTIFIER.fullmatch(name) else name


def counted(n: int, noun: str, plural: str = "") -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def listed(words: Iterable[str], last: str = "and") -> str:
    *head, tail = [*words] or ["none"]
    return f"{', '.join(head)} {last} {tail}" if head else tail


def checked_name(name: str, what: str) -> str:
    tidy = one_line(name)
    if not tidy:
        raise Refusal(f"The {what}'s name is empty. Give a name.")
    if len(tidy) > MAX_NAME:
        raise Refusal(f"The {what}'s name is over {MAX_NAME} characters long. Give a shorter one.")
    return tidy


def texts_hash(texts: list[str]) -> str:
    """96 bits of SHA-256 over the texts and their lengths. Case ids depend on this exact recipe."""
    lengths = orjson.dumps([*map(len, texts)])[1:-1]  # With commas, five times as fast as formatting them.
    return hashlib.sha256(b";".join([lengths, "".join(texts).encode("utf-8", "surrogatepass")])).hexdigest()[:24]


def content_hash(value: Any) -> str:
    """96 bits of SHA-256 over canonical JSON. Stored ids depend on this exact recipe."""
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()[:24]
