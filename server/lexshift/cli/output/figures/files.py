"""The charts of a run as SVG and PDF files."""

import io
from collections.abc import Iterator, Sequence
from functools import cache
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import regex
import vl_convert
from pypdf import PdfWriter

from lexshift.cli.output.console import note
from lexshift.cli.output.figures.chart import FONT_SIZE, Chart, drawable
from lexshift.cli.output.figures.ranking_chart import Ranking
from lexshift.cli.output.figures.word_charts import map_chart, word_charts
from lexshift.cli.run_record import RunRecord
from lexshift.client import WordChange

_POINTS_PER_PIXEL = 8 / FONT_SIZE  # gives type of 8 points, in a figure as wide as one column
_SVG_SIGNATURE = "<!-- Drawn by lexshift -->\n"
_PDF_SIGNATURE = b"/Creator (lexshift)"
_NAME_CHARACTERS = 40  # of a word, in a file's name
_UNASSIGNED = "\U0010fffd"  # no font draws it


def figure_files(ranked: Sequence[WordChange], record: RunRecord) -> Iterator[tuple[str, bytes]]:
    """The name and the content of each file. The words need their usages, for the maps."""
    letters: set[str] = set()
    for stem, title, chart in _charts(ranked, record):
        svg = chart.svg(title, record.notices)
        letters.update(*ElementTree.fromstring(svg).itertext())
        yield f"{stem}.svg", (_SVG_SIGNATURE + _sized(svg, "pt")).encode()
        # The converter makes a point of each unit.
        yield f"{stem}.pdf", _pdf(_sized(svg, ""), title)
    if missing := sorted(filter(_has_no_font, letters)):
        note(
            f"no installed font has {' '.join(missing[:10])}, so the PDF figures show boxes there; "
            "install a font for that script, such as Noto. The SVG figures hold the text itself"
        )


def is_figure(content: bytes) -> bool:
    """Whether a file with this content is a figure that lexshift wrote."""
    is_our_pdf = content.startswith(b"%PDF") and _PDF_SIGNATURE in content
    return is_our_pdf or content.startswith(_SVG_SIGNATURE.encode())


def _charts(ranked: Sequence[WordChange], record: RunRecord) -> Iterator[tuple[str, str, Chart]]:
    """Each chart, after its file's stem and its title."""
    ranking = Ranking(ranked, record.settings.rank_by)
    if chart := ranking.chart():
        yield "ranking", f"Words ranked by {ranking.title.lower()}", chart
    stems = _file_stems([word.word for word in ranked])
    for word in ranked:
        maps = map_chart(word, "sense"), map_chart(word, "period")
        for chart in filter(None, (*word_charts(word), *maps)):
            stem = f"{stems[word.word]}-{chart.name.replace(' ', '-')}"
            yield stem, f"{word.word}: {chart.name}", chart


def _file_stems(words: Sequence[str]) -> dict[str, str]:
    """Names that any file system takes, and tells apart even if it ignores case."""
    stems: dict[str, str] = {}
    taken = set()
    for word in sorted(words):  # not in the ranking's order, which another run may change
        stem = plain = "_".join(regex.findall(r"\w+", word))[:_NAME_CHARACTERS] or "word"
        number = 1
        while stem.casefold() in taken:
            number += 1
            stem = f"{plain}_{number}"
        taken.add(stem.casefold())
        stems[word] = stem
    return stems


def _sized(svg: str, unit: str) -> str:
    """The drawing at its size in print."""

    def in_points(match: regex.Match[str]) -> str:
        return f'{match[1]}="{float(match[2]) * _POINTS_PER_PIXEL:.1f}{unit}"'

    return regex.sub(r'\b(width|height)="([\d.]+)"', in_points, svg, count=2)


def _pdf(svg: str, title: str) -> bytes:
    writer, content = PdfWriter(io.BytesIO(vl_convert.svg_to_pdf(svg))), io.BytesIO()
    writer.metadata = {"/Title": drawable(title), "/Creator": "lexshift"}
    writer.write(content)
    return content.getvalue()


def _has_no_font(letter: str) -> bool:
    """The converter does not say when it lacks a letter, but it draws one box for all such."""
    return not letter.isascii() and _picture(letter) == _picture(_UNASSIGNED)


@cache
def _picture(letter: str) -> bytes:
    text = f'<text y="16" font-family="sans-serif" font-size="16">{escape(letter)}</text>'
    size = 'width="24" height="24"'
    return vl_convert.svg_to_png(f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{text}</svg>')
