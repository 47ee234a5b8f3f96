"""Training losses."""

from torch import Tensor
from torch.nn import functional


def ranking_loss(similarities: Tensor, labels: Tensor, sharpness: float) -> Tensor:
    """Penalise every two pairs that are ranked against their labels, by how far the labels differ.

    Only the order of the labels is learnt, so binary and graded judgments can share a batch.
    """
    label_gaps = (labels[:, None] - labels[None, :]).clamp(min=0)
    wrong_way = similarities[None, :] - similarities[:, None]
    penalties = functional.softplus(sharpness * wrong_way)
    return (label_gaps * penalties).sum() / label_gaps.sum().clamp(min=1e-6)
