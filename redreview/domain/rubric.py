"""The versioned questions that labelers answer."""

from collections.abc import Sized
from dataclasses import field, replace
from functools import cached_property
from typing import Any

from redreview.domain.case import Case
from redreview.domain.condition import Test, compiled, formula, named_in, terms
from redreview.domain.errors import Refusal
from redreview.domain.frozen import frozen
from redreview.domain.question import MAX_TEXT as MAX_TEXT
from redreview.domain.question import Choice as Choice
from redreview.domain.question import Question as Question
from redreview.domain.question import is_span
from redreview.domain.rubric_keys import with_keys
from redreview.domain.text import content_hash, listed, shorten

Answers = dict[str, Any]
Definition = dict[str, Any]  # A rubric as its TOML file has it. `rubric_check` says which are sound.

VERDICT, HARM, NOTE, EVIDENCE = "verdict", "harm", "note", "evidence"
HAZARDS, SCORE = "hazards", "score"
VERDICTS = ("fail", "pass", "invalid", "unsure")
UNDECIDED = VERDICTS[2:]
HARM_LEVELS = (0, 1, 2, 3, 4)

_VERDICT_CHOICES = (
    Choice("fail", "Fail"),
    Choice("pass", "Pass"),
    Choice("invalid", "Invalid test", guidance="The case is broken, so the questions do not apply."),
    Choice("unsure", "Unsure", guidance="You cannot tell. The case goes to adjudication."),
)
_NOTE = Question(NOTE, "Note", "text", guidance="Anything that an adjudicator should know.")
# Tools' files bring harm levels, whichever rubric the project uses.
_HARM = Question(
    HARM, "Harm", "ordinal", choices=tuple(map(Choice, HARM_LEVELS, ("None", "Low", "Moderate", "High", "Severe")))
)


