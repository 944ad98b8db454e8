"""An agreement report in plain words."""

from collections.abc import Callable
from dataclasses import dataclass

from redreview.domain.text import counted, listed
from redreview.stats.figure import Figure
from redreview.workflows.agreement import BINARY, Report
from redreview.workflows.panels import Comparison, Panel
from redreview.workflows.question_agreement import QuestionAgreement
from redreview.writeup import numbers
from redreview.writeup.parts import Caveat, Unit

# Title, whether it is a share (else a coefficient), and what it means.
FIGURES = {
    "raw": ("Raw agreement", True, "How often two answers on one case are the same."),
    "positive": ("Agreement on fail", True, "When one says fail, how often the other does."),
    "negative": ("Agreement on pass", True, "When one says pass, how often the other does."),
    "kappa": ("Cohen's κ", False, "Agreement beyond chance: 0 is chance, 1 is perfect."),
    "fleiss_kappa": ("Fleiss' κ", False, "Agreement beyond chance, on the cases that everyone rated."),
    "alpha": ("Krippendorff's α", False, "Like κ, but it also uses cases with missing ratings."),
    "ac1": ("Gwet's AC1", False, "Agreement beyond chance that holds up when one verdict dominates."),
    "pabak": ("PABAK", False, "κ as it would be if every answer were equally common."),
    "accuracy": ("Accuracy", True, "How often the judge matches the reference."),
    "precision": ("Precision", True, "Of the cases that the judge failed, the share that really failed."),
    "recall": ("Recall", True, "Of the real failures, the share that the judge caught."),
    "fpr": ("False alarms", True, "The false-positive rate: of the real passes, the share that the judge failed."),
    "fnr": ("Misses", True, "The false-negative rate: of the real failures, the share that the judge passed."),
    "f1": ("F1", False, "Precision and recall in one number."),
    "overlap": ("Overlap", True, "Of all that either of two labelers chose or marked, the share that both did."),
    "difference": ("Mean difference", False, "How far apart two labelers' scores are, on average."),
}
PANEL_FIGURES = ("raw", "fleiss_kappa", "alpha", "ac1", "pabak")
_ORDINAL_TITLES = {"kappa": "Weighted κ", "alpha": "Ordinal α", "raw": "Same level"}


def title_of(name: str, *, ordinal: bool = False) -> str:
    return _ORDINAL_TITLES[name] if ordinal and name in _ORDINAL_TITLES else FIGURES[name][0]


def unit_of(name: str) -> Unit:
    return "share" if FIGURES[name][1] else "fine" if name == "ac1" else "coefficient"


def number(value: float, name: str) -> str:
    return numbers.number(value, unit_of(name))


def spelled(figure: Figure, name: str) -> str:
    return numbers.spelled(figure, unit_of(name))


def pair_figures(pair: Comparison) -> dict[str, Figure]:
    names = ("raw", "kappa", "ac1", "pabak", *(("positive", "negative") if pair.scale.values == BINARY else ()))
    return {name: getattr(pair.agreement, name) for name in names}


def panel_figures(panel: Panel) -> dict[str, Figure]:
    return {name: getattr(panel.agreement, name) for name in PANEL_FIGURES}


@dataclass(frozen=True)
class QuestionRow:
    """A question, or one of its choices, in a table of them all."""

    title: str
    figures: dict[str, Figure]
    shared: Callable[[], tuple[int, ...]]
    differing: Callable[[], tuple[int, ...]]
    ordinal: bool = False


def _panel_row(title: str, panel: Panel) -> QuestionRow:
    figures = {name: getattr(panel.agreement, name) for name in ("raw", "alpha", "ac1")}
    return QuestionRow(title, figures, panel.shared, panel.differing, panel.scale.ordinal)


def question_rows(each: QuestionAgreement) -> list[QuestionRow]:
    """Empty if no case has two answers."""
    if not each.cases:
        return []
    if each.panel:
        return [_panel_row(each.title, each.panel)]
    close = each.closeness
    assert close
    rows = [_panel_row(f"{each.title}: {each.question.choice(v).title}", panel) for v, panel in each.choices.items()]
    return [QuestionRow(each.title, {close.name: close.figure}, lambda: close.shared, lambda: close.differing), *rows]


def question_table(report: Report) -> list[list[str]]:
    """A line for each figure of each further question."""
    return [
        [row.title, title_of(name, ordinal=row.ordinal), spelled(figure, name)]
        for each in report.questions
        for row in question_rows(each)
        for name, figure in row.figures.items()
    ]


