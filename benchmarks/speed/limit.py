"""How fast the encoder could be, if it did nothing but multiply, and where its time goes."""

import time
from collections import Counter
from collections.abc import Sequence
from statistics import median_high

import torch
from torch.profiler import profile

from lexshift.models.allocator import keep_working_memory
from lexshift.models.bundle import Bundle
from lexshift.models.int8 import to_int8
from lexshift.models.linear_layers import LinearLayer, byte_linear, float_linear
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.text.batch import BATCH_TOKENS, batches
from lexshift.text.tokens import TokenSequence

_REPEATS = 15


def operations(bundle: Bundle, sequences: Sequence[TokenSequence]) -> int:
    """Counts those of the linear layers. Attention's own are about 1% more, and are left out."""
    config, layers = bundle.backbone.config(), bundle.manifest.architecture.layers
    width = config.hidden_size
    projecting, rest = 3 * width**2, width**2 + 2 * width * config.intermediate_size
    tokens = sum(len(each.ids) for each in sequences)
    pieces = sum(end - start for each in sequences for start, end in each.targets)
    return 2 * (layers * tokens * projecting + ((layers - 1) * tokens + pieces) * rest)


def throughput(bundle: Bundle, precision: str) -> float:
    """Measures operations in a second of one core, on the largest linear layer alone."""
    config = bundle.backbone.config()
    weight = torch.randn(config.intermediate_size, config.hidden_size)
    rows = torch.rand(BATCH_TOKENS, config.hidden_size) * 255
    layer: LinearLayer
    if precision == "int8":
        converted = to_int8(weight, weight[:, 0], rows)
        layer, rows = byte_linear(converted.levels, converted.steps), rows.to(torch.uint8)
    else:
        rows = rows.to(Placement("cpu", precision).dtype)
        layer = float_linear(weight.to(rows.dtype), weight[:, 0].to(rows.dtype))
    times, threads = [], torch.get_num_threads()
    torch.set_num_threads(1)
    for _ in range(_REPEATS):
        started = time.process_time()
        layer(rows)
        times.append(time.process_time() - started)
    torch.set_num_threads(threads)
    return 2 * len(rows) * weight.numel() / median_high(times)


def time_shares(
    bundle: Bundle, precision: str, sequences: Sequence[TokenSequence]
) -> list[tuple[str, float]]:
    """Gives each of torch's operators with its share of the encoder's time, the largest first."""
    network, threads = Network.load(bundle, Placement("cpu", precision)), torch.get_num_threads()
    warm_up, *rest = batches(sequences)
    keep_working_memory()
    torch.set_num_threads(1)
    network.infer(warm_up)
    with profile() as profiler:
        for batch in rest:
            network.infer(batch)
    torch.set_num_threads(threads)
    times = Counter({each.key: each.self_cpu_time_total for each in profiler.key_averages()})
    return [(name, own / times.total()) for name, own in times.most_common()]
