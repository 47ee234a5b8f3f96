"""Checks the GPU path against fp32, and times it beside transformers on the same tokens.

It needs no data and no network: the weights are random, in XLM-R's shapes.
"""

import argparse
import copy
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import partial
from statistics import median
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity
from torch.profiler import ProfilerActivity, profile
from transformers import XLMRobertaConfig, XLMRobertaModel, logging

from lexshift.models.backbone import Backbone
from lexshift.models.manifest import BackboneSource, PairArchitecture
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.models.streams import Streams
from lexshift.text.batch import Batch, batches
from lexshift.text.tokens import TokenSequence

ROUNDS = 3
LEAST_COSINE = 0.999
SIDE_TOKENS, LONG_SIDE_TOKENS = 24, 250
CHECKED_USAGES = 1024
LONG_SHARE = 16
# transformers is timed with each, and the fastest counts. The first is sentence-transformers' own.
SCRIPT_BATCHES = (32, 256, 1024, 4096)
SMALL_BATCH_USAGES = 1024  # enough to time the first, which is slow
PROFILED_KERNELS = 6
PADDING = 1
TURING = (7, 5)


@dataclass(frozen=True)
class Shape:
    """The sizes of a model. Its vocabulary is small, which saves time only in making it."""

    width: int
    layers: int
    vocabulary: int = 32_000


SHAPES = {"base": Shape(768, 11), "large": Shape(1024, 20), "tiny": Shape(512, 3, 100)}
Encode = Callable[[Sequence[TokenSequence]], Tensor]


def sentences(count: int, vocabulary: int, side: int) -> list[TokenSequence]:
    """Makes random sentences with up to `side` tokens on each side of a word of two."""
    generator, made = np.random.default_rng(0), []
    for left, right in generator.geometric(1 / (0.8 * side), (count, 2)).clip(max=side).tolist():
        ids = generator.integers(3, vocabulary, left + 2 + right).tolist()
        made.append(TokenSequence((0, *ids, 2), ((left + 1, left + 3),)))
    return made


def every_word(sequences: Sequence[TokenSequence]) -> list[TokenSequence]:
    """Makes a sequence for every other token of each sentence, so that they share their tokens."""
    return [
        TokenSequence(each.ids, ((start, start + 2),))
        for each in sequences
        for start in range(1, len(each.ids) - 2, 2)
    ]


def random_model(shape: Shape, device: str) -> XLMRobertaModel:
    """Makes an XLM-R in fp32 in which a fault in attention, a bias or a norm would show."""
    config = XLMRobertaConfig(
        vocab_size=shape.vocabulary,
        hidden_size=shape.width,
        intermediate_size=4 * shape.width,
        num_attention_heads=shape.width // 64,
        num_hidden_layers=shape.layers,
        max_position_embeddings=514,
    )
    torch.manual_seed(0)
    with torch.device(device):
        model = XLMRobertaModel(config, add_pooling_layer=False).eval().requires_grad_(False)
    for name, weight in model.named_parameters():
        if name.endswith(("query.weight", "key.weight")):
            weight *= 2
        elif weight.ndim == 1:
            weight += 0.02 * torch.randn_like(weight)
    return model


@torch.inference_mode()
def script(model: XLMRobertaModel, size: int, sequences: Sequence[TokenSequence]) -> Tensor:
    """Encodes with transformers, in padded batches of like length."""
    order = np.argsort([len(each.ids) for each in sequences])
    vectors = []
    for start in range(0, len(order), size):
        batch = [sequences[number] for number in order[start : start + size].tolist()]
        padded = [each.ids + (PADDING,) * (len(batch[-1].ids) - len(each.ids)) for each in batch]
        ids = torch.from_numpy(np.array(padded)).to(model.device)
        spans = torch.tensor([[*range(*each.targets[0])] for each in batch], device=model.device)
        states = model(ids, ids != PADDING).last_hidden_state
        vectors.append(states.take_along_dim(spans[..., None], 1).float().mean(1))
    in_order: Tensor = torch.cat(vectors)[np.argsort(order)].cpu()
    return in_order


def lexshift(streams: Streams, network: Network, sequences: Sequence[TokenSequence]) -> Tensor:
    """Encodes as the backends do, which take each batch's rows while the next are under way."""
    vectors, done = np.empty((len(sequences), network.encoder.config.hidden_size), np.float32), 0
    for outputs in streams.infer_each(network, batches(sequences, streams.batch_tokens)):
        vectors[done : done + len(outputs)] = outputs
        done += len(outputs)
    return torch.from_numpy(vectors)


def print_profile(network: Network, batch: Batch) -> None:
    """Prints where the GPU's time goes in one pass."""
    with profile(activities=[ProfilerActivity.CUDA], acc_events=True) as profiler:
        network.infer(batch)
    kernels = Counter({each.key: each.self_device_time_total for each in profiler.key_averages()})
    total = kernels.total()
    print(f"a pass over {len(batch.input_ids):,} tokens takes the GPU {total / 1000:.2f} ms")
    for name, microseconds in kernels.most_common(PROFILED_KERNELS):
        print(f"{microseconds / total:4.0%} {name[:80]}")


