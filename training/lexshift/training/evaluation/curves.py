"""How the ranking of words depends on the sample: DeepMistake's Figures 4 and 6.

The annotated usages are paired anew, one to one, since the paper's corpus is not public.
"""

from collections.abc import Iterator, Sequence
from statistics import fmean, pstdev

import numpy as np

from lexshift.scoring.sampling import sample_as_the_paper
from lexshift.training.evaluation.benchmarks import Part
from lexshift.training.evaluation.estimates import sentence_lengths
from lexshift.training.evaluation.scorer import Row, Scorer
from lexshift.training.metrics import spearman

REPEATS = 30
_SIZES = (2, 5, 10, 15, 20, 30, 50, 80, 100)
_TRIMS = (0, 10, 20, 25, 30, 40)  # per cent
_SIDES = {"shortest": (1, 0), "longest": (0, 1), "both": (1, 1)}

_Pair = tuple[int, int, int]  # a word, and a usage of each period


class _Sampler:
    """Scores a pair when a sample first holds it."""

    def __init__(self, part: Part, model: Scorer) -> None:
        self._words = part.words
        self._samples = [word.samples for word in part.words]
        self._lengths = [[*map(sentence_lengths, samples)] for samples in self._samples]
        self._model = model
        self._scores: dict[_Pair, float] = {}

    def word_spearman(self, size: int, trim: tuple[float, float], repeat: int) -> float:
        drawn = [self._draw(word, size, trim, repeat) for word in range(len(self._words))]
        if new := [pair for pairs in drawn for pair in pairs if pair not in self._scores]:
            usages = [(self._samples[word][0][a], self._samples[word][1][b]) for word, a, b in new]
            self._scores.update(zip(new, self._model.score_pairs(usages), strict=True))
        means = [fmean(self._scores[pair] for pair in pairs) for pairs in drawn]
        return spearman(means, np.array([word.compare for word in self._words]))

    def _draw(self, word: int, size: int, trim: tuple[float, float], repeat: int) -> list[_Pair]:
        generator = np.random.default_rng([word, repeat])
        earlier, later = (
            generator.permutation(
                sample_as_the_paper(
                    lengths,
                    np.zeros(len(lengths), bool),
                    size,
                    int(generator.integers(2**32)),
                    trim,
                )
            ).tolist()
            for lengths in self._lengths[word]
        )
        return [(word, a, b) for a, b in zip(earlier, later, strict=False)]


def sampling_curves(parts: Sequence[Part], model: Scorer) -> Iterator[Row]:
    """At each point, the mean over the parts, with its deviation over the repeats."""
    samplers = [_Sampler(part, model) for part in parts]
    most = max(min(map(len, word.periods.values())) for part in parts for word in part.words)

    def point(curve: str, x: int, size: int, trim: tuple[float, float]) -> Row:
        figures = [
            fmean(sampler.word_spearman(size, trim, repeat) for sampler in samplers)
            for repeat in range(REPEATS)
        ]
        row = {"curve": curve, "x": x, "pairs": size}
        return row | {"word_spearman": fmean(figures), "spread": pstdev(figures)}

    yield from (point("pairs", size, size, (0, 0)) for size in _SIZES if size <= max(most, 2))
    # As many pairs at every trim as the deepest leaves, or the curve would show the sample's size.
    left = min(most - 2 * (most * max(_TRIMS) // 100), max(_SIZES))
    for name, (short, long) in _SIDES.items():
        for trim in _TRIMS:
            yield point(name, trim, left, (short * trim / 100, long * trim / 100))
