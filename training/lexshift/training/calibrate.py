"""Fits the map from a model's similarities to human judgments."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression
from sklearn.linear_model import LogisticRegression

from lexshift.scoring.calibration import HIGHEST_SCORE, LOWEST_SCORE, SENSE_BOUNDARY, Calibration
from lexshift.scoring.pairing import Scores
from lexshift.text.errors import InputError
from lexshift.training.data.judged import JudgedPair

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


def calibrate(similarities: Scores, pairs: Sequence[JudgedPair], is_cosine: bool) -> Calibration:
    """Graded pairs give the line its shape, and binary ones say where it crosses 2.5."""
    labels = np.array([pair.label for pair in pairs])
    binary = np.array([pair.binary for pair in pairs])
    shaping = ~binary if (~binary).sum() >= 2 * _PAIRS_PER_KNOT else np.ones(len(pairs), bool)
    line = fit_calibration(similarities[shaping], labels[shaping])
    knots = dict(zip(line.similarities, line.scores, strict=True))
    if is_cosine:
        knots |= {-1.0: LOWEST_SCORE, 1.0: HIGHEST_SCORE}  # so a usage scores 4 against itself
    else:
        knots |= _ends(line)
    same = labels[binary] > SENSE_BOUNDARY
    if same.any() and not same.all():
        knots = _cross_at(_sense_threshold(similarities[binary], same), knots)
    points, scores = zip(*sorted(knots.items()), strict=True)
    return Calibration(similarities=points, scores=scores)


def _ends(line: Calibration) -> dict[float, float]:
    """Carry the line on to 1 and 4 at its mean slope, or its outer pairs would all tie."""
    (left, *_, right), (low, *_, high) = line.similarities, line.scores
    run = (right - left) / (high - low)
    return {
        round(left - run * (low - LOWEST_SCORE), 6): LOWEST_SCORE,
        round(right + run * (HIGHEST_SCORE - high), 6): HIGHEST_SCORE,
    }


def _sense_threshold(similarities: Scores, same: NDArray[np.bool_]) -> float:
    centre, spread = similarities.mean(), similarities.std()
    fit = LogisticRegression(class_weight="balanced")
    fit.fit((similarities[:, None] - centre) / spread, same)
    return round(float(centre - spread * fit.intercept_[0] / fit.coef_[0, 0]), 6)


def _cross_at(threshold: float, knots: dict[float, float]) -> dict[float, float]:
    """Stretch the scores on each side of `threshold`, so that it gets 2.5 and the ends stay."""
    points, scores = zip(*sorted(knots.items()), strict=True)
    was = float(np.interp(threshold, points, scores))
    stretched = np.interp(
        scores, (LOWEST_SCORE, was, HIGHEST_SCORE), (LOWEST_SCORE, SENSE_BOUNDARY, HIGHEST_SCORE)
    )
    return dict(zip(points, stretched.round(6).tolist(), strict=True)) | {threshold: SENSE_BOUNDARY}


def own_scale(probability: bool) -> Calibration:
    """For a cross-encoder without held-out pairs, which has the scale that it was trained on."""
    ends = (LOWEST_SCORE, HIGHEST_SCORE)
    outputs = (0, 1) if probability else tuple(end - SENSE_BOUNDARY for end in ends)
    return Calibration(similarities=outputs, scores=ends)
