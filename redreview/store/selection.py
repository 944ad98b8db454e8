"""Turning a scope into SQL."""

from collections.abc import Sequence
from copy import copy
from difflib import get_close_matches
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    FromClause,
    Select,
    and_,
    bindparam,
    false,
    func,
    or_,
    select,
    true,
)

from redreview.domain.errors import Refusal
from redreview.domain.filters import Term, parse
from redreview.domain.queues import NEEDS_ADJUDICATION, REVEALING_SORTS, Scope
from redreview.domain.text import fold, listed, loose, shorten, storable
from redreview.store import audits, words
from redreview.store.bulk import on_server
from redreview.store.case_lines import decode_votes, vote_prefix
from redreview.store.cases import read_datasets
from redreview.store.labelers import read_care
from redreview.store.sparing import spared
from redreview.store.tables import (
    aliases,
    case_index,
    cases,
    claims,
    labelers,
    marks,
    queue_cases,
    queues,
    sources,
    standings,
    visible,
)
from redreview.store.tombstones import PURGED

Condition = ColumnElement[bool]
_case = case_index.c
_mine = standings.alias("mine")
_OPENING = 8 * words.BLOCK - 1
_MANY = 20_000  # Rows.
_LISTED = 12  # Of the names that a refusal offers.


def distinct(connection: Connection, column: ColumnElement[str]) -> list[str]:
    return sorted(
        value for value in connection.scalars(select(column).distinct().where(visible(column.table))) if value
    )


def _occurs(connection: Connection, table: FromClause, condition: Condition) -> bool:
    return bool(connection.scalar(select(true()).where(table.c.case_pk < _MANY, condition, visible(table)).limit(1)))


def is_known(connection: Connection, column: ColumnElement[str], name: str) -> bool:
    """Whether one of the first cases has just this name, which spares reading every name that there is."""
    return bool(name) and name == storable(name) and _occurs(connection, column.table, column == name)


def judge_names(connection: Connection) -> list[str]:
    votes = {vote for encoded in distinct(connection, _case.votes) for vote in decode_votes(encoded)}
    return list(dict.fromkeys(vote.judge for vote in sorted(votes, key=lambda v: (v.role != "panel", v.judge))))


def _meant(wanted: str, known: Sequence[str]) -> list[str]:
    """The known names that were meant, whatever their case; "llama-3" also finds "groq/llama-3"."""
    exact = [value for value in known if value == wanted]
    return exact or [v for v in known if loose(wanted) in (loose(v), loose(v.rpartition("/")[2]))]


