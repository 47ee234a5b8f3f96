"""The export, read by the rules of the DURel tool's upload code and database."""

import csv

import pytest

from lexshift.cli.output.durel import context_cells
from lexshift.client import Usage

# What the tool does to a context, without moving its offsets.
RULES = "aͤ>ä oͤ>ö uͤ>ü Aͤ>Ä Oͤ>Ö Uͤ>Ü ſ>s ꝛ>r m̃>mm æ>ae Æ>Ae"
REWRITTEN = dict(rule.split(">") for rule in RULES.split())


def units(text):
    return len(text.encode("utf-16-le")) // 2


def marked_by_the_tool(context, indexes):
    for old, new in REWRITTEN.items():
        context = context.replace(old, new)
    start, end = map(int, indexes.split(":"))
    return context.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le")


@pytest.mark.parametrize(
    ("before", "word", "after", "shown"),
    [
        ("Er ſprach fuͤr die Maͤnner auf der ", "Bank", " und ging.", "Bank"),
        ("Das iſt ", "fuͤr", " dich.", "für"),
        ("Han læste på en bænk ved en ", "bank", " i Ærø.", "bank"),
        ("Han sad på en ", "bænk", ".", "baenk"),
        ("The 😀😀 ", "bank", " closed.", "bank"),
        ("=1;-2,+3\tkom̃en\n", "bank", ";@", "bank"),
        ("æ😀 " * 4000, "bank", " æ" * 4000, "bank"),
    ],
    ids=lambda value: value[:8],
)
def test_the_tool_marks_the_word(before, word, after, shown):
    usage = Usage(before + word + after, len(before), len(before + word))
    context, token, sentence = context_cells(usage)
    assert marked_by_the_tool(context, token) == shown
    assert sentence == f"0:{units(context)}"
    assert units(context) <= 5000


def test_a_table_has_the_tools_columns_within_their_widths(lexshift, tiny, tmp_path):
    lines = [
        f"{year},{'😀' * 150}{year}{n},=1+1 The bank {word} at {year} for {n} days."
        for year in (1850, 1950)
        for n, word in enumerate(["rose", "fell", "opened", "closed", "failed", "grew"])
    ]
    (tmp_path / "a.csv").write_text("\n".join(["year,id,text", *lines]))
    command = ("change", tmp_path / "a.csv", f"={'b' * 50}=bank", "--periods", "1850,1950")
    options = ("--language", "en", "--model", tiny.folder, "--durel", tmp_path / "durel")
    assert lexshift(*command, *options)[0] == 0
    (table,) = (tmp_path / "durel").iterdir()
    header, *rows = csv.reader(
        table.read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE
    )
    assert header[:7] == [
        "lemma",
        "pos",
        "date",
        "grouping",
        "identifier",
        "description",
        "context",
    ]
    assert [row[2:4] for row in rows] == [["1850", "1"]] * 6 + [["1950", "2"]] * 6
    assert len({row[4] for row in rows}) == 12
    for row in rows:
        assert (units(row[0]), units(row[5]) <= 200) == (40, True)
        assert not any(cell.startswith("=") for cell in row)
        assert marked_by_the_tool(row[6], row[7]) == "bank"
    assert "not empty" in lexshift(*command, *options)[2]
