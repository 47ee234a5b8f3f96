"""Places a word's shift among those of ordinary words.

After the control condition of Dubossarsky, Weinshall and Grossman (2017).
"""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

REFERENCE_WORDS = 40
# Robust deviations above the median. Some reference words have changed too, so their top few
# cannot draw the line.
LINE_DEVIATIONS = 2.5

# The words of one run share their reference words, which bounds the cost of the whole vocabulary.
_POOL_WORDS_PER_OCTAVE = 10
# Of a word's reference words, how many must have a shift between the two periods in question.
_MIN_KNOWN = 20
_MAD_TO_DEVIATION = 1.4826


@dataclass(frozen=True)
class Drift:
    """The shifts of reference words, and where a word stands among them."""

    reference_words: int
    median: float
    spread: float
    line: float  # a shift above it stands out
    share_over_line: float  # of the reference words
    percentile: float  # the share of reference words with a smaller shift, out of 100

    @classmethod
    def around(cls, shift: float, reference_shifts: Iterable[float | None]) -> Self | None:
        """Place a shift among the known ones, or give None if too few are known."""
        shifts = np.array([each for each in reference_shifts if each is not None])
        if len(shifts) < _MIN_KNOWN:
            return None
        median = float(np.median(shifts))
        spread = _MAD_TO_DEVIATION * float(np.median(np.abs(shifts - median)))
        line = median + LINE_DEVIATIONS * spread
        over, below = float(np.mean(shifts > line)), float(np.mean(shifts < shift))
        return cls(len(shifts), median, spread, line, over, 100 * below)


def frequency(counts: Iterable[int]) -> int:
    """Give the count of the rarer period, or of the middle one, which decides a shift's noise."""
    used = sorted(count for count in counts if count)
    return used[(len(used) - 1) // 2] if used else 1


def reference_pool(frequencies: Mapping[str, int], seed: int) -> dict[str, int]:
    """Draw a few words at random from each doubling of frequency, or more in a small corpus."""
    octaves = defaultdict(list)
    for word in sorted(frequencies, key=lambda word: _seeded_hash(word, seed)):
        octaves[int(math.log2(frequencies[word]))].append(word)
    turns = {word: turn for words in octaves.values() for turn, word in enumerate(words)}
    size = max(REFERENCE_WORDS, sum(turn < _POOL_WORDS_PER_OCTAVE for turn in turns.values()))
    return {word: frequencies[word] for word in sorted(turns, key=turns.__getitem__)[:size]}


def nearest_in_frequency(pool: Mapping[str, int], target: int) -> list[str]:
    """Choose the reference words for a frequency, or none if the pool is too small."""
    nearest = sorted(pool, key=lambda word: (abs(math.log(pool[word] / target)), word))
    return nearest[:REFERENCE_WORDS] if len(pool) >= REFERENCE_WORDS else []


def _seeded_hash(word: str, seed: int) -> bytes:
    """A word's place in the draw does not depend on which other words are drawn from."""
    return hashlib.sha256(f"{seed} {word}".encode()).digest()
