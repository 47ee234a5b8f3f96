"""A word's samples, encoded once for all the comparisons between them."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from lexshift.analysis.encoder import OnProgress, OutputsBySequence
from lexshift.analysis.pair_scorer import PairScorer
from lexshift.analysis.query import Query
from lexshift.analysis.samples import PeriodSample, SampledUsage
from lexshift.analysis.sense_vectors import common_form, sense_vectors
from lexshift.scoring.change import MIN_USAGES
from lexshift.scoring.pairing import Pairs, Scores
from lexshift.scoring.resampling import Design
from lexshift.scoring.sampling import Numbers
from lexshift.scoring.senses import score_table
from lexshift.text.batch import Outputs


class EncodedWord:
    """Holds every period's usages in one list, with what the model made of them."""

    def __init__(
        self,
        word: str,
        samples: Sequence[PeriodSample],
        scorer: PairScorer,
        query: Query,
        on_progress: OnProgress | None = None,
        with_senses: bool = True,
        min_usages: int = MIN_USAGES,
    ) -> None:
        self.word, self.samples, self.scorer, self.seed = word, samples, scorer, query.seed
        self._min_usages = min_usages
        self.usages = [usage for sample in samples for usage in sample.usages]
        ends = [0, *accumulate(len(sample.usages) for sample in samples)]
        # The part of `usages` that belongs to each period.
        self.members = [slice(*two) for two in pairwise(ends)]
        # These two stay empty for a cross-encoder, and for a word whose senses are of no use.
        self.form = ""
        self.sense_vectors: Outputs | None = None
        self._vectors: Outputs | None = None
        self._pair_outputs: OutputsBySequence = {}

        comparable = [two for two in query.period_pairs if self.has_enough(*two)]
        # A word that cannot be compared still has the user's labels, and a first attestation.
        is_labelled = bool(query.examples.get(word) and self.usages)
        is_dated = query.with_attestations and any(map(self.has_enough, range(len(samples))))
        needs_senses = with_senses and (comparable or is_labelled or is_dated)
        windows = [each.window for each in self.usages]
        if comparable and scorer.pairing.has_vectors and not with_senses:
            self._vectors = scorer.vectors(windows, on_progress)
        elif needs_senses and scorer.pairing.has_vectors:
            usages = [each.usage for each in self.usages]
            self.form = common_form(word, usages)
            self._vectors, self.sense_vectors = sense_vectors(
                scorer, usages, self.form, on_progress, windows
            )
        elif comparable:
            sequences = (
                sequence
                for two in comparable
                for sequence in scorer.pairing.sequences(
                    [each.window for each in self._paired_usages(*two)], self._pairs(scorer, *two)
                )
            )
            self._pair_outputs = scorer.encoder.encode(sequences, on_progress)

    def has_enough(self, *periods: int) -> bool:
        """Tell whether each of these periods has enough usages to speak for it."""
        return all(len(self.samples[period].usages) >= self._min_usages for period in periods)

    def paired(self, *periods: int) -> Numbers:
        """Give the positions in `usages` of those that a comparison of these periods pairs."""
        return np.concatenate([self.members[n].start + self.samples[n].paired for n in periods])

    def design(self, earlier: int, later: int) -> Design:
        """Say what counts as independent evidence in a comparison."""
        first, second = self.samples[earlier], self.samples[later]
        return Design.of(first.sources(first.paired), second.sources(second.paired))

    def scores(self, earlier: int, later: int) -> Scores:
        """Give the table of scores between a comparison's usages, with NaN for unscored pairs."""
        if self._vectors is not None:
            vectors = self._vectors[self.paired(earlier, later)]
            return score_table(vectors, self.scorer.manifest.calibration)
        windows = [each.window for each in self._paired_usages(earlier, later)]
        pairs = self._pairs(self.scorer, earlier, later)
        table = np.full((len(windows), len(windows)), np.nan)
        scores = self.scorer.scores(windows, pairs, self._pair_outputs)
        table[pairs[:, 0], pairs[:, 1]] = table[pairs[:, 1], pairs[:, 0]] = scores
        return table

    def scores_across(
        self, table: Scores, partners: Sequence[PairScorer], earlier: int, later: int
    ) -> list[Scores]:
        """Give the scores of the pairs that span two periods, from `table` and by each partner."""
        boundary, usages = len(self.samples[earlier].paired), self._paired_usages(earlier, later)

        def across(scorer: PairScorer) -> Pairs:
            pairs = self._pairs(scorer, earlier, later)
            return pairs[(pairs[:, 0] < boundary) & (pairs[:, 1] >= boundary)]

        return [
            table[tuple(across(self.scorer).T)],
            *(
                each.scores([each.window(u.usage) for u in usages], across(each))
                for each in partners
            ),
        ]

    def _paired_usages(self, earlier: int, later: int) -> list[SampledUsage]:
        return [self.usages[position] for position in self.paired(earlier, later)]

    def _pairs(self, scorer: PairScorer, earlier: int, later: int) -> Pairs:
        sizes = len(self.samples[earlier].paired), len(self.samples[later].paired)
        return scorer.pairing.choose(*sizes, self.seed)
