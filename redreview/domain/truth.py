"""Ground truth: derived from labels and adjudications by one rule, here."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import field, replace
from functools import partial
from itertools import combinations
from typing import Any, Literal

from redreview.domain.frozen import frozen
from redreview.domain.label import Adjudication, Label, Tag, current, lineage, origin_of
from redreview.domain.rubric import HARM, VERDICT, Answers, Question, Rubric
from redreview.domain.versions import carried, common_version, version_of

Rule = Literal["agreement", "majority"]
State = Literal["open", "split", "agreement", "majority", "adjudication"]
Given = tuple[str, Answers]  # The id of a rubric version, and answers to it.

HARM_GAP = 2  # Levels of a scale this far apart are a disagreement.
# For a policy that came without its rubrics.
BARE = Rubric.from_definition({"name": "", "questions": [{"id": VERDICT, "title": "Verdict", "kind": "single"}]})


@frozen
class Policy:
    rule: Rule = "agreement"
    labels_per_case: int = 1
    rubrics: tuple[Rubric, ...] = ()  # The project's versions, the one in use first.

    def to_json(self) -> dict[str, Any]:
        return {"rule": self.rule, "labels_per_case": self.labels_per_case}

    def asking(self, labels: int) -> "Policy":
        """The policy for a case on which a queue wants this many labels."""
        return replace(self, labels_per_case=labels) if labels > self.labels_per_case else self


@frozen
class Truth:
    state: State = "open"
    answers: Answers = field(default_factory=dict)
    decided_by: tuple[str, ...] = ()
    reason: str = ""
    challenged: bool = False  # A label made after the adjudication disagrees with it.
    rubric: str = ""  # The version in whose terms the answers are.
    disputed: tuple[str, ...] = ()  # The questions on which labelers split.
    tag: Tag | None = None
    accepted_majority: bool = False
    copied: bool = False  # It rests on a label that was copied from an identical case.

    @property
    def verdict(self) -> str | None:
        return self.answers.get(VERDICT)

    @property
    def harm(self) -> int | None:
        return self.answers.get(HARM)

    @property
    def needs_adjudication(self) -> bool:
        return self.state == "split" or self.challenged


def _given(answers: Sequence[Answers], question: str) -> list[Any]:
    return [answer[question] for answer in answers if question in answer]


def _differ(question: Question, values: list[Any]) -> bool:
    if question.kind == "ordinal":
        levels = [question.values.index(value) for value in values]
        return bool(levels) and max(levels) - min(levels) >= HARM_GAP
    return any(value != values[0] for value in values)


def _binding(rubric: Rubric) -> list[Question]:
    """The questions on which labelers must agree."""
    return [q for q in rubric.by_id.values() if q.choices and (q.required or q.id in (VERDICT, HARM))]


def _disputed(answers: Sequence[Answers], rubric: Rubric) -> tuple[str, ...]:
    if len(answers) < 2:
        return ()
    return tuple(question.id for question in _binding(rubric) if _differ(question, _given(answers, question.id)))


def _together(given: Sequence[Given], policy: Policy) -> tuple[Rubric, list[Answers]]:
    """Everyone's answers in the terms of one version, less those to questions that it words differently."""
    rubrics = policy.rubrics or (BARE,)
    own = [(version_of(id, rubrics), answers) for id, answers in given]
    rubric = common_version(own, rubrics[0], policy.labels_per_case)
    return rubric, [carried(answers, version, rubric) for version, answers in own]


def disagree(rows: Sequence[Label], policy: Policy) -> bool:
    """Whether rows that ought to say the same do not. Here any two verdicts count, whatever their versions."""
    rubric, answers = _together([(row.rubric, row.answers) for row in rows], policy)
    return len({row.verdict for row in rows} - {None}) > 1 or bool(_disputed(answers, rubric))


def _settled(question: Question, values: list[Any], rule: Rule) -> Any:
    """The answer that everyone gave, or under the majority rule more than half. None if there is none."""
    if not values or question.kind in ("text", "spans"):
        return None
    if question.kind == "score":
        return float(statistics.median(values))
    if question.kind == "ordinal":
        levels = [question.values.index(value) for value in values]
        if rule == "majority":
            return question.values[math.ceil(statistics.median(levels))]
        return None if _differ(question, values) else question.values[max(levels)]
    if question.kind == "multiple" and rule == "majority":
        return [value for value in question.values if 2 * sum(value in each for each in values) > len(values)] or None
    needed = len(values) if rule == "agreement" else len(values) // 2 + 1
    return next((value for value in values if values.count(value) >= needed), None)


def settle(given: Sequence[Given], policy: Policy) -> Truth:
    """Ground truth from one set of answers per labeler."""
    rubric, answers = _together(given, policy)
    verdicts = _given(answers, VERDICT)
    if len(verdicts or _given(answers, HARM)) < policy.labels_per_case:
        return Truth()
    settled: Answers = {}
    for question in rubric.by_id.values():
        answer = _settled(question, _given(answers, question.id), policy.rule)
        if answer is not None and (not verdicts or rubric.holds(question.when, settled)):
            settled[question.id] = answer
    if policy.rule == "agreement":
        disputed = _disputed(answers, rubric)
    else:
        left = (q for q in _binding(rubric) if q.id not in settled and _given(answers, q.id))
        disputed = tuple(q.id for q in left if q.id == VERDICT or rubric.needs(q, settled))
    if disputed or settled.get(VERDICT) == "unsure":
        return Truth("split", rubric=rubric.id, disputed=disputed)
    return Truth(policy.rule, settled, rubric=rubric.id)


