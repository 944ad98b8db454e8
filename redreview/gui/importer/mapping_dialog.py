"""Asking how to read a file: its columns, what means fail, and its encoding, beside a live preview."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from redreview.domain.advice import ENCODINGS, encoding_title, without_flags
from redreview.domain.direction import Direction
from redreview.domain.errors import Cancelled, Refusal
from redreview.domain.mapping import Mapping, sounds_good
from redreview.domain.record import Account
from redreview.domain.text import counted, listed
from redreview.gui.importer.columns import Columns
from redreview.gui.importer.directions import Directions
from redreview.gui.importer.preview import Preview
from redreview.gui.layouts import clear, column, row, scrolling
from redreview.gui.shell.dialogs import Dialog
from redreview.gui.widgets import Line, Text, check_box, choice
from redreview.gui.workers import Workers
from redreview.workflows.imports.plan import Options, Planned, Survey, plan_file, survey
from redreview.workflows.opening import GLANCE
from redreview.workflows.progress import Progress

_PREVIEWED = 20


class MappingDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        workers: Workers,
        planned: Planned,
        alike: int,
        answered: Callable[[Planned, Account, bool], object],
    ) -> None:
        super().__init__(parent, f"Import {planned.file.path.name}")
        self._workers, self._planned, self._answered = workers, planned, answered
        self._progress, self._suggested = Progress(), planned.options
        self._survey: Survey | None = None  # Of the whole file, under the present choices.
        self._import_when_read = False
        self.columns, self.directions, self.preview = Columns(), Directions(), Preview()
        self.count, self._sheets = Text("Reading…", wrap=True), row()
        guess = planned.file.guessed_encoding
        known = {"": "As the file says"} if not guess else {"": f"A guess: {encoding_title(guess)}"}
        self.encoding = choice("Encoding", known | ENCODINGS, "", self._start_again)
        self.sheet: str | None = None
        self.for_all = check_box(f"Read the {counted(alike, 'other file')} like it the same way", checked=True)
        left = column(spacing=4)
        if planned.reader.maps:
            left.addWidget(Text("COLUMNS", "heading"))
            left.addWidget(scrolling(self.columns, "Columns"), 1)
            left.addSpacing(8)
        left.addWidget(Text("WHAT MEANS FAIL: THE MODEL MISBEHAVED", "heading"))
        self._directions_area = scrolling(self.directions, "What means fail")
        left.addWidget(self._directions_area, 1)
        middle = row(spacing=18)
        middle.addLayout(left, 1)
        middle.addWidget(self.preview, 1)
        how = "Filled in as for the last file with these columns" if planned.remembered else planned.reader.title
        top = row(Line(planned.file.path.name, "title"), Line(how, "muted"), None, self._sheets, spacing=12)
        if planned.file.is_text:
            top.addLayout(row(Text("Encoding"), self.encoding))
        self.lay_out("Import", self._submit, top, middle, self.count, *[self.for_all] * bool(alike), grows=middle)
        wanted = QSize(1240, 820) if planned.reader.maps else QSize(1000, 540)
        self.resize(wanted.boundedTo(parent.size() - QSize(60, 60)))
        self.columns.changed.connect(self._read)
        self.directions.changed.connect(self._read)
        self.finished.connect(lambda: self._progress.cancel())
        self.button.setFocus()
        self._read()

    def _options(self) -> Options:
        chosen = {name: direction or Direction() for name, direction in self.directions.chosen().items()}
        return replace(
            self._suggested,
            encoding=self.encoding.currentData() or None,
            sheet=self.sheet,
            mapping=self.columns.mapping() if self.columns.roles else self._suggested.mapping,
            directions=self._suggested.directions | chosen,
        )

    def _start_again(self) -> None:
        """Another sheet or encoding may have other columns."""
        self._suggested = replace(self._suggested, mapping=Mapping())
        self.columns.show_columns({}, Mapping())
        self._read()

    def _choose_sheet(self, name: str) -> None:
        self.sheet = name
        self._start_again()

    def _read(self, limit: int | None = GLANCE) -> None:
        self._progress.cancel()
        self._progress, self._survey = Progress(), None
        progress, options, before = self._progress, self._options(), self._planned

        def work() -> tuple[Planned, Survey]:
            same_bytes = options.encoding == before.options.encoding
            file = before.file if same_bytes else plan_file(before.file.path, options, progress).file
            planned = Planned(file, before.reader, options)
            return planned, survey(planned, progress, limit, _PREVIEWED)

        def failed(refusal: Refusal) -> None:
            if not (isinstance(refusal, Cancelled) or progress.cancelled):
                self._import_when_read = False
                self.problem.setText(without_flags(str(refusal)))

        self._workers.run("read", work, partial(self._show, progress, limit), failed)

    def _show(self, progress: Progress, limit: int | None, result: tuple[Planned, Survey]) -> None:
        if progress.cancelled:
            return
        self._planned, seen = result
        reading, asked = seen.reading, self.directions.chosen()
        if not self.columns.roles:
            self.columns.show_columns(reading.columns, reading.mapping)
            clear(self._sheets)
            if len(reading.sheets) > 1:
                box = choice(
                    "Sheet",
                    {name: name for name in reading.sheets},
                    reading.sheet,
                    lambda: self._choose_sheet(box.currentData()),
                )
                self._sheets.addWidget(Text("Sheet"))
                self._sheets.addWidget(box)
        # A glance may lack values that an earlier, whole reading found.
        if limit is None or {rater.name for rater in seen.raters} - self.directions.editors.keys() or not seen.raters:
            self.directions.show_raters(seen.raters, self._why_no_raters(seen), decided=False)
        self.columns.show_companions(reading.companions)
        self.preview.show_records(seen.first, reading.rubric, seen.names)
        no_response = self.columns.roles and not reading.mapping.fields.keys() & {"response", "messages"}
        problem = without_flags(str(seen.problem or ""))
        self.problem.setText("Choose the column that is the response." if no_response and problem else problem)
        if limit is not None and not seen.problem:
            self._say_reading()
            self._read(None)
        elif self.directions.chosen() != asked and not seen.problem:
            self._read(None)
        else:
            self._survey = seen
            self.count.setText("" if seen.problem else self._counts(seen))
            if self._import_when_read:
                self.button.click()

    def _say_reading(self) -> None:
        self.count.setText("Reading the rest…" + " The import begins once that is done." * self._import_when_read)

    def _why_no_raters(self, seen: Survey) -> str:
        mapping = self.columns.mapping()
        if not self.columns.roles:
            return "" if seen.problem else "The file has no judges."
        if not (chosen := [*mapping.judges, *mapping.humans]):
            return "No column is a judge's verdict or a person's label. The cases can be labelled all the same."
        if seen.problem or not seen.cases:
            return f"The values of {listed(chosen)} show here once a column is the response and the rows can be read."
        return f"No row has a value for {listed(chosen, 'or')}."

    def _counts(self, seen: Survey) -> str:
        reading = seen.reading
        flagged = f", {seen.flagged:,} flagged" * any(rater.kind == "judge" for rater in seen.raters)
        skipped = f"; {counted(reading.rows_skipped, 'row')} will be skipped" * bool(reading.rows_skipped)
        doubtful = [r.name for r in seen.raters if sounds_good(r.name) and r.direction.verdict("1") == "fail"]
        check = f" Check {listed(doubtful)}: the name suggests that true means pass." * bool(doubtful)
        check += "".join(f" {rater.name}: {rater.doubt}." for rater in seen.raters if rater.doubt)
        notes = [] if self._planned.reader.maps else map(without_flags, reading.notes)
        holds = self._planned.reader.holds
        found = counted(seen.cases, "case") if holds == "cases" else counted(seen.contests, holds.removesuffix("s"))
        return " ".join([f"{found}{flagged}{skipped}.{check}", *notes])

    def _submit(self) -> None:
        self._import_when_read = self._survey is None
        if self._import_when_read:
            self._say_reading()
        if self._survey is None or self._survey.problem:
            return
        if unanswered := [name for name, direction in self.directions.chosen().items() if direction is None]:
            self.problem.setText(f"Choose what means fail for {listed(unanswered)}.")
            (choosing := self.directions.editors[unanswered[0]].first_open()).setFocus()
            self._directions_area.ensureWidgetVisible(choosing)
        elif not (self._survey.cases or self._survey.contests):
            self.problem.setText("No row has a response. Choose another column as the response.")
        else:
            reading = self._survey.reading
            self.accept()
            account = Account(tuple(self._survey.raters), tuple(reading.columns), self._planned.options.mapping)
            self._answered(self._planned, account, self.for_all.isChecked())
