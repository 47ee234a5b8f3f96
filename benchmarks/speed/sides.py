"""The contenders, each in a process of its own, so that its memory is its own."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing import get_context
from os import getpid
from typing import Any

from benchmarks.servers import ModelGateway
from benchmarks.speed.text import Pair, for_sdk

Scorer = Callable[[Sequence[Pair]], list[float]]

_scorers: list[Scorer] = []  # in a script's process, its one scorer


@dataclass
class Side:
    name: str
    pid: int
    score: Scorer
    scores: list[float] = field(default_factory=list)
    seconds: float = 0

    def run(self, pairs: Sequence[Pair]) -> None:
        started = time.perf_counter()
        self.scores += self.score(pairs)
        self.seconds += time.perf_counter() - started

    @property
    def rate(self) -> float:
        return len(self.scores) / self.seconds


def served(label: str, gateway: ModelGateway) -> Side:
    name = f"lexshift {label}, {gateway.runtime().precision}"
    return Side(name, gateway.process.pid, lambda pairs: gateway.score(for_sdk(pairs)))


def new_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"))


@contextmanager
def scripted(name: str, build: Callable[..., Scorer], *arguments: Any) -> Iterator[Side]:
    with new_process() as worker:
        pid = worker.submit(_start, build, *arguments).result()
        yield Side(name, pid, lambda pairs: worker.submit(_score, pairs).result())


def _start(build: Callable[..., Scorer], *arguments: Any) -> int:
    _scorers.append(build(*arguments))
    return getpid()


def _score(pairs: Sequence[Pair]) -> list[float]:
    return _scorers[0](pairs)
