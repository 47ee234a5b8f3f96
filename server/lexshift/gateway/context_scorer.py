"""Measures how close two words are in each of two passages."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lexshift.gateway.catalog import Catalog, LoadedModel
from lexshift.gateway.items import prepare_each
from lexshift.gateway.pair_scorer import PairScorer
from lexshift.models.bundle import Bundle, default_context_model
from lexshift.models.manifest import ContextManifest, Partner
from lexshift.scoring.blend import DEFAULT_BLEND, MEASURES, Blend, apply_blend
from lexshift.scoring.pairing import Scores, consecutive_pairs
from lexshift.text.errors import InputError, NotFoundError
from lexshift.text.language import language_code
from lexshift.text.passage import Passage, passage_window
from lexshift.text.tokens import Window


@dataclass(frozen=True)
class ContextScore:
    similarities: list[tuple[float, float]]  # in the first and second passage, for each blend
    truncated: bool


class LayerSource:
    """A context encoder's z-scores: [passages, layers, measures]."""

    def __init__(self, model: LoadedModel) -> None:
        self.model = model
        self._max_tokens = model.bundle.manifest_as(ContextManifest).architecture.passage_tokens

    def windows(self, passage: Passage) -> list[Window]:
        return [passage_window(self.model.tokenizer, passage, self._max_tokens)]

    async def z_scores(self, windows: Sequence[Window]) -> Scores:
        sequences = [self.model.tokenizer.sequence(window) for window in windows]
        outputs = await self.model.encode(sequences)
        rows = np.array([outputs[sequence] for sequence in sequences], np.float64)
        return rows.reshape(len(rows), -1, len(MEASURES))


class PairSource:
    """A word-in-context model's z-scores, from the two words as a pair of usages: [passages]."""

    def __init__(self, model: LoadedModel, partner: Partner) -> None:
        self.model = model
        self._scorer = PairScorer(model)
        self._partner = partner

    def windows(self, passage: Passage) -> list[Window]:
        return [self._scorer.window(usage) for usage in passage.usages]

    async def z_scores(self, windows: Sequence[Window]) -> Scores:
        pairs = consecutive_pairs(len(windows) // 2)
        outputs = await self.model.encode(self._scorer.pairing.sequences(windows, pairs))
        similarities = self._scorer.similarities(windows, pairs, outputs)
        return (similarities - self._partner.centre) / self._partner.spread


# By the name that a blend's terms use, which is None for the bundle's own encoder.
Sources = Mapping[str | None, LayerSource | PairSource]


@dataclass(frozen=True)
class ContextScorer:
    model: LoadedModel
    blends: Sequence[Blend]
    sources: Sources

    @classmethod
    async def load(cls, catalog: Catalog, name: str, language: str, blends: Sequence[str]) -> Self:
        """From the names in a request, where empty means the default."""
        code = language_code(language) if language else None
        bundle = catalog.bundle(name or default_context_model(code))
        manifest = bundle.manifest_as(ContextManifest)
        if len(set(blends)) < len(blends):
            raise InputError("name each blend once")
        chosen = [_find_blend(manifest, blend, code) for blend in blends or [DEFAULT_BLEND]]
        return await cls.with_blends(catalog, bundle, chosen)

    @classmethod
    async def with_blends(cls, catalog: Catalog, bundle: Bundle, blends: Sequence[Blend]) -> Self:
        """Load the model, and those of its partners that the blends need."""
        manifest = bundle.manifest_as(ContextManifest)
        model = await catalog.load(bundle)
        sources: dict[str | None, LayerSource | PairSource] = {None: LayerSource(model)}
        for partner in sorted({term.model for blend in blends for term in blend if term.model}):
            sources[partner] = await _load_partner(catalog, manifest, partner)
        return cls(model, blends, sources)

    @property
    def models(self) -> list[LoadedModel]:
        """The bundle's own first."""
        return [source.model for source in self.sources.values()]

    async def score_contexts(
        self, items: Iterable[tuple[Passage, Passage]]
    ) -> list[ContextScore | InputError]:
        """A bad item gets its own error, and costs the others nothing."""
        prepared = await self.model.queues.compute(prepare_each, items, self._windows)
        passages = [passage for item in prepared if isinstance(item, list) for passage in item]
        if not passages:
            return [item for item in prepared if isinstance(item, InputError)]
        z_scores = {
            name: await source.z_scores([window for each in passages for window in each[name]])
            for name, source in self.sources.items()
        }
        by_blend = np.array([apply_blend(blend, z_scores) for blend in self.blends])
        by_item = iter(by_blend.reshape(len(self.blends), -1, 2).swapaxes(0, 1).tolist())
        return [
            ContextScore(next(by_item), any(passage[None][0].truncated for passage in item))
            if isinstance(item, list)
            else item
            for item in prepared
        ]

    def _windows(self, passage: Passage) -> dict[str | None, list[Window]]:
        return {name: source.windows(passage) for name, source in self.sources.items()}


def _find_blend(manifest: ContextManifest, name: str, language: str | None) -> Blend:
    for key in (f"{name}.{language}", name):
        if key in manifest.blends:
            return manifest.blends[key]
    known = ", ".join(manifest.blend_names)
    raise NotFoundError(f"{manifest.name!r} has no blend {name[:64]!r}; use one of {known}")


async def _load_partner(
    catalog: Catalog, manifest: ContextManifest, name: str
) -> LayerSource | PairSource:
    partner = manifest.partners[name]
    model = await catalog.load_partner(manifest.name, name, partner.revision)
    is_context_encoder = isinstance(model.bundle.manifest, ContextManifest)
    return LayerSource(model) if is_context_encoder else PairSource(model, partner)