def pairs_a_second(encode: Encode, sequences: Sequence[TokenSequence]) -> float:
    """Times the way from token ids in Python to vectors on the host, after a round to warm up."""
    seconds = []
    for _ in range(1 + ROUNDS):
        started = time.perf_counter()
        encode(sequences)
        seconds.append(time.perf_counter() - started)
    return len(sequences) / 2 / median(seconds[1:])


def time_script(model: XLMRobertaModel, short: Sequence[TokenSequence]) -> tuple[float, float]:
    """Prints the script's rate with each size of batch. Gives the best, and that for one pair."""
    rates = {}
    for size in SCRIPT_BATCHES:
        sequences = short[:SMALL_BATCH_USAGES] if size == SCRIPT_BATCHES[0] else short
        rates[size] = pairs_a_second(partial(script, model, size), sequences)
    print("transformers by batch size:", "; ".join(f"{s}: {r:,.0f}" for s, r in rates.items()))
    return max(rates.values()), pairs_a_second(partial(script, model, 2), short[:2])


def measure(shape: Shape, device: str, count: int, ways: Sequence[str]) -> float:
    """Prints each way's agreement with fp32 and its speed, and gives the least cosine of all."""
    model = random_model(shape, device)
    short = sentences(count, shape.vocabulary, SIDE_TOKENS)
    some = short[:CHECKED_USAGES]
    long = sentences(-(-len(some) // LONG_SHARE), shape.vocabulary, LONG_SIDE_TOKENS)
    # The last has the size of the first and other sentences, so it replays a used graph.
    checks = [some, long, every_word(some[: len(long)]), some[:2], some[::-1]]
    expected = [script(model, SCRIPT_BATCHES[1], each) for each in checks]

    def least_cosine(encode: Encode) -> float:
        vectors = torch.cat([encode(each) for each in checks])
        return cosine_similarity(vectors, torch.cat(expected)).nan_to_num(-1).min().item()

    native = Placement.for_training(device)
    rival_precision = "fp16" if native == Placement("cuda", "fp32") else native.precision
    rival = copy.deepcopy(model).to(Placement(device, rival_precision).dtype)
    best, for_one = time_script(rival, short)
    print("| Side | Least cosine with fp32 | Pairs a second | Ratio | One pair, ms |")
    cosine = least_cosine(partial(script, rival, SCRIPT_BATCHES[1]))
    print(f"| transformers, {rival_precision} | {cosine:.5f} | {best:,.0f} | 1 |", end=" ")
    print(f"{1000 / for_one:.2f} |")

    cosines, networks = [], []
    architecture = PairArchitecture(kind="bi-encoder", layers=shape.layers, side_tokens=SIDE_TOKENS)
    with tempfile.TemporaryDirectory() as folder, closing(Streams(device)) as streams:
        model.save_pretrained(folder)
        for way in ways or [rival_precision]:
            precision = "fp16" if way == "turing" else way
            older = patch("torch.cuda.get_device_capability", return_value=TURING)
            with older if way == "turing" else nullcontext():
                network = Network(Backbone(BackboneSource(name=folder)), architecture)
                network.prepare(Placement(device, precision), Batch.pack(short[:1]))
                networks.append(network)
                encode = partial(lexshift, streams, network)
                cosines.append(least_cosine(encode))
                rate, one = pairs_a_second(encode, short), pairs_a_second(encode, short[:2])
            print(
                f"| lexshift, {way} | {cosines[-1]:.5f} | {rate:,.0f} | {rate / best:.2f} "
                f"| {1000 / one:.2f} |"
            )
    if device == "cuda":
        print_profile(networks[0], next(batches(short, streams.batch_tokens)))
    return min(cosines)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu rehearses")
    parser.add_argument("--shapes", choices=SHAPES, nargs="+", default=["base"])
    parser.add_argument("--usages", type=int, default=16_384)
    parser.add_argument(
        "--ways",
        choices=["bf16", "fp16", "fp32", "turing"],
        nargs="+",
        help="turing is fp16 with the kernels that a T4 gets; by default, all that the GPU has",
    )
    arguments = parser.parse_args(argv)
    logging.disable_progress_bar()
    ways = arguments.ways or []
    if arguments.device == "cuda":
        native = Placement.for_training()
        if native.device == "cpu":
            sys.exit("this needs torch's CUDA build, and a GPU that it supports")
        print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
        if native.precision == "bf16":
            ways = ways or ["bf16", "fp16", "turing"]
    cosines = []
    for name in arguments.shapes:
        print(f"{name}, {arguments.usages:,} usages")
        cosines.append(measure(SHAPES[name], arguments.device, arguments.usages, ways))
    if min(cosines) < LEAST_COSINE:
        sys.exit(f"a cosine is under {LEAST_COSINE}")


if __name__ == "__main__":
    main()
