"""The models on offer, each loaded on its first use."""

import asyncio
from collections.abc import Mapping, Sequence
from weakref import WeakSet

from lexshift.backends.download import download
from lexshift.backends.logs import log
from lexshift.backends.protocol import Backend, Runner
from lexshift.gateway.fair_queue import Queues
from lexshift.gateway.loaded_model import LoadedModel
from lexshift.gateway.output_cache import OutputCache
from lexshift.models.backbone import TOKENIZER_FILE
from lexshift.models.bundle import Bundle, missing_partner
from lexshift.text.errors import NotFoundError, SetupError


class Catalog:
    """Finds a bundle by its name or revision, and loads it once for all callers."""

    def __init__(
        self, bundles: Sequence[Bundle], backend: Backend, queues: Queues, cache_bytes: int = 0
    ) -> None:
        self._cache = OutputCache(cache_bytes)
        self._backend = backend
        self._queues = queues
        # Replaced, but still in use by running calls.
        self._retired: WeakSet[Runner] = WeakSet()
        # Both by revision.
        self.loaded: dict[str, LoadedModel] = {}
        self._loading: dict[str, asyncio.Task[LoadedModel]] = {}
        self._offer(bundles)

    def bundle(self, name: str) -> Bundle:
        if name not in self.bundles:
            raise NotFoundError(
                f"unknown model {name[:64]!r}; use one of {', '.join(self.bundles)}"
            )
        return self.bundles[name]

    async def load(self, bundle: Bundle) -> LoadedModel:
        revision = bundle.revision
        if revision in self.loaded:
            return self.loaded[revision]
        if revision not in self._loading:
            self._loading[revision] = asyncio.create_task(self._load(bundle))
        # Callers share one load, which outlives any of them that cancels.
        return await asyncio.shield(self._loading[revision])

    async def load_with_partners(
        self, bundle: Bundle, partners: Mapping[str, str]
    ) -> list[LoadedModel]:
        """Load a model, and then the partners that are given by name and revision."""
        model = await self.load(bundle)
        return [model, *[await self._load_partner(bundle.name, *each) for each in partners.items()]]

    async def _load_partner(self, owner: str, name: str, revision: str) -> LoadedModel:
        """What `owner` fitted to a partner holds only for those very weights."""
        if revision not in self.by_revision:
            raise SetupError(missing_partner(owner, name, revision))
        return await self.load(self.by_revision[revision])

    async def preload(self, name: str) -> None:
        """Load a model, and the partners of its blends."""
        bundle = self.bundle(name)
        for revision in (bundle.revision, *bundle.partners.values()):
            await self.load(self.by_revision[revision])

    async def replace(self, bundles: Sequence[Bundle]) -> None:
        """Load the new revisions of the models in use, and only then offer them.

        Running calls keep the revision that they have, which is freed after the last of them.
        """
        in_use = {model.bundle.name for model in self.loaded.values()}
        try:
            for bundle in {bundle.name: bundle for bundle in bundles}.values():
                if bundle.name in in_use:
                    await self.load(bundle)
            self._offer(bundles)
        finally:
            for revision in self.loaded.keys() - self.by_revision.keys():
                self._retired.add(self.loaded.pop(revision).runner)

    async def check(self) -> bool:
        """Whether the backend is up, and every loaded model on offer answers a canary."""
        is_up = await self._backend.check()
        models = [
            model for model in self.loaded.values() if model.bundle.revision in self.by_revision
        ]
        # Retired runners are checked too, which keeps them repaired, but have no say.
        runners = [*(model.runner for model in models), *self._retired]
        verdicts = await asyncio.gather(*(runner.check() for runner in runners))
        return is_up and all(verdicts[: len(models)])

    def _offer(self, bundles: Sequence[Bundle]) -> None:
        """Of two bundles with one name the later is offered. The earlier may still be a partner."""
        self.bundles = {bundle.name: bundle for bundle in bundles}
        self.by_revision = {bundle.revision: bundle for bundle in bundles}

    async def _load(self, bundle: Bundle) -> LoadedModel:
        try:
            await download(lambda: bundle.backbone.file(TOKENIZER_FILE))
            tokenizer = await asyncio.to_thread(bundle.tokenizer)
            runner = await self._backend.load(bundle)
            self._queues.make_room(runner.runtime.batch_tokens)
            model = LoadedModel(bundle, tokenizer, runner, self._queues, self._cache)
            self.loaded[bundle.revision] = model
            log("model loaded", model=bundle.name, **model.runner.runtime.model_dump())
            return model
        finally:
            del self._loading[bundle.revision]
