"""The contenders, each in a process of its own, so that its memory is its own."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing import get_context
from os import getpid
from typing import Any

import psutil

from benchmarks.servers import ModelGateway
from benchmarks.speed.text import Pair, for_sdk

Scorer = Callable[[Sequence[Pair]], list[float]]

_scorers: list[Scorer] = []  # in a script's process, its one scorer


@dataclass
class Side:
    """One contender, with its scores so far and the time that they took."""

    name: str
    pid: int
    score: Scorer
    scores: list[float] = field(default_factory=list)
    seconds: float = 0
    cpu_seconds: float = 0

    def run(self, pairs: Sequence[Pair]) -> None:
        """Scores pairs, and counts their time."""
        started, cpu_before = time.perf_counter(), self._cpu_time()
        self.scores += self.score(pairs)
        self.seconds += time.perf_counter() - started
        self.cpu_seconds += self._cpu_time() - cpu_before

    @property
    def rate(self) -> float:
        """Pairs a second, by the clock."""
        return len(self.scores) / self.seconds

    @property
    def cpu_rate(self) -> float:
        """Pairs for each second of processor time, which other programs disturb much less."""
        return len(self.scores) / self.cpu_seconds

    def _cpu_time(self) -> float:
        process = psutil.Process(self.pid)
        times = (each.cpu_times() for each in (process, *process.children(recursive=True)))
        return sum(each.user + each.system for each in times)


def served(label: str, gateway: ModelGateway) -> Side:
    """Makes a side of a running gateway."""
    name = f"lexshift {label}, {gateway.runtime().precision}"
    return Side(name, gateway.process.pid, lambda pairs: gateway.score(for_sdk(pairs)))


def new_process() -> ProcessPoolExecutor:
    """Makes a pool of one fresh process."""
    return ProcessPoolExecutor(1, get_context("spawn"))


@contextmanager
def scripted(name: str, build: Callable[..., Scorer], *arguments: Any) -> Iterator[Side]:
    """Makes a side of the scorer that `build` gives, in a process of its own."""
    with new_process() as worker:
        pid = worker.submit(_start, build, *arguments).result()
        yield Side(name, pid, lambda pairs: worker.submit(_score, pairs).result())


def _start(build: Callable[..., Scorer], *arguments: Any) -> int:
    _scorers.append(build(*arguments))
    return getpid()


def _score(pairs: Sequence[Pair]) -> list[float]:
    return _scorers[0](pairs)
