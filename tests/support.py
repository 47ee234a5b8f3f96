"""Texts and processes that several test files use."""

import random
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from lexshift.client import Context, Usage

LEXSHIFT = str(Path(sys.executable).with_name("lexshift"))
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


def scores_of(results):
    return [result.score for result in results]


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def run_lexshift(*arguments, **options):
    command = [LEXSHIFT, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)


@contextmanager
def serving(*arguments, **options):
    """`lexshift serve` as a process, and its address."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        with log.open("w") as stderr:
            command = [LEXSHIFT, "serve", "--listen", "127.0.0.1:0", *map(str, arguments)]
            process = subprocess.Popen(command, stderr=stderr, **options)
        try:
            wait_for(lambda: "listening on" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield process, log.read_text().split("listening on ")[1].split()[0]
        finally:
            process.terminate()
            process.wait(60)
