"""The real sentences that every speed figure is measured on."""

import random
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from lexshift import client as sdk
from lexshift.models.bundle import Bundle
from lexshift.models.manifest import PairManifest
from lexshift.scoring.pairing import consecutive_pairs
from lexshift.text.tokens import TokenSequence
from lexshift.text.usage import Usage
from lexshift.training.data.russian import rusemshift

Pair = tuple[Usage, Usage]


def unlabelled_pairs(data: Path) -> list[Pair]:
    """Pairs RuSemShift's sentences at random, each once, so that no cache can help."""
    words = (word for part in (1, 2) for word in rusemshift(data, "train", part))
    usages = [*{u.text: u for word in words for sample in word.samples for u in sample}.values()]
    random.Random(0).shuffle(usages)
    return list(zip(usages[0::2], usages[1::2], strict=False))


def for_sdk(pairs: Iterable[Pair]) -> list[tuple[sdk.Usage, sdk.Usage]]:
    """Converts pairs to the SDK's type of usage."""
    return [(sdk.Usage(**vars(first)), sdk.Usage(**vars(second))) for first, second in pairs]


def sequence_maker(bundle: Bundle) -> Callable[[Sequence[Pair]], list[TokenSequence]]:
    """Gives a function from pairs to what the gateway would send to the encoder, pair by pair."""
    architecture, tokenizer = bundle.manifest_as(PairManifest).architecture, bundle.tokenizer()
    form, pairing = architecture.window_format, architecture.pairing(tokenizer)

    def sequences(pairs: Sequence[Pair]) -> list[TokenSequence]:
        windows = [tokenizer.window(usage, form) for pair in pairs for usage in pair]
        return pairing.sequences(windows, consecutive_pairs(len(pairs)))

    return sequences
