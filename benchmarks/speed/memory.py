"""A gateway's memory while it scores many pairs of mixed lengths, with its default cache."""

import argparse
import random
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

from benchmarks.servers import ModelGateway, memory_mib
from benchmarks.speed.text import for_sdk, unlabelled_pairs
from lexshift.models.bundle import find_bundle
from lexshift.text.usage import Usage
from lexshift.training.data.files import data_folder

READINGS = 10
LARGEST_CALL = 200
# Most are cut short, and each is in two pairs, so that the run takes minutes and not an hour.
MEAN_SIDE_CHARACTERS, WHOLE_SHARE = 12, 0.05


def cropped(usages: Sequence[Usage], count: int, generator: random.Random) -> Iterator[Usage]:
    """Real sentences cut at random, and numbered so that each is new to the cache."""
    for number in range(count):
        usage, label = generator.choice(usages), f"{number % 1000} "
        before, after = (round(generator.expovariate(1 / MEAN_SIDE_CHARACTERS)) for _ in range(2))
        if generator.random() < WHOLE_SHARE:
            before = after = len(usage.text)
        left = label + usage.text[max(usage.start - before, 0) : usage.start] + " "
        text = left + usage.text[usage.start : usage.end + after]
        yield Usage(text, len(left), len(left) + usage.end - usage.start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--pairs", type=int, default=100_000)
    arguments = parser.parse_args()
    usages = [u for pair in unlabelled_pairs(data_folder(arguments.data)) for u in pair]
    generator, base = random.Random(0), find_bundle("base")
    pairs = pairwise(cropped(usages, arguments.pairs + 1, generator))
    with ModelGateway(base) as served:
        print(f"{served.runtime().precision}; loaded:", end=" ")
        print(f"{memory_mib(served.process.pid, 'VmRSS'):,.0f} MiB")
        for reading in range(1, READINGS + 1):
            share = islice(pairs, arguments.pairs // READINGS)
            while call := for_sdk(islice(share, generator.randint(1, LARGEST_CALL))):
                served.score(call)
            now = memory_mib(served.process.pid, "VmRSS")
            print(f"{reading * arguments.pairs // READINGS:,} pairs: {now:,.0f} MiB", flush=True)
        print(f"peak: {memory_mib(served.process.pid):,.0f} MiB")


if __name__ == "__main__":
    main()
