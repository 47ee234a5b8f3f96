"""From pooled word vectors, [sequences, targets, layers, width], to one output row a sequence."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class VectorHead(nn.Module):
    """A bi-encoder's: unit vectors, whose dot product is the similarity."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # A few of XLM-R's dimensions are so large that they would decide every cosine.
        self.standardise = nn.BatchNorm1d(width, affine=False)

    def forward(self, vectors: Tensor) -> Tensor:
        return functional.normalize(self.standardise(vectors.flatten(1)))

    def similarities(self, outputs: Tensor) -> Tensor:
        """One for each two consecutive rows."""
        return (outputs[0::2] * outputs[1::2]).sum(1)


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

    def similarities(self, outputs: Tensor) -> Tensor:
        return outputs[:, 0]
