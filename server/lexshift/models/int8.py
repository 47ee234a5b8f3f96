"""Linear layers that take and give fp32, and do nearly all of their multiplying in int8.

Plain int8 ruins XLM-R, because a few of its channels are huge. So each input channel is centred,
the widest stay in fp32, and each token has its own range, which the other tokens of its batch
cannot change.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from lexshift.models.linear_layers import byte_linear

_FLOAT_CHANNELS = 16
# Weights have seven bits. Without VNNI the kernel adds pairs of products in 16 bits, which weights
# of eight would overflow. Processors with VNNI keep to seven too, so that "int8" means one thing.
_WEIGHT_LEVELS = 63
_ROW_END_BYTES = 8  # torch ends a rounded row with its step and its lowest value, in fp32.
# It rounds as if a row's range were wider by 1e-8, which is not small beside a gradient.
_EXTRA_STEP = 1e-8 / 255


class Int8Weights(NamedTuple):
    """A converted linear layer. `weight_cache` stores it, so a change needs a new version there."""

    gain: Tensor  # [inputs]; with `offset` it centres and evens out the narrow channels
    offset: Tensor
    levels: Tensor  # [outputs, inputs], in int8
    steps: Tensor  # [outputs], the worth of one level
    wide: Tensor  # the channels that stay in fp32
    wide_weight: Tensor  # [wide channels + 2, outputs]; the last are for `lowest` and the bias


def to_int8(weight: Tensor, bias: Tensor, sample: Tensor) -> Int8Weights:
    """`sample` holds typical inputs. A poor one costs precision, but nothing is clipped."""
    centre = sample.mean(0)
    spread = (sample - centre).square().mean(0).sqrt()
    wide = (sample - centre).abs().amax(0).topk(min(_FLOAT_CHANNELS, len(centre))).indices
    centre[wide] = 0

    # This evens out the channels, so that inputs and weights share the rounding error.
    smooth = ((spread + spread.mean()) / weight.square().mean(0).sqrt().clamp_min(1e-6)).sqrt()
    smooth = smooth.clamp_min(1e-6)
    gain, narrow = (1 / smooth).index_fill(0, wide, 0), weight * smooth.index_fill(0, wide, 0)
    steps = narrow.abs().amax(1).clamp_min(1e-12) / _WEIGHT_LEVELS
    levels = narrow.div_(steps[:, None]).round_()
    # A token's bytes count up from its lowest value, which is added back like a wide channel.
    wide_weight = torch.vstack([weight[:, wide].T, levels.sum(1) * steps, bias + weight @ centre])
    return Int8Weights(gain, -centre * gain, levels.to(torch.int8), steps, wide, wide_weight)


class Int8Linear:
    """A converted layer, with its weights laid out for oneDNN. It may end with GELU."""

    def __init__(self, weights: Int8Weights, gelu: bool = False) -> None:
        # Copies, so that the layer keeps no file mapped.
        self._gain, self._offset = weights.gain.clone(), weights.offset.clone()
        self._wide, self._wide_weight = weights.wide.clone(), weights.wide_weight.clone()
        self._narrow_layer = byte_linear(weights.levels, weights.steps.clone())
        self._gelu = gelu

    @torch.no_grad()
    def __call__(self, rows: Tensor) -> Tensor:
        levels, step, lowest = _round_rows(torch.addcmul(self._offset, rows, self._gain))
        wide = torch.cat([rows.index_select(1, self._wide), lowest, torch.ones_like(lowest)], dim=1)
        outputs = self._narrow_layer(levels).mul_(step).addmm_(wide, self._wide_weight)
        return torch.ops.aten.gelu_(outputs) if self._gelu else outputs


def _round_rows(rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Gives bytes, and each row's step and lowest value: a row is about `lowest + step * bytes`."""
    # Meant for embedding tables, it does in one pass what would take five of torch's other kernels.
    rounded = torch.ops.quantized.embedding_bag_byte_prepack(rows)
    ends = rounded[:, -_ROW_END_BYTES:].clone(memory_format=torch.contiguous_format)
    step, lowest = ends.view(torch.float32).chunk(2, dim=1)
    lowest = lowest + 0 * rows.sum(1, keepdim=True)  # or the rounding could hide a NaN
    return rounded[:, :-_ROW_END_BYTES].contiguous(), step + _EXTRA_STEP, lowest
