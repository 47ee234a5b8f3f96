"""Signals, reloads, metrics and resumed streams, with the gateway as a process."""

import itertools
import logging
import shutil
import signal
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from benchmarks.servers import GatewayProcess, is_serving, wait_for
from helpers.calling import scores_of
from helpers.rollout import roll_out
from helpers.tiny_models import make_bundle
from helpers.usages import MONEY, RIVER, bank_pairs, bank_usages
from lexshift.backends.in_process import InProcessBackend
from lexshift.backends.logs import JsonFormatter
from lexshift.client import Client, Error, Usage
from lexshift.gateway.server import GatewaySettings
from lexshift.local.private_gateway import private_gateway
from lexshift.models.network import Network

PAIRS = bank_pairs(600)


@pytest.fixture
def folder(tiny, tmp_path):
    return shutil.copytree(tiny.folder, tmp_path / "served")


@pytest.fixture
def gateway(folder):
    with GatewayProcess("--bundle", folder, "--preload", "tiny") as gateway:
        yield gateway


@pytest.fixture
def successor(backbone, tmp_path):
    return make_bundle(tmp_path / "tiny", backbone, seed=1)


def test_reflection_lists_the_services(address):
    with grpc.insecure_channel(address) as channel:
        services = ProtoReflectionDescriptorDatabase(channel).get_services()
    assert {"lexshift.v1.LexshiftService", "grpc.health.v1.Health"} <= set(services)


def test_metrics_count_and_sigterm_lets_a_running_call_finish(gateway):
    with Client(gateway.address, resume_seconds=0) as client:
        list(client.score_pairs([PAIRS[0], PAIRS[1], (PAIRS[0][0], Usage("", 0, 0))], model="tiny"))
        assert gateway.metric("lexshift_calls_total", method="ScorePairs", status="OK") == 1
        assert [gateway.metric("lexshift_items_total", outcome=o) for o in ("ok", "error")] == [
            2,
            1,
        ]
        assert urllib.request.urlopen(f"{gateway.http}/ready").status == 200

        results = client.score_pairs(PAIRS, model="tiny")
        next(results)
        gateway.process.terminate()
        wait_for(lambda: not gateway.metric("lexshift_serving"))
        with pytest.raises(OSError, match="503"):
            urllib.request.urlopen(f"{gateway.http}/ready")
        assert gateway.metric("lexshift_open_streams") == 1
        assert len(list(results)) == len(PAIRS) - 1
    assert gateway.process.wait(30) == 0


def test_a_health_watcher_sees_the_end_and_does_not_delay_it(gateway):
    with grpc.insecure_channel(gateway.address) as channel:
        statuses = health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest())
        assert next(statuses).status == health_pb2.HealthCheckResponse.SERVING
        gateway.process.terminate()
        assert next(statuses).status == health_pb2.HealthCheckResponse.NOT_SERVING
        assert gateway.process.wait(30) == 0


def test_a_missing_partner_is_noticed_at_start(lexshift, tiny_bert):
    status, _, err = lexshift("serve", "--listen", ":0", "--bundle", tiny_bert.folder)
    assert (status, "'tiny'" in err and "--bundle" in err) == (1, True)


def test_a_second_signal_ends_the_drain_and_the_sdk_gives_up_within_its_budget(gateway):
    with Client(gateway.address, resume_seconds=1) as client:
        results = client.score_pairs(itertools.cycle(PAIRS), model="tiny")
        next(results)
        gateway.process.terminate()
        wait_for(lambda: gateway.events("draining"))
        gateway.process.terminate()
        assert gateway.process.wait(30) == 0
        with pytest.raises(Error, match=r"stream broke after .* was lost"):
            list(results)


def test_broken_calls_are_resumed(gateway, client):
    periods = {"old": bank_usages(RIVER, 1000), "new": bank_usages(MONEY, 1000)}
    with Client(gateway.address) as remote, ThreadPoolExecutor() as threads:
        results = remote.score_pairs(PAIRS, model="tiny")
        scores = scores_of(itertools.islice(results, 50))
        killed = []

        def kill_once(*_):
            if not killed:
                killed.append(gateway.kill())

        change = threads.submit(
            remote.word_change, "bank", periods, model="tiny", on_progress=kill_once
        )
        wait_for(lambda: killed)
        gateway.start()
        scores += scores_of(results)
        assert change.result().periods[0].used == 1000
    assert scores == pytest.approx(scores_of(client.score_pairs(PAIRS, model="tiny")), abs=1e-4)
    wait_for(lambda: {e["method"] for e in gateway.events("call")} == {"ScorePairs", "WordChange"})


def test_a_resumed_stream_never_mixes_revisions(gateway, folder, successor, tiny):
    with Client(gateway.address) as client:
        results = client.score_pairs(PAIRS, model="tiny")
        revisions = {next(results).model.revision}
        gateway.kill()
        shutil.copytree(successor.folder, folder, dirs_exist_ok=True)
        gateway.start()
        with pytest.raises(Error, match=f"to {successor.revision} meanwhile") as raised:
            revisions.update(result.model.revision for result in results)
    assert (raised.value.code, revisions) == ("ABORTED", {tiny.revision})


def test_a_new_revision_goes_live_without_a_failed_call(gateway, folder, tiny, successor):
    (folder / "weights.safetensors").write_bytes(b"half a copy")
    gateway.process.send_signal(signal.SIGHUP)
    wait_for(lambda: gateway.events("reload failed"))
    roll_out(gateway, folder, tiny, successor)


def test_health_follows_the_canary_and_a_bug_tells_nothing(tiny, monkeypatch, caplog):
    def broken(*_):
        raise RuntimeError("secret text in /secret/path")

    offered = GatewaySettings([tiny], InProcessBackend, preload=["tiny"], canary_seconds=0.05)
    with private_gateway(offered) as address, Client(address) as client:
        assert is_serving(address)
        with monkeypatch.context() as patch:
            patch.setattr(Network, "infer", broken)
            wait_for(lambda: not is_serving(address))
            with pytest.raises(Error) as raised:
                list(client.score_pairs(PAIRS[:1], model="tiny"))
        wait_for(lambda: is_serving(address))
    logging.getLogger("library").error("secret")
    logged = "".join(map(JsonFormatter().format, caplog.records))
    assert raised.value.code == "INTERNAL"
    assert raised.value.request_id in logged
    assert "RuntimeError" in logged
    assert "secret" not in logged + raised.value.message
