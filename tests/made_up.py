"""A made-up corpus and a made-up set of usage graphs, which a tiny model can tell senses in."""

import random
from itertools import product

from support import MONEY, RIVER, bank_usages

ORDINARY = ["".join(letters) for letters in product("bdfgk", "aeiou", "lmnp")][:50]
# So that the commonest hundred words, which pass for function words, are none of those above.
FILLER = " ".join("".join(letters) for letters in product("vwxyz", "aeiou", "rstv"))


def _sentence(generator, word, topic):
    return " ".join(["The", *generator.choices(topic, k=4), word, *generator.choices(topic, k=4)])


def write_topic_pairs(path):
    generator, rows = random.Random(0), ["word,text1,text2,judgment"]
    for word in generator.choices(ORDINARY + ["bank", "bench"] * 15, k=2520):
        topics = generator.choices([RIVER, MONEY], k=2)
        texts = [_sentence(generator, word, topic) for topic in topics]
        rows.append(",".join([word, *texts, "4" if topics[0] == topics[1] else "1"]))
    path.write_text("\n".join(rows))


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
        sentences = [_sentence(generator, word, topic) for word, topic in topics.items()]
        if number % 20 == 0:
            sentences += [_sentence(generator, "lamp", now) for _ in range(9)]
        path = folder / f"author {'abcdefghijkl'[number // 10]}" / f"{year}-{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(".\n\n".join([*sentences, f"{FILLER} {FILLER} {number}"]))
    return folder


def write_graphs(folder):
    """Twelve words, of which the nth has n of its twelve later usages in a new sense."""
    stats = ["lemma\tchange_graded"]
    for word in range(12):
        earlier = bank_usages(RIVER[:2], 12, word)
        later = bank_usages(MONEY[:2], word, word) + bank_usages(RIVER[:2], 12 - word, 50 + word)
        uses = ["grouping\tidentifier\tcontext\tindexes_target_token"]
        for period, usages in enumerate((earlier, later)):
            uses += [
                f"{period}\t{period}-{n}\t{u.text}\t{u.start}:{u.end}" for n, u in enumerate(usages)
            ]
        judgments = ["identifier1\tidentifier2\tannotator\tjudgment"]
        for n, annotator in product(range(12), range(2)):
            judgment = 1 + annotator * (n % 2) if n < word else 4
            judgments.append(f"0-{n}\t1-{n}\tannotator{annotator}\t{judgment}")
        own = folder / "data" / f"word{word}"
        own.mkdir(parents=True)
        (own / "uses.csv").write_text("\n".join(uses))
        (own / "judgments.csv").write_text("\n".join(judgments))
        stats.append(f"word{word}\t{word / 12}")
    (folder / "stats").mkdir()
    (folder / "stats/stats_groupings.csv").write_text("\n".join(stats))
    return folder
