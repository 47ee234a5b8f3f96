"""Fits the map from a model's similarities to human judgments."""

import numpy as np
from scipy.optimize import isotonic_regression

from lexshift.scoring.calibration import HIGHEST_SCORE, LOWEST_SCORE, Calibration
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


def span_the_cosine(calibration: Calibration) -> Calibration:
    """Carry the line on to the scale's ends, so that a usage scores 4 against itself."""
    knots = dict(zip(calibration.similarities, calibration.scores, strict=True))
    knots |= {-1.0: LOWEST_SCORE, 1.0: HIGHEST_SCORE}
    similarities, scores = zip(*sorted(knots.items()), strict=True)
    return Calibration(similarities=similarities, scores=scores)
