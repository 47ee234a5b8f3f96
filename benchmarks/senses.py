"""Senses and ranking on DWUG EN, with settings chosen on one half of the words for the other.

The baseline is k-means on the untrained backbone, with its own settings chosen in the same way.
"""

import argparse
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import normalize, scale
from tqdm import tqdm

from lexshift.models.bundle import find_bundle
from lexshift.models.manifest import PairManifest
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.scoring.calibration import Calibration
from lexshift.scoring.change import ScoredPairs
from lexshift.scoring.sampling import Numbers
from lexshift.scoring.senses import Clustering, find_senses, sense_change
from lexshift.text.batch import Outputs, batches
from lexshift.training.data.files import data_folder, unquoted_table
from lexshift.training.data.usage_graphs import read_graphs
from lexshift.training.metrics import Estimate, estimate, spearman

MERGE_ABOVE = (2.0, 2.2, 2.4, 2.5, 2.6, 2.8, 3.0)
MIN_SHARES = (0.02, 0.05, 0.1)


@dataclass(frozen=True)
class Word:
    earlier: int  # the first so many usages
    gold_senses: Numbers  # -1 where the annotators left a usage out
    gold_compare: float
    graded_change: float
    trained: Outputs
    untrained: Outputs | None


Labeller = Callable[[Word], Numbers]


def encode_words(folder: Path, model: str, with_baseline: bool) -> tuple[list[Word], Calibration]:
    bundle = find_bundle(model)
    placement = Placement.for_serving(bundle.manifest)
    manifest, tokenizer = bundle.manifest_as(PairManifest), bundle.tokenizer()
    trained = Network.load(bundle, placement)
    untrained = Network(bundle.backbone, manifest.architecture).place(placement).eval()
    print(f"{bundle.name}, revision {bundle.revision}, {placement.precision}")
    words = []
    for word in tqdm(read_graphs(folder), "encoding"):
        rows = unquoted_table(folder / "clusters" / "opt" / f"{word.word}.csv")
        clusters = {row["identifier"]: int(row["cluster"]) for row in rows}
        usages = {name: each for period in word.periods.values() for name, each in period.items()}
        form = manifest.architecture.window_format
        packed = list(
            batches(tokenizer.sequence(tokenizer.window(u, form)) for u in usages.values())
        )
        plain = (untrained.encoder(batch).flatten(1) for batch in packed)
        assert word.compare is not None
        assert word.graded_change is not None
        words.append(
            Word(
                len(word.samples[0]),
                np.array([clusters.get(name, -1) for name in usages]),
                word.compare,
                word.graded_change,
                np.concatenate([trained.infer(batch) for batch in packed]),
                torch.cat([*plain]).numpy() if with_baseline else None,
            )
        )
    return words, manifest.calibration


def our_senses(calibration: Calibration, settings: Clustering, word: Word) -> Numbers:
    return find_senses(word.trained, calibration, settings).labels


def k_means(standardise: bool, counts: Sequence[int], word: Word) -> Numbers:
    """Of several numbers of clusters, that with the best silhouette."""
    assert word.untrained is not None
    vectors = normalize(scale(word.untrained.astype(float)) if standardise else word.untrained)
    fits = [KMeans(count, n_init=3, random_state=0).fit_predict(vectors) for count in counts]
    return np.asarray(max(fits, key=lambda labels: silhouette_score(vectors, labels)))


def agreements(label: Labeller, words: Sequence[Word]) -> list[float]:
    return [
        adjusted_rand_score(word.gold_senses[kept], label(word)[kept])
        for word in words
        for kept in [word.gold_senses >= 0]
    ]


def change_figures(word: Word, calibration: Calibration, labels: Numbers) -> Iterator[float]:
    """Each rises with change."""
    count = len(word.trained)
    pairs = np.column_stack(np.triu_indices(count, 1))
    cosines = (word.trained @ word.trained.T)[pairs[:, 0], pairs[:, 1]]
    scores = calibration.apply(cosines.astype(np.float64))
    change = ScoredPairs(range(word.earlier), range(word.earlier, count), pairs, scores).measure(
        0, 1
    )
    assert change.shift
    yield from (-change.compare.value, change.shift.value)
    parts = np.split(labels, [word.earlier])
    yield sense_change(*(np.bincount(part, minlength=labels.max() + 1) for part in parts))


def shown(figure: Estimate) -> str:
    return f"{figure.value:.3f} [{figure.low:.3f}, {figure.high:.3f}]"


def choose(
    candidates: Mapping[str, Labeller], dev: Sequence[Word], test: Sequence[Word]
) -> tuple[Labeller, NDArray[np.float64]]:
    """The best on `dev`, and its agreement for each word of `test`."""
    on_dev = {name: fmean(agreements(label, dev)) for name, label in candidates.items()}
    best = max(on_dev, key=on_dev.__getitem__)
    held_out = np.array(agreements(candidates[best], test))
    mean = estimate(lambda values, _: float(np.asarray(values).mean()), held_out, held_out)
    print(f"{best}: mean ARI {on_dev[best]:.3f} on dev, {shown(mean)} on {len(test)} others")
    return candidates[best], held_out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--model", default="base")
    parser.add_argument("--baseline", action=argparse.BooleanOptionalAction, default=True)
    arguments = parser.parse_args()
    folder = data_folder(arguments.data) / "dwug_en"
    words, calibration = encode_words(folder, arguments.model, arguments.baseline)
    dev, test = words[0::2], words[1::2]
    ours: dict[str, Labeller] = {
        str(settings): partial(our_senses, calibration, settings)
        for settings in (Clustering(*values) for values in product(MERGE_ABOVE, MIN_SHARES))
    }
    label, held_out = choose(ours, dev, test)
    print(f"the shipped settings: {Clustering()}")
    if arguments.baseline:
        baselines: dict[str, Labeller] = {
            f"k-means(standardise={standardise}, k={counts})": partial(k_means, standardise, counts)
            for standardise, counts in product((False, True), ([2], [3], [4], [*range(2, 9)]))
        }
        print(f"ours is better for {(held_out > choose(baselines, dev, test)[1]).sum()} of them")

    for name, part in (("the dev words", dev), ("the held-out words", test), ("all words", words)):
        columns = np.array([[*change_figures(w, calibration, label(w))] for w in part]).T
        gold = [word.graded_change for word in part]
        # The clustering was chosen on the dev words, so no figure mixes them with the others.
        measures = ("compare", "shift", "sense shares")[: 2 if part is words else 3]
        for measure, column in zip(measures, columns, strict=False):
            print(f"graded change, {name}, by {measure}: {shown(estimate(spearman, column, gold))}")
    judged, gold = [-word.gold_compare for word in words], [word.graded_change for word in words]
    print(f"graded change, all words, by the annotators' compare: {spearman(judged, gold):.3f}")
    compares = [next(change_figures(word, calibration, label(word))) for word in words]
    print(f"their compare, all words, by ours: {shown(estimate(spearman, compares, judged))}")


if __name__ == "__main__":
    main()
