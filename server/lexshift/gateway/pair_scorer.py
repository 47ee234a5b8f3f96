"""Scores pairs of usages with a word-in-context model of either kind."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lexshift.gateway.catalog import LoadedModel
from lexshift.scoring.batch import Outputs
from lexshift.scoring.errors import InputError
from lexshift.scoring.pairing import PAIRINGS, Pairs, Scores, consecutive_pairs
from lexshift.scoring.tokens import TokenSequence, Window
from lexshift.scoring.usage import Usage


@dataclass(frozen=True)
class PairScore:
    score: float
    truncated: bool


class PairScorer:
    def __init__(self, model: LoadedModel) -> None:
        self.model = model
        self._manifest = model.bundle.manifest
        self.pairing = PAIRINGS[self._manifest.architecture.kind](model.tokenizer)

    def window(self, usage: Usage) -> Window:
        return self.model.tokenizer.window(usage, self._manifest.architecture.side_tokens)

    def scores(
        self, windows: Sequence[Window], pairs: Pairs, outputs: Mapping[TokenSequence, Outputs]
    ) -> Scores:
        """Calibrated scores, from outputs that cover the pairing's sequences for `pairs`."""
        rows = np.array([outputs[each] for each in self.pairing.sequences(windows, pairs)])
        return self._manifest.calibration.apply(self.pairing.similarities(rows, pairs))

    async def score_pairs(
        self, pairs: Sequence[tuple[Usage, Usage]]
    ) -> list[PairScore | InputError]:
        """A bad pair gets its own error, and costs the others nothing."""
        prepared = await asyncio.to_thread(lambda: [self._windows(pair) for pair in pairs])
        windows = [window for item in prepared if isinstance(item, list) for window in item]
        good = consecutive_pairs(len(windows) // 2)
        outputs = await self.model.encode(self.pairing.sequences(windows, good))
        scores = iter(self.scores(windows, good, outputs) if windows else ())
        return [
            PairScore(float(next(scores)), any(window.truncated for window in item))
            if isinstance(item, list)
            else item
            for item in prepared
        ]

    def _windows(self, pair: tuple[Usage, Usage]) -> list[Window] | InputError:
        windows = []
        for field, usage in zip(("first", "second"), pair, strict=True):
            try:
                windows.append(self.window(usage))
            except InputError as error:
                return InputError(f"{field}.{error}")
        return windows
