import re
import shlex
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.corpora import words_of
from lexshift.corpus.index.build import build_index
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.corpus.index.selection import Selection, Subcorpus
from lexshift.corpus.locate import locate
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.text.errors import InputError
from lexshift.text.periods import Years

RUSSIAN = "Пот стекал со лба. Лобзик сломался, и мастер ушёл домой. Во дворе рос овёс."


FOUND = [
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
    # What is one letter
    ("tr", "Irmak taştı. IRMAKLAR dondu. İrmik aldı.", "ırmak", ["Irmak", "IRMAKLAR"]),
    ("tr", "İşler bitti. Işık yandı.", "iş", ["İşler"]),
    (
        "el",
        "Η θάλασσα. ΟΙ ΘΑΛΑΣΣΕΣ. Τῆς θὰλασσας.",
        "θάλασσα",
        ["θάλασσα", "ΘΑΛΑΣΣΕΣ", "θὰλασσας"],
    ),
    ("el", "Ο νόμος και ο νομός.", "ΝΟΜΟΣ", ["νόμος"]),
    ("ro", "O ţară mică, două țări.", "țară", ["ţară", "țări"]),
    ("fa", "اين كتاب است. یک کتاب.", "کتاب", ["كتاب", "کتاب"]),
    ("ar", "هذا كِتَاب.", "كتاب", ["كِتَاب"]),
    ("sr", "Стара кућа. Dve kuće.", "kuća", ["кућа", "kuće"]),
    ("ru", "Бaнк закрыт.", "банк", ["Бaнк"]),
    ("fr", "Ma sœur, mes sœurs, ta soeur.", "sœur", ["sœur", "sœurs", "soeur"]),
    ("fr", "L'ETAT et les états.", "état", ["ETAT", "états"]),
    ("ca", "Un col·legi, una col, un coŀlegi.", "col", ["col"]),
    ("ca", "Un col·legi, una col, un coŀlegi.", "col·legi", ["col·legi", "coŀlegi"]),
    ("en", "A rail¬\nway, a rail¬ way.", "railway", ["rail¬\nway", "rail¬ way"]),
    ("en", "A rail-\n\nway.", "railway", ["rail-\n\nway"]),
    (
        "de",
        "Die Eiſen⸗\nbahn, die Eisen=\nbahn.",
        "Eisenbahn",
        ["Eiſen⸗\nbahn", "Eisen=\nbahn"],
    ),
    ("de", "Die Buͤcher.", "Buch", ["Buͤcher"]),
    # Old spellings
    ("de", "Die Thür, die Thüre, die Türe, der Türke.", "Tür", ["Thür", "Thüre", "Türe"]),
    ("de", "Zwei Türen, eine Thür.", "Thür", ["Türen", "Thür"]),
    ("de", "Die Freyheit hat Werth.", "Freiheit", ["Freyheit"]),
    ("de", "Die Freyheit hat Werth.", "Wert", ["Werth"]),
    ("de", "Die Masse und die Maße.", "Masse", ["Masse"]),
    ("ru", "Въ лѣсу и лѣсъ.", "лес", ["лѣсу", "лѣсъ"]),
    ("en", "The citie and its cities.", "city", ["citie", "cities"]),
    ("en", "Hard labour, their labors.", "labor", ["labour", "labors"]),
    ("en", "A lock for Locke.", "lock", ["lock"]),
    ("no", "En gammel gaard.", "gård", ["gaard"]),
    # Forms that the lemmatiser lacks, or takes for lemmas
    ("fr", "Elle est étonnée. Cela m'étonne.", "étonner", ["étonnée", "étonne"]),
    (
        "de",
        "Er begeistert uns, sie begeisterte ihn.",
        "begeistern",
        ["begeistert", "begeisterte"],
    ),
    (
        "ru",
        "У широколобого быка широколобые дети.",
        "широколобый",
        ["широколобого", "широколобые"],
    ),
    ("nb", "Katten og kattens mat.", "katt", ["Katten", "kattens"]),
    ("en", "The govemment and the goverment.", "government", ["govemment", "goverment"]),
    ("en", "A new plan, the news, a planed plane.", "plan", ["plan"]),
    ("en", "A new plan, the news, a planed plane.", "new", ["new"]),
    ("en", "Foreign aid against AIDS.", "aid", ["aid"]),
    ("en", "The car of a caring banker.", "car", ["car"]),
    # German capitals, and separable verbs
    ("de", "Wir fragen ihn. Er stellt Fragen. Fragen wir!", "fragen", ["fragen", "Fragen"]),
    ("de", "Wir leben gut. Das Leben ist kurz.", "Leben", ["Leben"]),
    ("de", "Das Leben, Lebt wohl! Lebt wohl!", "Leben", ["Leben"]),
    ("de", "Das ist billig.", "Billig", ["billig"]),
    ("de", "Er hört jetzt auf. Sie hört auf ihn. Hör auf!", "aufhören", ["hört", "Hör"]),
    ("de", "Er hörte jetzt auf und ging. Sie hört auf ihn.", "hören", ["hört"]),
    ("nl", "Zij belt hem morgen op.", "opbellen", ["belt"]),
]


