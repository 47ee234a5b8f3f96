"""A model's next revision goes live under load, with either backend."""

import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.servers import wait_for
from helpers.calling import scores_of
from helpers.usages import bank_pairs
from lexshift.client import Client


def roll_out(gateway, folder, old, new):
    pair = bank_pairs(1)

    def call_until_new():
        for _ in range(100_000):
            (result,) = client.score_pairs(pair, model="tiny")
            if result.model.revision == new.revision:
                return result
            assert result.score == pytest.approx(first.score, abs=1e-4)
        return None

    # Without resuming, so that no failure is hidden.
    with Client(gateway.address, resume_seconds=0) as client, ThreadPoolExecutor() as threads:
        running = client.score_pairs(pair * 400, model="tiny")
        first = next(running)
        callers = [threads.submit(call_until_new) for _ in range(2)]
        shutil.copytree(new.folder, folder, dirs_exist_ok=True)
        gateway.process.send_signal(signal.SIGHUP)
        wait_for(lambda: gateway.events("reloaded"))
        assert all(abs(caller.result().score - first.score) > 1e-3 for caller in callers)
        rest = list(running)
    assert {result.model.revision for result in rest} == {old.revision}
    assert scores_of(rest) == pytest.approx([first.score] * 399, abs=1e-4)
    assert {call["status"] for call in gateway.events("call")} == {"OK"}
