"""The shifts of many words of the corpus, without their other figures."""

from collections.abc import Mapping

from lexshift.analysis.encoded_word import EncodedWord
from lexshift.analysis.pair_scorer import PairScorer
from lexshift.analysis.progress import Progress
from lexshift.analysis.query import Query
from lexshift.analysis.samples import gather
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term

Shifts = list[float | None]  # one for each pair of periods


def measure_shifts(
    words: Mapping[str, int],
    query: Query,
    corpus: CorpusIndex,
    scorer: PairScorer,
    progress: Progress,
) -> dict[str, Shifts]:
    """Words come with the number of their usages that will be encoded."""
    measured = {}
    for word, usages in words.items():
        periods = gather(Term(word), query, corpus, scorer, progress)
        with progress.part(usages) as advance:
            encoded = EncodedWord.encode(scorer, periods, query.seed, advance)
        measured[word] = [encoded.shift(*two) for two in query.period_pairs]
    return measured