def known_names(what: str, wanted: str, known: Sequence[str]) -> list[str]:
    if found := _meant(wanted, known):
        return found
    names = list(dict.fromkeys(known))
    if len(names) > _LISTED:
        nearest = get_close_matches(wanted, names, _LISTED // 2, cutoff=0)
        names = [*nearest, f"{len(names) - len(nearest):,} more"]
    raise Refusal(f'There is no {what} "{shorten(wanted)}". This project has {listed(map(shorten, names))}.')


class Selection:
    """The cases of a scope. `outlook` has the judges' columns: the newest, or those of the dataset named."""

    def __init__(self, connection: Connection, scope: Scope) -> None:
        self.connection, self.scope = connection, scope
        self.terms = parse(scope.queue.filter) + parse(scope.filter)
        if scope.blind and (scope.sort in REVEALING_SORTS or any(term.reveals for term in self.terms)):
            raise Refusal("This would give verdicts away, so blind mode does not allow it.")
        self.source: FromClause = case_index
        self.outlook: Any = _case
        self.dataset_ids: set[str] = set()
        self._until: int | None = None  # The last pk for which the search index is read.
        self._searches: dict[tuple[str, int | None], Condition] = {}
        if scope.picked is not None and len(scope.picked) < words.BLOCK:
            self._until = 0  # So few are sooner scanned.
        named = [term for term in self.terms if term.field == "dataset" and not term.negated]
        if len(named) == 1 and len(named[0].values) == 1:
            datasets = self._datasets(named[0])
            self.dataset_ids = set(datasets.values())
            narrowed = sources.alias("narrowed")
            latest = select(func.max(sources.c.pk)).where(
                sources.c.case_pk == _case.case_pk, sources.c.dataset_pk.in_(datasets), visible(sources)
            )
            self.source = case_index.join(narrowed, narrowed.c.pk == latest.correlate(case_index).scalar_subquery())
            self.outlook = narrowed.c

    def select(self, *columns: Any) -> "Select[*tuple[Any, ...]]":
        source = self._in_queue()
        if self.scope.sort == "mine" and self.scope.labeler is not None:
            source = source.outerjoin(_mine, (_mine.c.case_pk == _case.case_pk) & (_mine.c.labeler_pk == self._me()))
        query = select(*columns).select_from(source).where(visible(case_index), self._all(self.terms))
        if self.scope.spare and (care := read_care(self.connection, self.scope.labeler or "")).opts_out:
            query = query.where(~spared(care))
        if self.scope.picked is None:
            return query
        # Written into the statement, since there may be more of them than SQLite takes parameters.
        return query.where(_case.case_pk.in_(bindparam("picked", self.scope.picked, literal_execute=True)))

    def check(self) -> None:
        """Refuse a name that the project lacks, without searching."""
        self._all([term for term in self.terms if term.field != "text"])

    def opening(self, *columns: Any) -> "Select[*tuple[Any, ...]] | None":
        """A search of the first cases alone, where they come first. It often fills a page, from little of the index."""
        searches = any(term.field == "text" for term in self.terms)
        if not searches or self.scope.sort or self.scope.descending or self._own_order() is not _case.case_pk:
            return None
        (first := copy(self))._until = _OPENING
        return first.select(*columns).where(_case.case_pk <= _OPENING)

    def _in_queue(self) -> FromClause:
        """Of a shared queue, a labeler has the cases that were dealt or leased to them, and others its work."""
        if self.scope.queue.plan is None:
            return self.source
        queue = select(queues.c.pk).where(queues.c.id == self.scope.queue.id).scalar_subquery()
        if self.scope.labeler is None:
            table, own = queue_cases, queue_cases.c.role == "work"
        else:
            table, own = claims, claims.c.labeler_pk == self._me()
        return self.source.join(table, (table.c.case_pk == _case.case_pk) & (table.c.queue_pk == queue) & own)

    def _me(self) -> Any:
        """One pk rather than a list, so that an index gives the order, and a join one row."""
        named = labelers.c.folded_name == fold(self.scope.labeler or "")
        return select(func.min(labelers.c.pk)).where(named).scalar_subquery()

    def _own_order(self) -> Any:
        if self.scope.queue.audit:
            return audits.turn(self.scope.queue, self.scope.labeler)
        if self.scope.queue.plan:
            return queue_cases.c.position if self.scope.labeler is None else claims.c.turn
        return -_case.spread if self.scope.queue == NEEDS_ADJUDICATION else _case.case_pk

    def holds(self, filter: str) -> Condition:
        return self._all(parse(filter))

    def order(self) -> list[Any]:
        said, anyone = ("verdict", "harm"), select(standings).where(standings.c.case_pk == _case.case_pk).limit(1)
        mine: list[Any] = [_mine.c[name] for name in said]
        if self.scope.labeler is None:
            mine = [anyone.with_only_columns(standings.c[name]).scalar_subquery() for name in said]
        flagged = self.outlook.flagged
        keys = {
            "": [self._own_order()],
            "name": [_case.source_id],
            "category": [_case.category],
            "operator": [_case.operator],
            "model": [_case.model],
            "prompt": [_case.preview],
            "labels": [_case.label_count],
            "tier": [self.outlook.tier],
            "judges": [
                flagged,
                flagged != self.outlook.judges_split,
                self.outlook.votes,
            ],  # From pass, by splits, to fail.
            "truth": [_case.truth_verdict, _case.truth_harm, _case.disputed],
            "mine": mine,
        }[self.scope.sort]
        return [(key.desc() if self.scope.descending else key.asc()).nulls_last() for key in keys] + [_case.case_pk]

    def leading(self, count: int) -> Condition:
        """True of the first cases in order, and of few others."""
        if self.scope.sort == "mine" and self.scope.labeler is not None:
            return self._leading_by_label(count)
        return self._leading_by_name(count) if self.scope.sort == "name" and self.scope.descending else true()

    def _leading_by_label(self, count: int) -> Condition:
        """Ties go by pk, so a late case overtakes a page of early ones only by its label. No other is looked up."""
        early = self.select(_mine.c.verdict, _mine.c.harm).where(_case.case_pk < _MANY).order_by(*self.order())
        if not (last := self.connection.execute(early.offset(count).limit(1)).first()):
            return true()

        def before(column: ColumnElement[Any], value: object) -> Condition:
            return column.is_not(None) if value is None else column > value if self.scope.descending else column < value

        verdict, harm = standings.c.verdict, standings.c.harm
        overtakes = before(verdict, last.verdict) | ((verdict == last.verdict) & before(harm, last.harm))
        return (_case.case_pk < _MANY) | self._has(standings, standings.c.labeler_pk == self._me(), overtakes)

    def _leading_by_name(self, count: int) -> Condition:
        """Names mostly rise with the pk. In falling order each case would then push out the last of the best so far."""
        last = self.connection.scalar(select(func.max(_case.case_pk))) or 0
        names = self.select(_case.source_id).where(_case.case_pk > last - _MANY).order_by(_case.source_id.desc())
        bound = self.connection.scalar(names.offset(count).limit(1))
        return true() if bound is None else _case.source_id >= bound

    def _all(self, terms: Sequence[Term]) -> Condition:
        conditions = [(self._term(term), term.negated) for term in terms]
        # Not a plain NOT: a case with no ground truth is one whose ground truth is not fail.
        return and_(true(), *(~func.coalesce(c, false()) if negated else c for c, negated in conditions))

    def _term(self, term: Term) -> Condition:
        match term.field:
            case "text":
                if (key := (term.values[0], self._until)) not in self._searches:
                    self._searches[key] = words.holding(self.connection, *key)
                return self._searches[key]
            case "category" | "operator" | "model":
                return _case[term.field].in_(self._values(term, _case[term.field]))
            case "tier":
                return or_(
                    self.outlook.tier.in_(self._values(term, sources.c.tier if self.dataset_ids else _case.tier))
                )
            case "dataset":
                return self._often_has(sources, sources.c.dataset_pk.in_(self._datasets(term)), visible(sources))
            case "audit":
                known = {queue.name: queue for queue in audits.read_audits(self.connection)}
                names = [name for value in term.values for name in known_names("audit", value, list(known))]
                return or_(*(_case.case_pk.in_(audits.sample(known[name])) for name in names))
            case "id":
                names = [fold(value) for value in term.values]
                by_id = select(cases.c.pk).where(cases.c.id.in_(names)).correlate(None)
                return _case.case_pk.in_(by_id) | self._has(aliases, aliases.c.alias.in_(names))
            case "judge":
                exact = _occurs(self.connection, case_index, self._voted(_case.votes, vote_prefix(term.name)))
                judges = [term.name] if exact else known_names("judge", term.name, judge_names(self.connection))
                votes = [vote_prefix(judge, verdict) for judge in judges for verdict in term.values or [""]]
                return or_(*(self._voted(self.outlook.votes, vote) for vote in votes))
            case "truth":
                special = {"none": _case.truth_verdict.is_(None), "any": _case.truth_verdict.is_not(None)}
                return or_(*(special.get(value, _case.truth_verdict == value) for value in term.values))
            case "why":
                untagged = (_case.truth_state == "adjudication") & _case.split_tag.is_(None)
                return or_(*(untagged if tag == "none" else _case.split_tag == tag for tag in term.values))
            case "harm":
                return _case.truth_harm.in_([int(level) for level in term.values])
            case "labeler":
                verdicts = standings.c.verdict.in_(term.values) if term.values else true()
                return self._often_has(standings, self._of(term.name, standings), verdicts)
            case _:
                return or_(*(self._state(state) for state in term.values))

    def _values(self, term: Term, column: ColumnElement[str]) -> list[str]:
        if all(is_known(self.connection, column, value) for value in term.values):
            return list(term.values)
        known = distinct(self.connection, column)
        return [name for value in term.values for name in _meant(value, known)]

    def _voted(self, votes: ColumnElement[str], vote: str) -> Condition:
        # Not LIKE, which would take two judges that differ in letter case for one.
        return (func.strpos if on_server(self.connection) else func.instr)(votes, vote) > 0

    def _state(self, state: str) -> Condition:
        me = self.scope.labeler
        match state:
            case "flagged" | "judges-split":
                return or_(self.outlook[state.replace("-", "_")])
            case "purged":
                return _case.case_pk.in_(PURGED)
            case "disputed":
                return _case.disputed
            case "adjudicated":
                return _case.truth_state == "adjudication"
            case "bookmarked" | "skipped":
                return self._has(marks, self._of(me, marks), marks.c[state])
            case "labelled":
                return self._often_has(standings, self._of(me, standings))
            case "audited":
                return audits.audited(self.connection, None if me is None else self._of(me, standings))
            case "outdated":
                return self._has(standings, self._of(me, standings), standings.c.outdated)
            case "looked-again":
                return self._has(standings, self._of(me, standings), standings.c.looked_again)
            case _:
                return or_(
                    *(
                        self._has(standings, self._of(me, standings), standings.c.blind_verdict == mine)
                        & (self.outlook.panel_verdict == theirs)
                        for mine, theirs in (("fail", "pass"), ("pass", "fail"))
                    )
                )

    @staticmethod
    def _has(table: FromClause, *conditions: Condition) -> Condition:
        return _case.case_pk.in_(select(table.c.case_pk).where(*conditions).correlate(None))

    def _often_has(self, table: FromClause, indexed: Condition, *conditions: Condition) -> Condition:
        """SQLite lists all the rows before its first case, unless told to look each case up, which suits many."""
        probe = select(true()).select_from(table).where(indexed).offset(_MANY).limit(1)
        if on_server(self.connection) or not self.connection.scalar(probe):
            return self._has(table, indexed, *conditions)
        own = select(table.c.case_pk).where(table.c.case_pk == _case.case_pk, indexed, *conditions)
        return own.correlate(case_index).exists()

    @staticmethod
    def _of(labeler: str | None, table: FromClause) -> Condition:
        if labeler is None:
            return true()
        return table.c.labeler_pk.in_(select(labelers.c.pk).where(labelers.c.folded_name == fold(labeler)))

    def _datasets(self, term: Term) -> dict[int, str]:
        known = read_datasets(self.connection)
        names = [dataset.name for dataset in known.values()]
        wanted = {name for value in term.values for name in known_names("dataset", value, names)}
        return {pk: dataset.id for pk, dataset in known.items() if dataset.name in wanted}
