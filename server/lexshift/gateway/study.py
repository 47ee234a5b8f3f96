"""Compares the words of one call between periods, and judges them against ordinary words."""

from collections.abc import Iterable, Sequence

from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.corpus.words import lemma, search_form
from lexshift.gateway.encoded_word import EncodedWord
from lexshift.gateway.evidence import gather
from lexshift.gateway.finding import Finding
from lexshift.gateway.messages import write_stamp
from lexshift.gateway.pair_scorer import PairScorer
from lexshift.gateway.query import Query
from lexshift.gateway.shift_cache import ShiftCache
from lexshift.gateway.shift_meter import ShiftMeter
from lexshift.gateway.tally import Tally
from lexshift.gateway.verdicts import add_q_values, add_verdicts, choose_lead
from lexshift.scoring.change import BOOTSTRAPS, MIN_USAGES, permutations_for
from lexshift.scoring.drift import frequency, nearest_in_frequency, reference_pool
from lexshift.scoring.word_scoring import MEAN, WordScoring
from lexshift.text.language import language_code
from lexshift.v1 import lexshift_pb2 as api


class Study:
    def __init__(
        self,
        query: Query,
        scorers: Sequence[PairScorer],  # the model, and then its word scoring's partners
        scoring: WordScoring,
        corpus: CorpusIndex | None,
        cache: ShiftCache,
        tally: Tally,
    ) -> None:
        self.query = query
        self.scorer = scorers[0]
        self.corpus = corpus if query.uses_corpus else None
        self.cache = cache
        self.tally = tally
        self.compute = self.scorer.model.queues.compute
        self._scorers = scorers
        self._scoring = scoring

    async def run(self, terms: Sequence[Term]) -> list[api.WordChangeResult]:
        counts = [await self.compute(self._counts, term) for term in terms]
        references, workloads = await self.compute(self._choose_references, terms, counts)
        meter = self.corpus and ShiftMeter(self.query, self.corpus, self.scorer, self.cache)
        ahead = await meter.work_left(workloads) if meter else 0
        self.tally.expect(sum(map(self.workload, counts)) + ahead)

        permutations = permutations_for(len(terms) * len(self.query.couples))
        results = [
            await self._measure(term, self.workload(own), permutations)
            for term, own in zip(terms, counts, strict=True)
        ]
        await self.compute(add_q_values, results)
        groups = await self.compute(self._group_counts)
        for result in results:
            await self.compute(choose_lead, result, groups)
        if meter and self.query.with_drift:
            shifts = await meter.measure(workloads, self.tally)
            for result, words in zip(results, references, strict=True):
                await self.compute(add_verdicts, result, [shifts[word] for word in words], groups)
        return results

    def workload(self, counts: Iterable[int]) -> int:
        return sum(min(int(count), self.query.size) for count in counts)

    def _group_counts(self) -> Sequence[int]:
        return self.corpus.select(self.query.selection).group_counts if self.corpus else ()

    def _counts(self, term: Term) -> list[int]:
        if self.corpus is None:
            return [len(period.given) for period in self.query.periods]
        return [found.forms.total() for found in self.corpus.find(term, self.query.selection, 0)]

    def _choose_references(
        self, terms: Sequence[Term], counts: Sequence[list[int]]
    ) -> tuple[list[list[str]], dict[str, int]]:
        """Each term's reference words, and the workload of each of those."""
        if self.corpus is None or not self.query.with_drift:
            return [], {}
        spellings = [each.strip() for term in terms for each in (term.word, *term.forms)]
        asked = {*map(search_form, spellings), *(lemma(s, self.corpus.language) for s in spellings)}
        words = self.corpus.vocabulary(self.query.selection).ordinary_words(MIN_USAGES)
        frequencies = {word: frequency(own) for word, own in words.items() if word not in asked}
        pool = reference_pool(frequencies, self.query.seed)
        references = [
            nearest_in_frequency(pool, frequency(own)) if sorted(own)[-2] >= MIN_USAGES else []
            for own in counts
        ]
        return references, {word: self.workload(words[word]) for own in references for word in own}

    async def _measure(self, term: Term, workload: int, permutations: int) -> api.WordChangeResult:
        query = self.query
        periods = await gather(term, query, self.corpus, self.scorer)
        with self.tally.part(workload) as advance:
            encoded = await EncodedWord.encode(self.scorer, periods, query.seed, advance)
        finding = await self.compute(self._finding, term, encoded)
        comparisons = []
        for two in query.couples:
            comparisons.append(await self.compute(finding.comparison, *two, permutations))
            if query.word_scoring != MEAN and encoded.has_enough(*two):
                scores = [await encoded.scores_across(scorer, *two) for scorer in self._scorers]
                comparisons[-1].word_score = self._scoring.apply(scores)
            self.tally.beat()  # many comparisons take minutes too
        method = api.Method(
            sample_size=query.size, permutations=permutations, bootstraps=BOOTSTRAPS
        )
        return await self.compute(
            lambda: api.WordChangeResult(
                word=term.word,
                model=write_stamp(*(scorer.model for scorer in self._scorers)),
                periods=[finding.period(n, query.with_usages) for n in range(len(periods))],
                comparisons=comparisons,
                senses=finding.senses(),
                turning_point=finding.turning_point(comparisons),
                method=method,
                corpus=self._corpus_stamp(),
            )
        )

    def _finding(self, term: Term, encoded: EncodedWord) -> Finding:
        if self.corpus is None:
            language = self.query.language and language_code(self.query.language)
            return Finding(term.word, encoded, language, None)
        common = self.corpus.vocabulary(self.query.selection).common
        return Finding(term.word, encoded, self.corpus.language, common)

    def _corpus_stamp(self) -> api.CorpusStamp | None:
        if self.corpus is None:
            return None
        return api.CorpusStamp(
            hash=self.corpus.hash,
            language=self.corpus.language,
            documents=self.corpus.documents,
            words=self.corpus.words,
            straddling_documents=self.corpus.select(self.query.selection).straddling,
        )
