"""The gRPC methods. They decode, call and encode."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import grpc

from lexshift.corpus.index import CorpusIndex
from lexshift.gateway import messages
from lexshift.gateway.catalog import Catalog, OnProgress
from lexshift.gateway.context_scorer import ContextScorer
from lexshift.gateway.evidence import Query, check_query, gather
from lexshift.gateway.pair_scorer import PairScorer
from lexshift.gateway.word_change import compare_periods
from lexshift.scoring import errors
from lexshift.v1 import lexshift_pb2 as api
from lexshift.v1.lexshift_pb2_grpc import LexshiftServiceServicer

_log = logging.getLogger(__name__)

_STATUS = {
    errors.InputError: grpc.StatusCode.INVALID_ARGUMENT,
    errors.NotFoundError: grpc.StatusCode.NOT_FOUND,
    errors.SetupError: grpc.StatusCode.FAILED_PRECONDITION,
    errors.UnavailableError: grpc.StatusCode.UNAVAILABLE,
}

# Lets a client tell our UNAVAILABLE from a lost connection.
_OUR_ERROR = (("lexshift-error", "1"),)

Context = grpc.aio.ServicerContext[Any, Any]


class Servicer(LexshiftServiceServicer):
    def __init__(self, catalog: Catalog, corpus: CorpusIndex | None) -> None:
        self._catalog = catalog
        self._corpus = corpus

    async def ListModels(
        self, request: api.ListModelsRequest, context: Context
    ) -> api.ListModelsResponse:
        return messages.write_models(self._catalog)

    async def ScorePairs(
        self, requests: AsyncIterator[api.ScorePairsRequest], context: Context
    ) -> AsyncIterator[api.ScorePairsResponse]:
        async with _answering(context):
            scorer = None
            async for request in requests:
                scorer = scorer or await PairScorer.load(self._catalog, request.model)
                pairs = [
                    (messages.read_usage(pair.first), messages.read_usage(pair.second))
                    for pair in request.pairs
                ]
                yield messages.write_scores(scorer.model, await scorer.score_pairs(pairs))

    async def CompareContexts(
        self, requests: AsyncIterator[api.CompareContextsRequest], context: Context
    ) -> AsyncIterator[api.CompareContextsResponse]:
        async with _answering(context):
            scorer = None
            async for request in requests:
                scorer = scorer or await ContextScorer.load(
                    self._catalog, request.model, request.language, request.blends
                )
                items = [
                    (messages.read_passage(pair.first), messages.read_passage(pair.second))
                    for pair in request.pairs
                ]
                yield messages.write_contexts(scorer.model, await scorer.score_contexts(items))

    async def WordChange(
        self, requests: AsyncIterator[api.WordChangeRequest], context: Context
    ) -> AsyncIterator[api.WordChangeResponse]:
        async with _answering(context):
            model, query = await messages.read_query(requests)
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
        check_query(query, self._corpus)
        scorer = await PairScorer.load(self._catalog, model)
        periods = await asyncio.to_thread(gather, query, self._corpus, scorer.window)
        comparisons = await compare_periods(scorer, periods, query.seed, on_progress)
        return messages.write_change(scorer.model, periods, comparisons)


@asynccontextmanager
async def _answering(context: Context) -> AsyncIterator[None]:
    """Give each failure its status. A bug's message may hold text or paths, so it stays here."""
    # Headers commit the call, so that a client retries connections and not a failed download.
    await context.send_initial_metadata(())
    try:
        yield
    except errors.LexshiftError as error:
        await context.abort(_STATUS[type(error)], str(error), _OUR_ERROR)
    except Exception:
        _log.exception("a call failed")
        await context.abort(grpc.StatusCode.INTERNAL, "the gateway failed; its log says why")
