"""Throughput against latency, at Triton and at the gateway, for several ways of batching."""

import argparse
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.servers import ModelGateway, triton_with
from benchmarks.speed.analyzer import Analyzer, Point
from benchmarks.speed.text import unlabelled_pairs
from lexshift.models.bundle import Bundle, find_bundle
from lexshift.training.data.files import data_folder
from lexshift.training.export import edited_config, export_model

PAIRS = 500
TARGETS = ("Triton", "gateway")
# The most requests in a batch and the queue delay in microseconds, or None for no batching.
BATCHINGS = (None, (4, 1000), (16, 0), (16, 1000), (16, 10_000), (64, 1000))

Curves = Mapping[tuple[str, str], Sequence[Point]]  # by target and batching


def set_batching(model: Path, batching: tuple[int, int] | None) -> str:
    with edited_config(model) as config:
        if batching:
            config.max_batch_size, config.dynamic_batching.max_queue_delay_microseconds = batching
        else:
            config.ClearField("dynamic_batching")
    return f"up to {batching[0]}, {batching[1] / 1000:g} ms" if batching else "off"


def sweep(
    analyzer: Analyzer, bundle: Bundle, repository: Path, concurrencies: Sequence[int]
) -> Iterator[list[Point]]:
    """A curve for each of `TARGETS`."""
    with triton_with(repository, bundle.name) as triton:
        address = triton.address
        analyzer.against_triton(address, max(concurrencies))  # to warm up
        yield [analyzer.against_triton(address, each) for each in concurrencies]
        with ModelGateway(bundle, "--triton", address, "--cache-mib", "0") as served:
            yield [analyzer.against_gateway(served, each) for each in concurrencies]


def plot(curves: Curves, path: Path) -> None:
    figure = Figure((9, 6), 100, layout="constrained")
    panels = figure.subplots(2, len(TARGETS), sharex=True, sharey=True)
    for (target, batching), points in curves.items():
        for row, share in enumerate(("p50", "p99")):
            axes = panels[row, TARGETS.index(target)]
            latencies = [getattr(point, share) for point in points]
            axes.plot([point.rate for point in points], latencies, marker="o", label=batching)
            axes.set(title=f"{target}, {share}", yscale="log")
            axes.grid(True, alpha=0.3)
    panels[0, 0].legend(title="dynamic batching", fontsize="small")
    figure.supxlabel("pairs a second")
    figure.supylabel("milliseconds")
    figure.savefig(path)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--model", default="base")
    parser.add_argument("--concurrency", type=int, nargs="+", default=[1, 4, 16, 64])
    parser.add_argument("--seconds", type=float, default=6, help="for each point")
    parser.add_argument("--plot", type=Path, default=Path("load.png"))
    arguments = parser.parse_args(argv)
    bundle, curves = find_bundle(arguments.model), {}
    pairs = unlabelled_pairs(data_folder(arguments.data))[:PAIRS]
    with tempfile.TemporaryDirectory() as scratch:
        analyzer = Analyzer(bundle, pairs, Path(scratch), arguments.seconds)
        repository = Path(scratch, "models")
        export_model(bundle, repository, link_backbone=True)
        print("Pairs a second (p50, p99 in ms) at concurrency", *arguments.concurrency)
        for batching in BATCHINGS:
            label = set_batching(repository / bundle.name, batching)
            measured = sweep(analyzer, bundle, repository, arguments.concurrency)
            for target, points in zip(TARGETS, measured, strict=True):
                curves[target, label] = points
                cells = (f"{each.rate:.0f} ({each.p50:.0f}, {each.p99:.0f})" for each in points)
                print("|", " | ".join([target, label, *cells]), "|", flush=True)
    plot(curves, arguments.plot)


if __name__ == "__main__":
    main()
