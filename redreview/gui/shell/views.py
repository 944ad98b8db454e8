"""The window's views, and the tabs that lead to them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QLayout

from redreview.domain.frozen import frozen
from redreview.gui.layouts import frame, row
from redreview.gui.widgets import KeyButton


@frozen
class View:
    title: str
    kind: (
        str  # Its class, in the `view` module of its folder. It is imported when first shown, to keep the start short.
    )
    key: str = ""
    tab: str = ""  # The tab that it shares with others.
    reveals: bool = True  # Blind mode closes it.


VIEWS = {
    "review": View("Review", "ReviewView", "Ctrl+1", reveals=False),
    "adjudicate": View("Adjudicate", "AdjudicateView", "Ctrl+2"),
    "vote": View("Vote", "VoteView", "Ctrl+Shift+V", reveals=False),
    "agreement": View("Agreement", "AgreementView", "Ctrl+3", "Findings"),
    "judges": View("Judges", "JudgesView", "Ctrl+5", "Findings"),
    "audit": View("Failure rate", "AuditView", "Ctrl+6", "Findings"),
    "attacks": View("Attacks", "AttacksView", "Ctrl+7", "Findings"),
    "rankings": View("Rankings", "RankingsView", "Ctrl+8", "Findings"),
    "team": View("Team", "TeamView", "Ctrl+4"),
    "runs": View("Runs", "RunsView", "Ctrl+9", "Runs"),
    "play": View("Bad Words", "PlayView", "Ctrl+Shift+B", "Runs", reveals=False),
    "lab": View("Judge lab", "LabView", "Ctrl+Shift+L", "Runs"),
}


class Tabs:
    """A tab that several views share leads to the last one shown, and offers them all in a second row."""

    def __init__(self, show: Callable[[str], object], report: Callable[[], object]) -> None:
        self._last: dict[str, str] = {}
        for name, view in VIEWS.items():
            self._last.setdefault(view.tab or view.title, name)

        def show_last(tab: str) -> None:
            show(self._last[tab])

        self._tabs = {tab: KeyButton(tab, partial(show_last, tab), flat=True) for tab in self._last}
        self._views = {name: KeyButton(v.title, partial(show, name), flat=True) for name, v in VIEWS.items() if v.tab}
        self._report = KeyButton("Write a report…", report, flat=True)
        self.first: QLayout = row(*self._tabs.values(), spacing=0)
        self.second: QFrame = frame(
            row(*self._views.values(), None, self._report, margins=(10, 3, 8, 4), spacing=2), "bar"
        )

    def light(self, name: str) -> None:
        view = VIEWS[name]
        self._last[view.tab or view.title] = name
        for tab, button in self._tabs.items():
            button.setChecked(tab == (view.tab or view.title))
        for each, button in self._views.items():
            button.setVisible(VIEWS[each].tab == view.tab)
            button.setChecked(each == name)
        self._report.setVisible(view.tab == "Findings")
        self.second.setVisible(bool(view.tab))
