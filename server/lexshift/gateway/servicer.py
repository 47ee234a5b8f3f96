"""The gRPC methods. They decode, call and encode."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from typing import Any, TypeVar

from lexshift.corpus.index import CorpusIndex
from lexshift.gateway import limits, messages
from lexshift.gateway.admission import Admission
from lexshift.gateway.calls import Context
from lexshift.gateway.catalog import Catalog, OnProgress
from lexshift.gateway.context_scorer import ContextScorer
from lexshift.gateway.evidence import Query, check_query, gather
from lexshift.gateway.metrics import Metrics
from lexshift.gateway.pair_scorer import PairScorer, find_pair_model
from lexshift.gateway.word_change import compare_periods, working_bytes
from lexshift.scoring.errors import InputError
from lexshift.v1 import lexshift_pb2 as api
from lexshift.v1.lexshift_pb2_grpc import LexshiftServiceServicer

Member = TypeVar("Member")
Outcome = TypeVar("Outcome")

# A message is worked through in slices, so that a stream holds few tokens and vectors at a time.
_ITEMS_PER_SLICE = 64


class Servicer(LexshiftServiceServicer):
    def __init__(
        self, catalog: Catalog, corpus: CorpusIndex | None, admission: Admission, metrics: Metrics
    ) -> None:
        self._catalog = catalog
        self._corpus = corpus
        self._admission = admission
        self._metrics = metrics

    async def ListModels(
        self, request: api.ListModelsRequest, context: Context
    ) -> api.ListModelsResponse:
        return messages.write_models(self._catalog, self._admission.capacity)

    async def ScorePairs(
        self, requests: AsyncIterator[api.ScorePairsRequest], context: Context
    ) -> AsyncIterator[api.ScorePairsResponse]:
        with self._admission.stream(context.peer()):
            scorer = None
            async for request in requests:
                scorer = scorer or await PairScorer.load(self._catalog, request.model)
                scores = await self._answer(request.pairs, messages.read_usage, scorer.score_pairs)
                yield messages.write_scores(scorer.model, scores)

    async def CompareContexts(
        self, requests: AsyncIterator[api.CompareContextsRequest], context: Context
    ) -> AsyncIterator[api.CompareContextsResponse]:
        with self._admission.stream(context.peer()):
            scorer = None
            async for request in requests:
                scorer = scorer or await ContextScorer.load(
                    self._catalog, request.model, request.language, request.blends
                )
                scores = await self._answer(
                    request.pairs, messages.read_passage, scorer.score_contexts
                )
                yield messages.write_contexts(scorer.model, scores)

    async def WordChange(
        self, requests: AsyncIterator[api.WordChangeRequest], context: Context
    ) -> AsyncIterator[api.WordChangeResponse]:
        with self._admission.stream(context.peer()) as reserve:
            model, query = await messages.read_query(requests, reserve)
            check_query(query, self._corpus)
            reserve(working_bytes(query, find_pair_model(self._catalog, model)))
            progress: asyncio.Queue[tuple[int, int] | None] = asyncio.Queue()
            work = asyncio.create_task(
                self._word_change(model, query, lambda *counts: progress.put_nowait(counts))
            )
            work.add_done_callback(lambda _: progress.put_nowait(None))
            try:
                while counts := await progress.get():
                    yield messages.write_progress(*counts)
                yield work.result()
            finally:
                work.cancel()

    async def _word_change(
        self, model: str, query: Query, on_progress: OnProgress
    ) -> api.WordChangeResponse:
        scorer = await PairScorer.load(self._catalog, model)
        periods = await gather(query, self._corpus, scorer)
        comparisons = await compare_periods(scorer, periods, query.seed, on_progress)
        return await scorer.model.queues.compute(
            messages.write_change, scorer.model, periods, comparisons
        )

    async def _answer(
        self,
        pairs: Sequence[Any],
        read: Callable[[Any], Member],
        score: Callable[[Iterable[tuple[Member, Member]]], Awaitable[list[Outcome]]],
    ) -> list[Outcome]:
        if len(pairs) > limits.MAX_MESSAGE_ITEMS:
            raise InputError(
                f"a message takes at most {limits.MAX_MESSAGE_ITEMS:,} items; split it"
            )
        outcomes: list[Outcome] = []
        for start in range(0, len(pairs), _ITEMS_PER_SLICE):
            part = pairs[start : start + _ITEMS_PER_SLICE]
            # Read lazily, so that no text becomes a string until it is tokenised.
            scored = await score((read(pair.first), read(pair.second)) for pair in part)
            self._metrics.count_items(scored)
            outcomes += scored
        return outcomes
