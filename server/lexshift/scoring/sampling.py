"""Chooses which of a period's usages to score."""

from collections.abc import Hashable, Sequence

import numpy as np

DEFAULT_SAMPLE_SIZE = 100  # as in DeepMistake, section 3.1


def sample_across_documents(documents: Sequence[Hashable], size: int, seed: int) -> list[int]:
    """Positions of up to `size` usages, in rising order, given each usage's document.

    Documents take turns, so none gives a second usage before every one has given its first.
    """
    taken: dict[Hashable, int] = {}
    turns = []
    shuffled = np.random.default_rng(seed).permutation(len(documents))
    for position in shuffled.tolist():
        document = documents[position]
        taken[document] = taken.get(document, 0) + 1
        turns.append(taken[document])
    return sorted(shuffled[np.argsort(turns, kind="stable")[:size]].tolist())