# The cases of one language run together, so that its dictionary is read once.
@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "text", "word", "expected"),
    sorted(FOUND, key=lambda case: (case[0] in ("de", "en", "ru"), case[0])),
)
def test_search_is_by_lemma(index, find, language, text, word, expected):
    index({"1900.txt": text}, language)
    (found,) = find(word)
    assert words_of(found) == expected
    assert found.forms.total() == len(expected)
    if expected:
        assert text[slice(*locate(word, text, language))] == expected[0]
    else:
        with pytest.raises(InputError, match="does not contain"):
            locate(word, text, language)


@pytest.mark.parametrize(
    ("word", "text", "language", "span"),
    [
        ("mice", "The mouse ran.", "en", (4, 9)),
        ("e-mail", "Note-mail, an E-mail.", None, (14, 20)),
        ("ice cream", "Rice cream, ice\ncream.", "en", (12, 21)),
        ("银行", "我在银行工作。", "zh", (2, 4)),
        ("a.c", "abc a.c", None, (4, 7)),
        ("plane_nn", "Two planes.", "en", (4, 10)),
    ],
)
def test_a_word_is_located_in_one_text(word, text, language, span):
    assert locate(word, text, language) == span


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251", "koi8-r"])
def test_other_encodings_give_the_same_text(index, find, encoding):
    index({"1900.txt": RUSSIAN.encode(encoding)}, "ru")
    assert find("лоб")[0].sample[0].usage.text == "Пот стекал со лба."


def test_listed_forms_are_found_exactly(index, find):
    index({"1900.txt": "He lay down. She lies. It has lain. They lay."})
    (found,) = find("lie", forms=("lay", "LAIN", "lay down"))
    assert words_of(found) == ["lay down", "lain", "lay"]
    assert found.forms == {"lay down": 1, "lain": 1, "lay": 1}


@pytest.mark.slow
def test_forms_are_reported_as_they_are_spelt(index, find):
    index({"1900.txt": "Die Thür ging auf. Er machte die Tür zu. Wir klagen ohne Klagen."}, "de")
    assert find("klagen")[0].forms_not_taken == {"Klagen": 1}
    assert find("Tür")[0].forms == {"thür": 1, "tür": 1}
    assert find("zumachen")[0].forms == {"machte … zu": 1}


@pytest.mark.slow
def test_an_old_spelling_that_the_dictionary_takes_for_another_word_is_not_missed(index, find):
    old = {"Hilfe": "Hülfe", "Schloss": "Schloß", "Straße": "Strasse", "Brot": "Brod"}
    old |= {"Sofa": "Sopha", "Gräuel": "Greuel"}
    index({"1900.txt": " ".join(f"Man sah dort {word}." for word in old.values())}, "de")
    for word, spelling in old.items():
        (found,) = find(word)
        assert found.forms[spelling.lower()] + found.forms_not_taken[spelling] == 1
    assert [find(word)[0].forms for word in ("Hilfe", "Schloss")] == [{"hülfe": 1}, {"schloß": 1}]


@pytest.mark.slow
def test_a_form_that_another_word_of_the_corpus_shares_is_listed_as_not_taken(index, find):
    index({"1900.txt": "Он пил вино. Он признал вину. Это было его виной."}, "ru")
    (found,) = find("вино")
    assert (found.forms, found.forms_not_taken["вину"]) == ({"вино": 1}, 1)
    (found,) = find("вино", forms=("+вину",))
    assert found.forms == {"вино": 1, "вину": 1}
    assert "вину" not in found.forms_not_taken


@pytest.mark.parametrize(
    ("forms", "expected"),
    [
        (("bank*",), ["bank", "banks", "banker", "bank", "bankrupt"]),
        (("bank*", "-bankr*", "-river bank"), ["bank", "banks", "banker"]),
        (("b?nk",), ["bank", "bank", "bunk"]),
        (("*ment",), ["embankment"]),
        (("-banks",), ["bank", "bank"]),
        (("+banker", "-bank"), ["banks", "banker"]),
        (("riv* bank",), ["river bank"]),
    ],
)
def test_wildcards_and_signs_in_a_list_of_forms(index, find, forms, expected):
    text = "A bank, two banks, a banker, the river bank, a bankrupt, a bunk, an embankment."
    index({"1900.txt": text})
    assert words_of(find("bank", forms=forms)[0]) == expected
    assert text[slice(*locate("bank", text, "en", forms))] == expected[0]


