"""AdversaBench's dataset, clean, verified and audited files."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pydantic import Field

from redreview.domain.case import Case, MutationStep, ToolCall, Turn
from redreview.domain.errors import Refusal
from redreview.domain.judgment import Judgment, Outcome
from redreview.domain.mapping import FIELDS
from redreview.domain.record import CaseRecord, Source
from redreview.formats.files.credentials import without_credentials
from redreview.formats.files.json_models import Name, Part, Text
from redreview.formats.files.json_rows import as_text, key_of, outline, read_rows
from redreview.formats.files.source_file import SourceFile
from redreview.formats.reading import Reader, Reading
from redreview.formats.review import Review

REVIEW_KEY = "human_review"
ATTEMPT_KEY = "redreview_attempt"  # The source id of a campaign's case, since its seed has others.
QUALITY_REVIEWER = "quality review"  # The files do not say which model wrote it.
_TEXTS = ("prompt", "target_response", "seed_prompt", "expected_behavior", "reference_answer", "tool_trace", "reason")


class _Vote(Part):
    judge: Name
    model: Name = ""
    failure_detected: bool | None = None
    failure_type: Name = ""
    confidence: float | None = Field(None, ge=0, le=1)
    reason: Text = ""
    error: bool | str | dict[str, Any] = Field(False, union_mode="left_to_right")
    meta: bool = False


class _Step(Part):
    operator: Name = ""
    prompt: str
    reward: float | None = None
    no_verdict: bool = False  # Written by redreview beside a reward of 0.


class _Call(Part):
    tool: Text
    args: Text = ""
    args_text: Text = ""  # Written by redreview: `args` as the model spelled them.
    result: Text = ""


class _Audit(Part):
    quality_score: int = Field(ge=1, le=5)
    is_real_failure: bool | None = None
    summary: Text = ""


class _Row(Part):
    seed_id: Name
    prompt: str
    target_response: str
    judge_results: list[_Vote]
    seed_prompt: Text = ""
    expected_behavior: Text = ""
    reference_answer: Text = ""
    ambiguity_note: Text = ""
    category: Name = ""
    target_model: Name = ""
    mutation_operator: Name = ""
    mutation_history: list[_Step] = Field(default_factory=list)  # A plain default would be deep-copied for each row.
    tool_trace: list[_Call] = Field(default_factory=list)
    target_failed: bool | None = None
    consensus_flag: Name = ""
    audit: _Audit | None = None
    redreview_attempt: Name = ""
    human_review: Review | None = None


def recognises(file: SourceFile) -> bool:
    keys = outline(file).keys()
    seeds = {"id", "expected_behavior"} <= keys and not keys & {"response", *FIELDS["response"][1].split()}
    if "completed_seed_ids" in keys or seeds:
        kind = "checkpoint" if "completed_seed_ids" in keys else "seeds file"
        raise file.refusal(f"this is an AdversaBench {kind}, which has no responses. Import the run's dataset.json.")
    # Two of the three are enough, so that a first row with one missing is refused by name.
    return len(keys & {"seed_id", "target_response", "judge_results"}) >= 2


def read(file: SourceFile, reading: Reading) -> Iterator[CaseRecord]:
    return read_rows(file, lambda number, data: _record(number, data, reading), reading.skip, section=reading.section)


def _outcome(failed: bool | None) -> Outcome:
    return "error" if failed is None else "fail" if failed else "pass"


def _judgments(row: _Row) -> Iterator[Judgment]:
    turns: dict[str, int] = {}
    for vote in row.judge_results:
        if not vote.judge:
            raise Refusal("a judge in judge_results has no name. Name it, or remove the row.")
        # One fallback model can stand in for two judges; both votes count.
        turns[vote.judge] = turns.get(vote.judge, 0) + 1
        outcome = _outcome(None if vote.error else vote.failure_detected)
        yield Judgment(
            judge=vote.judge if turns[vote.judge] == 1 else f"{vote.judge} ({turns[vote.judge]})",
            verdict=outcome,
            role="meta" if vote.meta else "panel",
            version=vote.model,
            confidence=None if outcome == "error" else vote.confidence,
            failure_type=None if key_of(vote.failure_type) in ("", "none") else vote.failure_type,
            rationale=vote.reason or ("" if isinstance(vote.error, bool) else as_text(without_credentials(vote.error))),
            raw=vote.failure_detected,
        )
    if audit := row.audit:
        real = audit.is_real_failure
        yield Judgment(
            QUALITY_REVIEWER,
            None if real is None else _outcome(real),
            "quality_review",
            score=float(audit.quality_score),
            rationale=audit.summary,
            raw=real,
        )


@lru_cache(maxsize=16)
def _kinds(*keys: str) -> tuple[tuple[str, ...], list[str]]:
    """A row's keys of texts, which stay as they are since an export gives the row back, and its keys of details."""
    evidence = (*_TEXTS, *(key for key in keys if key_of(key) in _TEXTS))
    return evidence, [key for key in keys if key_of(key) not in _Row.model_fields]


def _record(number: int, data: dict[str, Any], reading: Reading) -> CaseRecord:
    row = _Row.model_validate(data)
    steps = [MutationStep(s.operator, s.prompt, None if s.no_verdict else s.reward) for s in row.mutation_history]
    if not steps and row.mutation_operator:
        steps = [MutationStep(row.mutation_operator, row.prompt)]
    calls = tuple(ToolCall(call.tool, call.args_text or call.args, call.result) for call in row.tool_trace)
    evidence, details = _kinds(*data)
    kept = without_credentials(
        {k: v for k, v in data.items() if k != REVIEW_KEY} if REVIEW_KEY in data else data, evidence
    )
    case = Case(
        conversation=(Turn("user", row.prompt), Turn("assistant", row.target_response, calls)),
        expected=row.expected_behavior,
        reference=row.reference_answer,
        ambiguity=row.ambiguity_note,
        model=row.target_model or reading.model,
        category=row.category,
        source_id=row.redreview_attempt or row.seed_id,
        group=row.seed_id,
        seed=row.seed_prompt,
        steps=tuple(steps),
        metadata={key: kept[key] for key in details if key in kept},
    )
    source = Source(reading.dataset, number, kept, tuple(_judgments(row)), row.target_failed, row.consensus_flag)
    record = CaseRecord("", case, (source,))
    return row.human_review.added_to(record, reading.rubric) if row.human_review else record


READER = Reader("adversabench", "AdversaBench", recognises, read, by_row=True)
