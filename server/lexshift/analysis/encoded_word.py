"""A word's samples, encoded once for all the comparisons between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np

from lexshift.analysis.encoder import OnProgress
from lexshift.analysis.pair_scorer import PairScorer
from lexshift.analysis.samples import PeriodSample
from lexshift.scoring.change import MIN_USAGES, ScoredPairs
from lexshift.scoring.pairing import Pairs, Scores
from lexshift.scoring.senses import Clustering, Senses, find_senses
from lexshift.text.batch import Outputs
from lexshift.text.tokens import TokenSequence, Window


@dataclass(frozen=True)
class EncodedWord:
    scorer: PairScorer
    periods: Sequence[PeriodSample]
    seed: int
    outputs: Mapping[TokenSequence, Outputs]

    @classmethod
    def encode(
        cls, scorer: PairScorer, periods: Sequence[PeriodSample], seed: int, on_progress: OnProgress
    ) -> Self:
        word = cls(scorer, periods, seed, {})
        couples = [two for two in combinations(range(len(periods)), 2) if word.has_enough(*two)]
        sequences: dict[TokenSequence, None] = {}
        if scorer.pairing.has_vectors and couples:
            sequences = dict.fromkeys(word._single_sequences())  # small periods have senses too
        else:
            for two in couples:
                sequences |= dict.fromkeys(word._sequences(*two))
        return replace(word, outputs=scorer.encoder.encode(sequences, on_progress))

    def has_enough(self, earlier: int, later: int) -> bool:
        return min(len(self.periods[n].sample) for n in (earlier, later)) >= MIN_USAGES

    def scored_pairs(self, earlier: int, later: int) -> ScoredPairs:
        windows, pairs = self._plan(earlier, later)
        scores = self.scorer.scores(windows, pairs, self.outputs)
        return ScoredPairs(self.periods[earlier].groups, self.periods[later].groups, pairs, scores)

    def shift(self, earlier: int, later: int) -> float | None:
        return self.scored_pairs(earlier, later).shift if self.has_enough(earlier, later) else None

    def scores_across(self, scorer: PairScorer, earlier: int, later: int) -> Scores:
        """Of the pairs that span two periods, by this word's model or by a partner."""
        first, second = self.periods[earlier].sample, self.periods[later].sample
        pairs = scorer.pairing.choose(len(first), len(second), self.seed)
        pairs = pairs[(pairs[:, 0] < len(first)) & (pairs[:, 1] >= len(first))]
        if scorer is self.scorer:
            return scorer.scores([each.window for each in first + second], pairs, self.outputs)
        return scorer.scores([scorer.window(each.usage) for each in first + second], pairs)

    def senses(self) -> Senses | None:
        """Of every period's usages in turn. A cross-encoder scores too few pairs for them."""
        if not (self.scorer.pairing.has_vectors and self.outputs):
            return None
        vectors = np.array([self.outputs[sequence] for sequence in self._single_sequences()])
        return find_senses(vectors, self.scorer.manifest.calibration, Clustering())

    def _single_sequences(self) -> list[TokenSequence]:
        sequence = self.scorer.encoder.tokenizer.sequence
        return [sequence(witness.window) for period in self.periods for witness in period.sample]

    def _sequences(self, earlier: int, later: int) -> list[TokenSequence]:
        return self.scorer.pairing.sequences(*self._plan(earlier, later))

    def _plan(self, earlier: int, later: int) -> tuple[list[Window], Pairs]:
        """Made again for each use rather than kept: one comparison can have two million pairs."""
        first, second = self.periods[earlier].sample, self.periods[later].sample
        windows = [witness.window for witness in first + second]
        return windows, self.scorer.pairing.choose(len(first), len(second), self.seed)
