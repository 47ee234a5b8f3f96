"""How results show themselves in a terminal, a notebook and a data frame."""

import pyarrow
import pytest

from helpers.usages import MONEY, RIVER, bank_usages, marked
from lexshift.client import Client


@pytest.fixture(scope="module")
def word(client):
    markup = [marked(f"{n} <script> [bank] $loan$ {'cash ' * 300}") for n in range(5)]
    periods = {"<old>": bank_usages(RIVER, 30), "new": bank_usages(MONEY, 30), "odd": markup}
    return client.word_change(
        "bank",
        periods,
        senses={"<b>": markup, "river": periods["<old>"], "money": periods["new"]},
        include_usages=True,
        model="tiny",
    )


def test_every_repr_is_short(word):
    parts = [word, *word.periods, *word.comparisons, *word.senses, *word.periods[2].usages]
    assert max(len(repr(part)) for part in parts) < 250
    assert repr(word).startswith(f"WordChange('bank', {word.verdict!r}, change=")


def test_users_text_stays_text_in_the_notebook_view(word):
    view = word._repr_html_()
    assert ("&lt;script&gt;" in view, "&lt;old&gt;" in view, "&lt;b&gt;" in view) == (True,) * 3
    assert "<script>" not in view


def test_rows_are_flat_enough_for_a_data_frame(word):
    tables = [
        pyarrow.Table.from_pylist(rows)
        for rows in (word.rows(), word.sense_rows(), word.usage_rows())
    ]
    assert [len(table) for table in tables] == [3, 3 * len(word.senses), 65]
    assert not any(
        pyarrow.types.is_nested(field.type) for table in tables for field in table.schema
    )
    assert word.rows()[0]["change_high"] == word.comparisons[0].change_interval.high


def test_a_client_may_have_a_default_model_and_refuses_a_misspelt_keyword(address):
    with Client(address, model="tiny") as client:
        (result,) = client.score_pairs([bank_usages(RIVER, 2)])
        assert result.model.name == "tiny"
        with pytest.raises(TypeError, match="sample_sise"):
            client.word_change("bank", [(1, 2), (3, 4)], sample_sise=5)
