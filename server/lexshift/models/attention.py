"""Attention over sequences laid end to end: each row sees only the tokens of its own sequence."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional

_FLASH_WIDTH_STEP = 8  # The flash kernel needs a head's width to be a multiple of this.


@dataclass(frozen=True)
class RowGroups:
    """Tells how many of a tensor's rows belong to each sequence. Further rows are filler."""

    counts: list[int]
    offsets: Tensor

    @classmethod
    def of(cls, counts: list[int], device: torch.device) -> Self:
        """Makes the groups, with the offset of each on the device."""
        offsets = torch.tensor([0, *accumulate(counts)], dtype=torch.int32)
        return cls(counts, offsets.to(device, non_blocking=True))


def attend(
    queries: Tensor, keys: Tensor, values: Tensor, heads: int, rows: RowGroups, tokens: RowGroups
) -> Tensor:
    """Attends within each sequence. `rows` groups the queries, and `tokens` keys and values."""
    by_head = [each.view(len(each), heads, -1) for each in (queries, keys, values)]
    way = _all_at_once if _has_flash_kernel(by_head[0]) else _one_by_one
    return way(by_head[0], by_head[1], by_head[2], rows, tokens).flatten(1)


def _has_flash_kernel(queries: Tensor) -> bool:
    return (
        queries.is_cuda
        and queries.dtype == torch.bfloat16
        and queries.shape[2] % _FLASH_WIDTH_STEP == 0
        and torch.backends.cuda.is_flash_attention_available()
        and torch.cuda.get_device_capability(queries.device) >= (8, 0)
    )


def _all_at_once(
    queries: Tensor, keys: Tensor, values: Tensor, rows: RowGroups, tokens: RowGroups
) -> Tensor:
    # Its import takes over a second, which a processor need not pay.
    from torch.nn.attention.varlen import varlen_attn

    longest = max(rows.counts), max(tokens.counts)
    attended = varlen_attn(queries, keys, values, rows.offsets, tokens.offsets, *longest)
    assert isinstance(attended, Tensor)
    return attended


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


def _by_sequence(rows: Tensor, counts: list[int]) -> list[Tensor]:
    """Gives [1, heads, rows, head width] for each sequence, and last for the filler."""
    parts = torch.split(rows.float()[None], [*counts, len(rows) - sum(counts)], dim=1)
    return [part.transpose(1, 2) for part in parts]
