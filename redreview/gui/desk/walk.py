"""Going through a queue: its list of cases, and the one in hand."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from redreview.domain.errors import Gone, Refusal, Unavailable
from redreview.domain.queues import DONE, LABEL_AGAIN, OPEN, REVEALING_SORTS, Listing, Queue, Scope
from redreview.gui.widgets import AFTER_PAINT_MS
from redreview.gui.workspace import Workspace
from redreview.workflows import browsing
from redreview.workflows.browsing import OpenCase

PAGE = 50  # Rows, which is more than most screens show.
_MERGED_AT_ONCE = 50_000  # Rows that the interface thread can merge within a frame.


class Walk(QObject):
    """The list is a snapshot, so that a case does not vanish from under the labeler once it is labelled."""

    asked = Signal()  # For the list.
    listed = Signal()
    relisted = Signal()  # The list was read anew, and a case chosen from it.
    moved = Signal()  # Another case is in hand, or none, or the same one has changed.
    foreseen = Signal(object)  # The case that is likely to be next.
    marked = Signal()  # The state of a row changed.

    def __init__(self, parent: QObject, workspace: Workspace, queue: Queue) -> None:
        super().__init__(parent)
        self._workspace, self.queue = workspace, queue
        self.picked: tuple[int, ...] | None = None
        self.sort, self.descending = "", False
        self.listing = Listing((), bytearray())
        self.refusal: Refusal | None = None  # Why there is no list.
        self.loading = False
        self.partial = False  # Only the first page is listed yet.
        self._listed_for: Scope | None = None
        self.case: OpenCase | None = None
        self.awaited: int | None = None  # The case that is to be in hand, once the server has sent it.
        self.row = -1  # Also when the case in hand is not in the list.
        self.request = 0  # Counts the times that the list was asked for.
        self._marked_meanwhile: dict[int, int] = {}  # Since the list was last asked for.
        self._advance_when_listed = False
        self._ahead_timer = QTimer(self, singleShot=True, interval=3 * AFTER_PAINT_MS)
        self._ahead_timer.timeout.connect(self._read_ahead)
        workspace.cases.arrived.connect(self._arrived)

    @property
    def blind(self) -> bool:
        workspace = self._workspace
        if self.queue == LABEL_AGAIN and not workspace.blind:
            return any(q.blind and q.plan and q.plan.includes(workspace.name) for q in workspace.overview.queues)
        return workspace.blind or self.queue.blind

    def scope(self) -> Scope:
        scope = replace(self._workspace.scope(self.queue), blind=self.blind, spare=True)
        sort = "" if scope.blind and self.sort in REVEALING_SORTS else self.sort
        return replace(scope, picked=self.picked, sort=sort, descending=self.descending and sort == self.sort)

    def relist(self, *, stay: bool = False, restart: bool = False) -> None:
        """Read the list again. The case in hand remains if it is in it, always with `stay`, never with `restart`.

        Of another list than the one on show, the first page comes first.
        """
        self.request += 1
        self._workspace.cases.outdate()
        request, self.loading, self._marked_meanwhile = self.request, True, {}
        workers, project, scope, asked_with = (
            self._workspace.workers,
            self._workspace.project,
            self.scope(),
            self._in_hand,
        )

        def page_arrived(result: tuple[Listing, bool]) -> None:
            nonlocal stay, restart
            page, has_case = result
            if request != self.request:
                return
            if len(page.pks) < PAGE:
                arrived(page)
                return
            self._take(page, partial=True)
            leaves = restart or not (stay or has_case or self._in_hand != asked_with)
            if leaves and OPEN in page.states and not self._advance_when_listed:
                stay, restart = True, False
                self.go(page.states.find(OPEN))
            else:
                self.moved.emit()
            read_all()

        def arrived(result: Listing | Refusal) -> None:
            if request != self.request:
                return
            self.loading, self.refusal = False, result if isinstance(result, Refusal) else None
            self._listed_for = scope
            self._take(Listing((), bytearray()) if isinstance(result, Refusal) else result)
            if self._advance_when_listed:
                self._advance_when_listed = False
                self.advance()
            elif restart or (self.row < 0 and not stay):
                first = self.listing.states.find(OPEN)
                self.go(first if self.queue.plan or self.queue.audit else max(first, 0))
            else:
                self.moved.emit()
                self._ahead_timer.start()
            self.relisted.emit()

        def read_all() -> None:
            workers.run("read", partial(browsing.list_cases, project, scope), arrived, arrived)

        self.asked.emit()
        if scope == self._listed_for and not self.partial:
            read_all()
        else:
            workers.run("read", partial(browsing.first_page, project, scope, PAGE, asked_with), page_arrived, arrived)

    def _take(self, listing: Listing, *, partial: bool = False) -> None:
        self.listing, self.partial = listing, partial
        for pk, state in self._marked_meanwhile.items():
            if (row := self.row_of(pk)) >= 0:
                listing.states[row] = state
        self.row = self._find_row()
        self.listed.emit()

    def catch_up(self) -> None:
        """Bring the list up to date where it stands. A worker does the merging, which takes long in a long list."""
        if self.loading:
            return
        project, scope, request, case = self._workspace.project, self.scope(), self.request, self.case
        keep = case.pk if case else None
        listing, before = self.listing, replace(self.listing, states=self.listing.states.copy())

        def work() -> tuple[Listing, Listing]:
            return (fresh := browsing.list_cases(project, scope)), before.merged(fresh, keep)

        def arrived(result: tuple[Listing, Listing]) -> None:
            if request != self.request:
                return
            if listing is self.listing and listing.states == before.states and keep == (self.case and self.case.pk):
                self._follow(result[1])
            elif len(self.listing.pks) + len(result[0].pks) <= _MERGED_AT_ONCE:
                self.merge(result[0])
            else:  # The labeler has moved on meanwhile.
                self._workspace.hear_again()
            self._workspace.cases.outdate()
            self.refresh()

        self._workspace.workers.run("read", work, arrived, lambda _: None)  # The next save says what is wrong.

    def merge(self, fresh: Listing) -> None:
        self._follow(self.listing.merged(fresh, self.case.pk if self.case else None))

    def _follow(self, merged: Listing) -> None:
        if merged != self.listing:
            self.listing, row = merged, self.row
            self.awaited = self.awaited if self.awaited is not None and self.row_of(self.awaited) >= 0 else None
            self.row = min(row, len(merged.pks) - 1) if self._in_hand is None else self._find_row()
            self.listed.emit()
            self.moved.emit()
            self._ahead_timer.start()

    def row_of(self, pk: int) -> int:
        return self.listing.row_of(pk, self.row)

    @property
    def _in_hand(self) -> int | None:
        return self.case.pk if self.case else self.awaited

    def _find_row(self) -> int:
        return -1 if self._in_hand is None else self.row_of(self._in_hand)

    def open(self, pk: int, row: int | None = None) -> None:
        """Case and screen change together, so that a key acts on the case shown. One that is late shows as none."""
        self.awaited = None
        try:
            case = self._workspace.cases.read(pk)
        except Gone:
            case = None
        except Unavailable:
            case = self.case if self.case and self.case.pk == pk else None
            self.awaited = None if case else pk
        except Refusal as refusal:
            self._workspace.failed.emit(refusal)
            case = None
        case = case and self._as_shown(case)
        self.case, self.row = case, self.row_of(pk) if row is None else row
        self.moved.emit()
        self._ahead_timer.start()

    def _as_shown(self, case: OpenCase) -> OpenCase:
        return case.for_audit() if self.queue.audit else case

    def _arrived(self, pk: int) -> None:
        if pk == self._in_hand:
            self.open(pk, self.row)

    def _read_ahead(self) -> None:
        cases, row, pks = self._workspace.cases, self.row, list[int]()
        while self.case and len(pks) < cases.depth and (row := self.listing.states.find(OPEN, row + 1)) >= 0:
            pks.append(self.listing.pks[row])
        if pks:
            cases.read_ahead(pks, lambda case: self.foreseen.emit(self._as_shown(case)))

    def refresh(self) -> None:
        if self.case:
            self.open(self.case.pk, self.row)

    def go(self, row: int) -> None:
        if 0 <= row < len(self.listing.pks):
            self.open(self.listing.pks[row], row)
        else:
            self.case = self.awaited = None
            self.moved.emit()

    def step(self, by: int) -> None:
        if self.partial and not 0 <= self.row < len(self.listing.pks) - by:
            return  # Its neighbour is not known yet.
        if self.listing.pks and self._in_hand is None:
            self.go(max(self.row, 0))
        elif 0 <= self.row + by < len(self.listing.pks):
            self.go(self.row + by)
        elif self.listing.pks:
            self._workspace.said.emit(f"This is the {'last' if by > 0 else 'first'} case of the list")

    def mark(self, pk: int, state: int) -> None:
        if self.loading:
            self._marked_meanwhile[pk] = state
        row = self.row if self.case and self.case.pk == pk else self.row_of(pk)
        if row >= 0:
            self.listing.states[row] = state
            self.marked.emit()

    def mark_done(self, pks: Collection[int]) -> None:
        for row in self.listing.rows_of(pks):
            self.listing.states[row] = DONE

    def finish_case(self, state: int) -> None:
        """Mark the case in hand and move on."""
        assert self.case
        revisited = self.row >= 0 and self.listing.states[self.row] == DONE
        self.mark(self.case.pk, DONE if revisited else state)
        if self.loading and (self.row < 0 or (self.partial and OPEN not in self.listing.states[self.row + 1 :])):
            self._advance_when_listed = True
            self.go(-1)
        elif revisited and OPEN not in self.listing.states:
            self.go(self.row + 1)
        else:
            self.advance()

    def advance(self) -> None:
        if self.case is None and self.awaited is not None and self.row >= 0:
            return
        later = self.listing.states.find(OPEN, self.row + 1)
        self.go(later if later >= 0 else self.listing.states.find(OPEN))
