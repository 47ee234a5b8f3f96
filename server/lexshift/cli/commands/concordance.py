"""`lexshift concordance`"""

from collections.abc import Iterable, Sequence
from contextlib import closing

from lexshift import local
from lexshift.cli.connection import remote_client
from lexshift.cli.corpus_argument import corpus_of
from lexshift.cli.options.corpus import ConcordanceOptions
from lexshift.cli.output.concordance import WordInContext, write_concordance
from lexshift.cli.scope import Scope
from lexshift.cli.terms import corpus_and_terms
from lexshift.client import ConcordanceLine, FormCounts


def run(options: ConcordanceOptions) -> None:
    corpus, terms = corpus_and_terms(options.corpus, options.words, options.server)
    parts = Scope.from_options(options).subcorpora()
    most = None if options.format != "table" or options.limit == "all" else options.limit
    words = []
    with (
        corpus_of(options, corpus) as index,
        remote_client(options) or local.connect(index) as client,
    ):
        for word, forms in terms.items():
            counts = client.count_forms(word, parts, forms=forms)
            lines = client.concordance(
                word, parts, forms=forms, sort=options.sort, context=options.context
            )
            with closing(lines):
                words.append(WordInContext(word, _first_lines(lines, counts, most), counts))
    write_concordance(options, words)


def _first_lines(
    lines: Iterable[ConcordanceLine], periods: Sequence[FormCounts], most: int | None
) -> list[ConcordanceLine]:
    """At most `most` lines of each period, so that a frequent word's table shows every period."""
    if most is None:
        return list(lines)
    wanted = {period.label: min(most, period.found + period.copies) for period in periods}
    kept = []
    for line in lines:
        if wanted[line.period]:
            wanted[line.period] -= 1
            kept.append(line)
        if not any(wanted.values()):
            break
    return kept
