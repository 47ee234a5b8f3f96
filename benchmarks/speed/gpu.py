"""Checks the GPU path against fp32, and times it beside transformers in the same precision.

It needs no data and no network: the weights are random, in XLM-R's shapes.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity
from transformers import XLMRobertaConfig, XLMRobertaModel

from lexshift.models.backbone import Backbone
from lexshift.models.fusion import fuse
from lexshift.models.manifest import BackboneSource
from lexshift.models.precision import Placement
from lexshift.models.pretrained import load_encoder
from lexshift.models.streams import GPU_BATCH_TOKENS
from lexshift.text.batch import Batch, batches
from lexshift.text.tokens import TokenSequence

ROUNDS = 5
LEAST_COSINE = 0.999
SIDE_TOKENS, SCRIPT_BATCH = 24, 32
# torch changes its attention kernel with the length, so long sequences are checked too.
LONG_SIDE_TOKENS, LONG_SHARE = 250, 16
PADDING = 1


@dataclass(frozen=True)
class Shape:
    """The sizes of a model."""

    width: int
    layers: int
    vocabulary: int = 250_002


SHAPES = {"base": Shape(768, 11), "large": Shape(1024, 20), "tiny": Shape(512, 3, 100)}


def sentences(count: int, vocabulary: int, side: int) -> list[TokenSequence]:
    """Makes random sentences with up to `side` tokens on each side of the word."""
    generator, made = np.random.default_rng(0), []
    for _ in range(count):
        left, right = generator.geometric(1 / (0.8 * side), 2)
        ids = generator.integers(3, vocabulary, left + 2 + right).tolist()
        kept = min(left, side)
        window = ids[left - kept : left + 2 + side]
        made.append(TokenSequence((0, *window, 2), ((kept + 1, kept + 3),)))
    return made


def script(model: XLMRobertaModel, sequences: Sequence[TokenSequence]) -> Tensor:
    """Encodes with transformers, in padded batches of like length."""
    order = np.argsort([len(each.ids) for each in sequences])
    vectors = []
    for start in range(0, len(order), SCRIPT_BATCH):
        batch = [sequences[number] for number in order[start : start + SCRIPT_BATCH]]
        padded = [each.ids + (PADDING,) * (len(batch[-1].ids) - len(each.ids)) for each in batch]
        ids = torch.tensor(padded, device=model.device)
        spans = torch.tensor([[*range(*each.targets[0])] for each in batch], device=model.device)
        states = model(ids, ids != PADDING).last_hidden_state
        vectors.append(states.take_along_dim(spans[..., None], 1).float().mean(1))
    return torch.cat(vectors).cpu()[np.argsort(order)]


def lexshift(encoder: Callable[[Batch], Tensor], sequences: Sequence[TokenSequence]) -> Tensor:
    """Encodes with lexshift's encoder, in the batches that a GPU is sent."""
    passes = batches(sequences, GPU_BATCH_TOKENS)
    return torch.cat([encoder(batch).flatten(1).cpu() for batch in passes])


@torch.inference_mode()
def measure(name: str, device: str, count: int) -> bool:
    """Prints one shape's agreement with fp32 and its speed, and tells whether it agrees."""
    shape, placement = SHAPES[name], Placement.for_training(device)
    config = XLMRobertaConfig(
        vocab_size=shape.vocabulary,
        hidden_size=shape.width,
        intermediate_size=4 * shape.width,
        num_attention_heads=shape.width // 64,
        num_hidden_layers=shape.layers,
        max_position_embeddings=514,
    )
    torch.manual_seed(0)
    model = XLMRobertaModel(config, add_pooling_layer=False).eval()
    for name_in_model, weight in model.named_parameters():
        if name_in_model.endswith(("query.weight", "key.weight")):
            weight *= 3  # as drawn, attention is so even that a fault in it would not show
    short = sentences(count, shape.vocabulary, SIDE_TOKENS)
    long = sentences(-(-count // LONG_SHARE), shape.vocabulary, LONG_SIDE_TOKENS)
    with tempfile.TemporaryDirectory() as folder:
        model.save_pretrained(folder)
        encoder = load_encoder(Backbone(BackboneSource(name=folder)), [shape.layers])
        fuse(encoder, placement, Batch.pack(short[:1]))
        encoder.to(device).eval()

    model.to(device)
    cosine = min(
        cosine_similarity(lexshift(encoder, each), script(model, each)).min().item()
        for each in (short, long)
    )
    if device == "cuda":
        torch.cuda.set_sync_debug_mode("error")  # raises if the pass waits for the GPU
        encoder(Batch.pack(short[:SCRIPT_BATCH]))
        torch.cuda.set_sync_debug_mode("default")

    model.to(placement.dtype)
    sides: list[Callable[[], Tensor]] = [
        lambda: lexshift(encoder, short),
        lambda: script(model, short),
    ]
    for side in sides:
        side()  # to warm up
    seconds = np.zeros(len(sides))
    for number, side in [*enumerate(sides)] * ROUNDS:
        started = time.perf_counter()
        side()  # each ends by reading its results back
        seconds[number] += time.perf_counter() - started
    print(
        f"{name} in {placement.precision}: least cosine with fp32 {cosine:.5f}; "
        f"{ROUNDS * count / 2 / seconds[0]:,.0f} pairs a second, "
        f"{seconds[1] / seconds[0]:.1f}× the script on the same tokens"
    )
    return cosine >= LEAST_COSINE


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu rehearses")
    parser.add_argument("--shapes", choices=SHAPES, nargs="+", default=["base", "large"])
    parser.add_argument("--usages", type=int, default=4096)
    arguments = parser.parse_args(argv)
    if arguments.device == "cuda":
        if Placement.for_training().device == "cpu":
            sys.exit("this needs torch's CUDA build, and a GPU that it supports")
        print(torch.cuda.get_device_name())
    results = [measure(name, arguments.device, arguments.usages) for name in arguments.shapes]
    if not all(results):
        sys.exit(f"a cosine is under {LEAST_COSINE}")


if __name__ == "__main__":
    main()
