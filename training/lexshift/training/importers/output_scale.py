"""Tells whether a regression's outputs are scores from 1 to 4, or those scores less 2.5."""

from typing import Literal

from lexshift.scoring.calibration import HIGHEST_SCORE, LOWEST_SCORE, SENSE_BOUNDARY, Calibration
from lexshift.text.errors import InputError
from lexshift.text.usage import Usage
from lexshift.training.inference import LocalModel

OutputScale = Literal["1-4", "centred"]

_MIDDLES: dict[OutputScale, float] = {"1-4": SENSE_BOUNDARY, "centred": 0}
# The two middles lie 2.5 apart, so outputs about halfway between them decide nothing.
_TOLERANCE = 0.9

# The first two sentences of each word share a sense, and the third has another.
_SENTENCES = {
    "bank": (
        "The bank refused him a loan.",
        "She keeps her savings in a bank.",
        "Reeds grew on the bank of the river.",
    ),
    "spring": (
        "The trees blossom in spring.",
        "It was a cold spring that year.",
        "A steel spring holds the lid shut.",
    ),
    "letter": (
        "He posted the letter on Monday.",
        "Her letter never arrived.",
        "The word begins with a capital letter.",
    ),
    "ключ": (
        "Он повернул ключ в замке.",
        "Она потеряла ключ от двери.",
        "Из-под камня бил холодный ключ.",
    ),
}


def detect_scale(model: LocalModel) -> OutputScale:
    """Judge by the mean output for a few plain pairs, half of them in one sense and half not."""
    pairs = []
    for word, texts in _SENTENCES.items():
        first, *others = (Usage(t, t.index(word), t.index(word) + len(word)) for t in texts)
        pairs += [(first, other) for other in others]
    mean = model.similarities(pairs).mean()
    for scale, middle in _MIDDLES.items():
        if abs(mean - middle) <= _TOLERANCE:
            return scale
    raise InputError(
        f"this MSE+ checkpoint's outputs average {mean:.2f}, which does not tell their scale; give "
        "--output-scale 1-4 if it is from davletov-aa/mcl-wic, or --output-scale centred if it is "
        "from nvanva/deepmistake"
    )


def calibration_for(scale: OutputScale) -> Calibration:
    """The line from outputs on this scale to scores."""
    ends = (LOWEST_SCORE, HIGHEST_SCORE)
    outputs = tuple(end - SENSE_BOUNDARY + _MIDDLES[scale] for end in ends)
    return Calibration(similarities=outputs, scores=ends)
