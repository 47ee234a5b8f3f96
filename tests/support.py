"""Texts and processes that several test files use."""

import json
import random
import re
import time
from contextlib import contextmanager

from lexshift.backends.in_process import InProcessBackend
from lexshift.client import Client, Context, Usage
from lexshift.gateway.server import Settings, private_gateway

TOKEN = "a-token-for-the-tests"
BRACES = str.maketrans("{}", "[]")
RIVER = ["river", "water", "fish", "reeds"]
MONEY = ["money", "loan", "cash", "debt"]


def marked(text, document=None):
    """A usage from a text with its word in [brackets]."""
    start, end = text.index("["), text.index("]") - 1
    return Usage(text.replace("[", "", 1).replace("]", "", 1), start, end, document)


def bank_usages(topic, count, seed=0):
    """Distinct sentences with `bank` at one position, among the words of a topic."""
    generator = random.Random(seed)
    texts = {}
    while len(texts) < count:
        words = generator.choices(topic, k=generator.randint(7, 12))
        texts[f"The {' '.join(words[:3])} [bank] {' '.join(words[3:])}."] = None
    return [marked(text) for text in texts]


def bank_pairs(count):
    return list(zip(bank_usages(RIVER, count), bank_usages(MONEY + RIVER, count, 1), strict=True))


def judged_pairs(count, seed):
    """Two usages, and whether they have the same sense."""
    senses = (RIVER[:2], MONEY[:2])
    first = [bank_usages(sense, count, seed) for sense in senses]
    second = [bank_usages(sense, count, seed + 1) for sense in senses]
    return [(first[n % 2][n], second[n // 2 % 2][n], n % 2 == n // 2 % 2) for n in range(count)]


def context(text):
    """A context from a text with word 1 in [brackets] and word 2 in {braces}."""
    one, two = marked(re.sub("[{}]", "", text)), marked(re.sub(r"[][]", "", text).translate(BRACES))
    return Context(one.text, (one.start, one.end), (two.start, two.end))


@contextmanager
def serving(*bundles, **settings):
    offered = Settings(bundles, InProcessBackend, **settings)
    with private_gateway(offered) as address, Client(address) as client:
        yield client


def scores_of(results):
    return [result.score for result in results]


def wait_for(condition, seconds=90, interval=0.05):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(interval)
    return value


def write_judged_pairs(folder):
    """A made-up set in MCL-WiC's layout."""
    folder.mkdir(exist_ok=True)
    (folder / "rushifteval").mkdir()
    (folder / "rushifteval/annotated_testset.tsv").write_text("word\t1\t2\t3\n")
    rows, tags = [], []
    for number, (*usages, same) in enumerate(judged_pairs(660, seed=0)):
        rows.append({"id": number, "lemma": "bank"})
        for side, u in enumerate(usages, start=1):
            rows[-1] |= {f"sentence{side}": u.text, f"start{side}": u.start, f"end{side}": u.end}
        tags.append({"id": number, "tag": "T" if same else "F"})
    for stem, part in (
        ("training/training", slice(600)),
        ("dev/multilingual/dev", slice(600, 660)),
    ):
        path = folder / "mcl-wic/MCL-WiC" / stem
        path.parent.mkdir(parents=True)
        path.with_suffix(".en-en.data").write_text(json.dumps(rows[part]))
        path.with_suffix(".en-en.gold").write_text(json.dumps(tags[part]))
    return folder


def write_texts(folder):
    """Ten documents a century. `bank` is by the river until 1899, and about money after."""
    folder.mkdir(exist_ok=True)
    for year in range(1700, 2000, 10):
        usages = bank_usages(RIVER if year < 1900 else MONEY, 3, seed=year)
        rare = " A gramophone played." if year == 1900 else ""
        (folder / f"{year}-paper.txt").write_text(" ".join(u.text for u in usages) + rare)
    return folder


def words_of(found):
    return [hit.usage.text[hit.usage.start : hit.usage.end] for hit in found.sample]