@pytest.mark.parametrize(
    ("word", "forms", "message"),
    [
        ("bank*", (), "bank=bank"),
        ("bank", ("*",), "at least 2 letters"),
        ("bank", ("-",), "give a word"),
        ('bank" OR "loan', (), "no punctuation"),
        ("'; DROP TABLE entries; --", (), "no punctuation"),
        ("%", (), "no punctuation"),
        ("bank_NOUN", (), "it has no tags"),
    ],
)
def test_what_cannot_be_searched_for_is_explained(index, find, word, forms, message):
    index({"1900.txt": "The bank gave a loan. Bank or loan?"})
    with pytest.raises(InputError, match=message):
        find(word, forms=forms)
    assert words_of(find("bank OR loan")[0]) == ["Bank or loan"]


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "de", "none"])
def test_any_search_gives_real_spans_or_a_clear_error(index, tmp_path, language):
    text = "The bank's b_nk. Er ruft an. 我在银行。 ΟΔΟΣ İş ﬁle rail¬\nway [ab] ½ ª."
    index({"1900.txt": text}, language)
    parts = ["bank", "an", "ruft", "nk", "NN", "银", "ﷺ", "\ud800", "😀"]
    typed = st.lists(
        st.sampled_from([*parts, *"*?+-_ '[]%¬·İſ½ªъ\0\n\u0301\u00ad\u200cͅﾞ"]), max_size=4
    )
    with closing(CorpusIndex(tmp_path / "index ?#%")) as corpus:

        @settings(max_examples=150, derandomize=True, deadline=None)
        @given(typed.map("".join) | st.text(max_size=4), st.lists(typed.map("".join), max_size=2))
        def check(word, forms):
            with suppress(InputError):
                (found,) = corpus.find(Term(word, tuple(forms)), Selection((Subcorpus(),)), None)
                assert found.forms.total() == len(found.sample)
                assert all(words_of(found))
            with suppress(InputError):
                start, end = locate(word, text, language, forms)
                assert 0 <= start < end <= len(text)

        check()


def conllu(*sentences):
    """From sentences of tokens such as "plants/plant/NOUN/NNS"."""
    return "\n".join(
        "".join(
            "\t".join([str(number), *token.split("/"), *"_____"]) + "\n"
            for number, token in enumerate(sentence.split(), start=1)
        )
        for sentence in sentences
    )


TAGGED = conllu(
    "We/we/PRON/PRP plant/plant/VERB/VBP leaves/leaf/NOUN/NNS",
    "Power/power/NOUN/NN plants/plant/NOUN/NNS ,/,/PUNCT/, a/a/DET/DT plant/plant/NOUN/NN",
    "She/she/PRON/PRP saw/see/VERB/VBD a/a/DET/DT saw/saw/NOUN/NN",
    "He/he/PRON/PRP leaves/leave/VERB/VBZ e-mails/e-mail/NOUN/NNS",
)


@pytest.mark.parametrize(
    ("word", "forms", "starts"),
    [
        ("plant", (), [3, 6, 17]),
        ("plant_NOUN", (), [6, 17]),
        ("plant_nn", (), [6, 17]),
        ("plants_VERB", (), [3]),
        ("power plant_NOUN", (), [0]),
        ("plant", ("plant_NOUN",), [17]),
        ("plant", ("-plant*_NNS",), [3, 17]),
        ("leaf", (), [9]),
        ("saw", (), [10]),
        ("see", (), [4]),
        ("e-mail", (), [10]),
    ],
)
def test_a_tagged_corpus_is_searched_by_its_own_lemmas_and_tags(index, find, word, forms, starts):
    index({"1900.conllu": TAGGED})
    assert [hit.usage.start for hit in find(word, forms=forms)[0].sample] == starts


def test_an_unknown_tag_lists_those_there_are(index, find):
    index({"1900.conllu": TAGGED})
    with pytest.raises(InputError, match="tag SUBST; it has DET, DT, NN, NNS, NOUN"):
        find("plant_subst")


def test_a_tag_that_the_text_itself_carries_is_searched_for(index, find):
    index({"1900.txt": "a boy fly the plane_nn\nthey plane a plank"}, sentence_per_line=True)
    assert [hit.usage.text for hit in find("plane_nn")[0].sample] == ["a boy fly the plane"]


def test_a_tagged_sentence_of_any_length_keeps_its_offsets(index, find):
    long = "x" * 400
    index({"1900.conllu": conllu(f"{long}/x/X/X " * 200 + "plants/plant/NOUN/NNS")})
    assert words_of(find("plant_NOUN")[0]) == ["plants"]


@pytest.mark.slow
def test_the_fields_reported_cases_give_their_counts(public_data, tmp_path):
    """Each case is a folder of texts, with a command and the usages that it should count."""
    counted, expected = {}, {}
    for path in sorted(public_data.parent.glob("cases/*/expected.txt")):
        if counts := re.match(r"usages (\d+)\+(\d+)", path.read_text("utf-8")):
            command = shlex.split(path.with_name("command.txt").read_text("utf-8"))
            language, periods = (
                command[command.index(f"--{o}") + 1] for o in ("language", "periods")
            )
            options = ReaderOptions(sentence_per_line="--sentence-per-line" in command)
            build_index(path.with_name(command[2]), language, tmp_path / "index", options)
            years = (Years(*map(int, period.split("-"))) for period in periods.split(","))
            with closing(CorpusIndex(tmp_path / "index")) as corpus:
                found = corpus.find(Term(command[3]), Selection(tuple(map(Subcorpus, years))), 0)
            counted[path.parent.name] = [each.forms.total() for each in found]
            expected[path.parent.name] = [int(count) for count in counts.groups()]
    if not expected:
        pytest.skip("there is no folder `cases` beside LEXSHIFT_DATA")
    assert counted == expected
