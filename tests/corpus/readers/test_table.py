import csv
import gzip
import io
import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexshift.corpus.readers.pair_table import PAIR_ALIASES, PAIR_LAYOUTS, read_pair
from lexshift.corpus.readers.table import read_table
from lexshift.text.errors import InputError


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return read_table(path, [("word", "text1")], {"sentence1": "text1"})

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'word,text1\ncafé,"The café, she said, was closed."\n',
        "Word;Text 1\r\n\r\n;\r\ncafé;The café, she said, was closed.\r\n;\r\n",
        "My pairs, 2024\n\nWORD\tsentence_1\ncafé\tThe café, she said, was closed.",
        'word, text1\rcafé, "The café, she said, was closed."\r',
        '"text1"|"word"|\n"The café, she said, was closed."|"café"|\n',
    ],
)
def test_a_table_as_people_save_it(read, text, encoding):
    (row,) = read(text, encoding)
    assert (row.cells["word"], row.cells["text1"]) == ("café", "The café, she said, was closed.")


@pytest.mark.parametrize("texts", [['"Go," he said.', " padded "], ['"It opens', 'it ends"']])
def test_quotation_marks_in_an_unquoted_tsv_are_text(read, texts):
    rows = read("word\ttext1\n" + "".join(f"a\t{text}\n" for text in texts))
    assert [(row.line, row.cells["text1"]) for row in rows] == list(enumerate(texts, start=2))


@given(st.lists(st.text('a ,;\t"\n', max_size=8), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_comes_back(read, texts, separator):
    file = io.StringIO()
    rows = [("word", "text1"), *(("w", text) for text in texts)]
    csv.writer(file, delimiter=separator).writerows(rows)
    assert [row.cells["text1"] for row in read(file.getvalue())] == texts


def test_an_unquoted_comma_is_that_rows_problem(read):
    bad, good = read("word,text1\na,one, two\nb,three\n")
    assert "more cells than the header" in bad.problem
    assert good.cells["text1"] == "three"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "no header with the columns word, text1"),
        ("word,text1\n\n", "no rows"),
        ("word,text1,sentence1\na,b,c\n", "two columns could be text1"),
    ],
)
def test_an_unusable_table_names_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_an_open_quotation_mark_is_its_rows_problem(tmp_path):
    (tmp_path / "a.csv").write_text('word,text1\na,"b\nb"\nc,"open\nd,e\n')
    rows = read_table(tmp_path / "a.csv", [("word", "text1")], {})
    assert [(row.line, row.cells.get("word")) for row in rows] == [(2, "a"), (4, None), (5, "d")]
    assert "quotation mark" in rows[1].problem


@pytest.mark.parametrize("name", ["pairs.data", "pairs.json", "pairs.jsonl.gz"])
def test_pairs_in_json_as_mcl_wic_has_them(tmp_path, name):
    pair = {
        "id": "a.0",
        "lemma": "seal",
        "sentence1": "A seal lay.",
        "sentence2": "The seal broke.",
    }
    pair |= {"start1": "2", "end1": "6", "start2": 4, "end2": 8}
    content = (
        gzip.compress(json.dumps(pair).encode())
        if "gz" in name
        else json.dumps([pair], indent=4).encode()
    )
    (tmp_path / name).write_bytes(content)
    (row,) = read_table(tmp_path / name, PAIR_LAYOUTS, PAIR_ALIASES)
    assert [usage.text[usage.start : usage.end] for usage in read_pair(row, None)] == ["seal"] * 2


def test_a_table_may_come_through_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, b"word,text1\na,b\n")
    os.close(writing)
    (row,) = read_table(Path(f"/dev/fd/{reading}"), [("word",)], {})
    os.close(reading)
    assert row.cells == {"word": "a", "text1": "b"}