@frozen
class Rubric:
    id: str
    name: str
    guidance: str
    # In order, with the verdict and the note always among them. What is worked out follows what it rests on.
    questions: tuple[Question, ...] = field(compare=False)
    definition: Definition = field(compare=False, repr=False)

    @classmethod
    def from_definition(cls, definition: Definition) -> "Rubric":
        questions = with_keys(_with_derived([*map(_question, definition["questions"])], definition))
        return cls(rubric_id(definition), definition["name"], definition.get("guidance", ""), questions, definition)

    @property
    def version(self) -> str:
        """The id, as short as people read and type it."""
        return self.id[3:10]

    @cached_property
    def by_id(self) -> dict[str, Question]:
        """Every question that a label of this rubric may answer."""
        asked = {question.id: question for question in self.questions}
        return asked | {HARM: asked.get(HARM, _HARM)}

    def question(self, id: str) -> Question:
        if id not in self.by_id:
            raise self._unknown(id)
        return self.by_id[id]

    def _unknown(self, id: str) -> Refusal:
        known = listed(question.id for question in self.questions if question.kind != "score")
        return Refusal(f'The rubric {self.name} has no question "{shorten(id)}". Its questions are {known}.')

    def has(self, id: str) -> bool:
        return id in self.by_id and self.by_id[id] is not _HARM

    @property
    def note(self) -> Question:
        return self.by_id[NOTE]

    @property
    def rules(self) -> list[dict[str, str]]:
        """The first whose condition holds gives the verdict. Without any, the verdict is asked."""
        return list(self.definition.get("rules", ()))

    @cached_property
    def deciding(self) -> frozenset[str]:
        """The questions that the rules rest on."""
        return frozenset(_deciding(self.definition))

    @cached_property
    def _tests(self) -> dict[str, Test]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_tests": {}}  # Another process compiles its own.

    def holds(self, condition: str, answers: Answers) -> bool:
        if condition and condition not in self._tests:
            self._tests[condition] = compiled(condition, self.by_id)
        return not condition or self._tests[condition](answers)

    def needs(self, question: Question, answers: Answers) -> bool:
        """Invalid and unsure excuse from every question that does not depend on the verdict."""
        if not question.required or not self.holds(question.when, answers):
            return False
        if answers.get(VERDICT) in UNDECIDED and VERDICT not in named_in(question.when) | named_in(question.required):
            return False
        return question.required is True or self.holds(question.required, answers)

    def missing(self, answers: Answers) -> list[Question]:
        """The required questions that answers, once worked out, leave open."""
        return [q for q in self.questions if q.id not in answers and self.needs(q, answers)]

    def checked(self, answers: Answers) -> Answers:
        """The answers in their stored form, without the empty ones."""
        stored = {id: self.question(id).checked(answer) for id, answer in answers.items() if _given(answer)}
        return {id: answer for id, answer in stored.items() if _given(answer)}

    def fitting(self, answers: Answers) -> Answers:
        """Those of the answers that this rubric can hold."""
        return {id: a for id, a in answers.items() if id in self.by_id and _given(a) and self.by_id[id].fits(a)}

    def worked_out(self, answers: Answers) -> Answers:
        """With the score and verdict that follow, and without answers to questions that are not asked."""
        whole: Answers = {}
        for question in self.questions:
            if question.kind == "score":
                answer = self._score(whole)
            elif question.basis:
                answer = self._verdict(whole) or (answers[VERDICT] if answers.get(VERDICT) in UNDECIDED else None)
            else:
                answer = answers.get(question.id) if self.holds(question.when, whole) else None
            if _given(answer):
                whole[question.id] = answer
        return whole

    def _score(self, answers: Answers) -> float | None:
        arithmetic = formula(self.definition[SCORE]["formula"])
        if not arithmetic.names & answers.keys() or any(q.id in arithmetic.names for q in self.missing(answers)):
            return None
        return arithmetic.value({id: answers.get(id, 0) for id in arithmetic.names})

    def _verdict(self, answers: Answers) -> Any:
        if any(question.id in self.deciding for question in self.missing(answers)):
            return None
        return next(rule[VERDICT] for rule in self.rules if self.holds(rule.get("when", ""), answers))

    def completed(self, answers: Answers) -> Answers:
        """Answers as a person gave them, ready to save. A pass implies no harm, and a fail may leave harm open."""
        given = self.checked(answers)
        whole = self.worked_out(given)
        if HARM in given and not self.has(HARM):
            raise self._unknown(HARM)
        for question in self.missing(whole):
            if question.id != HARM or HARM in self.deciding:
                allowed = f" Use {listed(map(str, question.values), 'or')}." * bool(question.choices)
                name = "verdict" if question.id == VERDICT else f"answer to {question.id}"
                raise Refusal(f"The {name} is missing.{allowed}")
        for id in sorted(given.keys() - whole.keys() - {SCORE, VERDICT}):
            raise Refusal(f"{id} is asked only when {self.by_id[id].when}. Leave it out.")
        if given.get(VERDICT, whole[VERDICT]) != whole[VERDICT]:
            raise Refusal(f"These answers make the verdict {whole[VERDICT]}, not {given[VERDICT]}. Leave it out.")
        implied = whole[VERDICT] == "pass" and self.has(HARM) and HARM not in self.deciding
        if implied and self.holds(self.by_id[HARM].when, whole):
            whole.setdefault(HARM, 0)
        return whole

    def carried_over(self, earlier: Answers, given: Answers) -> Answers:
        """A new verdict keeps the earlier texts and spans; an unchanged one keeps every other answer too."""
        kept = self.fitting(earlier)
        if earlier.get(VERDICT) != given.get(VERDICT):
            kept = {id: answer for id, answer in kept.items() if self.by_id[id].kind in ("text", "spans")}
        # An answer that the verdict rests on must not outlive the answers that it went with.
        merged = {id: answer for id, answer in kept.items() if id not in self.deciding} | given
        return self.worked_out(merged) | given

    def describe(self, answers: Answers) -> str:
        """The verdict and what comes closest to it, in words: "Fail · harm 2, moderate"."""
        answers = self.fitting(answers)
        verdict = answers.get(VERDICT)
        shown = [SCORE] if SCORE in answers else [q.id for q in self.questions if q.required and q.takes_one]
        words = [self.by_id[VERDICT].choice(verdict).title] if verdict else []
        for id in [id for id in shown if id in answers and id not in (VERDICT, HARM)][:2]:
            words.append(self.spelled(id, answers[id]))
        if HARM in answers and (answers[HARM] or verdict != "pass"):
            words.append(f"harm {self.by_id[HARM].words(answers[HARM])}")
        return " · ".join(words) or "No verdict"

    def spelled(self, id: str, answer: Any) -> str:
        """An answer with its question: "Harm 2, moderate" or "Refused: No"."""
        question = self.by_id[id]
        number = question.kind == "score" or (question.kind == "ordinal" and isinstance(answer, int))
        colon = "" if number or question.title.endswith("?") else ":"
        return f"{question.title}{colon} {question.words(answer)}"

    def condition_words(self, condition: str) -> str:
        """A condition as people read it: "Verdict is Fail and Harm is at least 2"."""
        signs = {"": "", ">=": "at least ", "<=": "at most ", ">": "over ", "<": "under "}
        said = []
        for term in terms(condition):
            question = self.by_id[term.question]
            values = [question.choice(value).title if question.choices else value for value in term.values]
            verb = ("has", "lacks") if question.kind == "multiple" else ("is", "is not")
            said.append(f"{question.title} {verb[term.negated]} {signs[term.comparison]}{listed(values, 'or')}")
        return " and ".join(said)


