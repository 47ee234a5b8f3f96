"""The verdicts, and the thresholds that a bundle stores for them."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal, Self

import numpy as np
import scipy  # which loads its parts on first use, so that a concordance need not wait for them
from pydantic import BaseModel, ConfigDict, Field, model_validator

SIGNIFICANCE = 0.05
# For a word to have changed, some sense's share must have moved by at least this much.
MIN_SHARE_MOVED = 0.1
# Topics move the shares of senses that both periods have. So where no sense is gained or lost, a
# change must be so many times the threshold.
WITHOUT_NEW_SENSE = 1.5


class Verdict(StrEnum):
    """What the evidence says, from the strongest finding to the weakest."""

    CHANGED = "changed"
    DRIFT = "ordinary drift"
    NO_EVIDENCE = "no evidence of change"
    FEW_DOCUMENTS = "too few documents"
    TOO_FEW = "too few usages"


class Thresholds(BaseModel):
    """Where one sense ends and change begins. The defaults suit any well-calibrated model."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format_version: Literal[1] = 1
    # Clusters whose mean score is well above this are one sense.
    merge_above: float = Field(default=2.5, gt=1, lt=4)
    # Clusters whose mean score is below this are different senses, even if one is small.
    distinct_below: float = Field(default=2.0, gt=1, lt=4)
    # A significant `change` below this is ordinary drift.
    min_change: float = Field(default=0.054, ge=0, lt=1)

    @model_validator(mode="after")
    def _are_in_order(self) -> Self:
        if self.distinct_below > self.merge_above:
            raise ValueError("distinct_below is above merge_above")
        return self


def q_values(p_values: Sequence[float]) -> list[float]:
    """Give the false discovery rate at each p-value (Benjamini and Hochberg 1995)."""
    return (
        [float(q) for q in scipy.stats.false_discovery_control(np.array(p_values))]
        if p_values
        else []
    )
