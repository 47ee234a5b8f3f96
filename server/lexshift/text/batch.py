"""Token sequences as flat integer arrays: the encoder's input, and Triton's."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lexshift.text.tokens import Ids, TokenSequence

Integers = NDArray[np.int32]
# One row for each sequence: a word vector, or a pair's raw similarity.
Outputs = NDArray[np.float32]


@dataclass(frozen=True)
class Batch:
    """Sequences end to end, without padding.

    A sequence of length 0 shares the tokens of the one before it, so one pass serves them both.
    """

    input_ids: Integers  # [tokens]
    lengths: Integers  # [sequences]
    targets: Integers  # [sequences, targets, 2], counted from the start of each sequence

    @classmethod
    def pack(cls, sequences: Sequence[TokenSequence]) -> Self:
        """Lay sequences end to end. Neighbours with equal tokens share them."""
        all_ids = [sequence.ids for sequence in sequences]
        own_ids = [() if ids == before else ids for before, ids in pairwise([(), *all_ids])]
        spans = chain.from_iterable([sequence.targets for sequence in sequences])
        return cls(
            np.fromiter(chain.from_iterable(own_ids), np.int32),
            np.fromiter(map(len, own_ids), np.int32),
            np.fromiter(chain.from_iterable(spans), np.int32).reshape(len(sequences), -1, 2),
        )

    @classmethod
    def join(cls, batches: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([batch.input_ids for batch in batches]),
            np.concatenate([batch.lengths for batch in batches]),
            np.concatenate([batch.targets for batch in batches]),
        )

    @property
    def read_lengths(self) -> Integers:
        """How many tokens each sequence reads, whether they are its own or shared."""
        has_tokens = self.lengths > 0
        return np.take(self.lengths[has_tokens], np.cumsum(has_tokens) - 1)

    def split(self, parts: int) -> list[Self]:
        """Cut it into at most so many batches with about equal tokens. Sharers stay together."""
        if parts == 1:
            return [self]
        ends = np.cumsum(self.lengths)
        part_of_sequence = (ends - self.read_lengths / 2) * parts // ends[-1]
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
            and self.lengths[0] > 0
            and ((self.lengths >= 0) & (self.lengths <= max_tokens)).all()
            and ((self.input_ids >= 0) & (self.input_ids < vocabulary_size)).all()
            and ((starts >= 0) & (starts < ends) & (ends <= self.read_lengths[:, None])).all()
        )


# Enough rows to keep a processor's matrix units busy, and few enough that another caller waits
# only a second or two for its turn.
BATCH_TOKENS = 1024


def in_sharing_order(sequences: Iterable[TokenSequence]) -> list[TokenSequence]:
    """Bring sequences with equal tokens together, so that their batch holds those only once."""
    by_ids: dict[Ids, list[TokenSequence]] = {}
    for sequence in sequences:
        by_ids.setdefault(sequence.ids, []).append(sequence)
    return list(chain.from_iterable(by_ids.values()))


def batches(sequences: Iterable[TokenSequence], max_tokens: int = BATCH_TOKENS) -> Iterator[Batch]:
    """Pack sequences, in order, into batches of at most `max_tokens`. Shared tokens count once."""
    held: list[TokenSequence] = []
    tokens = 0
    for sequence in sequences:
        if not held or sequence.ids != held[-1].ids:
            if held and tokens + len(sequence.ids) > max_tokens:
                yield Batch.pack(held)
                held, tokens = [], 0
            tokens += len(sequence.ids)
        held.append(sequence)
    if held:
        yield Batch.pack(held)
