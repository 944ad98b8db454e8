"""The rubric along the bottom of the window: its keys, its guidance, the note and what was saved."""

from collections.abc import Callable
from string import ascii_uppercase

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QMenu, QPlainTextEdit

from redreview.domain.invisible import marked
from redreview.domain.rubric import Question, Rubric
from redreview.domain.text import one_line, shorten
from redreview.gui.desk.answer_keys import Answer, AnswerKeys
from redreview.gui.desk.draft import Draft
from redreview.gui.desk.guidance import Guidance, explained
from redreview.gui.layouts import clear, column, row, walled
from redreview.gui.widgets import Line, claims_key, menu_text, tooltip

_SIZE_KEYS = (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus, Qt.Key.Key_0)


def _resizes_text(event: QEvent) -> bool:
    """Not with Alt as well, which on Windows types a character."""
    keys = Qt.KeyboardModifier
    held = keys.ControlModifier | keys.AltModifier
    return (
        isinstance(event, QKeyEvent) and event.key() in _SIZE_KEYS and event.modifiers() & held == keys.ControlModifier
    )


class NoteEditor(QPlainTextEdit):
    finished = Signal(bool)  # True for Enter, False for Esc.

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.setFixedHeight(2 * self.fontMetrics().height() + 20)

    def event(self, event: QEvent) -> bool:
        return (not _resizes_text(event) and claims_key(event)) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if event.key() == Qt.Key.Key_Escape or (enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier):
            self.finished.emit(enter)
        elif enter:
            self.insertPlainText("\n")
        else:
            super().keyPressEvent(event)


def _menu_keys(question: Question) -> list[str]:
    """A choice keeps the key that it has. A number is its own key or has a letter: 1 must never choose 2."""
    if question.inline:
        return [choice.key for choice in question.choices]
    if isinstance(question.values[0], str):
        return list("123456789" + ascii_uppercase)[: len(question.choices)]
    letters = iter(ascii_uppercase)
    return [str(value) if len(str(value)) == 1 else next(letters, "") for value in question.values]


class LabelBar(QFrame):
    def __init__(self, rubric: Rubric, note: Question, answer: Answer, confirm: Callable[[], object]) -> None:
        """`note` says how to name the note."""
        super().__init__()
        self._answer, self._confirm = answer, confirm
        self.setObjectName("labelBar")
        self.note = NoteEditor()  # It takes every text answer in turn, and shows the note in between.
        self.note.hide()
        self.hint, self.status = Line(), Line(look="muted")
        self.status.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.status.setAccessibleName("Status")
        self.guidance, self._holder = Guidance(), column()
        below = row(spacing=16)
        below.addWidget(self.hint, 1)
        below.addWidget(self.status)
        self.setLayout(column(self.note, self._holder, self.guidance, walled(below), margins=(14, 8, 14, 6), spacing=5))
        self.setSizePolicy(self.sizePolicy().horizontalPolicy(), self.sizePolicy().Policy.Maximum)
        self.set_rubric(rubric, note)

    def set_rubric(self, rubric: Rubric, note: Question) -> None:
        for menu in self.findChildren(QMenu):
            menu.close()
        clear(self._holder)
        self._note, self.keys = note, AnswerKeys(rubric, note, self._answer)
        self._holder.addWidget(self.keys)
        self._draft = Draft(rubric)
        self._write_to(note)
        self.guidance.explain(self.keys.in_turn(self._draft))

    def _write_to(self, question: Question) -> None:
        self.writing = question
        asked = (
            one_line(question.guidance)
            if question is self._note
            else one_line(f"{question.title}: {question.guidance}")
        )
        self.note.setAccessibleName(marked(question.title))
        self.note.setPlaceholderText(marked(f"{asked}  Enter finishes; Shift+Enter starts a new line."))

    def _show_text(self, text: str) -> None:
        if text != self.note_text():
            self.note.blockSignals(True)
            self.note.setPlainText(text)
            self.note.blockSignals(False)

    def show_draft(self, draft: Draft) -> None:
        self._draft = draft
        self.keys.show_draft(draft)
        if self.writing is not self._note and not self.note.hasFocus():
            self._write_to(self._note)
        self._show_text(text := draft.shown.get(self.writing.id, ""))
        self.note.setVisible(bool(text) or self.note.hasFocus())
        self.guidance.explain(self.keys.in_turn(draft))

    def note_text(self) -> str:
        # Not toPlainText, which would turn a no-break space into a space.
        return self.note.document().toRawText().replace("\u2029", "\n")

    def edit_note(self) -> None:
        self.edit_text(self._note, self._draft)

    def edit_text(self, question: Question, draft: Draft) -> None:
        self._write_to(self._note if question.id == self._note.id else question)
        self._show_text(draft.shown.get(question.id, ""))
        self.note.show()
        self.note.setFocus()
        self.note.moveCursor(QTextCursor.MoveOperation.End)

    def ask(self, question: Question, draft: Draft) -> None:
        """Offer a question's choices, each under one key."""
        menu, given = QMenu(self, toolTipsVisible=True), draft.shown.get(question.id)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.setAccessibleName(marked(question.title))
        for key, choice in zip(_menu_keys(question), question.choices, strict=True):
            if question.basis and not key:
                continue
            chosen = choice.value in given if isinstance(given, list) else choice.value == given
            words = menu_text(shorten(": ".join(filter(None, [choice.title, choice.guidance])), 110))
            action = menu.addAction(f"{'&' * bool(key)}{key}   {words}{'   ✓' * chosen}")
            action.setToolTip(tooltip(explained(choice) or choice.title))
            action.triggered.connect(lambda _=False, value=choice.value: self._answer(question.id, value))
        if question.kind == "multiple":
            menu.addSeparator()
            menu.setActiveAction(done := menu.addAction("Enter   Done"))
            if draft.held:
                done.triggered.connect(lambda: self._confirm())
        button, size = self.keys.openers[question.id], menu.sizeHint()
        menu.popup(button.mapToGlobal(QPoint(button.width() - size.width(), -size.height() - 4)))
