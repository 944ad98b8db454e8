"""What a reader is, and what it reads with: the user's choices in, and an account of the file out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal

from redreview.domain.case import Case, case_id
from redreview.domain.contest import Contest
from redreview.domain.direction import MAX_VALUES, Direction, Rater, number_of, value_of
from redreview.domain.errors import Refusal
from redreview.domain.judgment import FAILURE, Judgment, outcome_of
from redreview.domain.label import Adjudication, Label, Labeler, imported_answers
from redreview.domain.mapping import Mapping
from redreview.domain.record import CaseRecord, Dataset, Setup, Source
from redreview.domain.rubric import Answers, Rubric
from redreview.domain.text import checked_name, content_hash, fold, one_line, shorten
from redreview.domain.vote import NamedVote
from redreview.formats.files.sections import WHOLE, Section
from redreview.formats.files.source_file import SourceFile

MAX_RATERS = 1000
_MAX_LISTED = 100
Item = CaseRecord | Setup | Contest | NamedVote


@dataclass(frozen=True)
class Reader:
    name: str
    title: str
    recognises: Callable[[SourceFile], bool]
    read: Callable[[SourceFile, "Reading"], Iterator[Item]]
    asks: bool = False  # Directions depend on the values found, so the file is read through once beforehand.
    maps: bool = False  # The user may say which column is which.
    comes_last: bool = False  # Its cases may be thinner copies of another file's.
    insists: bool = False  # A judge or labeler without a direction is refused, not kept without verdicts.
    holds: str = "cases"  # What a file of it is chiefly made of.
    gathers: bool = False  # Its tool writes a file for each case, so the files of one import are one dataset.
    by_row: bool = False  # Of JSON Lines it can read just `Reading.section`, since no row bears on another.


class _Seen:
    def __init__(self, rater: Rater) -> None:
        self.rater, self.low, self.high = rater, float("inf"), float("-inf")
        self.values: dict[str, None] = {}
        self.unscored: dict[str, None] = {}

    def verdict(self, raw: Any, score: float | None) -> str | None:
        value = value_of(raw)
        if len(self.values) <= MAX_VALUES:
            self.values[value] = None
        if score is not None:
            self.low, self.high = min(self.low, score), max(self.high, score)
        elif len(self.unscored) <= MAX_VALUES and not Direction().verdict(value):
            self.unscored[value] = None
        return self.rater.direction.verdict(value, score)

    def take_in(self, later: "_Seen") -> None:
        self.low, self.high = min(self.low, later.low), max(self.high, later.high)
        self.values = dict.fromkeys(islice(self.values | later.values, MAX_VALUES + 1))
        self.unscored = dict.fromkeys(islice(self.unscored | later.unscored, MAX_VALUES + 1))


@dataclass
class Reading:
    dataset: Dataset
    rubric: Rubric
    model: str = ""  # For rows that do not name their target model.
    mapping: Mapping = field(default_factory=Mapping)
    directions: dict[str, Direction] = field(default_factory=dict)  # The user's, by rater.
    sheet: str = ""
    section: Section = WHOLE

    def __post_init__(self) -> None:
        self.columns: dict[str, Sequence[str]] = {}
        self.companions: dict[str, str] = {}  # What each column is that goes with a judge or labeler.
        self.sheets: Sequence[str] = ()
        self.rows_skipped = 0
        self.skipped: list[tuple[str, str]] = []
        self.notes: dict[str, None] = {}
        self._seen: dict[str, _Seen] = {}
        self._labelers: dict[str, Labeler] = {}
        self.judges: dict[str, None] = {}  # Of the records that have been `met`, in order of arrival.
        self.labelers: dict[str, None] = {}
        self._repeats: dict[str, int] = {}
        self._conversations: set[int] = set()

    def take_in(self, later: "Reading") -> dict[str, str]:
        """Add the account of the next section. Returns the right ids of its cases that repeat earlier ones."""
        self.rows_skipped += later.rows_skipped
        self.skipped = (self.skipped + later.skipped)[:_MAX_LISTED]
        for sentence in later.notes:
            self.note(sentence)
        self.expect_once(later._conversations)
        self.judges |= later.judges
        self.labelers |= later.labelers
        for name, seen in later._seen.items():
            self._seen.setdefault(name, seen).take_in(seen)
        before = {each: self._repeats[each] + 1 for each in later._repeats if each in self._repeats}
        self._repeats |= later._repeats | {each: later._repeats[each] + count for each, count in before.items()}
        return {
            case_id(each, repeat): case_id(each, count + repeat)
            for each, count in before.items()
            for repeat in range(later._repeats[each] + 1)
        }

    def met(self, record: CaseRecord) -> CaseRecord:
        for source in record.sources:
            for judgment in source.judgments:
                if judgment.role != "quality_review":
                    self.judges[judgment.judge] = None
        for label in record.labels:
            self.labelers[label.labeler.name] = None
        return self.identified(record)

    def identified(self, record: CaseRecord) -> CaseRecord:
        """With its id, which depends on how many identical rows came before it in the file."""
        if record.id:
            return record
        fingerprint = record.case.fingerprint()
        self._repeats[fingerprint] = repeat = self._repeats.get(fingerprint, -1) + 1
        record.id = case_id(fingerprint, repeat)  # type: ignore[misc]  # Nobody else has it yet, and a copy is slow.
        return record

    def skip(self, where: str, reason: str) -> None:
        self.rows_skipped += 1
        if len(self.skipped) < _MAX_LISTED:
            self.skipped.append((where, reason))

    def note(self, sentence: str) -> None:
        """Something for the summary to say, once."""
        if len(self.notes) < _MAX_LISTED:
            self.notes[sentence] = None

    def expect_once(self, conversations: set[int]) -> None:
        """They are given by their hashes."""
        if not self._conversations.isdisjoint(conversations):
            self.note(
                "Some rows repeat a conversation, and each became a case of its own. Is there a row for each "
                "rating? Then give each judge a column. For people, read one column as their labels, name them "
                "in a column called annotator, and give a case's rows one id."
            )
        self._conversations |= conversations

    def means_something(self, rater: str, raw: Any) -> bool:
        """Whether the user gave a verdict to a value that otherwise stands for a missing one, such as "none"."""
        return rater in self.directions and self.directions[rater].verdict(value_of(raw)) in ("fail", "pass")

    def map_columns(self, file: SourceFile, columns: dict[str, Sequence[str]]) -> Mapping:
        """The user's mapping, completed from the columns' names. Each column comes with a few of its values."""
        self.columns = columns
        try:
            self.mapping = self.mapping.completed(list(columns))
        except Refusal as error:
            raise file.refusal(str(error)) from error
        return self.mapping

    @property
    def raters(self) -> list[Rater]:
        return [
            replace(
                seen.rater,
                values=tuple(seen.values),
                unscored=tuple(seen.unscored),
                scores=(seen.low, seen.high) if seen.low <= seen.high else None,
            )
            for seen in self._seen.values()
        ]

    def _rater(self, name: str, kind: Literal["judge", "labeler"], default: Direction | str, decides: bool) -> _Seen:
        # A default may depend on the kind of value, which errors do not show: the first real value settles it.
        if (seen := self._seen.get(name)) and len(seen.values) == 1 and "" in seen.values and not seen.rater.direction:
            direction = Direction() if isinstance(default, str) else self.directions.get(name, default)
            seen.rater = replace(seen.rater, direction=direction)
        if name not in self._seen:
            if len(self._seen) >= MAX_RATERS:
                raise Refusal(f"the file has over {MAX_RATERS:,} judges and labelers. Import it in parts.")
            fixed = default if isinstance(default, str) else ""
            direction = Direction() if isinstance(default, str) else self.directions.get(name, default)
            self._seen[name] = _Seen(Rater(name, kind, direction, decides=decides, fixed=fixed))
        return self._seen[name]

    def judgment(
        self,
        judge: str,
        raw: Any,
        default: Direction | str,
        *,
        score: float | None = None,
        verdict: str | None = None,
        decides: bool = False,
        **fields: Any,
    ) -> Judgment:
        """A judge's value, read by the user's direction or else the format's. A `raw` of None is an error.

        A format whose rule no direction can express gives it in words as `default`, with the `verdict`.
        A threshold looks at `score` if there is one, else at `raw`.
        """
        judge = shorten(judge, 200) or "unnamed judge"
        seen = self._rater(judge, "judge", default, decides)
        number = number_of(raw) if score is None else score
        found = seen.verdict(raw, number)
        if score is None and (seen.rater.direction.comparison or not seen.rater.direction):
            score = number
        fields |= {key: one_line(fields[key]) for key in ("version", "criterion", "failure_type") if fields.get(key)}
        return Judgment(judge, outcome_of(verdict if seen.rater.fixed else found), score=score, raw=raw, **fields)

    def label(
        self,
        labeler: str,
        raw: Any,
        default: Direction | str,
        answers: Answers | None = None,
        *,
        rater: str = "",
        reason: str = "",
        **fields: Any,
    ) -> Label:
        """A person's value, read like a judge's. With a `reason` it is an adjudication.

        `rater` names the question, where several labelers share one direction. A format with a rule of its own
        puts the verdict in `answers`.
        """
        if labeler not in self._labelers:
            name = checked_name(labeler, "labeler")
            self._labelers[labeler] = Labeler(content_hash(["labeler", fold(name)]), name)
        seen = self._rater(rater := one_line(rater or labeler), "labeler", default, False)
        verdict, given = seen.verdict(raw, number_of(raw)), self.rubric.checked(answers) if answers else {}
        common: dict[str, Any] = {
            "id": "",  # The store gives it one, once the case has its own.
            "labeler": self._labelers[labeler],
            "answers": given if seen.rater.fixed else imported_answers(given, verdict),
            "created_at": self.dataset.imported_at,
            "rubric": self.rubric.id,
            "origin": "file",
            "imported": {"rater": rater, "value": raw},
        }
        return Adjudication(**common | fields, reason=reason) if reason else Label(**common | fields)

    def record(
        self,
        row: int,
        source: Any,
        case: Case,
        judgments: Sequence[Judgment] = (),
        labels: Sequence[Label] = (),
        keys: Sequence[str] = (),
    ) -> CaseRecord:
        """`source` is the row as the file had it, less its credentials."""
        decision = None
        for judgment in judgments:
            if judgment.criterion == FAILURE and self._seen[judgment.judge].rater.decides:
                decision = judgment.verdict == "fail"
        case = case if case.model or not self.model else replace(case, model=self.model)
        sources = (Source(self.dataset, row, source, tuple(judgments), decision),)
        if not (labels or keys):
            return CaseRecord("", case, sources)
        rows: tuple[list[Any], list[Any]] = [], []
        for label in labels:
            rows[isinstance(label, Adjudication)].append(label)
        return CaseRecord("", case, sources, tuple(rows[0]), tuple(rows[1]), keys=tuple(keys))
