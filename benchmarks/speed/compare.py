"""Times lexshift beside ONNX Runtime, a careful transformers script and the paper's recipe.

The sides take turns at the same pairs, of RuShiftEval's dev words, which none has seen before. All
but the paper's recipe read exactly the same tokens, with the same weights.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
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
from benchmarks.speed.text import Pair, for_sdk, sequence_maker, unlabelled_pairs
from lexshift.models.bundle import Bundle, find_bundle
from lexshift.models.precision import Placement
from lexshift.training.data.files import data_folder
from lexshift.training.data.russian import RUSHIFTEVAL_PARTS, rushifteval
from lexshift.training.metrics import spearman

ROUNDS = 4
# Small batches have less padding, and large ones use the cores better. The fastest is the rival.
ONNX_BATCHES = (2, 8, 32)
TRANSFORMERS_BATCH = 8
STREAMS, PAIRS_PER_STREAM = 16, 12
SAMPLE = 100
WARM_UP_PAIRS, BUSY_PAIRS = 16, 128
PROFILED_OPERATORS = 10
BASE = "base"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument(
        "--short", action="store_true", help="only ONNX Runtime and lexshift, on every other pair"
    )
    parser.add_argument(
        "--busy", action="store_true", help="only the speed that is kept beside a busy process"
    )
    arguments = parser.parse_args()
    data, base = data_folder(arguments.data), find_bundle(BASE)
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # The scripts run on the processor.
    words = [word for part in RUSHIFTEVAL_PARTS for word in rushifteval(data, "dev", part)]
    judged = [pair for word in words for pair in word.across][:: 2 if arguments.short else 1]
    pairs, fresh = [pair.usages for pair in judged], iter(unlabelled_pairs(data))
    default = Placement.for_serving(base.manifest).precision

    with ExitStack() as stack:
        enter = stack.enter_context
        onnx = Path(enter(tempfile.TemporaryDirectory()), "model.onnx")
        with new_process() as exporter:
            exporter.submit(scripts.export_onnx, base, onnx).result()
        rivals = [
            enter(scripted(f"ONNX Runtime, int8, by {size}", scripts.onnx_script, base, size, onnx))
            for size in ONNX_BATCHES
        ]
        if arguments.busy:
            own = served("in-process", enter(ModelGateway(base)))
            report_beside_a_busy_process([*rivals, own], base, fresh)
            return
        precisions = dict.fromkeys([default, "int8", "fp32"])
        gateways = {each: enter(ModelGateway(base, precision=each)) for each in precisions}
        ours = {each: served("in-process", gateway) for each, gateway in gateways.items()}
        sides = [*rivals, *ours.values()]
        if not arguments.short:
            triton = enter(ModelGateway(base, "--triton", "local"))
            sides.append(served("through Triton", triton))
            plain = scripted("transformers, fp32", scripts.careful_script, base, TRANSFORMERS_BATCH)
            sides.append(enter(plain))

        warm_up, matrix = list(islice(fresh, WARM_UP_PAIRS)), defaultdict(list)
        for side in sides:
            side.score(warm_up)
        share = -(-len(pairs) // ROUNDS)
        for number in trange(ROUNDS):
            for side in sides:
                side.run(pairs[number * share : (number + 1) * share])
            for each in precisions:
                matrix[each].append(limit.throughput(base, each))

        print(f"{torch.cpu.get_capabilities()['cpu_name']}, {torch.get_num_threads()} threads")
        print(f"{len(pairs):,} pairs; {BASE} {base.revision}")
        report_sides(sides, ours["fp32"], [pair.label for pair in judged])
        per_pair = limit.operations(base, [*set(sequence_maker(base)(pairs))]) / len(pairs)
        fastest = max(rivals, key=lambda rival: rival.rate)
        best_cpu_rate = max(rival.cpu_rate for rival in rivals)
        for each, side in ours.items():
            most = fmean(matrix[each]) / per_pair
            print(
                f"{each}: {side.rate / fastest.rate:.2f}× ONNX Runtime by the clock, and "
                f"{side.cpu_rate / best_cpu_rate:.2f}× by processor time; "
                f"{side.cpu_rate / most:.0%} of the limit of {most:.1f} pairs a core-second"
            )
        shares = limit.time_shares(base, default, sequence_maker(base)(pairs[:SAMPLE]))
        for operator, part in shares[:PROFILED_OPERATORS]:
            print(f"{part:6.1%} {operator}")
        report_beside_a_busy_process([fastest, ours[default]], base, fresh)
        if not arguments.short:
            cross = find_bundle("deepmistake")
            paper = enter(scripted("the paper's recipe", scripts.paper_recipe, cross))
            report_calls(gateways[default], triton, paper, fresh)


def report_sides(sides: Sequence[Side], in_fp32: Side, labels: Sequence[float]) -> None:
    """Prints each side's speed and memory, with its accuracy beside them."""
    print("| Side | Pairs a second | A core-second | Peak MiB | By pair | From fp32: mean, most |")
    for side in sides:
        gaps = np.abs(np.subtract(side.scores, in_fp32.scores))
        print(
            f"| {side.name} | {side.rate:.1f} | {side.cpu_rate:.1f} | {memory_mib(side.pid):,.0f} "
            f"| {spearman(side.scores, labels):.3f} | {gaps.mean():.3f}, {gaps.max():.2f} |"
        )


