"""Exports for the GPU, starts Triton, checks its device, batching and scores, and loads it."""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.servers import ModelGateway, triton_with
from benchmarks.speed.analyzer import Analyzer
from benchmarks.speed.text import for_sdk, unlabelled_pairs
from lexshift.models.bundle import find_bundle
from lexshift.training.data.files import data_folder
from lexshift.training.export import export_model, require_gpu

PAIRS = 200
MEAN_GAP = 0.05


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--model", default="base")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu rehearses")
    parser.add_argument("--concurrency", type=int, nargs="+", default=[1, 16, 128])
    parser.add_argument("--seconds", type=float, default=6, help="for each point")
    arguments = parser.parse_args(argv)
    bundle, pairs = find_bundle(arguments.model), unlabelled_pairs(data_folder(arguments.data))
    pairs, name = pairs[:PAIRS], bundle.name
    with ModelGateway(bundle, precision="fp32") as reference:
        expected = reference.score(for_sdk(pairs))

    with tempfile.TemporaryDirectory() as scratch:
        analyzer = Analyzer(bundle, pairs, Path(scratch), arguments.seconds)
        repository = Path(scratch, "models")
        export_model(bundle, repository, link_backbone=True)
        if arguments.device == "cuda":
            require_gpu(repository / name)
        with (
            triton_with(repository, name) as triton,
            ModelGateway(bundle, "--triton", triton.address, "--cache-mib", "0") as served,
        ):
            runtime = served.runtime()
            gaps = np.abs(np.subtract(served.score(for_sdk(pairs)), expected))
            print(f"{runtime.device}, {runtime.precision}")
            print(f"from fp32: mean {gaps.mean():.3f}, most {gaps.max():.3f}")
            for concurrency in arguments.concurrency:
                print("Triton ", analyzer.against_triton(triton.address, concurrency))
                print("gateway", analyzer.against_gateway(served, concurrency))
            requests, passes = triton.counts(name)
            print(f"{requests:,} requests in {passes:,} passes")

    checks = {
        "the device": (runtime.device or "").startswith(arguments.device),
        "batching": passes < requests,
        "the scores": gaps.mean() <= MEAN_GAP,
    }
    if failed := [check for check, passed in checks.items() if not passed]:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
