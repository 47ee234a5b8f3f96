"""The paragraph that describes a run, for a paper."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lexshift.analysis.attestations import SURE_CONFIDENCE
from lexshift.analysis.turnover import MIN_PRESENT, MIN_RATE_RATIO
from lexshift.cli.output.ranking import share_over_line
from lexshift.cli.output.wording import counted, listed, verdict_words
from lexshift.cli.run_record import RunRecord
from lexshift.client import WordChange
from lexshift.corpus.words import has_lemmas
from lexshift.scoring.change import MIN_USAGES
from lexshift.scoring.drift import LINE_DEVIATIONS
from lexshift.scoring.shares import ABSENT_SHARE, MIN_GROWTH, PRESENT_SHARE
from lexshift.scoring.verdict import MIN_SHARE_MOVED, SIGNIFICANCE, WITHOUT_NEW_SENSE, Verdict


def methods_paragraph(
    words: Sequence[WordChange], record: RunRecord, with_turnover: bool = False
) -> str:
    """What was done, in sentences that a paper can take over."""
    run = _Run(words, record)
    parts = [_corpus, _sampling, _senses, _measures, _uncertainty, _verdicts, _reference_words]
    if with_turnover:
        parts.append(_turnover)
    return " ".join([*(sentence for part in parts for sentence in part(run)), *record.notices])


def selection_words(record: RunRecord) -> str:
    """The run's filters, as in "whose party is Whig or Republican"; empty if it has none."""
    where = record.settings.where
    return " and ".join(f"whose {name} is {listed(values, 'or')}" for name, values in where.items())


@dataclass(frozen=True)
class _Run:
    words: Sequence[WordChange]
    record: RunRecord

    @property
    def over_time(self) -> bool:
        return self.words[0].over_time

    @property
    def part(self) -> str:
        """What is compared."""
        return "period" if self.over_time else "group"

    @property
    def figure(self) -> str:
        """What the headline figure is called."""
        return "change" if self.over_time else "difference"

    @property
    def source(self) -> str:
        """What usages that are not independent of each other share."""
        return "source" if self.words[0].method.group_by else "document"

    @property
    def has_senses(self) -> bool:
        """A cross-encoder finds none."""
        return any(word.senses for word in self.words)

    @property
    def label_counts(self) -> dict[str, int]:
        """How many usages the user labelled, for each word that has any."""
        return {word: len(own) for word, own in self.record.settings.senses.items() if own}


def _corpus(run: _Run) -> Iterator[str]:
    record, method = run.record, run.words[0].method
    corpus, model, settings = record.corpus, record.model, record.settings
    compared = f"the {run.part}s {listed([period.label for period in run.words[0].periods])}"
    if settings.compare:
        years = f", {settings.periods[0].short}" if len(settings.periods) == 1 else ""
        compared += f" (by “{settings.compare.column}”{years})"
    yield (
        f"We compared {compared} in a corpus of {counted(corpus.documents, 'document')} and "
        f"{counted(corpus.words, 'word')} (hash {corpus.hash}) with lexshift {record.lexshift}, "
        f"model {model.name} (revision {model.revision}, {model.precision}), seed {settings.seed}."
    )
    if selection := selection_words(record):
        yield f"Only documents {selection} were used."
    if method.group_by:
        yield f"Documents with the same “{method.group_by}” count as one source."
    if corpus.straddling_documents:
        yield (
            f"We left out {counted(corpus.straddling_documents, 'document')} whose years lie only "
            "partly within the years that were selected."
        )
    if method.searched_words:
        yield (
            f"A first pass over a third of the texts ranked {method.searched_words:,} words; the "
            f"top {len(run.words)} were tested on the rest, and only that test is reported."
        )
    if method.min_usages:
        yield f"A word was ranked if two {run.part}s each had {method.min_usages:,} usages or more."
    if method.divided_documents:
        yield (
            f"There were too few {run.source}s to keep some for the test, so the first pass and "
            "the test read different passages of the same ones."
        )


def _sampling(run: _Run) -> Iterator[str]:
    settings, method = run.record.settings, run.words[0].method
    found = "by lemma" if has_lemmas(run.record.corpus.language) else "as spelt"
    if any((settings.words or {}).values()):
        found += " or by listed forms"
    copies = sum(period.copies for word in run.words for period in word.periods)
    yield (
        f"Words were found {found}. Reprints, near-copies and boilerplate were set aside "
        f"({counted(copies, 'usage')})."
    )
    drawn = (
        "uniformly, without the longest and shortest quarter of the sentences or those with the "
        "word at an edge"
        if settings.sampling == "paper"
        else f"taking one from each {run.source} in turn"
    )
    sample = f"to {method.sample_size:,} usages of a word were drawn for each {run.part}, {drawn}."
    if method.all_usages:
        yield f"Every usage was given a sense. For the scores of pairs, up {sample}"
    else:
        yield f"Up {sample}"


