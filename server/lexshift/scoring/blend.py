"""Will_Go's blend (section 3.2): a weighted sum of measures of how close two words are.

Every measure arrives as a z-score among word pairs of ordinary text, signed so that higher means
closer. That puts cosines and distances, layers and models on one scale.
"""

import math
from collections.abc import Mapping
from typing import Annotated, Literal, Self, get_args

import numpy as np
from pydantic import AfterValidator, BaseModel, PositiveFloat, PositiveInt, model_validator

from lexshift.scoring.pairing import Scores

Measure = Literal["cosine", "euclidean", "standardised-cosine", "standardised-euclidean"]
MEASURES: tuple[Measure, ...] = get_args(Measure)

DEFAULT_BLEND = "default"


class BlendTerm(BaseModel, frozen=True, extra="forbid"):
    """The mean of `measures` over `layers`, or else a word-in-context model's similarity."""

    weight: PositiveFloat
    model: str | None = None  # a partner's name; by default the bundle's own encoder
    layers: tuple[PositiveInt, ...] = ()
    measures: tuple[Measure, ...] = ()

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.layers) != bool(self.measures) or not (self.layers or self.model):
            raise ValueError("give layers and measures, or only a word-in-context model")
        return self

    def value(self, z_scores: Scores) -> Scores:
        """From [passages, layers, measures], or [passages] for a word-in-context model."""
        if not self.layers:
            return z_scores
        columns = [MEASURES.index(measure) for measure in self.measures]
        chosen = z_scores[:, [layer - 1 for layer in self.layers]][:, :, columns]
        return np.asarray(chosen.mean(axis=(1, 2)))


def _weights_sum_to_one(terms: tuple[BlendTerm, ...]) -> tuple[BlendTerm, ...]:
    if not math.isclose(sum(term.weight for term in terms), 1, abs_tol=1e-6):
        raise ValueError("the weights must sum to 1")
    return terms


Blend = Annotated[tuple[BlendTerm, ...], AfterValidator(_weights_sum_to_one)]


def _has_default(blends: dict[str, Blend]) -> dict[str, Blend]:
    if DEFAULT_BLEND not in blends:
        raise ValueError(f"one blend must be called {DEFAULT_BLEND!r}")
    return blends


# By name. For texts in Finnish, say, `name.fi` takes the place of `name`.
Blends = Annotated[dict[str, Blend], AfterValidator(_has_default)]


def apply_blend(blend: Blend, z_scores: Mapping[str | None, Scores]) -> Scores:
    """Each passage's similarity, from the z-scores of every model that the terms name."""
    return np.asarray(sum(term.weight * term.value(z_scores[term.model]) for term in blend))
