"""Which rows a pass computes, keeps and pools. It is worked out on the host, without loops."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lexshift.text.batch import Batch

Indexes = NDArray[np.signedinteger[Any]]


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


def offsets_of(counts: Indexes) -> Indexes:
    """Gives where each of some runs starts when they lie end to end, and where the last ends."""
    return np.concatenate([[0], np.cumsum(counts)])


def _ranges(starts: Indexes, counts: Indexes) -> Indexes:
    """Gives `range(start, start + count)` for each start and count, end to end."""
    offsets = offsets_of(counts)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], counts)
