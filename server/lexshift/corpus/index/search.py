"""Finds every occurrence of a word, a phrase or a list of forms."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lexshift.corpus.index.layout import Layout
from lexshift.corpus.index.schema import OCCURRENCE
from lexshift.corpus.words import is_unspaced, lemma, phrase_words, search_form
from lexshift.scoring.sampling import Numbers
from lexshift.text.errors import InputError

MAX_FORMS = 200  # the paradigm of a Finnish noun, or a Russian verb

_POSTINGS = """
SELECT forms.form, occurrences FROM forms CROSS JOIN postings ON postings.form = forms.id
WHERE forms.form IN (:form, :lemma) OR lemma = :lemma
"""
_POSITION_BITS = 16


@dataclass(frozen=True)
class Term:
    """A word or a phrase to find by lemma or else, under that name, exactly these forms."""

    word: str
    forms: tuple[str, ...] = ()

    def check(self) -> None:
        for phrase in self.forms or [self.word]:
            try:
                phrase_words(phrase)
            except InputError as error:
                raise InputError(f"{phrase!r}: {error}") from error


@dataclass(frozen=True)
class Hits:
    """In the order of the texts."""

    sentences: Numbers
    first_positions: Numbers
    last_positions: Numbers
    starts: Numbers
    ends: Numbers
    forms: Numbers  # positions in `form_names`
    form_names: Sequence[str]

    @property
    def columns(self) -> tuple[Numbers, ...]:
        return tuple(vars(self).values())[:-1]

    @property
    def places(self) -> Numbers:
        """One rising number for each."""
        return np.asarray((self.sentences << _POSITION_BITS) + self.first_positions)

    def at(self, chosen: Numbers) -> "Hits":
        return _hits([column[chosen] for column in self.columns], self.form_names)

    def form_counts(self) -> Counter[str]:
        """How often each form occurs."""
        counts: Counter[str] = Counter()
        for name, count in zip(self.form_names, np.bincount(self.forms).tolist(), strict=False):
            counts[name] += count
        return +counts


class Search:
    def __init__(self, database: sqlite3.Connection, layout: Layout, language: str) -> None:
        self._database = database
        self._layout = layout
        self._language = language

    def find(self, term: Term) -> Hits:
        if not term.forms:
            return self._phrase(phrase_words(term.word), exact=False)
        # Longest first, so that where two forms start together the longer is kept.
        phrases = sorted(map(phrase_words, term.forms), key=len, reverse=True)
        found = [self._phrase(words, exact=True) for words in phrases]
        names = [name for hits in found for name in hits.form_names]
        columns = [np.concatenate(parts) for parts in zip(*(h.columns for h in found), strict=True)]
        offsets = np.cumsum([0, *(len(hits.form_names) for hits in found[:-1])])
        columns[-1] += np.repeat(offsets, [len(hits.forms) for hits in found])
        joined = _hits(columns, names)
        return joined.at(np.unique(joined.places, return_index=True)[1])

    def _phrase(self, words: Sequence[str], exact: bool) -> Hits:
        hits = self._word(words[0], exact)
        for distance, word in enumerate(words[1:], start=1):
            following = self._word(word, exact)
            _, ours, theirs = np.intersect1d(
                hits.places + distance, following.places, assume_unique=True, return_indices=True
            )
            hits, following = hits.at(ours), following.at(theirs)
            kinds, forms = np.unique(
                hits.forms * len(following.form_names) + following.forms, return_inverse=True
            )
            space = "" if is_unspaced(word) else " "
            names = [
                hits.form_names[before] + space + following.form_names[after]
                for before, after in (divmod(kind, len(following.form_names)) for kind in kinds)
            ]
            places = (hits.sentences, hits.first_positions, following.last_positions)
            hits = Hits(*places, hits.starts, following.ends, forms, names)
        return hits

    def _word(self, word: str, exact: bool) -> Hits:
        execute, form = self._database.execute, search_form(word)
        # "meeting" is a lemma as well as a form of "meet"; "mice" is only a form.
        is_lemma = execute("SELECT 1 FROM forms WHERE lemma = ?", (form,)).fetchone()
        wanted = None if exact else form if is_lemma else lemma(word, self._language)
        rows = execute(_POSTINGS, {"form": form, "lemma": wanted}).fetchall()
        found = np.frombuffer(b"".join(content for _, content in rows), OCCURRENCE)
        sizes = [len(content) // OCCURRENCE.itemsize for _, content in rows]
        position = found["position"]
        columns = [
            self._layout.sentences_of(found),
            position,
            position,
            found["start"],
            found["end"],
        ]
        hits = _hits([*columns, np.repeat(np.arange(len(rows)), sizes)], [name for name, _ in rows])
        return hits.at(np.argsort(hits.places, kind="stable"))


def _hits(columns: Sequence[Numbers], form_names: Sequence[str]) -> Hits:
    sentences, first_positions, last_positions, starts, ends, forms = columns
    return Hits(sentences, first_positions, last_positions, starts, ends, forms, form_names)
