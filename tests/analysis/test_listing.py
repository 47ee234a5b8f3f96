"""The concordance and the counts of forms, through the SDK."""

from itertools import islice

import pytest

from helpers.calling import serving
from lexshift.client import Error


@pytest.fixture
def listing(index, tmp_path):
    texts = {"1850.txt": "We sat on the bank. Zebras cross banks.", "1950.txt": "A bank failed."}
    index(texts | {"1960.txt": "Then it rained. A bank failed."})
    with serving(corpus=tmp_path / "index ?#%") as client:  # with no model at all
        yield client


def test_every_usage_is_listed_with_its_source(listing):
    lines = list(listing.concordance("bank"))
    assert [(each.text[each.start : each.end], each.year, each.is_copy) for each in lines] == [
        ("bank", 1850, False),
        ("banks", 1850, False),
        ("bank", 1950, False),
        ("bank", 1960, True),
    ]
    (*_, last) = listing.concordance("bank", {"late": (1900, 1999)}, context=1)
    assert (last.text, last.start, last.period) == ("Then it rained. A bank failed.", 18, "late")
    assert [each.year for each in listing.concordance("bank", sort="left")] == [
        1950,
        1960,
        1850,
        1850,
    ]


def test_forms_are_counted_for_each_period_without_copies(listing):
    early, late, empty = listing.count_forms("bank", [(1900, 1999), (1800, 1899), (2000, 2099)])
    assert (early.label, early.forms, early.per_million) == (
        "1800-1899",
        {"bank": 1, "banks": 1},
        250_000,
    )
    assert (late.found, late.copies, late.words, empty.per_million) == (1, 1, 9, None)
    assert [(each.label, each.found) for each in listing.count_forms("bank")] == [("all", 3)]


def test_a_long_concordance_comes_in_many_messages_and_can_be_dropped(index, tmp_path):
    index(
        {"1900.txt": "\n\n".join(f"Go {n} miles to the bank{' and on' * 99}." for n in range(900))}
    )
    with serving(corpus=tmp_path / "index ?#%") as client:
        assert len(list(islice(client.concordance("bank"), 3))) == 3
        assert [each.text.split()[1] for each in client.concordance("bank")] == [
            *map(str, range(900))
        ]


def test_a_concordance_needs_a_corpus():
    with serving() as client, pytest.raises(Error, match="start it with --corpus"):
        next(client.concordance("bank"))
