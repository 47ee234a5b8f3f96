"""Spreads batches over the processor's cores, with one single-threaded pass on each.

torch would share every operation among all the cores. They then wait for each other hundreds of
times in a pass, and one busy program on the machine holds up all of them.
"""

import threading
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import torch

from lexshift.models.network import Network
from lexshift.text.batch import BATCH_TOKENS, Batch, Outputs

# A shorter pass spends too much of its time on reading the weights.
_LEAST_PASS_TOKENS = 128
# A batch of `BATCH_TOKENS` is a fraction of a millisecond's work for a large GPU.
GPU_BATCH_TOKENS = 8192


class Streams:
    """The threads that run networks on one device: one for each core, or one for a GPU."""

    def __init__(self, device: str) -> None:
        self._on_cpu = device == "cpu"
        self.count = torch.get_num_threads() if self._on_cpu else 1
        self._threads = _single_core_threads(self.count)

    @property
    def batch_tokens(self) -> int:
        """The size of batch that keeps the device busy."""
        if self._on_cpu:
            return min(BATCH_TOKENS * self.count, GPU_BATCH_TOKENS)
        return GPU_BATCH_TOKENS

    def submit(self, network: Network, batch: Batch) -> list[Future[Outputs]]:
        """Starts the passes of a batch. Their outputs, joined in order, are the batch's."""
        tokens, passes = len(batch.input_ids), 1
        if self._on_cpu:
            shared = min(self.count, tokens // _LEAST_PASS_TOKENS)
            passes = max(shared, -(-tokens // BATCH_TOKENS))
        return [self._threads.submit(network.infer, part) for part in batch.split(passes)]

    def infer(self, network: Network, batch: Batch) -> Outputs:
        """Runs a batch, and waits for its outputs."""
        return np.concatenate([each.result() for each in self.submit(network, batch)])

    def close(self) -> None:
        """Waits for the running passes, and drops those that have not begun."""
        self._threads.shutdown(cancel_futures=True)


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