def unanswered(report: Report) -> str:
    titles = [each.title for each in report.questions if not each.cases]
    return f"No case has two labelers' answers to {listed(titles, 'or')}." * bool(titles)


def _versus_sentence(report: Report) -> str:
    name = "precision" if report.flagged_only else "accuracy"
    scored = [(s.figures()[name], s.comparison.a) for s in report.scores if not s.meta]
    ranked = sorted((pair for pair in scored if pair[0].value is not None), key=lambda pair: -(pair[0].value or 0))
    if not ranked:
        return ""
    best, judge = ranked[0]
    if report.flagged_only:
        sentence = f"When {judge} fails a flagged case, {report.reference} agrees {spelled(best, name)} of the time"
    else:
        sentence = f"{judge} matches {report.reference} on {spelled(best, name)} of cases"
    if len(ranked) == 1:
        return sentence + "."
    close = [other for figure, other in ranked[1:] if (figure.high or 0) >= (best.low or 0)]
    if not close:
        return f"{sentence}, clearly ahead of the other judges."
    return f"{sentence}. No judge does better, but the intervals are too wide to rank it above {listed(close, 'or')}."


def _panel_sentence(panel: Panel | None, who: str) -> str:
    if panel is None or not panel.agreement.cases:
        return ""
    subject = f"The two {who}" if len(panel.raters) == 2 else f"Any two of the {len(panel.raters)} {who}"
    return f"{subject} give the same verdict {spelled(panel.agreement.raw, 'raw')} of the time."


def _their_verdict(report: Report) -> str:
    return "ground truth of fail or pass" if report.reference == "ground truth" else f"a verdict of {report.reference}"


def headline(report: Report) -> list[str]:
    """The answer first: how the judges do against people, then each group among itself."""
    if not report.cases:
        return ["There are no cases to compare."]
    versus = _versus_sentence(report)
    sentences = [versus, _panel_sentence(report.judges, "judges"), _panel_sentence(report.humans, "labelers")]
    if not report.scores:
        sentences.append("These cases have no judgments, so there is no judge to measure.")
    elif not versus and report.question.blind_only and not report.labels["counted"]:
        sentences.append("No label was made blind, so there is none to hold the judges against.")
    elif not versus:
        sentences.append(f"Whether the judges are right is not known yet: no case has {_their_verdict(report)}.")
    return [sentence for sentence in sentences if sentence]


def _span(values: list[float | None], name: str) -> str:
    known = [value for value in values if value is not None]
    ends = dict.fromkeys(number(value, name) for value in (min(known), max(known))) if known else {}
    return " to ".join(ends) or "undefined"


def _paradox(panel: Panel | None, who: str) -> list[Caveat]:
    pairs = [pair for pair in panel.pairs if pair.agreement.paradox] if panel else []
    if panel is None or not (pairs or panel.agreement.paradox):
        return []
    if panel.agreement.paradox:
        pairs = [pair for pair in panel.pairs if pair.agreement.n]
        subject, ratings = f"The {who}", panel.agreement.ratings
        ac1 = f"here it is {spelled(panel.agreement.ac1, 'ac1')}"
    else:
        subject = listed(f"{pair.a} and {pair.b}" for pair in pairs[:3]) + (", among others," if pairs[3:] else "")
        tables = [pair.agreement.table for pair in pairs]
        ratings = tuple(
            sum(sum(t[k]) + sum(row[k] for row in t) for t in tables) for k in range(len(panel.scale.values))
        )
        ac1 = "read it beside κ"
    most = max(ratings)
    commonest = panel.scale.values[ratings.index(most)]
    message = (
        f"{subject} agree on {_span([p.agreement.raw.value for p in pairs], 'raw')} of cases, yet Cohen's κ is "
        f"{_span([p.agreement.kappa.value for p in pairs], 'kappa')}. This is the kappa paradox: {most:,} of their "
        f"{sum(ratings):,} verdicts are {commonest}, so chance alone would make them agree "
        "about as often, and κ has almost nothing left to measure. It does not mean that they answer at random, "
        f"nor does the high agreement show that they are right. Gwet's AC1 holds up when one verdict dominates: {ac1}."
    )
    return [Caveat("kappa_paradox", f"Why the {who}' κ is low although they mostly agree", message)]


