"""Comparisons whose right verdict is known, made of real usages and their gold senses.

Every usage stays in its own period unless a trial says otherwise, so the trials have the real
drift of topic and style between two centuries.
"""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from lexshift.text.usage import Usage
from lexshift.training.data.usage_graphs import GraphWord

SAMPLE_SIZE = 40
# With fewer usages of its commonest sense in a period, a word gives no trial.
_MIN_USAGES = 20
_MIN_USAGES_OF_EACH_SENSE = 5
_DATED_PERIODS = 6
_DATED_SAMPLE_SIZE = 20


@dataclass(frozen=True)
class Trial:
    """A word's usages for each period, oldest first."""

    word: str
    samples: list[list[Usage]]


def whole(word: GraphWord) -> Trial:
    """Take all of a word's usages as they are."""
    return Trial(_lemma(word), word.samples)


class Planter:
    """Draws trials from one word. Each method gives one trial, or none if usages are too few."""

    def __init__(self, word: GraphWord, seed: int) -> None:
        self._word = _lemma(word)
        self._generator = random.Random(f"{word.word} {seed}")
        # For each period, the usages of each gold sense in a random order.
        self._periods: list[dict[str, list[Usage]]] = []
        for usages, senses in zip(word.samples, word.sample_senses, strict=True):
            labelled = [
                (sense, usage) for sense, usage in zip(senses, usages, strict=True) if sense
            ]
            self._generator.shuffle(labelled)
            self._periods.append({})
            for sense, usage in labelled:
                self._periods[-1].setdefault(sense, []).append(usage)
        in_both = Counter(
            {s: min(map(len, self._of(s))) for s in sorted(set(word.senses.values()))}
        )
        self._by_commonness = [sense for sense, _ in in_both.most_common()]
        self._main = self._of(self._by_commonness[0])

    def one_sense(self) -> Iterator[Trial]:
        """The commonest sense alone, in both periods. It has not changed."""
        if min(map(len, self._main)) >= _MIN_USAGES:
            yield Trial(self._word, [usages[:SAMPLE_SIZE] for usages in self._main])

    def second_sense(self, share: float) -> Iterator[Trial]:
        """The same, but another sense has this share of one period. It has changed."""
        count, (period, other) = round(share * SAMPLE_SIZE), self._largest_other_sense()
        for trial in self.one_sense():
            if len(other) >= count and len(self._main[period]) >= SAMPLE_SIZE - count:
                trial.samples[period] = self._main[period][: SAMPLE_SIZE - count] + other[:count]
                yield trial

    def equal_shares(self) -> Iterator[Trial]:
        """Two senses in equal shares in both periods. It is ambiguous, but has not changed."""
        for second in map(self._of, self._by_commonness[1:2]):
            count = min(SAMPLE_SIZE // 2, *map(len, second))
            if count >= _MIN_USAGES_OF_EACH_SENSE:
                sides = zip(self._main, second, strict=True)
                yield Trial(self._word, [one[:count] + other[:count] for one, other in sides])

    def random_halves(self) -> Iterator[Trial]:
        """One period's usages of every sense, divided at random. It has not changed."""
        usages = [each for own in self._generator.choice(self._periods).values() for each in own]
        if len(usages) >= 2 * SAMPLE_SIZE:
            drawn = self._generator.sample(usages, 2 * SAMPLE_SIZE)
            yield Trial(self._word, [drawn[:SAMPLE_SIZE], drawn[SAMPLE_SIZE:]])

    def step(self, first: int, share: float) -> Iterator[Trial]:
        """Six made-up periods, in which a second sense has this share from period `first` on."""
        count, (_, other) = round(share * _DATED_SAMPLE_SIZE), self._largest_other_sense()
        planted = [count * (period >= first) for period in range(_DATED_PERIODS)]
        main = self._main[0] + self._main[1]
        if sum(planted) <= len(other) and _DATED_PERIODS * _DATED_SAMPLE_SIZE - sum(planted) <= len(
            main
        ):
            old, new = iter(self._generator.sample(main, len(main))), iter(other)
            samples = [
                [next(new if place < own else old) for place in range(_DATED_SAMPLE_SIZE)]
                for own in planted
            ]
            yield Trial(self._word, samples)

    def _of(self, sense: str) -> list[list[Usage]]:
        return [period.get(sense, []) for period in self._periods]

    def _largest_other_sense(self) -> tuple[int, list[Usage]]:
        others = [each for sense in self._by_commonness[1:] for each in enumerate(self._of(sense))]
        return max(others, key=lambda each: len(each[1]), default=(0, []))


def _lemma(word: GraphWord) -> str:
    """DWUG adds the part of speech, as in `plane_nn`."""
    return word.word.partition("_")[0]
