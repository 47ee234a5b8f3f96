"""A chart, and how it is drawn as SVG."""

import json
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import regex
import vl_convert

from lexshift.cli.output.console import one_line
from lexshift.cli.output.figures.markers import FAINT, INK, RULE

Spec = dict[str, Any]

WIDTH = 380  # pixels: half of the report's page, and about all of a phone's
FONT_SIZE = 12
_NOTE_CHARACTERS = 66  # on a line
_TEXT = {"labelFontSize": FONT_SIZE, "labelColor": INK, "titleFontSize": FONT_SIZE}
_STYLE = {
    "font": "Arial, Helvetica, Liberation Sans, sans-serif",
    "aria": False,  # the caption describes the chart, and the report has its figures as tables
    "view": {"stroke": None},
    "axis": _TEXT
    | {"titleColor": INK, "titleFontWeight": "normal", "titlePadding": 8, "labelPadding": 4}
    | {"gridColor": RULE, "domainColor": FAINT, "tickColor": FAINT},
    "legend": _TEXT
    | {"orient": "bottom", "direction": "vertical", "labelLimit": WIDTH - 80, "offset": 12}
    | {"symbolLimit": 0, "symbolOpacity": 1, "rowPadding": 3},
    "title": {"anchor": "start", "frame": "bounds", "fontSize": 14, "color": INK, "offset": 10}
    | {"limit": WIDTH - 20, "subtitleFontSize": 11, "subtitleColor": FAINT},
    "text": {"fontSize": FONT_SIZE, "color": INK},
}


@dataclass(frozen=True)
class Chart:
    """A Vega-Lite specification, with the words that go with it."""

    name: str
    """What it shows, as in "sense shares"."""
    caption: str
    spec: Spec

    def svg(self, title: str | None = None, notes: Sequence[str] = ()) -> str:
        """Draws the chart. With a title it stands alone, on white and with its caption."""
        spec = {"config": _STYLE, "background": None} | self.spec
        if title:
            lines = textwrap.wrap(drawable(" ".join([self.caption, *notes])), _NOTE_CHARACTERS)
            spec |= {"title": {"text": drawable(title), "subtitle": lines}, "background": "white"}
        return vl_convert.vegalite_to_svg(json.dumps(spec), allowed_base_urls=[])


def drawable(text: str) -> str:
    """A user's text on one line, and without the characters that XML forbids."""
    return regex.sub(r"[\p{Cs}\ufffe\uffff]", "\ufffd", one_line(text))
