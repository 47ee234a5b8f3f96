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

from benchmarks.speed.service import Gateway
from benchmarks.speed.text import Pair, for_sdk

Scorer = Callable[[Sequence[Pair]], list[float]]

_scorers: list[Scorer] = []  # in a script's process, its one scorer


@dataclass
class Side:
    name: str
    process: psutil.Process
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


def served(label: str, gateway: Gateway, model: str) -> Side:
    name = f"lexshift {label}, {gateway.runtime(model).precision}"
    return Side(name, gateway.process, lambda pairs: gateway.score(for_sdk(pairs), model))


def new_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"))


@contextmanager
def scripted(name: str, build: Callable[..., Scorer], *arguments: Any) -> Iterator[Side]:
    with new_process() as worker:
        process = psutil.Process(worker.submit(_start, build, *arguments).result())
        yield Side(name, process, lambda pairs: worker.submit(_score, pairs).result())


def _start(build: Callable[..., Scorer], *arguments: Any) -> int:
    _scorers.append(build(*arguments))
    return getpid()


def _score(pairs: Sequence[Pair]) -> list[float]:
    return _scorers[0](pairs)
