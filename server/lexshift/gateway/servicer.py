"""The gRPC methods. They decode, call and encode."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import aclosing
from typing import Any, TypeVar

from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.gateway import limits, messages, queries
from lexshift.gateway.admission import Admission, Reserve
from lexshift.gateway.calls import Context
from lexshift.gateway.catalog import Catalog
from lexshift.gateway.context_scorer import ContextScorer
from lexshift.gateway.metrics import Metrics
from lexshift.gateway.pair_scorer import PairScorer, find_pair_model, find_scoring
from lexshift.gateway.query import Query, check_query, working_bytes
from lexshift.gateway.scan import scan
from lexshift.gateway.shift_cache import ShiftCache
from lexshift.gateway.study import Study
from lexshift.gateway.tally import Tally
from lexshift.text.errors import InputError
from lexshift.v1 import lexshift_pb2 as api
from lexshift.v1.lexshift_pb2_grpc import LexshiftServiceServicer

Member = TypeVar("Member")
Outcome = TypeVar("Outcome")

# A message is worked through in slices, so that a stream holds few tokens and vectors at a time.
_ITEMS_PER_SLICE = 64


class Servicer(LexshiftServiceServicer):
    def __init__(
        self,
        catalog: Catalog,
        corpus: CorpusIndex | None,
        shifts: ShiftCache,
        admission: Admission,
        metrics: Metrics,
    ) -> None:
        self._catalog = catalog
        self._corpus = corpus
        self._shifts = shifts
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
                yield messages.write_contexts(scorer.models, scores)

    async def WordChange(
        self, requests: AsyncIterator[api.WordChangeRequest], context: Context
    ) -> AsyncIterator[api.WordChangeResponse]:
        with self._admission.stream(context.peer()) as reserve:
            term, query = await queries.read_word_change(requests, reserve)
            events = self._study(query, [term], 1, reserve, lambda study: study.run([term]))
            async with aclosing(events):
                async for event in events:
                    yield api.WordChangeResponse(**event)

    async def CompareWords(
        self, request: api.CompareWordsRequest, context: Context
    ) -> AsyncIterator[api.CompareWordsResponse]:
        with self._admission.stream(context.peer()) as reserve:
            terms, query = queries.read_compare_words(request)
            events = self._study(query, terms, len(terms), reserve, lambda study: study.run(terms))
            async with aclosing(events):
                async for event in events:
                    yield api.CompareWordsResponse(**event)

    async def Scan(
        self, request: api.ScanRequest, context: Context
    ) -> AsyncIterator[api.ScanResponse]:
        with self._admission.stream(context.peer()) as reserve:
            count, query = queries.read_scan(request)
            events = self._study(query, [], count, reserve, lambda study: scan(study, count))
            async with aclosing(events):
                async for event in events:
                    yield api.ScanResponse(**event)

    async def _study(
        self,
        query: Query,
        terms: Sequence[Term],
        results: int,
        reserve: Reserve,
        run: Callable[[Study], Awaitable[list[api.WordChangeResult]]],
    ) -> AsyncGenerator[dict[str, Any], None]:
        """The fields of each response: progress while the work runs, and then its results."""
        check_query(query, terms, self._corpus)
        bundle = find_pair_model(self._catalog, query.model)
        scoring = find_scoring(bundle, query.word_scoring)
        needed = working_bytes(query, results, bundle)
        if needed > self._admission.capacity.max_held_bytes:
            raise InputError("the call is too large; ask for fewer words, periods or usages")
        reserve(needed)
        progress: asyncio.Queue[tuple[int, int] | None] = asyncio.Queue()

        async def work() -> list[api.WordChangeResult]:
            models = [await self._catalog.load(bundle)]
            for name, revision in scoring.partners.items():
                models.append(await self._catalog.load_partner(bundle.name, name, revision))
            scorers = [PairScorer(model) for model in models]
            tally = Tally(lambda *counts: progress.put_nowait(counts))
            return await run(Study(query, scorers, scoring, self._corpus, self._shifts, tally))

        task = asyncio.create_task(work())
        task.add_done_callback(lambda _: progress.put_nowait(None))
        try:
            while counts := await progress.get():
                yield {"progress": api.Progress(done=counts[0], total=counts[1])}
            for result in task.result():
                yield {"result": result}
        finally:
            task.cancel()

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
