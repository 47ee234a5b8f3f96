"""A model that is ready to run, and the scheduling of its batches."""

import asyncio
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from lexshift.analysis.encoder import OnProgress, OutputsBySequence
from lexshift.backends.protocol import Runner
from lexshift.gateway.analysis_thread import wait_for
from lexshift.gateway.fair_queue import Queues
from lexshift.gateway.output_cache import OutputCache
from lexshift.gateway.vector_cache import VectorCache
from lexshift.models.bundle import Bundle
from lexshift.text.batch import Outputs, batches, in_sharing_order
from lexshift.text.errors import SetupError
from lexshift.text.tokens import SpanTokenizer, TokenSequence

# One batch runs while the next waits. More would only make other callers queue longer.
_BATCHES_IN_FLIGHT = 2


@dataclass(frozen=True)
class LoadedModel:
    """The gateway's encoder for the analysis: cached, and fair to other callers."""

    bundle: Bundle
    tokenizer: SpanTokenizer
    runner: Runner
    queues: Queues
    in_memory: OutputCache
    # Set only for usages of the corpus, so that nothing of a caller's own text reaches the disk.
    on_disk: VectorCache | None = None

    @property
    def precision(self) -> str:
        """The number format that the backend runs the model in."""
        return self.runner.runtime.precision

    def encode(
        self, sequences: Iterable[TokenSequence], on_progress: OnProgress | None = None
    ) -> OutputsBySequence:
        """Give each distinct sequence's output row. It must be called on an analysis thread."""
        model, wanted = (self.bundle.revision, self.precision), list(dict.fromkeys(sequences))
        outputs = self.in_memory.get(model, wanted)
        missing = [sequence for sequence in wanted if sequence not in outputs]
        found = self.on_disk.get(model, missing) if self.on_disk else {}
        if missing := in_sharing_order(each for each in missing if each not in found):
            rows = wait_for(partial(self._run, missing, on_progress))
            fresh = dict(zip(missing, rows, strict=True))
            if self.on_disk:
                self.on_disk.keep(model, fresh)
            found |= fresh
        self.in_memory.keep(model, found)
        return outputs | found

    async def _run(
        self, sequences: list[TokenSequence], on_progress: OnProgress | None
    ) -> list[Outputs]:
        rows: list[Outputs] = []
        running: deque[asyncio.Task[Outputs]] = deque()

        async def collect_oldest() -> None:
            outputs = await running.popleft()
            if not np.isfinite(outputs).all():
                raise SetupError(f"{self.bundle.name!r} gives NaN; its weights are damaged")
            rows.extend(outputs)
            if on_progress:
                on_progress(len(rows), len(sequences))

        batch_tokens = self.queues.batch_tokens(self.runner.runtime.batch_tokens)
        try:
            for batch in batches(sequences, batch_tokens):
                work = self.queues.tokens.run(
                    len(batch.input_ids), partial(self.runner.encode, batch)
                )
                running.append(asyncio.create_task(work))
                if len(running) == _BATCHES_IN_FLIGHT:
                    await collect_oldest()
            while running:
                await collect_oldest()
        finally:
            for task in running:
                if not task.cancel() and not task.cancelled():
                    task.exception()  # or asyncio reports that nobody looked
        return rows
