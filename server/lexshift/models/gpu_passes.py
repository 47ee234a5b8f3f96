"""Runs passes on a GPU so that the host prepares the next while the device works on the last."""

import threading

import torch
from torch import nn

from lexshift.models.encoder import Transformer
from lexshift.models.graphs import GraphedEncoder
from lexshift.models.layout import Layout
from lexshift.text.batch import Batch, Outputs

# One tile of the matrix products for each multiprocessor, so that none of them is left idle.
_TOKENS_PER_MULTIPROCESSOR = 128

# A graph's inputs are one pass's at a time, and a process can capture only one graph at a time.
_starting = threading.Lock()


def gpu_batch_tokens(device: torch.device | str) -> int:
    """Gives the size of batch that keeps a GPU busy: 5,120 on a T4, and 16,896 on an H100."""
    count: int = torch.cuda.get_device_properties(device).multi_processor_count
    return _TOKENS_PER_MULTIPROCESSOR * count


class GpuPasses:
    """The passes of one network on its GPU. Threads may share it."""

    def __init__(self, encoder: Transformer, head: nn.Module, with_graphs: bool) -> None:
        self._device, self._head = encoder.words.device, head
        self._vectors = (
            GraphedEncoder(encoder, gpu_batch_tokens(self._device))
            if with_graphs
            else encoder.vectors
        )

    def infer(self, batch: Batch) -> Outputs:
        """Queues the copies and the pass, and only then waits, while other threads queue theirs."""
        layout = Layout.of(batch)
        with torch.inference_mode(), torch.cuda.device(self._device):
            # With `blocking` the thread sleeps, where it would otherwise keep a core spinning.
            copied = torch.cuda.Event(blocking=True)  # type: ignore[no-untyped-call]
            with _starting:
                outputs = self._head(self._vectors(layout)).to("cpu", non_blocking=True)
                copied.record()
            copied.synchronize()
            rows: Outputs = outputs.numpy().copy()  # or the caller would hold pinned memory
        return rows