def report_beside_a_busy_process(
    sides: Sequence[Side], base: Bundle, fresh: Iterator[Pair]
) -> None:
    """Prints the share of its speed that each side keeps while another program takes a core."""

    def token_rates() -> list[float]:
        pairs = list(islice(fresh, BUSY_PAIRS))
        tokens = sum(len(each.ids) for each in sequence_maker(base)(pairs))
        return [tokens / seconds_of(partial(side.score, pairs)) for side in sides]

    for side in sides:
        side.score(list(islice(fresh, WARM_UP_PAIRS)))
    alone = token_rates()
    with busy_process():
        beside = token_rates()
    for side, share in zip(sides, np.divide(beside, alone), strict=True):
        print(f"beside one busy process, {side.name} keeps {share:.0%}")


def report_calls(
    in_process: ModelGateway, through_triton: ModelGateway, paper: Side, fresh: Iterator[Pair]
) -> None:
    """Prints the times of whole calls: beside the paper's recipe, repeated, and many at once."""
    # The recipe's batches all cost the same, and seconds each, so one is enough to time.
    few = scripts.PAPER_BATCH // 2
    paper.score(list(islice(fresh, few)))
    paper.run(list(islice(fresh, few)))

    earlier, later = zip(*for_sdk(islice(fresh, SAMPLE)), strict=True)
    word_change = partial(in_process.client.word_change, "", {"earlier": earlier, "later": later})
    score_pairs = partial(in_process.score, for_sdk(islice(fresh, SAMPLE)))
    word, word_again = seconds_of(word_change), seconds_of(word_change)
    pairs, pairs_again = seconds_of(score_pairs), seconds_of(score_pairs)
    print(f"the paper's recipe: {paper.rate:.2f} pairs a second")
    print(f"word_change: {word:.2f} s, {SAMPLE / paper.rate / word:.0f}× the paper's recipe")
    print(f"again: word_change {word / word_again:.0f}×, score_pairs {pairs / pairs_again:.0f}×")

    streams = [for_sdk(islice(fresh, PAIRS_PER_STREAM)) for _ in range(STREAMS)]

    def score_together(gateway: ModelGateway) -> None:
        with ThreadPoolExecutor(STREAMS) as pool:
            list(pool.map(gateway.score, streams))

    own, triton = (seconds_of(partial(score_together, g)) for g in (in_process, through_triton))
    print(f"{STREAMS} streams: Triton has {own / triton:.0%} of the in-process rate")


def seconds_of(call: Callable[[], object]) -> float:
    """Times a call by the clock."""
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


@contextmanager
def busy_process() -> Iterator[None]:
    """Keeps one core busy for the length of the block, or for five minutes at most."""
    spin = "import time\nwhile time.process_time() < 300: sum(range(10**6))"
    with subprocess.Popen([sys.executable, "-c", spin]) as process:
        try:
            yield
        finally:
            process.kill()


if __name__ == "__main__":
    main()
