"""Clients stream pairs while Tritons, their workers and the gateway are killed."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from benchmarks.servers import wait_for
from helpers.calling import scores_of
from helpers.usages import bank_pairs
from lexshift.client import Client

# A prime, so that no client or chunk falls into step with it.
DISTINCT_PAIRS = 1009
TOLERANCE = 1e-3


@dataclass
class FaultReport:
    sent: int
    answered: int
    wrong: int  # a lost, doubled or misplaced pair makes every later one wrong
    kills: Counter
    seconds: float


class Progress:
    """Lets clients send only so far, so that every kill falls in mid-stream."""

    def __init__(self):
        self.allowed = self.sent = 0
        self.changed = threading.Condition()

    def allow(self, total):
        with self.changed:
            self.allowed = total
            self.changed.notify_all()

    def take(self):
        with self.changed:
            assert self.changed.wait_for(lambda: self.sent < self.allowed, timeout=600)
            self.sent += 1


def run_faults(gateway, tritons, reference, *, clients, pairs, kills, seed):
    """`reference` is a client of an undisturbed in-process gateway."""
    generator = random.Random(seed)
    pool = bank_pairs(DISTINCT_PAIRS)
    expected = scores_of(reference.score_pairs(pool, model="tiny"))
    progress = Progress()
    under_way = threading.Semaphore(0)

    def stream(number):
        numbers = [n % DISTINCT_PAIRS for n in range(number, pairs, clients)]

        def paced():
            for position, n in enumerate(numbers):
                if position >= 96:  # the SDK's window, which it fills before it reads
                    progress.take()
                yield pool[n]

        answered = wrong = 0
        with Client(gateway.address) as client:
            for result in client.score_pairs(paced(), model="tiny", timeout=3000):
                right = answered < len(numbers) and expected[numbers[answered]]
                wrong += result.score is None or abs(result.score - right) > TOLERANCE
                answered += 1
                if answered == 1:
                    under_way.release()
        return answered, wrong

    def replicas_joined():
        return len(gateway.events("replica serving"))

    def kill(victim):
        joined, triton = replicas_joined(), generator.choice(tritons)
        if victim == "gateway":
            gateway.kill()
            gateway.start()
            wait_for(lambda: replicas_joined() == len(tritons))
            return
        if victim == "triton":
            triton.kill()
            triton.start()
        else:
            triton.kill_workers()
        wait_for(lambda: replicas_joined() > joined, 180)

    victims = [("triton", "worker", "gateway")[n % 3] for n in range(kills)]
    generator.shuffle(victims)
    share = (pairs - 96 * clients) // kills
    wait_for(lambda: replicas_joined() >= len(tritons))
    started = time.monotonic()
    with ThreadPoolExecutor(clients) as threads:
        streams = [threads.submit(stream, number) for number in range(clients)]
        try:
            assert all(under_way.acquire(timeout=120) for _ in streams)
            for number, victim in enumerate(victims):
                progress.allow((number + 1) * share)
                wait_for(lambda n=number: progress.sent >= (n + 0.5) * share, 300, 0.002)
                kill(victim)
        finally:
            progress.allow(pairs)
        answered, wrong = map(sum, zip(*(each.result() for each in streams), strict=True))
    return FaultReport(pairs, answered, wrong, Counter(victims), time.monotonic() - started)
