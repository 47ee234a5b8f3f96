"""Finds the gateway's capacity, and then offers it four times as much."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass

import grpc
import psutil
from grpc_health.v1 import health_pb2, health_pb2_grpc

from helpers.usages import bank_pairs
from lexshift.v1 import lexshift_pb2 as api

PAIRS_PER_CALL = 128
CONNECTIONS = 4
MIB = 2**20


@dataclass
class OverloadReport:
    peak_pairs_per_second: float
    overloaded_pairs_per_second: float
    statuses: Counter
    idle_mib: float
    highest_mib: float
    bound_mib: float
    health_checks: int
    health_failures: int
    slowest_health_seconds: float


def run_overload(gateway, *, max_streams, seconds):
    return asyncio.run(_overload(gateway, max_streams, seconds))


async def _overload(gateway, max_streams, seconds):
    pairs = [{"first": vars(a), "second": vars(b)} for a, b in bank_pairs(PAIRS_PER_CALL)]
    # Serialised once, so that the load generator leaves the processor to the service.
    request = api.ScorePairsRequest(model="tiny", pairs=pairs).SerializeToString()
    options = [("grpc.use_local_subchannel_pool", 1)]
    channels = [grpc.aio.insecure_channel(gateway.address, options) for _ in range(CONNECTIONS + 1)]
    # The same on the wire as a stream of one message. grpc.aio's streaming client would report
    # INTERNAL of its own when a refusal overtakes its write.
    methods = [each.unary_stream("/lexshift.v1.LexshiftService/ScorePairs") for each in channels]
    health = health_pb2_grpc.HealthStub(channels[-1])
    memory = psutil.Process(gateway.process.pid).memory_info

    async def call(number):
        try:
            async for _ in methods[number % CONNECTIONS](request, timeout=300):
                pass
        except grpc.RpcError as error:
            return error.code().name
        return "OK"

    async def throughput(duration):
        before = await asyncio.to_thread(gateway.metric, "lexshift_items_total")
        started = time.monotonic()
        await asyncio.sleep(duration)
        after = await asyncio.to_thread(gateway.metric, "lexshift_items_total")
        return (after - before) / (time.monotonic() - started)

    async def with_callers(count):
        async def keep_calling(number):
            while not measuring.done():
                assert await call(number) == "OK"

        measuring = asyncio.create_task(throughput(seconds / 4))
        await asyncio.gather(*map(keep_calling, range(count)))
        return measuring.result()

    await call(0)
    idle = memory().rss
    peak = max([await with_callers(count) for count in (2, 4, 8, 16)])

    calls, memories, delays = [], [], []

    async def offer():
        started, interval = time.monotonic(), PAIRS_PER_CALL / (4 * peak)
        while True:
            calls.append(asyncio.create_task(call(len(calls))))
            await asyncio.sleep(started + len(calls) * interval - time.monotonic())

    async def probe():
        while True:
            memories.append(memory().rss)
            started = time.monotonic()
            try:
                answer = await health.Check(health_pb2.HealthCheckRequest(), timeout=5)
                is_well = answer.status == answer.SERVING
            except grpc.RpcError:
                is_well = False
            delays.append(time.monotonic() - started if is_well else None)
            await asyncio.sleep(0.25)

    background = [asyncio.create_task(offer()), asyncio.create_task(probe())]
    # Measured once the streams are all taken: calls arrive three times faster than they leave.
    await asyncio.sleep(max_streams * PAIRS_PER_CALL / (3 * peak))
    overloaded = await throughput(seconds)
    for task in background:
        task.cancel()
    statuses = Counter(await asyncio.gather(*calls))
    for channel in channels:
        await channel.close()
    return OverloadReport(
        peak_pairs_per_second=peak,
        overloaded_pairs_per_second=overloaded,
        statuses=statuses,
        idle_mib=idle / MIB,
        highest_mib=max(memories) / MIB,
        # The bound in docs/operations.md, for messages of this size.
        bound_mib=(idle + 64 * MIB + max_streams * (2 * MIB + 8 * len(request))) / MIB,
        health_checks=len(delays),
        health_failures=delays.count(None),
        slowest_health_seconds=max(filter(None, delays), default=0),
    )
