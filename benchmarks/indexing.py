"""Indexes the State of the Union addresses, and then ten times as much text, and searches it.

    python -m benchmarks.indexing [--baseline CHECKOUT] [--tei FOLDER --tei-language CODE]

The nine further copies have their words shuffled and some of them altered, so that no sentence is
a reprint and the vocabulary grows. Times are CPU seconds, user and system, with start-up.
"""

import argparse
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from lexshift.cli.commands.demo import speeches
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.corpus.index.selection import Selection, Subcorpus
from lexshift.text.periods import Years

COPIES = 10
ALTERED_SHARE = 0.01
SEARCHES = ("intelligence", "government", "the", "of the United States")
PERIODS = Selection((Subcorpus(Years(1790, 1900)), Subcorpus(Years(1950, 2026))))


def write_copy(folder: Path, number: int) -> None:
    """Write the addresses once more. Copy 0 is as they were."""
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


def index(label: str, source: Path, language: str, out: Path, checkout: Path | None = None) -> None:
    """Run `lexshift index`, from another checkout if one is given, and print a row of the table."""
    command = [sys.executable, "-m", "lexshift.cli", "index", str(source), "--language", language]
    environment = dict(os.environ)
    if checkout:
        parts = (str(checkout / part) for part in ("server", "client", "protos", "training"))
        environment["PYTHONPATH"] = os.pathsep.join(parts)
    process = subprocess.Popen([*command, "--out", out], env=environment, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"indexing failed: {' '.join(command)}")
    with closing(sqlite3.connect(out)) as database:  # which any format allows
        (words,) = database.execute("SELECT sum(words) FROM documents").fetchone()
    seconds = usage.ru_utime + usage.ru_stime
    print(
        f"| {label} | {words:,} | {seconds:.1f} | {words / seconds:,.0f} | "
        f"{usage.ru_maxrss / 1024:.0f} MiB | {out.stat().st_size / 2**20:.0f} MiB |",
        flush=True,
    )


def time_searches(path: Path) -> None:
    """The first search also pays for reading the lemmatiser's dictionary."""
    started = time.process_time()

    def report(what: str) -> None:
        nonlocal started
        print(f"{what}: {time.process_time() - started:.2f} s")
        started = time.process_time()

    with closing(CorpusIndex(path)) as corpus:
        corpus.select(PERIODS)
        report("opening and checking the index")
        for word in SEARCHES:
            found = sum(each.forms.total() for each in corpus.find(Term(word), PERIODS, 100))
            report(f"sampling {word!r}, of {found:,} usages")
        lines = sum(1 for _ in corpus.concordance(Term("be"), PERIODS))
        report(f"a concordance of {lines:,} lines")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, help="another checkout of lexshift to run too")
    parser.add_argument("--tei", type=Path, help="a TEI corpus to index as well")
    parser.add_argument("--tei-language", default="de")
    arguments = parser.parse_args()
    print("| Source | Words | CPU seconds | Words a second | Memory | On disk |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        texts, large = Path(scratch, "texts"), Path(scratch, "large")
        write_copy(texts, 0)
        if arguments.baseline:
            index("the addresses, baseline", texts, "en", Path(scratch, "old"), arguments.baseline)
        index("the addresses", texts, "en", Path(scratch, "small"))
        if arguments.tei:
            index(arguments.tei.name, arguments.tei, arguments.tei_language, Path(scratch, "tei"))
        for number in range(1, COPIES):
            write_copy(texts, number)
        index(f"{COPIES} times as much", texts, "en", large)
        time_searches(large)


if __name__ == "__main__":
    main()
