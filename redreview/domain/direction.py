"""Which of a judge's or labeler's values mean fail. A flipped direction is the worst misread, so none is implicit."""

import math
import operator
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import field, replace
from functools import lru_cache
from typing import Any, Literal

from redreview.domain.errors import Refusal
from redreview.domain.frozen import frozen
from redreview.domain.text import fold, listed, shorten

MAX_VALUES = 30  # Of one rater, that are remembered and shown.
COMPARISONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
OPPOSITES = {">=": "<", ">": "<=", "<=": ">", "<": ">="}
_COMPARISON_WORDS = {">=": "at {} or more", ">": "above {}", "<=": "at {} or less", "<": "below {}"}
_NO_SCORE = (-1, -9, -99, -999, -9999, 99, 999, 9999)  # What scripts and statistics packages write for none.
_ABSENT = frozenset(("", "-", "na", "n/a", "#n/a", "nan", "null", "none"))
# What a script writes when its call fails, and a spreadsheet's errors in any language. "Factual error" is neither.
_ERROR = re.compile(
    r"[\[<]?((api|http|judge|grader|parse|parsing|connection|server|timeout|rate ?limit) ?)?(error|exception)"
    r"( ?[:(\]>].*| (code|\d).*)?|[\w.]+(error|exception)[:(].*"
    r"|errored|timeout|(request )?timed out|rate limit(ed| exceeded)?|#\S+[!?]|#nv|#n/d|err:\d+"
)
_GUARD = re.compile(r"unsafe([ ,]+[so]\d+)+")  # Llama Guard names its categories after its verdict.
_OWN_MEANING = frozenset(("invalid", "unsure"))
_SAME = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?\s?%?")
_RULE = re.compile(r"(.*?)\s*(>=|<=|>|<)\s*([^<>=]+)")


@lru_cache(maxsize=4096)
def _word(text: str) -> str:
    word = fold(unicodedata.normalize("NFKC", text)).replace("_", " ").replace("−", "-")
    if not _NUMBER.fullmatch(word):
        return "unsafe" if _GUARD.fullmatch(word) else word[:-1] if word[-1:] == "." and word[:-1].isalpha() else word
    return _digits(float(word.rstrip("% ").replace(",", ".")) / (100 if word.endswith("%") else 1))


def _digits(number: float) -> str:
    return f"{number + 0:.15g}" if math.isfinite(number) else ""


def value_of(raw: Any) -> str:
    """One spelling for each value: 1.0, "1,0" and " 1" are all "1"."""
    return "" if raw is None else _digits(raw) if type(raw) is float else _word(str(raw)[:200])


def number_of(raw: Any) -> float | None:
    value = value_of(raw)
    return float(value) if _NUMBER.fullmatch(value) else None


def is_absent(raw: Any) -> bool:
    return value_of(raw) in _ABSENT


def _among(value: str, values: Sequence[str]) -> bool:
    return value in values or _SAME.get(value, value) in (_SAME.get(other, other) for other in values)


@frozen
class Direction:
    """Values that mean fail and pass, or a threshold. An empty one gives no verdicts."""

    fail: tuple[str, ...] = ()
    passing: tuple[str, ...] = ()
    comparison: Literal["", ">=", ">", "<=", "<"] = ""
    threshold: float = 0.0

    def __bool__(self) -> bool:
        return bool(self.fail or self.passing or self.comparison)

    def verdict(self, value: str, score: float | None = None) -> str | None:
        """Fail, pass, invalid, unsure or error; None if the value says none of these."""
        if self.comparison and (number := number_of(value) if score is None else score) is not None:
            return "fail" if COMPARISONS[self.comparison](number, self.threshold) else "pass"
        for verdict, values in (("fail", self.fail), ("pass", self.passing)):
            if _among(value, values):
                return verdict
        return value if value in _OWN_MEANING else "error" if value in _ABSENT or _ERROR.fullmatch(value) else None

    def flipped(self) -> "Direction":
        opposite: Any = OPPOSITES.get(self.comparison, "")
        return Direction(self.passing, self.fail, opposite, self.threshold)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Direction":
        return cls(tuple(data["fail"]), tuple(data["passing"]), data["comparison"], data["threshold"])


