import asyncio
import threading
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.servers import wait_for as wait_until
from lexshift.gateway.analysis_thread import checkpoint, run_analysis, wait_for
from lexshift.gateway.fair_queue import FairQueue


def test_results_and_errors_cross_between_the_thread_and_the_loop():
    async def fail():
        raise KeyError("from the loop")

    def run(analyse):
        return asyncio.run(run_analysis(FairQueue(1), analyse))

    assert run(lambda: wait_for(lambda: asyncio.sleep(0, 7)) + 1) == 8
    with pytest.raises(KeyError, match="from the loop"):
        run(lambda: wait_for(fail))
    with pytest.raises(ZeroDivisionError):
        run(lambda: 1 / 0)


def test_a_panic_ends_its_call_and_gives_the_turn_back():
    class Panic(BaseException):
        pass

    def analyse():
        raise Panic

    turns = FairQueue(1)
    with pytest.raises(RuntimeError, match="Panic"):
        asyncio.run(asyncio.wait_for(run_analysis(turns, analyse), 10))
    assert turns.running == 0


@settings(max_examples=40)
@given(st.lists(st.none() | st.integers(0, 30), min_size=1, max_size=6))
def test_threads_take_turns_and_end_whenever_their_call_is_cancelled(cancel_at):
    working, most = [], []

    def analyse():
        for _ in range(4):
            working.append(1)
            most.append(len(working))
            time.sleep(0.0002)
            working.pop()
            checkpoint()
        return "done"

    async def scenario():
        turns = FairQueue(1)
        tasks = [asyncio.create_task(run_analysis(turns, analyse)) for _ in cancel_at]
        for tick in range(31):
            for task, when in zip(tasks, cancel_at, strict=True):
                if when == tick:
                    task.cancel()
            await asyncio.sleep(0.0002)
        outcomes = await asyncio.gather(*tasks, return_exceptions=True)
        while turns.running:
            await asyncio.sleep(0.001)
        return outcomes

    for outcome, when in zip(asyncio.run(scenario()), cancel_at, strict=True):
        assert outcome == "done" or (
            when is not None and isinstance(outcome, asyncio.CancelledError)
        )
    assert max(most, default=0) <= 1
    wait_until(lambda: all(each.name != "analysis" for each in threading.enumerate()), 10, 0.001)
