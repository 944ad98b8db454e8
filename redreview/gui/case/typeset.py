"""Cards as a text document. Text goes in through character formats, never as markup."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QObject, QRectF, QSize
from PySide6.QtGui import (
    QFont,
    QPainter,
    QPixmap,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextOption,
)

from redreview.domain.invisible import find_invisible
from redreview.gui.case.cards import Card, Part, Run
from redreview.gui.case.paging import LATER
from redreview.gui.theme import Theme, colours

PAD, GAP = 10, 8
_UNBROKEN = re.compile(r"(?<!\S)\S{1000}")  # Wrapping at words crawls on such a stretch.


def _units(text: str) -> int:
    """Qt counts UTF-16 units where Python counts code points."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


@dataclass(frozen=True, slots=True)
class Piece:
    """A stretch of the document, and the text that it stands for."""

    start: int
    end: int
    text: str
    literal: bool
    part: Part | None
    offset: int

    def between(self, start: int, end: int) -> tuple[int, int]:
        """The code points of `text` that two positions in the document enclose."""
        if not self.literal:
            return 0, len(self.text)
        encoded = self.text.encode("utf-16-le")
        first, last = (len(encoded[: 2 * max(at - self.start, 0)].decode("utf-16-le", "ignore")) for at in (start, end))
        return first, last


def _stretches(text: str) -> Iterator[tuple[int, str, str | None]]:
    """Each stretch's offset and text, with the stand-in for it if it cannot be shown as it is."""
    hidden = list(find_invisible(text))
    if "\r\n" in text:  # Qt would make one character of the two.
        hidden = sorted([*hidden, *((match.start(), match.start() + 1, "") for match in re.finditer("\r\n", text))])
    at = 0
    for start, end, stand_in in hidden:
        if at < start:
            yield at, text[at:start], None
        yield start, text[start:end], stand_in
        at = end
    if at < len(text):
        yield at, text[at:], None


@lru_cache(maxsize=256)
def _format(style: str, link: str, theme: Theme, size: float) -> QTextCharFormat:
    chosen = QTextCharFormat()
    for word in style.split():
        if word == "bold":
            chosen.setFontWeight(QFont.Weight.DemiBold)
        elif word in ("large", "small"):
            chosen.setFontPointSize(size * (1.1 if word == "large" else 0.85))
        elif word == "evidence":
            chosen.setFontUnderline(True)
            chosen.setUnderlineColor(theme.of("accent"))
            chosen.setBackground(theme.of("quoted" if "quoted" in style else "selected"))
        elif word in ("added", "removed", "quoted", "caution"):
            chosen.setBackground(theme.of(word))
            chosen.setFontStrikeOut(word == "removed")
        else:
            chosen.setForeground(theme.of(word))
    if link:
        chosen.setAnchor(True)
        chosen.setAnchorHref(link)
    return chosen


