"""Only the shifts of many words of the corpus, each measured once and then cached."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass

from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.gateway.encoded_word import EncodedWord
from lexshift.gateway.evidence import gather
from lexshift.gateway.pair_scorer import PairScorer
from lexshift.gateway.query import Query
from lexshift.gateway.shift_cache import ShiftCache, Shifts
from lexshift.gateway.tally import Tally


@dataclass(frozen=True)
class ShiftMeter:
    """Words come with the number of their usages that will be encoded."""

    query: Query
    corpus: CorpusIndex
    scorer: PairScorer
    cache: ShiftCache

    async def work_left(self, words: Mapping[str, int]) -> int:
        return await self.scorer.model.queues.compute(
            lambda: sum(words[word] for word in words if self.cache.get(self._key(word)) is None)
        )

    async def measure(self, words: Mapping[str, int], tally: Tally) -> dict[str, Shifts]:
        compute, measured = self.scorer.model.queues.compute, {}
        for word, usages in words.items():
            shifts = await compute(self.cache.get, self._key(word))
            if shifts is None:
                periods = await gather(Term(word), self.query, self.corpus, self.scorer)
                with tally.part(usages) as advance:
                    encoded = await EncodedWord.encode(
                        self.scorer, periods, self.query.seed, advance
                    )
                shifts = [await compute(encoded.shift, *two) for two in self.query.couples]
                await compute(self.cache.keep, self._key(word), shifts)
            measured[word] = shifts
        return measured

    def _key(self, word: str) -> object:
        model, query = self.scorer.model, self.query
        encoder = model.bundle.revision, model.runner.runtime.precision, astuple(self.scorer.format)
        return self.corpus.hash, encoder, astuple(query.selection), query.size, query.sampling, word
