"""Scores pairs of usages with a word-in-context model of either kind."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lexshift.analysis.encoder import Encoder, OnProgress, OutputsBySequence
from lexshift.analysis.items import prepare_each
from lexshift.models.bundle import Bundle
from lexshift.models.manifest import PairManifest
from lexshift.scoring.pairing import Pairs, Scores, consecutive_pairs
from lexshift.scoring.word_scoring import WordScoring
from lexshift.text.batch import Outputs
from lexshift.text.errors import InputError, NotFoundError
from lexshift.text.tokens import Window
from lexshift.text.usage import Usage


@dataclass(frozen=True)
class PairScore:
    """A pair's score from 1 to 4, and whether the model saw only a part of either text."""

    score: float
    truncated: bool


def find_scoring(bundle: Bundle, name: str) -> WordScoring:
    """Look up one of a bundle's word scorings by its name."""
    scorings = bundle.manifest_as(PairManifest).scorings
    if name not in scorings:
        raise NotFoundError(
            f"{bundle.name!r} has no word scoring {name[:64]!r}; use one of {', '.join(scorings)}"
        )
    return scorings[name]


class PairScorer:
    """Cuts usages to a model's windows, and turns the model's outputs into calibrated scores."""

    def __init__(self, encoder: Encoder, side_tokens: int | None = None) -> None:
        """`side_tokens` narrows the model's own window."""
        self.encoder = encoder
        self.manifest = encoder.bundle.manifest_as(PairManifest)
        own = self.manifest.architecture.window_format
        narrowed = min(own.side_tokens, side_tokens or own.side_tokens)
        self._format = replace(own, side_tokens=narrowed)
        self.pairing = self.manifest.architecture.pairing(encoder.tokenizer)

    def window(self, usage: Usage) -> Window:
        """Give the tokens that the model reads of a usage."""
        return self.encoder.tokenizer.window(usage, self._format)

    def vectors(self, windows: Sequence[Window], on_progress: OnProgress | None = None) -> Outputs:
        """Give a bi-encoder's unit vector for each window."""
        sequences = [self.encoder.tokenizer.sequence(window) for window in windows]
        outputs = self.encoder.encode(sequences, on_progress)
        return np.array([outputs[sequence] for sequence in sequences])

    def similarities(
        self, windows: Sequence[Window], pairs: Pairs, outputs: OutputsBySequence | None = None
    ) -> Scores:
        """Give each pair's uncalibrated similarity. Without `outputs`, the pairs are encoded."""
        sequences = self.pairing.sequences(windows, pairs)
        outputs = outputs or self.encoder.encode(sequences)
        return self.pairing.similarities(np.array([outputs[each] for each in sequences]), pairs)

    def scores(
        self, windows: Sequence[Window], pairs: Pairs, outputs: OutputsBySequence | None = None
    ) -> Scores:
        """Give each pair's score from 1 to 4. Without `outputs`, the pairs are encoded."""
        return self.manifest.calibration.apply(self.similarities(windows, pairs, outputs))

    def score_pairs(self, pairs: Iterable[tuple[Usage, Usage]]) -> list[PairScore | InputError]:
        """Score pairs of usages. A bad pair gets its own error, and costs the others nothing."""
        prepared = prepare_each(pairs, self.window)
        windows = [window for item in prepared if isinstance(item, list) for window in item]
        scores = iter(self.scores(windows, consecutive_pairs(len(windows) // 2)) if windows else ())
        return [
            PairScore(float(next(scores)), any(window.truncated for window in item))
            if isinstance(item, list)
            else item
            for item in prepared
        ]
