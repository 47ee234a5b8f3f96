"""The paragraph that describes a run, for a paper."""

from collections.abc import Iterator, Sequence

from lexshift.cli.output.ranking import share_over_line
from lexshift.cli.run_record import RunRecord
from lexshift.client import WordChange
from lexshift.corpus.words import has_lemmas
from lexshift.scoring.drift import LINE_DEVIATIONS, REFERENCE_WORDS
from lexshift.scoring.verdict import SIGNIFICANCE


def methods_paragraph(changes: Sequence[WordChange], record: RunRecord) -> str:
    return " ".join([*_sampling(changes, record), *_statistics(changes, record)])


def _unit(record: RunRecord) -> str:
    column = record.settings.group_by
    return f"“{column}” group" if column else "document"


def _sampling(changes: Sequence[WordChange], record: RunRecord) -> Iterator[str]:
    corpus, model, settings, method = (
        record.corpus,
        record.model,
        record.settings,
        changes[0].method,
    )
    *first, last = (period.label for period in changes[0].periods)
    yield (
        f"We compared the periods {', '.join(first)} and {last} of a corpus of "
        f"{corpus.documents:,} documents and {corpus.words:,} words (hash {corpus.hash}) with "
        f"lexshift {record.lexshift}, model {model.name} (revision {model.revision}, "
        f"{model.precision}), seed {settings.seed}."
    )
    if method.searched_words:
        yield (
            f"A first pass over a third of the texts ranked {method.searched_words:,} words; the "
            f"top {len(changes)} were tested on the rest, and only that test is reported."
        )
    if method.divided_documents:
        yield f"With so few {_unit(record)}s, the texts were divided in blocks of sentences."
    found = "by lemma" if has_lemmas(corpus.language) else "as spelt"
    if any((settings.words or {}).values()):
        found += " or by listed forms"
    drawn = (
        "uniformly, without the longest and shortest quarter of the sentences or those with the "
        "word at an edge"
        if settings.sampling == "paper"
        else f"with each {_unit(record)} giving one in turn"
    )
    yield (
        f"Words were found {found}, and a reprinted sentence was counted once. Up to "
        f"{method.sample_size} usages were drawn for each period, {drawn}."
    )


def _statistics(changes: Sequence[WordChange], record: RunRecord) -> Iterator[str]:
    method, unit = changes[0].method, _unit(record)
    yield (
        "A word-in-context model scored pairs of usages from 1 (unrelated) to 4 (identical). "
        "COMPARE is the mean score across two periods (Schlechtweg et al. 2018; Arefyev et al. "
        "2021). The shift is the mean of the two within-period scores minus COMPARE, without "
        f"pairs from one {unit}. The 95% intervals come from {method.bootstraps:,} bootstrap "
        f"samples of whole {unit}s."
    )
    if method.tests:
        yield (
            f"The p-values come from {method.permutations:,} permutations of whole {unit}s, and "
            f"the q-values follow Benjamini and Hochberg over {method.tests:,} tests."
        )
    if any(each.few_documents for change in changes for each in change.comparisons):
        yield (
            f"Where a period had under five {unit}s, runs of consecutive usages were resampled "
            "instead, which understates the uncertainty."
        )
    if (share := share_over_line(changes)) is not None:
        test = f"q < {SIGNIFICANCE}" if method.tests else "its interval lay above 0"
        largest = "largest significant " if len(changes[0].periods) > 2 else ""
        yield (
            f"Following Dubossarsky, Weinshall and Grossman (2017), each word was set beside "
            f"{REFERENCE_WORDS} reference words of like frequency, drawn by lot and sampled alike. "
            f"It was called changed if {test} and its {largest}shift lay over {LINE_DEVIATIONS} "
            f"scaled median absolute deviations above the median of theirs; on average {share:.0%} "
            "of the reference words pass that line."
        )
    if any(change.senses for change in changes):
        yield (
            "Senses are average-linkage clusters of the same scores. They are model-labelled, and "
            "no person has checked them."
        )
