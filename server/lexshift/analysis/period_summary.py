"""What was found of a word in one period."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from lexshift.analysis.context_statistics import Surroundings, context_statistics
from lexshift.analysis.query import Query
from lexshift.analysis.results import PeriodSummary, Quotation
from lexshift.analysis.samples import PeriodSample
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.scoring.shares import per_million

# Lists that grow with the input are cut here.
_MAX_LISTED = 100


def summarise_period(
    word: str,
    sample: PeriodSample,
    surroundings: Sequence[Surroundings],
    usages: Sequence[Quotation],
) -> PeriodSummary:
    """Summarise a sample. `usages` are its quotations, if the caller asked for them."""
    statistics, sources = context_statistics(surroundings, word), sample.sources()
    return PeriodSummary(
        label=sample.period.label,
        found=sum(sample.forms.values()),
        used=len(sample.usages),
        documents=len(set(sources.groups or sources.documents)),
        forms=commonest(sample.forms),
        left_out_count=len(sample.left_out),
        left_out=tuple(sample.left_out[:_MAX_LISTED]),
        name_share=statistics.name_share,
        phrase=statistics.phrase,
        phrase_share=statistics.phrase_share,
        usages=tuple(usages),
    )


def with_corpus_counts(
    summaries: Sequence[PeriodSummary], term: Term, query: Query, corpus: CorpusIndex
) -> list[PeriodSummary]:
    """Add what only a corpus can tell. It is of whole periods, also where a scan reads a part."""
    whole = replace(query.selection, fold=None)
    found, sizes = corpus.find(term, whole, 0), corpus.select(whole).word_counts
    completed = []
    for summary, part, own, words in zip(summaries, query.subcorpora, found, sizes, strict=True):
        frequency = per_million(own.document_counts, own.document_words)
        completed.append(
            replace(
                summary,
                years=part.years,
                words=words,
                per_million=frequency.value if frequency else None,
                per_million_interval=frequency.interval if frequency else None,
                copies=own.copies,
                forms_not_taken=commonest(own.forms_not_taken),
            )
        )
    return completed


def commonest(forms: Mapping[str, int]) -> dict[str, int]:
    """Keep as many forms as a result lists."""
    return dict(Counter(forms).most_common(_MAX_LISTED))
