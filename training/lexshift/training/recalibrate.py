"""Fits a bundle's scale to a few of a user's own judgments."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from safetensors.torch import load_file
from scipy.optimize import curve_fit
from scipy.special import expit, logit
from sklearn.model_selection import GroupKFold

from lexshift.models.bundle import BACKBONE_FOLDER, WEIGHTS_FILE, Bundle
from lexshift.models.manifest import PairManifest, TrainingSource
from lexshift.scoring.calibration import HIGHEST_SCORE, LOWEST_SCORE, Calibration
from lexshift.scoring.pairing import Scores
from lexshift.text.errors import InputError
from lexshift.training.data.judged import JudgedPair
from lexshift.training.metrics import Estimate, estimate
from lexshift.training.packaging import write_bundle

MIN_PAIRS = 30
_FOLDS = 5
_RANGE = HIGHEST_SCORE - LOWEST_SCORE
_EXTRA_KNOTS = 33


@dataclass(frozen=True)
class Gain:
    """Root mean squared errors, each pair predicted by a fit that did not see it."""

    before: float
    after: float
    gain: Estimate


def check_judgments(pairs: Sequence[JudgedPair]) -> None:
    """Refuse judgments that are too few or too alike to fit a scale."""
    if len(pairs) < MIN_PAIRS or len({pair.label for pair in pairs}) < 2:
        raise InputError(
            f"calibration needs {MIN_PAIRS} or more pairs, not all judged alike, and about 100 is "
            f"best; there are {len(pairs)}"
        )


def held_out_gain(scores: Scores, pairs: Sequence[JudgedPair]) -> Gain:
    """Whole words are held out, if there are enough: the fit is meant for new ones."""
    labels, words = np.array([pair.label for pair in pairs]), [pair.word for pair in pairs]
    groups = words if len(set(words)) >= _FOLDS else np.arange(len(pairs))
    predicted = np.empty(len(pairs))
    for fitting, held in GroupKFold(_FOLDS, shuffle=True, random_state=0).split(
        scores, None, groups
    ):
        predicted[held] = _bend(scores[held], *_fit(scores[fitting], labels[fitting]))
    before, after = (scores - labels) ** 2, (predicted - labels) ** 2
    gain = estimate(lambda a, b: _root_mean(a) - _root_mean(b), before, after)
    return Gain(_root_mean(before), _root_mean(after), gain)


def write_recalibrated(
    bundle: Bundle, scores: Scores, pairs: Sequence[JudgedPair], name: str, out: Path
) -> Bundle:
    """Write a copy of the bundle whose scale is fitted to the judged pairs."""
    manifest = bundle.manifest_as(PairManifest)
    old = manifest.calibration
    # The bend is a curve, so a line of two knots needs more.
    even = np.linspace(old.similarities[0], old.similarities[-1], _EXTRA_KNOTS)
    points = np.union1d(old.similarities, even[1:-1])
    bent = _bend(old.apply(points), *_fit(scores, np.array([pair.label for pair in pairs])))
    own = TrainingSource(
        name="own", use="calibration", pairs=len(pairs), licence="not stated", credit="its maker"
    )
    changes = {
        "name": name,
        "description": f"{manifest.name}, calibrated on {len(pairs)} more judgments",
        "calibration": Calibration(similarities=tuple(points), scores=tuple(bent.round(6))),
        "training_data": (*manifest.training_data, own),
        "word_scorings": {},  # they were fitted on the old scale
    }
    if (bundle.folder / BACKBONE_FOLDER).is_dir():
        shutil.copytree(bundle.folder / BACKBONE_FOLDER, out / BACKBONE_FOLDER, dirs_exist_ok=True)
    weights = load_file(bundle.folder / WEIGHTS_FILE)
    return write_bundle(manifest.model_copy(update=changes), weights, out)


def _root_mean(squares: ArrayLike) -> float:
    return float(np.sqrt(np.asarray(squares).mean()))


def _bend(scores: Scores, slope: float, offset: float) -> Scores:
    """Two numbers, which a hundred pairs can decide. The order and the scale's ends are kept."""
    odds = logit((scores - LOWEST_SCORE) / _RANGE)
    return np.asarray(LOWEST_SCORE + _RANGE * expit(slope * odds + offset))


def _fit(scores: Scores, labels: Scores) -> tuple[float, float]:
    (slope, offset), _ = curve_fit(_bend, scores, labels, (1, 0), bounds=((0.2, -5), (5, 5)))
    return slope, offset
