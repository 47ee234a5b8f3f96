"""The parts that the charts share: markers, legends, and estimates along an axis of periods.

Users' text reaches Vega only as data, and never inside one of its expressions.
"""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len

from lexshift.cli.output.figures.chart import FONT_SIZE, WIDTH, Spec, drawable
from lexshift.cli.output.figures.markers import FAINT, Marker
from lexshift.cli.output.wording import verdict_words
from lexshift.client import Interval

FIT_WIDTH = {"width": WIDTH, "autosize": {"type": "fit-x", "contains": "padding"}}
THRESHOLD_KEY = "To reach the dashed line is one of that verdict’s conditions."
_HEIGHT = 170
_PLOT_WIDTH = WIDTH - 60  # without the vertical axis
_CHARACTER_WIDTH = 0.58 * FONT_SIZE
_MOST_LABELS = 16  # of periods, whose order lets a reader supply the others
_SLANTED_CHARACTERS = 12  # a longer label would reach past the left edge
_UNSCALED = 4  # the size at which Vega draws a marker's path as it is


@dataclass(frozen=True)
class ChartPoint:
    """A figure for one period. `kind` is the position of its marker."""

    period: int
    value: float | None
    interval: Interval | None
    kind: int = 0


def filled_points_key(over_time: bool) -> str:
    """The sentence of a caption that tells filled points from hollow ones."""
    return f"A point is filled where the verdict is “{verdict_words('changed', over_time)}”."


def field(name: str, **more: object) -> Spec:
    """An encoding by a column of numbers."""
    return {"field": name, "type": "quantitative", **more}


def by_kind(values: Sequence[str], legend: Spec | None = None) -> Spec:
    """An encoding that gives each kind of marker its own value."""
    scale = {"domain": list(range(len(values))), "range": list(values)}
    return {"field": "kind", "type": "nominal", "scale": scale, "legend": legend}


def points(markers: Sequence[Marker], encoding: Spec, has_legend: bool = False) -> Spec:
    """A layer of markers. Its legend reads the chart's parameter `names`."""
    legend = {"title": None, "labelExpr": "names[datum.value]", "symbolSize": _UNSCALED}
    shown = legend if has_legend else None
    return {
        "mark": {"type": "point", "size": _UNSCALED, "strokeWidth": 1.3, "opacity": 1},
        "encoding": encoding
        | {
            "shape": by_kind([marker.shape for marker in markers], shown),
            "stroke": by_kind([marker.colour for marker in markers], shown),
            "fill": by_kind([marker.fill for marker in markers], shown),
        },
    }


def texts_parameter(name: str, texts: Sequence[str]) -> Spec:
    """Texts that an axis or a legend looks up by position."""
    return {"name": name, "value": [*map(drawable, texts)]}


def ends(interval: Interval | None) -> Spec:
    """An interval as the columns `low` and `high`."""
    return {"low": interval and interval.low, "high": interval and interval.high}


def dashed_line(channel: str, value: float, **encoding: object) -> Spec:
    """A layer with one line across the plot, at a value of `x` or `y`."""
    return {
        "data": {"values": [{"at": value}]},
        "mark": {"type": "rule", "strokeDash": [4, 3], "color": FAINT},
        "encoding": {channel: field("at", **encoding)},
    }


def by_period(
    labels: Sequence[str],
    series: Sequence[Sequence[ChartPoint]],
    markers: Sequence[Marker],
    *,
    axis: Spec,
    top: float,
    over_time: bool,
    names: Sequence[str] = (),
    remarks: dict[int, str] | None = None,
    beneath: Sequence[Spec] = (),
) -> Spec:
    """Estimates with their intervals, period by period, on a scale from 0 to `top`.

    `over_time` draws a line through each series, `names` puts the markers in a legend, and
    `remarks` are written where a period has no estimate.
    """
    # The series of one period stand side by side, so that their intervals do not hide each other.
    gap = min(8 * len(labels) / _PLOT_WIDTH, 0.7 / len(series))
    rows = [
        {"x": each.period + gap * (position - (len(series) - 1) / 2), "y": each.value}
        | {"kind": each.kind, "series": position, **ends(each.interval)}
        for position, estimates in enumerate(series)
        for each in estimates
    ]
    x = field("x", scale={"domain": [-0.5, len(labels) - 0.5], "nice": False, "zero": False})
    lines, angle = _label_layout(labels)
    x["axis"] = _period_axis(len(labels), angle, may_skip=over_time)
    y = field("y", scale={"domain": [0, top], "nice": True}, axis={"tickCount": 5} | axis)
    colour = by_kind([marker.colour for marker in markers])
    layers = [*beneath]
    if over_time:
        one_colour = {"color": colour} if len(series) > 1 else {"color": {"value": FAINT}}
        encoding = {"x": x, "y": y, "detail": {"field": "series"}} | one_colour
        layers.append({"mark": {"type": "line", "strokeWidth": 1.4}, "encoding": encoding})
    whisker = {"x": x, "y": field("low"), "y2": {"field": "high"}, "color": colour}
    layers.append({"mark": {"type": "rule", "strokeWidth": 1.1}, "encoding": whisker})
    layers.append(points(markers, {"x": x, "y": y}, bool(names)))
    if remarks:
        layers.append(_remarks(remarks))
    return FIT_WIDTH | {
        "height": _HEIGHT,
        "params": [{"name": "periods", "value": lines}, texts_parameter("names", names)],
        "data": {"values": rows},
        "layer": layers,
        "resolve": {"legend": dict.fromkeys(("color", "shape", "stroke", "fill"), "independent")},
    }


def _label_layout(labels: Sequence[str]) -> tuple[list[list[str]], int]:
    """The lines of each period's label, and their angle: level if possible, and never cut off."""

    def widest(wrapped: list[list[str]]) -> int:
        return max((cell_len(line) for lines in wrapped for line in lines), default=0)

    room = max(int(_PLOT_WIDTH / len(labels) / _CHARACTER_WIDTH), 1)
    level = [textwrap.wrap(drawable(label), room, break_long_words=False) for label in labels]
    if widest(level) <= room:
        return level, 0
    whole = [[drawable(label)] for label in labels]
    return whole, -40 if widest(whole) <= _SLANTED_CHARACTERS else -90


def _period_axis(count: int, angle: int, may_skip: bool) -> Spec:
    every = math.ceil(count / _MOST_LABELS) if may_skip else 1
    return {
        "title": None,
        "grid": False,
        "values": list(range(0, count, every)),
        "labelExpr": "periods[datum.value]",
        "labelAngle": angle,
        "labelLimit": 0,
        "labelOverlap": False,
        "labelFlush": False,
    }


def _remarks(remarks: dict[int, str]) -> Spec:
    return {
        "data": {"values": [{"x": period, "text": text} for period, text in remarks.items()]},
        "mark": {"type": "text", "angle": 270, "color": FAINT, "fontStyle": "italic"},
        "encoding": {"x": field("x"), "y": {"value": _HEIGHT / 2}, "text": {"field": "text"}},
    }
