from collections import Counter
from contextlib import closing

import pytest

from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.corpus.index.selection import Selection, Subcorpus
from lexshift.text.errors import InputError
from lexshift.text.periods import Years

TABLE = """text,year,Author,Party
The bank is red. A bank was here.,1900,Ada,Blue
One bank shut.,1910,ADA. ,Red
Zero banks open. It rained. An old bank fell.,1950,Ben,RED
My bank burned.,1960,,Green
"""
EVERYTHING = Selection((Subcorpus(),))


@pytest.fixture
def opened(index, tmp_path):
    index({"a.csv": TABLE})
    with closing(CorpusIndex(tmp_path / "index ?#%")) as corpus:
        yield corpus


def party(*values, years=None):
    return Subcorpus(years, (("PARTY", values),))


def test_subcorpora_are_chosen_by_years_and_by_any_of_a_columns_values(opened):
    selection = Selection((party("blue", " green "), party("Red", years=Years(1940, 2000))))
    assert [found.forms.total() for found in opened.find(Term("bank"), selection, 9)] == [3, 2]
    found = opened.find(Term("bank"), selection, 0)[0]
    assert (found.document_counts.tolist(), found.document_words.tolist()) == ([2, 1], [8, 3])
    selected = opened.select(selection)
    assert (selected.word_counts, selected.document_counts) == ((11, 9), (2, 1))


@pytest.mark.parametrize(
    ("subcorpora", "message"),
    [
        ([party("Whig")], "no document has 'Whig'.*it has Blue, Green, RED, Red"),
        ([Subcorpus(where=(("side", ("Red",)),))], "no column 'side'; it has author, party"),
        ([party("Red"), Subcorpus(Years(1900, 1920))], r"\(PARTY=Red\) and \(1900-1920\) overlap"),
    ],
)
def test_a_selection_that_cannot_be_made_says_what_there_is(opened, subcorpora, message):
    with pytest.raises(InputError, match=message):
        opened.select(Selection(tuple(subcorpora)))


def test_authors_are_the_groups_unless_documents_are_asked_for(opened):
    (found,) = opened.find(Term("bank"), EVERYTHING, None)
    assert [(hit.group, hit.document) for hit in found.sample[1:4]] == [(0, 0), (0, 1), (1, 2)]
    by_document = Selection(EVERYTHING.subcorpora, "document")
    groups = [(s.group_by, s.group_counts) for s in map(opened.select, (EVERYTHING, by_document))]
    assert groups == [("author", (3,)), (None, (4,))]


@pytest.mark.parametrize(
    ("folders", "column"),
    [
        (["Ada", "Ada", "Ben", "Cleo", "Cleo", "Cleo"], "folder"),
        (["news", "prose", "news", "news", "prose", "news"], None),
        (["1900-1902"] * 3 + ["1903-1909"] * 3, None),
        (["01", "01", "01", "02", "02", "02"], None),
        (list("abcdef"), None),
    ],
)
def test_folders_are_the_groups_where_they_may_be_authors(index, tmp_path, folders, column):
    index({f"{folder}/{1900 + n}.txt": "A bank." for n, folder in enumerate(folders)})
    periods = Selection((Subcorpus(Years(1900, 1902)), Subcorpus(Years(1903, 1909))))
    with closing(CorpusIndex(tmp_path / "index ?#%")) as corpus:
        assert corpus.select(periods).group_by == column


@pytest.mark.parametrize(
    ("sort", "beginnings"),
    [
        ("date", ["The", "A", "One", "Zero", "An", "My"]),
        ("left", ["A", "My", "An", "One", "The", "Zero"]),
        ("right", ["My", "An", "The", "Zero", "One", "A"]),
    ],
)
def test_a_concordance_is_sorted_by_date_or_by_a_neighbour(opened, sort, beginnings):
    lines = opened.concordance(Term("bank"), EVERYTHING, sort)
    assert [line.hit.usage.text.split()[0] for line in lines] == beginnings


def test_wider_context_stays_within_the_document(opened):
    selection = Selection((party("Green"), party("Red", years=Years(1950, 1950))))
    lines = list(opened.concordance(Term("bank"), selection, context=1))
    usages = [line.hit.usage for line in lines]
    assert [f"{u.text[: u.start]}[{u.text[u.start : u.end]}]{u.text[u.end :]}" for u in usages] == [
        "Zero [banks] open. It rained.",
        "It rained. An old [bank] fell.",
        "My [bank] burned.",
    ]
    assert [(line.subcorpus, line.form) for line in lines] == [
        (1, "banks"),
        (1, "bank"),
        (0, "bank"),
    ]


def test_documents_are_listed_with_the_source_of_their_dates(opened):
    first = opened.list_documents()[0]
    assert (first.first_year, first.words, first.metadata["author"]) == (1900, 8, "Ada")
    assert "year" in first.date_from


def test_samples_nest_and_words_share_their_sentences(index, find):
    index(
        {
            f"{1900 + n}.txt": " ".join(f"A bank and a mill {n}-{k}." for k in range(9))
            for n in range(20)
        }
    )

    def sampled(word, size, periods=((1900, 1917),), **selection):
        return {hit.usage.text for hit in find(word, periods, size=size, **selection)[0].sample}

    assert sampled("bank", 10) < sampled("bank", 40) == sampled("mill", 40)
    assert len(sampled("bank", 36) & sampled("bank", 36, [(1902, 1919)])) == 32
    assert len(sampled("bank", 40) & sampled("bank", 40, seed=1)) < 20
    assert len(sampled("bank", None)) == 162


def test_every_usage_of_a_document_has_the_same_chance(index, tmp_path):
    index({"1900.txt": "One bank. A bank, a bank and a bank."})
    with closing(CorpusIndex(tmp_path / "index ?#%")) as corpus:
        selections = (Selection(EVERYTHING.subcorpora, seed=seed) for seed in range(400))
        drawn = Counter(corpus.find(Term("bank"), s, 1)[0].sample[0].usage for s in selections)
    assert len(drawn) == 4
    assert 70 < min(drawn.values()) <= max(drawn.values()) < 130


def test_a_groups_documents_take_turns(index, find):
    long = " ".join(f"A bank {n}." for n in range(50))
    index({"a.csv": f"text,year,author\n{long},1900,Ada\nMy bank.,1901,Ada\nOur bank.,1902,Ben"})
    assert [hit.document for hit in find("bank", size=3)[0].sample] == [0, 1, 2]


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


def test_a_file_of_a_whole_period_counts_only_where_it_fits(index, find, tmp_path):
    index({"1810-1860.txt": "a bank here\nno bank there"}, sentence_per_line=True)
    assert [hit.usage.text for hit in find("bank", [(1800, 1899)])[0].sample] == [
        "a bank here",
        "no bank there",
    ]
    assert find("bank", [(1800, 1850)])[0].sample == []
    with closing(CorpusIndex(tmp_path / "index ?#%")) as corpus:
        assert corpus.select(Selection((Subcorpus(Years(1800, 1850)),))).straddling == 1


def test_groups_take_turns_in_place_of_documents(index, find):
    rows = [f"A bank {n}.,1900,{'Prolific' if n > 4 else f'No. {n}'}" for n in range(60)]
    index({"a.csv": "\n".join(["text,year,Author", *rows])})
    authors = [hit.metadata["author"] for hit in find("bank", group_by="AUTHOR")[0].sample]
    assert (len(authors), authors.count("Prolific")) == (7, 2)
    with pytest.raises(InputError, match="no column 'writer'; it has author"):
        find("bank", group_by="writer")
