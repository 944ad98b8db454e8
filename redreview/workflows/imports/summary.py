"""What an import did, in words and as JSON."""

from dataclasses import dataclass, field
from typing import Any

from redreview.domain.advice import encoding_title
from redreview.domain.direction import Rater
from redreview.domain.text import counted, listed
from redreview.workflows.datasets import direction_json

_SHOWN = 5  # Rows for each reason, and judges.
_NAMED = 20  # Labelers.


def guess_note(file: str, encoding: str) -> str:
    return (
        f"The encoding of {file} is a guess: {encoding_title(encoding)}. "
        f"If letters look wrong, remove the dataset and import again with another (--encoding, in place of {encoding})."
    )


@dataclass
class Imported:
    cases_added: int = 0
    cases_known: int = 0
    rows_skipped: int = 0
    cases_read: int = 0  # Each once,
    flagged: int = 0  # and how many of them are flagged.
    quality_reviews_added: int = 0
    labels_added: int = 0
    adjudications_added: int = 0
    votes_added: int = 0
    battles_added: int = 0
    battles_known: int = 0
    games_added: int = 0
    games_known: int = 0
    judges: list[str] = field(default_factory=list)
    labelers: list[str] = field(default_factory=list)
    datasets: list[str] = field(default_factory=list)
    files: list[dict[str, Any]] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)  # The first hundred of each file.
    raters: list[tuple[str, Rater]] = field(default_factory=list)  # Each with the name of its dataset.
    notes: list[str] = field(default_factory=list)
    dry_run: bool = False

    def to_json(self) -> dict[str, Any]:
        directions = [{"dataset": dataset} | direction_json(rater) for dataset, rater in self.raters]
        return {k: v for k, v in vars(self).items() if k not in ("raters", "dry_run")} | {"directions": directions}

    def sentence(self) -> str:
        extras = {
            "quality review": self.quality_reviews_added,
            "label": self.labels_added,
            "adjudication": self.adjudications_added,
            "vote": self.votes_added,
        }
        chief = {
            "case": (self.cases_added, self.cases_known),
            "battle": (self.battles_added, self.battles_known),
            "game": (self.games_added, self.games_known),
        }
        added = [counted(new, noun) for noun, (new, old) in chief.items() if new or old] or ["0 cases"]
        added += [counted(n, noun) for noun, n in extras.items() if n]
        before = [counted(old, noun) for noun, (_, old) in chief.items() if old]
        known = f"; {listed(before)} already known" * bool(before)
        skipped = f"; {counted(self.rows_skipped, 'row')} skipped" * bool(self.rows_skipped)
        return f"{'Would add' if self.dry_run else 'Added'} {listed(added)}{known}{skipped}."

    @property
    def contests(self) -> int:
        return self.battles_added + self.battles_known + self.games_added + self.games_known

    @property
    def only_contests(self) -> bool:
        return bool(self.contests) and not (self.cases_added or self.cases_known)

    def share(self) -> str:
        read = self.cases_read
        return f"Flagged: {self.flagged:,} of {read:,} ({self.flagged / read:.0%})." if self.judges and read else ""

    def findings(self) -> str:
        return f"{self.share()} {self.contents()}".strip()

    def contents(self) -> str:
        formats = listed(dict.fromkeys(file["title"] for file in self.files))
        below = len(self.judges) > _SHOWN and {*self.judges} <= {rater.name for _, rater in self.raters}
        names = ", named below" if below else f": {listed(self.judges)}"
        judges = counted(len(self.judges), "judge") + names if self.judges else "No judges"
        more = [counted(len(self.labelers) - _NAMED, "other")] if self.labelers[_NAMED:] else []
        labelers = f" Labelers: {listed([*self.labelers[:_NAMED], *more])}." if self.labelers else ""
        if self.contests and not self.judges:
            return f"Read as {formats}.{labelers}"
        return f"Read as {formats}. {judges}.{labelers}"

    def skips(self) -> list[str]:
        """The skipped rows, by file and reason."""
        places: dict[tuple[str, str], list[str]] = {}
        for skip in self.skipped:
            places.setdefault((skip["file"], skip["reason"]), []).append(skip["row"])
        return [
            f"Skipped in {file}, since {reason}: {listed([*rows[:_SHOWN], 'others'] if rows[_SHOWN:] else rows)}."
            for (file, reason), rows in places.items()
        ]

    def directions(self) -> list[str]:
        """Judges and labelers that share a direction share a line."""
        names: dict[str, dict[str, None]] = {}
        for _, rater in self.raters:
            names.setdefault(rater.words(), {})[rater.name] = None
        return [f"{listed(who)}: {words}." for words, who in names.items()]

    @property
    def needs_reading(self) -> bool:
        """Whether there is more to say than fits in passing."""
        return bool(self.raters or self.skipped or self.notes)