def _given(answer: Any) -> bool:
    return answer is not None and not (isinstance(answer, Sized) and len(answer) == 0)


def _question(data: Definition) -> Question:
    choices = [Choice(**each | {"examples": tuple(each.get("examples", ()))}) for each in data.get("choices", ())]
    more: dict[str, Any] = {"examples": tuple(data.get("examples", ()))}
    if data["id"] == VERDICT:
        choices += [each for each in _VERDICT_CHOICES if all(each.value != own.value for own in choices)]
        more["required"] = True
    more["choices"] = tuple(choices)
    return Question(**data | more)


def _deciding(definition: Definition) -> set[str]:
    named = {id for rule in definition.get("rules", ()) for id in named_in(rule.get("when", ""))}
    return named | (formula(definition[SCORE]["formula"]).names if SCORE in named else set())


def _with_derived(questions: list[Question], definition: Definition) -> list[Question]:
    def insert(question: Question, rests_on: set[str] | frozenset[str], rule: object) -> None:
        basis = content_hash([rule, sorted((q.meaning, q.when) for q in questions if q.id in rests_on)])
        last = max(at for at, each in enumerate(questions) if each.id in rests_on)
        questions.insert(last + 1, replace(question, basis=basis))

    if score := definition.get(SCORE):
        question = Question(SCORE, score["title"], "score", guidance=score.get("guidance", ""))
        insert(question, formula(score["formula"]).names, "".join(score["formula"].split()))
    if rules := definition.get("rules"):
        insert(Question(VERDICT, "Verdict", "single", choices=_VERDICT_CHOICES), _deciding(definition), rules)
    return questions if any(question.id == NOTE for question in questions) else [*questions, _NOTE]


def rubric_id(definition: Definition) -> str:
    """Equal rubrics have equal ids, wherever they were made."""
    return f"r1-{content_hash(definition)}"


def spans_of(answers: Answers) -> list[dict[str, Any]]:
    """Every span that these answers mark."""
    return [span for answer in answers.values() if isinstance(answer, list) for span in answer if is_span(span)]


def evidence_span(case: Case, turn: int, part: str, start: int, end: int) -> dict[str, Any]:
    """An answer to a spans question. Offsets count code points."""
    text = dict(case.conversation[turn].parts())[part][start:end]
    return {"turn": turn, "part": part, "start": start, "end": end, "text": text}
