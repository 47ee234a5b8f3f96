"""Real gateways and Tritons on loopback, which can be killed and started again."""

import json
import socket
import subprocess
import sys
import tempfile
import urllib.request
from contextlib import suppress
from pathlib import Path

import grpc
import psutil
from grpc_health.v1 import health_pb2, health_pb2_grpc
from prometheus_client.parser import text_string_to_metric_families
from tritonclient import grpc as triton
from tritonclient.utils import InferenceServerException

from lexshift.backends.local_triton import private_flags, start_tritonserver, stop_tritonserver
from support import wait_for

LEXSHIFT = str(Path(sys.executable).with_name("lexshift"))


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


def run_lexshift(*arguments, **options):
    command = [LEXSHIFT, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)


def is_serving(address, timeout=5):
    with grpc.insecure_channel(address) as channel:
        answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout)
    return answer.status == health_pb2.HealthCheckResponse.SERVING


class GatewayProcess:
    """`lexshift serve`. It keeps its address when it is started again."""

    def __init__(self, *arguments, bare=False, **options):
        ports = [] if bare else ["--listen", free_address(), "--metrics-listen", ":0"]
        self._command = [LEXSHIFT, "serve", *ports, *map(str, arguments)]
        self._options = options

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()
        self.log = Path(self._folder.name, "log")
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.process.kill()
            self._folder.cleanup()

    def start(self):
        with self.log.open("w") as stderr:
            self.process = subprocess.Popen(self._command, stderr=stderr, **self._options)
        wait_for(lambda: self.events("listening") or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        (listening,) = self.events("listening")
        self.address = listening["address"]
        self.http = f"http://127.0.0.1:{listening['metrics_port']}"

    def kill(self):
        self.process.kill()
        self.process.wait()

    def events(self, name):
        lines = self.log.read_text().splitlines(keepends=True)
        logged = [json.loads(line) for line in lines if line[0] == "{" and line[-1] == "\n"]
        return [line for line in logged if line["event"] == name]

    def metric(self, name, **labels):
        with urllib.request.urlopen(f"{self.http}/metrics", timeout=30) as response:
            families = text_string_to_metric_families(response.read().decode())
        return sum(
            sample.value
            for family in families
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )


class TritonProcess:
    def __init__(self, repository, address=None, flags=None):
        self.address = address or free_address()
        host, port = self.address.split(":")
        listen = [f"--grpc-address={host}", f"--grpc-port={port}"]
        self._flags = flags or [*private_flags(repository), *listen]

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()
        self.start()
        return self

    def __exit__(self, *_):
        stop_tritonserver(self.process)
        self._folder.cleanup()

    def start(self):
        self.process = start_tritonserver(Path(self._folder.name), self._flags)
        wait_for(lambda: self.ask("is_server_live") or self.process.poll() is not None)
        assert self.process.poll() is None

    def kill(self):
        self.kill_workers()
        self.process.kill()
        self.process.wait()

    def kill_workers(self):
        for worker in psutil.Process(self.process.pid).children():
            worker.kill()

    def ask(self, method, *arguments, seconds=10):
        """None if Triton does not answer."""
        with (
            suppress(InferenceServerException),
            triton.InferenceServerClient(self.address) as client,
        ):
            return getattr(client, method)(*arguments, client_timeout=seconds)

    def counts(self, model):
        """Requests and executions, over all versions."""
        versions = self.ask("get_inference_statistics", model).model_stats
        return sum(v.inference_count for v in versions), sum(v.execution_count for v in versions)
