"""Compares words between periods, from their samples to their verdicts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

from lexshift.analysis.attestations import with_attestations
from lexshift.analysis.comparison import Measurement, measure, retest
from lexshift.analysis.concordance import corpus_stamp
from lexshift.analysis.context_statistics import function_words, surroundings_of
from lexshift.analysis.encoded_word import EncodedWord
from lexshift.analysis.encoder import stamp_of
from lexshift.analysis.examples import Examples, read_examples
from lexshift.analysis.flags import raised_flags
from lexshift.analysis.pair_scorer import PairScorer, find_scoring
from lexshift.analysis.period_summary import summarise_period, with_corpus_counts
from lexshift.analysis.progress import Progress
from lexshift.analysis.query import Query, check_model
from lexshift.analysis.quotations import quote
from lexshift.analysis.reference_words import ReferenceWords
from lexshift.analysis.results import Method, PeriodSummary, Quotation, WordChange
from lexshift.analysis.samples import gather_samples, grouping_column
from lexshift.analysis.verdicts import MeasuredWord, judge_words
from lexshift.analysis.word_senses import WordSenses
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.corpus.words import lemma, lemma_language
from lexshift.scoring.pairing import Scores
from lexshift.scoring.resampling import (
    BOOTSTRAPS,
    first_permutations,
    further_permutations,
    is_settled,
    permutations_for,
)
from lexshift.scoring.word_scoring import MEAN


def count_usages(term: Term, query: Query, corpus: CorpusIndex | None) -> list[int]:
    """Count the usages that each period has of a word."""
    if corpus is None or not query.subcorpora:
        return [len(period.given) for period in query.periods]
    return [found.forms.total() for found in corpus.find(term, query.selection, 0)]


class Study:
    """One query, with the model and the corpus that answer it.

    `partners` are the further models that the query's word scoring needs, in its order.
    """

    def __init__(
        self,
        query: Query,
        scorer: PairScorer,
        corpus: CorpusIndex | None = None,
        partners: Sequence[PairScorer] = (),
        progress: Progress | None = None,
    ) -> None:
        check_model(query, scorer.encoder.bundle)
        self.query, self.scorer = query, scorer
        self.corpus = corpus if query.subcorpora else None
        self.progress = progress or Progress()
        self._partners = partners
        self._language = self.corpus.language if self.corpus else query.language

    def run(self, terms: Sequence[Term]) -> list[WordChange]:
        """Give each word's result, with q-values over them all."""
        query, language = self.query, self._language
        examples = [
            read_examples(term, query.examples.get(term.word, ()), language, self.scorer)
            for term in terms
        ]
        counts = []
        for term in terms:
            counts.append(count_usages(term, query, self.corpus))
            self.progress.checkpoint()
        workloads = [sum(own) if query.all_usages else query.workload(own) for own in counts]
        references = None
        if self.corpus and query.with_drift:
            references = ReferenceWords(terms, counts, query, self.corpus)
        self.progress.expect(sum(workloads) + (references.workload if references else 0))

        tests = len(terms) * len(query.period_pairs)
        words = zip(terms, examples, workloads, strict=True)
        results = judge_words([self._measure_word(*word, tests) for word in words])
        return references.place(results, self.scorer, self.progress) if references else results

    def _measure_word(
        self, term: Term, examples: Examples | None, workload: int, tests: int
    ) -> MeasuredWord:
        query, progress = self.query, self.progress
        samples = gather_samples(term, query, self.corpus, self.scorer, progress)
        with progress.part(workload) as advance:
            word = EncodedWord(term.word, samples, self.scorer, query, advance)
        senses = (
            None if word.sense_vectors is None else WordSenses(word, word.sense_vectors, examples)
        )

        def quote_at(position: int) -> Quotation:
            each = word.usages[position]
            return (
                senses.quote(position) if senses else quote(each.usage, each.years, each.metadata)
            )

        language = lemma_language(self._language)
        ignored = self._function_words | {lemma(word.form or term.word, language).lower()}
        around = [surroundings_of(each.usage, language, ignored) for each in word.usages]
        quoted: list[Quotation] = []
        if query.with_usages:
            quoted = senses.quote_all() if senses else [*map(quote_at, range(len(word.usages)))]
        periods = tuple(
            summarise_period(term.word, sample, around[part], quoted[part])
            for sample, part in zip(samples, word.members, strict=True)
        )
        if self.corpus:
            periods = tuple(with_corpus_counts(periods, term, query, self.corpus))
        word_score = None if query.word_scoring == MEAN else partial(self._word_score, word)
        measurements = []
        for two in query.period_pairs:
            measured = measure(word, senses, two, first_permutations(tests), quote_at, word_score)
            measurements.append(_with_flags(measured, [periods[number] for number in two]))
            progress.heartbeat()  # many comparisons take minutes too
        if senses:
            self._refine_p_values(measurements, word, senses, tests)
        described = senses.describe(around) if senses else []
        if senses and self.corpus and query.with_attestations:
            everywhere = replace(query.selection, fold=None)
            lines = list(self.corpus.concordance(term, everywhere, keep_copies=False))
            described = with_attestations(described, lines, word, senses, progress)
        result = WordChange(
            word=term.word,
            model=stamp_of(self.scorer.encoder, *(each.encoder for each in self._partners)),
            corpus=corpus_stamp(self.corpus, query) if self.corpus else None,
            method=self._method(permutations_for(tests)),
            periods=periods,
            senses=tuple(described),
            over_time=query.is_over_time,
        )
        return MeasuredWord(result, measurements)

    def _refine_p_values(
        self, measurements: list[Measurement], word: EncodedWord, senses: WordSenses, tests: int
    ) -> None:
        """Spend more permutations on the small p-values, as far as their q-values need it."""
        done = first_permutations(tests)
        while more := further_permutations(
            [each.comparison.p_value for each in measurements], done, tests
        ):
            for number, two in enumerate(self.query.period_pairs):
                if not is_settled(measurements[number].comparison.p_value, done):
                    measurements[number] = retest(measurements[number], word, senses, two, more)
                    self.progress.heartbeat()
            done = more

    def _word_score(self, word: EncodedWord, table: Scores, two: tuple[int, int]) -> float:
        scoring = find_scoring(self.scorer.encoder.bundle, self.query.word_scoring)
        return scoring.apply(word.scores_across(table, self._partners, *two))

    @cached_property
    def _function_words(self) -> frozenset[str]:
        in_corpus = self.corpus.vocabulary(self.query.selection).common if self.corpus else ()
        return function_words(self._language, in_corpus)

    def _method(self, permutations: int) -> Method:
        return Method(
            sample_size=self.query.size,
            all_usages=self.query.all_usages,
            group_by=grouping_column(self.query, self.corpus) if self.corpus else None,
            change_threshold=self.scorer.encoder.bundle.thresholds.min_change,
            permutations=permutations,
            bootstraps=BOOTSTRAPS,
        )


def _with_flags(measured: Measurement, sides: Sequence[PeriodSummary]) -> Measurement:
    if measured.comparison.reason:
        return measured
    flags = dict(raised_flags(measured.comparison, sides))
    comparison = replace(measured.comparison, flags=tuple(flags), flag_causes=tuple(flags.values()))
    return replace(measured, comparison=comparison)
