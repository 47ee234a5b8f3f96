"""Drives NVIDIA's perf_analyzer with real text, one pair a request."""

import csv
import json
import shlex
import shutil
import struct
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.servers import GatewayProcess
from benchmarks.speed.text import Pair, sequence_maker
from lexshift.models import triton_contract as contract
from lexshift.models.bundle import Bundle
from lexshift.text.batch import Batch
from lexshift.v1 import lexshift_pb2 as api

_METHOD = "lexshift.v1.LexshiftService/ScorePairs"
_WINDOWS = 3  # the fewest that it accepts as a measurement


@dataclass(frozen=True)
class Point:
    concurrency: int
    rate: float  # pairs a second
    p50: float  # milliseconds
    p99: float


class Analyzer:
    def __init__(self, bundle: Bundle, pairs: Sequence[Pair], folder: Path, seconds: float) -> None:
        """Writes its input into `folder`. A point is measured for `seconds`."""
        if not shutil.which("perf_analyzer"):
            sys.exit("run benchmarks/speed/install-perf-analyzer FOLDER, and put FOLDER on PATH")
        self._model, self._folder, self._seconds = bundle.name, folder, seconds
        sequences, tensors, messages = sequence_maker(bundle)(pairs), [], []
        for number, own in enumerate(np.array_split(np.arange(len(sequences)), len(pairs))):
            batch = Batch.pack([sequences[each] for each in own])
            arrays = {name: getattr(batch, name).ravel() for name in contract.INPUTS}
            tensors.append(
                {n: {"content": a.tolist(), "shape": a.shape} for n, a in arrays.items()}
            )
            first, second = (api.Usage(**vars(usage)) for usage in pairs[number])
            pair = api.UsagePair(first=first, second=second)
            message = api.ScorePairsRequest(model=bundle.name, pairs=[pair]).SerializeToString()
            path = folder / f"{number}.message"
            path.write_bytes(struct.pack("=I", len(message)) + message)
            messages.append({"message_generator": shlex.join(["cat", str(path)])})
        (folder / "triton.json").write_text(json.dumps({"data": tensors}))
        (folder / "gateway.json").write_text(json.dumps({"data": messages}))

    def against_triton(self, address: str, concurrency: int) -> Point:
        return self._run(address, concurrency, "triton.json", "-m", self._model, "-i", "grpc")

    def against_gateway(self, gateway: GatewayProcess, concurrency: int) -> Point:
        """Here perf_analyzer counts a failed call as a success, so the gateway's counters judge."""
        before = gateway.metric_by("lexshift_items_total", "outcome").get("ok", 0)
        options = "--service-kind", "dynamic_grpc", "--grpc-method", _METHOD
        point = self._run(gateway.address, concurrency, "gateway.json", *options)
        items = gateway.metric_by("lexshift_items_total", "outcome")
        calls = gateway.metric_by("lexshift_calls_total", "status")
        if items.keys() != {"ok"} or items["ok"] == before or calls.keys() - {"OK"}:
            sys.exit(f"requests failed: the gateway counts calls {calls} and items {items}")
        return point

    def _run(self, address: str, concurrency: int, data: str, *options: str) -> Point:
        report = self._folder / "report.csv"
        report.unlink(missing_ok=True)
        command = [
            *("perf_analyzer", "-u", address, *options, "-f", str(report)),
            *("--input-data", str(self._folder / data), "--concurrency-range", str(concurrency)),
            *("--measurement-interval", str(round(1000 * self._seconds / _WINDOWS))),
            *("--stability-percentage", "999"),  # so that every point takes the same time
        ]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600)
        if done.returncode or not report.exists():
            sys.exit(f"perf_analyzer failed:\n{done.stdout}{done.stderr}")
        (row,) = csv.DictReader(report.read_text().splitlines())
        p50, p99 = (float(row[f"p{share} latency"]) / 1000 for share in (50, 99))
        return Point(concurrency, float(row["Inferences/Second"]), p50, p99)
