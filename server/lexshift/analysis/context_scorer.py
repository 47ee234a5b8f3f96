"""Measures how close two words are in each of two passages."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lexshift.analysis.encoder import Encoder
from lexshift.analysis.items import prepare_each
from lexshift.analysis.pair_scorer import PairScorer
from lexshift.models.manifest import ContextManifest, Partner
from lexshift.scoring.blend import DEFAULT_BLEND, MEASURES, Blend, apply_blend
from lexshift.scoring.pairing import Scores, consecutive_pairs
from lexshift.text.errors import InputError, NotFoundError
from lexshift.text.passage import Passage, passage_window
from lexshift.text.tokens import Window


@dataclass(frozen=True)
class ContextScore:
    """How alike two words are in two passages, and whether either passage was cropped."""

    similarities: list[tuple[float, float]]  # in the first and second passage, for each blend
    truncated: bool


class _LayerSource:
    """Gives a context encoder's z-scores, shaped [passages, layers, measures]."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._max_tokens = encoder.bundle.manifest_as(ContextManifest).architecture.passage_tokens

    def windows(self, passage: Passage) -> list[Window]:
        return [passage_window(self._encoder.tokenizer, passage, self._max_tokens)]

    def z_scores(self, windows: Sequence[Window]) -> Scores:
        sequences = [self._encoder.tokenizer.sequence(window) for window in windows]
        outputs = self._encoder.encode(sequences)
        rows = np.array([outputs[sequence] for sequence in sequences], np.float64)
        return rows.reshape(len(rows), -1, len(MEASURES))


class _PairSource:
    """Gives a word-in-context model's z-score for each passage, taking its two words as a pair."""

    def __init__(self, encoder: Encoder, partner: Partner) -> None:
        self._scorer = PairScorer(encoder)
        self._partner = partner

    def windows(self, passage: Passage) -> list[Window]:
        return [self._scorer.window(usage) for usage in passage.usages]

    def z_scores(self, windows: Sequence[Window]) -> Scores:
        similarities = self._scorer.similarities(windows, consecutive_pairs(len(windows) // 2))
        return (similarities - self._partner.centre) / self._partner.spread


class ContextScorer:
    """Applies blends of a context encoder, and of the partner models that they name."""

    def __init__(
        self, encoder: Encoder, blends: Sequence[Blend], partners: Mapping[str, Encoder]
    ) -> None:
        manifest = encoder.bundle.manifest_as(ContextManifest)
        self.encoders = [encoder, *partners.values()]
        self._blends = blends
        # By the name that a blend's terms use, which is None for the bundle's own encoder.
        self._sources: dict[str | None, _LayerSource | _PairSource] = {None: _LayerSource(encoder)}
        for name, partner in partners.items():
            self._sources[name] = (
                _LayerSource(partner)
                if isinstance(partner.bundle.manifest, ContextManifest)
                else _PairSource(partner, manifest.partners[name])
            )

    def score_contexts(
        self, items: Iterable[tuple[Passage, Passage]]
    ) -> list[ContextScore | InputError]:
        """Score pairs of passages. A bad item gets its own error, and costs the others nothing."""
        prepared = prepare_each(items, self._windows)
        passages = [passage for item in prepared if isinstance(item, list) for passage in item]
        if not passages:
            return [item for item in prepared if isinstance(item, InputError)]
        z_scores = {
            name: source.z_scores([window for each in passages for window in each[name]])
            for name, source in self._sources.items()
        }
        by_blend = np.array([apply_blend(blend, z_scores) for blend in self._blends])
        by_item = iter(by_blend.reshape(len(self._blends), -1, 2).swapaxes(0, 1).tolist())
        return [
            ContextScore(next(by_item), any(passage[None][0].truncated for passage in item))
            if isinstance(item, list)
            else item
            for item in prepared
        ]

    def _windows(self, passage: Passage) -> dict[str | None, list[Window]]:
        return {name: source.windows(passage) for name, source in self._sources.items()}


def find_blends(
    manifest: ContextManifest, names: Sequence[str], language: str | None
) -> list[Blend]:
    """Look up blends by name, each in its variant for the language if it has one."""
    if len(set(names)) < len(names):
        raise InputError("name each blend once")
    return [_find_blend(manifest, name, language) for name in names or [DEFAULT_BLEND]]


def partners_of(manifest: ContextManifest, blends: Sequence[Blend]) -> dict[str, str]:
    """Give the name and the revision of each other model that the blends need."""
    names = sorted({term.model for blend in blends for term in blend if term.model})
    return {name: manifest.partners[name].revision for name in names}


def _find_blend(manifest: ContextManifest, name: str, language: str | None) -> Blend:
    for key in (f"{name}.{language}", name):
        if key in manifest.blends:
            return manifest.blends[key]
    known = ", ".join(manifest.blend_names)
    raise NotFoundError(f"{manifest.name!r} has no blend {name[:64]!r}; use one of {known}")
