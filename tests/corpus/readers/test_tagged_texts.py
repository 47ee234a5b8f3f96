"""Corpora that bring their own sentences, lemmas or parts of speech."""

import gzip

import pytest

from helpers.reading import analyses, read_files, read_source

CONLLU = """# newdoc id = first
# meta::dateCreated = 1850-07-04
# meta::dateCollected = 2019-11-05
# meta::author = Anna
# text = Geh zum Ufer.
1 Geh gehen VERB VVIMP _ 0 root _ _
2-3 zum _ _ _ _ _ _ _ _
2 zu zu ADP APPR _ 4 case _ _
3 dem der DET ART _ 4 det _ _
3.1 x x X _ _ _ _ 1:dep _
4 Ufer Ufer NOUN NN _ 1 obl _ SpaceAfter=No
5 . . PUNCT _ _ 1 punct _ _

# newdoc id = second
# year = 1900
# text = Ja!
1 Ja _ INTJ _ _ 0 root _ _
2 ! ! PUNCT _ _ 1 punct _ _

# year = 1901
1 Nein nein INTJ _ _ 0 root _ _
"""
CONLLU = "\n".join(line if "#" in line else line.replace(" ", "\t") for line in CONLLU.split("\n"))


@pytest.mark.parametrize("name", ["a.conllu", "a.txt"])
def test_conllu_gives_its_documents_sentences_lemmas_and_tags(tmp_path, name):
    first, second, third = read_files(tmp_path, {name: CONLLU}).documents
    assert (first.name, first.metadata["author"]) == (f"{name}: first", "Anna")
    assert [each.years.first for each in (first, second, third)] == [1850, 1900, 1901]
    assert [each.sentences[0].text for each in (first, second)] == ["Geh zum Ufer.", "Ja!"]
    assert analyses(first.sentences[0])[:4] == [
        ("Geh", "gehen", "VERB", "VVIMP"),
        ("zum", "zu", "ADP", "APPR"),
        ("zum", "der", "DET", "ART"),
        ("Ufer", "Ufer", "NOUN", "NN"),
    ]
    assert analyses(second.sentences[0])[0] == ("Ja", None, "INTJ")


def test_a_table_describes_the_documents_in_a_file_by_their_ids(tmp_path):
    reading = read_files(
        tmp_path, {"a.conllu": CONLLU, "m.csv": "id,year\nfirst,1700\nsecond,1800"}
    )
    assert list(reading.years.values())[:2] == ["1700", "1800"]


def test_a_pattern_finds_the_year_in_a_documents_id(tmp_path):
    files = {"a.conllu": CONLLU.replace("= first", "= saga.1250")}
    assert read_files(tmp_path, files, date_pattern="*.%Y").years["a.conllu: saga.1250"] == "1250"


def test_conllu_plus_names_its_columns(tmp_path):
    text = "# global.columns = FORM UPOS LEMMA\nBanks\tNOUN\tbank\n\nFell\tVERB\tfall\n"
    sentences = read_files(tmp_path, {"1850.conllup": text}).only.sentences
    assert list(map(analyses, sentences)) == [
        [("Banks", "bank", "NOUN")],
        [("Fell", "fall", "VERB")],
    ]


def test_a_line_that_is_not_conllu_is_named(tmp_path):
    reading = read_files(tmp_path, {"a.conllu": f"{CONLLU}\nA line of prose.\n"})
    assert "line 23 is not CoNLL-U" in reading.skipped["a.conllu"]


TOKENS = [
    ("The", "the", "DT"),
    ("banks", "bank", "NNS"),
    ("were", "be", "VBD"),
    ("closing", "close", "VBG"),
    (".", ".", "SENT"),
]
LINES = {
    "word, tag, lemma": "{0}\t{2}\t{1}",
    "word, lemma, tag": "{0}\t{1}\t{2}\t_\tdep",
    "with a lower-case column": "{0}\t{3}\t{1}\t{2}",
    "lempos": "{0}\t{2}\t{1}-x",
    "sets": "{0}\t{2}\t|{1}|other|",
}


@pytest.mark.parametrize("layout", LINES)
def test_the_columns_of_vertical_text_are_told_by_their_content(tmp_path, layout):
    lines = "\n".join(LINES[layout].format(*token, token[0].lower()) for token in TOKENS)
    text = (
        f'<text id="a" dateCreated="1850-07-04" dateModified="2019">\n<s>\n{lines}\n</s>\n</text>'
    )
    document = read_files(tmp_path, {"a.xml": text}).only
    assert (document.years.first, document.date_from) == (1850, "attribute 'dateCreated'")
    assert document.sentences[0].text == "The banks were closing."
    assert analyses(document.sentences[0]) == TOKENS


