"""Writes made-up corpora, in which a tiny model can tell senses apart."""

import csv
import random
from itertools import product

from helpers.usages import MONEY, RIVER, bank_usages

ORDINARY = ["".join(letters) for letters in product("bdfgk", "aeiou", "lmnp")][:50]
# So that the commonest hundred words, which pass for function words, are none of those above.
FILLER = " ".join("".join(letters) for letters in product("vwxyz", "aeiou", "rstv"))


def topic_sentence(generator, word, topic):
    return " ".join(["The", *generator.choices(topic, k=4), word, *generator.choices(topic, k=4)])


def write_library(folder):
    """Forty documents a century, in which the `ORDINARY` words are stable.

    `bank` turns to money in 1900. So does `debut`, but as a name, and `lamp`, but in a few
    documents. `bench` has both senses throughout.
    """
    generator = random.Random(0)
    for number in range(120):
        year = 1700 + number * 5 // 2
        now = MONEY if year >= 1900 else RIVER
        topics = dict.fromkeys(ORDINARY, RIVER) | {"bank": now, "bench": [RIVER, MONEY][number % 2]}
        topics["Debut" if year >= 1900 else "debut"] = now
        sentences = [topic_sentence(generator, word, topic) for word, topic in topics.items()]
        if number % 20 == 0:
            sentences += [topic_sentence(generator, "lamp", now) for _ in range(9)]
        path = folder / f"author {ORDINARY[number // 4]}" / f"{year}-{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(".\n\n".join([*sentences, f"{FILLER} {FILLER} {number}"]))
    return folder


def write_texts(folder):
    """Ten documents a century. `bank` is by the river until 1899, and about money after."""
    folder.mkdir(exist_ok=True)
    for year in range(1700, 2000, 10):
        usages = bank_usages(RIVER if year < 1900 else MONEY, 3, seed=year)
        rare = " A gramophone played." if year == 1900 else ""
        (folder / f"{year}-paper.txt").write_text(" ".join(u.text for u in usages) + rare)
    return folder


def write_speeches(path):
    """A table of 24 speeches a century, by two parties, each with one `bank` and one `lamp`.

    `bank` is by the river for Whigs, and about money for Tories. Some sentences would be formulas
    to a spreadsheet, and the last speech reprints the one before it.
    """
    generator = random.Random(0)
    rows = []
    for number in range(48):
        party, topic = [("Whig", RIVER), ("Tory", MONEY)][number % 2]
        opening = ["", "-- So; --", "=2+2, 'and'", "Café \x1b“naïve”"][number % 4]
        words = [generator.sample(topic + ORDINARY, 9) for _ in range(2)]
        bank, lamp = (
            " ".join([*each[:4], word, *each[4:]])
            for each, word in zip(
                words, ("banks" if number % 3 == 0 else "bank", "lamp"), strict=True
            )
        )
        text = f"{opening} {bank}.\n\nThe {lamp}.".strip()
        year = 1800 + number // 24 * 100 + number % 24
        rows.append([f"s{number}", year, party, ["Smith, Ann", "Jones, Bo"][number // 2 % 2], text])
    rows.append(["reprint", 1999, *rows[-1][2:]])
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", "year", "party", "printer", "text"], *rows])
    return path


def write_turnover(path):
    """A table of two centuries, in which 50 authors each have four texts and one party.

    `musket` goes in 1900 and `radio` comes, while `crown` is the Tories' word. `Edison` comes too,
    as a name, `zeppelin` as one text's burst, and `hobby` in the texts of four authors.
    """
    generator, rows = random.Random(0), []
    for year in range(1800, 2000):
        author = year // 4
        words = ["radio" if year >= 1900 or year == 1803 else "musket", *ORDINARY[:3]]
        words += ["crown"] * (author % 2) + ["Edison"] * (year >= 1900)
        words += ["zeppelin"] * 60 * (year == 1930) + ["hobby"] * (1940 <= year < 1956)
        sentences = [topic_sentence(generator, word, ORDINARY[3:]) for word in words]
        text = ".\n\n".join([*sentences, " ".join(generator.sample(FILLER.split() * 3, 300))])
        rows.append([year, f"author {author}", ["Whig", "Tory"][author % 2], text])
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["year", "author", "party", "text"], *rows])
    return path


def words_of(found):
    return [hit.usage.text[hit.usage.start : hit.usage.end] for hit in found.sample]
