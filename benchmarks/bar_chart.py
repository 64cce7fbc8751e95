"""Draws groups of horizontal bars as SVG."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

_LABELS, _PANEL, _BAR_ROOM, _ROW, _MARGIN = 170, 230, 165, 24, 16
_HEADER, _FOOTER = 72, 30
_INK, _MUTED = "#1f2328", "#59636e"


class Series(NamedTuple):
    """One row of the chart, with a value for each panel."""

    label: str
    colour: str
    values: Mapping[str, int]
    bold: bool = False


def draw(title: str, series: Sequence[Series], footnote: str) -> str:
    """Panels stand side by side, and each has its own scale, which starts at zero."""
    panels = list(series[0].values)
    width = _MARGIN + _LABELS + _PANEL * len(panels)
    height = _HEADER + _ROW * len(series) + _FOOTER + _MARGIN
    parts = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
            f' viewBox="0 0 {width} {height}" font-family="sans-serif" role="img">'
        ),
        f"<title>{escape(title)}</title>",
        # An opaque background keeps the text readable on a dark page.
        f'<rect width="{width}" height="{height}" rx="6" fill="#ffffff"/>',
        _text(_MARGIN, 28, title, size=15, bold=True),
        *(
            _text(_MARGIN, _HEADER + _ROW * row + 16, each.label, bold=each.bold)
            for row, each in enumerate(series)
        ),
    ]
    for column, panel in enumerate(panels):
        parts += _panel(_MARGIN + _LABELS + _PANEL * column, panel, series)
    parts.append(_text(_MARGIN, height - _MARGIN, footnote, size=11, colour=_MUTED))
    return "\n".join([*parts, "</svg>\n"])


def _panel(left: int, name: str, series: Sequence[Series]) -> Iterator[str]:
    yield _text(left, _HEADER - 10, name, bold=True)
    largest = max(each.values[name] for each in series)
    for row, each in enumerate(series):
        top, value = _HEADER + _ROW * row, each.values[name]
        length = round(_BAR_ROOM * value / largest)
        yield (
            f'<rect x="{left}" y="{top + 3}" width="{length}" height="{_ROW - 6}"'
            f' fill="{each.colour}"/>'
        )
        yield _text(left + length + 5, top + 16, f"{value:,}", size=12, bold=each.bold)


def _text(
    x: int, y: int, text: str, *, size: int = 13, colour: str = _INK, bold: bool = False
) -> str:
    weight = ' font-weight="bold"' if bold else ""
    style = f'font-size="{size}" fill="{colour}"{weight}'
    return f'<text x="{x}" y="{y}" {style}>{escape(text)}</text>'
