"""Light and dark colours, and text zoom."""

from importlib.resources import files
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from redreview.writeup import colours as plain
from redreview.writeup.colours import Colours

THEMES = ("system", "light", "dark")
ZOOMS = (80, 90, 100, 110, 125, 150, 175, 200)


class Theme(Colours):
    def of(self, tone: str) -> QColor:
        """The colour of a verdict, or of any name above. Orange-red and blue differ for colour-blind eyes too."""
        name = {"pass": "passed", "error": "warning", "unsure": "warning", "invalid": "muted"}.get(tone, tone)
        return QColor(getattr(self, name))


LIGHT, DARK = Theme(**vars(plain.LIGHT)), Theme(**vars(plain.DARK))


def colours() -> Theme:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.surface), QColor(chosen.window))
    for roles, colour in (
        ((role.Base, role.ToolTipBase, role.HighlightedText), chosen.surface),
        ((role.AlternateBase,), chosen.window),
        ((role.Text, role.WindowText, role.ButtonText, role.ToolTipText), chosen.text),
        ((role.PlaceholderText,), chosen.muted),
        ((role.Highlight, role.Link, role.Accent), chosen.accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    faded = QColor(chosen.muted)
    faded.setAlphaF(0.6)
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded)
    return palette


def _app() -> QApplication:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    return app


def clear_theme() -> None:
    """In place of another sheet, Qt would style each widget once for every widget around it."""
    if _app().styleSheet():
        _app().setStyleSheet("")


def apply_theme(theme: str, zoom: int) -> None:
    app = _app()
    dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark if theme == "system" else theme == "dark"
    chosen, size = DARK if dark else LIGHT, app.font().pointSizeF()
    scales = {"small": 0.9, "title": 1.3, "hero": 2.2, "zoomed": zoom / 100, "zoomed_lead": 1.2 * zoom / 100}
    sizes = {name: f"{size * scale:.1f}" for name, scale in scales.items()}
    sheet = Template(files("redreview.resources").joinpath("style.qss").read_text("utf-8"))
    clear_theme()
    app.setPalette(_palette(chosen))
    app.setStyleSheet(sheet.substitute(vars(chosen) | sizes))
