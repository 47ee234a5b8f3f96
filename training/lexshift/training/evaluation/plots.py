"""Pictures of the sampling curves and of the paper's comparisons."""

from collections.abc import Sequence
from io import BytesIO

from matplotlib.figure import Figure

from lexshift.training.evaluation.scorer import Row

_DOTS_PER_INCH = 110


def is_plot(content: bytes) -> bool:
    """Whether a file is a picture that matplotlib wrote, as all of these are."""
    return content.startswith(b"\x89PNG") and b"Matplotlib" in content[:200]


def plot_curves(rows: Sequence[Row]) -> bytes:
    """The sampling curves as a PNG: against the sample's size, and against trimming."""
    figure = Figure((9, 3.4), _DOTS_PER_INCH, layout="constrained")
    sizes, trims = figure.subplots(1, 2)
    for curve in dict.fromkeys(row["curve"] for row in rows):
        x, y, spread = (
            [row[name] for row in rows if row["curve"] == curve]
            for name in ("x", "word_spearman", "spread")
        )
        axes = sizes if curve == "pairs" else trims
        axes.errorbar(x, y, spread, marker="o", markersize=4, capsize=3, label=curve)
    sizes.set(xlabel="pairs for each word", ylabel="wordSpear (bars: one deviation)")
    trims.set(xlabel=f"% of sentences removed on each side named, at {rows[-1]['pairs']} pairs")
    trims.legend()
    figure.suptitle("The annotated usages, paired anew one to one")
    return _png(figure)


def plot_comparison(rows: Sequence[Row]) -> bytes:
    """A bar for each setting, as a PNG."""
    names = [
        name for name in ("sentence_spearman", "word_spearman") if rows[0].get(name) is not None
    ]
    figure = Figure((9, 1.2 + 0.3 * len(rows)), _DOTS_PER_INCH, layout="constrained")
    panels = figure.subplots(1, len(names), sharey=True, squeeze=False)[0]
    for axes, name in zip(panels, names, strict=True):
        bars = axes.barh([row["setting"] for row in rows[::-1]], [row[name] for row in rows[::-1]])
        axes.bar_label(bars, fmt="%.3f", label_type="center", color="white")
        axes.set(xlabel=name)
    return _png(figure)


def _png(figure: Figure) -> bytes:
    picture = BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