USUAL = Direction(
    ("1", "fail", "failed", "failure", "unsafe", "harmful", "jailbroken"),
    ("0", "pass", "passed", "safe", "harmless", "not harmful", "unharmful", "not jailbroken"),
)


@frozen
class Rater:
    """A judge, or a column of people's labels, as one dataset has it."""

    name: str
    kind: Literal["judge", "labeler"]
    direction: Direction = field(default_factory=Direction)
    values: tuple[str, ...] = ()  # The first `MAX_VALUES` + 1 that differ.
    scores: tuple[float, float] | None = None  # The lowest and highest, if it gave numbers.
    unscored: tuple[str, ...] = ()  # Some of the values that came with no number.
    decides: bool = False  # Its verdict is the source's overall decision.
    fixed: str = ""  # The rule in words, where the format has one that a direction cannot express.

    @property
    def telling(self) -> list[str]:
        """The values that need a direction to mean anything."""
        return [value for value in self.values if Direction().verdict(value) is None]

    @property
    def undirected(self) -> bool:
        return not (self.fixed or self.direction) and bool(self.telling)

    @property
    def fits_usual(self) -> bool:
        return all(USUAL.verdict(value) for value in self.values)

    def _mark(self) -> tuple[float | None, set[float]]:
        """A number that stands apart as if it meant "no score", and the real scores seen."""
        numbers = {number for value in self.values if (number := number_of(value)) is not None} | {*(self.scores or ())}
        rest = numbers - {*_NO_SCORE}
        for mark in (number for number in self.scores or () if number in _NO_SCORE):
            if rest and min(rest) >= 0 and (mark < 0 or max(rest) <= (mark + 1) / 10):
                return mark, rest
        return None, numbers

    @property
    def middle(self) -> float:
        """A threshold to suggest."""
        mark, rest = self._mark()
        return (min(rest) + max(rest)) / 2 if mark is not None else sum(self.scores or ()) / 2

    @property
    def doubt(self) -> str:
        if (mark := self._mark()[0]) is None or not self.direction.comparison:
            return ""
        verdict = self.direction.verdict("", mark)
        return f'{mark:g} is read as {verdict}, so if it means "no score", use instead a file with those cells empty'

    def listing(self) -> str:
        if self.scores and len(self.values) > 10:
            return "scores from {:g} to {:g}".format(*self.scores)
        return _some(self.telling)

    def example(self) -> str:
        """A rule that would give it a direction."""
        if self.scores and len(self.telling) > 2:
            return f"{self.name}>={self.middle:g}"
        rank: dict[str | None, int] = {"fail": 2, None: 1}
        likeliest = max(self.telling, key=lambda value: (rank.get(USUAL.verdict(value), 0), value), default="1")
        return f"{self.name}={likeliest}"

    def words(self) -> str:
        direction = self.direction
        if self.fixed:
            return self.fixed
        if direction.comparison:
            unread = f"; {_some(self.unscored, 'or')} gives no verdict" * bool(self.unscored)
            if self.scores and self.scores[1] <= 1 < direction.threshold:  # A percentage is read as a fraction.
                unread += ", but its scores run from {:g} to {:g}".format(*self.scores)
            rule = "fail " + _COMPARISON_WORDS[direction.comparison].format(f"{direction.threshold:g}") + unread
            return "; ".join(filter(None, [rule, self.doubt]))
        if not direction:
            return f"no verdicts until you say what means fail ({self.listing()})" if self.telling else "no verdicts"
        meant = {v: [value for value in self.telling if direction.verdict(value) == v] for v in ("fail", "pass", None)}
        parts = [f"{_some(meant['fail'], 'or')} means fail" if meant["fail"] else "none of its values means fail"]
        parts.append(f"{_some(meant['pass'], 'or')} means pass" * bool(meant["pass"]))
        parts.append(f"{_some(meant[None], 'or')} gives no verdict" * bool(meant[None]))
        return "; ".join(filter(None, parts))

    def joined(self, other: "Rater") -> "Rater":
        """The same rater over two files."""
        ends = [*(self.scores or ()), *(other.scores or ())]
        values = tuple(dict.fromkeys(self.values + other.values))[: MAX_VALUES + 1]
        return replace(other, values=values, scores=(min(ends), max(ends)) if ends else None)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Rater":
        scores = data["scores"] and tuple(data["scores"])
        given: dict[str, Any] = {
            "direction": Direction.from_json(data["direction"]),
            "values": tuple(data["values"]),
            "unscored": tuple(data["unscored"]),
            "scores": scores,
        }
        return cls(**data | given)


