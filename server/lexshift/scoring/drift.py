"""Places a word's shift among those of ordinary words, and gives the verdict.

After the control condition of Dubossarsky, Weinshall and Grossman (2017).
"""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

REFERENCE_WORDS = 40
SIGNIFICANCE = 0.05
# Robust deviations above the median. Some reference words have changed too, so their top few
# cannot draw the line.
LINE_DEVIATIONS = 2.5

# The words of one run share their reference words, which bounds the cost of the whole vocabulary.
_POOL_WORDS_PER_OCTAVE = 10
# Of a word's reference words, how many must have a shift between the two periods in question.
_MIN_KNOWN = 20
_MAD_TO_DEVIATION = 1.4826


class Verdict(StrEnum):
    CHANGED = "changed"
    DRIFT = "ordinary drift"
    NO_EVIDENCE = "no evidence of change"
    FEW_DOCUMENTS = "too few documents"
    TOO_FEW = "too few usages"


@dataclass(frozen=True)
class Drift:
    reference_words: int
    median: float
    spread: float
    line: float  # a shift above it stands out
    share_over_line: float  # of the reference words
    percentile: float  # the share of reference words with a smaller shift, out of 100

    @classmethod
    def around(cls, shift: float, reference_shifts: Iterable[float | None]) -> Self | None:
        shifts = np.array([each for each in reference_shifts if each is not None])
        if len(shifts) < _MIN_KNOWN:
            return None
        median = float(np.median(shifts))
        spread = _MAD_TO_DEVIATION * float(np.median(np.abs(shifts - median)))
        line = median + LINE_DEVIATIONS * spread
        over, below = float(np.mean(shifts > line)), float(np.mean(shifts < shift))
        return cls(len(shifts), median, spread, line, over, 100 * below)


def frequency(counts: Iterable[int]) -> int:
    """The count of the rarer period, or of the middle one: it decides how noisy a shift is."""
    used = sorted(count for count in counts if count)
    return used[(len(used) - 1) // 2] if used else 1


def reference_pool(frequencies: Mapping[str, int], seed: int) -> dict[str, int]:
    """A few words by lot from each doubling of frequency, or more if the corpus is small."""
    octaves = defaultdict(list)
    for word in sorted(frequencies, key=lambda word: _lot(word, seed)):
        octaves[int(math.log2(frequencies[word]))].append(word)
    turns = {word: turn for words in octaves.values() for turn, word in enumerate(words)}
    size = max(REFERENCE_WORDS, sum(turn < _POOL_WORDS_PER_OCTAVE for turn in turns.values()))
    return {word: frequencies[word] for word in sorted(turns, key=turns.__getitem__)[:size]}


def nearest_in_frequency(pool: Mapping[str, int], target: int) -> list[str]:
    """None at all, if the pool is too small to describe a drift."""
    nearest = sorted(pool, key=lambda word: (abs(math.log(pool[word] / target)), word))
    return nearest[:REFERENCE_WORDS] if len(pool) >= REFERENCE_WORDS else []


def q_values(p_values: Sequence[float]) -> list[float]:
    """Benjamini and Hochberg's."""
    from scipy.stats import false_discovery_control  # takes a second to import

    return [float(q) for q in false_discovery_control(p_values)] if p_values else []


def verdict(shift: float, is_significant: bool, drift: Drift) -> Verdict:
    if not is_significant:
        return Verdict.NO_EVIDENCE
    return Verdict.CHANGED if shift > drift.line else Verdict.DRIFT


def _lot(word: str, seed: int) -> bytes:
    """A word's lot does not depend on which other words are drawn from."""
    return hashlib.sha256(f"{seed} {word}".encode()).digest()
