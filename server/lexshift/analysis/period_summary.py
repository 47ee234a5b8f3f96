"""What was found of a word in one period."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from lexshift.analysis.context_statistics import Surroundings, context_statistics
from lexshift.analysis.results import PeriodSummary, Quotation
from lexshift.analysis.samples import PeriodSample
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
    summary = PeriodSummary(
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
    if not (sample.found and sample.period.subcorpus):
        return summary
    frequency = per_million(sample.found.document_counts, sample.found.document_words)
    return replace(
        summary,
        years=sample.period.subcorpus.years,
        words=int(sample.found.document_words.sum()),
        per_million=frequency.value if frequency else None,
        per_million_interval=frequency.interval if frequency else None,
        copies=sample.found.copies,
        forms_not_taken=commonest(sample.found.forms_not_taken),
    )


def commonest(forms: Mapping[str, int]) -> dict[str, int]:
    """Keep as many forms as a result lists."""
    return dict(Counter(forms).most_common(_MAX_LISTED))
