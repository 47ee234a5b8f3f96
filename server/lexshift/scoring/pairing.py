"""How each kind of word-in-context model turns pairs of usages into sequences, and back."""

from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from lexshift.text.batch import Outputs
from lexshift.text.tokens import SpanTokenizer, TokenSequence, Window

# [pairs, 2] positions in a list of windows.
Pairs = NDArray[np.intp]
Scores = NDArray[np.float64]


def consecutive_pairs(count: int) -> Pairs:
    """Pair windows 0 and 1, 2 and 3, and so on."""
    return np.arange(2 * count, dtype=np.intp).reshape(count, 2)


class Pairing(Protocol):
    """All that sets one kind of word-in-context model apart, but for its head."""

    # Whether the model gives each usage a vector, which senses and permutation tests need.
    has_vectors: ClassVar[bool]
    # How many words one sequence marks.
    targets: ClassVar[int]

    def __init__(self, tokenizer: SpanTokenizer, both_orders: bool = False) -> None: ...

    def join(self, first: Window, second: Window) -> list[TokenSequence]:
        """What the encoder reads of one pair in the given order, as in training."""

    def choose(self, earlier: int, later: int, seed: int) -> Pairs:
        """The pairs to score, within and across two samples of these sizes laid end to end."""

    def sequences(self, windows: Sequence[Window], pairs: Pairs) -> list[TokenSequence]:
        """What the encoder has to read in order to score `pairs`."""

    def similarities(self, outputs: Outputs, pairs: Pairs) -> Scores:
        """Each pair's uncalibrated similarity, from the outputs for `sequences`."""


class BiEncoderPairing:
    """One vector for each usage, so every pair is affordable."""

    has_vectors: ClassVar[bool] = True
    targets: ClassVar[int] = 1

    def __init__(self, tokenizer: SpanTokenizer, both_orders: bool = False) -> None:
        self._tokenizer = tokenizer

    def join(self, first: Window, second: Window) -> list[TokenSequence]:
        return [self._tokenizer.sequence(first), self._tokenizer.sequence(second)]

    def choose(self, earlier: int, later: int, seed: int) -> Pairs:
        return np.column_stack(np.triu_indices(earlier + later, k=1))

    def sequences(self, windows: Sequence[Window], pairs: Pairs) -> list[TokenSequence]:
        return [self._tokenizer.sequence(windows[position]) for position in np.unique(pairs)]

    def similarities(self, outputs: Outputs, pairs: Pairs) -> Scores:
        rows = np.searchsorted(np.unique(pairs), pairs)
        if len(pairs) > len(outputs):
            cosines = (outputs @ outputs.T)[rows[:, 0], rows[:, 1]]
        else:
            cosines = np.einsum("ij,ij->i", outputs[rows[:, 0]], outputs[rows[:, 1]])
        return np.asarray(cosines, np.float64)


class CrossEncoderPairing:
    """One pass for each pair, so usages are paired one to one (DeepMistake, section 3.1)."""

    has_vectors: ClassVar[bool] = False
    targets: ClassVar[int] = 2

    def __init__(self, tokenizer: SpanTokenizer, both_orders: bool = False) -> None:
        self._tokenizer = tokenizer
        self._orders = (1, -1) if both_orders else (1,)

    def join(self, first: Window, second: Window) -> list[TokenSequence]:
        return [self._tokenizer.sequence(first, second)]

    def choose(self, earlier: int, later: int, seed: int) -> Pairs:
        generator = np.random.default_rng(seed)
        first, second = generator.permutation(earlier), earlier + generator.permutation(later)
        across = zip(first, second, strict=False)
        return np.array([*across, *pairwise(first), *pairwise(second)], np.intp)

    def sequences(self, windows: Sequence[Window], pairs: Pairs) -> list[TokenSequence]:
        # Sorted, so that swapping the two usages cannot change the score.
        return [
            self._tokenizer.sequence(*sorted([windows[a], windows[b]])[::order])
            for a, b in pairs
            for order in self._orders
        ]

    def similarities(self, outputs: Outputs, pairs: Pairs) -> Scores:
        return np.asarray(outputs.reshape(len(pairs), -1).mean(1), np.float64)


# By the `kind` in a manifest.
PAIRINGS: dict[str, type[Pairing]] = {
    "bi-encoder": BiEncoderPairing,
    "cross-encoder": CrossEncoderPairing,
}
