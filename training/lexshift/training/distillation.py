"""Teaches a student how alike a teacher finds every two words of a batch.

Neither model marks a target, so one pass over an excerpt gives a vector for each of its words.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lexshift.models.bundle import Bundle
from lexshift.models.manifest import PairManifest
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.text.batch import Batch
from lexshift.text.errors import InputError
from lexshift.text.tokens import SpanTokenizer
from lexshift.training.excerpts import Excerpt
from lexshift.training.recipe import reads_every_word

# Errors between different words are small and mostly cancel, so they count for more.
_ALL_WORDS_WEIGHT = 8.0
# Brings the gradient to about the size of the ranking loss's, with which it shares an optimiser.
_SCALE = 6.0


def word_vectors(
    encode: Callable[[Batch], Tensor], tokenizer: SpanTokenizer, excerpts: Sequence[Excerpt]
) -> Tensor:
    """A row for each taught word of each excerpt. `encode` gives a row for each target."""
    sequences = [tokenizer.sequence(tokenizer.whole(each.text, each.spans)) for each in excerpts]
    counts = np.array([len(each.targets) for each in sequences])
    most = int(counts.max())
    # A batch has as many targets in each sequence, so the opening token fills the gaps.
    filled = [
        replace(each, targets=each.targets + ((0, 1),) * (most - len(each.targets)))
        for each in sequences
    ]
    is_word = np.arange(most) < counts[:, None]
    return encode(Batch.pack(filled))[torch.from_numpy(is_word.ravel())]


def each_target(network: Network, vectors: Tensor) -> Tensor:
    """Pass the encoder's vectors through a bi-encoder's head, which takes one target a row."""
    outputs: Tensor = network.head(vectors.flatten(0, 1)[:, None])
    return outputs


class Teacher:
    """A finished bi-encoder, which is loaded when it is first asked."""

    def __init__(self, bundle: Bundle, placement: Placement) -> None:
        if not reads_every_word(bundle.manifest_as(PairManifest).architecture):
            raise InputError(
                f"{bundle.name!r} cannot teach; choose a bi-encoder without markers, such as large"
            )
        self._bundle = bundle
        self._placement = placement

    @cached_property
    def _model(self) -> tuple[Network, SpanTokenizer]:
        return Network.load(self._bundle, self._placement), self._bundle.tokenizer()

    @torch.no_grad()
    def vectors(self, excerpts: Sequence[Excerpt]) -> Tensor:
        """A unit vector for each taught word of each excerpt."""
        network, tokenizer = self._model
        return word_vectors(
            lambda batch: each_target(network, network.encoder(batch)), tokenizer, excerpts
        )


def distillation_loss(student: Tensor, teacher: Tensor, lemmas: Sequence[str]) -> Tensor:
    """The squared gap between the two models' cosines, over all words and within each lemma.

    Only cosines are compared, so the two models may differ in width.
    """
    names = np.array(lemmas)
    same = torch.from_numpy((names[:, None] == names) & ~np.eye(len(names), dtype=bool))
    within = _gaps(student, teacher)[same].sum() / same.sum().clamp(min=1)
    # What all words of a batch share is their language and style, which is not worth teaching.
    overall = _gaps(*(functional.normalize(each - each.mean(0)) for each in (student, teacher)))
    loss: Tensor = _SCALE * (within + _ALL_WORDS_WEIGHT * overall.mean())
    return loss


def _gaps(student: Tensor, teacher: Tensor) -> Tensor:
    return (student @ student.T - teacher @ teacher.T).square()
