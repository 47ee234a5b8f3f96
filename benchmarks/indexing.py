"""Indexes the State of the Union addresses, and then ten times as much text, and samples from it.

The nine further copies have their words shuffled and some of them altered, so that no sentence is
a reprint and the vocabulary grows.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from lexshift.cli.commands.demo import PERIODS, speeches
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.corpus.index.selection import Selection, Subcorpus

COPIES = 10
ALTERED_SHARE = 0.01
SEARCHES = ("intelligence", "government", "the", "of the United States")


def write_copy(folder: Path, number: int) -> None:
    generator = random.Random(number)
    (folder / f"copy {number}").mkdir(parents=True)
    for speech in sorted(speeches().iterdir()):
        text = speech.read_text("utf-8")
        if number:
            words = [
                "bcdfghjklm"[number] + word if generator.random() < ALTERED_SHARE else word
                for word in text.split()
            ]
            generator.shuffle(words)
            text = " ".join(words)
        (folder / f"copy {number}" / speech.name).write_text(text, "utf-8")


def index(source: Path, out: Path) -> float:
    """Start-up included."""
    command = [sys.executable, "-m", "lexshift.cli", "index", str(source), "--language", "en"]
    started = time.monotonic()
    _, status, usage = os.wait4(subprocess.Popen([*command, "--out", out]).pid, 0)
    seconds = time.monotonic() - started
    if status:
        sys.exit("indexing failed")
    with closing(CorpusIndex(out)) as corpus:
        print(
            f"{corpus.words:,} words in {seconds:.1f} s: {corpus.words / seconds:,.0f} a second, "
            f"{usage.ru_maxrss / 1024:.0f} MiB in memory, "
            f"{out.stat().st_size / 2**20:.0f} MiB on disk"
        )
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        texts, large = Path(scratch, "texts"), Path(scratch, "large")
        write_copy(texts, 0)
        once = index(texts, Path(scratch, "small"))
        for number in range(1, COPIES):
            write_copy(texts, number)
        print(f"{COPIES} times the text took {index(texts, large) / once:.1f} times as long")
        started = time.monotonic()
        with closing(CorpusIndex(large)) as corpus:
            for word in SEARCHES:  # the first also pays for opening the index
                found = sum(
                    p.forms.total()
                    for p in corpus.find(Term(word), Selection(tuple(map(Subcorpus, PERIODS))), 100)
                )
                print(f"sampling {word!r}, of {found:,} usages: {time.monotonic() - started:.2f} s")
                started = time.monotonic()


if __name__ == "__main__":
    main()
