"""Linear layers for serving, each with its weights laid out for one fast kernel."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lexshift.text.batch import BATCH_TOKENS

LinearLayer = Callable[[Tensor], Tensor]

_FLOAT_CHANNELS = 16
_ZERO_LEVEL = 128  # The fast kernels take unsigned inputs.
# Weights have seven bits. Without VNNI the kernel adds pairs of products in 16 bits, which weights
# of eight would overflow. Processors with VNNI keep to seven too, so that "int8" means one thing.
_WEIGHT_LEVELS = 63


def float_linear(weight: Tensor, bias: Tensor, gelu: bool = False) -> LinearLayer:
    """Makes a layer that multiplies in the floating-point format of `weight`, then applies GELU."""
    dtype = weight.dtype
    if weight.is_cpu and _onednn_has(dtype):
        # torch would choose MKL, which runs at less than half the speed on AMD's processors.
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, BATCH_TOKENS)
        activation, approximation = ("gelu", "none") if gelu else ("none", "")
        return lambda rows: torch.ops.mkldnn._linear_pointwise(
            rows.to(dtype), packed, bias, activation, [], approximation
        )
    if gelu and weight.is_cuda and dtype != torch.float32:
        # cuBLAS applies GELU as it writes, by a formula that is within 0.0005 of the exact one.
        return lambda rows: torch._addmm_activation(bias, rows.to(dtype), weight.T, use_gelu=True)
    if gelu:
        return lambda rows: functional.gelu(functional.linear(rows.to(dtype), weight, bias))
    return lambda rows: functional.linear(rows.to(dtype), weight, bias)


def _onednn_has(dtype: torch.dtype) -> bool:
    if dtype == torch.float16 or not torch.cpu.get_capabilities().get("avx2"):
        return False
    return bool(dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported())


class Int8Linear:
    """A layer that takes and gives fp32, and does nearly all of its multiplying in int8.

    Plain int8 ruins XLM-R, because a few of its channels are huge. So each input channel is
    centred, the widest stay in fp32, and each token has its own scale, which the other tokens of
    its batch cannot change.
    """

    def __init__(self, weight: Tensor, bias: Tensor, sample: Tensor, gelu: bool = False) -> None:
        """`sample` holds typical inputs. A poor one costs precision, but nothing is clipped."""
        self._gelu = gelu
        centre = sample.mean(0)
        spread = (sample - centre).square().mean(0).sqrt()
        self._wide = (sample - centre).abs().amax(0).topk(min(_FLOAT_CHANNELS, len(centre))).indices
        centre[self._wide] = 0
        self._wide_layer = float_linear(weight[:, self._wide], bias + weight @ centre)

        # This evens out the channels, so that inputs and weights share the rounding error.
        smooth = ((spread + spread.mean()) / weight.square().mean(0).sqrt().clamp_min(1e-6)).sqrt()
        smooth = smooth.clamp_min(1e-6)
        self._gain = (1 / smooth).index_fill(0, self._wide, 0)
        self._offset = -centre * self._gain
        narrow = (weight * smooth).index_fill(1, self._wide, 0)
        self._narrow_layer = ByteLinear(narrow)

    def __call__(self, rows: Tensor) -> Tensor:
        narrow = torch.addcmul(self._offset, rows, self._gain)
        reach = torch.maximum(narrow.amax(1, keepdim=True), -narrow.amin(1, keepdim=True))
        step = reach.clamp_min(1e-12) / (_ZERO_LEVEL - 1)
        narrow.mul_(1 / step).add_(_ZERO_LEVEL + 0.5)  # The cast rounds down.
        # numpy casts five times as fast as torch. A NaN reaches the output through `step`.
        with np.errstate(invalid="ignore"):
            levels = torch.from_numpy(narrow.detach().numpy().astype(np.uint8))
        wide = self._wide_layer(rows.index_select(1, self._wide))
        outputs = wide.addcmul_(self._narrow_layer(levels), step)
        return torch.ops.aten.gelu_(outputs) if self._gelu else outputs


class ByteLinear:
    """A layer without a bias, for inputs that have already been rounded to bytes."""

    def __init__(self, weight: Tensor) -> None:
        self._steps = weight.abs().amax(1).clamp_min(1e-12) / _WEIGHT_LEVELS
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)
        rounded = (weight / self._steps[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, [BATCH_TOKENS, weight.shape[1]])

    def __call__(self, levels: Tensor) -> Tensor:
        inputs, weights = (levels, 1.0, _ZERO_LEVEL), (self._packed, self._steps, self._zeros)
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            *inputs, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return outputs
