"""How often each lemma occurs in each subcorpus."""

import sqlite3
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from lexshift.corpus.index.layout import Layout
from lexshift.corpus.index.schema import OCCURRENCE
from lexshift.corpus.index.selection import OUTSIDE
from lexshift.corpus.words import capital_marks_a_name, is_unspaced
from lexshift.scoring.sampling import Numbers

# Function words, for any language: those among the commonest of every period.
_COMMONEST = 100
_MIN_LETTERS = 3
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]{0,30}")
_POSTINGS_PER_PAGE = 5000


@dataclass(frozen=True)
class Vocabulary:
    """The lemmas of a corpus, counted in each subcorpus without copies and boilerplate."""

    lemmas: list[str]  # sorted
    counts: Numbers  # [lemmas, periods]
    is_name: NDArray[np.bool_]  # mostly capitalised inside the sentence, in some period or in all

    @cached_property
    def common(self) -> frozenset[str]:
        """The lemmas that are among the commonest everywhere: mostly function words."""
        used = self.counts[:, self.counts.any(0)]
        ranks = np.argsort(np.argsort(-used, axis=0, kind="stable"), axis=0)
        return frozenset(self.lemmas[n] for n in np.flatnonzero((ranks < _COMMONEST).all(1)))

    def ordinary_words(self, min_usages: int) -> dict[str, Numbers]:
        """With their counts, the content words that two periods or more use so often."""
        return self.content_words((self.counts >= min_usages).sum(1) >= 2)

    def content_words(self, is_wanted: NDArray[np.bool_]) -> dict[str, Numbers]:
        """With their counts, the wanted lemmas but for names, numbers and function words."""
        return {
            lemma: self.counts[number]
            for number in np.flatnonzero(is_wanted & ~self.is_name)
            if (lemma := self.lemmas[number]) not in self.common
            and (len(lemma) >= _MIN_LETTERS or is_unspaced(lemma))
            and _LETTERS.fullmatch(lemma)
        }


def count_vocabulary(
    database: sqlite3.Connection,
    layout: Layout,
    sentence_periods: NDArray[np.int16],
    periods: int,
    language: str,
) -> Vocabulary:
    """Count every lemma. `sentence_periods` has each sentence's subcorpus, or OUTSIDE."""
    forms = database.execute("SELECT id, spelling, lemma FROM entries").fetchall()
    lemmas = sorted({lemma for _, _, lemma in forms})
    numbers = {lemma: number for number, lemma in enumerate(lemmas)}
    lemma_of = np.zeros(max(form for form, _, _ in forms) + 1, np.intp)
    has_capital = np.zeros(len(lemma_of), bool)
    for form, spelling, lemma in forms:
        lemma_of[form] = numbers[lemma]
        has_capital[form] = spelling[0].isupper() and capital_marks_a_name(language)

    counts, inside, capitals = np.zeros((3, len(lemmas), periods), np.intp)
    postings = database.execute("SELECT entry, occurrences FROM postings")
    while page := postings.fetchmany(_POSTINGS_PER_PAGE):
        found: NDArray[Any] = np.frombuffer(b"".join(content for _, content in page), OCCURRENCE)
        sizes = [len(content) // OCCURRENCE.itemsize for _, content in page]
        form_ids = np.repeat([form for form, _ in page], sizes)
        sentences = layout.sentences_of(found)
        period = sentence_periods[sentences]
        counted = (period != OUTSIDE) & ~layout.are_boilerplate(sentences, found["start"])
        not_first = counted & (found["position"] > 0)
        cells = lemma_of[form_ids] * periods + period
        np.add.at(counts.ravel(), cells[counted], 1)
        np.add.at(inside.ravel(), cells[not_first], 1)
        np.add.at(capitals.ravel(), cells[not_first & has_capital[form_ids]], 1)
    # Over many short periods, a name may be frequent in none.
    inside, capitals = (np.column_stack([each, each.sum(1)]) for each in (inside, capitals))
    is_name = ((2 * capitals > inside) & (capitals > 2)).any(1)
    return Vocabulary(lemmas, counts, np.asarray(is_name))
