"""Compares the words of one call between periods, and judges them against ordinary words."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from lexshift.analysis.encoded_word import EncodedWord
from lexshift.analysis.encoder import stamp_of
from lexshift.analysis.pair_scorer import PairScorer
from lexshift.analysis.progress import Progress
from lexshift.analysis.query import Query
from lexshift.analysis.reference_words import measure_shifts
from lexshift.analysis.results import CorpusStamp, Method, WordChange
from lexshift.analysis.samples import gather
from lexshift.analysis.verdicts import with_lead, with_q_values, with_verdicts
from lexshift.analysis.word_change import Finding
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.corpus.words import lemma, search_form
from lexshift.scoring.change import BOOTSTRAPS, MIN_USAGES, permutations_for
from lexshift.scoring.drift import frequency, nearest_in_frequency, reference_pool
from lexshift.scoring.word_scoring import MEAN, WordScoring
from lexshift.text.language import language_code


class Study:
    def __init__(
        self,
        query: Query,
        scorers: Sequence[PairScorer],  # the model, and then its word scoring's partners
        scoring: WordScoring,
        corpus: CorpusIndex | None,
        progress: Progress,
    ) -> None:
        self.query = query
        self.scorer = scorers[0]
        self.corpus = corpus if query.uses_corpus else None
        self.progress = progress
        self._scorers = scorers
        self._scoring = scoring

    def run(self, terms: Sequence[Term]) -> list[WordChange]:
        counts = [self._counts(term) for term in terms]
        references, workloads = self._choose_references(terms, counts)
        self.progress.expect(sum(map(self.workload, counts)) + sum(workloads.values()))
        permutations = permutations_for(len(terms) * len(self.query.period_pairs))
        results = [
            self._measure(term, self.workload(own), permutations)
            for term, own in zip(terms, counts, strict=True)
        ]
        groups = self._group_counts()
        results = [with_lead(result, groups) for result in with_q_values(results)]
        if not (self.corpus and self.query.with_drift):
            return results
        shifts = measure_shifts(workloads, self.query, self.corpus, self.scorer, self.progress)
        return [
            with_verdicts(result, [shifts[word] for word in words], groups)
            for result, words in zip(results, references, strict=True)
        ]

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

    def _measure(self, term: Term, workload: int, permutations: int) -> WordChange:
        query = self.query
        periods = gather(term, query, self.corpus, self.scorer, self.progress)
        with self.progress.part(workload) as advance:
            encoded = EncodedWord.encode(self.scorer, periods, query.seed, advance)
        finding = self._finding(term, encoded)
        comparisons = []
        for two in query.period_pairs:
            comparisons.append(finding.comparison(*two, permutations))
            if query.word_scoring != MEAN and encoded.has_enough(*two):
                scores = [encoded.scores_across(scorer, *two) for scorer in self._scorers]
                comparisons[-1] = replace(comparisons[-1], word_score=self._scoring.apply(scores))
            self.progress.heartbeat()  # many comparisons take minutes too
        return WordChange(
            word=term.word,
            model=stamp_of(*(scorer.encoder for scorer in self._scorers)),
            periods=tuple(finding.period(n, query.with_usages) for n in range(len(periods))),
            comparisons=tuple(comparisons),
            senses=tuple(finding.senses()),
            turning_point=finding.turning_point(comparisons),
            method=Method(query.size, permutations, BOOTSTRAPS),
            corpus=self._corpus_stamp(),
        )

    def _finding(self, term: Term, encoded: EncodedWord) -> Finding:
        if self.corpus is None:
            language = self.query.language and language_code(self.query.language)
            return Finding(term.word, encoded, language, None)
        common = self.corpus.vocabulary(self.query.selection).common
        return Finding(term.word, encoded, self.corpus.language, common)

    def _corpus_stamp(self) -> CorpusStamp | None:
        if self.corpus is None:
            return None
        return CorpusStamp(
            hash=self.corpus.hash,
            language=self.corpus.language,
            documents=self.corpus.documents,
            words=self.corpus.words,
            straddling_documents=self.corpus.select(self.query.selection).straddling,
        )
