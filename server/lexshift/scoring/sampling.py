"""Chooses which of a period's usages to score. Each sampler gives positions, in rising order."""

from collections.abc import Hashable, Iterable
from typing import Any, Literal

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


def seeded_priorities(fingerprints: NDArray[np.int64], seed: int) -> NDArray[np.uint64]:
    """A random priority for each usage, which depends only on its sentence and on the seed.

    Words that take their usages in this order fall on the same sentences. A word's further usages
    in one sentence get priorities of their own, so that every usage has the same chance.
    """
    repeats = turns(fingerprints, np.arange(len(fingerprints))).astype(np.uint64)
    salt = np.random.default_rng(seed).integers(2**64, dtype=np.uint64)
    return scrambled(scrambled(fingerprints.astype(np.uint64) ^ salt) + repeats)


def scrambled(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A hash of each number: the last step of the SplitMix64 generator."""
    numbers = (numbers ^ (numbers >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ (numbers >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return numbers ^ (numbers >> np.uint64(31))


def sample_in_turns(
    groups: Numbers, documents: Numbers, priorities: NDArray[Any], size: int | None
) -> Numbers:
    """Groups take turns, and within a group its documents. Low priorities go first.

    A larger sample holds every smaller one, and a `size` of None takes all. Otherwise, of five
    groups or more none fills over a third of what can be sampled, even if that leaves the sample
    short. Where there are fewer groups, the same holds for documents.
    """
    if size is None or not len(groups):
        return np.arange(len(groups))
    document_turns = turns(documents, np.argsort(priorities, kind="stable"))
    group_turns = turns(groups, np.lexsort((priorities, document_turns)))
    order = np.lexsort((priorities, group_turns))
    for own_turns in (group_turns, document_turns):
        rounds = np.bincount(own_turns)
        if rounds[0] >= MIN_DOCUMENTS:
            is_fair = np.arange(1, len(rounds) + 1) <= _LARGEST_SHARE * np.cumsum(rounds)
            order = order[own_turns[order] <= np.flatnonzero(is_fair).max()]
            break
    return np.sort(order[:size])


def sample_across_documents(documents: Numbers, size: int | None, seed: int) -> Numbers:
    """Sample a caller's own usages: their documents take turns, as in `sample_in_turns`."""
    priorities = np.argsort(np.random.default_rng(seed).permutation(len(documents)))
    return sample_in_turns(documents, documents, priorities, size)


def sample_as_the_paper(
    lengths: Numbers,
    at_edge: NDArray[np.bool_],
    size: int | None,
    seed: int,
    trim: tuple[float, float] = (PAPER_TRIM, PAPER_TRIM),
) -> Numbers:
    """Uniformly, without the shortest and longest sentences, or words at a sentence's edge."""
    generator, count = np.random.default_rng(seed), len(lengths)
    shuffled = generator.permutation(count)  # so that ties fall at random
    by_length = shuffled[np.argsort(lengths[shuffled], kind="stable")]
    middle = by_length[int(trim[0] * count) : count - int(trim[1] * count)]
    return np.sort(generator.permutation(middle[~at_edge[middle]])[:size])


def turns(owners: NDArray[Any], order: Numbers) -> Numbers:
    """For each item, how many of the same owner come before it in `order`."""
    by_owner = order[np.argsort(owners[order], kind="stable")]
    sorted_owners = owners[by_owner]
    counts = np.empty(len(owners), np.intp)
    counts[by_owner] = np.arange(len(owners)) - np.searchsorted(sorted_owners, sorted_owners)
    return counts
