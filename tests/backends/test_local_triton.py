"""`--triton local`: the gateway starts its own Triton, mends it, and leaves nothing behind."""

import os
import platform
import signal
import sysconfig
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from benchmarks.servers import GatewayProcess, has_ended, wait_for
from helpers.calling import scores_of
from helpers.usages import bank_pairs
from lexshift.backends.tritonserver import TritonServer
from lexshift.client import Client, Error
from lexshift.text.errors import SetupError

PAIRS = bank_pairs(300)
SERVER, WORKER = "tritonserver", "triton_python_backend_stub"


class Traces:
    """Collects the processes and the files of each Triton that a gateway starts."""

    def __init__(self, gateway):
        self._gateway = psutil.Process(gateway.process.pid)
        self.processes, self.files = set(), set()

    def find(self, name):
        running = [each for each in self._gateway.children(recursive=True) if not has_ended(each)]
        (worker,) = (each for each in running if each.name() == WORKER)
        mapped = {Path(each.path) for each in worker.memory_maps()}
        segments = {path for path in mapped if path.parent == Path("/dev/shm") and path.exists()}
        assert segments
        (model,) = (Path(part) for part in worker.cmdline() if part.endswith("model.py"))
        self.files |= {*segments, model.parents[3]}
        self.processes.update(running)
        return next(each for each in running if each.name() == name)

    def are_gone(self):
        return all(map(has_ended, self.processes)) and not any(map(Path.exists, self.files))


@contextmanager
def local_triton(bundle, *options, **variables):
    """Checks at the end that no process, shared memory or folder is left."""
    options += ("--bundle", bundle.folder, "--preload", bundle.name, "--canary-seconds", 0.5)
    with (
        GatewayProcess("--triton", "local", *options, env=os.environ | variables) as gateway,
        Client(gateway.address) as client,
    ):
        traces = Traces(gateway)
        traces.find(SERVER)
        yield gateway, client, traces
    wait_for(traces.are_gone, 15)


@pytest.mark.triton
def test_it_serves_privately_and_stops_cleanly_under_a_long_tmpdir(tiny, corpus, client, tmp_path):
    scratch = tmp_path / ("t" * 100)
    scratch.mkdir()
    with local_triton(tiny, "--corpus", corpus, TMPDIR=str(scratch)) as (gateway, remote, traces):
        served, local = (
            each.word_change("bank", [(1800, 1899), (1900, 1999)], model="tiny").comparisons[0]
            for each in (remote, client)
        )
        assert served.shift == pytest.approx(local.shift, abs=1e-3)
        assert not any(each.net_connections("inet") for each in traces.processes)
        # Ctrl-C must not reach Triton before the gateway has finished its calls.
        assert os.getpgid(traces.find(SERVER).pid) != os.getpgid(gateway.process.pid)
    assert gateway.process.returncode == 0


@pytest.mark.triton
def test_a_triton_that_dies_and_a_worker_that_hangs_are_replaced(tiny, client):
    expected = pytest.approx(scores_of(client.score_pairs(PAIRS, model="tiny")), abs=1e-3)
    with local_triton(tiny) as (gateway, remote, traces):
        results = remote.score_pairs(PAIRS, model="tiny")
        first = next(results)
        traces.find(SERVER).kill()
        assert scores_of([first, *results]) == expected

        def scores():
            with suppress(Error):
                return scores_of(remote.score_pairs(PAIRS, model="tiny", timeout=30))

        wait_for(scores, interval=0.5)
        hung = traces.find(WORKER)
        hung.send_signal(signal.SIGSTOP)
        assert wait_for(scores, interval=0.5) == expected
        assert has_ended(hung)
        reasons = [event["reason"] for event in gateway.events("restarting the local Triton")]
        assert reasons == ["ended", "stuck"]
        traces.find(WORKER).send_signal(signal.SIGSTOP)  # SIGTERM follows at once.
    assert gateway.process.returncode == 0


@pytest.mark.triton
def test_a_killed_gateway_leaves_nothing_even_with_a_hung_worker(tiny):
    with local_triton(tiny) as (gateway, _, traces):
        traces.find(WORKER).send_signal(signal.SIGSTOP)
        gateway.kill()


@pytest.mark.parametrize(
    ("library", "python", "cause"),
    [
        (("glibc", "2.31"), "3.11", "glibc 2.35 or later, and this system has glibc 2.31"),
        (("glibc", "2.4"), "3.11", "has glibc 2.4"),
        (("", ""), "3.11", "has another C library"),
        (("glibc", "2.35"), "3.13", "Python 3.11 or 3.12, and this is Python 3.13"),
    ],
)
@pytest.mark.skipif(platform.system() != "Linux", reason="other systems get another message")
def test_a_system_that_cannot_run_it_is_told_why(library, python, cause, monkeypatch, tmp_path):
    monkeypatch.setattr(platform, "libc_ver", lambda: library)
    monkeypatch.setattr(sysconfig, "get_python_version", lambda: python)
    with pytest.raises(SetupError, match=cause):
        TritonServer(tmp_path, [])
