"""A column of cards in one read-only text widget."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QEvent, QMimeData, QObject, QRect, Qt, Signal
from PySide6.QtGui import QFocusEvent, QInputEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit

from redreview.gui.case.cards import Card, Part
from redreview.gui.case.paging import EARLIER, LATER, Page, page_of
from redreview.gui.case.typeset import Piece, Typeset
from redreview.gui.widgets import after_paint

_ARROWS = (Qt.Key.Key_Left, Qt.Key.Key_Right)
_TURNS = {Qt.Key.Key_PageUp.value: EARLIER, Qt.Key.Key_PageDown.value: LATER}
_READING = Qt.TextInteractionFlag.TextSelectableByMouse


class _Underlay(QObject):
    """Not a `paintEvent`, which would hold Python's lock while Qt draws the text, and so hold up the save."""

    def eventFilter(self, viewport: QObject, event: QEvent) -> bool:
        if not isinstance(view := viewport.parent(), CardView):
            return False
        if event.type() == QEvent.Type.Paint:
            return view.paint_ahead()
        if isinstance(event, QInputEvent | QResizeEvent):
            view.thaw()
        return False


class CardView(QTextEdit):
    followed = Signal(str)  # A link was clicked.
    resized = Signal()
    focus_changed = Signal()
    cards: Sequence[Card] = ()

    def __init__(self, name: str) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setAccessibleName(name)
        self.setTextInteractionFlags(_READING)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setTabChangesFocus(True)
        # Always there, so that a long case does not lay itself out twice.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setMouseTracking(True)
        self._shown, self._spare = Typeset(self), Typeset(self)
        self.setDocument(self._shown.document)
        self._page = Page(())
        self._prepared: tuple[Sequence[Card], Page] | None = None
        self._at_end = self._frozen = False
        self._thaw_soon = after_paint(self, self.thaw)
        self.viewport().installEventFilter(_Underlay(self))
        bar = self.verticalScrollBar()
        bar.rangeChanged.connect(self._range_changed)
        bar.actionTriggered.connect(self.stop_following)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focus_changed.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.focus_changed.emit()

    def prepare(self, cards: Sequence[Card], *, at_end: bool) -> None:
        if cards:
            self._prepared = cards, page_of(cards, None if at_end else 0)
            self._spare.fill(self._prepared[1].cards, self.font(), self.viewport().width())
            self._spare.take_picture(self.viewport().size(), self.devicePixelRatio(), at_end=at_end)

    def show_cards(self, cards: Sequence[Card], *, at_end: bool = False, keep_place: bool = False) -> None:
        if (keep_place or not cards) and cards == self.cards:
            return
        self.cards, self._at_end = cards, self._at_end if keep_place else at_end
        if self._prepared and cards is self._prepared[0]:
            page = self._prepared[1]
        else:
            page = page_of(cards, None if self._at_end else self._page.start if keep_place else 0)
        self._show(page, self.verticalScrollBar().value() if keep_place else 0)

    def _turn(self, link: str) -> bool:
        """Says whether there was such a page."""
        at = self._page.stop if link == LATER else self._page.start
        if at:
            self._at_end = False
            self._show(page_of(self.cards, at, backwards=link == EARLIER), 0)
            if link == EARLIER:
                self.verticalScrollBar().setValue(self.verticalScrollBar().maximum())
        return bool(at)

    def _show(self, page: Page, place: int) -> None:
        self.thaw()
        self._page, bar = page, self.verticalScrollBar()
        if page.cards is not self._spare.cards:
            self._spare.fill(page.cards, self.font(), self.viewport().width())
        self._spare.fit(self.viewport().width())
        self._shown, self._spare = self._spare, self._shown
        self.setWordWrapMode(self._shown.wrap)
        if self._shown.picture and self._shown.picture[0] == self.viewport().size():
            # Qt lays out anew any document that it is given. For one that has been pictured, that can wait.
            self._frozen = True
            self._shown.document.setLayoutEnabled(False)
            self._thaw_soon()
        self.setDocument(self._shown.document)
        self.document().size()  # Lays the text out, which sets the scroll bar's range.
        bar.setValue(self._end(bar.maximum()) if self._at_end else place)
        bar.setEnabled(bar.maximum() > 0)
        self.viewport().update()  # Qt asks for that only once it has laid the text out, or scrolled.

    def thaw(self) -> None:
        if self._frozen:
            self._frozen = False
            self._shown.document.setLayoutEnabled(True)
            self._shown.document.size()

    def cursorRect(self, cursor: QTextCursor | None = None) -> QRect:
        self.thaw()
        return super().cursorRect(cursor or self.textCursor())

    def _range_changed(self, _: int, maximum: int) -> None:
        self.verticalScrollBar().setEnabled(maximum > 0)
        if self._at_end:
            self.verticalScrollBar().setValue(self._end(maximum))

    def _end(self, maximum: int) -> int:
        """A frozen document has no layout to ask."""
        picture = self._shown.picture if self._frozen else None
        return picture[1] if picture else self._shown.at_last_card(maximum)

    def stop_following(self) -> None:
        self._at_end = False

    def _selected(self) -> Iterator[tuple[Piece, int, int]]:
        cursor = self.textCursor()
        start, end = cursor.selectionStart(), cursor.selectionEnd()
        for piece in self._shown.pieces:
            if start < end and piece.start < end and start < piece.end:
                yield piece, *piece.between(start, end)

    def selected_parts(self) -> dict[Part, tuple[int, int]]:
        """The code points selected in each text of the conversation."""
        found: dict[Part, tuple[int, int]] = {}
        for piece, first, last in self._selected():
            if piece.part and first < last:
                found[piece.part] = found.get(piece.part, (piece.offset + first,))[0], piece.offset + last
        return found

    def createMimeDataFromSelection(self) -> QMimeData:
        """A copy has the case's own characters, not their stand-ins."""
        data = QMimeData()
        data.setText("".join(piece.text[first:last] for piece, first, last in self._selected()))
        return data

    @property
    def has_caret(self) -> bool:
        return self.textInteractionFlags() != _READING

    def set_caret(self, shown: bool) -> None:
        """With a caret the arrow keys select text; without, they scroll and change case."""
        self.setTextInteractionFlags(_READING | Qt.TextInteractionFlag.TextSelectableByKeyboard if shown else _READING)
        if shown:
            self.thaw()
            cursor = self.textCursor()
            said = [piece for piece in self._shown.pieces if piece.part]
            cursor.setPosition(next((piece.start for piece in said if piece.part == said[-1].part), 0))
            self.setTextCursor(cursor)
            self.setFocus()

    def content_height(self) -> int:
        return int(self.document().size().height()) + 2

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent):
            if event.type() == QEvent.Type.ShortcutOverride and self.has_caret and event.key() in _ARROWS:
                event.accept()
                return True
            if event.type() == QEvent.Type.KeyPress:
                self.thaw()
            if event.type() == QEvent.Type.KeyPress and (link := _TURNS.get(event.key())):
                bar = self.verticalScrollBar()
                if bar.value() == (bar.maximum() if link == LATER else 0) and self._turn(link):
                    return True
        return super().event(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.StyleChange) and self.cards:
            self.thaw()
            self._spare.cards = ()
            self._shown.fill(self._page.cards, self.font(), self.viewport().width())
            self.resized.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        # In this order: an edit would stop the layout that a new width begins, and the text would seem to end there.
        self._shown.fit(event.size().width())
        super().resizeEvent(event)
        self.resized.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        on_link = bool(self.anchorAt(event.position().toPoint()))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if on_link else Qt.CursorShape.IBeamCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        link = self.anchorAt(event.position().toPoint())
        if link and event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection():
            self._turn(link) if link in _TURNS.values() else self.followed.emit(link)

    def paint_ahead(self) -> bool:
        """Paint what lies under the text. Says whether that was the whole case, as pictured in advance."""
        picture, self._shown.picture = self._shown.picture, None
        size, scrolled = self.viewport().size(), self.verticalScrollBar().value()
        with QPainter(self.viewport()) as painter:
            if picture and picture[:2] == (size, scrolled) and not self.textCursor().hasSelection():
                painter.drawPixmap(0, 0, picture[2])
                return True
            self.thaw()
            self._shown.paint_boxes(painter, size, scrolled)
        return False
