"""lexshift beside the paper's recipe, a careful script, ONNX Runtime and the processor's limit.

The sides take turns at the same pairs, of RuShiftEval's dev words, which none has seen before.
"""

import argparse
import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from tqdm import trange

from benchmarks.servers import ModelGateway, memory_mib
from benchmarks.speed import limit, scripts
from benchmarks.speed.sides import Side, new_process, scripted, served
from benchmarks.speed.text import Pair, for_sdk, sequences_of, unlabelled_pairs
from lexshift.models.bundle import find_bundle
from lexshift.models.precision import Placement
from lexshift.training.data.files import data_folder
from lexshift.training.data.russian import RUSHIFTEVAL_PARTS, rushifteval
from lexshift.training.metrics import spearman

ROUNDS = 4
STREAMS, PAIRS_PER_STREAM = 16, 12
SAMPLE = 100
BASE = "base"


class Calls:
    """Seconds spent on whole calls, by what they were."""

    def __init__(self, fresh: Iterator[Pair]) -> None:
        self._fresh = fresh
        self.seconds: dict[str, float] = defaultdict(float)

    def run(self, in_process: ModelGateway, through_triton: ModelGateway) -> None:
        earlier, later = zip(*for_sdk(islice(self._fresh, SAMPLE)), strict=True)
        periods = {"earlier": earlier, "later": later}
        pairs = for_sdk(islice(self._fresh, SAMPLE))
        for again in ("", " again"):
            self._time(f"word{again}", partial(in_process.client.word_change, "", periods))
            self._time(f"pairs{again}", partial(in_process.score, pairs))
        streams = [for_sdk(islice(self._fresh, PAIRS_PER_STREAM)) for _ in range(STREAMS)]
        for name, each in (("in-process", in_process), ("Triton", through_triton)):
            with ThreadPoolExecutor(STREAMS) as pool:
                self._time(name, lambda: list(pool.map(each.score, streams)))  # noqa: B023

    def _time(self, name: str, call: Callable[[], object]) -> None:
        started = time.perf_counter()
        call()
        self.seconds[name] += (time.perf_counter() - started) / ROUNDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    data = data_folder(parser.parse_args().data)
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # the scripts run on the processor
    base, cross = find_bundle(BASE), find_bundle("deepmistake")
    words = [word for part in RUSHIFTEVAL_PARTS for word in rushifteval(data, "dev", part)]
    judged = [pair for word in words for pair in word.across]
    pairs = [pair.usages for pair in judged]
    fresh = iter(unlabelled_pairs(data))
    default = Placement.for_serving(base.manifest).precision
    precisions = [*dict.fromkeys([default, "int8", Placement.for_training().precision, "fp32"])]

    with ExitStack() as stack:
        enter = stack.enter_context
        onnx = Path(enter(tempfile.TemporaryDirectory()), "model.onnx")
        with new_process() as exporter:
            exporter.submit(scripts.export_onnx, base, onnx).result()
        paper = enter(scripted("the paper's recipe", scripts.paper_recipe, cross))
        script = enter(scripted("a careful script", scripts.careful_script, base))
        runtime = enter(scripted("ONNX Runtime, int8", scripts.onnx_script, base, onnx))
        gateways = {each: enter(ModelGateway(base, precision=each)) for each in precisions}
        triton = enter(ModelGateway(base, "--triton", "local"))
        ours = {each: served("in-process", gateways[each]) for each in precisions}
        sides = [script, runtime, *ours.values(), served("through Triton", triton)]

        warm_up = list(islice(fresh, 32))
        for side in sides:
            side.score(warm_up)
        few = scripts.PAPER_BATCH // 2
        paper.score(warm_up[:few])
        calls, matrix = Calls(fresh), defaultdict(list)
        share = -(-len(pairs) // ROUNDS)
        for number in trange(ROUNDS):
            # Its batches all cost the same, and seconds each, so one a round is enough.
            paper.run(pairs[number * few : (number + 1) * few])
            for side in sides:
                side.run(pairs[number * share : (number + 1) * share])
            calls.run(gateways[default], triton)
            for each in precisions:
                matrix[each].append(limit.throughput(base, each))
        peaks = {side.name: memory_mib(side.pid) for side in (paper, *sides)}

    def accuracy(side: Side) -> str:
        scores, in_fp32 = side.scores, script if side in (script, runtime) else ours["fp32"]
        by_word = np.split(np.array(scores), np.cumsum([len(word.across) for word in words])[:-1])
        word = spearman([each.mean() for each in by_word], [each.compare or 0 for each in words])
        gaps = np.abs(np.subtract(scores, in_fp32.scores))
        sentence = spearman(scores, [pair.label for pair in judged])
        return f"{word:.3f} | {sentence:.3f} | {gaps.mean():.3f}, {gaps.max():.2f}"

    print(f"{torch.cpu.get_capabilities()['cpu_name']}, {torch.get_num_threads()} threads")
    print(f"{len(pairs):,} pairs of {len(words)} words and parts; {BASE} {base.revision}")
    print(
        "| Side | Pairs a second | Peak MiB | By word | By pair | From its own fp32: mean, most |"
    )
    print(f"| {paper.name} | {paper.rate:.2f} | {peaks[paper.name]:,.0f} | | | |")
    for side in sides:
        print(f"| {side.name} | {side.rate:.1f} | {peaks[side.name]:,.0f} | ", end="")
        print(f"{accuracy(side)} |")
    per_pair = limit.operations(base, [*set(sequences_of(base, pairs))]) / len(pairs)
    for each in precisions:
        rate = fmean(matrix[each]) / per_pair
        print(
            f"{each}: the limit is {rate:.1f} pairs a second ({fmean(matrix[each]) / 1e9:,.0f} G "
            f"operations a second, {per_pair / 1e9:.1f} G a pair); lexshift has "
            f"{ours[each].rate / rate:.0%} of it, {ours[each].rate / script.rate:.1f}× the script "
            f"and {ours[each].rate / runtime.rate:.2f}× ONNX Runtime"
        )
    report_calls(calls.seconds, paper)


def report_calls(seconds: dict[str, float], paper: Side) -> None:
    word, pairs = seconds["word"], seconds["pairs"]
    print(f"word_change: {word:.2f} s, {SAMPLE / paper.rate / word:.0f}× the paper's recipe")
    print(f"again: word_change {word / seconds['word again']:.0f}×, ", end="")
    print(f"score_pairs {pairs / seconds['pairs again']:.0f}×")
    print(f"{STREAMS} streams: Triton has {seconds['in-process'] / seconds['Triton']:.0%}")


if __name__ == "__main__":
    main()
