"""The chart of the ranking: each word's figure, with its interval."""

from collections.abc import Sequence
from dataclasses import dataclass

from lexshift.cli.output.figures.chart import WIDTH, Chart, Spec
from lexshift.cli.output.figures.layers import (
    FIT_WIDTH,
    THRESHOLD_KEY,
    by_kind,
    dashed_line,
    ends,
    field,
    filled_points_key,
    points,
    texts_parameter,
)
from lexshift.cli.output.figures.markers import CHANGED, NOT_CHANGED
from lexshift.cli.output.ranking import lead_comparison
from lexshift.client import Comparison, Interval, WordChange

_ROW_HEIGHT = 18
_ROW_WIDTH = 200  # of a row that is drawn alone
# The range that the axis always covers, so that small figures do not look large.
_RANGES = {"change": (0, 1), "sense_change": (0, 1), "shift": (0, 0.5), "compare": (1, 4)}


@dataclass(frozen=True)
class Ranking:
    """Words in the order of one of their figures, which all its drawings show on one scale."""

    words: Sequence[WordChange]
    measure: str
    """The field of `Comparison` that ranks them."""

    @property
    def title(self) -> str:
        """What the figure is called in a heading."""
        title = self.measure.replace("_", " ")
        return (
            title if self.words[0].over_time else title.replace("change", "difference")
        ).capitalize()

    def estimate(self, comparison: Comparison) -> tuple[float | None, Interval | None]:
        """The ranking figure of a comparison, and its interval if it has one."""
        interval = getattr(comparison, f"{self.measure}_interval", None)
        return getattr(comparison, self.measure), interval

    def caption(self) -> str:
        """How to read the points, the lines and the threshold."""
        bars = "" if self.measure == "sense_change" else "Bars are 95% intervals. "
        threshold = f" {THRESHOLD_KEY}" if self.measure == "change" else ""
        return bars + filled_points_key(self.words[0].over_time) + threshold

    def chart(self) -> Chart | None:
        """All the words that have the figure."""
        words = [word for word in self.words if self.estimate(lead_comparison(word))[0] is not None]
        if not words:
            return None
        names = {"title": None, "labelExpr": "words[datum.value]", "labelLimit": WIDTH / 3}
        spec = self._spec(words, {"title": self.title, "tickCount": 5}, names | {"ticks": False})
        spec["params"] = [texts_parameter("words", [word.word for word in words])]
        return Chart("ranking", self.caption(), spec | FIT_WIDTH)

    def row(self, word: WordChange) -> Chart:
        """One word's row without axes, for a table."""
        spec = self._spec([word], None, None)
        spec |= {"width": _ROW_WIDTH, "autosize": "none", "padding": {"left": 5, "right": 5}}
        return Chart("ranking", self.caption(), spec)

    def _spec(self, words: Sequence[WordChange], x_axis: Spec | None, y_axis: Spec | None) -> Spec:
        rows = []
        for position, word in enumerate(words):
            value, interval = self.estimate(lead_comparison(word))
            kind = int(word.verdict == "changed")
            rows.append({"row": position, "x": value, "kind": kind, **ends(interval)})
        x = field("x", scale={"domain": self._range(), "nice": False, "zero": False}, axis=x_axis)
        y = {"field": "row", "type": "ordinal", "axis": y_axis}
        markers = (NOT_CHANGED, CHANGED)
        colour = by_kind([marker.colour for marker in markers])
        whisker = {"x": x | field("low"), "x2": {"field": "high"}, "y": y, "color": colour}
        layers = [
            {"mark": {"type": "rule", "strokeWidth": 1.6}, "encoding": whisker},
            points(markers, {"x": x, "y": y}),
        ]
        if self.measure == "change":
            layers.insert(0, dashed_line("x", words[0].method.change_threshold, axis=x_axis))
        return {"height": _ROW_HEIGHT * len(rows), "data": {"values": rows}, "layer": layers}

    def _range(self) -> list[float]:
        values: list[float] = [*_RANGES[self.measure]]
        for word in self.words:
            value, interval = self.estimate(lead_comparison(word))
            values += [] if value is None else [value]
            values += [interval.low, interval.high] if interval else []
        return [min(values), max(values)]