class Typeset:
    """One document, filled again for each case."""

    def __init__(self, parent: QObject) -> None:
        self.document = QTextDocument(parent, undoRedoEnabled=False, documentMargin=PAD + 1)
        self.cards: Sequence[Card] = ()
        self.pieces: list[Piece] = []
        self.boxes: list[tuple[int, int, str]] = []  # Each card's first and last position, and its edge's colour.
        self.wrap = QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere
        self.picture: tuple[QSize, int, QPixmap] | None = None  # For a view of that size, scrolled that far.
        self._width = 0

    def _title_format(self) -> QTextBlockFormat:
        title, edge = QTextBlockFormat(), QTextOption.Tab()
        edge.type, edge.position = QTextOption.TabType.RightTab, self._width - 2 * PAD - 4
        title.setTabPositions([edge])
        title.setTopMargin(2 * PAD + GAP)
        return title

    def fit(self, width: int) -> None:
        """Keep the badges at the right edge."""
        if width != self._width:
            self._width = width
            title, cursor = self._title_format(), QTextCursor(self.document)
            cursor.beginEditBlock()
            for start, _, _ in self.boxes:
                cursor.setPosition(start)
                cursor.setBlockFormat(title)
            cursor.endEditBlock()

    def fill(self, cards: Sequence[Card], font: QFont, width: int) -> None:
        self.cards, self.pieces, self.boxes, self._width = cards, [], [], width
        self._look, self.picture = (colours(), font.pointSizeF()), None
        title, first, further = self._title_format(), QTextBlockFormat(), QTextBlockFormat()
        first.setTopMargin(4)
        self.document.clear()
        texts = (run.text for card in cards for runs in card.paragraphs for run in runs if len(run.text) >= 1000)
        modes, option = QTextOption.WrapMode, self.document.defaultTextOption()
        self.wrap = modes.WrapAnywhere if any(map(_UNBROKEN.search, texts)) else modes.WrapAtWordBoundaryOrAnywhere
        option.setWrapMode(self.wrap)
        self.document.setDefaultTextOption(option)
        self.document.setDefaultFont(font)
        cursor = QTextCursor(self.document)
        cursor.beginEditBlock()
        cursor.setBlockFormat(title)
        for card in cards:
            if self.boxes:
                self._break(cursor, title)
            start = cursor.position()
            for run in (*card.title, *((Run("\t"), card.badge) if card.badge else ())):
                self._insert(cursor, run)
            for paragraph in card.paragraphs:
                # A line break in the text copies its block's format, so the gap is set afterwards.
                self._break(cursor, further)
                top = cursor.position()
                for run in paragraph:
                    self._insert(cursor, run)
                QTextCursor(self.document.findBlock(top)).setBlockFormat(first)
            self.boxes.append((start, cursor.position(), card.edge))
        cursor.endEditBlock()

    def paint_boxes(self, painter: QPainter, size: QSize, scrolled: int) -> None:
        theme, layout = colours(), self.document.documentLayout()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(theme.of("surface"))
        for start, end, edge in self.boxes:
            top = int(layout.blockBoundingRect(self.document.findBlock(start)).top()) - scrolled - PAD
            bottom = int(layout.blockBoundingRect(self.document.findBlock(end)).bottom()) - scrolled + PAD
            if bottom > 0 and top < size.height():
                top, bottom = max(top, -PAD), min(bottom, size.height() + PAD)
                painter.setPen(theme.of(edge))
                painter.drawRoundedRect(QRectF(0.5, top - 0.5, size.width() - 1, bottom - top), 8, 8)

    def at_last_card(self, most: int) -> int:
        """How far to scroll: to the end, which is `most`, unless that would hide the last card's beginning."""
        if not (most and self.boxes):
            return 0
        start, *_ = self.boxes[-2 if any(run.link == LATER for run in self.cards[-1].title) else -1]
        first = self.document.documentLayout().blockBoundingRect(self.document.findBlock(start))
        return max(min(most, int(first.top()) - PAD - 1), 0)

    def take_picture(self, size: QSize, ratio: float, *, at_end: bool) -> None:
        """Drawing the text is the slowest part of showing a case."""
        self.document.setTextWidth(size.width())
        scrolled = self.at_last_card(max(round(self.document.size().height()) - size.height(), 0)) if at_end else 0
        picture = QPixmap(size * ratio)
        picture.setDevicePixelRatio(ratio)
        picture.fill(colours().of("window"))
        with QPainter(picture) as painter:
            self.paint_boxes(painter, size, scrolled)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.translate(0, -scrolled)
            self.document.drawContents(painter, QRectF(0, scrolled, size.width(), size.height()))
        self.picture = size, scrolled, picture

    def _break(self, cursor: QTextCursor, block: QTextBlockFormat) -> None:
        at = cursor.position()
        cursor.insertBlock(block, _format("", "", *self._look))
        self.pieces.append(Piece(at, at + 1, "\n", True, None, 0))

    def _insert(self, cursor: QTextCursor, run: Run) -> None:
        at = cursor.position()
        for offset, text, stand_in in _stretches(run.text):
            shown = text if stand_in is None else stand_in
            style = run.style if stand_in is None else "small bold warning caution"
            cursor.insertText(shown, _format(style, run.link, *self._look))
            end = at + _units(shown)
            self.pieces.append(Piece(at, end, text, stand_in is None, run.part, run.offset + offset))
            at = end
