import random
from collections import Counter
from contextlib import closing

import pytest

from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.near_copies import are_near_copies
from lexshift.corpus.index.search import Term
from lexshift.corpus.index.selection import Selection, Subcorpus
from lexshift.text.periods import Years

STORY = [
    "The ferry went down near the harbour on Tuesday night.",
    "Every passenger aboard the ferry was brought safely to land by the fishermen of the village.",
    "The ferry was old.",
]
SUBJECTS = ["farmer", "widow", "miller", "captain", "doctor", "tailor", "baker", "judge"]
BOTH = [(1900, 1909), (1910, 1999)]


def misread(sentence, generator):
    """With one slip of OCR, which spares the word that the tests look for."""
    spared = range(sentence.index("ferry") - 1, sentence.index("ferry") + 6)
    place = generator.choice([n for n in range(1, len(sentence) - 1) if n not in spared])
    slip = generator.choice(["1", "q", "", "~", f" {sentence[place]}"])
    return sentence[:place] + slip + sentence[place + 1 :]


def prose(number):
    return " ".join(
        f"The {SUBJECTS[number % 8]} sold the {other} a {['horse', 'wagon'][number // 8]}."
        for other in SUBJECTS
    )


def test_reprints_count_once_in_each_period_that_prints_them(index, find):
    reprints = {f"{year}.txt": "The  Bank failed!" for year in range(1901, 1940)}
    index({"1900.txt": "The bank failed."} | reprints)
    early, late = find("bank", [Years(1900, 1919), Years(1920, 1939)])
    assert [hit.years.first for hit in early.sample + late.sample] == [1900, 1920]
    assert (early.copies, late.copies) == (19, 19)


def test_a_story_with_a_slip_in_each_copy_counts_once(index, find, tmp_path):
    generator = random.Random(0)
    index(
        {f"{1900 + n}.txt": " ".join(misread(s, generator) for s in STORY[:2]) for n in range(30)}
    )
    found = find("ferry", BOTH)
    assert [(each.forms.total(), each.copies) for each in found] == [(2, 18), (2, 38)]
    with closing(CorpusIndex(tmp_path / "index ?#%")) as corpus:
        asked = Term("ferry"), Selection((Subcorpus(),))
        assert Counter(line.is_copy for line in corpus.concordance(*asked)) == {False: 2, True: 58}
        assert len(list(corpus.concordance(*asked, keep_copies=False))) == 2


def test_a_word_that_the_first_print_garbles_is_found_in_the_next(index, find):
    index({"1900.txt": STORY[0].replace("ferry", "fcrry"), "1901.txt": STORY[0]})
    assert [hit.years.first for hit in find("ferry")[0].sample] == [1901]
    assert find("harbour")[0].copies == 1


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (STORY[2], "The ferry was o1d.", True),
        (STORY[0], "Tlie ferry wentdown near the har bour on Tucsday night", True),
        (STORY[1], STORY[1].replace("land", "hand"), True),
        (STORY[1], STORY[1].replace("fishermen", "women"), False),
        (STORY[0], STORY[0].replace("Tuesday", "Thursday"), False),
        ("The cat saw the mouse.", "The rat saw the mouse.", False),
        (f"In 1901 {STORY[1]}", f"In 1902 {STORY[1]}", False),
    ],
)
def test_only_slips_make_a_near_copy(first, second, expected):
    assert are_near_copies(first, second, "en") == are_near_copies(second, first, "en") == expected


def test_a_slip_that_makes_a_word_is_known_by_the_passage_around_it(index, find):
    story = f"{STORY[0]} The cat swam ashore."
    index(
        {
            "1900.txt": story,
            "1901.txt": story.replace("cat", "eat"),
            "1902.txt": "The rat swam ashore.",
        }
    )
    assert [hit.years.first for hit in find("swim")[0].sample] == [1900, 1902]


def test_sentences_of_like_build_stay_apart(index, find):
    index({f"{1900 + n}.txt": prose(n) for n in range(16)})
    assert [(found.forms.total(), found.copies) for found in find("sell")] == [(128, 0)]


@pytest.mark.parametrize("gap", ["\n\n", "\n", " "])
@pytest.mark.parametrize(
    ("head", "words"),
    [
        ("Title: Message {n}", ["title", "message"]),
        ("Title: The {subject}", ["title"]),
        ("Release Date: {month} {n}, 2004 [EBook #50{n}]", ["release", "date", "ebook"]),
        ("Title: Message {n}{gap}Release Date: {month} 2004", ["title", "release"]),
        ("Press Release No. {n}", ["press", "release"]),
    ],
)
def test_a_header_gives_one_usage(index, find, head, words, gap):
    months = ["May", "June", "July", "March"]
    heads = [head.format(n=n, subject=SUBJECTS[n], month=months[n % 4], gap=gap) for n in range(8)]
    index({f"{1900 + n}.txt": heads[n] + gap + prose(n) for n in range(8)})
    for word in words:
        assert [(found.forms.total(), found.copies) for found in find(word)] == [(1, 7)]
    if gap != " ":
        assert find("horse")[0].forms.total() == 64


@pytest.mark.parametrize(
    "field",
    ["{}: {}", "{} : {}", "# {}: {}", "[{}: {}]", "**{}:** {}", "{} = {}", "{}={}", "{}\t{}"],
)
@pytest.mark.parametrize("case", [str.lower, str.title])
def test_a_headers_fields_may_be_written_in_other_ways(index, find, field, case):
    def head(n):
        fields = ("title", f"The {SUBJECTS[n]}"), ("release date", f"May {n}")
        return "".join(f"{field.format(case(name), value)}\n" for name, value in fields)

    index({f"{1900 + n}.txt": f"{head(n)}\n{prose(n)}" for n in range(8)})
    for word in ("title", "release"):
        assert [(found.forms.total(), found.copies) for found in find(word)] == [(1, 7)]
    assert find("horse")[0].forms.total() == 64


@pytest.mark.parametrize(
    "head",
    [
        "\n{} HISTORY OF THE RAILWAY\n",
        "\nHistory of the Railway {}\n",
        "\n\nHistory of the Railway [{}]\n\n",
        "\nHISTORY OF THE RAILWAY. {}\n",
        " {} HISTORY OF THE RAILWAY ",
    ],
)
def test_a_running_head_gives_one_usage(index, find, head):
    pages = [prose(n).replace(" sold ", f"{head.format(n + 10)}sold ", 1) for n in range(8)]
    index({"1900.txt": "\n".join([*pages, "They built a railway."])})
    assert [(found.forms.total(), found.copies) for found in find("railway")] == [(2, 7)]


def test_wrapped_prose_is_no_boilerplate(index, find):
    lines = [
        f"The Secretary of the\nTreasury met a {who} of the United\nStates." for who in SUBJECTS
    ]
    index({"1900.txt": "\n\n".join([prose(0), prose(1), *lines, prose(2)])})
    assert [find(word)[0].copies for word in ("secretary", "treasury", "state")] == [0, 0, 0]
