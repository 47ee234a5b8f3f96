"""Short versions of `make soak`."""

import pytest

from benchmarks.servers import is_serving
from soak.bad_requests import ALLOWED_STATUSES, run_bad_requests
from soak.faults import run_faults
from soak.overload import run_overload
from soak.service import tiny_service

pytestmark = pytest.mark.triton
MAX_STREAMS = 24


@pytest.fixture(scope="module")
def service(tmp_path_factory, tiny, tiny_bert, corpus):
    with tiny_service(
        tmp_path_factory.mktemp("soak"), [tiny, tiny_bert], corpus, MAX_STREAMS
    ) as up:
        yield up


def test_no_pair_is_lost_while_processes_are_killed(service, client):
    report = run_faults(*service, client, clients=8, pairs=6000, kills=3, seed=0)
    assert (report.answered, report.wrong) == (6000, 0)
    assert report.kills == {"triton": 1, "worker": 1, "gateway": 1}


def test_overload_is_refused_within_the_memory_bound(service):
    report = run_overload(service[0], max_streams=MAX_STREAMS, seconds=4)
    assert report.statuses.keys() == {"OK", "RESOURCE_EXHAUSTED"}
    assert report.highest_mib <= report.bound_mib
    # A run this short is noisy, so it only shows that throughput does not collapse.
    assert report.overloaded_pairs_per_second > report.peak_pairs_per_second / 2
    assert report.health_checks > report.health_failures == 0


def test_bad_requests_get_clear_refusals(service):
    gateway, _ = service
    assert run_bad_requests(gateway.address, count=600, seed=0).keys() == ALLOWED_STATUSES
    assert is_serving(gateway.address)
    assert gateway.events("internal error") == []
