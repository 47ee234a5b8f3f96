"""The gateway in front of real Tritons that die, hang, come and change."""

import asyncio
import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.servers import GatewayProcess, TritonProcess, is_serving, wait_for
from helpers.calling import scores_of
from helpers.rollout import roll_out
from helpers.tiny_models import make_bundle
from helpers.usages import bank_pairs
from lexshift.backends.protocol import canary
from lexshift.backends.triton import TritonBackend
from lexshift.client import Client, Error
from lexshift.training.export import export_model

pytestmark = pytest.mark.triton
PAIRS = bank_pairs(300)


@pytest.fixture(scope="module")
def repository(tmp_path_factory, tiny):
    folder = tmp_path_factory.mktemp("models")
    export_model(tiny, folder)
    return folder


@pytest.fixture(scope="module")
def tritons(repository):
    """On one port of two loopback addresses, as replicas behind a headless service are."""
    with TritonProcess(repository) as first:
        other = first.address.replace("127.0.0.1", "127.0.0.2")
        with TritonProcess(repository, other) as second:
            yield first, second


def in_front_of(tritons, folder):
    addresses = [f"--triton={triton.address}" for triton in tritons]
    return GatewayProcess(
        *addresses, "--bundle", folder, "--preload", "tiny", "--canary-seconds", 0.5
    )


def test_work_is_spread_and_survives_a_triton_that_hangs(tritons, tiny, client):
    expected = pytest.approx(scores_of(client.score_pairs(PAIRS, model="tiny")), abs=1e-3)
    with in_front_of(tritons, tiny.folder) as gateway, Client(gateway.address) as remote:
        wait_for(lambda: len(gateway.events("replica serving")) == 2)
        before = [triton.counts("tiny")[0] for triton in tritons]
        for _ in range(100):
            next(remote.score_pairs(PAIRS[:1], model="tiny"))
        assert all(t.counts("tiny")[0] - n >= 25 for t, n in zip(tritons, before, strict=True))
        tritons[0].process.send_signal(signal.SIGSTOP)
        try:
            assert scores_of(remote.score_pairs(PAIRS, model="tiny", timeout=60)) == expected
            assert is_serving(gateway.address)
        finally:
            tritons[0].process.send_signal(signal.SIGCONT)


def test_a_caller_who_cancels_costs_its_batch_mate_nothing(tritons, tiny, client):
    triton = tritons[1]
    options = ("--triton", triton.address, "--bundle", tiny.folder, "--canary-seconds", 999)
    with (
        GatewayProcess(*options, "--preload", "tiny") as gateway,
        ThreadPoolExecutor(10) as threads,
    ):
        before = triton.counts("tiny")
        callers = [Client(gateway.address) for _ in range(10)]
        calls = []
        triton.process.send_signal(signal.SIGSTOP)  # so that the requests reach it together
        try:
            for each, pair in zip(callers, PAIRS, strict=False):
                tokens = gateway.metric("lexshift_running_tokens")
                calls.append(threads.submit(scores_of, each.score_pairs([pair], model="tiny")))
                wait_for(lambda tokens=tokens: gateway.metric("lexshift_running_tokens") > tokens)
            # Every other caller leaves, so that those who stay have such batch-mates.
            for each in callers[1::2]:
                each.close()
        finally:
            triton.process.send_signal(signal.SIGCONT)
        expected = scores_of(client.score_pairs(PAIRS[:10:2], model="tiny"))
        assert [call.result()[0] for call in calls[::2]] == pytest.approx(expected, abs=1e-3)
        assert {call.exception().code for call in calls[1::2]} == {"CANCELLED"}
        wait_for(lambda: triton.counts("tiny")[0] == before[0] + 10)
        assert triton.counts("tiny")[1] < before[1] + 10


def test_a_dead_worker_is_noticed_and_replaced(tritons, tiny):
    triton = tritons[1]
    with in_front_of([triton], tiny.folder) as gateway, Client(gateway.address) as client:
        triton.kill_workers()
        assert triton.ask("is_server_ready")
        with pytest.raises(Error) as raised:
            list(client.score_pairs(PAIRS[:1], model="tiny"))
        assert (raised.value.code, "/" in raised.value.message) == ("UNAVAILABLE", False)
        wait_for(lambda: not is_serving(gateway.address))
        wait_for(lambda: is_serving(gateway.address))
        assert next(client.score_pairs(PAIRS[:1], model="tiny")).score
        assert "/" not in gateway.log.read_text()


def test_replicas_come_and_go_with_dns(tritons, tiny, monkeypatch):
    first, second = (triton.address.split(":") for triton in tritons)
    known = [first]

    def answer(*_, **__):
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", tuple(each)) for each in known]

    async def scenario():
        backend = TritonBackend([f"dns:localhost:{first[1]}"])
        await backend.start()
        runner = await backend.load(tiny)
        known[:] = [second]
        assert await backend.check()
        async with asyncio.timeout(60):
            while not await runner.check():
                await asyncio.sleep(0.1)
        before = [triton.counts("tiny")[0] for triton in tritons]
        for _ in range(10):
            await runner.encode(canary(tiny))
        await backend.close()
        return before

    monkeypatch.setattr(socket, "getaddrinfo", answer)
    before = asyncio.run(scenario())
    wait_for(lambda: tritons[1].counts("tiny")[0] >= before[1] + 10)
    assert tritons[0].counts("tiny")[0] == before[0]


def test_a_new_revision_goes_live_without_a_failed_call(
    tritons, repository, tiny, backbone, tmp_path
):
    successor = make_bundle(tmp_path / "tiny", backbone, seed=1)
    folder = shutil.copytree(tiny.folder, tmp_path / "served")
    with in_front_of(tritons[1:], folder) as gateway:
        export_model(successor, repository)
        export_model(successor, repository)
        roll_out(gateway, folder, tiny, successor)
    assert {path.name for path in (repository / "tiny").iterdir()} == {"1", "2", "config.pbtxt"}
