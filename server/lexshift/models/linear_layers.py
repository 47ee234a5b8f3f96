"""Linear layers for serving, each with its weights laid out for one fast kernel."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from lexshift.text.batch import BATCH_TOKENS

LinearLayer = Callable[[Tensor], Tensor]

_FLOAT_CHANNELS = 16
_ROW_END_BYTES = 8  # torch ends a rounded row with its step and its lowest value, in fp32.
# It rounds as if a row's range were wider by 1e-8, which is not small beside a gradient.
_EXTRA_STEP = 1e-8 / 255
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
    centred, the widest stay in fp32, and each token has its own range, which the other tokens of
    its batch cannot change.
    """

    def __init__(self, weight: Tensor, bias: Tensor, sample: Tensor, gelu: bool = False) -> None:
        """`sample` holds typical inputs. A poor one costs precision, but nothing is clipped."""
        self._gelu = gelu
        centre = sample.mean(0)
        spread = (sample - centre).square().mean(0).sqrt()
        self._wide = (sample - centre).abs().amax(0).topk(min(_FLOAT_CHANNELS, len(centre))).indices
        centre[self._wide] = 0
        self._bias = bias + weight @ centre

        # This evens out the channels, so that inputs and weights share the rounding error.
        smooth = ((spread + spread.mean()) / weight.square().mean(0).sqrt().clamp_min(1e-6)).sqrt()
        smooth = smooth.clamp_min(1e-6)
        self._gain = (1 / smooth).index_fill(0, self._wide, 0)
        self._offset = -centre * self._gain
        self._narrow_layer = ByteLinear((weight * smooth).index_fill(1, self._wide, 0))
        # Levels count up from a token's lowest value, which is added back as one more wide channel.
        self._wide_weight = torch.cat([weight[:, self._wide].T, self._narrow_layer.sums[None]])

    @torch.no_grad()
    def __call__(self, rows: Tensor) -> Tensor:
        levels, step, lowest = _round_rows(torch.addcmul(self._offset, rows, self._gain))
        wide = torch.cat([rows.index_select(1, self._wide), lowest], dim=1)
        outputs = self._narrow_layer(levels)
        torch.addcmul(self._bias, outputs, step, out=outputs).addmm_(wide, self._wide_weight)
        return torch.ops.aten.gelu_(outputs) if self._gelu else outputs


def _round_rows(rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Gives bytes, and each row's step and lowest value: a row is about `lowest + step * bytes`."""
    # Meant for embedding tables, it does in one pass what would take five of torch's other kernels.
    rounded = torch.ops.quantized.embedding_bag_byte_prepack(rows)
    ends = rounded[:, -_ROW_END_BYTES:].clone(memory_format=torch.contiguous_format)
    step, lowest = ends.view(torch.float32).chunk(2, dim=1)
    lowest = lowest + 0 * rows.sum(1, keepdim=True)  # or the rounding could hide a NaN
    return rounded[:, :-_ROW_END_BYTES].contiguous(), step + _EXTRA_STEP, lowest


class ByteLinear:
    """A layer without a bias, for inputs that have already been rounded to bytes."""

    def __init__(self, weight: Tensor) -> None:
        self._steps = weight.abs().amax(1).clamp_min(1e-12) / _WEIGHT_LEVELS
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)
        rounded = (weight / self._steps[:, None]).round_()
        self.sums = rounded.sum(1) * self._steps  # what the layer gives for a row of ones
        self._packed = torch.ops.onednn.qlinear_prepack(
            rounded.to(torch.int8), [BATCH_TOKENS, weight.shape[1]]
        )

    def __call__(self, levels: Tensor) -> Tensor:
        inputs, weights = (levels, 1.0, 0), (self._packed, self._steps, self._zeros)
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            *inputs, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return outputs
