"""Runs a word-in-context model on pairs of usages, without a gateway."""

from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from lexshift.models.manifest import PairArchitecture
from lexshift.models.network import Network
from lexshift.scoring.batch import batches
from lexshift.scoring.pairing import PAIRINGS, Scores, consecutive_pairs
from lexshift.scoring.tokens import SpanTokenizer, TokenSequence
from lexshift.scoring.usage import Usage

UsagePairs = Sequence[tuple[Usage, Usage]]


def pair_sequences(
    tokenizer: SpanTokenizer, architecture: PairArchitecture, pairs: UsagePairs
) -> list[TokenSequence]:
    windows = [
        tokenizer.window(usage, architecture.side_tokens) for pair in pairs for usage in pair
    ]
    return PAIRINGS[architecture.kind](tokenizer).sequences(windows, consecutive_pairs(len(pairs)))


def raw_similarities(
    network: Network, tokenizer: SpanTokenizer, architecture: PairArchitecture, pairs: UsagePairs
) -> Scores:
    packed = list(batches(pair_sequences(tokenizer, architecture, pairs)))
    outputs = np.concatenate([network.infer(batch) for batch in tqdm(packed, "calibrating")])
    return PAIRINGS[architecture.kind](tokenizer).similarities(
        outputs, consecutive_pairs(len(pairs))
    )