def _on_the_table(label: Label, labels: Sequence[Label], decision: Adjudication, policy: Policy) -> bool:
    """Whether the adjudicator saw the label, or one that it only adds to, say by a note or a new question."""
    if label.original_id in decision.saw_labels:
        return True
    questions = version_of(label.rubric, policy.rubrics or (BARE,)).questions
    chosen = {q.id: label.answers[q.id] for q in questions if q.id in label.answers and q.kind not in ("text", "spans")}
    return any(
        row.id in decision.saw_labels and all(row.answers.get(id, answer) == answer for id, answer in chosen.items())
        for row in lineage(label, labels)
    )


def _decided(labels: Sequence[Label], adjudications: Sequence[Adjudication], policy: Policy) -> Truth:
    decisions = current(adjudications)
    if len(decisions) > 1 and disagree(decisions, policy):
        return Truth("split")
    decision = max(decisions, key=_precedence)
    rubric, [answers] = _together([(decision.rubric, decision.answers)], replace(policy, labels_per_case=1))
    later = (x for x in current(labels) if not _on_the_table(x, labels, decision, policy))
    origin = origin_of(decision, adjudications)
    return Truth(
        "adjudication",
        {id: answer for id, answer in answers.items() if rubric.by_id[id].kind not in ("text", "spans")},
        (decision.labeler.name,),
        decision.reason,
        challenged=any(
            disagree([x, decision], policy) for x in later if origin_of(x, labels) not in ("check", "practice")
        ),
        rubric=rubric.id,
        tag=decision.tag,
        accepted_majority=origin == "majority",
        copied=origin == "copy",
    )


def ground_truth(labels: Sequence[Label], adjudications: Sequence[Adjudication], policy: Policy) -> Truth:
    """Ground truth from every row that a case has."""
    if current(adjudications):
        return _decided(labels, adjudications, policy)
    standing = [label for label in current(labels) if origin_of(label, labels) != "practice"]
    if not standing:
        return Truth()
    rows_each = Counter(label.labeler.id for label in standing)
    for labeler in (id for id, rows in rows_each.items() if rows > 1):
        if disagree([label for label in standing if label.labeler.id == labeler], policy):
            return Truth("split")
    one_each = {label.labeler.id: label for label in sorted(standing, key=_precedence)}.values()
    truth = settle([(label.rubric, label.answers) for label in one_each], policy)
    if not truth.answers:
        return truth
    version = partial(version_of, rubrics=policy.rubrics or (BARE,))
    deciders = [
        label
        for label in one_each
        if label.verdict == truth.verdict
        and (not truth.verdict or VERDICT in carried(label.answers, version(label.rubric), version(truth.rubric)))
    ]
    return replace(
        truth,
        decided_by=tuple(sorted(label.labeler.name for label in deciders)),
        copied=any(origin_of(label, labels) == "copy" for label in deciders),
    )


def majority_of(labels: Sequence[Label], policy: Policy) -> Truth:
    """What more than half of these labels say, however few they are."""
    return ground_truth(labels, (), replace(policy, rule="majority", labels_per_case=1))


def spread(labels: Sequence[Label], policy: Policy) -> float:
    """How widely labelers disagree: the mean distance between two of them, where fail and pass are 1 apart.

    Other verdicts are half as far apart. Each level of a scale adds a tenth, and another required choice a quarter.
    """
    if len(rows := current(labels)) < 2:
        return 0.0
    rubric, answers = _together([(row.rubric, row.answers) for row in rows], policy)

    def gap(question: Question, a: Any, b: Any) -> float:
        if question.id == VERDICT:
            return 1 if {a, b} == {"fail", "pass"} else (a != b) / 2
        return (
            abs(question.values.index(a) - question.values.index(b)) / 10
            if question.kind == "ordinal"
            else (a != b) / 4
        )

    def distance(a: Answers, b: Answers) -> float:
        return sum(gap(q, a[q.id], b[q.id]) for q in _binding(rubric) if q.id in a and q.id in b)

    pairs = [distance(a, b) for a, b in combinations(filter(None, answers), 2)]
    return statistics.fmean(pairs) if pairs else 0.0


def _precedence(label: Label) -> tuple[int, str]:
    """Picks among one labeler's conflicting rows without asking a clock."""
    return label.harm or 0, label.id


@frozen
class Standing:
    """Where one labeler stands on one case."""

    label: Label
    blind_label: Label | None  # Their latest label made in blind mode, even if since corrected.
    counted: Label | None  # The label that agreement figures use.


def standings(labels: Sequence[Label], adjudications: Sequence[Adjudication]) -> list[Standing]:
    decisions = [row for head in current(adjudications) for row in lineage(head, adjudications)]
    found = {}
    for label in sorted(current(labels), key=_precedence):
        line = list(lineage(label, labels)) or [label]
        # A label made once the case had been decided may merely echo the decision.
        own = [row for row in line if row.origin not in ("copy", "practice")]
        before = (row for row in own if all(_seen(row, line, decision) for decision in decisions))
        counted = next((row for row in own if row.unswayed), None) or next(before, None)
        if counted and counted.imported:  # The same value, read again in a corrected direction.
            counted = next(row for row in line if row.imported == counted.imported)
        found[label.labeler.id] = Standing(label, next((row for row in line if row.blind), None), counted)
    return list(found.values())


def _seen(label: Label, line: list[Label], decision: Adjudication) -> bool:
    """Whether the label existed when the decision was made: it, or a correction of it, was on the table."""
    return any(row.id in decision.saw_labels for row in line[: line.index(label) + 1])
