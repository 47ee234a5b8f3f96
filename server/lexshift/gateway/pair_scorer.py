"""Scores pairs of usages with a word-in-context model of either kind."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lexshift.gateway.catalog import Catalog, LoadedModel
from lexshift.gateway.items import prepare_each
from lexshift.models.bundle import DEFAULT_MODEL, Bundle
from lexshift.models.manifest import PairManifest
from lexshift.scoring.pairing import Pairs, Scores, consecutive_pairs
from lexshift.scoring.word_scoring import WordScoring
from lexshift.text.batch import Outputs
from lexshift.text.errors import InputError, NotFoundError
from lexshift.text.tokens import TokenSequence, Window
from lexshift.text.usage import Usage


@dataclass(frozen=True)
class PairScore:
    score: float
    truncated: bool


def find_pair_model(catalog: Catalog, name: str) -> Bundle:
    """An empty name means the default model."""
    bundle = catalog.bundle(name or DEFAULT_MODEL)
    bundle.manifest_as(PairManifest)  # before a download that would be of no use
    return bundle


def find_scoring(bundle: Bundle, name: str) -> WordScoring:
    scorings = bundle.manifest_as(PairManifest).scorings
    if name not in scorings:
        raise NotFoundError(
            f"{bundle.name!r} has no word scoring {name[:64]!r}; use one of {', '.join(scorings)}"
        )
    return scorings[name]


class PairScorer:
    def __init__(self, model: LoadedModel, side_tokens: int | None = None) -> None:
        """`side_tokens` narrows the model's own window."""
        self.model = model
        self._manifest = model.bundle.manifest_as(PairManifest)
        self.calibration = self._manifest.calibration
        self.has_vectors = self._manifest.architecture.kind == "bi-encoder"
        own = self._manifest.architecture.window_format
        self.format = replace(own, side_tokens=min(own.side_tokens, side_tokens or own.side_tokens))
        self.pairing = self._manifest.architecture.pairing(model.tokenizer)

    @classmethod
    async def load(cls, catalog: Catalog, name: str) -> Self:
        return cls(await catalog.load(find_pair_model(catalog, name)))

    def window(self, usage: Usage) -> Window:
        return self.model.tokenizer.window(usage, self.format)

    def similarities(
        self, windows: Sequence[Window], pairs: Pairs, outputs: Mapping[TokenSequence, Outputs]
    ) -> Scores:
        """Uncalibrated, from outputs that cover the pairing's sequences for `pairs`."""
        rows = np.array([outputs[each] for each in self.pairing.sequences(windows, pairs)])
        return self.pairing.similarities(rows, pairs)

    def scores(
        self, windows: Sequence[Window], pairs: Pairs, outputs: Mapping[TokenSequence, Outputs]
    ) -> Scores:
        return self.calibration.apply(self.similarities(windows, pairs, outputs))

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
