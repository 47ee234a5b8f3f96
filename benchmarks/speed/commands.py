"""Times whole commands on the State of the Union addresses, beside release 0.1.0.

    python -m benchmarks.speed.commands [--only change scan no-drift periods]

Both sides run on this interpreter with one thread, and each with its own index and its own `base`.
Times are processor seconds, and those of a command include its start. Two run at a time.
"""

import argparse
import json
import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil

from benchmarks.servers import GatewayProcess
from benchmarks.speed.checkout import ROOT, Checkout
from lexshift.cli.commands.demo import speeches
from lexshift.client import Client, Usage
from lexshift.local import connect

RELEASE = "6a1ed37"

WORDS = ("care", "energy", "treaty")
SIX_PERIODS = ",".join(f"{year}-{year + 39}" for year in range(1790, 2026, 40))
OTHER_PERIODS = ",".join(f"{year}-{year + 35}" for year in range(1810, 2026, 36))
TWO_PERIODS = "1790-1900,1950-2026"
# A word that changed, since small p-values take the most permutations.
DRIFTING_WORD = "care"
FEW_PERIODS, MANY_PERIODS = 15, 50
USAGES_PER_PERIOD = 20
PARTS_AT_ONCE = 2


@dataclass(frozen=True)
class Figure:
    """One side's seconds for one row of the table."""

    label: str
    seconds: float
    target: float | None = None  # for the release's seconds over this checkout's


@dataclass(frozen=True)
class Side:
    """A checkout, and the options that make it answer the same question as the other."""

    name: str
    checkout: Checkout
    texts: Path
    scan_options: Sequence[str] = ()

    @property
    def index(self) -> Path:
        """Where this side's index of the texts lies."""
        return self.checkout.scratch / "index"

    def change(self, periods: str, *options: str, cache: str) -> float:
        """Time a study of three words."""
        command = "change", self.index, *WORDS, "--periods", periods, *options
        return self.checkout.run(*command, cache=cache).seconds

    def scan(self, *options: str, cache: str) -> float:
        """Time a scan, and print how much it searched."""
        command = "scan", self.index, "--periods", TWO_PERIODS, "--format", "json"
        finished = self.checkout.run(*command, *self.scan_options, *options, cache=cache)
        results = json.loads(finished.output)
        method = results["words"][0]["method"]
        print(
            f"{self.name}: model revision {results['revision']}, {results['precision']}: searched "
            f"{method['searched_words']:,} words, and tested {len(results['words'])} at a sample "
            f"size of {method['sample_size']}"
        )
        return finished.seconds


def time_change(side: Side) -> Iterator[Figure]:
    for label, periods, target in (
        ("`change`, three words over six periods, cold", SIX_PERIODS, 5),
        ("the same call again", SIX_PERIODS, 4),
        ("six other periods afterwards", OTHER_PERIODS, 15),
    ):
        yield Figure(label, side.change(periods, cache="change"), target)


def time_scan(side: Side) -> Iterator[Figure]:
    yield Figure("`scan`, cold", side.scan(cache="scan"), 5)


def time_without_drift(side: Side) -> Iterator[Figure]:
    """The release's verdicts need reference words. Without them, both sides read the same words."""
    seconds = side.change(SIX_PERIODS, "--no-drift", cache="plain change")
    yield Figure("`change`, cold, both with `--no-drift`", seconds)
    yield Figure(
        "`scan`, cold, both with `--no-drift`", side.scan("--no-drift", cache="plain scan")
    )


def time_periods(side: Side) -> Iterator[Figure]:
    """The gateway has encoded the usages before, so that only the comparisons are timed."""
    periods = _drifting_periods(side.texts)
    environment = side.checkout.environment("periods") | {"LEXSHIFT_CACHE_MIB": "128"}
    with GatewayProcess(env=environment) as gateway, Client(gateway.address) as client:
        server = psutil.Process(gateway.process.pid)

        def seconds(chosen: Sequence[list[Usage]]) -> float:
            before = sum(server.cpu_times()[:2])
            client.word_change(DRIFTING_WORD, {f"{n:02}": own for n, own in enumerate(chosen)})
            return sum(server.cpu_times()[:2]) - before

        seconds([[usage for own in periods[half::2] for usage in own] for half in (0, 1)])
        for count in (FEW_PERIODS, MANY_PERIODS):
            chosen = [periods[n * MANY_PERIODS // count] for n in range(count)]
            yield Figure(_periods_label(count), seconds(chosen))


def _periods_label(count: int) -> str:
    return f"one word over {count} periods, already encoded"


def _drifting_periods(texts: Path) -> list[list[Usage]]:
    """Divide a word's usages, in the order of time, into periods of one size."""
    with connect(texts, language="en") as client:
        lines = [line for line in client.concordance(DRIFTING_WORD) if not line.is_copy]
    starts = (n * len(lines) // MANY_PERIODS for n in range(MANY_PERIODS))
    return [
        [Usage(line.text, line.start, line.end) for line in lines[start:][:USAGES_PER_PERIOD]]
        for start in starts
    ]


PARTS: dict[str, Callable[[Side], Iterator[Figure]]] = {
    "change": time_change,
    "scan": time_scan,
    "no-drift": time_without_drift,
    "periods": time_periods,
}


def measure(sides: Sequence[Side], parts: Sequence[str]) -> list[list[Figure]]:
    """Give each side's figures."""

    def run(side: Side, part: str) -> list[Figure]:
        figures = []
        for figure in PARTS[part](side):
            print(f"{side.name}: {figure.label}: {figure.seconds:.1f} s", flush=True)
            figures.append(figure)
        return figures

    for side in sides:
        # That also compiles its Python files.
        side.checkout.run("index", side.texts, "--language", "en", "--out", side.index)
    with ThreadPoolExecutor(PARTS_AT_ONCE) as pool:
        started = [pool.map(partial(run, side), parts) for side in sides]
        return [[figure for figures in own for figure in figures] for own in started]


def growth(figures: Sequence[Figure]) -> float:
    """Give the growth in time from few periods to many, over the growth in comparisons."""
    seconds = {figure.label: figure.seconds for figure in figures}
    few, many = (seconds[_periods_label(n)] / math.comb(n, 2) for n in (FEW_PERIODS, MANY_PERIODS))
    return many / few


def print_table(old: Sequence[Figure], new: Sequence[Figure]) -> None:
    print("\n| Work | Release, s | Now, s | Ratio | Target |\n|---|---|---|---|---|")
    for before, now in zip(old, new, strict=True):
        ratio, target = before.seconds / now.seconds, ""
        if now.target:
            target = f"{now.target}: {'met' if ratio >= now.target else 'missed'}"
        print(
            f"| {now.label} | {before.seconds:,.1f} | {now.seconds:,.1f} | {ratio:.1f} | {target} |"
        )


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=[*PARTS])
    parts = parser.parse_args(argv).only
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        release = Side(f"release {RELEASE}", Checkout.of_commit(RELEASE, Path(first)), speeches())
        # The release searched the words with 16 usages in a period.
        current = Side("now", Checkout(ROOT, Path(second)), speeches(), ("--min-usages", "16"))
        old, new = measure([release, current], parts)
    print_table(old, new)
    if "periods" in parts:
        print(
            f"\nFrom {FEW_PERIODS} to {MANY_PERIODS} periods, time grows {growth(new):.2f} times "
            f"as fast as the comparisons (the release: {growth(old):.2f}; target: 1.2 at most)."
        )


if __name__ == "__main__":
    main()
