"""Fits a bundle's threshold as its recipe does, and tries the fit on words that it has not seen.

Each word is judged by a threshold that was fitted on all the other words.
"""

import argparse
from pathlib import Path
from statistics import fmean, median

from sklearn.metrics import balanced_accuracy_score

from lexshift.models.bundle import find_bundle
from lexshift.scoring.verdict import Thresholds
from lexshift.training.data.diachronic import DIACHRONIC_SETS
from lexshift.training.data.files import data_folder
from lexshift.training.evaluation.planting import whole
from lexshift.training.packaging import write_thresholds
from lexshift.training.threshold_fit import Judge, lowest_sound_threshold


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--model", default="base")
    parser.add_argument("--write", action="store_true", help="store the fit in the bundle")
    arguments = parser.parse_args()
    bundle, words = (
        find_bundle(arguments.model),
        DIACHRONIC_SETS["dwug-en"](data_folder(arguments.data)),
    )
    judge = Judge(bundle)
    drifts = [judge.drift(word) for word in words]
    fitted = lowest_sound_threshold(drifts)
    print(f"{bundle.name}, revision {bundle.revision}: min_change {fitted}")
    if arguments.write:
        write_thresholds(Thresholds(min_change=fitted), bundle.folder)

    held_out = [lowest_sound_threshold(drifts[:n] + drifts[n + 1 :]) for n in range(len(words))]
    print(f"without one word: {min(held_out)} to {max(held_out)}, median {median(held_out)}")
    alarms = [change >= bar for own, bar in zip(drifts, held_out, strict=True) for change in own]
    print(f"one sense is changed in {fmean(alarms):.1%} of {len(alarms)} held-out trials")
    verdicts = [
        judge.passing_change(whole(w)) >= bar for w, bar in zip(words, held_out, strict=True)
    ]
    accuracy = balanced_accuracy_score([word.binary_change for word in words], verdicts)
    print(f"balanced accuracy against binary change on held-out words: {accuracy:.3f}")


if __name__ == "__main__":
    main()
