"""Training losses. A model's output is on the 1 to 4 scale, less its midpoint."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from lexshift.scoring.calibration import SENSE_BOUNDARY
from lexshift.training.data.judged import JudgedPair
from lexshift.training.recipe import Stage

_POSITIVE = 3  # and above
_NEGATIVE = 2  # and below


def has_target(pair: JudgedPair, stage: Stage) -> bool:
    """The contest's binarisation leaves out the pairs between 2 and 3 (section 3.2.2)."""
    is_between = _NEGATIVE < pair.label < _POSITIVE
    return not (is_between and stage.loss == "ce" and stage.negatives == "up-to-2")


def stage_loss(outputs: Tensor, pairs: Sequence[JudgedPair], stage: Stage) -> Tensor:
    """The loss that the stage names, for the model's output on each pair."""
    labels = outputs.new_tensor([pair.label for pair in pairs])
    # A binary judgment stands for a range: 1 to 2, or 3 to 4.
    slack = outputs.new_tensor([0.5 * pair.binary for pair in pairs])
    scores = outputs + SENSE_BOUNDARY
    match stage.loss:
        case "ce":
            positive = (labels >= _POSITIVE).float()
            return functional.binary_cross_entropy_with_logits(outputs, positive)
        case "mse":
            return functional.mse_loss(scores, labels)
        case "mse+":
            return ((scores - labels).abs() - slack).clamp(min=0).square().mean()
        case "ranking":
            return _ranking_loss(outputs, labels, slack, stage.ranking_sharpness)


def _ranking_loss(outputs: Tensor, labels: Tensor, slack: Tensor, sharpness: float) -> Tensor:
    """Penalise every two pairs that are ranked against their labels, by how far the labels differ.

    Only the order is learnt, so binary and graded judgments can share a batch.
    """
    gaps = labels[:, None] - labels[None, :]
    weights = torch.where(gaps > slack[:, None] + slack[None, :], gaps, 0)
    penalties = functional.softplus(sharpness * (outputs[None, :] - outputs[:, None]))
    return (weights * penalties).sum() / weights.sum().clamp(min=1e-6)
