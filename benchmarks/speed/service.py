"""Real gateways and Tritons on loopback, for the length of a block."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from prometheus_client.parser import text_string_to_metric_families
from tritonclient import grpc as triton
from tritonclient.utils import InferenceServerException

from lexshift import client as sdk
from lexshift.backends.local_triton import private_flags, start_tritonserver, stop_tritonserver
from lexshift.models.bundle import Bundle
from lexshift.models.triton_contract import PRECISION_VARIABLE

_START_SECONDS = 900  # a first start downloads the backbone


@dataclass(frozen=True)
class Gateway:
    address: str
    client: sdk.Client
    process: psutil.Process
    metrics_port: int

    def score(self, pairs: Sequence[tuple[sdk.Usage, sdk.Usage]], model: str) -> list[float]:
        scores = [result.score for result in self.client.score_pairs(pairs, model=model)]
        if None in scores:
            sys.exit("a pair was refused")
        return [score for score in scores if score is not None]

    def runtime(self, model: str) -> sdk.ModelInfo:
        return next(each for each in self.client.list_models() if each.name == model)

    def counts(self, metric: str, label: str) -> dict[str, float]:
        """A counter's totals by the values of one label."""
        with urllib.request.urlopen(f"http://127.0.0.1:{self.metrics_port}/metrics") as page:
            families = text_string_to_metric_families(page.read().decode())
        totals: dict[str, float] = {}
        for sample in (s for family in families for s in family.samples if s.name == metric):
            totals[sample.labels[label]] = totals.get(sample.labels[label], 0) + sample.value
        return totals


@contextmanager
def gateway(bundle: Bundle, *options: str, precision: str = "") -> Iterator[Gateway]:
    command = [
        *(sys.executable, "-m", "lexshift.cli", "serve", "--listen", "127.0.0.1:0"),
        *("--metrics-listen", "127.0.0.1:0", "--bundle", str(bundle.folder)),
        *("--preload", bundle.name, *options),
    ]
    environment = os.environ | ({PRECISION_VARIABLE: precision} if precision else {})
    with tempfile.NamedTemporaryFile() as file:
        log = Path(file.name)
        process = subprocess.Popen(command, stderr=file, env=environment)

        def listening() -> list[str]:
            return [line for line in log.read_text().split("\n")[:-1] if '"listening"' in line]

        try:
            _wait_for(lambda: bool(listening()), process, log.read_text)
            event = json.loads(listening()[0])
            with sdk.Client(event["address"]) as client:
                own = psutil.Process(process.pid)
                yield Gateway(event["address"], client, own, event["metrics_port"])
        finally:
            process.terminate()
            process.wait()


@contextmanager
def tritonserver(repository: Path, model: str) -> Iterator[str]:
    """Gives its address, once the model is ready."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = f"127.0.0.1:{port}"
    flags = ["--grpc-address=127.0.0.1", f"--grpc-port={port}", f"--load-model={model}"]

    def is_ready() -> bool:
        try:
            with triton.InferenceServerClient(address) as client:
                return bool(client.is_model_ready(model))
        except InferenceServerException:
            return False

    with tempfile.TemporaryDirectory() as scratch:
        process = start_tritonserver(Path(scratch), [*private_flags(repository), *flags])
        try:
            _wait_for(is_ready, process, lambda: "see Triton's messages above")
            yield address
        finally:
            stop_tritonserver(process)


def memory_mib(process: psutil.Process, field: str = "VmHWM") -> float:
    """With its children. `VmHWM` is the peak of resident memory, and `VmRSS` its present size."""
    pages = (Path(f"/proc/{each.pid}/status") for each in (process, *process.children(True)))
    lines = (line.split() for page in pages for line in page.read_text().splitlines())
    return sum(int(line[1]) for line in lines if line[0] == f"{field}:") / 1024


def _wait_for(
    is_done: Callable[[], bool], process: subprocess.Popen[bytes], explain: Callable[[], str]
) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not is_done():
        if process.poll() is not None or time.monotonic() > deadline:
            sys.exit(f"a server did not start: {explain()}")
        time.sleep(0.1)
