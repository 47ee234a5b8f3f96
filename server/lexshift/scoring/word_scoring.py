"""From the scores of a word's pairs to one score (DeepMistake, section 3.3)."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, FiniteFloat

from lexshift.scoring.calibration import Calibration
from lexshift.scoring.pairing import Scores

MEAN = "mean"

Feature = Literal["mean", "lower-quartile", "median", "upper-quartile"]
_QUANTILES = {"lower-quartile": 0.25, "median": 0.5, "upper-quartile": 0.75}


def summarise(by_model: Sequence[Scores], features: tuple[Feature, ...]) -> list[float]:
    """Every feature of the first model's scores, then of the next's."""
    return [
        float(scores.mean() if name == "mean" else np.quantile(scores, _QUANTILES[name]))
        for scores in by_model
        for name in features
    ]


class WordScoring(BaseModel):
    """A linear function of summaries of the pairs' scores. The defaults give their mean."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    remap: Calibration | None = None  # applied to each pair's score first
    partners: dict[str, str] = {}  # by name, the revision of each further model
    features: tuple[Feature, ...] = ("mean",)
    weights: tuple[FiniteFloat, ...] = (1.0,)  # in the order of `summarise`
    intercept: FiniteFloat = 0.0

    def model_post_init(self, context: object) -> None:
        if len(self.weights) != len(self.features) * (1 + len(self.partners)):
            raise ValueError("needs one weight for each feature of each model")

    def apply(self, by_model: Sequence[Scores]) -> float:
        """The bundle's own scores come first, and then each partner's."""
        if self.remap:
            by_model = [self.remap.apply(scores) for scores in by_model]
        return float(np.dot(summarise(by_model, self.features), self.weights) + self.intercept)
