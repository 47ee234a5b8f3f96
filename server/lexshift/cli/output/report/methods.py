"""The paragraph that describes a run, for a paper."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lexshift.cli.output.ranking import share_over_line
from lexshift.cli.output.wording import counted, listed, verdict_words
from lexshift.cli.run_record import RunRecord
from lexshift.client import WordChange
from lexshift.corpus.words import has_lemmas
from lexshift.scoring.drift import LINE_DEVIATIONS
from lexshift.scoring.verdict import SIGNIFICANCE


def methods_paragraph(words: Sequence[WordChange], record: RunRecord) -> str:
    """What was done, in sentences that a paper can take over."""
    run = _Run(words, record)
    parts = (_corpus, _sampling, _senses, _measures, _tests, _reference_words)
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
        column = self.words[0].method.group_by
        return f"source (the documents with one value of “{column}”)" if column else "document"

    @property
    def sources(self) -> str:
        return "sources" if self.words[0].method.group_by else "documents"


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
    if method.divided_documents:
        yield (
            f"There were too few {run.sources} to keep some for the test, so the first pass and "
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
    labels = {word: own for word, own in run.record.settings.senses.items() if own}
    if not any(word.senses for word in run.words):
        return
    if labels:
        given = listed(
            [f"{counted(len(own), 'usage')} of “{word}”" for word, own in labels.items()]
        )
        yield (
            f"We supplied the senses of {given}, and these labels were kept. The model gave each "
            "other usage of such a word the nearest of those senses, and kept apart those that "
            "fitted none."
        )
    if any(word.senses and word.word not in labels for word in run.words):
        yield (
            f"{'The other words’ senses' if labels else 'Senses'} are clusters of these scores. "
            "They are model-labelled, and no person has checked them."
        )
    if any(sense.first_attestation for word in run.words for sense in word.senses):
        yield (
            "First and last attestations were sought among all the usages, and not only the "
            "sample; only usages that the model was sure of counted."
        )


def _measures(run: _Run) -> Iterator[str]:
    yield f"A word’s {run.figure}, from 0 to 1, is the distance between two {run.part}s’ senses."
    yield (
        f"COMPARE is the mean score of pairs across two {run.part}s (Schlechtweg et al. 2018; "
        f"Arefyev et al. 2021), and the shift is the mean of the two within-{run.part} scores "
        "minus COMPARE."
    )
    ranked_by = {
        "change": f"their {run.figure}",
        "compare": "COMPARE, the lowest first",
        "shift": "their shift",
        "sense_change": "the Jensen-Shannon distance between their shares of senses",
    }
    if len(run.words) > 1:
        yield f"Words are ranked by {ranked_by[run.record.settings.rank_by]}."


def _tests(run: _Run) -> Iterator[str]:
    method = run.words[0].method
    yield (
        f"The 95% intervals come from {method.bootstraps:,} bootstrap samples of whole "
        f"{run.sources}."
    )
    if method.tests:
        yield (
            f"The p-values come from {method.permutations:,} permutations of whole {run.sources}, "
            f"and the q-values follow Benjamini and Hochberg over {counted(method.tests, 'test')}."
        )
    if any(each.few_documents for word in run.words for each in word.comparisons):
        yield (
            f"Where a {run.part} had under five {run.sources}, runs of consecutive usages were "
            "resampled instead, which understates the uncertainty."
        )
    test = f"q < {SIGNIFICANCE}" if method.tests else "its interval lay above 0"
    yield (
        f"The verdict is “{verdict_words('changed', run.over_time)}” where the {run.figure} was at "
        f"least {method.change_threshold:.2f} and {test}."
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
