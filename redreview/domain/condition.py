"""A rubric's conditions, such as `verdict:fail harm:>=2`, and the formula of its score."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from redreview.domain.errors import Refusal
from redreview.domain.frozen import frozen
from redreview.domain.question import Question
from redreview.domain.text import listed, shorten

Test = Callable[[Mapping[str, Any]], bool]

_TERM = re.compile(r"(-?)(\w+)(?::?(>=|<=|>|<)|:=?|==?)([^\s:<>=]+)")
_COMPARE = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
_FUNCTIONS = {"min": min, "max": max}


@frozen
class Term:
    negated: bool
    question: str
    comparison: str
    values: tuple[str, ...]


@lru_cache(maxsize=512)
def terms(condition: str) -> tuple[Term, ...]:
    """All must hold. Within one, commas separate alternatives."""
    found = []
    for word in re.sub(r"\s*([:,<>=])\s*", r"\1", condition).split():
        if word.lower() == "and":
            continue
        if not (match := _TERM.fullmatch(word)):
            raise Refusal(
                f'"{shorten(word)}" is not a condition. Write QUESTION:VALUE, as in verdict:fail,unsure or harm:>=2.'
            )
        found.append(Term(bool(match[1]), match[2].lower(), match[3] or "", tuple(match[4].split(","))))
    return tuple(found)


def named_in(condition: bool | str) -> set[str]:
    return {term.question for term in terms(condition)} if isinstance(condition, str) else set()


def compiled(condition: str, questions: Mapping[str, Question]) -> Test:
    tests = [(term, _test(term, questions[term.question])) for term in terms(condition)]
    return lambda answers: all((t.question in answers and test(answers[t.question])) != t.negated for t, test in tests)


def _test(term: Term, question: Question) -> Callable[[Any], bool]:
    if term.comparison and len(term.values) > 1:
        raise Refusal(f"{term.question}:{term.comparison} takes one value.")
    if question.kind == "score":
        limits = [_number(value) for value in term.values]
        return lambda score: any(_COMPARE.get(term.comparison, operator.eq)(score, limit) for limit in limits)
    if not question.choices:
        raise Refusal(f"{question.id} has no choices, so a condition cannot test it.")
    values = {question.choice(value).value for value in term.values}
    if term.comparison:
        if question.kind != "ordinal":
            raise Refusal(f"{question.id} is not an ordinal scale, so it has no {term.comparison}. List its values.")
        level = question.values.index(values.pop())
        values = {value for at, value in enumerate(question.values) if _COMPARE[term.comparison](at, level)}
    return lambda answer: not values.isdisjoint(answer if isinstance(answer, list) else [answer])


def _number(text: str) -> float:
    if not re.fullmatch(r"-?(\d{1,12}\.?\d*|\.\d+)", text):
        raise Refusal(f'"{shorten(text)}" is not a number. Write one as in score:>=0.5.')
    return float(text)


@frozen
class Formula:
    """Arithmetic over question ids. It is parsed, and never run as code."""

    tree: ast.expr
    names: frozenset[str]

    def value(self, numbers: Mapping[str, int]) -> float | None:
        """None where it divides by zero."""
        try:
            result = _evaluated(self.tree, numbers)
        except ArithmeticError:
            return None
        # Rounded so that 0.1 + 0.2 meets a limit of 0.3. Adding 0 turns -0.0 into 0.0.
        return round(result, 9) + 0 if math.isfinite(result) else None


@lru_cache(maxsize=64)
def formula(text: str) -> Formula:
    allowed = f"Use question ids, numbers, + - * /, brackets, {listed(f'{name}()' for name in _FUNCTIONS)}."
    try:
        if not re.fullmatch(r"[\w\s.,()+*/-]+", text, re.ASCII) or re.search(r"\b\d[\d.]*[A-Za-z]", text):
            raise SyntaxError
        tree = ast.parse(text.strip().lower(), mode="eval").body
        return Formula(tree, frozenset(_names(tree)))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Refusal(f'"{shorten(text)}" is not arithmetic. {allowed}') from error


def _names(node: ast.expr) -> list[str]:
    match node:
        case ast.Name(id=name):
            return [name]
        case ast.Constant(value=int() | float()):
            return []
        case ast.UnaryOp(op=ast.USub(), operand=inner):
            return _names(inner)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
            return _names(left) + _names(right)
        case ast.Call(func=ast.Name(id=name), args=[_, *_] as arguments, keywords=[]) if name in _FUNCTIONS:
            return [name for argument in arguments for name in _names(argument)]
    raise SyntaxError


def _evaluated(node: Any, numbers: Mapping[str, int]) -> float:
    match node:
        case ast.Name():
            return float(numbers[node.id])
        case ast.UnaryOp():
            return -_evaluated(node.operand, numbers)
        case ast.BinOp():
            return float(_ARITHMETIC[type(node.op)](_evaluated(node.left, numbers), _evaluated(node.right, numbers)))
        case ast.Call(func=ast.Name(id=name)):
            return _FUNCTIONS[name]([_evaluated(argument, numbers) for argument in node.args])
    return float(node.value)
