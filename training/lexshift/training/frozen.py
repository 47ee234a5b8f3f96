"""Frozen matrices on a processor, multiplied by the kernels that serving uses.

Beneath adapters a matrix never changes, so it can be laid out once for the forward pass, and once
more, transposed, for the backward pass. In int8 a step takes about half as long.
"""

from typing import Any

import torch
from torch import Tensor, nn

from lexshift.models.int8 import Int8Linear, to_int8
from lexshift.models.linear_layers import LinearLayer, float_linear


class FrozenLinear(nn.Module):
    """Stands in for a linear layer whose weights are not trained, and passes gradients on."""

    def __init__(self, linear: nn.Linear, sample: Tensor | None) -> None:
        """With a `sample` of typical inputs the products are in int8, and otherwise in fp32."""
        super().__init__()
        weight, bias = linear.weight.detach(), linear.bias.detach()
        transposed, no_bias = weight.T.contiguous(), torch.zeros(linear.in_features)
        self._forward: LinearLayer
        self._backward: LinearLayer
        if sample is None:
            self._forward = float_linear(weight, bias)
            self._backward = float_linear(transposed, no_bias)
        else:
            self._forward = Int8Linear(to_int8(weight, bias, sample))
            # Gradients have no typical inputs, so every channel is taken as centred and alike.
            even = torch.tensor([[1.0], [-1.0]]).expand(2, linear.out_features)
            self._backward = Int8Linear(to_int8(transposed, no_bias, even))

    def forward(self, rows: Tensor) -> Tensor:
        """The product with the frozen matrix, plus its bias."""
        output: Tensor = _Multiply.apply(rows, self._forward, self._backward)  # type: ignore[no-untyped-call]
        return output


class _Multiply(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, forward: LinearLayer, backward: LinearLayer) -> Tensor:
        context.multiply_back = backward
        return forward(rows)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.multiply_back(gradient.contiguous()), None, None