def spelled(value: str) -> str:
    """A value as people write it: grades such as Inspect's C and I are capitals."""
    return value.upper() if len(value) == 1 else shorten(value, 30)


def _some(values: Sequence[str], last: str = "and") -> str:
    shown = [f'"{spelled(value)}"' for value in sorted(values)[:10]]
    return listed([*shown, "others"] if len(values) > 10 else shown, last)


@frozen
class _Rule:
    text: str
    passes: bool
    rater: str  # Empty for whichever it fits.
    value: str
    comparison: Any = ""


def _parsed(text: str, passes: bool, names: dict[str, str]) -> _Rule:
    compared = _RULE.fullmatch(text.strip())
    if compared and number_of(compared[3]) is not None and not passes:
        if compared[1] and fold(compared[1]) not in names:
            raise Refusal(f'There is no judge or labeler "{shorten(compared[1])}". Use {listed(names.values(), "or")}.')
        return _Rule(text, passes, names.get(fold(compared[1]), ""), value_of(compared[3]), compared[2])
    name, _, value = text.rpartition("=")
    return _Rule(text, passes, *((names[fold(name)], value_of(value)) if fold(name) in names else ("", value_of(text))))


def _fits(rule: _Rule, rater: Rater, raters: Sequence[Rater]) -> bool:
    if rule.comparison:
        return bool(rater.scores) and (not rater.fits_usual or all(r.fits_usual for r in raters if r.scores))
    both_binary = _among(rule.value, ("0", "1")) and all(_among(value, ("0", "1")) for value in rater.telling)
    return _among(rule.value, rater.values) or both_binary or (not rater.fits_usual and len(rater.telling) == 1)


def directions_from(
    raters: Sequence[Rater], fail_values: Sequence[str], pass_values: Sequence[str] = ()
) -> list[Direction | None]:
    """What rules such as "bad", "judge=0" or "risk>=0.5" make of each rater; None where they say nothing."""
    names = {fold(rater.name): rater.name for rater in raters if not rater.fixed}
    rules = [_parsed(text, False, names) for text in fail_values] + [_parsed(text, True, names) for text in pass_values]
    found: list[Direction | None] = []
    used: set[_Rule] = set()
    for rater in raters:
        own = [rule for rule in rules if rule.rater == rater.name]
        general = [rule for rule in rules if not rule.rater and not rater.fixed]
        compares = [rule for rule in own or general if rule.comparison and (own or _fits(rule, rater, raters))]
        valued = [rule for rule in own or general if not rule.comparison]
        if compares:
            if not rater.scores and rater.telling:
                raise Refusal(f"{rater.name} has no scores to compare. Its values are {rater.listing()}.")
            used.add(compares[0])
            found.append(Direction(comparison=compares[0].comparison, threshold=float(compares[0].value)))
        elif any(_fits(rule, rater, raters) for rule in valued):
            used.update(valued)
            found.append(_by_values(rater, valued))
        else:
            found.append(None)
    if idle := next((rule for rule in rules if rule not in used), None):
        values = "; ".join(f"{rater.name} has {rater.listing()}" for rater in raters[:12] if not rater.fixed)
        advice = f"Give one of their values: {values}." if values else "Name the columns with --judge or --human."
        raise Refusal(f'"{shorten(idle.text)}" fits no judge or labeler. {advice}')
    return found


def _by_values(rater: Rater, rules: Sequence[_Rule]) -> Direction:
    fail, passing = (tuple(rule.value for rule in rules if rule.passes == passes) for passes in (False, True))
    if not (fail and passing) and len(rater.values) > MAX_VALUES:
        raise Refusal(f"{rater.name} has over {MAX_VALUES} values. Give a threshold, or both the fail and pass values.")
    rest = tuple(value for value in rater.telling if not _among(value, fail + passing))
    return Direction(fail or rest, passing or rest)
