"""Scores pairs of usages with a word-in-context model of either kind."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lexshift.gateway.catalog import Catalog, LoadedModel
from lexshift.gateway.items import prepare_each
from lexshift.models.bundle import DEFAULT_MODEL, Bundle
from lexshift.models.manifest import PairManifest
from lexshift.scoring.batch import Outputs
from lexshift.scoring.errors import InputError
from lexshift.scoring.pairing import PAIRINGS, Pairs, Scores, consecutive_pairs
from lexshift.scoring.tokens import TokenSequence, Window
from lexshift.scoring.usage import Usage


@dataclass(frozen=True)
class PairScore:
    score: float
    truncated: bool


def find_pair_model(catalog: Catalog, name: str) -> Bundle:
    """An empty name means the default model."""
    bundle = catalog.bundle(name or DEFAULT_MODEL)
    bundle.manifest_as(PairManifest)  # before a download that would be of no use
    return bundle


class PairScorer:
    def __init__(self, model: LoadedModel) -> None:
        self.model = model
        self._manifest = model.bundle.manifest_as(PairManifest)
        self.pairing = PAIRINGS[self._manifest.architecture.kind](model.tokenizer)

    @classmethod
    async def load(cls, catalog: Catalog, name: str) -> Self:
        return cls(await catalog.load(find_pair_model(catalog, name)))

    def window(self, usage: Usage) -> Window:
        return self.model.tokenizer.window(usage, self._manifest.architecture.side_tokens)

    def similarities(
        self, windows: Sequence[Window], pairs: Pairs, outputs: Mapping[TokenSequence, Outputs]
    ) -> Scores:
        """Uncalibrated, from outputs that cover the pairing's sequences for `pairs`."""
        rows = np.array([outputs[each] for each in self.pairing.sequences(windows, pairs)])
        return self.pairing.similarities(rows, pairs)

    def scores(
        self, windows: Sequence[Window], pairs: Pairs, outputs: Mapping[TokenSequence, Outputs]
    ) -> Scores:
        return self._manifest.calibration.apply(self.similarities(windows, pairs, outputs))

    async def score_pairs(
        self, pairs: Iterable[tuple[Usage, Usage]]
    ) -> list[PairScore | InputError]:
        """A bad pair gets its own error, and costs the others nothing."""
        prepared = await self.model.queues.compute(prepare_each, pairs, self.window)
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
