"""Fits the map from a model's similarities to human judgments."""

import numpy as np
from scipy.optimize import isotonic_regression

from lexshift.scoring.calibration import Calibration
from lexshift.scoring.errors import InputError
from lexshift.scoring.pairing import Scores

# With fewer pairs behind it, a knot follows the annotators' noise.
_PAIRS_PER_KNOT = 40


def fit_calibration(similarities: Scores, labels: Scores) -> Calibration:
    """Centred isotonic regression (Oron and Flournoy 2017) over bins of equal size.

    Plain isotonic regression is a staircase, which would give unlike pairs the same score.
    """
    bins = np.array_split(np.argsort(similarities), max(len(labels) // _PAIRS_PER_KNOT, 2))
    fit = isotonic_regression([labels[members].mean() for members in bins])
    blocks = [
        np.concatenate(bins[start:end])
        for start, end in zip(fit.blocks[:-1], fit.blocks[1:], strict=True)
    ]
    if len(blocks) < 2:
        raise InputError(
            "the model's similarities do not rise with the judgments, so it cannot be calibrated; "
            "train it on more pairs"
        )
    knots = np.array([(similarities[block].mean(), labels[block].mean()) for block in blocks])
    return Calibration(similarities=tuple(knots[:, 0].round(6)), scores=tuple(knots[:, 1].round(6)))
