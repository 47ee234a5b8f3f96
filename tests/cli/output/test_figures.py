"""The charts, read back from their SVG and PDF files."""

import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader

from helpers.made_up_results import made_up_record, made_up_word
from lexshift.cli.output.figures.files import figure_files, is_figure
from lexshift.cli.output.figures.markers import HOLLOW, SENSE_MARKERS
from lexshift.cli.output.figures.word_charts import change_chart, shares_chart

FOUR_PERIODS = ((20, 0), (2, 1), (10, 10), (5, 15))


def files_of(*words, **record):
    return dict(figure_files(words, made_up_record(words, **record)))


def texts(svg):
    return [*ElementTree.fromstring(svg).itertext()]


def marks(svg, kind):
    """The drawn marks of one kind, such as "symbol" or "line", without those of the legend."""
    groups = ElementTree.fromstring(svg).iterfind(".//{*}g[@class]")
    return [mark for g in groups if f"mark-{kind} role-mark" in g.get("class") for mark in g]


def height_of(mark):
    return float(re.search(r",(.*)\)", mark.get("transform"))[1])


def test_each_chart_is_an_svg_and_a_pdf_of_one_column():
    notice = "Made by 0.1.0."
    files = files_of(made_up_word(counts=FOUR_PERIODS), notices=(notice,))
    charts = ("sense-shares", "frequency", "change", "map-by-sense", "map-by-period")
    stems = ["ranking", *(f"bank-{chart}" for chart in charts)]
    assert [*files] == [f"{stem}.{kind}" for stem in stems for kind in ("svg", "pdf")]
    assert all(map(is_figure, files.values()))
    for stem in stems:
        (page,) = PdfReader(io.BytesIO(files[f"{stem}.pdf"])).pages
        assert 70 < page.mediabox.width * 25.4 / 72 < 90  # millimetres
        assert "bank" in page.extract_text()
        assert notice in " ".join(texts(files[f"{stem}.svg"]))
    assert not is_figure(b'<svg xmlns="http://www.w3.org/2000/svg"/>')
    assert not is_figure(b"%PDF-1.7 a paper that cites lexshift")


def test_shares_stand_at_their_height_and_a_thin_period_has_none():
    svg = shares_chart(made_up_word(counts=FOUR_PERIODS)).svg()
    heights = [height_of(mark) for mark in marks(svg, "symbol")]
    assert [1 - y / max(heights) for y in heights] == [1, 0.5, 0.25, 0, 0.5, 0.75]
    assert len(marks(svg, "rule")) == 6
    assert {"too few usages", "sense 1: river, reeds, water"} <= set(texts(svg))
    assert [line.get("d").count("M") for line in marks(svg, "line")] == [2, 2]  # broken at the gap


def test_no_line_joins_groups():
    word = made_up_word(counts=((9, 1), (5, 5), (1, 9)), labels=["A", "B", "C"], over_time=False)
    svgs = {name: svg for name, svg in files_of(word).items() if name.endswith(".svg")}
    assert {"bank-difference.svg", "bank-map-by-group.svg"} <= svgs.keys()
    for svg in svgs.values():
        assert not marks(svg, "line")
        assert not re.search("(?i)chang|period", " ".join(texts(svg)))


@pytest.mark.parametrize("count", [2, 4, 20])
def test_every_group_has_its_whole_label(count):
    labels = [f"Democratic-Republican {1800 + n}-1899" for n in range(count)]
    word = made_up_word(counts=((5, 5),) * count, labels=labels, over_time=False)
    drawn = "".join(texts(shares_chart(word).svg())).replace(" ", "")
    assert all(label.replace(" ", "") in drawn for label in labels)


def test_the_chart_of_change_has_the_comparison_behind_the_verdict():
    word = made_up_word(counts=((9, 1), (5, 5), (1, 9)), verdict="ordinary drift", change=0.1)
    decisive = replace(word.comparisons[2], verdict="changed", change=0.6)
    word = replace(word, verdict="changed", lead=2, comparisons=(*word.comparisons[:2], decisive))
    chart = change_chart(word)
    assert chart.caption.startswith("Each period against 1820-1839")
    assert [mark.get("fill") == HOLLOW for mark in marks(chart.svg(), "symbol")] == [True, False]


def test_senses_differ_without_colour_and_a_gained_one_is_never_left_out():
    assert len({(each.shape, each.fill == HOLLOW) for each in SENSE_MARKERS[:10]}) == 10
    chart = shares_chart(made_up_word(counts=((9,) * 11 + (0,), (9,) * 11 + (3,))))
    legend = [text.split(":")[0] for text in texts(chart.svg()) if text.startswith("sense")]
    assert legend == [f"sense {number}" for number in (1, 2, 3, 4, 5, 6, 7, 12)]
    assert "Not shown: 4 rarer senses" in chart.caption


@pytest.mark.parametrize("name", ["$x^2$ & <b>", "'];a//\\\"", "__proto__", "свобода", "حرية"])
def test_names_stay_text(name):
    word = made_up_word(labels=[name, "other"])
    word = replace(word, senses=(replace(word.senses[0], name=name), word.senses[1]))
    assert texts(shares_chart(word).svg(name)).count(name) == 3  # title, period and sense


@settings(max_examples=15)
@given(st.text(st.characters() | st.sampled_from("\0\x1b\uffff\u2028<&"), min_size=1, max_size=9))
def test_any_text_gives_a_well_formed_drawing(name):
    svg = shares_chart(made_up_word(labels=[name, "other"])).svg(name)
    assert len(marks(svg, "symbol")) == 4


def test_file_names_are_safe_and_distinct_and_a_missing_font_is_named(capsys):
    words = ("../Bank", "bank", "?", "свобода", "\U0010fff0")
    files = files_of(*(made_up_word(word, ((0,), (1,))) for word in words))
    stems = [name.removesuffix("-frequency.pdf") for name in files if "frequency.pdf" in name]
    assert stems == ["Bank", "bank_2", "word", "свобода", "word_2"]
    assert (
        "свобода" in PdfReader(io.BytesIO(files["свобода-frequency.pdf"])).pages[0].extract_text()
    )
    assert "no installed font has \U0010fff0, so" in capsys.readouterr().err
