"""Fits the `change` from which a word is called changed, on words whose senses people judged."""

import math
from collections.abc import Sequence
from dataclasses import replace

from lexshift.analysis.pair_scorer import PairScorer
from lexshift.analysis.query import Period, Query
from lexshift.analysis.study import Study
from lexshift.backends.direct import DirectEncoder
from lexshift.corpus.index.search import Term
from lexshift.models.bundle import Bundle
from lexshift.scoring.verdict import WITHOUT_NEW_SENSE, Thresholds, Verdict
from lexshift.text.errors import InputError
from lexshift.training.data.usage_graphs import GraphWord
from lexshift.training.evaluation.planting import Planter, Trial

# The share of words with one unchanged sense that real drift may carry over the threshold.
_FALSE_ALARMS = 0.1
_DRAWS = 8  # samples of each word
_MIN_WORDS = 20


class Judge:
    """Runs trials through the analysis with no threshold, so that any can be applied after."""

    def __init__(self, bundle: Bundle) -> None:
        self._scorer = PairScorer(
            DirectEncoder(replace(bundle, thresholds=Thresholds(min_change=0)))
        )

    def passing_change(self, trial: Trial) -> float:
        """Give the highest threshold at which a trial is called changed, or 0 if there is none."""
        periods = [
            Period(str(number), given=[*enumerate(usages)])
            for number, usages in enumerate(trial.samples)
        ]
        (word,) = Study(Query(periods), self._scorer).run([Term(trial.word)])
        lead = word.comparisons[word.lead]
        if word.verdict != Verdict.CHANGED or lead.change is None:
            return 0
        return lead.change / (
            1 if lead.gained or lead.lost or not word.senses else WITHOUT_NEW_SENSE
        )

    def drift(self, word: GraphWord) -> list[float]:
        """Give that figure for a few samples of the word's commonest sense alone."""
        trials = (trial for seed in range(_DRAWS) for trial in Planter(word, seed).one_sense())
        return [*map(self.passing_change, trials)]


def lowest_sound_threshold(drifts: Sequence[Sequence[float]]) -> float:
    """Give the lowest threshold that few enough stable trials reach. They come word by word."""
    if sum(map(bool, drifts)) < _MIN_WORDS:
        raise InputError(
            f"thresholds need {_MIN_WORDS} words that have one gold sense 20 times in each period"
        )
    falling = sorted((change for word in drifts for change in word), reverse=True)
    return (math.floor(1000 * falling[int(_FALSE_ALARMS * len(falling))]) + 1) / 1000


def fit_thresholds(bundle: Bundle, words: Sequence[GraphWord]) -> Thresholds:
    """Fit a bundle's `min_change`. The thresholds of clustering keep their defaults."""
    return Thresholds(min_change=lowest_sound_threshold([*map(Judge(bundle).drift, words)]))
