import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from lexshift.cli.output.spreadsheet import csv_text, guard_usage, unguard_usage

RISKY = st.text("=+-@;,'\" \t\na2😀", max_size=12)


def cells_in_a_spreadsheet(text, separator):
    return [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]


def test_a_formula_after_a_semicolon_stays_text():
    text = csv_text([{"id": 1, "note": "a;=2+2;b", "shift": -0.5}], ["id", "note", "shift"])
    assert text == "id,note,shift\n1,a;'=2+2;b,-0.5\n"


@given(st.lists(RISKY, min_size=2, max_size=2))
def test_no_cell_is_a_formula_whichever_mark_a_spreadsheet_splits_at(texts):
    text = csv_text([dict(zip("ab", texts, strict=True))], "ab")
    for separator in ",;\t":
        cells = cells_in_a_spreadsheet(text, separator)
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


@given(RISKY, RISKY)
def test_offsets_hold_in_a_guarded_cell_and_the_guard_comes_off_exactly(before, after):
    text, span = f"{before}bank{after}", (len(before), len(before) + 4)
    cell, moved = guard_usage(text, span)
    assert cell[slice(*moved)] == "bank"
    assert unguard_usage(cell, moved) == (text.replace("\t", " ").replace("\n", " "), span)