def _senses(run: _Run) -> Iterator[str]:
    yield "A word-in-context model scored pairs of usages from 1 (unrelated) to 4 (identical)."
    if not run.has_senses:
        return
    yield (
        "To find senses, it read each usage twice, as written and with one common form in the "
        "word’s place, and the two vectors were blended."
    )
    if run.label_counts:
        given = [
            f"{counted(count, 'usage')} of “{word}”" for word, count in run.label_counts.items()
        ]
        yield (
            f"We supplied the senses of {listed(given)}, and these labels were kept. The model "
            "gave any other usage of such a word the nearest of those senses, and kept apart the "
            "clusters that fitted none."
        )
    if any(word.senses and word.word not in run.label_counts for word in run.words):
        yield (
            f"{'The other words’ senses' if run.label_counts else 'Senses'} are average-linkage "
            f"clusters of the usages of all {run.part}s together, cut where their silhouette is "
            "highest. They are model-labelled, and no person has checked them."
        )
    if run.record.settings.attestations:
        yield (
            f"First and last attestations were sought among all the usages of the {run.part}s, "
            "and not only in the samples. A usage counted if it was typical of the sense and the "
            f"model’s confidence was at least {SURE_CONFIDENCE}"
            f"{', or if we had labelled it' if run.label_counts else ''}."
        )


def _measures(run: _Run) -> Iterator[str]:
    of_our_own = " (the senses that we supplied overruled the model’s where they differed)"
    yield (
        f"A word’s {run.figure} is the Jensen-Shannon divergence between two {run.part}s’ senses, "
        "estimated from the chance that each pair of usages shares a sense"
        f"{of_our_own if run.label_counts else ''}. It is scaled from 0 to 1, so that 0.3 is as "
        f"much as if 30% of one {run.part}’s usages had an unrelated sense that the other "
        "lacks."
    )
    yield (
        f"COMPARE is the mean score of pairs across two {run.part}s (Schlechtweg et al. 2018; "
        f"Arefyev et al. 2021), and the shift is the mean of the two within-{run.part} scores "
        f"minus COMPARE. Pairs from one {run.source} do not count."
    )
    ranked_by = {
        "change": f"their {run.figure}",
        "compare": "COMPARE, the lowest first",
        "shift": "their shift",
        "sense_change": "the Jensen-Shannon distance between their shares of senses",
    }
    if len(run.words) > 1:
        yield f"Words are ranked by {ranked_by[run.record.settings.rank_by]}."


def _uncertainty(run: _Run) -> Iterator[str]:
    method, sources = run.words[0].method, f"{run.source}s"
    yield (
        f"The 95% intervals of these figures come from {method.bootstraps:,} bootstrap samples of "
        f"whole {sources}."
    )
    if run.has_senses:
        yield (
            "A sense’s share has Wilson’s interval, widened as far as the usages of one "
            f"{run.source} agree (Korn and Graubard 1998)."
        )
    yield "A frequency has Poisson’s interval, widened as far as the word comes in bursts."
    if method.tests:
        yield (
            f"The p-values of the {run.figure} come from up to {method.permutations:,} "
            f"permutations of whole {sources}, and the q-values follow Benjamini and Hochberg "
            f"over {counted(method.tests, 'test')}."
        )
    if any(each.few_documents for word in run.words for each in word.comparisons):
        yield (
            f"Where a {run.part} had too few documents, runs of consecutive usages were resampled "
            "instead, which understates the uncertainty."
        )


def _verdicts(run: _Run) -> Iterator[str]:
    changed = verdict_words(Verdict.CHANGED, run.over_time)
    conditions = [f"the {run.figure} was at least {run.words[0].method.change_threshold:.3g}"]
    if run.has_senses:
        moved = f"some sense’s share differed by at least {100 * MIN_SHARE_MOVED:.0f} points"
        conditions += [f"q was below {SIGNIFICANCE}", moved]
    else:
        conditions.append("the shift’s interval lay above 0")
    yield f"The verdict is “{changed}” where {listed(conditions)}."
    if run.has_senses:
        needed = WITHOUT_NEW_SENSE * run.words[0].method.change_threshold
        yield (
            f"If no sense was all but confined to one {run.part}, as defined below, the "
            f"{run.figure} had to be at least {needed:.3g}."
        )
    if len(run.words[0].periods) > 2:
        within = "" if run.over_time or len(run.record.settings.periods) < 2 else " of one period"
        yield (
            f"Every two {run.part}s{within} were compared, and a word is given the strongest "
            f"verdict among them, with the largest {run.figure} that has it."
        )
    if run.has_senses:
        event = "counts as gained or lost" if run.over_time else "is said to belong to one group"
        yield (
            f"A sense of a word with that verdict {event} if it has at most {ABSENT_SHARE:.0%} of "
            f"one {run.part}’s usages, at least {PRESENT_SHARE:.0%} and {MIN_GROWTH} times as "
            f"large a share of the other’s, and p < {SIGNIFICANCE} in its own permutation test."
        )


def _turnover(run: _Run) -> Iterator[str]:
    finding = "new or gone" if run.over_time else "confined to one group"
    yield (
        f"A word is listed as {finding} if one side has under {MIN_USAGES} usages of it, and the "
        f"other at least {MIN_PRESENT}, at {MIN_RATE_RATIO} times the rate. A binomial test on the "
        f"{run.source}s that have the word must also give q < {SIGNIFICANCE}, over the whole "
        "vocabulary without names."
    )


def _reference_words(run: _Run) -> Iterator[str]:
    if (share := share_over_line(run.words)) is None:
        return
    count = max(word.drift.reference_words for word in run.words if word.drift)
    yield (
        "Following Dubossarsky, Weinshall and Grossman (2017), each word’s shift was also set "
        f"beside those of {count} reference words of like frequency, chosen at random and sampled "
        f"in the same way. A shift stands out if it lies over {LINE_DEVIATIONS} scaled median "
        f"absolute deviations above their median, as {share:.0%} of theirs do. The verdict does "
        "not depend on this."
    )
