"""Two GPU kernels that spare a layer most of its passes over memory.

They are written in the Triton language, which comes with torch's CUDA builds. It has only its name
in common with the Triton server. Their grids depend on nothing but the number of rows, so one CUDA
graph serves any sentences.
"""

import math

import torch
import triton
import triton.language as tl
from torch import Tensor, nn

from lexshift.models.attention import RowGroups

_QUERY_BLOCK, _KEY_BLOCK, _ATTENTION_WARPS = 64, 32, 4
_NORM_WARPS = 2


def add_norm(rows: Tensor, update: Tensor, norm: nn.LayerNorm) -> Tensor:
    """Gives `norm(rows + update)`, which is computed in fp32, in the type of `update`."""
    output, width = torch.empty_like(update), update.shape[1]
    _add_norm[(len(rows),)](
        *(rows, update, norm.weight, norm.bias, output),
        *(norm.eps, width, triton.next_power_of_2(width)),
        num_warps=_NORM_WARPS,
    )
    return output


def attend(
    queries: Tensor, keys: Tensor, values: Tensor, heads: int, rows: RowGroups, tokens: RowGroups
) -> Tensor:
    """Does what `attention.attend` does.

    torch's kernels give each sentence tiles of its own, which a short one leaves nearly empty.
    Here a tile takes the next rows, whichever sentences they are in, and masks the others' keys.
    """
    output, head_width = queries.new_empty(queries.shape), queries.shape[1] // heads
    _attend[(heads, triton.cdiv(len(queries), _QUERY_BLOCK))](
        *(queries, keys, values, output, rows.owners, tokens.offsets, len(queries)),
        *(queries.stride(0), keys.stride(0), output.stride(0), head_width),
        *(math.log2(math.e) / math.sqrt(head_width), _QUERY_BLOCK, _KEY_BLOCK),
        num_warps=_ATTENTION_WARPS,
    )
    return output


@triton.jit
def _add_norm(
    rows: tl.tensor,
    update: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    output: tl.tensor,
    epsilon: tl.constexpr,
    width: tl.constexpr,
    block: tl.constexpr,
) -> None:
    column = tl.arange(0, block)
    inside, place = column < width, tl.program_id(0) * width + column
    total = tl.load(rows + place, inside, 0).to(tl.float32)
    total += tl.load(update + place, inside, 0).to(tl.float32)
    centred = tl.where(inside, total - tl.sum(total) / width, 0)
    normed = centred * tl.rsqrt(tl.sum(centred * centred) / width + epsilon)
    scaled = normed * tl.load(weight + column, inside) + tl.load(bias + column, inside)
    tl.store(output + place, scaled, inside)


# The arguments that change with each batch must not make Triton compile the kernel again.
@triton.jit(do_not_specialize=["owners", "key_offsets", "row_count"])
def _attend(
    queries: tl.tensor,
    keys: tl.tensor,
    values: tl.tensor,
    output: tl.tensor,
    owners: tl.tensor,
    key_offsets: tl.tensor,
    row_count: tl.tensor,
    query_stride: tl.constexpr,
    key_stride: tl.constexpr,
    output_stride: tl.constexpr,
    head_width: tl.constexpr,
    scale: tl.constexpr,
    query_block: tl.constexpr,
    key_block: tl.constexpr,
) -> None:
    column = (tl.program_id(0) * head_width + tl.arange(0, head_width))[None, :]
    row = tl.program_id(1) * query_block + tl.arange(0, query_block)
    real_row = tl.minimum(row, row_count - 1)
    owner = tl.load(owners + real_row)
    first, end = tl.load(key_offsets + owner), tl.load(key_offsets + owner + 1)
    query = tl.load(queries + real_row[:, None] * query_stride + column)

    # The softmax is built up block by block, against the highest score so far.
    highest = tl.full([query_block], -1e30, tl.float32)
    total = tl.zeros([query_block], tl.float32)
    attended = tl.zeros([query_block, head_width], tl.float32)
    last_end = tl.max(end)
    for start in range(tl.min(first), last_end, key_block):
        key = start + tl.arange(0, key_block)
        place = tl.minimum(key, last_end - 1)[:, None] * key_stride + column
        scores = tl.dot(query, tl.trans(tl.load(keys + place))) * scale
        is_own = (key[None, :] >= first[:, None]) & (key[None, :] < end[:, None])
        scores = tl.where(is_own, scores, float("-inf"))
        new_highest = tl.maximum(highest, tl.max(scores, 1))
        weights, decay = tl.exp2(scores - new_highest[:, None]), tl.exp2(highest - new_highest)
        total = total * decay + tl.sum(weights, 1)
        value = tl.load(values + place)
        attended = tl.dot(weights.to(value.dtype), value, attended * decay[:, None])
        highest = new_highest
    place = row[:, None] * output_stride + column
    tl.store(output + place, attended / total[:, None], (row < row_count)[:, None])
