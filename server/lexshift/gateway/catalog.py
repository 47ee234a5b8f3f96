"""The models on offer, each loaded on its first use."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from lexshift.gateway.backend import Backend
from lexshift.gateway.download import download
from lexshift.models.backbone import TOKENIZER_FILE
from lexshift.models.bundle import Bundle
from lexshift.models.triton_contract import Runtime
from lexshift.scoring.batch import Outputs, batches
from lexshift.scoring.errors import NotFoundError, SetupError
from lexshift.scoring.tokens import SpanTokenizer, TokenSequence

# One batch runs while the next waits. More would only make other callers queue longer.
_BATCHES_IN_FLIGHT = 2

# Called with the sequences finished, and their total.
OnProgress = Callable[[int, int], None]


@dataclass(frozen=True)
class LoadedModel:
    bundle: Bundle
    tokenizer: SpanTokenizer
    runtime: Runtime
    backend: Backend

    async def encode(
        self, sequences: Iterable[TokenSequence], on_progress: OnProgress | None = None
    ) -> dict[TokenSequence, Outputs]:
        """Each distinct sequence's output row."""
        distinct = list(dict.fromkeys(sequences))
        rows: list[Outputs] = []
        running: deque[asyncio.Task[Outputs]] = deque()

        async def collect_oldest() -> None:
            outputs = await running.popleft()
            if not np.isfinite(outputs).all():
                raise SetupError(f"{self.bundle.name!r} gives NaN; its weights are damaged")
            rows.extend(outputs)
            if on_progress:
                on_progress(len(rows), len(distinct))

        try:
            for batch in batches(distinct):
                running.append(asyncio.create_task(self.backend.encode(self.bundle, batch)))
                if len(running) == _BATCHES_IN_FLIGHT:
                    await collect_oldest()
            while running:
                await collect_oldest()
        finally:
            for task in running:
                task.cancel()
        return dict(zip(distinct, rows, strict=True))


class Catalog:
    def __init__(self, bundles: Sequence[Bundle], backend: Backend) -> None:
        """Of two bundles with one name, the later is offered."""
        self.bundles = {bundle.name: bundle for bundle in bundles}
        self.loaded: dict[str, LoadedModel] = {}
        self._backend = backend
        self._loading: dict[str, asyncio.Task[LoadedModel]] = {}

    def bundle(self, name: str) -> Bundle:
        if name not in self.bundles:
            raise NotFoundError(
                f"unknown model {name[:64]!r}; use one of {', '.join(self.bundles)}"
            )
        return self.bundles[name]

    async def load(self, bundle: Bundle) -> LoadedModel:
        name = bundle.name
        if name in self.loaded:
            return self.loaded[name]
        if name not in self._loading:
            self._loading[name] = asyncio.create_task(self._load(bundle))
        # Callers share one load, which outlives any of them that cancels.
        return await asyncio.shield(self._loading[name])

    async def _load(self, bundle: Bundle) -> LoadedModel:
        try:
            await download(lambda: bundle.backbone.file(TOKENIZER_FILE))
            tokenizer = await asyncio.to_thread(bundle.tokenizer)
            runtime = await self._backend.load(bundle)
            self.loaded[bundle.name] = LoadedModel(bundle, tokenizer, runtime, self._backend)
            return self.loaded[bundle.name]
        finally:
            del self._loading[bundle.name]
