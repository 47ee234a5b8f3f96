"""Starts real gateways and Tritons on loopback, for tests and benchmarks alike.

Each is a context manager. Inside the block it can be killed, and started again at its address.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import grpc
import psutil
from grpc_health.v1 import health_pb2, health_pb2_grpc
from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample
from tritonclient import grpc as triton
from tritonclient.utils import InferenceServerException

from lexshift import client as sdk
from lexshift.backends.tritonserver import TritonServer, private_flags
from lexshift.models.bundle import Bundle
from lexshift.models.triton_contract import PRECISION_VARIABLE

LEXSHIFT = str(Path(sys.executable).with_name("lexshift"))
_START_SECONDS = 900  # A first start downloads the backbone.

T = TypeVar("T")


def wait_for(condition: Callable[[], T], seconds: float = 90, interval: float = 0.05) -> T:
    """Calls `condition` until it gives a true value, and returns that value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(interval)
    return value


def free_address() -> str:
    """Gives a loopback address at which nothing listens now."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


def is_serving(address: str, timeout: float = 5) -> bool:
    """Asks a gateway's health service whether it can take calls."""
    with grpc.insecure_channel(address) as channel:
        health: Any = health_pb2_grpc.HealthStub(channel)  # Its type stubs lack the methods.
        answer = health.Check(health_pb2.HealthCheckRequest(), timeout)
    return bool(answer.status == health_pb2.HealthCheckResponse.SERVING)


def has_ended(process: psutil.Process) -> bool:
    """Whether a process has ended, even if no parent has collected its exit status yet."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
    except psutil.NoSuchProcess:
        return True


def memory_mib(pid: int, field: str = "VmHWM") -> float:
    """Measures a process with its children: `VmHWM` is peak resident memory, `VmRSS` present."""
    process = psutil.Process(pid)
    pages = (Path(f"/proc/{each.pid}/status") for each in (process, *process.children(True)))
    lines = (line.split() for page in pages for line in page.read_text().splitlines())
    return sum(int(line[1]) for line in lines if line[0] == f"{field}:") / 1024


class GatewayProcess:
    """Runs `lexshift serve` with these arguments, on free ports unless it is `bare`.

    Other keywords go to `subprocess.Popen`.
    """

    def __init__(self, *arguments: object, bare: bool = False, **options: Any) -> None:
        ports = [] if bare else ["--listen", free_address(), "--metrics-listen", "127.0.0.1:0"]
        self._command = [LEXSHIFT, "serve", *ports, *map(str, arguments)]
        self._options = options

    def __enter__(self) -> Self:
        self._folder = tempfile.TemporaryDirectory()
        self.log = Path(self._folder.name, "log")
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.process.kill()
            self._folder.cleanup()

    def start(self) -> None:
        """Starts the gateway, and returns once it listens."""
        with self.log.open("w") as stderr:
            self.process = subprocess.Popen(self._command, stderr=stderr, **self._options)
        wait_for(
            lambda: self.events("listening") or self.process.poll() is not None, _START_SECONDS
        )
        assert self.process.poll() is None, self.log.read_text()
        (listening,) = self.events("listening")
        self.address: str = listening["address"]
        self.http = f"http://127.0.0.1:{listening['metrics_port']}"

    def kill(self) -> None:
        """Ends the gateway at once, as a crash would."""
        self.process.kill()
        self.process.wait()

    def events(self, name: str) -> list[dict[str, Any]]:
        """Gives the lines of this event that the gateway has logged since it last started."""
        lines = self.log.read_text().splitlines(keepends=True)
        logged = [json.loads(line) for line in lines if line[0] == "{" and line[-1] == "\n"]
        return [line for line in logged if line["event"] == name]

    def metric(self, name: str, **labels: str) -> float:
        """Adds up a metric's samples that have these labels."""
        return sum(s.value for s in self._samples(name) if labels.items() <= s.labels.items())

    def metric_by(self, name: str, label: str) -> Counter[str]:
        """Gives a counter's total for each value of one label."""
        totals: Counter[str] = Counter()
        for sample in self._samples(name):
            totals[sample.labels[label]] += round(sample.value)
        return totals

    def _samples(self, name: str) -> list[Sample]:
        with urllib.request.urlopen(f"{self.http}/metrics", timeout=30) as response:
            families = text_string_to_metric_families(response.read().decode())
        return [sample for family in families for sample in family.samples if sample.name == name]


