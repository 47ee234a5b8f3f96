"""From pooled word vectors, [sequences, targets, layers, width], to one output row a sequence."""

from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from lexshift.models.manifest import CrossHead
from lexshift.scoring.blend import MEASURES


class VectorHead(nn.Module):
    """A bi-encoder's head. It gives unit vectors, whose dot product is the similarity."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # A few of XLM-R's dimensions are so large that they would decide every cosine.
        self.standardise = nn.BatchNorm1d(width, affine=False)

    def forward(self, vectors: Tensor) -> Tensor:
        return functional.normalize(self.standardise(vectors.flatten(1)))


class PairHead(nn.Module):
    """A cross-encoder's head. It combines two vectors and classifies them (DeepMistake, 3.2.1)."""

    def __init__(self, width: int, settings: CrossHead) -> None:
        super().__init__()
        self.settings = settings
        features = {"dist_l1": 1, "dist_l1ndotn": 2}.get(settings.combination, 2 * width)
        self.standardise = nn.BatchNorm1d(features) if settings.batch_norm else nn.Identity()
        self.hidden = nn.Linear(features, settings.hidden_size) if settings.hidden_size else None
        self.linear = nn.Linear(settings.hidden_size or features, 1)
        if settings.combination.startswith("dist") and self.hidden is None:
            # Start from "closer is more alike", which a short run cannot be trusted to find.
            with torch.no_grad():
                self.linear.weight.copy_(torch.tensor([[-0.5, 0.5][:features]]))
                self.linear.bias.zero_()

    def forward(self, vectors: Tensor) -> Tensor:
        features = self.standardise(self.combine(*vectors.flatten(2).unbind(1)))
        output: Tensor = self.linear(self.hidden(features).tanh() if self.hidden else features)
        return output.sigmoid() if self.settings.probability else output

    def combine(self, x: Tensor, y: Tensor) -> Tensor:
        """Make the classifier's features from the two words' vectors."""
        unit_x, unit_y = functional.normalize(x), functional.normalize(y)
        match self.settings.combination:
            case "concat":
                return torch.cat([x, y], dim=1)
            case "comb_dmn":
                return torch.cat([x - y, unit_x * unit_y], dim=1)
            case "dist_l1":
                return (x - y).abs().sum(1, keepdim=True)
            case "dist_l1ndotn":
                return torch.stack([(unit_x - unit_y).abs().sum(1), (unit_x * unit_y).sum(1)], 1)


class MeasureHead(nn.Module):
    """A context encoder's head. For each layer it gives every one of `MEASURES` as a z-score."""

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
