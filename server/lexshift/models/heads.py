"""From pooled word vectors, [sequences, targets, layers, width], to one output row a sequence."""

from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from lexshift.scoring.blend import MEASURES


class VectorHead(nn.Module):
    """A bi-encoder's: unit vectors, whose dot product is the similarity."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # A few of XLM-R's dimensions are so large that they would decide every cosine.
        self.standardise = nn.BatchNorm1d(width, affine=False)

    def forward(self, vectors: Tensor) -> Tensor:
        return functional.normalize(self.standardise(vectors.flatten(1)))


class DistanceHead(nn.Module):
    """A cross-encoder's: DeepMistake's `dist_l1ndotn` with a linear layer (section 3.2.1)."""

    def __init__(self) -> None:
        super().__init__()
        self.standardise = nn.BatchNorm1d(2)
        self.linear = nn.Linear(2, 1)
        # Start from "closer is more alike", which a short training run cannot be trusted to find.
        with torch.no_grad():
            self.linear.weight.copy_(torch.tensor([[-0.1, 0.1]]))
            self.linear.bias.zero_()

    def forward(self, vectors: Tensor) -> Tensor:
        first, second = functional.normalize(vectors.flatten(2), dim=2).unbind(1)
        features = torch.stack([(first - second).abs().sum(1), (first * second).sum(1)], dim=1)
        output: Tensor = self.linear(self.standardise(features))
        return output


class MeasureHead(nn.Module):
    """A context encoder's: for each layer in turn, every one of `MEASURES` as a z-score."""

    mean: Tensor  # of each dimension
    deviation: Tensor
    centre: Tensor  # of each measure
    spread: Tensor

    def __init__(self, layers: int, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(layers, width))
        self.register_buffer("deviation", torch.ones(layers, width))
        self.register_buffer("centre", torch.zeros(layers, len(MEASURES)))
        self.register_buffer("spread", torch.ones(layers, len(MEASURES)))

    @classmethod
    def fit(cls, vectors: Tensor) -> Self:
        """Take the constants from word pairs of ordinary text."""
        head = cls(*vectors.shape[2:])
        head.deviation, head.mean = torch.std_mean(vectors, dim=(0, 1))
        head.spread, head.centre = torch.std_mean(head._measures(vectors), dim=0)
        return head

    def forward(self, vectors: Tensor) -> Tensor:
        return ((self._measures(vectors) - self.centre) / self.spread).flatten(1)

    def _measures(self, vectors: Tensor) -> Tensor:
        measures = []
        for space in (vectors, (vectors - self.mean) / self.deviation):
            first, second = space.unbind(1)
            # The distance is negated, so that every measure rises as the words draw closer.
            measures.append(functional.cosine_similarity(first, second, dim=-1))
            measures.append(-torch.linalg.vector_norm(first - second, dim=-1))
        return torch.stack(measures, dim=-1)
