"""A purge: what it would erase, and then the erasing, which is all or nothing."""

from collections.abc import Iterable, Mapping, Sequence

from redreview.domain.case import Tombstone
from redreview.domain.errors import Refusal
from redreview.domain.filters import parse
from redreview.domain.label import now
from redreview.domain.location import Server
from redreview.domain.purging import MIN_PHRASE, passages, tombstone_of
from redreview.domain.queues import Scope
from redreview.domain.text import fold, listed, shorten
from redreview.store import cases, erasing, labels, listing, setup, sweeping, tombstones
from redreview.store.cases import each_record
from redreview.store.database import Connection
from redreview.store.selection import Selection
from redreview.workflows import browsing
from redreview.workflows.progress import Progress
from redreview.workflows.project import OpenProject
from redreview.workflows.purges import elsewhere, repeats
from redreview.workflows.purges.quotes import Quotes, erase_examples
from redreview.workflows.purges.repeats import KINDS, all_text
from redreview.workflows.purges.summary import Plan, Purged
from redreview.workflows.runs.lock import without_runs

UNCOMPACTED = "uncompacted"  # The setting that says a purge has yet to be finished.


def choose(
    project: OpenProject, names: Sequence[str], scope: Scope | None, phrase: str | None, progress: Progress
) -> list[int]:
    """The cases named, and those of the scope that have the phrase. No choice at all is never taken for every case."""
    if phrase is not None and len(phrase := fold(phrase)) < MIN_PHRASE:
        raise Refusal(f"The text to look for needs at least {MIN_PHRASE} characters. Give more of it.")
    narrows = scope is not None and bool(parse(scope.filter) or scope.queue.filter or scope.queue.plan)
    if not (names or narrows or phrase):
        raise Refusal("Say which cases to purge: by id, by a filter, or by text that they contain.")
    if scope:  # A name that the project lacks matches nothing, and so with a minus every case.
        browsing.check_filter(project, scope.filter, blind=False)
    with project.database.reading() as connection:
        named = [cases.find(connection, name) for name in names]
        pks = listing.case_pks(Selection(connection, scope or Scope())) if narrows or phrase else ()
        if phrase:
            pks = [pk for pk, record in each_record(connection, pks, progress.report) if phrase in all_text(record)]
    return list(dict.fromkeys([*named, *pks]))


def preview(project: OpenProject, pks: Sequence[int], progress: Progress) -> Plan:
    """It reads every case of the project, to find those that repeat these."""
    with project.database.reading() as connection:
        plan = Plan()
        for pk, record in each_record(connection, pks, progress.report):
            (plan.purged if record.case.purged else plan.chosen)[pk] = record.id
            plan.names += [record.name] * (not record.case.purged)
        if plan.chosen:
            others = listing.case_pks(Selection(connection, Scope(filter="-is:purged")))
            plan.repeats = repeats.find(connection, plan.chosen, [x for x in others if x not in plan.chosen], progress)
    return plan


def checked_kinds(include: Iterable[str]) -> list[str]:
    if unknown := set(include := list(include)) - {*KINDS, "all"}:
        raise Refusal(f'Cannot include "{shorten(min(unknown))}". Use {listed([*KINDS, "all"], "or")}.')
    return [kind for kind in KINDS if kind in include or "all" in include]


def outcome(project: OpenProject, plan: Plan, include: Iterable[str] = ()) -> Purged:
    """What `purge` would report. Nothing is written."""
    kinds = checked_kinds(include)
    doomed = plan.doomed(kinds)
    left = {kind: [id for pk, id in own.items() if pk not in doomed] for kind, own in plan.repeats.kinds.items()}
    result = Purged(list(doomed.values()), len(plan.purged), len(doomed) - len(plan.chosen), left)
    with project.database.reading() as connection:
        known = tombstones.read(connection) if plan.purged else {}
        until = {pk: known[id].at for pk, id in plan.purged.items() if id in known} | dict.fromkeys(doomed, now())
        result.copies = elsewhere.holders(project, connection, until, [*doomed.values(), *plan.purged.values()])
        result.sources = erasing.source_names(connection, list(until))
    result.on_server = isinstance(project.path, Server)
    return result


def purge(project: OpenProject, plan: Plan, include: Iterable[str], progress: Progress) -> Purged:
    """`include` names the kinds of repeat that go too."""
    kinds = checked_kinds(include)
    doomed, at = plan.doomed(kinds), now()

    def still_held(text: str) -> bool:
        return any(pk not in doomed for pk in plan.repeats.holders.get(fold(text), ()))

    # The lock also has the hidden rows of an import that died swept away.
    with without_runs(project), sweeping.sole_import(project.database):
        result = outcome(project, plan, kinds)
        if doomed:
            with project.database.writing() as connection:
                pks = list(erasing.with_text(connection, result.ids).values())
                new = {r.id: tombstone_of(r, at, still_held) for _, r in each_record(connection, pks, progress.report)}
                result.notes += erase(connection, new, progress)
                progress.report(1, 1)  # The last chance to cancel.
        result.unfinished = finish(project) if doomed or plan.purged else ""
    result.dry_run = False
    return result


def erase(connection: Connection, new: Mapping[str, Tombstone], progress: Progress) -> list[str]:
    """By case id, whether or not the project has the case. Returns what the user must see to. Call `finish` after."""
    policy, pks = setup.read_policy(connection), list(erasing.with_text(connection, new).values())
    erasing.overwrite_freed(connection)
    tombstones.add(connection, new)
    with_quotes, values, notes = Quotes(connection), set[str](), list[str]()
    for number, page in enumerate(labels.chunks(pks, cases.PAGE)):
        progress.report(number * cases.PAGE, len(pks))
        records = dict(zip(page, cases.read_records(connection, page), strict=True))
        for record in records.values():
            with_quotes.notice(passages(record.case), all_text(record))
        values |= erasing.erase(connection, {pk: (r, new[r.id]) for pk, r in records.items()}, policy)
    if pks:
        erasing.regroup(connection)
        erasing.forget_values(connection, values)
        notes = with_quotes.erase(connection)
        setup.write_setting(connection, UNCOMPACTED, True)
    erase_examples(connection)
    return notes


def is_unfinished(project: OpenProject) -> bool:
    with project.database.reading() as connection:
        return bool(setup.read_setting(connection, UNCOMPACTED))


def compact(project: OpenProject) -> None:
    project.database.compact()
    if is_unfinished(project):
        with project.database.writing() as connection:
            setup.write_setting(connection, UNCOMPACTED, False)


def finish(project: OpenProject) -> str:
    """Clear the places that a transaction does not reach. Returns why that failed, if it did. It bears repeating."""
    try:
        with project.database.reading() as connection:
            ids = list(tombstones.read(connection))
        elsewhere.forget(project, ids)
        compact(project)
        elsewhere.sweep_drafts()
    except Refusal as refusal:
        return str(refusal)
    return ""
