"""From a model's raw similarity to the DURel scale: 1 unrelated, 4 identical."""

from itertools import pairwise
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, FiniteFloat, model_validator

from lexshift.scoring.pairing import Scores

LOWEST_SCORE = 1.0
HIGHEST_SCORE = 4.0
SENSE_BOUNDARY = 2.5  # below it, two usages have different senses


class Calibration(BaseModel):
    """A rising line through knots, level beyond the first and the last."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    similarities: tuple[FiniteFloat, ...]
    scores: tuple[FiniteFloat, ...]

    @model_validator(mode="after")
    def _rises_within_the_scale(self) -> Self:
        if not len(self.similarities) == len(self.scores) >= 2:
            raise ValueError("needs two or more knots, each with a similarity and a score")
        if any(low >= high for low, high in pairwise(self.similarities)):
            raise ValueError("similarities must rise")
        if any(low > high for low, high in pairwise((LOWEST_SCORE, *self.scores, HIGHEST_SCORE))):
            raise ValueError("scores must rise, from 1 or more to 4 or less")
        return self

    def apply(self, similarities: Scores) -> Scores:
        return np.interp(similarities, self.similarities, self.scores)
