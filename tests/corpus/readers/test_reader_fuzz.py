"""Whatever our own parsers are given, they answer or refuse. The examples are seeded."""

import datetime
import json
from contextlib import suppress
from email.utils import format_datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.reading import read_files
from lexshift.corpus.readers.date_pattern import DatePattern
from lexshift.corpus.readers.dates import years_in_cell
from lexshift.corpus.readers.formats.vertical import vertical_texts
from lexshift.corpus.readers.name_dates import NamesInFolder
from lexshift.text.errors import InputError


def made_of(pieces, most=12):
    """Text from the pieces that matter to a parser, with any other character now and then."""
    piece = st.sampled_from(pieces.split("|")) | st.characters(codec="utf-8")
    return st.lists(st.sampled_from(pieces.split("|")) | piece, max_size=most).map("".join)


DATES = made_of("1850|2021|0|00|12|31|99|-|/|.|:| |T|Z|+|e|s|Mar|Tue, |?|to|GMT|١|²|_|pg", 8)
VERTICAL = made_of(
    '<s>|</s>|<text |<doc>|</text>|<g/>|>|<|year="1850"|id=|"|\n|\n|\n|\t|\t|bank|NN|1|&amp;|.'
    "|<!-- #vrt positional-attributes: |word |lemma | -->",
    30,
)
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(["1850", "A bank.", "", "0"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["text", "year", "0", "columns", "data", ""]), inner)
    ),
    max_leaves=8,
)
FILES = {
    "m.csv": made_of('text|year|file|a|1850|,|,|;|\t|"|\n|\n|\r|/|..| |folder', 25),
    "b.json": JSON.map(json.dumps),
    "1850.conllu": made_of(
        "1|1-2|1.1|\t|\t_|\t_\t_\t_\t_|\n|\n\n|# text = |# newdoc|a|# global.columns = |ID |FORM",
        20,
    ),
    "1851.txt": made_of("a1\t|_nn|a|/|_| |\n|<p>|&#|;|9|{\\rtf1|\\u|\\'|}|---\n|<s>\n|\t", 20),
}


@settings(max_examples=200)
@given(DATES)
def test_any_cell_or_name_gives_years_in_order_or_a_refusal(text):
    for read in (years_in_cell, NamesInFolder([text]).years):
        with suppress(InputError):
            years = read(text)
            assert years is None or 1 <= years.first <= years.last <= 2099


@given(made_of("%Y|%m|19%y|%|*|?|(|\\|_", 6), DATES)
def test_any_pattern_gives_years_in_order_or_a_refusal(pattern, text):
    with suppress(InputError):
        years = DatePattern(pattern).years(text)
        assert years is None or 1 <= years.first <= years.last <= 2099


@given(st.datetimes(datetime.datetime(1977, 1, 1), datetime.datetime(2029, 12, 31)))
def test_what_a_program_writes_gives_its_year(moment):
    utc = moment.replace(tzinfo=datetime.UTC)
    days = (moment - datetime.datetime(1899, 12, 30)) / datetime.timedelta(1)
    written = [utc.isoformat(), format_datetime(utc), moment.ctime(), int(days)]
    written += [int(utc.timestamp()), int(utc.timestamp()) * 1000]
    layouts = "%Y%m%d|%Y%m%d%H%M%S|%Y%m%dT%H%M|%d/%m/%Y %H:%M|%m/%d/%Y %H%M|%d %B %Y|%b %d, %Y"
    written += map(moment.strftime, layouts.split("|"))
    assert {years_in_cell(str(cell)) for cell in written} == {(moment.year, moment.year)}


@settings(max_examples=200)
@given(VERTICAL)
def test_any_vertical_text_gives_tokens_that_lie_in_their_sentences(content):
    for text in vertical_texts(content.split("\n")):
        for sentence in text.sentences:
            assert all(0 <= each.start < each.end <= len(sentence.text) for each in sentence.tokens)


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=50)
@given(data=st.data())
def test_any_file_is_read_or_listed(tmp_path_factory, name, data):
    folder = tmp_path_factory.getbasetemp() / f"fuzz-{name}"
    with suppress(InputError):
        reading = read_files(folder, {"a.txt": "So.", name: data.draw(FILES[name])})
        accounted = [
            *reading.skipped,
            *reading.years,
            *(each.date_from for each in reading.documents),
        ]
        is_metadata = name in ("m.csv", "b.json") and name not in reading.signatures
        assert is_metadata or any(name in each for each in accounted)