def test_vertical_text_with_declared_columns_glue_and_several_documents(tmp_path):
    text = """<!-- #vrt positional-attributes: word pos lemma -->
<text author='A &amp; B'>\n<doc year=1850>\n<s>\nR\tN\tx\n<g/>\n&amp;\tC\tand\n<\tP\t<unknown>\n</s>
<doc id="b" year="1900" when="1901">\n<s>\nSo\tR\tso\n</s>\n<s>\nNo\n</s>\n</doc>\n</text>"""
    first, second = read_files(tmp_path, {"a.vrt": text}).documents
    assert (first.metadata["author"], first.sentences[0].text) == ("A & B", "R& <")
    assert analyses(first.sentences[0]) == [("R", "x", "N"), ("&", "and", "C"), ("<", None, "P")]
    assert (second.name, [each.text for each in second.sentences]) == ("a.vrt: b", ["So", "No"])
    chosen = read_source(tmp_path, date_column="when")
    assert chosen.years == {"a.vrt: b": "1901"}
    assert "no attribute 'when'" in next(iter(chosen.skipped.values()))


def test_treetaggers_output_has_no_markup(tmp_path):
    lines = "".join(f"{word}\t{tag}\t{lemma}\n" for word, lemma, tag in TOKENS * 2)
    assert (
        list(map(analyses, read_files(tmp_path, {"1850.txt": lines}).only.sentences))
        == [TOKENS] * 2
    )


def test_tags_on_words_are_taken_off_the_text(tmp_path):
    files = {
        "1850.txt": "he push his plane_nn along\nhe must plane it",
        "1851.txt": "The_DT plane_NN fell_VBD ._.",
        "1852.txt": "Set my_nn to 1. Then set and/or\nclear it, and wait\nfor it.",
    }
    semeval, stanford, prose = read_files(tmp_path, files).documents
    assert [each.text for each in semeval.sentences] == [
        "he push his plane along",
        "he must plane it",
    ]
    assert [each for line in semeval.sentences for each in analyses(line) if each[2:]] == [
        ("plane", None, "nn")
    ]
    assert (stanford.sentences[0].text, analyses(stanford.sentences[0])[1]) == (
        "The plane fell.",
        ("plane", None, "NN"),
    )
    assert prose.text == files["1852.txt"]


def test_a_semeval_folder_counts_each_sentence_once_and_has_its_periods(tmp_path):
    texts = {
        "corpus1/token/ccoha1": "His planes were sharp .\nI ca n't see the plane .",
        "corpus1/lemma/ccoha1": "his plane_nn be sharp\ni cannot see the plane_nn",
        "corpus2/lemma/ccoha2": "the plane_nn land",
    }
    files = {
        f"semeval2020_ulscd_eng/{name}.txt.gz": gzip.compress(text.encode())
        for name, text in texts.items()
    }
    reading = read_files(tmp_path, files | {"semeval2020_ulscd_eng/targets.txt": "plane_nn"})
    assert list(reading.years.values()) == ["1810-1860", "1960-2010"]
    first, second = reading.documents[0].sentences
    assert analyses(first)[1:3] == [("planes", "plane", "nn"), ("were", "be")]
    assert analyses(second)[-3:-1] == [("the", None), ("plane", "plane", "nn")]


def test_a_leipzig_folder_gives_its_sentences_without_their_numbers(tmp_path):
    parts = {
        "sentences": "1\tA cloud\n2\tIt rained.\n",
        "words": "101\tcloud\t1\n",
        "inv_so": "1\t1\n",
    }
    reading = read_files(tmp_path, {f"eng_news_2008_10K-{part}.txt": parts[part] for part in parts})
    (document,) = reading.documents
    assert (document.text, document.years.first) == ("A cloud\nIt rained.\n", 2008)
    assert document.one_sentence_per_line
    assert ["Leipzig" in reason for reason in reading.skipped.values()] == [True, True]


def test_cohas_text_id_is_no_word(tmp_path):
    assert read_files(tmp_path, {"fic_1871_7407.txt": "@@7407\n\nSo ."}).only.text.strip() == "So ."
