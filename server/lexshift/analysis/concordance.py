"""Lists and counts a word's usages in the corpus, which needs no model."""

from collections.abc import Iterator

from lexshift.analysis.period_summary import commonest
from lexshift.analysis.query import Query
from lexshift.analysis.quotations import last_year, shortened_metadata
from lexshift.analysis.results import CorpusStamp, FormCounts, ListedUsage
from lexshift.corpus.index.corpus_index import ConcordanceOrder, CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.scoring.shares import rate_per_million


def list_usages(
    term: Term, query: Query, corpus: CorpusIndex, sort: ConcordanceOrder = "date", context: int = 0
) -> Iterator[ListedUsage]:
    """Give every usage in the query's periods, with so many more sentences on each side."""
    for line in corpus.concordance(term, query.selection, sort, context):
        yield ListedUsage(
            usage=line.hit.usage,
            word=term.word,
            form=line.form,
            period=query.periods[line.subcorpus].label,
            year=line.hit.years.first,
            last_year=last_year(line.hit.years),
            metadata=shortened_metadata(line.hit.metadata),
            is_copy=line.is_copy,
        )


def count_forms(term: Term, query: Query, corpus: CorpusIndex) -> list[FormCounts]:
    """Count each form of a word in each of the query's periods."""
    sizes, found = corpus.select(query.selection).word_counts, corpus.find(term, query.selection, 0)
    return [
        FormCounts(
            label=period.label,
            words=words,
            found=own.forms.total(),
            per_million=rate_per_million(own.forms.total(), words),
            forms=dict(own.forms),
            forms_not_taken=commonest(own.forms_not_taken),
            copies=own.copies,
            corpus=corpus_stamp(corpus, query),
        )
        for period, words, own in zip(query.periods, sizes, found, strict=True)
    ]


def corpus_stamp(corpus: CorpusIndex, query: Query) -> CorpusStamp:
    """Say which texts were searched."""
    straddling = corpus.select(query.selection).straddling
    return CorpusStamp(corpus.hash, corpus.language, corpus.documents, corpus.words, straddling)
