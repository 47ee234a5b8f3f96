"""Measures one word between two periods."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from lexshift.analysis.encoded_word import EncodedWord
from lexshift.analysis.results import Comparison, Quotation
from lexshift.analysis.word_senses import WordSenses
from lexshift.scoring.change import MIN_USAGES, Change, PooledChange
from lexshift.scoring.pair_means import PairMeans
from lexshift.scoring.pairing import Scores
from lexshift.scoring.resampling import Design
from lexshift.scoring.sampling import MIN_DOCUMENTS
from lexshift.scoring.shares import new_senses, sense_change, share_differs


@dataclass(frozen=True)
class Measurement:
    """A comparison that awaits its verdict, with the further facts that the verdict needs."""

    comparison: Comparison
    # Why the documents or groups are too few for a test, if they are.
    shortage: str | None = None
    # The most that any sense's share has moved. A cross-encoder has no senses.
    share_moved: float | None = None


def measure(
    word: EncodedWord,
    senses: WordSenses | None,
    periods: tuple[int, int],
    permutations: int,
    quote: Callable[[int], Quotation],
    word_score: Callable[[Scores, tuple[int, int]], float] | None = None,
) -> Measurement:
    """Compute every figure of one comparison.

    `quote` takes a position in the word's usages. `word_score` takes the table of scores, and is
    given where that score is not the plain mean.
    """
    first, second = (word.samples[period] for period in periods)
    comparison = Comparison(first.period.label, second.period.label)
    if not word.has_enough(*periods):
        reason = (
            f"too few usages: {len(first.usages)} in {comparison.earlier} and "
            f"{len(second.usages)} in {comparison.later}; each needs {MIN_USAGES}"
        )
        return Measurement(replace(comparison, reason=reason))

    design, scores, paired = word.design(*periods), word.scores(*periods), word.paired(*periods)
    means = PairMeans(scores, design)
    estimates = vars(means.estimate(word.seed)).copy()
    shortage, share_moved, p_value = _shortage(word, periods, design), None, None
    if senses:
        change = Change(senses.sharing(paired), design)
        estimates["change"] = change.estimate(word.seed)
        p_value = None if shortage else change.p_value(word.seed, permutations)
        before, after = senses.counts[list(periods)]
        share_moved = float(abs(before / before.sum() - after / after.sum()).max())
        gained, lost = (
            tuple(
                sense
                for sense in new_senses(absent / absent.sum(), present / present.sum())
                if share_differs(senses.labels[paired] == sense, design, word.seed)
            )
            for absent, present in ((before, after), (after, before))
        )
        comparison = replace(
            comparison, sense_change=sense_change(before, after), gained=gained, lost=lost
        )
    else:
        # Sampled pairs were chosen by period, so their periods cannot be permuted for a p-value.
        estimates["change"] = PooledChange(scores, design).estimate(word.seed)

    for name, estimate in estimates.items():
        if estimate:
            comparison = replace(
                comparison, **{name: estimate.value, f"{name}_interval": estimate.interval}
            )
    earlier, later = means.telling_usages()
    comparison = replace(
        comparison,
        p_value=p_value,
        word_score=word_score(scores, periods) if word_score else comparison.compare,
        few_documents=design.uses_runs,
        earlier_quotation=quote(paired[earlier]),
        later_quotation=quote(paired[len(first.paired) + later]),
    )
    return Measurement(comparison, shortage, share_moved)


def retest(
    measured: Measurement,
    word: EncodedWord,
    senses: WordSenses,
    periods: tuple[int, int],
    permutations: int,
) -> Measurement:
    """Give a comparison a finer p-value, from more permutations."""
    change = Change(senses.sharing(word.paired(*periods)), word.design(*periods))
    p_value = change.p_value(word.seed, permutations)
    return replace(measured, comparison=replace(measured.comparison, p_value=p_value))


def _shortage(word: EncodedWord, periods: tuple[int, int], design: Design) -> str | None:
    samples = [word.samples[period] for period in periods]
    for sample in samples:
        documents = len({usage.document for usage in sample.usages})
        if documents < MIN_DOCUMENTS <= sample.corpus_documents:
            return (
                f"In {sample.period.label} the word occurs in only {documents} of "
                f"{sample.corpus_documents:,} documents, whose topics would pass for a "
                "difference in meaning."
            )
    if design.is_testable:
        return None
    first, second = (len({usage.group for usage in sample.usages}) for sample in samples)
    return (
        f"The usages come from only {first} and {second} authors or other groups, so a difference "
        "may be theirs alone. To compare just these texts, group by document."
    )