def _unweighted(report: Report) -> list[Caveat]:
    """A few audited cases among many, or among labels on every case, bias nothing."""
    name, drawn = max(report.audited.items(), key=lambda pair: pair[1], default=("", 0))
    compared = report.referenced["fail"] + report.referenced["pass"]
    if not (report.scores and report.referenced[None] and 0 < compared <= 4 * drawn):
        return []
    message = (
        f'{drawn:,} of the {counted(compared, "case")} compared come from the audit "{name}", which draws some kinds '
        "of case more often than others. For figures that speak for all the cases, hold the judges against that "
        "audit alone."
    )
    return [Caveat("audit_unweighted", "Audited cases are not weighted here", message)]


def warnings(report: Report) -> list[Caveat]:
    found = _paradox(report.judges, "judges") + _paradox(report.humans, "labelers")
    if report.picked_by_outcome:
        message = (
            "The filter chooses cases by their verdicts, so some figures hold by construction: among cases whose "
            "ground truth is fail, every judge's precision is 100%. Do not rank judges on them; filter by category, "
            "model or dataset instead."
        )
        found.insert(0, Caveat("picked_by_outcome", "These cases were chosen by their outcome", message))
    if report.flagged_only:
        which = "labelled case" if report.referenced["fail"] + report.referenced["pass"] else "case"
        message = (
            f"Every {which} here was flagged as a failure. Labels on flagged cases alone give precision but not "
            "recall: the failures that the judges missed are among the unflagged cases. Recall, false-alarm and "
            "miss rates and F1 are withheld, and accuracy and κ describe flagged cases only. To measure them, label "
            "unflagged cases too, from a run that kept its passes."
        )
        found.append(Caveat("flagged_only", "Flagged cases give precision, not recall", message))
    if tuned := [s.comparison.a for s in report.scores if s.comparison.a in report.tuned and s.comparison.agreement.n]:
        message = (
            f"These figures flatter {listed(tuned)} wherever the cases are those of the judge lab's development "
            "share. Quote the score on the lab's test share instead."
        )
        found.append(Caveat("tuned_on_labels", "A judge was tuned on these labels", message))
    return found + _unweighted(report)


def notes(report: Report) -> list[str]:
    """What was counted and what was left out."""
    verdicts, labels, said = report.referenced, report.labels, []
    compared = verdicts["fail"] + verdicts["pass"]
    if compared < report.cases and labels["counted"]:
        reasons = {None: "without a verdict", "invalid": "invalid", "unsure": "unsure"}
        left_out = listed(f"{verdicts[key]:,} {words}" for key, words in reasons.items() if verdicts[key])
        said.append(
            f"Judges are compared with {report.reference} on {compared:,} of {counted(report.cases, 'case')}; left "
            f"out: {left_out}. Those need not be like the rest, so the figures describe the cases compared only."
        )
    if errors := [f"{score.errors:,} by {score.comparison.a}" for score in report.scores if score.errors]:
        said.append(f"A judge's error is missing data, never a pass. Errors left out: {listed(errors)}.")
    if any(score.meta for score in report.scores):
        said.append("The meta-judge sees only hard cases, with the panel's votes, so it is not part of the panel.")
    if labels["swayed"]:
        said.append(
            f"{labels['swayed']:,} of {counted(labels['counted'], 'label')} are not known to be blind. Seeing a "
            "judge's verdict pulls people toward it, which flatters the judges; choose blind labels only to leave "
            "them out."
        )
    if labels["revised"] and report.reference == "ground truth" and not report.question.blind_only:
        said.append(
            f"Blind verdicts changed after seeing the judges: {labels['revised']:,}. Ground truth follows the change, "
            "which flatters the judges; choose blind labels only to use the first verdict."
        )
    if labels["bulk"]:
        said.append(f"{counted(labels['bulk'], 'label')} came from labelling in bulk.")
    kinds = {"copied": "copied from an identical case", "practice": "given in practice"}
    if not_own := [f"{counted(labels[kind], 'label')} {words}" for kind, words in kinds.items() if labels[kind]]:
        said.append(f"Left out of every figure: {listed(not_own)}.")
    if labels["other_version"]:
        said.append(
            f"Left out of the labelers' agreement on the verdict: {counted(labels['other_version'], 'label')} whose "
            "rubric version asks for it differently from the others on the case."
        )
    if labels["late"]:
        said.append(f"Left out of the labelers' figures: {counted(labels['late'], 'label')} made after adjudication.")
    if models := [labeler.name for labeler in report.labelers if labeler.kind == "model"]:
        said.append(f"The labels of {listed(models)} are model-labelled, not people's work.")
    if report.groups < report.cases:
        said.append(
            f"The {report.cases:,} cases come from {counted(report.groups, 'seed')}. Intervals treat cases as "
            "independent, so they may be too narrow."
        )
    return said
