"""Ways to get more from a trained model, on RuShiftEval's dev words: window, orders, scoring."""

import argparse
from pathlib import Path

import numpy as np

from lexshift.models.bundle import find_bundle
from lexshift.models.manifest import PairArchitecture, PairManifest
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.training.data.files import data_folder
from lexshift.training.data.russian import RUSHIFTEVAL_PARTS, rushifteval
from lexshift.training.inference import LocalModel
from lexshift.training.metrics import spearman

READINGS: dict[str, dict[str, int]] = {
    "shipped": {},
    "wide": {"side_tokens": 60},
    "both-orders": {"both_orders": True},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--model", default="base")
    parser.add_argument("--readings", nargs="+", choices=READINGS, default=["shipped", "wide"])
    arguments = parser.parse_args()
    data, bundle = data_folder(arguments.data), find_bundle(arguments.model)
    manifest, placement = bundle.manifest_as(PairManifest), Placement.for_serving(bundle.manifest)
    network, tokenizer = Network.load(bundle, placement), bundle.tokenizer()
    # The parts are pooled, because each has only twelve words.
    words = [word for part in RUSHIFTEVAL_PARTS for word in rushifteval(data, "dev", part)]
    pairs, gold = [p for word in words for p in word.across], [word.compare or 0 for word in words]
    ends = np.cumsum([len(word.across) for word in words])[:-1]

    print(f"{bundle.name}, revision {bundle.revision}, {placement.precision}")
    for reading in arguments.readings:
        fields = manifest.architecture.model_dump() | READINGS[reading]
        model = LocalModel(network, tokenizer, PairArchitecture.model_validate(fields))
        scores = manifest.calibration.apply(model.similarities([pair.usages for pair in pairs]))
        by_word = (
            f"{name} {spearman([scoring.apply([s]) for s in np.split(scores, ends)], gold):.3f}"
            for name, scoring in manifest.scorings.items()
        )
        by_pair = spearman(scores, [pair.label for pair in pairs])
        print(f"{reading}: by pair {by_pair:.3f}; by word: {', '.join(by_word)}", flush=True)


if __name__ == "__main__":
    main()
