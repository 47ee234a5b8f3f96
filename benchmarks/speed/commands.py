"""Times whole commands on the State of the Union addresses, beside release 0.1.0.

    python -m benchmarks.speed.commands [--only change periods scan]

Both sides run on this interpreter with one thread, and each with its own index and its own `base`.
Times are processor seconds, and those of a command include its start.
"""

import argparse
import json
import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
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


@dataclass(frozen=True)
class Figure:
    """One side's seconds for one row of the table."""

    label: str
    seconds: float
    target: float | None = None  # for the release's seconds over this checkout's


@dataclass(frozen=True)
class Side:
    """A checkout, and the options that make it answer the same question as the other."""

    checkout: Checkout
    texts: Path
    scan_options: Sequence[str] = ()

    @cached_property
    def index(self) -> Path:
        """The texts, indexed by this side. That also compiles its Python files."""
        path = self.checkout.scratch / "index"
        self.checkout.run("index", self.texts, "--language", "en", "--out", path)
        return path


def time_change(side: Side) -> Iterator[Figure]:
    def seconds(periods: str, *options: str, cache: str = "change") -> float:
        command = "change", side.index, *WORDS, "--periods", periods, *options
        return side.checkout.run(*command, cache=cache).seconds

    yield Figure("`change`, three words over six periods, cold", seconds(SIX_PERIODS), 5)
    yield Figure("the same call again", seconds(SIX_PERIODS), 4)
    yield Figure("six other periods afterwards", seconds(OTHER_PERIODS), 15)
    # The release's verdicts need reference words. Without them, both sides read the same usages.
    yield Figure("cold, both with `--no-drift`", seconds(SIX_PERIODS, "--no-drift", cache="plain"))


def time_scan(side: Side) -> Iterator[Figure]:
    command = "scan", side.index, "--periods", TWO_PERIODS, "--format", "json", *side.scan_options
    finished = side.checkout.run(*command, cache="scan")
    results = json.loads(finished.output)
    method = results["words"][0]["method"]
    print(
        f"  model revision {results['revision']}, {results['precision']}: searched "
        f"{method['searched_words']:,} words, and tested {len(results['words'])} at a sample "
        f"size of {method['sample_size']}"
    )
    yield Figure("`scan`, cold", finished.seconds, 5)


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
    "periods": time_periods,
    "scan": time_scan,
}


def measure(name: str, side: Side, parts: Sequence[str]) -> list[Figure]:
    print(f"{name}:", flush=True)
    figures = []
    for part in parts:
        for figure in PARTS[part](side):
            print(f"  {figure.label}: {figure.seconds:.1f} s", flush=True)
            figures.append(figure)
    return figures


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
        release = Side(Checkout.of_commit(RELEASE, Path(first)), speeches())
        # The release searched the words with 16 usages in a period.
        current = Side(Checkout(ROOT, Path(second)), speeches(), ("--min-usages", "16"))
        old, new = measure(f"release {RELEASE}", release, parts), measure("now", current, parts)
    print_table(old, new)
    if "periods" in parts:
        print(
            f"\nFrom {FEW_PERIODS} to {MANY_PERIODS} periods, time grows {growth(new):.2f} times "
            f"as fast as the comparisons (the release: {growth(old):.2f}; target: 1.2 at most)."
        )


if __name__ == "__main__":
    main()
