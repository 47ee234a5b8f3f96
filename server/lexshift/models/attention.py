"""Attention over sequences laid end to end: each row sees only the tokens of its own sequence."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

_HEAD_WIDTH_STEP = 8  # The batched kernels need a head's width to be a multiple of this.
_AMPERE = (8, 0)


@dataclass(frozen=True)
class RowGroups:
    """Tells which of a tensor's rows belong to each sequence. Further rows are filler."""

    counts: list[int]
    offsets: Tensor  # where each sequence starts and the last ends; then filler
    owners: Tensor  # the sequence of each row; for filler, the last


def attend(
    queries: Tensor, keys: Tensor, values: Tensor, heads: int, rows: RowGroups, tokens: RowGroups
) -> Tensor:
    """Attends within each sequence. `rows` groups the queries, and `tokens` keys and values."""
    by_head = [each.view(len(each), heads, -1) for each in (queries, keys, values)]
    way = _one_by_one
    if _has_flash_kernel(by_head[0]):
        way = _by_flash_kernel
    elif _has_efficient_kernel(by_head[0]):
        way = _by_efficient_kernel
    return way(by_head[0], by_head[1], by_head[2], rows, tokens).flatten(1)


def is_half_on_ampere(device: torch.device, dtype: torch.dtype) -> bool:
    """Whether this is a 16-bit format on a GPU from Ampere on, which the fastest kernels need."""
    return (
        device.type == "cuda"
        and dtype in (torch.bfloat16, torch.float16)
        and torch.cuda.get_device_capability(device) >= _AMPERE
    )


def _has_flash_kernel(queries: Tensor) -> bool:
    return (
        is_half_on_ampere(queries.device, queries.dtype)
        and queries.shape[2] % _HEAD_WIDTH_STEP == 0
        and torch.backends.cuda.is_flash_attention_available()
    )


def _has_efficient_kernel(queries: Tensor) -> bool:
    return (
        queries.is_cuda
        and queries.dtype != torch.bfloat16
        and queries.shape[2] % _HEAD_WIDTH_STEP == 0
        and not torch.is_grad_enabled()
    )


def _by_flash_kernel(
    queries: Tensor, keys: Tensor, values: Tensor, rows: RowGroups, tokens: RowGroups
) -> Tensor:
    # Its import takes over a second, which a processor need not pay.
    from torch.nn.attention.varlen import varlen_attn

    attended = varlen_attn(queries, keys, values, *_bounds(rows, tokens))
    assert isinstance(attended, Tensor)
    return attended


def _by_efficient_kernel(
    queries: Tensor, keys: Tensor, values: Tensor, rows: RowGroups, tokens: RowGroups
) -> Tensor:
    """This one runs on Turing, and in fp32. torch has no public call that gives it offsets."""
    attended: Tensor = torch.ops.aten._efficient_attention_forward(
        *(queries[None], keys[None], values[None], None, *_bounds(rows, tokens)),
        dropout_p=0.0,
        custom_mask_type=0,
    )[0]
    return attended[0]


def _bounds(rows: RowGroups, tokens: RowGroups) -> tuple[Tensor, Tensor, int, int]:
    """Gives the offsets of queries and keys without their filler, and the longest run of each."""
    end = len(rows.counts) + 1
    return rows.offsets[:end], tokens.offsets[:end], max(rows.counts), max(tokens.counts)


def _one_by_one(
    queries: Tensor, keys: Tensor, values: Tensor, rows: RowGroups, tokens: RowGroups
) -> Tensor:
    *own, filler = _by_sequence(queries, rows.counts)
    seen = [_by_sequence(each, tokens.counts) for each in (keys, values)]
    # On a processor this is faster than padding the sequences for one call.
    # It runs in fp32: at these lengths bf16 is no faster, and three times slower in training.
    with torch.autocast(queries.device.type, enabled=False):
        attended = [*map(functional.scaled_dot_product_attention, own, *seen)]
    return torch.cat([part.transpose(1, 2) for part in (*attended, filler)], dim=1)[0]


def _by_sequence(rows: Tensor, counts: list[int]) -> tuple[Tensor, ...]:
    """Gives [1, heads, rows, head width] for each sequence, and last for the filler."""
    by_head = rows.float()[None].transpose(1, 2)
    return torch.split(by_head, [*counts, len(rows) - sum(counts)], dim=2)
