"""Times each command and each method of the SDK, on a small and on a large input.

    python -m benchmarks.speed.command_times [--data FOLDER]

Both corpora are German: soldiers' letters, and novels. The pairs are DWUG's English ones. Times are
processor seconds with one thread.
"""

import argparse
import csv
import os
import random
import re
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.servers import GatewayProcess
from benchmarks.speed.checkout import ROOT, Checkout
from benchmarks.speed.text import for_sdk
from lexshift.client import Context
from lexshift.local import connect
from lexshift.text.usage import Usage
from lexshift.training.data.diachronic import DIACHRONIC_SETS
from lexshift.training.data.files import data_folder
from lexshift.training.data.judged import JudgedPair

# A passage costs two models' time, and at its full length.
PAIRS_PER_CONTEXT = 5
CANDIDATES = 5

Times = Iterator[tuple[str, float]]


@dataclass(frozen=True)
class Workload:
    """One size of input."""

    source: str  # within the data's folder
    periods: tuple[tuple[int, int], ...]
    words: tuple[str, ...]
    min_usages: int  # so that the scan is short
    pairs: int
    exported: tuple[str, ...]


WORKLOADS = {
    "Small": Workload(
        "formats/dta-letters/soldatenbriefe.zip",
        ((1745, 1850), (1851, 1872)),
        ("Brief",),
        min_usages=16,
        pairs=30,
        exported=("base",),
    ),
    "Large": Workload(
        "formats/eltec-deu/ELTeC-deu.zip",
        ((1840, 1879), (1880, 1920)),
        ("Brief", "Zug", "billig"),
        min_usages=3000,
        pairs=200,
        exported=("base", "large"),
    ),
}


def time_corpus_commands(checkout: Checkout, load: Workload, data: Path) -> Times:
    index, record = checkout.scratch / "index", checkout.scratch / "run.json"
    indexing = "index", data / load.source, "--language", "de", "--out", index
    periods = "--periods", ",".join(f"{first}-{last}" for first, last in load.periods)
    change = "change", index, *load.words, *periods
    files = "--report", checkout.scratch / "report.html", "--figures", checkout.scratch / "figures"
    scan = "scan", index, *periods, "--min-usages", load.min_usages, "--candidates", CANDIDATES
    commands: dict[str, Sequence[object]] = {
        "`index`": indexing,
        "`index`, with nothing changed": indexing,
        "`documents`": ("documents", index),
        "`concordance`": ("concordance", index, *load.words, *periods),
        "`change`": (*change, "--record", record),
        "`change`, cached, with `--report` and `--figures`": (*change, *files),
        "`replay`, cached": ("replay", record, index),
        "`scan`": scan,
    }
    for label, command in commands.items():
        yield label, checkout.run(*command).seconds


def time_model_commands(checkout: Checkout, load: Workload, pairs: Sequence[JudgedPair]) -> Times:
    scratch = checkout.scratch
    judged = _write_table(
        scratch / "pairs.csv",
        ("word", "judgment", "text1", "start1", "end1", "text2", "start2", "end2"),
        (
            [pair.word, pair.label, *(f for u in pair.usages for f in (u.text, u.start, u.end))]
            for pair in pairs
        ),
    )
    ends = [f"word{word}_{end}" for word in (1, 2) for end in ("start", "end")]
    passages = _write_table(
        scratch / "contexts.csv",
        [f"{name}{side}" for side in (1, 2) for name in ("context", *ends)],
        ([f for c in two for f in (c.text, *c.word1, *c.word2)] for two in _contexts(pairs)),
    )
    models = [part for name in load.exported for part in ("--model", name)]
    commands: dict[str, Sequence[object]] = {
        "`score`": ("score", judged),
        "`contexts`": ("contexts", passages),
        "`calibrate`": ("calibrate", judged, "--out", scratch / "calibrated"),
        "`export`": ("export", *models, "--out", scratch / "repository"),
    }
    for label, command in commands.items():
        yield label, checkout.run(*command).seconds
    serving = "--corpus", scratch / "index", "--preload", "base"
    with GatewayProcess(*serving, env=checkout.environment("")) as gateway:
        spent = psutil.Process(gateway.process.pid).cpu_times()
        yield "`serve`, until it listens with `base` loaded", spent.user + spent.system


