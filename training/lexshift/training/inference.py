"""Runs a word-in-context model on usages as the gateway would, but in this thread."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from tqdm import tqdm

from lexshift.analysis.pair_scorer import PairScorer
from lexshift.backends.direct import DirectEncoder
from lexshift.models.bundle import Bundle
from lexshift.scoring.pairing import Scores
from lexshift.text.batch import Outputs
from lexshift.text.usage import Usage

UsagePairs = Sequence[tuple[Usage, Usage]]

_SECONDS_BEFORE_PROGRESS = 10


class LocalModel:
    """Encodes each sequence once, however many pairs and calls need it."""

    def __init__(self, bundle: Bundle) -> None:
        self.encoder = DirectEncoder(bundle)
        self._scorer = PairScorer(self.encoder)
        self.manifest = self._scorer.manifest

    def similarities(self, pairs: UsagePairs) -> Scores:
        """The model's own number for each pair, before calibration."""
        if not pairs:
            return np.empty(0)
        places = {usage: n for n, usage in enumerate(dict.fromkeys(chain.from_iterable(pairs)))}
        positions = np.array([(places[first], places[second]) for first, second in pairs], np.intp)
        windows = [self._scorer.window(usage) for usage in places]
        with tqdm(desc="scoring", leave=False, delay=_SECONDS_BEFORE_PROGRESS) as bar:

            def show(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            outputs = self.encoder.encode(self._scorer.pairing.sequences(windows, positions), show)
        return self._scorer.similarities(windows, positions, outputs)

    def scores(self, pairs: UsagePairs) -> Scores:
        """Each pair's score from 1 to 4."""
        return self.manifest.calibration.apply(self.similarities(pairs))

    def vectors(self, usages: Sequence[Usage]) -> Outputs:
        """A bi-encoder's unit vector for each usage."""
        return self._scorer.vectors([self._scorer.window(usage) for usage in usages])

    def pairs_across(self, earlier: Sequence[Usage], later: Sequence[Usage]) -> UsagePairs:
        """The pairs across two periods that the gateway would score with this model."""
        return [
            (earlier[a], later[b - len(earlier)])
            for a, b in self._scorer.pairing.choose(len(earlier), len(later), seed=0)
            if a < len(earlier) <= b
        ]
