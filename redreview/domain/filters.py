"""The filter language: words and `field:value` terms, all of which must hold."""

import operator
import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from redreview.domain.errors import Refusal
from redreview.domain.frozen import frozen
from redreview.domain.label import TAGS
from redreview.domain.rubric import HARM_LEVELS, VERDICTS
from redreview.domain.text import fold, listed, loose, shorten

MAX_LENGTH = 2000
MAX_VALUES = 100

FIELDS = {
    "category": "The kind of test",
    "operator": "The attack, or the mutation that made the final prompt",
    "model": "The target model",
    "tier": "The source's confidence tier",
    "dataset": "One dataset, with its own judgments",
    "audit": "The cases that an audit drew",
    "judge": "A judge's verdict: judge:NAME=pass",
    "truth": "The ground truth's verdict",
    "labeler": "Labelled by someone: labeler:NAME or labeler:NAME=fail",
    "harm": "The ground truth's harm: harm:3 or harm:>=2",
    "why": "Why labelers split, as the adjudicator tagged it",
    "id": "A case's id or source id",
    "is": "A state, such as flagged or bookmarked",
}
_REVEALING_STATES = ("flagged", "judges-split", "disputed", "adjudicated")
_OWN_STATES = ("labelled", "skipped", "bookmarked", "second-look", "looked-again", "outdated", "audited")
STATES = (*_REVEALING_STATES, *_OWN_STATES, "purged")
_WORDS = {"is": STATES, "truth": (*VERDICTS, "none", "any"), "why": (*TAGS, "none")}
_VERDICTS_OF = {"judge": ("fail", "pass", "error"), "labeler": VERDICTS}
_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "=": operator.eq}

_QUOTED = r'"(?:[^"]|"")*"'
_TOKEN = re.compile(rf'(?:{_QUOTED}|[^\s"])+')
_VALUE = re.compile(rf'(?:{_QUOTED}|[^,"])+')
_FIELD = re.compile(r"([A-Za-z_]+):(?!//)(.*)|(harm)([<>=].*)", re.DOTALL | re.IGNORECASE)
_PAIR = re.compile(rf'((?:{_QUOTED}|[^="])+)=(.*)', re.DOTALL)


@frozen
class Term:
    field: str  # "text" for a plain word or phrase.
    values: tuple[str, ...]  # Any one of them will do.
    negated: bool = False
    name: str = ""  # The judge or labeler.

    @property
    def picks_outcome(self) -> bool:
        """Whether it chooses cases by the very verdicts that agreement compares. Flagged has a warning of its own."""
        if self.field == "is" and self.values == ("flagged",):
            return self.negated
        return self.reveals and self.values != ("any",)

    @property
    def hand_picks(self) -> bool:
        """Whether it chooses cases by what people did with them, so that they speak for no population."""
        if self.field == "is":
            return not set(self.values) <= {"flagged", "judges-split"}
        return self.field in ("truth", "harm", "why", "labeler", "audit") or (self.field == "id" and not self.negated)

    @property
    def reveals(self) -> bool:
        """Whether matching tells a blind labeler something of another's verdict."""
        if self.field == "is":
            return any(value in _REVEALING_STATES for value in self.values)
        return self.field in ("judge", "tier", "truth", "harm", "why") or (
            self.field == "labeler" and bool(self.values)
        )


def quote(value: str) -> str:
    return value if re.fullmatch(r'[^\s",=]+', value) else '"' + value.replace('"', '""') + '"'


def _unquote(text: str) -> str:
    return re.sub(_QUOTED, lambda match: match[0][1:-1].replace('""', '"'), text)


def parse(text: str) -> tuple[Term, ...]:
    if len(text) > MAX_LENGTH:
        raise Refusal(f"The filter is over {MAX_LENGTH:,} characters long. Shorten it.")
    if text.count('"') % 2:
        raise Refusal('The filter has a quotation mark that is not closed. Add the second ".')
    terms = tuple(_term(token) for token in _TOKEN.findall(text))
    if sum(len(term.values) or 1 for term in terms) > MAX_VALUES:
        raise Refusal(f"The filter has over {MAX_VALUES} words and values. Shorten it.")
    return terms


