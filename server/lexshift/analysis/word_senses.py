"""One word's senses: their shares, their collocates and their surest quotations."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from lexshift.analysis.context_statistics import Surroundings, telling_collocates
from lexshift.analysis.encoded_word import EncodedWord
from lexshift.analysis.examples import Examples
from lexshift.analysis.quotations import quote
from lexshift.analysis.results import Quotation, Sense, Share
from lexshift.analysis.sense_vectors import sense_vectors
from lexshift.scoring.pairing import Scores
from lexshift.scoring.sampling import Numbers
from lexshift.scoring.senses import UNLABELLED, find_senses, follow_examples, sense_sharing
from lexshift.scoring.shares import sense_shares
from lexshift.scoring.usage_map import map_positions
from lexshift.text.batch import Outputs
from lexshift.text.usage import Usage

_QUOTATIONS_PER_SENSE = 4
# A quotation is easier to read if it is neither a fragment nor a page.
_READABLE_CHARACTERS = range(40, 400)
_UNREADABLE_PENALTY = 0.05  # of confidence


class WordSenses:
    """Gives every sampled usage a sense and a confidence, without regard to its period."""

    def __init__(self, word: EncodedWord, vectors: Outputs, examples: Examples | None) -> None:
        self._word, self._vectors = word, vectors
        self.names = examples.names if examples else ()
        calibration = word.scorer.manifest.calibration
        thresholds = word.scorer.encoder.bundle.thresholds
        self._examples = examples
        given = self.given_for([each.usage for each in word.usages])
        self._is_given = given != UNLABELLED
        self.model = self._unaided = find_senses(vectors, calibration, thresholds)
        if examples:
            _, shown = sense_vectors(word.scorer, examples.usages, word.form)
            self.model = follow_examples(
                self._unaided, vectors, given, shown, examples.senses, thresholds
            )
        self.labels = self.model.labels
        own = np.arange(len(vectors)), self.labels
        self.confidence = np.where(self._is_given, 1, self.model.confidence(vectors)[own])
        self.closeness = self.model.closeness(vectors)[own]
        # [periods, senses]
        self.counts: Numbers = np.array(
            [
                np.bincount(self.labels[part], minlength=len(self.model.means))
                for part in word.members
            ]
        )

    def given_for(self, usages: Sequence[Usage]) -> Numbers:
        """Give the user's own sense for each usage, or `UNLABELLED`."""
        return (
            self._examples.senses_of(usages) if self._examples else np.full(len(usages), UNLABELLED)
        )

    def sharing(self, positions: Numbers) -> Scores:
        """Give for every two of these usages the chance that they share a sense.

        The user's senses overrule the model's only where the two disagree. So to rename a sense
        moves no figure, and to move one usage moves them only a little.
        """
        chances = sense_sharing(self._vectors[positions], self.model.calibration)
        ours, unaided = (
            labels[positions, None] == labels[positions]
            for labels in (self.labels, self._unaided.labels)
        )
        return np.where(ours == unaided, chances, ours)

    def quote(self, position: int) -> Quotation:
        """Quote a sampled usage with its sense."""
        sampled = self._word.usages[position]
        return replace(
            quote(sampled.usage, sampled.years, sampled.metadata),
            sense=int(self.labels[position]),
            confidence=float(self.confidence[position]),
            labelled_by="user" if self._is_given[position] else "model",
        )

    def quote_all(self) -> list[Quotation]:
        """Quote every sampled usage, with its place on the map."""
        places = enumerate(map_positions(self._vectors).tolist())
        return [replace(self.quote(position), x=x, y=y) for position, (x, y) in places]

    def describe(self, surroundings: Sequence[Surroundings]) -> list[Sense]:
        """Describe each sense. `surroundings` are those of the sampled usages."""
        shares = [self._shares(period) for period in range(len(self._word.samples))]
        return [
            Sense(
                name=self.names[sense] if sense < len(self.names) else None,
                counts=tuple(counts),
                shares=tuple(period[sense] for period in shares),
                collocates=telling_collocates(
                    [*compress(surroundings, self.labels == sense)],
                    [*compress(surroundings, self.labels != sense)],
                ),
                quotations=tuple(map(self.quote, self._surest(sense))),
            )
            for sense, counts in enumerate(self.counts.T.tolist())
        ]

    def _shares(self, period: int) -> list[Share]:
        senses = len(self.model.means)
        if not self._word.has_enough(period):
            return [Share()] * senses
        units = self._word.samples[period].sources().units()
        estimates = sense_shares(self.labels[self._word.members[period]], senses, units)
        return [Share(each.value, each.interval) for each in estimates]

    def _surest(self, sense: int) -> list[int]:
        """Choose by confidence alone: to spread them over the periods would pick the errors."""

        def merit(position: int) -> tuple[float, float]:
            is_unreadable = len(self._word.usages[position].usage.text) not in _READABLE_CHARACTERS
            confidence = self.confidence[position] - _UNREADABLE_PENALTY * is_unreadable
            return confidence, self.closeness[position]

        members = sorted(np.flatnonzero(self.labels == sense).tolist(), key=merit, reverse=True)
        chosen = members[:_QUOTATIONS_PER_SENSE]
        return sorted(chosen, key=lambda position: -self.confidence[position])
