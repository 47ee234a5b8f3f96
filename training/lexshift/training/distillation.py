"""Teaches a student how alike a teacher finds every two words of a batch.

Neither model marks a target, so one pass over an excerpt gives a vector for each of its words.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lexshift.models.bundle import Bundle
from lexshift.models.manifest import PairManifest
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.scoring.pairing import Scores
from lexshift.text.errors import InputError
from lexshift.training.step_reader import WordBatch

# Errors between different words are small and mostly cancel, so they count for more.
_ALL_WORDS_WEIGHT = 2.0
# Brings the gradient to about the size of the ranking loss's, with which it shares an optimiser.
_SCALE = 6.0


def each_target(network: Network, vectors: Tensor) -> Tensor:
    """Pass the encoder's vectors through a bi-encoder's head, which takes one target a row."""
    outputs: Tensor = network.head(vectors.flatten(0, 1)[:, None])
    return outputs


class Teacher:
    """A finished bi-encoder, which is loaded when it is first asked."""

    def __init__(self, bundle: Bundle, placement: Placement) -> None:
        manifest = bundle.manifest_as(PairManifest)
        if not manifest.architecture.reads_every_word:
            raise InputError(
                f"{bundle.name!r} cannot teach; choose a bi-encoder without markers, such as large"
            )
        self.tokenizer = bundle.tokenizer()
        self._calibration = manifest.calibration
        self._bundle = bundle
        self._placement = placement

    @cached_property
    def _network(self) -> Network:
        return Network.load(self._bundle, self._placement)

    @torch.no_grad()
    def vectors(self, words: WordBatch) -> Tensor:
        """A unit vector for each word."""
        return each_target(self._network, self._network.encoder(words.batch))[words.rows]

    def scores(self, words: WordBatch) -> Scores:
        """A score from 1 to 4 for the first two words, for the next two, and so on."""
        vectors = self.vectors(words)
        return self._calibration.apply((vectors[0::2] * vectors[1::2]).sum(1).cpu().numpy())


def distillation_loss(student: Tensor, teacher: Tensor, lemmas: Sequence[str]) -> Tensor:
    """The squared gap between the two models' cosines, over all words and within each lemma.

    Only cosines are compared, so the two models may differ in width.
    """
    numbers = torch.from_numpy(np.unique(lemmas, return_inverse=True)[1]).to(student.device)
    same = (numbers[:, None] == numbers).fill_diagonal_(False)
    # Each word counts alike, however often its lemma occurs in the batch.
    weights = same / same.sum(1, keepdim=True).clamp(min=1)
    within = (weights * _gaps(student, teacher)).sum() / weights.sum().clamp(min=1)
    # What all words of a batch share is their language and style, which is not worth teaching.
    overall = _gaps(*(functional.normalize(each - each.mean(0)) for each in (student, teacher)))
    loss: Tensor = _SCALE * (within + _ALL_WORDS_WEIGHT * overall.mean())
    return loss


def _gaps(student: Tensor, teacher: Tensor) -> Tensor:
    return (student @ student.T - teacher @ teacher.T).square()
