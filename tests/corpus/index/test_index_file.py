import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import simplemma

from benchmarks.servers import wait_for
from helpers.corpora import words_of
from lexshift.corpus.index import writer
from lexshift.corpus.index.build import build_index
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.corpus.index.selection import Selection, Subcorpus
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.text.errors import InputError, SetupError

# Written by lexshift 0.1 from a table of five rows, one of which has no date.
FORMAT_1 = Path(__file__).with_name("format-1.index")
FORMAT_1_HASH = "8d292a5c1b8c470d"
EVERYTHING = Selection((Subcorpus(),))


def answers(path):
    with closing(CorpusIndex(path)) as corpus:
        found = [corpus.find(Term(word), EVERYTHING, None) for word in ("bank", "railway")]
        return corpus.hash, corpus.list_documents(), found


def flipped(content, bit):
    changed = bytearray(content)
    changed[bit // 8] ^= 1 << bit % 8
    return changed


def test_each_update_equals_a_cold_run(index, find, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "_HELD_WORDS", 7)

    def texts(years, word):
        return {f"{year}.txt": f"A {word} of {year}. The {word} in {year}." for year in years}

    def state():
        with closing(CorpusIndex(tmp_path / "index ?#%")) as corpus:
            return corpus.hash, corpus.words, find("bank", size=9), find("meeting")

    index(texts(range(1910, 1920), "bank") | texts([1950], "meetings") | texts([1951], "meet"))
    before = state()
    (tmp_path / "texts/1950.txt").unlink()
    summary = index(texts([1900, 1912], "Banks") | {"list.csv": "file,year\n1915,1800"})
    assert (summary.files_read, summary.files_kept, summary.files_removed) == (3, 9, 1)
    updated = state()
    assert b"meetings" not in (tmp_path / "index ?#%").read_bytes()
    (tmp_path / "index ?#%").unlink()
    assert index({}).files_read == 12
    assert state() == updated != before


@pytest.mark.slow
def test_a_kill_leaves_the_last_index_whole(index, find, tmp_path):
    index({"1900.txt": "The bank."})
    (tmp_path / "texts/1950.txt").write_text("Another bank stood here. " * 400_000)
    out = tmp_path / "index ?#%"
    command = ["index", tmp_path / "texts", "--language", "en", "--out", out]
    with subprocess.Popen([sys.executable, "-m", "lexshift.cli", *command]) as process:
        wait_for(lambda: list(tmp_path.glob(".*.unfinished")))
        with pytest.raises(InputError, match="another run"):
            build_index(tmp_path / "texts", "en", out, ReaderOptions())
        process.kill()
    assert words_of(find("bank")[0]) == ["bank"]
    assert index({"1950.txt": "Two banks."}).words == 4
    assert not list(tmp_path.glob(".*"))


def test_a_failed_run_leaves_the_old_index_whole(index, find, tmp_path):
    index({"1900.txt": "The bank."})
    (tmp_path / "texts/1900.txt").rename(tmp_path / "texts/undated.txt")
    with pytest.raises(InputError, match=r"undated\.txt: no .*year"):
        index({})
    assert words_of(find("bank")[0]) == ["bank"]
    assert not list(tmp_path.glob(".*"))


def test_a_file_that_is_no_index_is_never_overwritten(texts, tmp_path):
    (tmp_path / "thesis").write_text("years of work")
    with pytest.raises(InputError, match="not a corpus index"):
        build_index(texts, "en", tmp_path / "thesis", ReaderOptions())
    assert (tmp_path / "thesis").read_text() == "years of work"


def test_batches_do_not_change_an_index(index, tmp_path, monkeypatch):
    texts = {f"{1900 + n}.txt": "".join(f"A bank {k}. " for k in range(n)) + "?" for n in range(7)}
    index(texts)
    whole = answers(tmp_path / "index ?#%")
    (tmp_path / "index ?#%").unlink()
    monkeypatch.setattr(writer, "_BATCH_SENTENCES", 4)
    index({})
    assert answers(tmp_path / "index ?#%") == whole
    assert not list(tmp_path.glob(".*"))


def test_any_flipped_bit_is_an_error_and_indexing_mends_it(index, tmp_path):
    index({"1900.txt": "The bank by the railway."})
    path = tmp_path / "index ?#%"
    sound, right = path.read_bytes(), answers(path)
    bits = 8 * len(sound)
    # The format's version, the application's id, the checksum and its mark, and then anywhere.
    marks = [*range(8 * 60, 8 * 64), 8 * 70, bits - 100, bits - 1]
    for bit in marks + random.Random(0).sample(range(bits), 200):
        path.write_bytes(flipped(sound, bit))
        with pytest.raises(SetupError, match="is damaged; mend it with `lexshift index`"):
            CorpusIndex(path)
    for content in [*(flipped(sound, bit) for bit in marks[-6:]), sound[:200], sound[:-16]]:
        path.write_bytes(content)
        assert index({}).repaired
        assert answers(path) == right


def test_a_newer_index_is_named_and_never_replaced(index, tmp_path):
    index({"1900.txt": "The bank."})
    with closing(sqlite3.connect(tmp_path / "index ?#%")) as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        database.execute("PRAGMA user_version = 3")
    for attempt in (lambda: CorpusIndex(tmp_path / "index ?#%"), lambda: index({})):
        with pytest.raises(SetupError, match="newer lexshift"):
            attempt()


def test_another_lemmatiser_changes_the_hash_and_has_every_file_read_again(
    index, tmp_path, monkeypatch
):
    index({"1900.txt": "The bank."})
    hashes = {answers(tmp_path / "index ?#%")[0]}
    monkeypatch.setattr(simplemma, "__version__", "99")
    hashes.add(answers(tmp_path / "index ?#%")[0])
    assert index({}).files_read == 1
    assert len(hashes | {answers(tmp_path / "index ?#%")[0]}) == 3


def test_format_1_opens_whole_and_is_left_as_it_is(tmp_path):
    path = Path(shutil.copy(FORMAT_1, tmp_path))
    path.chmod(0o444)
    tmp_path.chmod(0o555)
    _, documents, ((bank,), (railway,)) = answers(path)
    with closing(CorpusIndex(path)) as corpus:
        assert corpus.format_1_hash == FORMAT_1_HASH != corpus.hash
    tmp_path.chmod(0o755)
    assert [(d.first_year, d.last_year, d.date_from, d.metadata["author"]) for d in documents] == [
        (1850, 1850, None, "Ada"),
        (1851, 1852, None, "Ben"),
        (1950, 1950, None, "Ada"),
        (1951, 1951, None, "Cleo"),
    ]
    assert (bank.forms, bank.copies) == ({"bank": 3, "banks": 1}, 2)
    assert words_of(railway) == ["rail¬\nway"]
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], FORMAT_1.read_bytes())


def test_format_1_is_converted_for_good_without_its_source(tmp_path):
    path = Path(shutil.copy(FORMAT_1, tmp_path))
    summary = build_index(path, None, path, ReaderOptions())
    assert [item.reason for item in summary.left_out] == ["no date"]
    assert answers(path) == answers(FORMAT_1)
    with pytest.raises(InputError, match="today's format already"):
        build_index(path, None, path, ReaderOptions())


def test_format_1_is_replaced_by_indexing_its_source(index, find, tmp_path):
    shutil.copy(FORMAT_1, tmp_path / "index ?#%")
    assert not index({"1900.txt": "Two banks."}).repaired
    assert words_of(find("bank")[0]) == ["banks"]


@pytest.mark.parametrize("damaged", [b"mended", b"Cleo", b"CREATE TABLE documents"])
def test_damage_to_format_1_is_found(tmp_path, damaged):
    content = FORMAT_1.read_bytes()
    (tmp_path / "old").write_bytes(flipped(content, 8 * content.index(damaged)))
    with pytest.raises(SetupError, match="damaged"):
        CorpusIndex(tmp_path / "old")
