"""Which rows a pass computes, keeps and pools. It is worked out on the host, without loops."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lexshift.models.attention import RowGroups
from lexshift.text.batch import Batch

Indexes = NDArray[np.signedinteger[Any]]


class Size(NamedTuple):
    """How many rows a pass computes, with its filler: in most layers, and in the last."""

    tokens: int
    kept: int


@dataclass(frozen=True)
class Layout:
    """The rows of one pass over a batch. Sequences that share their tokens count as one."""

    ids: Indexes  # [tokens]
    positions: Indexes  # [tokens], counted from the start of each sequence
    lengths: Indexes  # [sequences]
    kept: Indexes  # the tokens that lie in some target, in rising order
    kept_counts: Indexes  # [sequences]
    pieces: Indexes  # the tokens of one target after another, as places in `kept`
    piece_counts: Indexes  # [the batch's sequences, targets]

    @classmethod
    def of(cls, batch: Batch) -> Self:
        lengths = batch.lengths[batch.lengths > 0]
        piece_counts = batch.targets[..., 1] - batch.targets[..., 0]
        starts = np.cumsum(batch.lengths) - batch.read_lengths
        pieces = _ranges((starts[:, None] + batch.targets[..., 0]).ravel(), piece_counts.ravel())
        is_kept = np.zeros(len(batch.input_ids), bool)
        is_kept[pieces] = True
        kept = np.flatnonzero(is_kept)
        return cls(
            ids=batch.input_ids,
            positions=_ranges(np.zeros_like(lengths), lengths),
            lengths=lengths,
            kept=kept,
            kept_counts=np.diff(np.searchsorted(kept, offsets_of(lengths))),
            pieces=np.searchsorted(kept, pieces),
            piece_counts=piece_counts,
        )

    def size(self, step: int) -> Size:
        """Gives the numbers of rows, each filled up to a multiple of `step`."""
        return Size(*(len(rows) + -len(rows) % step for rows in (self.ids, self.kept)))

    def table(self, size: Size) -> NDArray[np.int32]:
        """Puts what the layers read into one array, which reaches a GPU in a single copy.

        Filler repeats the last entry of its column. `Rows.of` takes the columns apart again.
        """
        sequences = np.arange(len(self.lengths))
        columns = [
            *(self.ids, self.positions, np.repeat(sequences, self.lengths)),
            *(self.kept, np.repeat(sequences, self.kept_counts)),
            *(offsets_of(self.lengths), offsets_of(self.kept_counts)),
        ]
        table, start = np.empty(sum(_column_lengths(size)), np.int32), 0
        for column, length in zip(columns, _column_lengths(size), strict=True):
            table[start : start + len(column)] = column
            table[start + len(column) : start + length] = column[-1]
            start += length
        return table


@dataclass(frozen=True)
class Rows:
    """A layout on the encoder's device, with its filler."""

    ids: Tensor
    positions: Tensor
    groups: RowGroups
    kept: Tensor
    kept_groups: RowGroups

    @classmethod
    def of(cls, table: Tensor, layout: Layout, size: Size) -> Self:
        """Makes views of `layout.table(size)`."""
        columns = torch.split(table, _column_lengths(size))
        ids, positions, owners, kept, kept_owners, offsets, kept_offsets = columns
        groups = RowGroups(layout.lengths.tolist(), offsets, owners)
        kept_groups = RowGroups(layout.kept_counts.tolist(), kept_offsets, kept_owners)
        return cls(ids, positions, groups, kept, kept_groups)


def _column_lengths(size: Size) -> list[int]:
    # Each sequence keeps a row, so there are at most as many sequences as kept rows.
    return [size.tokens] * 3 + [size.kept] * 2 + [size.kept + 1] * 2


def staged(indexes: Indexes, device: torch.device) -> Tensor:
    """Makes a tensor that can be copied to `device` without waiting for the work before it."""
    tensor = torch.from_numpy(indexes)
    return tensor.pin_memory() if device.type == "cuda" else tensor


def offsets_of(counts: Indexes) -> Indexes:
    """Gives where each of some runs starts when they lie end to end, and where the last ends."""
    return np.concatenate([[0], np.cumsum(counts)])


def _ranges(starts: Indexes, counts: Indexes) -> Indexes:
    """Gives `range(start, start + count)` for each start and count, end to end."""
    offsets = offsets_of(counts)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], counts)