class ModelGateway(GatewayProcess):
    """A gateway that has loaded one bundle, with a client that is connected to it."""

    def __init__(self, bundle: Bundle, *arguments: object, precision: str = "") -> None:
        environment = os.environ | ({PRECISION_VARIABLE: precision} if precision else {})
        preloaded = "--bundle", bundle.folder, "--preload", bundle.name
        super().__init__(*preloaded, *arguments, env=environment)
        self.model = bundle.name

    def __enter__(self) -> Self:
        super().__enter__()
        self.client = sdk.Client(self.address)
        return self

    def __exit__(self, *_: object) -> None:
        if hasattr(self, "client"):  # It has none if the gateway did not start.
            self.client.close()
        super().__exit__()

    def score(self, pairs: Sequence[tuple[sdk.Usage, sdk.Usage]]) -> list[float]:
        """Scores pairs, of which none may be refused."""
        scores = [result.score for result in self.client.score_pairs(pairs, model=self.model)]
        assert None not in scores, "a pair was refused"
        return [score for score in scores if score is not None]

    def runtime(self) -> sdk.ModelInfo:
        """Gives what `ListModels` says about the model, such as its device and precision."""
        return next(each for each in self.client.list_models() if each.name == self.model)


class TritonProcess:
    """Runs Triton on a model repository. `flags` replace those of a private Triton."""

    def __init__(
        self, repository: Path, address: str | None = None, flags: Sequence[str] | None = None
    ) -> None:
        self.address = address or free_address()
        host, port = self.address.split(":")
        listen = [f"--grpc-address={host}", f"--grpc-port={port}"]
        self._flags = flags or [*private_flags(repository), *listen]

    def __enter__(self) -> Self:
        self._folder = tempfile.TemporaryDirectory()
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.stop()
        self._folder.cleanup()

    def start(self) -> None:
        """Starts Triton, and returns once it answers."""
        self._server = TritonServer(Path(self._folder.name), self._flags)
        wait_for(lambda: self.ask("is_server_live") or not self._server.is_running())
        assert self._server.is_running(), "Triton did not start; see its messages above"
        (self.process,) = psutil.Process(self._server.supervisor.pid).children()

    def kill(self) -> None:
        """Ends Triton and its workers at once, as a crash would."""
        self._server.stop()
        wait_for(lambda: has_ended(self.process))  # Only then is its port free.

    def kill_workers(self) -> None:
        """Ends the processes that run the models, and leaves Triton itself running."""
        for worker in self.process.children():
            worker.kill()

    def ask(self, method: str, *arguments: object, seconds: float = 10) -> Any:
        """Calls a method of Triton's client. Gives None if Triton does not answer."""
        with (
            suppress(InferenceServerException),
            triton.InferenceServerClient(self.address) as client,
        ):
            return getattr(client, method)(*arguments, client_timeout=seconds)
        return None

    def counts(self, model: str) -> tuple[int, int]:
        """Counts a model's requests and its executions, over all versions."""
        versions = self.ask("get_inference_statistics", model).model_stats
        return sum(v.inference_count for v in versions), sum(v.execution_count for v in versions)


@contextmanager
def triton_with(repository: Path, model: str) -> Iterator[TritonProcess]:
    """Runs a Triton that has loaded this model."""
    with TritonProcess(repository) as server:
        server.ask("load_model", model, seconds=_START_SECONDS)
        assert server.ask("is_model_ready", model), "Triton did not load the model"
        yield server
