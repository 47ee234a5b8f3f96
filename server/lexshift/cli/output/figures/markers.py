"""The colours and shapes that stand for senses and periods. The shapes alone tell them apart."""

from dataclasses import dataclass

INK = "#22211f"
FAINT = "#67635c"
RULE = "#e2ded5"
ACCENT = "#a8371a"
HOLLOW = "#ffffff"


@dataclass(frozen=True)
class Marker:
    """How the points of one series are drawn. `shape` is an SVG path around (0, 0), in pixels."""

    shape: str
    colour: str
    fill: str


_CIRCLE = "M3.2,0A3.2,3.2 0 1 1 -3.2,0A3.2,3.2 0 1 1 3.2,0Z"
_SQUARE = "M-3,-3H3V3H-3Z"
_TRIANGLE = "M0,-4L3.8,3H-3.8Z"
_DIAMOND = "M0,-4.2L3.8,0L0,4.2L-3.8,0Z"
_INVERTED_TRIANGLE = "M0,4L3.8,-3H-3.8Z"
# Filled and hollow shapes take turns. As five is odd, ten markers pass before one comes again.
_SHAPES = (_CIRCLE, _SQUARE, _TRIANGLE, _DIAMOND, _INVERTED_TRIANGLE)
_COLOURS = ("#35679a", "#b9530f", "#1f7a61", "#92498b", "#866c0c", "#b03a52", "#3b8496")
# From dark to light, so that the order of periods shows in grey too.
_COLOURS_OF_TIME = (
    *("#3b1f5e", "#414487", "#355f8d", "#2a788e", "#21918c"),
    *("#3aa06f", "#6aa84f", "#a0a52e", "#c9971c"),
)

PLAIN = Marker(_CIRCLE, INK, INK)
CHANGED = Marker(_CIRCLE, ACCENT, ACCENT)
NOT_CHANGED = Marker(_CIRCLE, FAINT, HOLLOW)
NO_SENSE = Marker("M-2.5,-2.5L2.5,2.5M-2.5,2.5L2.5,-2.5", "#8c877e", HOLLOW)


def _marker(position: int, colour: str) -> Marker:
    return Marker(_SHAPES[position % len(_SHAPES)], colour, HOLLOW if position % 2 else colour)


SENSE_MARKERS = tuple(
    _marker(position, _COLOURS[position % len(_COLOURS)])
    for position in range(2 * len(_SHAPES) * len(_COLOURS))
)


def sense_marker(sense: int | None) -> Marker:
    """The marker of the sense at this position, or of usages without a sense."""
    return NO_SENSE if sense is None else SENSE_MARKERS[sense % len(SENSE_MARKERS)]


def period_markers(count: int) -> list[Marker]:
    """A marker for each period, in colours that differ from those of senses."""
    step = (len(_COLOURS_OF_TIME) - 1) / max(count - 1, 1)
    return [_marker(n, _COLOURS_OF_TIME[round(n * step)]) for n in range(count)]
