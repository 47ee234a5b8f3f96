"""A scan's first pass: a rough `change` for every word, from a few usages of each."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import harmonic_mean

import numpy as np
from numpy.typing import NDArray

from lexshift.analysis.encoded_word import EncodedWord
from lexshift.analysis.encoder import OnProgress
from lexshift.analysis.pair_scorer import PairScorer
from lexshift.analysis.progress import Progress
from lexshift.analysis.query import Query
from lexshift.analysis.samples import PeriodSample, read_found
from lexshift.analysis.sense_vectors import common_form, with_form
from lexshift.corpus.index.corpus_index import CorpusIndex, Found
from lexshift.corpus.words import is_unspaced
from lexshift.scoring.change import Change, PooledChange
from lexshift.scoring.resampling import Design
from lexshift.scoring.senses import sense_sharing
from lexshift.text.pieces import SentencePieces
from lexshift.text.tokens import Window
from lexshift.text.usage import Usage

SAMPLE_SIZE = 10

# Words share sentences only within a group, which is held in memory until it has been read.
_USAGES_PER_GROUP = 50_000
_BYTES_PER_USAGE = 5000  # its text, its tokens with their offsets, and its vector in half precision
_PIECE_TOKENS = 32
# For a model that has to read each usage apart.
_SIDE_TOKENS = 12
# What one call has encoded is cached, so an interrupted scan loses no more than this.
_USAGES_PER_CALL = 1000

Samples = Sequence[PeriodSample]
Changes = list[tuple[float, tuple[int, int]]]  # each with its two periods


@dataclass(frozen=True)
class Candidate:
    """A word with its largest rough change, and the two periods that give it."""

    word: str
    merit: float  # the change, discounted if the samples are short
    periods: tuple[int, int]
    is_levelled: bool  # whether it was read with one form in all its usages


class FirstPass:
    """Ranks words. `sample` gives a word's samples, or None if they could tell nothing."""

    def __init__(
        self,
        query: Query,
        scorer: PairScorer,
        corpus: CorpusIndex,
        progress: Progress,
        sample: Callable[[str], Sequence[Found] | None],
    ) -> None:
        self._query, self._corpus, self._progress, self._sample = query, corpus, progress, sample
        self._scorer = PairScorer(scorer.encoder, _SIDE_TOKENS)
        self._architecture = scorer.manifest.architecture

    def measure(self, workloads: Mapping[str, int]) -> list[Candidate]:
        """Measure each word, which comes with about the number of usages that it needs."""
        candidates = []
        for group in _groups(workloads):
            with self._progress.part(sum(workloads[word] for word in group)) as advance:
                # A sentence that several words share cannot hold another form of any of them.
                candidates += self._read(group, not self._architecture.reads_every_word, advance)
        return candidates

    def best_first(self, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
        """Give the candidates by falling merit, without the part that their forms account for.

        A shift from one inflection to another can pass for a change. So when a word comes to the
        top, it is read again with one form in all its usages, and takes the place that it earns.
        """
        waiting = [(-each.merit, each.word, each) for each in candidates]
        heapq.heapify(waiting)
        while waiting:
            *_, best = heapq.heappop(waiting)
            if best.is_levelled:
                yield best
                continue
            for again in self._read([best.word], level=True):
                heapq.heappush(waiting, (-again.merit, again.word, again))
            self._progress.heartbeat()

    def _read(
        self, words: Sequence[str], level: bool, on_progress: OnProgress | None = None
    ) -> list[Candidate]:
        longest = min(_PIECE_TOKENS, self._architecture.longest_sequence - 2)
        pieces = SentencePieces(self._scorer.encoder.tokenizer, longest)
        samples = {}
        for word in words:
            self._progress.checkpoint()
            if found := self._sample(word):
                # Without spaces, one token of running text often holds a word and its neighbour.
                is_shared = self._architecture.reads_every_word and not is_unspaced(word)
                window = pieces.window if is_shared else self._scorer.window
                read = _in_one_form(word, found, window) if level else window
                samples[word] = read_found(found, self._query, self._corpus, read, self._progress)
        measure = self._by_vectors if self._architecture.has_vectors else self._by_pairs
        candidates = []
        for (word, own), changes in zip(
            samples.items(), measure(samples, on_progress), strict=True
        ):
            if merits := [(change * _weight(own[a], own[b]), (a, b)) for change, (a, b) in changes]:
                candidates.append(Candidate(word, *max(merits), is_levelled=level))
        return candidates

    def _by_vectors(
        self, words: Mapping[str, Samples], on_progress: OnProgress | None
    ) -> Iterator[Changes]:
        every = [sample for samples in words.values() for sample in samples]
        windows = [each.window for sample in every for each in sample.usages]
        vectors = self._vectors(windows, on_progress)
        parts = pairwise([0, *accumulate(len(sample.usages) for sample in every)])
        for samples in words.values():
            own = [vectors[slice(*next(parts))].astype(np.float32) for _ in samples]
            changes = []
            for a, b in self._query.period_pairs:
                if len(own[a]) and len(own[b]):
                    both = np.vstack([own[a], own[b]])
                    chances = sense_sharing(both, self._scorer.manifest.calibration)
                    design = Design.of(samples[a].sources(), samples[b].sources())
                    changes.append((Change(chances, design).value, (a, b)))
            self._progress.checkpoint()
            yield changes

    def _by_pairs(
        self, words: Mapping[str, Samples], on_progress: OnProgress | None
    ) -> Iterator[Changes]:
        for done, (word, samples) in enumerate(words.items(), start=1):
            encoded = EncodedWord(word, samples, self._scorer, self._query, min_usages=2)
            if on_progress:
                on_progress(done, len(words))
            yield [
                (PooledChange(encoded.scores(*two), encoded.design(*two)).value, two)
                for two in self._query.period_pairs
                if encoded.has_enough(*two)
            ]

    def _vectors(
        self, windows: Sequence[Window], on_progress: OnProgress | None
    ) -> NDArray[np.float16]:
        """The encoder reads equal tokens once if they come in one call, whatever their targets."""
        vectors, done = np.empty((0, 0), np.float16), 0
        for positions in _calls(windows):
            rows = self._scorer.vectors([windows[n] for n in positions])
            if not done:
                vectors = np.empty((len(windows), rows.shape[1]), np.float16)
            vectors[positions] = rows
            done += len(positions)
            if on_progress:
                on_progress(done, len(windows))
        return vectors


def first_pass_bytes(corpus: CorpusIndex) -> int:
    """Estimate the most memory that a first pass holds."""
    return _BYTES_PER_USAGE * min(_USAGES_PER_GROUP, corpus.words)


def _weight(*samples: PeriodSample) -> float:
    """Fewer usages give large changes by chance, which would fill the list with rare words."""
    return math.sqrt(harmonic_mean([len(each.usages) for each in samples]) / SAMPLE_SIZE)


def _in_one_form(
    word: str, found: Sequence[Found], window: Callable[[Usage], Window]
) -> Callable[[Usage], Window]:
    form = common_form(word, [hit.usage for period in found for hit in period.sample])
    return lambda usage: window(with_form(usage, form))


def _groups(workloads: Mapping[str, int]) -> Iterator[list[str]]:
    group: list[str] = []
    usages = 0
    for word, workload in workloads.items():
        if group and usages + workload > _USAGES_PER_GROUP:
            yield group
            group, usages = [], 0
        group.append(word)
        usages += workload
    if group:
        yield group


def _calls(windows: Sequence[Window]) -> Iterator[list[int]]:
    """Divide the windows' positions into calls, and keep those with the same tokens together."""
    by_tokens: dict[tuple[int, ...], list[int]] = {}
    for position, window in enumerate(windows):
        by_tokens.setdefault(window.ids, []).append(position)
    call: list[int] = []
    for positions in by_tokens.values():
        call += positions
        if len(call) >= _USAGES_PER_CALL:
            yield call
            call = []
    if call:
        yield call
