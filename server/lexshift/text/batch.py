"""Token sequences as flat integer arrays: the encoder's input, and Triton's."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lexshift.text.tokens import TokenSequence

Integers = NDArray[np.int32]
# One row for each sequence: a word vector, or a pair's raw similarity.
Outputs = NDArray[np.float32]


@dataclass(frozen=True)
class Batch:
    """Sequences end to end, without padding."""

    input_ids: Integers  # [tokens]
    lengths: Integers  # [sequences]
    targets: Integers  # [sequences, targets, 2], counted from the start of each sequence

    @classmethod
    def pack(cls, sequences: Sequence[TokenSequence]) -> Self:
        return cls(
            np.array([token for sequence in sequences for token in sequence.ids], np.int32),
            np.array([len(sequence.ids) for sequence in sequences], np.int32),
            np.array([sequence.targets for sequence in sequences], np.int32),
        )

    @classmethod
    def join(cls, batches: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([batch.input_ids for batch in batches]),
            np.concatenate([batch.lengths for batch in batches]),
            np.concatenate([batch.targets for batch in batches]),
        )

    def split(self, parts: int) -> list[Self]:
        """Cut it, between sequences, into at most so many batches with about equal tokens."""
        ends = np.cumsum(self.lengths)
        part_of_sequence = (ends - self.lengths / 2) * parts // ends[-1]
        cuts = np.flatnonzero(np.diff(part_of_sequence)) + 1
        arrays = (
            np.split(self.input_ids, ends[cuts - 1]),
            np.split(self.lengths, cuts),
            np.split(self.targets, cuts),
        )
        return [type(self)(*part) for part in zip(*arrays, strict=True)]

    def fits(self, vocabulary_size: int, max_tokens: int) -> bool:
        """Whether the arrays agree with each other, and with a model of this size."""
        starts, ends = self.targets[..., 0], self.targets[..., 1]
        return bool(
            0 < self.lengths.sum() == len(self.input_ids)
            and self.lengths.max() <= max_tokens
            and ((self.input_ids >= 0) & (self.input_ids < vocabulary_size)).all()
            and ((starts >= 0) & (starts < ends) & (ends <= self.lengths[:, None])).all()
        )


# Enough rows to keep a processor's matrix units busy, and few enough that another caller waits
# only a second or two for its turn.
BATCH_TOKENS = 1024


def batches(sequences: Iterable[TokenSequence], max_tokens: int = BATCH_TOKENS) -> Iterator[Batch]:
    """Pack sequences, in order, into batches of at most `max_tokens` tokens."""
    held: list[TokenSequence] = []
    tokens = 0
    for sequence in sequences:
        if held and tokens + len(sequence.ids) > max_tokens:
            yield Batch.pack(held)
            held, tokens = [], 0
        held.append(sequence)
        tokens += len(sequence.ids)
    if held:
        yield Batch.pack(held)
