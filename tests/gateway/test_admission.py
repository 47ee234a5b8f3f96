"""Limits, fairness and dropped work, on a real gateway whose encoder can be held."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from queue import SimpleQueue

import grpc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.servers import free_address, is_serving, wait_for
from helpers.calling import scores_of
from helpers.usages import MONEY, RIVER, bank_pairs, bank_usages
from lexshift.analysis.query import Period, Query
from lexshift.backends.in_process import InProcessBackend
from lexshift.client import Client, Error
from lexshift.gateway import limits
from lexshift.gateway.fair_queue import FairQueue, Queues, caller
from lexshift.gateway.limits import Capacity
from lexshift.gateway.memory import working_bytes
from lexshift.gateway.server import GatewaySettings
from lexshift.local.private_gateway import gateway_thread
from lexshift.models.bundle import find_bundle
from lexshift.models.network import Network
from lexshift.text.batch import Batch
from lexshift.v1 import lexshift_pb2 as api
from lexshift.v1.lexshift_pb2_grpc import LexshiftServiceStub

PERIODS = {"old": bank_usages(RIVER, 5), "new": bank_usages(MONEY, 5)}


class Encoder:
    """Notes the sequences in each forward pass, and starts none while it is held."""

    def __init__(self):
        self.passes = []
        self.free = threading.Event()
        self.waiting_tokens = None


@pytest.fixture
def encoder(monkeypatch):
    encoder, infer, start = Encoder(), Network.infer, Queues.__init__

    def held(network, batch):
        if len(batch.input_ids) == 1:  # the canary of another test's gateway
            return infer(network, batch)
        encoder.passes.append(len(batch.lengths))
        assert encoder.free.wait(60)
        return infer(network, batch)

    def watched(queue, capacity):
        start(queue, capacity)
        encoder.waiting_tokens = lambda: queue.tokens.waiting

    monkeypatch.setattr(Network, "infer", held)
    # Each pass is then one whole batch, however many cores there are.
    monkeypatch.setattr(Batch, "split", lambda batch, _: [batch])
    monkeypatch.setattr(Queues, "__init__", watched)
    yield encoder
    encoder.free.set()


@pytest.fixture
def gateway(tiny):
    with ExitStack() as stack:

        def start(**capacity):
            offered = GatewaySettings(
                [tiny], InProcessBackend, capacity=Capacity(**capacity), canary_seconds=999
            )
            address = free_address()  # callers are told apart by their ports
            stack.enter_context(gateway_thread(offered, address))
            return address

        yield start


def request(pairs):
    pairs = [{"first": vars(first), "second": vars(second)} for first, second in pairs]
    return api.ScorePairsRequest(model="tiny", pairs=pairs)


@contextmanager
def connection(address, *options):
    with grpc.insecure_channel(
        address, [("grpc.use_local_subchannel_pool", 1), *options]
    ) as channel:
        yield LexshiftServiceStub(channel)


def test_a_call_over_the_stream_limits_is_refused_at_once(gateway, encoder):
    address = gateway(max_streams=4, max_queued_tokens=1)
    one = request(bank_pairs(1))
    with (
        connection(address) as a,
        connection(address) as b,
        connection(address) as c,
        Client(address) as third,
    ):
        held = [a.ScorePairs(iter([one])) for _ in range(2)]
        wait_for(lambda: encoder.passes and encoder.waiting_tokens())
        each = encoder.waiting_tokens()
        assert "one connection may have 2" in a.ScorePairs(iter([one])).details()
        held.append(b.ScorePairs(iter([one])))
        wait_for(lambda: encoder.waiting_tokens() == 2 * each)
        assert b.ScorePairs(iter([one])).code().name == "RESOURCE_EXHAUSTED"
        held.append(c.ScorePairs(iter([one])))  # the last place is for a newcomer
        wait_for(lambda: encoder.waiting_tokens() == 3 * each)
        with pytest.raises(Error) as raised:
            third.word_change("bank", PERIODS, model="tiny")
        assert raised.value.code == "RESOURCE_EXHAUSTED"
        assert is_serving(address)
        assert third.list_models()[0].limits.max_streams == 4
        encoder.free.set()
        assert [len(list(call)) for call in held] == [1] * 4
        assert third.word_change("bank", PERIODS, model="tiny").comparisons[0].compare


def test_word_change_calls_share_a_memory_budget_and_give_it_back(gateway, encoder):
    def shift(periods):
        return client.word_change("bank", periods, model="tiny").comparisons[0].shift

    query = Query([Period(label) for label in PERIODS])
    budget = working_bytes(query, [[5, 5]], find_bundle("base")) * 3 // 2
    with Client(gateway(max_held_bytes=budget)) as client, ThreadPoolExecutor(1) as pool:
        with pytest.raises(Error, match="too large"):
            shift(PERIODS | {"new": bank_usages(MONEY, 50)})
        held = pool.submit(shift, PERIODS)
        wait_for(lambda: encoder.passes)
        with pytest.raises(Error, match="no memory to spare"):
            shift(PERIODS)
        encoder.free.set()
        assert {held.result(), *(shift(PERIODS) for _ in range(9))} == {held.result()}


def test_oversize_messages_are_refused_before_any_work(gateway, encoder):
    many = api.ScorePairsRequest(model="tiny", pairs=[{}] * 10_001)
    large = api.ScorePairsRequest(model="tiny", pairs=[{"first": {"text": "x" * 2**22}}])
    with connection(gateway()) as stub:
        codes = [stub.ScorePairs(iter([message])).code().name for message in (many, large)]
    assert (codes, encoder.passes) == (["INVALID_ARGUMENT", "RESOURCE_EXHAUSTED"], [])


def test_a_small_caller_goes_ahead_of_a_bulk_callers_backlog(gateway, encoder):
    address = gateway(max_queued_tokens=1)
    with connection(address) as bulk, connection(address) as small:
        backlog = [bulk.ScorePairs(iter([request(bank_pairs(10))])) for _ in range(30)]
        wait_for(lambda: encoder.waiting_tokens() > 28 * 250)
        time.sleep(0.5)
        before = encoder.waiting_tokens()
        call = small.ScorePairs(iter([request(bank_pairs(1))]))
        wait_for(lambda: encoder.waiting_tokens() > before)
        encoder.free.set()
        assert all(len(list(each)) == 1 for each in [call, *backlog])
    assert encoder.passes.index(2) <= 2


@pytest.mark.parametrize("how", ["cancelled", pytest.param("expired", marks=pytest.mark.slow)])
def test_abandoned_work_is_dropped_and_others_get_their_scores(gateway, encoder, client, how):
    address = gateway(max_queued_tokens=1)
    with (
        connection(address) as leaving,
        Client(address) as staying,
        ThreadPoolExecutor() as threads,
    ):
        call = leaving.ScorePairs(
            iter([request(bank_pairs(500))]), timeout=5 if how == "expired" else None
        )
        wait_for(lambda: encoder.passes and encoder.waiting_tokens())
        before = encoder.waiting_tokens()
        scores = threads.submit(scores_of, staying.score_pairs(bank_pairs(3), model="tiny"))
        wait_for(lambda: encoder.waiting_tokens() > before)
        if how == "cancelled":
            call.cancel()
        wait_for(lambda: encoder.waiting_tokens() < before)
        encoder.free.set()
        scores.result()
    assert encoder.passes[1:] == [6]
    assert scores.result() == pytest.approx(
        scores_of(client.score_pairs(bank_pairs(3), model="tiny"))
    )


@pytest.mark.slow
def test_a_client_that_writes_before_it_reads_is_held_back_and_then_answered(gateway):
    # Bad pairs are answered without the encoder, so 100,000 take little time.
    chunk = api.ScorePairsRequest(model="tiny", pairs=[{"first": {"text": "x" * 200}}] * 100)
    written = []

    def chunks():
        for number in range(1000):
            written.append(number)
            yield chunk

    with connection(gateway(), ("grpc.http2.bdp_probe", 0)) as stub:
        call = stub.ScorePairs(chunks(), timeout=120)

        def has_stalled():
            before = len(written)
            time.sleep(1)
            return len(written) == before > 1

        wait_for(has_stalled)
        assert len(written) < 500
        assert sum(len(response.results) for response in call) == 100_000


def test_keepalive_pings_do_not_close_a_silent_call(gateway, encoder):
    pings = ("grpc.keepalive_time_ms", 1000), ("grpc.http2.max_pings_without_data", 0)
    with connection(gateway(), *pings) as stub:
        call = stub.ScorePairs(iter([request(bank_pairs(1))]))
        time.sleep(6)  # gRPC's default allows three pings
        encoder.free.set()
        assert len(list(call)) == 1


def test_a_stream_of_newcomers_does_not_starve_a_longer_call():
    async def scenario():
        queue = FairQueue(1)

        async def call(name, pieces):
            caller.set(name)
            for _ in range(pieces):
                await queue.run(1, lambda: asyncio.sleep(0))

        async def newcomers(number):
            for count in range(100):
                if long.done():
                    return count
                await call(f"{number} {count}", 1)
            return 100

        long = asyncio.create_task(call("long", 5))
        assert max(await asyncio.gather(*map(newcomers, range(8)))) < 10

    asyncio.run(scenario())


def test_work_that_goes_first_passes_only_its_own_callers_work():
    async def scenario():
        queue, order = FairQueue(1), []

        async def job(name, first):
            async def work():
                order.append(name)

            caller.set(name[0])
            await queue.run(1, work, first)

        await asyncio.gather(*(job(name, name == "a3") for name in ("a1", "b1", "a2", "a3")))
        return order

    assert asyncio.run(scenario()) == ["a1", "b1", "a3", "a2"]


def test_a_stalled_upload_is_ended(gateway, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_PAUSE_SECONDS", 0.2)
    silence = SimpleQueue()
    with connection(gateway()) as stub:
        assert "no request came" in stub.WordChange(iter(silence.get, None), timeout=30).details()
    silence.put(None)


jobs = st.tuples(st.sampled_from("abc"), st.integers(1, 10), st.none() | st.integers(0, 12))


@given(st.lists(jobs, max_size=20))
def test_the_queue_keeps_its_bound_and_loses_no_place(jobs):
    async def scenario():
        queue, running, highest = FairQueue(10), [], []

        async def work(tokens):
            running.append(tokens)
            highest.append(sum(running))
            await asyncio.sleep(0)
            running.remove(tokens)
            return tokens

        async def job(name, tokens):
            caller.set(name)
            return await queue.run(tokens, lambda: work(tokens))

        tasks = [asyncio.create_task(job(name, tokens)) for name, tokens, _ in jobs]
        for tick in range(300):
            await asyncio.sleep(0)
            for task, (_, _, cancel_at) in zip(tasks, jobs, strict=True):
                if cancel_at == tick:
                    task.cancel()
        assert max(highest, default=0) <= 10
        assert queue.running == queue.waiting == 0
        for task, (_, tokens, cancel_at) in zip(tasks, jobs, strict=True):
            assert (cancel_at is not None and task.cancelled()) or task.result() == tokens

    asyncio.run(scenario())


def test_a_cross_encoder_that_reads_more_reserves_more():
    query, bundle = Query([Period(str(n)) for n in range(40)]), find_bundle("deepmistake")
    architecture = bundle.manifest.architecture.model_copy(update={"both_orders": False})
    lighter = replace(
        bundle, manifest=bundle.manifest.model_copy(update={"architecture": architecture})
    )
    one_order, both_orders = (
        working_bytes(query, [[100] * 40], each) for each in (lighter, bundle)
    )
    assert both_orders > 1.4 * one_order
