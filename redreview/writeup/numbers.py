"""Figures in words."""

from redreview.stats.figure import Figure
from redreview.writeup.parts import Unit

_DIGITS = {"coefficient": 2, "fine": 3, "number": 1, "whole": 0}


def _fixed(value: float, digits: int) -> str:
    return f"{round(value, digits) + 0:,.{digits}f}".replace("-", "−")


def number(value: float, unit: Unit = "share") -> str:
    if unit == "p":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if unit != "share":
        return _fixed(value, _DIGITS[unit])
    if value < 0:
        return "−" + number(-value)
    # Rounding must not turn "nearly all" into "all".
    if 0 < value < 0.0005 or 0.9995 <= value < 1:
        return "<0.1%" if value < 0.5 else ">99.9%"
    return f"{value:.1%}" if 0 < value < 0.005 or 0.995 <= value < 1 else f"{value:.0%}"


def _finer(value: float, unit: Unit, more: int) -> str:
    """With that many more decimals, unless they would round a share to none or all."""
    if more and unit in _DIGITS:
        return _fixed(value, _DIGITS[unit] + more)
    if more and unit == "share" and 0 < abs(round(100 * value, more)) < 100:
        return f"{_fixed(100 * value, more)}%"
    return number(value, unit)


def _more_decimals(figure: Figure, unit: Unit) -> int:
    """So that the interval is two of its last digit wide: "94% to 94%" would claim certainty."""
    if figure.low is None or figure.high is None or unit not in ("share", "coefficient", "fine"):
        return 0
    width = (figure.high - figure.low) * 10 ** _DIGITS.get(unit, 2)
    return 0 if width < 1e-6 else (width < 2) + (width < 0.2)


def estimate(figure: Figure, unit: Unit = "share") -> str:
    """The value, as finely as its interval."""
    return "undefined" if figure.value is None else _finer(figure.value, unit, _more_decimals(figure, unit))


def interval(figure: Figure, unit: Unit = "share") -> str:
    if figure.low is None or figure.high is None:
        return "no interval"
    more = _more_decimals(figure, unit)
    return f"{_finer(figure.low, unit, more)} to {_finer(figure.high, unit, more)}"


def spelled(figure: Figure, unit: Unit = "share") -> str:
    """A figure with its interval and n, or why it has none."""
    if figure.value is None:
        return f"undefined ({figure.reason})"
    limits = figure.reason if figure.low is None else interval(figure, unit)
    return f"{estimate(figure, unit)} ({limits}, n = {figure.n:,})"