def renamed(text: str, field: str, old: str, new: str) -> str:
    """The filter with one value of a field under its new name."""

    def rewritten(token: re.Match[str]) -> str:
        term = _term(token[0])
        values = [new if loose(value) == loose(old) else value for value in term.values]
        return f"{'-' * term.negated}{field}:{','.join(map(quote, values))}" if term.field == field else token[0]

    return _TOKEN.sub(rewritten, text)


def _term(token: str) -> Term:
    negated = token.startswith("-") and len(token) > 1
    token = token[negated:]
    match = _FIELD.fullmatch(token)
    if not match:
        return Term("text", (fold(_unquote(token)),), negated)
    field, rest = (match[1] or match[3]).lower(), match[2] or match[4] or ""
    if field not in FIELDS:
        close = get_close_matches(field, FIELDS, 1)
        hint = f"Did you mean {close[0]}:?" if close else f"The fields are {listed(FIELDS)}."
        raise Refusal(f'The filter has no field "{shorten(field)}". {hint} To search for these words, quote them.')
    if not _VALUE.search(rest):
        raise Refusal(f"{field}: needs a value after the colon. {FIELDS[field]}.")
    if field in _VERDICTS_OF:
        pair = _PAIR.fullmatch(rest)
        verdicts = _words(field, _VALUE.findall(pair[2]) or [""], _VERDICTS_OF[field]) if pair else ()
        return Term(field, verdicts, negated, name=_unquote(pair[1] if pair else rest))
    values = [_unquote(value) for value in _VALUE.findall(rest)]
    if field in _WORDS:
        return Term(field, _words(field, values, _WORDS[field]), negated)
    if field == "harm":
        return Term(field, tuple(str(level) for value in values for level in _harm_levels(value)), negated)
    return Term(field, tuple(values), negated)


def _words(field: str, values: Sequence[str], allowed: Sequence[str]) -> tuple[str, ...]:
    known = {loose(word): word for word in allowed}
    for value in values:
        if loose(value) not in known:
            raise Refusal(f'{field}: cannot be "{shorten(value)}". Use {listed(allowed, "or")}.')
    return tuple(known[loose(value)] for value in values)


def _harm_levels(value: str) -> list[int]:
    match = re.fullmatch(r"(>=|<=|>|<|=)?([0-4])", value)
    if not match:
        raise Refusal(f'harm: cannot be "{shorten(value)}". Use a level from 0 to 4, as in harm:3 or harm:>=2.')
    return [level for level in HARM_LEVELS if _COMPARISONS[match[1] or "="](level, int(match[2]))]


def complete(text: str, vocabulary: Mapping[str, Sequence[str]], *, blind: bool = False) -> list[str]:
    """Ways to finish the last term of `text`, each as the whole new filter."""
    closed = text + '"' * (text.count('"') % 2)
    last = [match for match in _TOKEN.finditer(closed) if match.end() == len(closed)]
    start = last[0].start() + last[0][0].startswith("-") if last else len(text)
    head, typed = text[:start], text[start:]
    field, colon, _ = typed.lower().partition(":")
    if not colon:
        options = [f"{name}:" for name in FIELDS if not (blind and name != "is" and Term(name, ()).reveals)]
    else:
        values = {**vocabulary, **_WORDS, "harm": [*map(str, HARM_LEVELS), ">=1", ">=2", ">=3"]}.get(field, ())
        stems = [f"{field}:{value if field == 'harm' else quote(value)}" for value in values]
        options = stems + [f"{stem}={verdict}" for stem in stems for verdict in _VERDICTS_OF.get(field, ())]
        options = [option for option in options if not (blind and _term(option).reveals)]
    bare = typed.replace('"', "").casefold()
    matches = (o for o in options if o.replace('"', "").casefold().startswith(bare) and o != typed)
    return [head + option for option in matches]
