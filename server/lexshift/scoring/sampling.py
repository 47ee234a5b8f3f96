"""Chooses which of a period's usages to score. Each sampler gives positions, in rising order."""

from collections.abc import Hashable, Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

DEFAULT_SAMPLE_SIZE = 100  # as in DeepMistake, section 3.1
PAPER_TRIM = 0.25
# Four documents a period can be dealt out in too few ways for a p-value under 0.01.
MIN_DOCUMENTS = 5
_LARGEST_SHARE = 1 / 3

Numbers = NDArray[np.intp]
Sampling = Literal["documents", "paper"]


def numbered(names: Iterable[Hashable]) -> Numbers:
    """The same number for the same name, counting up from 0."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)


def sample_across_documents(documents: Numbers, size: int, seed: int) -> Numbers:
    """Documents take turns, so none gives a second usage before every one has given its first.

    Of five documents or more, none fills over a third of the sample, even if that leaves it short.
    """
    shuffled = np.random.default_rng(seed).permutation(len(documents))
    in_turn = documents[shuffled]
    counts = np.bincount(in_turn)
    turns = np.empty(len(documents), np.intp)
    firsts = np.repeat(np.cumsum(counts) - counts, counts)
    turns[np.argsort(in_turn, kind="stable")] = np.arange(len(documents)) - firsts
    taken = np.cumsum(np.bincount(turns))  # after each round
    if np.count_nonzero(counts) >= MIN_DOCUMENTS:
        size = min(size, taken[np.arange(1, len(taken) + 1) <= _LARGEST_SHARE * taken].max())
    early = np.flatnonzero(turns <= np.searchsorted(taken, size))
    return np.sort(shuffled[early[np.argsort(turns[early], kind="stable")[:size]]])


def sample_as_the_paper(
    lengths: Numbers,
    at_edge: NDArray[np.bool_],
    size: int,
    seed: int,
    trim: tuple[float, float] = (PAPER_TRIM, PAPER_TRIM),
) -> Numbers:
    """Uniformly, without the shortest and longest sentences, or words at a sentence's edge."""
    generator, count = np.random.default_rng(seed), len(lengths)
    shuffled = generator.permutation(count)  # so that ties fall at random
    by_length = shuffled[np.argsort(lengths[shuffled], kind="stable")]
    middle = by_length[int(trim[0] * count) : count - int(trim[1] * count)]
    return np.sort(generator.permutation(middle[~at_edge[middle]])[:size])
