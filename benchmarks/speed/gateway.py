"""Counts the pairs that a gateway scores in a second of its processor time, beside release 0.1.0.

The model is tiny, so that the gateway's own work shows, but its tokenizer is XLM-R's. The sides
take turns at the same sentences of the State of the Union addresses, each of which comes only once.
"""

import argparse
import random
import re
import shutil
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import torch
from safetensors.torch import save_file
from transformers import XLMRobertaConfig, XLMRobertaModel, logging

from benchmarks.servers import GatewayProcess
from benchmarks.speed.checkout import ROOT, Checkout
from benchmarks.speed.commands import RELEASE
from lexshift.cli.commands.demo import speeches
from lexshift.client import Client, Usage
from lexshift.models.backbone import TOKENIZER_FILE
from lexshift.models.bundle import MANIFEST_FILE, WEIGHTS_FILE, find_bundle
from lexshift.models.heads import VectorHead
from lexshift.models.manifest import BackboneSource, PairArchitecture, PairManifest
from lexshift.models.triton_contract import PRECISION_VARIABLE
from lexshift.scoring.calibration import Calibration

TARGET = 3
ROUNDS, STREAMS = 5, 8
MODEL, WIDTH, LAYERS = "tiny", 32, 2
# With Triton, only the gateway's own process is counted. In-process, that includes the encoder.
BACKENDS = {"triton": ("--triton", "local"), "in-process": ()}
TRITON_CORES = 2  # which decide the size of its batches

Pair = tuple[Usage, Usage]


def make_tiny_bundle(folder: Path) -> Path:
    """Writes a bi-encoder with random weights, in a form that the release can read too."""
    base, backbone, bundle = find_bundle("base"), folder / "backbone", folder / MODEL
    config = XLMRobertaConfig(
        vocab_size=base.backbone.config().vocab_size,
        hidden_size=WIDTH,
        intermediate_size=2 * WIDTH,
        num_attention_heads=4,
        num_hidden_layers=LAYERS,
    )
    torch.manual_seed(0)
    XLMRobertaModel(config).save_pretrained(backbone)
    shutil.copyfile(base.backbone.file(TOKENIZER_FILE), backbone / TOKENIZER_FILE)
    manifest = PairManifest(
        format_version=1,
        name=MODEL,
        description="random weights",
        backbone=BackboneSource(name=str(backbone)),
        training_data=(),
        probes=base.manifest.probes,
        architecture=PairArchitecture(kind="bi-encoder", layers=LAYERS, side_tokens=24),
        adapter_scale=1,
        calibration=Calibration(similarities=(-1, 1), scores=(1, 4)),
    )
    bundle.mkdir()
    (bundle / MANIFEST_FILE).write_text(manifest.model_dump_json(exclude_unset=True))
    head = VectorHead(WIDTH).state_dict()
    save_file({f"head.{name}": tensor for name, tensor in head.items()}, bundle / WEIGHTS_FILE)
    return bundle


def sentence_pairs(count: int) -> list[Pair]:
    """Pairs distinct sentences at random, each with one of its longer words marked."""
    texts = (path.read_text("utf-8") for path in sorted(speeches().glob("*.txt")))
    sentences = [*dict.fromkeys(each for text in texts for each in re.split(r"(?<=\.)\s+", text))]
    chooser, usages = random.Random(0), list[Usage]()
    chooser.shuffle(sentences)
    for sentence in sentences:
        if len(usages) < 2 * count and (words := [*re.finditer(r"[a-z]{4,}", sentence)]):
            usages.append(Usage(sentence, *chooser.choice(words).span()))
    return list(zip(usages[0::2], usages[1::2], strict=False))


def score(address: str, pairs: Sequence[Pair]) -> list[float | None]:
    """Scores pairs as one caller with a connection of its own."""
    with Client(address) as client:
        return [result.score for result in client.score_pairs(pairs, model=MODEL)]


def timed(gateway: GatewayProcess, pairs: Sequence[Pair]) -> tuple[float, list[float | None]]:
    """Gives the processor time that the gateway takes for several callers at once, and scores."""
    process = psutil.Process(gateway.process.pid)
    before = sum(process.cpu_times()[:2])
    with ThreadPoolExecutor(STREAMS) as pool:
        shares = (pairs[number::STREAMS] for number in range(STREAMS))
        scores = [each for own in pool.map(partial(score, gateway.address), shares) for each in own]
    return sum(process.cpu_times()[:2]) - before, scores


def compare(sides: Sequence[Checkout], bundle: Path, backend: str, pairs: Sequence[Pair]) -> None:
    """Prints the rates of the release and of this checkout, and how far their scores differ."""
    arguments = "--bundle", bundle, "--preload", MODEL, *BACKENDS[backend]
    warm_up, *rounds = (pairs[number :: ROUNDS + 1] for number in range(ROUNDS + 1))
    with ExitStack() as stack:
        gateways = []
        for side in sides:
            environment = side.environment(backend) | {PRECISION_VARIABLE: "fp32"}
            if backend == "triton":
                environment["OMP_NUM_THREADS"] = str(TRITON_CORES)
            gateways.append(stack.enter_context(GatewayProcess(*arguments, env=environment)))
            timed(gateways[-1], warm_up)
        runs = [[timed(gateway, share) for gateway in gateways] for share in rounds]
    (old_rate, old_scores), (rate, scores) = (
        (
            sum(map(len, rounds)) / sum(seconds for seconds, _ in own),
            np.array([each for _, scored in own for each in scored], float),
        )
        for own in zip(*runs, strict=True)
    )
    print(
        f"| {backend} | {old_rate:,.0f} | {rate:,.0f} | {rate / old_rate:.2f} "
        f"| {np.abs(scores - old_scores).max():.1e} |"
    )


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backends", choices=BACKENDS, nargs="+", default=[*BACKENDS])
    parser.add_argument("--pairs", type=int, default=24_000)
    arguments = parser.parse_args(argv)
    logging.disable_progress_bar()
    pairs = sentence_pairs(arguments.pairs)
    print(f"{len(pairs):,} pairs from {STREAMS} callers; pairs a core-second; target {TARGET}")
    print("| Backend | Release | Now | Ratio | Largest gap in a score |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sides = Checkout.of_commit(RELEASE, folder / "release"), Checkout(ROOT, folder / "now")
        bundle = make_tiny_bundle(folder)
        for backend in arguments.backends:
            compare(sides, bundle, backend, pairs)


if __name__ == "__main__":
    main()
