import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.corpora import words_of
from lexshift.corpus.index.build import build_index
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.corpus.sentences import split_sentences
from lexshift.corpus.words import locate
from lexshift.text.errors import InputError, SetupError
from lexshift.text.periods import Years

RUSSIAN = "Пот стекал со лба. Лобзик сломался, и мастер ушёл домой. Во дворе рос овёс."


@pytest.mark.parametrize(
    ("language", "text", "word", "expected"),
    [
        ("ru", RUSSIAN, "лоб", ["лба"]),
        ("ru", RUSSIAN, "овес", ["овёс"]),
        ("ru", "Старый за\u0301мок стоял.", "замок", ["за\u0301мок"]),
        ("en", "The mice were running. MICE!", "mouse", ["mice", "MICE"]),
        ("en", "A mouse and two mice.", "mice", ["mouse", "mice"]),
        ("EN-gb", "Two plants grew.", "Plant", ["plants"]),
        ("en", "The embankment of the bank's river.", "bank", ["bank"]),
        ("en", "We meet at meetings, and at a meeting.", "meeting", ["meetings", "meeting"]),
        ("en", "We meet at meetings, and at a meeting.", "meetings", ["meetings", "meeting"]),
        ("en", "We won't pay in won.", "won", ["won"]),
        ("en", "A rail-\nway, a rail\u00adway.", "railway", ["rail-\nway", "rail\u00adway"]),
        ("en", "A rail-\nway.", "way", []),
        ("en", "A bank-\nowned house.", "bank", ["bank"]),
        ("en", "One state of the United States.", "state", ["state", "States"]),
        ("de", "Die Preſſe iſt frey.", "Presse", ["Preſſe"]),
        ("de", "Die Häuser stehen.", "haus", ["Häuser"]),
        (
            "en",
            "The ice\ncreams, an Ice-cream; ice, cream.",
            "ice cream",
            ["ice\ncreams", "Ice-cream"],
        ),
        ("ru", "На железной дороге.", "железный дорога", ["железной дороге"]),
        ("zh", "我在银行工作。银，行。中国银行很大。", "银行", ["银行", "银行"]),
        ("none", "Two banks and a Bank.", "bank", ["Bank"]),
        ("fr", "Un cafe\u0301 et l'eau.", "café", ["cafe\u0301"]),
    ],
)
def test_search_is_by_lemma(index, find, language, text, word, expected):
    index({"1900.txt": text}, language)
    (found,) = find(word)
    assert words_of(found) == expected
    assert found.forms.total() == len(expected)
    if expected and " " not in word and language != "none":
        assert text[slice(*locate(word, text, language))] in expected


@pytest.mark.parametrize(
    ("word", "text", "language", "span"),
    [
        ("mice", "The mouse ran.", "en", (4, 9)),
        ("e-mail", "Note-mail, an E-mail.", None, (14, 20)),
        ("ice cream", "Rice cream, ice\ncream.", "en", (12, 21)),
        ("银行", "我在银行工作。", "zh", (2, 4)),
        ("a.c", "abc a.c", None, (4, 7)),
    ],
)
def test_a_word_is_located_in_one_text(word, text, language, span):
    assert locate(word, text, language) == span


@pytest.mark.parametrize("stray", [b"\xff", b"\xd0", b"\x92"])
def test_a_stray_byte_never_garbles_a_file(index, stray):
    summary = index({"1900.txt": RUSSIAN, "1901.txt": f"{RUSSIAN}\n".encode() * 9 + stray}, "ru")
    assert "damaged character on line 10" in summary.left_out[0].reason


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


def test_reprints_count_once_in_each_period_that_prints_them(index, find):
    reprints = {f"{year}.txt": "The  Bank failed!" for year in range(1901, 1940)}
    index({"1900.txt": "The bank failed."} | reprints)
    early, late = find("bank", [Years(1900, 1919), Years(1920, 1939)])
    assert [hit.years.first for hit in early.sample + late.sample] == [1900, 1920]
    assert (early.copies, late.copies) == (19, 19)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251", "koi8-r"])
def test_other_encodings_give_the_same_text(index, find, encoding):
    index({"1900.txt": RUSSIAN.encode(encoding)}, "ru")
    assert find("лоб")[0].sample[0].usage.text == "Пот стекал со лба."


def test_listed_forms_are_found_exactly(index, find):
    index({"1900.txt": "He lay down. She lies. It has lain. They lay."})
    (found,) = find("lie", forms=("lay", "LAIN", "lay down"))
    assert words_of(found) == ["lay down", "lain", "lay"]
    assert found.forms == {"lay down": 1, "lain": 1, "lay": 1}


@pytest.mark.parametrize(
    "word", ["bank*", 'bank" OR "loan', "'; DROP TABLE forms; --", "%", "b_nk"]
)
def test_quotes_and_operators_are_never_a_query(index, find, word):
    index({"1900.txt": "The bank gave a loan. Bank or loan?"})
    with pytest.raises(InputError, match="no wildcards or operators"):
        find(word)
    assert words_of(find("bank OR loan")[0]) == ["Bank or loan"]


def test_the_papers_sampling_reads_lengths_and_edges_from_the_index(index, find):
    middles = [f"The bank{' of' * length} old." for length in (0, 1, 2, 4, 5, 6)]
    index({"1900.txt": "\n\n".join([*middles, "Bank of the old town.", "It is the old bank."])})
    (found,) = find("bank", sampling="paper")
    assert [hit.usage.text for hit in found.sample] == middles[2:4]
    assert len(find("bank")[0].sample) == 8


def test_a_scan_chooses_and_tests_on_different_documents(index, find):
    index({f"{year}.txt": f"A bank of {year}. The bank in {year}." for year in range(1900, 1930)})
    chosen, tested = (
        {hit.usage.document for hit in find("bank", fold=fold)[0].sample}
        for fold in ("choose", "test")
    )
    assert (len(chosen), len(tested), chosen & tested) == (10, 20, set())


def test_a_failed_run_leaves_the_old_index_whole(index, find, tmp_path):
    index({"1900.txt": "The bank."})
    (tmp_path / "texts/1900.txt").rename(tmp_path / "texts/undated.txt")
    with pytest.raises(InputError, match=r"undated\.txt: no year"):
        index({})
    assert words_of(find("bank")[0]) == ["bank"]
    assert not list(tmp_path.glob("*.unfinished"))


def test_a_file_that_is_no_index_is_never_overwritten(texts, tmp_path):
    (tmp_path / "thesis").write_text("years of work")
    with pytest.raises(InputError, match="not a corpus index"):
        build_index(texts, "en", tmp_path / "thesis", ReaderOptions())
    assert (tmp_path / "thesis").read_text() == "years of work"


def test_newer_and_damaged_indexes_are_named(corpus, tmp_path):
    path = tmp_path / "copy"
    path.write_bytes(corpus.read_bytes()[:200])
    with pytest.raises(SetupError, match="damaged"):
        CorpusIndex(path)
    path.write_bytes(corpus.read_bytes())
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(SetupError, match="newer lexshift"):
        CorpusIndex(path)
