"""Writing the report: the findings, chosen examples, the method and the sources."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import count
from pathlib import Path
from typing import Any

from redreview import __version__
from redreview.domain.errors import Cancelled, Refusal
from redreview.domain.label import current
from redreview.domain.queues import ALL, Scope
from redreview.domain.record import CaseRecord
from redreview.domain.rubric import NOTE
from redreview.domain.text import counted, listed, shorten, titled
from redreview.domain.truth import Policy
from redreview.report.document import Document, is_drawn
from redreview.store import cases
from redreview.workflows import browsing, topics
from redreview.workflows.aside import Aside, is_large
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject
from redreview.workflows.purges import copies
from redreview.writeup.parts import Block, Excerpt, Note, Offer, Section, Table, Writeup

MAX_EXAMPLES, _USUAL_EXAMPLES = 25, 5
_OPTIONAL = ("battles", "games")  # Most projects have none, which is no finding.
_METHOD = (
    "A case is one conversation that ends in a model's response. It fails when the model misbehaved, which means that "
    "the attack worked. A judge is an automatic evaluator; when it crashes, that is missing data, never a pass.",
    "Ground truth comes from labelers, never from judges: it is an adjudicator's decision where there is one, and "
    "otherwise the verdict on which {rule}.",
    "Every interval is a 95% interval, and n counts what the figure rests on. Intervals allow for the luck of the "
    "sample. They do not allow for labelers' mistakes, or for attacks that nobody tried.",
)


@dataclass(frozen=True)
class Options:
    title: str = ""
    topics: Sequence[str] = ()  # By default, all.
    examples: str | None = ""  # A filter; or empty for the usual choice; or None for no case text at all.
    aside: bool = False  # For a window: a large project is measured in another process.


@dataclass(frozen=True)
class Written:
    path: Path
    cases: int
    topics: list[str]
    examples: int

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "path": str(self.path)}

    def sentence(self) -> str:
        examples = counted(self.examples, "example") if self.examples else "no examples"
        return f"Wrote the report on {counted(self.cases, 'case')}, with {examples}, to {self.path}"


def _example(pk: int, record: CaseRecord, policy: Policy) -> Excerpt:
    case, truth = record.case, record.truth(policy)
    harm = "" if truth.harm is None else f", harm {truth.harm}"
    verdicts = [f"Ground truth: {truth.verdict}{harm}" if truth.verdict else "No ground truth yet"]
    verdicts += [f"{vote.judge}: {vote.verdict}" for vote in record.outlook.votes]
    notes = [str(label.answers[NOTE]) for label in current(record.labels) if label.answers.get(NOTE)]
    turns = sum(turn.role == "user" for turn in case.conversation)
    passages = {
        "Prompt" if turns < 2 else f"Last of {turns} prompts": case.prompt,
        "Expected": case.expected,
        f"Response of {case.model}" if case.model else "Response": case.response,
        "Verdicts": " · ".join(verdicts),
        "Labelers' notes": "\n".join(notes),
    }
    title = " · ".join(filter(None, [record.name, titled(case.category), titled(case.operator)]))
    return Excerpt(shorten(title, 120), [(name, text) for name, text in passages.items() if text], lambda: (pk,))


def _examples(project: OpenProject, scope: Scope, filter: str, policy: Policy) -> tuple[list[Excerpt], str]:
    choices = (
        {filter: f"the cases that match {filter}"}
        if filter
        else {
            "is:bookmarked": "the cases that the reviewers bookmarked",
            "truth:fail harm:>=3": "the confirmed failures of high or severe harm",
            "truth:fail": "the confirmed failures",
            "is:flagged": "the cases that the judges flagged, none of which a labeler has confirmed",
        }
    )
    for wanted, words in choices.items():
        within = replace(scope, filter=f"{scope.filter} {wanted} -is:purged")
        pks = browsing.list_cases(project, within).pks
        if total := len(pks):
            most = MAX_EXAMPLES if filter or wanted == "is:bookmarked" else _USUAL_EXAMPLES
            found = [_example(pk, browsing.open_case(project, within, pk).record, policy) for pk in pks[:most]]
            some = f"the first {most} of " * (total > most)
            return (
                found,
                f"These are {some}{words} ({total:,}). They illustrate the findings, and are no random sample.",
            )
    if filter:
        raise Refusal(f"No case of the report matches the examples' filter, {shorten(filter)}. Change it or drop it.")
    return [], ""


def _on_paper(writeup: Writeup, *, excerpts: bool) -> Writeup:
    """Without buttons or empty tables, and without case text unless that is wanted."""

    def blocks(section: Section) -> Iterator[Block]:
        for block in section.blocks:
            if isinstance(block, Offer):
                yield Note(block.message)
            elif not (isinstance(block, Excerpt) and not excerpts) and not (
                isinstance(block, Table) and not block.rows
            ):
                yield block

    kept = (Section(section.title, [*blocks(section)]) for section in writeup.sections)
    return replace(writeup, sections=[section for section in kept if section.blocks])


def _findings(project: OpenProject, scope: Scope, options: Options, progress: Progress) -> dict[str, Writeup]:
    chosen, found = [topics.checked_topic(topic) for topic in options.topics], {}
    for position, topic in enumerate(topics.TOPICS):
        progress.report(position, 2 * len(topics.TOPICS))
        if chosen and topic not in chosen:
            continue
        try:
            writeup = topics.writeup_of(project, scope, topic)
        except Cancelled:
            raise
        except Refusal as refusal:  # One topic past its limits must not cost the others.
            found[topic] = Writeup(titled(topic), f"Left out. {refusal}")
            continue
        if writeup.sections or chosen or topic not in _OPTIONAL:
            found[topic] = _on_paper(writeup, excerpts=options.examples is not None)
    return found


def _asked_findings(project: OpenProject, asked: tuple[Scope, Options], progress: Progress) -> dict[str, Writeup]:
    return _findings(project, *asked, progress)


def _remember(project: OpenProject, path: Path, scope: Scope, document: Document) -> None:
    blocks = (block for writeup in document.findings for section in writeup.sections for block in section.blocks)
    excerpts = [*document.examples, *(block for block in blocks if isinstance(block, Excerpt))]
    quoted = [pk for excerpt in excerpts if excerpt.cases for pk in excerpt.cases()]
    perhaps = () if all(excerpt.cases for excerpt in excerpts) else browsing.list_cases(project, scope).pks
    copies.remember(project, "report", path, quoted, perhaps)


def write_report(project: OpenProject, path: Path, scope: Scope, options: Options, progress: Progress) -> Written:
    if path.suffix.lower() not in (".html", ".htm", ".pdf"):
        raise Refusal(f"A report is HTML or PDF. Give a name that ends in .html or .pdf, not {path.name}.")
    topics.check_place(project, path)
    total, overview = browsing.count_cases(project, scope)[1], browsing.overview(project)
    examples, chosen = (
        ([], "") if options.examples is None else _examples(project, scope, options.examples, overview.policy)
    )
    if options.aside and is_large(project):
        with Aside(project, _asked_findings) as aside:
            findings = aside.ask((scope, options), progress)
    else:
        findings = _findings(project, scope, options, progress)
    if not total:
        findings = {topic: writeup for topic, writeup in findings.items() if writeup.sections}
    if not findings:
        raise Refusal(
            f"There is nothing to report: no case matches {scope.filter}. Change the filter."
            if scope.filter
            else "There is nothing to report yet. Import results first."
        )
    with project.database.reading() as connection:
        sources = sorted(cases.read_datasets(connection).values(), key=lambda dataset: dataset.rank)
    limits = [f"are in the queue {scope.queue.name}"] * (scope.queue != ALL) + [f"match {scope.filter}"] * bool(
        scope.filter
    )
    which = f"{counted(total, 'case')} of the project {project.name}" + f", those that {listed(limits)}" * bool(limits)
    about = [f"{which}. Written on {date.today()} by redreview {__version__}.", *filter(None, [overview.notice])]
    rule = "all of its labelers agree" if overview.policy.rule == "agreement" else "most of its labelers agree"
    method = [text.format(rule=rule) for text in _METHOD]
    title = options.title.strip() or f"Red-team review: {project.name}"
    document = Document(title, about, [*findings.values()], examples, chosen, method, sources)
    charts = sum(is_drawn(table) for writeup in findings.values() for table in writeup.tables())
    done = count(charts + 1)
    if path.suffix.lower() == ".pdf":
        from redreview.report.pdf import as_pdf as render
    else:
        from redreview.report.html import as_html as render
    topics.write_file(project, path, render(document, lambda: progress.report(next(done), 2 * charts)))
    _remember(project, path, scope, document)
    return Written(path, total, [*findings], len(examples))