def time_methods(checkout: Checkout, load: Workload, pairs: Sequence[JudgedPair]) -> Times:
    """The gateway is in this process, and has the vectors that the commands left on disk."""
    os.environ["LEXSHIFT_CACHE"] = checkout.environment("")["LEXSHIFT_CACHE"]
    periods, word, contexts = [*load.periods], load.words[0], _contexts(pairs)
    usages = for_sdk(pair.usages for pair in pairs)
    with connect(checkout.scratch / "index") as client:
        # The first call of a kind loads its model, or the lemmatiser's dictionary.
        client.word_change(word, periods, sample_size=5)
        list(client.compare_contexts(contexts[:1]))
        calls: dict[str, Callable[[], object]] = {
            "`list_models`": client.list_models,
            "`count_forms` of *und*": lambda: client.count_forms("und", periods),
            "`concordance` of *Mann*": lambda: list(client.concordance("Mann", periods)),
            "`new_and_gone_words`": lambda: client.new_and_gone_words(periods),
            "`word_change`, cached": lambda: client.word_change(word, periods),
            "`compare_words`, cached": lambda: client.compare_words(load.words, periods),
            "`scan`, cached": lambda: client.scan(
                periods, candidates=CANDIDATES, min_usages=load.min_usages
            ),
            "`score_pairs`": lambda: list(client.score_pairs(usages)),
            "`compare_contexts`": lambda: list(client.compare_contexts(contexts)),
        }
        for label, call in calls.items():
            started = time.process_time()
            call()
            yield f"SDK {label}", time.process_time() - started


def _contexts(pairs: Sequence[JudgedPair]) -> list[tuple[Context, Context]]:
    """Set each usage's word beside the longest other word of its text."""

    def context(usage: Usage) -> Context:
        spans = [word.span() for word in re.finditer(r"\w+", usage.text)]
        others = [(start, end) for start, end in spans if end <= usage.start or start >= usage.end]
        longest = max(others, key=lambda span: span[1] - span[0])
        return Context(usage.text, (usage.start, usage.end), longest)

    return [(context(pair.first), context(pair.second)) for pair in pairs[::PAIRS_PER_CONTEXT]]


def _write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def measure(name: str, load: Workload, data: Path) -> dict[str, float]:
    judged = [pair for word in DIACHRONIC_SETS["dwug-en"](data) for pair in word.pairs]
    pairs, seconds = random.Random(0).sample(judged, load.pairs), {}
    with tempfile.TemporaryDirectory() as scratch:
        checkout = Checkout(ROOT, Path(scratch))
        for part in (
            time_corpus_commands(checkout, load, data),
            time_model_commands(checkout, load, pairs),
            time_methods(checkout, load, pairs),
        ):
            for label, spent in part:
                print(f"{name}, {label}: {spent:.2f} s", flush=True)
                seconds[label] = spent
    return seconds


def time_fixed_inputs(data: Path) -> Times:
    with tempfile.TemporaryDirectory() as scratch:
        checkout = Checkout(ROOT, Path(scratch))
        yield "`--help`", checkout.run("--help").seconds
        yield "`demo`", checkout.run("demo").seconds
        yield (
            "`eval nordiachange-1`",
            checkout.run("eval", "nordiachange-1", "--data", data).seconds,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    data = data_folder(parser.parse_args().data)
    os.environ["OMP_NUM_THREADS"] = "1"  # torch reads it when the first model is loaded
    small, large = (measure(name, load, data) for name, load in WORKLOADS.items())
    print("\n| Command or method | Small, s | Large, s |\n|---|---|---|")
    for label in small:
        print(f"| {label} | {small[label]:.2f} | {large[label]:.2f} |")
    for label, seconds in time_fixed_inputs(data):
        print(f"| {label} | {seconds:.2f} | |", flush=True)


if __name__ == "__main__":
    main()
