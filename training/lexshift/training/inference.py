"""Runs a word-in-context model on pairs of usages, without a gateway."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from tqdm import tqdm

from lexshift.models.bundle import Bundle
from lexshift.models.manifest import PairArchitecture, PairManifest
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.scoring.pairing import Scores, consecutive_pairs
from lexshift.text.batch import Outputs, batches
from lexshift.text.tokens import SpanTokenizer, TokenSequence
from lexshift.text.usage import Usage

UsagePairs = Sequence[tuple[Usage, Usage]]


class LocalModel:
    """Encodes each sequence once, however many pairs and calls need it."""

    def __init__(
        self, network: Network, tokenizer: SpanTokenizer, architecture: PairArchitecture
    ) -> None:
        self._network = network
        self._tokenizer = tokenizer
        self._architecture = architecture
        self._outputs: dict[TokenSequence, Outputs] = {}

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        architecture = bundle.manifest_as(PairManifest).architecture
        network = Network.load(bundle, Placement.for_training())
        return cls(network, bundle.tokenizer(), architecture)

    def similarities(self, pairs: UsagePairs) -> Scores:
        """Uncalibrated."""
        form, pairing = (
            self._architecture.window_format,
            self._architecture.pairing(self._tokenizer),
        )
        windows = [self._tokenizer.window(usage, form) for pair in pairs for usage in pair]
        positions = consecutive_pairs(len(pairs))
        sequences = pairing.sequences(windows, positions)
        new = [each for each in dict.fromkeys(sequences) if each not in self._outputs]
        packed = tqdm(list(batches(new)), "scoring", leave=False, delay=1)
        rows = (row for batch in packed for row in self._network.infer(batch))
        self._outputs.update(zip(new, rows, strict=True))
        return pairing.similarities(
            np.array([self._outputs[each] for each in sequences]), positions
        )
