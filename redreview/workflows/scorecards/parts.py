"""Measuring judges, and giving the result as a write-up or as JSON. Only the parts asked for are worked out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from redreview.domain.errors import Refusal
from redreview.domain.queues import Scope
from redreview.domain.rubric import HARM_LEVELS, VERDICTS
from redreview.domain.scorecard_parts import PARTS
from redreview.domain.text import counted, fold, listed, shorten
from redreview.store.judged import judges_of
from redreview.store.selection import Selection
from redreview.workflows.audit import audits
from redreview.workflows.panels import SEED, positions
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject
from redreview.workflows.ratings import Ratings, Reference, read_ratings, reference_of
from redreview.workflows.scorecards import (
    as_json,
    bias_writeup,
    breakdown_writeup,
    breakdowns,
    card_writeup,
    duel_writeup,
    misses,
    misses_writeup,
    scores,
    scores_writeup,
    stand_ins,
    style_bias,
)
from redreview.workflows.scorecards.card import Asking as Asking
from redreview.workflows.scorecards.card import Sample, Scorecard, check_judges, scorecard
from redreview.workflows.scorecards.choice import choose
from redreview.workflows.scorecards.evidence import Evidence
from redreview.workflows.scorecards.wording import RUN, SCORECARD, Told
from redreview.writeup.parts import Section, Writeup

TITLE = "Judges"
USUAL = ("scorecard", "pairs")
_NEED_NO_REFERENCE = ("stand-in",)
_NEED_NO_VOTES = ("thresholds", "harm-scores")


@dataclass(frozen=True)
class Part:
    tell: Callable[[], Told]
    to_json: Callable[[], as_json.Json]


@dataclass(frozen=True)
class Measured:
    card: Scorecard
    parts: dict[str, Part]
    judges: tuple[str, ...]  # Also those that were not asked about.


def _part(id: str, evidence: Evidence) -> Part:
    card, choice = evidence.card, evidence.choice
    match id:
        case "scorecard":
            return Part(partial(card_writeup.tell, card, choice), partial(as_json.scorecard, card, choice))
        case "pairs":
            return Part(partial(duel_writeup.tell_duels, card, choice), partial(as_json.pairs, choice))
        case "stand-in":
            tests = stand_ins.on_verdicts(evidence)
            return Part(partial(duel_writeup.tell_auditions, card, tests), partial(as_json.stand_in, tests))
        case "category" | "operator" | "harm":
            cut = breakdowns.by_harm(evidence) if id == "harm" else breakdowns.by_field(evidence, id)
            return Part(partial(breakdown_writeup.tell, card, choice, cut), partial(as_json.breakdown, card, cut))
        case "harm-scores":
            harm = scores.harm_scores(evidence)
            return Part(partial(scores_writeup.tell_harm, card, harm), partial(as_json.harm_scores, harm))
        case "calibration":
            sure = scores.calibrations(evidence)
            return Part(partial(scores_writeup.tell_calibration, card, sure), partial(as_json.calibration, sure))
        case "thresholds":
            curves = scores.thresholds(evidence)
            return Part(partial(scores_writeup.tell_thresholds, card, curves), partial(as_json.thresholds, curves))
        case "bias":
            bias = style_bias.style_bias(evidence)
            return Part(partial(bias_writeup.tell, card, bias), partial(as_json.bias, bias))
        case _:
            worst = misses.worst_misses(evidence)
            return Part(partial(misses_writeup.tell, card, worst), partial(as_json.mistakes, worst))


def _sample(selection: Selection, ratings: Ratings, name: str) -> Sample:
    drawn, pks = audits.sample_of(selection.connection, name), ratings.cases.pks
    if audits.hand_picked(selection.scope):
        raise Refusal(
            "An audit cannot speak for cases that were chosen by hand or by their labels. Filter by category, model "
            "or dataset instead, or hold the judges against ground truth."
        )
    given, weight = drawn.verdicts, drawn.weights
    at = np.flatnonzero(np.isin(pks, list(given)))
    inside, verdicts, weights = pks[at].tolist(), np.full(len(pks), -1), np.zeros(len(pks))
    verdicts[at], weights[at] = positions([given[pk] for pk in inside], VERDICTS), [weight[pk] for pk in inside]
    harm = np.full(len(pks), -1)
    harm[at] = positions([drawn.truths[pk].harm for pk in inside], HARM_LEVELS)
    reference = Reference(f'the audit "{drawn.queue.name}"', verdicts, harm)
    open, waiting = sum(given[pk] is None for pk in inside), len(drawn.waiting.intersection(inside))
    return Sample(drawn.queue.name, reference, weights, open, waiting, audits.by_outcome(drawn.audit.filter))


def _own_audit(selection: Selection, ratings: Ratings) -> Sample | None:
    """The newest audit whose sample has all of the ground truth, and stands for further cases."""
    if not ratings.drawn or audits.hand_picked(selection.scope):
        return None
    truth = reference_of(ratings, "truth")
    compared = np.count_nonzero(truth.binary() >= 0)
    for name, cases in reversed(ratings.audited(truth.binary()).items()):
        if 0 < cases == compared and truth.tally()[None]:
            sample = _sample(selection, ratings, name)
            if (sample.reference.binary() >= 0).any():
                return sample
    return None


def _check(asking: Asking, parts: Sequence[str]) -> None:
    if unknown := [id for id in parts if id not in PARTS]:
        raise Refusal(f'There is no part "{shorten(str(unknown[0]))}" to show. Use {listed(PARTS, "or")}.')
    if asking.audit is not None and fold(asking.reference or "truth") != "truth":
        raise Refusal(
            "An audit is a reference of its own, and is never pooled with other labels. Give one or the other."
        )
    if not 0 <= asking.epsilon <= 1:
        raise Refusal("The judge's head start must be from 0 to 1 (--epsilon).")


def measure(
    project: OpenProject, scope: Scope, asking: Asking, parts: Sequence[str], progress: Progress | None = None
) -> Measured:
    """`parts` are keys of `PARTS`, or "all"."""
    _check(asking, [id for id in parts if id != "all"])
    parts = list(PARTS) if "all" in parts else parts or USUAL
    with project.database.reading_twice() as (connection, beside):
        selection = Selection(connection, scope)
        ratings = read_ratings(selection, blind_only=asking.blind_only or asking.audit is not None, beside=beside)
        voters = tuple(dict.fromkeys(judge for _, judge in ratings.votes))
        if not {*map(fold, asking.judges)} <= {*map(fold, voters)}:
            check_judges(asking, judges_of(connection))
        sample = None if asking.audit is None else _sample(selection, ratings, asking.audit)
        if not sample and asking.reference is None and (sample := _own_audit(selection, ratings)):
            ratings = read_ratings(selection, blind_only=True)
        card = scorecard(ratings, asking, sample)
        evidence = Evidence(card, choose(card), selection, progress or Progress())
        found = {id: _part(id, evidence) for id in PARTS if id in parts}
        return Measured(card, found, voters)


def _told(card: Scorecard, id: str, part: Part) -> Told:
    if not card.report.cases:
        return Told("There are no cases to measure judges on.")
    told = part.tell()
    if told.blocks:
        return told
    if not card.entries and id not in _NEED_NO_VOTES:
        return Told("No judge gave a verdict on these cases, so there is none to measure.", offers=[RUN])
    return (id not in _NEED_NO_REFERENCE and card_writeup.unmeasured(card)) or told


def writeup(measured: Measured) -> Writeup:
    """It leads with the first part's answer. Further parts that have nothing to show say why in the small print."""
    card = measured.card
    told = {id: _told(card, id, part) for id, part in measured.parts.items()}
    first = next(iter(told.values()))
    sections = [
        Section(PARTS[id], [each.lead] * (each is not first) + [*each.blocks])
        for id, each in told.items()
        if each.blocks
    ]
    about = f"{card.compared:,} of {counted(card.report.cases, 'case')} compared"
    if not sections:
        offers = first.offers or [SCORECARD] * bool(card.entries and "scorecard" not in told)
        return Writeup(TITLE, first.lead, offers=offers, about=about)
    absent = dict.fromkeys(each.lead for each in told.values() if not each.blocks and each is not first)
    method = [*absent, *card_writeup.method(card)]
    return Writeup(TITLE, first.lead, sections, card_writeup.caveats(card), first.offers, method, about)


def to_json(measured: Measured) -> as_json.Json:
    card, (id, first) = measured.card, next(iter(measured.parts.items()))
    return {
        "summary": _told(card, id, first).lead,
        "cases": card.report.cases,
        "compared": card.compared,
        "invalid": card.report.referenced["invalid"],
        "reference": None if card.sample else card.report.question.reference,
        "audit": card.sample.name if card.sample else None,
        **{key: value for part in measured.parts.values() for key, value in part.to_json().items()},
        "warnings": [{"code": caveat.code, "message": caveat.message} for caveat in card_writeup.caveats(card)],
        "notes": card_writeup.method(card),
        "seed": SEED,
    }


def default_writeup(project: OpenProject, scope: Scope) -> Writeup:
    return writeup(measure(project, scope, Asking(), ["all"]))
