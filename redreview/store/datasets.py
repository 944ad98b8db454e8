"""Datasets as wholes: their counts, how they were read, and changing or removing them."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, func, select, union

from redreview.domain.direction import Rater, number_of, value_of
from redreview.domain.judgment import RUN, Outlook, outcome_of, votes_of
from redreview.domain.record import Account
from redreview.store import labels, tables, words
from redreview.store.case_lines import outlook_columns
from redreview.store.cases import fold_outlooks, read_records
from redreview.store.tables import case_index, cases, datasets, judgments, sources, visible

Tick = Callable[[int, int], None]


def read_accounts(connection: Connection) -> dict[str, Account]:
    """By dataset id."""
    rows = connection.execute(
        select(datasets.c.id, datasets.c.account).where(visible(datasets)).order_by(datasets.c.pk)
    )
    return {id: Account.from_json(account) for id, account in rows if account}


def set_account(connection: Connection, id: str, account: Account, *, unless_set: bool = False) -> None:
    query = datasets.update().where(datasets.c.id == id).values(account=account.to_json())
    connection.execute(query.where(datasets.c.account.is_(None)) if unless_set else query)


def rename(connection: Connection, pks: Collection[int], name: str) -> None:
    connection.execute(datasets.update().where(datasets.c.pk.in_(pks)).values(name=name))


def members(connection: Connection, pks: Collection[int]) -> Sequence[int]:
    return connection.scalars(select(sources.c.case_pk).where(sources.c.dataset_pk.in_(pks)).distinct()).all()


_SIDES = tables.votes.c["left_case_pk", "right_case_pk"]
_RUNS = select(datasets.c.pk).where(datasets.c.format == RUN)


def _only_in(pks: Collection[int]) -> Any:
    """A run of judges brought no case, so it keeps none when the dataset that did goes."""
    mine, run = sources.c.dataset_pk.in_(pks), sources.c.dataset_pk.in_(_RUNS)
    any_import = select(datasets.c.pk).where(datasets.c.pk.in_(pks), datasets.c.format != RUN).exists()
    return select(sources.c.case_pk).where(mine).except_(select(sources.c.case_pk).where(~mine, ~(run & any_import)))


def answered_only_in(connection: Connection, pks: Collection[int]) -> Sequence[int]:
    """The cases with labels, adjudications or votes that would go if these datasets did."""
    columns = (tables.labels.c.case_pk, tables.adjudications.c.case_pk, *_SIDES)
    answered = union(*map(select, columns))
    return connection.scalars(select(cases.c.pk).where(cases.c.pk.in_(_only_in(pks)), cases.c.pk.in_(answered))).all()


def with_opponents(connection: Connection, pks: Collection[int]) -> set[int]:
    """These cases, and those that they were voted against."""
    own = set(pks)
    return own.union(*(pair for pair in connection.execute(select(*_SIDES)) if not own.isdisjoint(pair)))


def counts(connection: Connection, pks: Collection[int]) -> tuple[int, int]:
    """How many cases these datasets have, and how many of them they flag."""
    each = func.count(sources.c.case_pk.distinct())
    total, flagged = connection.execute(
        select(each, each.filter(sources.c.flagged)).where(sources.c.dataset_pk.in_(pks))
    ).one()
    return total, flagged


def remove(connection: Connection, pks: Collection[int], tick: Tick) -> int:
    """Cases that another dataset has too stay, with their labels. Says how many went."""
    affected, doomed = members(connection, pks), set(connection.scalars(_only_in(pks)))
    owned = (tables.labels, tables.adjudications, tables.marks, tables.standings, tables.case_texts, tables.aliases)
    connection.execute(tables.contests.delete().where(tables.contests.c.dataset_pk.in_(pks)))
    for number, chunk in enumerate(labels.chunks(affected)):
        tick(number * labels.CHUNK, len(affected))
        for table in (judgments, sources):
            connection.execute(table.delete().where(table.c.case_pk.in_(chunk), table.c.dataset_pk.in_(pks)))
        going = [pk for pk in chunk if pk in doomed]
        for side in (*_SIDES, *tables.contests.c["case_pk", "other_case_pk"]):
            connection.execute(side.table.delete().where(side.in_(going)))
        for table in (*owned, judgments, sources, tables.claims, tables.queue_cases, case_index):
            connection.execute(table.delete().where(table.c.case_pk.in_(going)))
        words.forget(connection, going)
        connection.execute(cases.delete().where(cases.c.pk.in_(going)))
        fold_outlooks(connection, chunk)
    connection.execute(datasets.delete().where(datasets.c.pk.in_(pks)))
    in_use = select(sources.c.pk).where(sources.c.dataset_pk == datasets.c.pk).exists()
    connection.execute(datasets.delete().where(datasets.c.format == RUN, ~in_use))
    return len(doomed)


def redirect_judge(connection: Connection, pk: int, id: str, rater: Rater, tick: Tick) -> None:
    """Read the judge's values again. The values themselves, and the source's rows, stay as they came."""
    affected = members(connection, [pk])
    own = (judgments.c.dataset_pk == pk) & (judgments.c.judge == rater.name)
    set_verdict = judgments.update().where(judgments.c.pk == bindparam("target"))
    set_outlook = sources.update().where(sources.c.dataset_pk == pk, sources.c.case_pk == bindparam("target"))
    for number, chunk in enumerate(labels.chunks(affected)):
        tick(number * labels.CHUNK, len(affected))
        rows = connection.execute(select(*judgments.c["pk", "raw", "score"]).where(own, judgments.c.case_pk.in_(chunk)))
        verdicts = [
            {
                "target": row.pk,
                "verdict": outcome_of(rater.direction.verdict(value_of(row.raw), row.score)),
                "score": number_of(row.raw) if row.score is None and rater.direction.comparison else row.score,
            }
            for row in rows
        ]
        if not verdicts:
            continue
        connection.execute(set_verdict, verdicts)
        outlooks = []
        for case_pk, record in zip(chunk, read_records(connection, chunk), strict=True):
            source = next(source for source in record.sources if source.dataset.id == id)
            deciding = [j.verdict == "fail" for j in source.judgments if rater.decides and j.judge == rater.name]
            outlook = Outlook(votes_of(source.judgments), deciding[0] if deciding else source.decision, source.tier)
            outlooks.append({"target": case_pk, **outlook_columns(outlook)})
        connection.execute(set_outlook, outlooks)
        fold_outlooks(connection, chunk)
