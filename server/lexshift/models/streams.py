"""Cuts and joins batches into passes, and runs each pass on a thread of its own.

On a processor each core runs a single-threaded pass. torch would share every operation among all
the cores. They then wait for each other hundreds of times in a pass, and one busy program on the
machine holds up all of them.
"""

import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import torch

from lexshift.models.allocator import keep_working_memory
from lexshift.models.gpu_passes import gpu_batch_tokens
from lexshift.models.network import Network
from lexshift.text.batch import BATCH_TOKENS, Batch, Outputs

# A shorter pass spends too much of its time on reading the weights.
_LEAST_PASS_TOKENS = 128
# With more, a caller would wait too long for another's batch.
_MOST_CPU_BATCH_TOKENS = 8192
# One pass runs on the GPU while the next is queued behind it.
_GPU_THREADS = 2
# `infer_each` packs so many batches ahead, so that no thread has to wait for one.
_BATCHES_AHEAD = 2


@dataclass(frozen=True, eq=False)
class _Part:
    """A part of a batch, which waits for a thread."""

    network: Network
    batch: Batch
    whole: Batch
    outputs: Future[Outputs] = field(default_factory=Future)


class Streams:
    """The threads that run networks on one device: one for each core, or two for a GPU."""

    def __init__(self, device: str) -> None:
        self._on_cpu = device == "cpu"
        self.count = torch.get_num_threads() if self._on_cpu else _GPU_THREADS
        self._pass_tokens = BATCH_TOKENS if self._on_cpu else gpu_batch_tokens(device)
        self._threads = _single_core_threads(self.count)
        self._waiting: list[_Part] = []
        self._lock = threading.Lock()
        if self._on_cpu:
            keep_working_memory()

    @property
    def batch_tokens(self) -> int:
        """The size of batch that keeps the device busy."""
        if self._on_cpu:
            return min(self._pass_tokens * self.count, _MOST_CPU_BATCH_TOKENS)
        return self._pass_tokens

    def submit(self, network: Network, batch: Batch) -> list[Future[Outputs]]:
        """Starts the passes of a batch. Their outputs, joined in order, are the batch's."""
        tokens = len(batch.input_ids)
        shared = min(self.count, tokens // _LEAST_PASS_TOKENS) if self._on_cpu else 1
        passes = max(shared, -(-tokens // self._pass_tokens))
        parts = [_Part(network, each, batch) for each in batch.split(passes)]
        with self._lock:
            for part in parts:
                self._threads.submit(self._run_pass)
                self._waiting.append(part)
        return [part.outputs for part in parts]

    def infer(self, network: Network, batch: Batch) -> Outputs:
        """Runs a batch, and waits for its outputs."""
        return _joined(self.submit(network, batch))

    def infer_each(self, network: Network, batches: Iterable[Batch]) -> Iterator[Outputs]:
        """Gives the outputs of one batch after another, while the next ones are under way."""
        started: deque[list[Future[Outputs]]] = deque()
        try:
            for batch in batches:
                started.append(self.submit(network, batch))
                if len(started) > _BATCHES_AHEAD:
                    yield _joined(started.popleft())
            while started:
                yield _joined(started.popleft())
        finally:
            for futures in started:
                for future in futures:
                    future.cancel()

    def close(self) -> None:
        """Waits for the running passes, and drops those that have not begun."""
        self._threads.shutdown(cancel_futures=True)
        for part in self._waiting:
            part.outputs.cancel()

    def _run_pass(self) -> None:
        parts = [part for part in self._take() if part.outputs.set_running_or_notify_cancel()]
        if not parts:
            return
        try:
            outputs = parts[0].network.infer(Batch.join([part.batch for part in parts]))
        except BaseException as error:  # or the callers would wait for ever
            for part in parts:
                part.outputs.set_exception(error)
            return
        for part in parts:
            rows = len(part.batch.lengths)
            part.outputs.set_result(outputs[:rows])
            outputs = outputs[rows:]

    def _take(self) -> list[_Part]:
        """Takes the oldest part, and those of other batches that fit into its pass."""
        with self._lock:
            taken, left = self._waiting[:1], []
            tokens = sum(len(part.batch.input_ids) for part in taken)
            # The parts of one batch were cut for different threads, so they are not joined again.
            wholes = {id(part.whole) for part in taken}
            for part in self._waiting[1:]:
                fits = tokens + len(part.batch.input_ids) <= self._pass_tokens
                if fits and part.network is taken[0].network and id(part.whole) not in wholes:
                    taken.append(part)
                    tokens += len(part.batch.input_ids)
                    wholes.add(id(part.whole))
                else:
                    left.append(part)
            self._waiting = left
        return taken


def _joined(parts: Sequence[Future[Outputs]]) -> Outputs:
    outputs = [part.result() for part in parts]
    return np.concatenate(outputs) if len(outputs) > 1 else outputs[0]


def _single_core_threads(count: int) -> ThreadPoolExecutor:
    threads, all_started = ThreadPoolExecutor(count, "encoder"), threading.Barrier(count)

    def use_one_core(_: int) -> None:
        torch.get_num_threads()  # A thread's first call would otherwise undo the next line.
        torch.set_num_threads(1)
        all_started.wait()

    default = torch.get_num_threads()
    list(threads.map(use_one_core, range(count)))
    # They have also set the number for threads yet to start, such as those of a user's notebook.
    torch.set_num_threads(default)
    return threads
