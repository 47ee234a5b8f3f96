"""False alarms, power and dating, with the gateway's own sampling and statistics.

Each word's usages are encoded once, and then dealt out in many ways. A planted sense is another
word's sentence, with the word put in its place.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean

import numpy as np
from tqdm import tqdm

from lexshift.cli.commands.demo import PERIODS, speeches
from lexshift.corpus.index.build import build_index
from lexshift.corpus.index.corpus_index import CorpusIndex, DatedUsage
from lexshift.corpus.index.search import Term
from lexshift.corpus.index.selection import Selection, Subcorpus
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.models.bundle import find_bundle
from lexshift.models.manifest import PairManifest
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.scoring.change import MIN_USAGES, ScoredPairs, permutations_for
from lexshift.scoring.course import turning_point
from lexshift.scoring.drift import REFERENCE_WORDS, SIGNIFICANCE, Drift, Verdict, verdict
from lexshift.scoring.sampling import Numbers, numbered, sample_across_documents
from lexshift.text.batch import Outputs, batches
from lexshift.text.periods import Years
from lexshift.text.usage import Usage
from lexshift.training.data.files import data_folder

WORDS = REFERENCE_WORDS + 1  # each has the others as its reference words
SPLITS = 25
SAMPLE = 100
SHARES = (0.1, 0.3, 0.5)
PERIOD_COUNT = 8
DONATED = 75
RUSSIAN_WORDS, RUSSIAN_SPLITS, RUSSIAN_USAGES = 25, 40, 120


@dataclass(frozen=True)
class Sample:
    vectors: Outputs
    documents: Numbers

    def part(self, chosen: Numbers) -> "Sample":
        return Sample(self.vectors[chosen], self.documents[chosen])

    def drawn(self, among: Numbers, seed: int) -> "Sample":
        """As the gateway would sample these documents."""
        own = np.flatnonzero(np.isin(self.documents, among))
        return self.part(own[sample_across_documents(self.documents[own], SAMPLE, seed)])

    def planted(self, donor: Outputs, share: float, seed: Sequence[int]) -> "Sample":
        generator, vectors = np.random.default_rng(seed), self.vectors.copy()
        count = round(share * len(vectors))
        vectors[generator.permutation(len(vectors))[:count]] = donor[:count]
        return Sample(vectors, self.documents)


class Model:
    def __init__(self, name: str) -> None:
        bundle = find_bundle(name)
        placement = Placement.for_serving(bundle.manifest)
        self._manifest, self._tokenizer = bundle.manifest_as(PairManifest), bundle.tokenizer()
        self._network = Network.load(bundle, placement)
        print(f"{bundle.name}, revision {bundle.revision}, {placement.precision}")

    def encode(self, usages: Sequence[Usage]) -> Outputs:
        form = self._manifest.architecture.window_format
        sequences = (self._tokenizer.sequence(self._tokenizer.window(u, form)) for u in usages)
        return np.concatenate([self._network.infer(batch) for batch in batches(sequences)])

    def sample(self, hits: Sequence[DatedUsage]) -> Sample:
        groups = np.array([hit.group for hit in hits])
        return Sample(self.encode([hit.usage for hit in hits]), groups)

    def compare(self, earlier: Sample, later: Sample) -> ScoredPairs:
        vectors = np.concatenate([earlier.vectors, later.vectors])
        pairs = np.column_stack(np.triu_indices(len(vectors), 1))
        scores = self._manifest.calibration.apply((vectors @ vectors.T)[pairs[:, 0], pairs[:, 1]])
        return ScoredPairs(earlier.documents.tolist(), later.documents.tolist(), pairs, scores)

    def is_significant(self, earlier: Sample, later: Sample, seed: int) -> bool:
        p_value = self.compare(earlier, later).measure(seed, permutations_for(1)).p_value
        return p_value is not None and p_value < SIGNIFICANCE


@contextmanager
def indexed(source: Path, language: str) -> Iterator[CorpusIndex]:
    with tempfile.TemporaryDirectory() as folder:
        build_index(source, language, Path(folder, "index"), ReaderOptions())
        with closing(CorpusIndex(Path(folder, "index"))) as corpus:
            yield corpus


def frequent_words(corpus: CorpusIndex, selection: Selection, least: Sequence[int]) -> list[str]:
    """In a seeded random order."""
    words = corpus.vocabulary(selection).ordinary_words(1)
    enough = [word for word, counts in words.items() if (counts >= least).all()]
    return [enough[n] for n in np.random.default_rng(0).permutation(len(enough))]


def deal(samples: Sequence[Sample], parts: int, seed: int) -> list[Numbers]:
    documents = np.unique(np.concatenate([sample.documents for sample in samples]))
    return np.array_split(np.random.default_rng(seed).permutation(documents), parts)


def false_alarms(model: Model, tests: Sequence[tuple[Sample, Sample]], label: str) -> None:
    usable = [two for two in tests if min(len(each.vectors) for each in two) >= MIN_USAGES]
    rate = fmean(model.is_significant(*two, seed) for seed, two in enumerate(usable))
    print(f"{label}: p < {SIGNIFICANCE} in {rate:.1%} of {len(usable):,} tests", flush=True)


def power(model: Model, words: Sequence[tuple[Sample, Sample]], donors: Sequence[Outputs]) -> None:
    shifts = [model.compare(*two).shift for two in words]
    sizes = [fmean(len(two[side].vectors) for two in words) for side in (0, 1)]
    print(f"  {sizes[0]:.0f} + {sizes[1]:.0f} usages on average")
    for share in (0, *SHARES):
        significant, changed = [], []
        for number, (earlier, later) in enumerate(words):
            later = later.planted(donors[number], share, [number])
            shift = model.compare(earlier, later).shift or 0
            drift = Drift.around(shift, shifts[:number] + shifts[number + 1 :])
            assert drift
            significant.append(model.is_significant(earlier, later, number))
            changed.append(verdict(shift, significant[-1], drift) == Verdict.CHANGED)
        print(
            f"  planted in {share:.0%}: p < {SIGNIFICANCE} for {fmean(significant):.0%}, "
            f"changed for {fmean(changed):.0%}"
        )


def dating(model: Model, pools: Sequence[Sample], donors: Sequence[Outputs], share: float) -> None:
    errors = []
    for number, pool in enumerate(pools):
        periods = [pool.drawn(among, number) for among in deal(pools, PERIOD_COUNT, number)]
        start, unused = 2 + number % (PERIOD_COUNT - 3), donors[number]
        for period in range(start, PERIOD_COUNT):
            periods[period] = periods[period].planted(unused, share, [number, period])
            unused = np.roll(unused, -round(share * len(periods[period].vectors)), axis=0)
        shifts = np.zeros((PERIOD_COUNT, PERIOD_COUNT))
        for a, b in combinations(range(PERIOD_COUNT), 2):
            shifts[a, b] = shifts[b, a] = model.compare(periods[a], periods[b]).shift or 0
        sizes = np.array([len(period.vectors) for period in periods])
        errors.append(abs(turning_point(shifts, sizes) - start))
    exact, near = (fmean(error <= most for error in errors) for most in (0, 1))
    print(f"dating, planted in {share:.0%}: exact {exact:.0%}, within one period {near:.0%}")


def donated(model: Model, word: str, hits: Sequence[DatedUsage]) -> Outputs:
    swapped = [
        Usage(u.text[: u.start] + word + u.text[u.end :], u.start, u.start + len(word))
        for u in (hit.usage for hit in hits)
    ]
    return np.random.default_rng(0).permutation(model.encode(swapped))


def english(model: Model) -> None:
    selection = Selection(tuple(map(Subcorpus, PERIODS)))
    pools, moderns, donors, modern_donors = [], [], [], []
    with indexed(speeches(), "en") as corpus:
        words = frequent_words(corpus, selection, (2 * SAMPLE, SAMPLE))
        for word, donor in tqdm(zip(words[:WORDS], words[WORDS:], strict=False), total=WORDS):
            pools.append(model.sample(corpus.find(Term(word), selection, 2 * SAMPLE)[0].sample))
            moderns.append(model.sample(corpus.find(Term(word), selection, SAMPLE)[1].sample))
            # From the period that receives them, or they would undo a part of its drift.
            old, new = corpus.find(Term(donor), selection, DONATED)
            donors.append(donated(model, word, old.sample))
            modern_donors.append(donated(model, word, new.sample))

    def halves(seed: int) -> list[tuple[Sample, Sample]]:
        one, other = deal(pools, 2, seed)
        return [(pool.drawn(one, seed), pool.drawn(other, seed)) for pool in pools]

    tests = [two for seed in range(SPLITS) for two in halves(seed)]
    false_alarms(model, tests, f"{PERIODS[0]}, split at random {SPLITS} times")
    print(f"power, {PERIODS[0]} split at random:")
    power(model, halves(0), donors)
    print(f"power, {PERIODS[0]} against {PERIODS[1]}:")
    everything = deal(pools, 1, 0)[0]
    across = [(p.drawn(everything, 0), m) for p, m in zip(pools, moderns, strict=True)]
    power(model, across, modern_donors)
    for share in (0, *SHARES[1:]):
        dating(model, pools, donors, share)


def russian(model: Model, source: Path) -> None:
    works, authors = [], []
    with indexed(source, "ru") as corpus:
        words = frequent_words(
            corpus, Selection((Subcorpus(Years(1, 1879)), Subcorpus(Years(1880, 2099)))), (100, 100)
        )
        found = [
            corpus.find(Term(word), Selection((Subcorpus(Years(1, 2099)),)), RUSSIAN_USAGES)[
                0
            ].sample
            for word in words[:RUSSIAN_WORDS]
        ]
    names = sorted({hit.metadata["folder"] for hits in found for hit in hits})
    for hits in tqdm(found):
        works.append(model.sample(hits))
        by_author = numbered([*names, *(hit.metadata["folder"] for hit in hits)])[len(names) :]
        authors.append(Sample(works[-1].vectors, by_author))
    at_random, ungrouped, grouped = [], [], []
    for seed in range(RUSSIAN_SPLITS):
        documents, writers = deal(works, 2, seed), deal(authors, 2, seed)
        for work, author in zip(works, authors, strict=True):
            own = [work.documents[np.isin(author.documents, half)] for half in writers]
            at_random.append((work.drawn(documents[0], seed), work.drawn(documents[1], seed)))
            ungrouped.append((work.drawn(own[0], seed), work.drawn(own[1], seed)))
            grouped.append((author.drawn(writers[0], seed), author.drawn(writers[1], seed)))
    false_alarms(model, at_random, "ruslit, its works split at random")
    false_alarms(model, ungrouped, f"ruslit, its {len(names)} authors split at random")
    false_alarms(model, grouped, "the same with --group-by folder")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--model", default="base")
    arguments = parser.parse_args()
    ruslit, model = data_folder(arguments.data) / "ruslit", Model(arguments.model)
    english(model)
    russian(model, ruslit)


if __name__ == "__main__":
    main()
