"""The gRPC methods. They decode a request, schedule the analysis and encode its result."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from lexshift.analysis import results
from lexshift.analysis.concordance import count_forms, list_usages
from lexshift.analysis.context_scorer import ContextScorer, find_blends, partners_of
from lexshift.analysis.encoder import stamp_of
from lexshift.analysis.first_pass import first_pass_bytes
from lexshift.analysis.pair_scorer import PairScorer, find_scoring
from lexshift.analysis.progress import Progress
from lexshift.analysis.query import Query, check_model, check_query
from lexshift.analysis.scan import scan
from lexshift.analysis.study import Study, count_usages
from lexshift.analysis.turnover import new_and_gone_words
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.gateway import limits
from lexshift.gateway.admission import Admission, Reserve
from lexshift.gateway.analysis_thread import checkpoint, run_analysis
from lexshift.gateway.catalog import Catalog
from lexshift.gateway.codec import requests as decode
from lexshift.gateway.codec import responses as encode
from lexshift.gateway.interceptor import CallContext
from lexshift.gateway.memory import working_bytes
from lexshift.gateway.metrics import Metrics
from lexshift.gateway.vector_cache import VectorCache
from lexshift.models.bundle import DEFAULT_MODEL, Bundle, default_context_model
from lexshift.models.manifest import ContextManifest, PairManifest
from lexshift.text.errors import InputError
from lexshift.text.language import language_code
from lexshift.v1 import lexshift_pb2 as api
from lexshift.v1.lexshift_pb2_grpc import LexshiftServiceServicer

Member = TypeVar("Member")
Outcome = TypeVar("Outcome")

# A message is worked through in slices, so that a stream holds few tokens and vectors at a time.
_ITEMS_PER_SLICE = 64


class Servicer(LexshiftServiceServicer):
    """Answers the calls of `lexshift.v1.LexshiftService`, whose methods the API documents."""

    def __init__(
        self,
        catalog: Catalog,
        corpus: CorpusIndex | None,
        vectors: VectorCache | None,
        admission: Admission,
        metrics: Metrics,
    ) -> None:
        self._catalog = catalog
        self._corpus = corpus
        self._vectors = vectors
        self._admission = admission
        self._metrics = metrics
        self._turns = admission.queues.analysis

    async def ListModels(
        self, request: api.ListModelsRequest, context: CallContext
    ) -> api.ListModelsResponse:
        capacity, queues = self._admission.capacity, self._admission.queues
        return encode.write_models(self._catalog, capacity, queues.tokens.capacity)

    async def ScorePairs(
        self, requests: AsyncIterator[api.ScorePairsRequest], context: CallContext
    ) -> AsyncIterator[api.ScorePairsResponse]:
        with self._admission.stream(context.peer()):
            scorer = None
            async for request in requests:
                if scorer is None:
                    scorer = PairScorer(await self._catalog.load(self._pair_model(request.model)))
                scores = await self._answer(request.pairs, decode.read_usage, scorer.score_pairs)
                yield encode.write_scores(stamp_of(scorer.encoder), scores)

    async def CompareContexts(
        self, requests: AsyncIterator[api.CompareContextsRequest], context: CallContext
    ) -> AsyncIterator[api.CompareContextsResponse]:
        with self._admission.stream(context.peer()):
            scorer = None
            async for request in requests:
                scorer = scorer or await self._context_scorer(request)
                scores = await self._answer(
                    request.pairs, decode.read_passage, scorer.score_contexts
                )
                yield encode.write_contexts(stamp_of(*scorer.encoders), scores)

    async def WordChange(
        self, requests: AsyncIterator[api.WordChangeRequest], context: CallContext
    ) -> AsyncIterator[api.WordChangeResponse]:
        with self._admission.stream(context.peer()) as reserve:
            model, term, query = await decode.read_word_change(requests, reserve)
            async with aclosing(self._study(model, query, [term], reserve)) as events:
                async for event in events:
                    yield api.WordChangeResponse(**event)

    async def CompareWords(
        self, request: api.CompareWordsRequest, context: CallContext
    ) -> AsyncIterator[api.CompareWordsResponse]:
        with self._admission.stream(context.peer()) as reserve:
            terms, query = decode.read_compare_words(request)
            async with aclosing(self._study(request.model, query, terms, reserve)) as events:
                async for event in events:
                    yield api.CompareWordsResponse(**event)

    async def Scan(
        self, request: api.ScanRequest, context: CallContext
    ) -> AsyncIterator[api.ScanResponse]:
        with self._admission.stream(context.peer()) as reserve:
            count, min_usages, query = decode.read_scan(request)
            study = self._study(request.model, query, [], reserve, count, min_usages)
            async with aclosing(study) as events:
                async for event in events:
                    yield api.ScanResponse(**event)

    async def Concordance(
        self, request: api.ConcordanceRequest, context: CallContext
    ) -> AsyncIterator[api.ConcordanceResponse]:
        with self._admission.stream(context.peer()):
            term, query, corpus = self._listing(request)
            lines = list_usages(term, query, corpus, decode.read_order(request), request.context)
            next_chunk = partial(encode.write_concordance, lines)
            while (response := await run_analysis(self._turns, next_chunk)).lines:
                yield response

    async def CountForms(
        self, request: api.CountFormsRequest, context: CallContext
    ) -> AsyncIterator[api.CountFormsResponse]:
        with self._admission.stream(context.peer()):
            count = partial(count_forms, *self._listing(request))
            for counts in await run_analysis(self._turns, count):
                yield api.CountFormsResponse(counts=encode.fields_of(counts))

    async def NewAndGoneWords(
        self, request: api.NewAndGoneWordsRequest, context: CallContext
    ) -> AsyncIterator[api.NewAndGoneWordsResponse]:
        with self._admission.stream(context.peer()):
            query = decode.read_new_and_gone(request)
            check_query(query, [], self._corpus)
            assert self._corpus, "checked with the query"
            search = partial(new_and_gone_words, query, self._corpus, checkpoint)
            next_chunk = partial(
                encode.write_turnover, iter(await run_analysis(self._turns, search))
            )
            while (response := await run_analysis(self._turns, next_chunk)).words:
                yield response

    def _listing(
        self, request: api.ConcordanceRequest | api.CountFormsRequest
    ) -> tuple[Term, Query, CorpusIndex]:
        term, query = decode.read_listing(request)
        check_query(query, [term], self._corpus)
        assert self._corpus, "checked with the query"
        return term, query, self._corpus

    def _pair_model(self, name: str) -> Bundle:
        bundle = self._catalog.bundle(name or DEFAULT_MODEL)
        bundle.manifest_as(PairManifest)  # before a download that would be of no use
        return bundle

    async def _context_scorer(self, request: api.CompareContextsRequest) -> ContextScorer:
        language = language_code(request.language) if request.language else None
        bundle = self._catalog.bundle(request.model or default_context_model(language))
        manifest = bundle.manifest_as(ContextManifest)
        blends = find_blends(manifest, request.blends, language)
        partners = partners_of(manifest, blends)
        model, *others = await self._catalog.load_with_partners(bundle, partners)
        return ContextScorer(model, blends, dict(zip(partners, others, strict=True)))

    async def _study(
        self,
        model: str,
        query: Query,
        terms: Sequence[Term],
        reserve: Reserve,
        candidates: int = 0,
        min_usages: int = 0,
    ) -> AsyncGenerator[dict[str, Any], None]:
        """Give the fields of each response: progress while the work runs, and then its results.

        With `candidates`, a scan finds so many terms, among the words that have `min_usages`.
        """
        check_query(query, terms, self._corpus)
        bundle = self._pair_model(model)
        check_model(query, bundle)  # before a download that would be of no use
        partners = find_scoring(bundle, query.word_scoring).partners
        counts = await run_analysis(self._turns, partial(self._counts, query, terms, candidates))
        needed = working_bytes(query, counts, bundle)
        if candidates and self._corpus:
            needed += first_pass_bytes(self._corpus)
        if needed > self._admission.capacity.max_held_bytes:
            raise InputError("the call is too large; ask for fewer words, periods or usages")
        reserve(needed)
        reports: asyncio.Queue[tuple[int, int] | None] = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def report(done: int, total: int) -> None:
            loop.call_soon_threadsafe(reports.put_nowait, (done, total))

        async def work() -> list[results.WordChange]:
            models = await self._catalog.load_with_partners(bundle, partners)
            # A loaded revision may have come from a bundle with other thresholds.
            models[0] = replace(models[0], bundle=bundle)
            on_disk = self._vectors if query.subcorpora else None
            scorer, *others = (PairScorer(replace(each, on_disk=on_disk)) for each in models)
            study = Study(query, scorer, self._corpus, others, Progress(report, checkpoint))
            if candidates:
                return await run_analysis(self._turns, partial(scan, study, candidates, min_usages))
            return await run_analysis(self._turns, partial(study.run, terms))

        task = asyncio.create_task(work())
        task.add_done_callback(lambda _: reports.put_nowait(None))
        try:
            while step := await reports.get():
                yield {"progress": api.Progress(done=step[0], total=step[1])}
            for result in task.result():
                yield {"result": encode.fields_of(result)}
        finally:
            task.cancel()

    def _counts(self, query: Query, terms: Sequence[Term], candidates: int) -> list[list[int]]:
        """Give each word's usages in each period, as far as they decide the memory needed."""
        if self._corpus and query.subcorpora:
            self._corpus.select(query.selection)  # so that a wrong column fails before a download
            if not query.all_usages:
                return [[query.size] * len(query.periods)] * (candidates or len(terms))
        return [count_usages(term, query, self._corpus) for term in terms]

    async def _answer(
        self,
        pairs: Sequence[Any],
        read: Callable[[Any], Member],
        score: Callable[[Iterable[tuple[Member, Member]]], list[Outcome]],
    ) -> list[Outcome]:
        if len(pairs) > limits.MAX_MESSAGE_ITEMS:
            raise InputError(
                f"a message takes at most {limits.MAX_MESSAGE_ITEMS:,} items; split it"
            )
        outcomes: list[Outcome] = []
        for start in range(0, len(pairs), _ITEMS_PER_SLICE):
            part = pairs[start : start + _ITEMS_PER_SLICE]
            # Read lazily, so that no text becomes a string until it is tokenised.
            items = ((read(pair.first), read(pair.second)) for pair in part)
            scored = await run_analysis(self._turns, partial(score, items))
            self._metrics.count_items(scored)
            outcomes += scored
        return outcomes
