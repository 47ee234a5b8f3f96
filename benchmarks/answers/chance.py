"""False discoveries among words whose samples share sentences, and so are not independent."""

import csv
import random
import shutil
import tempfile
from pathlib import Path
from statistics import fmean

from lexshift.cli.commands.demo import speeches
from lexshift.client import Subcorpus
from lexshift.local import connect

# Words that often stand in one sentence, so that their tests depend on each other the most.
WORDS = (
    *("health", "care", "insurance", "cost", "tax", "cut", "pay", "budget", "deficit", "plan"),
    *("school", "child", "family", "work", "job", "business", "security", "world", "war", "force"),
)
LATEST_SPEECHES = 30
DIVISIONS = 200
SAMPLE_SIZE = 40
LEVEL = 0.05
HALVES = ("one", "other")


def report(model: str) -> None:
    """The speeches are halved at random, so every finding is false."""
    p_values, has_finding = [], []
    with tempfile.TemporaryDirectory() as folder:
        columns = _write_corpus(Path(folder))
        with connect(folder, language="en", model=model) as client:
            for seed, column in enumerate(columns):
                halves = {half: Subcorpus(where={column: half}) for half in HALVES}
                words = client.compare_words(WORDS, halves, sample_size=SAMPLE_SIZE, seed=seed)
                tests = [word.comparisons[0] for word in words]
                p_values += [each.p_value for each in tests if each.p_value is not None]
                has_finding.append(any(each.q_value and each.q_value < LEVEL for each in tests))
    print(f"{LATEST_SPEECHES} speeches in {DIVISIONS} random halves, {len(p_values):,} tests:")
    print(f"  p under {LEVEL} in {fmean(each < LEVEL for each in p_values):.1%} of the tests")
    print(f"  some q under {LEVEL} in {fmean(has_finding):.1%} of the runs", flush=True)


def _write_corpus(folder: Path) -> list[str]:
    """Write the speeches with a column of metadata for each division, and give those columns."""
    files = sorted(speeches().glob("*.txt"))[-LATEST_SPEECHES:]
    generator, halves = random.Random(0), HALVES * (len(files) // 2)
    divisions = {f"division{n}": generator.sample(halves, len(files)) for n in range(DIVISIONS)}
    for file in files:
        shutil.copy(file, folder)
    with (folder / "metadata.csv").open("w", newline="") as table:
        rows = zip((file.name for file in files), *divisions.values(), strict=True)
        csv.writer(table).writerows([("file", *divisions), *rows])
    return [*divisions]
