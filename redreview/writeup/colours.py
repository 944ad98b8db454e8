"""The light and dark colours of the window, its charts and the report."""

from redreview.domain.frozen import frozen


@frozen
class Colours:
    window: str
    surface: str
    line: str
    border: str
    text: str
    muted: str
    accent: str
    selected: str
    fail: str
    passed: str
    warning: str
    caution: str
    added: str
    removed: str
    quoted: str
    series: tuple[str, ...]  # After Okabe and Ito, whose hues stay apart with colour blindness.


LIGHT = Colours(
    window="#f3f4f7",
    surface="#ffffff",
    line="#e0e3ea",
    border="#c4c9d4",
    text="#1a1f2e",
    muted="#596377",
    accent="#4a3fd6",
    selected="#e1defc",
    fail="#b3360b",
    passed="#0b5fa5",
    warning="#7d5700",
    caution="#fdf3d7",
    added="#dcf3e3",
    removed="#fde6e1",
    quoted="#fdeaa8",
    series=("#0072b2", "#d55e00", "#009e73", "#1a1f2e", "#cc79a7", "#b87f00", "#3d9fd8", "#7a8194"),
)
DARK = Colours(
    window="#14161c",
    surface="#1e212a",
    line="#2f3441",
    border="#495062",
    text="#e6e8ee",
    muted="#a3abbd",
    accent="#aaa3ff",
    selected="#2f2d55",
    fail="#ff9a73",
    passed="#7dbcf5",
    warning="#e9c162",
    caution="#352e18",
    added="#1c3d2b",
    removed="#47251f",
    quoted="#574815",
    series=("#56b4e9", "#f58b45", "#2cc79b", "#e6e8ee", "#e29ac3", "#f0e442", "#8f9bff", "#8b93a5"),
)
