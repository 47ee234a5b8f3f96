"""Makes usages, pairs and contexts from short texts."""

import random
import re

from lexshift.client import Context, Usage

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
