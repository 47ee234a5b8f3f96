import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexshift.corpus.sentences import split_sentences


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_sentences_are_whole(index, find, line_end):
    text = "Title\n\nHe lives on Mill St. near\nthe bank. She does not."
    index({"1900.txt": text.replace("\n", line_end)})
    assert find("bank")[0].sample[0].usage.text == "He lives on Mill St. near\nthe bank."


@given(st.text(" \n.!aB", max_size=40), st.integers(1, 200))
def test_splitting_loses_nothing_and_bounds_length(unit, repeats):
    sentences = list(split_sentences(unit * repeats, "en"))
    assert "".join("".join(sentences).split()) == "".join((unit * repeats).split())
    assert all(len(sentence) <= 2001 for sentence in sentences)


@pytest.mark.parametrize(
    ("language", "divided"),
    [
        ("en", "Gov. Hale met Capt. Jones at No. 5 today.|He said no.|They left."),
        ("en", "It is 10 ft.|Nobody can reach it."),
        ("en", "Title: Message 7|Release Date: May, 2004 [EBook #5017]|Friends, I greet you."),
        ("ru", "Театр им. Чехова стоит на ул. Ленина.|Я сказал им.|Они ушли."),
        ("ru", "См. рис. 2 в книге проф. Иванова.|Длина 5 см.|Ширина меньше."),
        ("uk", "Парк ім. Франка лежить на вул. Зеленій.|Див. табл. 3 нижче."),
        ("de", "Vgl. Bd. 3 der sog. Chronik.|Er ging."),
        ("en", '" Go home. "|He went.|" Stay. "'),
        ("en", "They met on May 16.|Nobody came.|1. The first point."),
        ("de", "Er kam am 16. Mai.|Niemand sah ihn."),
        ("fr", "« Quoi ? » dit Mme. Durand.|Il sortit."),
    ],
)
def test_sentences_do_not_end_at_abbreviations(language, divided):
    text = divided.replace("|", "\n")
    assert list(split_sentences(text, language)) == divided.split("|")
