"""The real sentences that every speed figure is measured on."""

import random
from collections.abc import Iterable, Sequence
from pathlib import Path

from lexshift import client as sdk
from lexshift.models.bundle import Bundle
from lexshift.models.manifest import PairManifest
from lexshift.scoring.pairing import consecutive_pairs
from lexshift.text.tokens import TokenSequence
from lexshift.text.usage import Usage
from lexshift.training.data.russian import RUSHIFTEVAL_PARTS, rushifteval

Pair = tuple[Usage, Usage]


def unlabelled_pairs(data: Path) -> list[Pair]:
    """RuShiftEval's test sentences, shuffled, and each only once, so that no cache can help."""
    words = (word for part in RUSHIFTEVAL_PARTS for word in rushifteval(data, "test", part))
    usages = [*{u.text: u for word in words for sample in word.samples for u in sample}.values()]
    random.Random(0).shuffle(usages)
    return list(zip(usages[0::2], usages[1::2], strict=False))


def for_sdk(pairs: Iterable[Pair]) -> list[tuple[sdk.Usage, sdk.Usage]]:
    return [(sdk.Usage(**vars(first)), sdk.Usage(**vars(second))) for first, second in pairs]


def sequences_of(bundle: Bundle, pairs: Sequence[Pair]) -> list[TokenSequence]:
    """What the gateway would send to the encoder, pair by pair."""
    architecture, tokenizer = bundle.manifest_as(PairManifest).architecture, bundle.tokenizer()
    windows = [tokenizer.window(u, architecture.window_format) for pair in pairs for u in pair]
    return architecture.pairing(tokenizer).sequences(windows, consecutive_pairs(len(pairs)))
