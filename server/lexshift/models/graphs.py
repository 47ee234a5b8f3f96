"""Replays a pass as one CUDA graph, where the host would otherwise start a hundred kernels."""

from dataclasses import dataclass

import torch
from torch import Tensor

from lexshift.models.encoder import Transformer
from lexshift.models.layout import Layout, Rows, Size, staged

# The sizes that are captured, in 64ths of a full batch. A pass is filled up to the next one.
_SHARES = (1, 2, 4, 8, 16, 24, 32, 40, 48, 56, 64)
# The last layer has room for an eighth of the rows, a quarter, a half or all.
_KEPT_DIVISORS = (8, 4, 2, 1)


def graph_size(layout: Layout, batch_tokens: int) -> Size | None:
    """Gives the smallest captured size that holds a pass, or None if it is too large for any."""
    for share in _SHARES:
        tokens = batch_tokens * share // _SHARES[-1]
        if tokens >= len(layout.ids):
            kept = (tokens // divisor for divisor in _KEPT_DIVISORS)
            return Size(tokens, next(each for each in kept if each >= len(layout.kept)))
    return None


@dataclass(frozen=True)
class _Graph:
    """A captured pass, with the tensors that it reads and writes."""

    graph: torch.cuda.CUDAGraph
    table: Tensor
    states: Tensor


class GraphedEncoder:
    """Runs an encoder through graphs, each captured when first needed. It is not for threads."""

    def __init__(self, encoder: Transformer, batch_tokens: int) -> None:
        self._encoder = encoder
        self._batch_tokens = batch_tokens
        self._graphs: dict[Size, _Graph] = {}
        # The graphs run one after another, so they can share their working memory.
        self._memory = torch.cuda.graph_pool_handle()
        self._capturing_stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]

    def __call__(self, layout: Layout) -> Tensor:
        """Gives what the encoder gives."""
        size = graph_size(layout, self._batch_tokens)
        if size is None:
            return self._encoder.vectors(layout)
        if size not in self._graphs:
            self._graphs[size] = self._capture(layout, size)
        captured = self._graphs[size]
        captured.table.copy_(staged(layout.table(size), captured.table.device), non_blocking=True)
        captured.graph.replay()
        return self._encoder.pool(captured.states, layout)

    def _capture(self, layout: Layout, size: Size) -> _Graph:
        table = torch.from_numpy(layout.table(size)).to(self._encoder.words.device)
        rows, graph = Rows.of(table, layout, size), torch.cuda.CUDAGraph()
        self._encoder.states(rows)  # Nothing may be compiled or set up during a capture.
        # Other threads may be loading a model, or waiting for their outputs.
        with torch.cuda.graph(graph, self._memory, self._capturing_stream, "thread_local"):
            states = self._encoder.states(rows)
        return _Graph(graph, table, states)
