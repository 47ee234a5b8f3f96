"""Turns sentences into occurrences of lexicon entries, many sentences at a time."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

import numpy as np

from lexshift.corpus.index.lexicon import Entry, Occurrences
from lexshift.corpus.readers.document import TaggedSentence
from lexshift.corpus.separable import CONJUNCTIONS, PARTICLES, separated_verb
from lexshift.corpus.spelling import search_key, skeleton
from lexshift.corpus.words import (
    JOINERS,
    capital_marks_a_name,
    lemma_spelling,
    lemmatise,
    search_form,
    split_words,
    word_spans,
)
from lexshift.scoring.sampling import Numbers

Key = TypeVar("Key")
Value = TypeVar("Value")

# What stands before a word. After an opening, any word may have a capital.
_SPACE, _PUNCTUATION, _OPENING = range(3)
_OPENING_MARKS = frozenset('.!?…:"„“”«»‚‘‹›(—–')
_SEPARATOR = "\0"
_LONGEST_CLAUSE = 25


class _Memo(dict[Key, Value], Generic[Key, Value]):
    """Computes each missing value once. A hit costs no call of a Python function."""

    def __init__(self, compute: Callable[[Key], Value]) -> None:
        self._compute = compute

    def __missing__(self, key: Key) -> Value:
        value = self[key] = self._compute(key)
        return value


class Annotator:
    """Gives each word of a sentence its entry, and adds to `entries` those that are new."""

    def __init__(self, language: str, existing: Iterable[Entry] = ()) -> None:
        self.entries = {entry.id: entry for entry in existing}
        self._language = language
        self._ids = {entry[1:]: entry.id for entry in self.entries.values()}
        self.next_id = max(self.entries, default=0) + 1
        self._gaps = _Memo(_kind_of_gap)
        self._words = _Memo(self._word)
        self._opening_words = _Memo[str, int](lambda spelling: self._word(spelling, True))
        self._tokens = _Memo(self._token)

    def plain(self, sentences: Sequence[str]) -> Occurrences:
        """The words of untagged sentences, in order."""
        pieces = split_words(_SEPARATOR.join(sentences), self._language)
        words = pieces[1::2]
        offsets = np.cumsum(_numbers(map(len, pieces)))
        sizes = _numbers(map(len, sentences)) + len(_SEPARATOR)
        sentence_starts = np.cumsum(sizes) - sizes
        numbers = np.searchsorted(sentence_starts, offsets[:-1:2], "right") - 1
        starts, ends = (each - sentence_starts[numbers] for each in (offsets[:-1:2], offsets[1::2]))
        gaps = _numbers(map(self._gaps.__getitem__, pieces[:-1:2]))
        gaps[np.diff(numbers, prepend=-1) > 0] = _OPENING

        if capital_marks_a_name(self._language):
            entries = _numbers(map(self._words.__getitem__, words))
        else:
            memos = (self._words, self._words, self._opening_words)
            entries = _numbers(memos[g][w] for g, w in zip(gaps.tolist(), words, strict=True))
        return self._placed(numbers, starts, ends, entries, gaps)

    def tagged(self, sentences: Sequence[TaggedSentence]) -> Occurrences:
        """The words of sentences that come with their own tokens, lemmas and tags, in order."""
        rows = []
        for number, (text, tokens) in enumerate(sentences):
            last_end = -1
            for start, end, lemma, tags in tokens:
                for first, last, entry in self._tokens[text[start:end], lemma, tags]:
                    gap = _OPENING if last_end < 0 else self._gaps[text[last_end : start + first]]
                    last_end = start + last
                    rows.append((number, start + first, last_end, entry, gap))
        return self._placed(*np.array(rows, np.intp).reshape(-1, 5).T)

    def _placed(
        self, sentences: Numbers, starts: Numbers, ends: Numbers, entries: Numbers, gaps: Numbers
    ) -> Occurrences:
        if self._language in PARTICLES:
            self._join_separated_verbs(entries, gaps)
        steps = np.cumsum(1 + (gaps != _SPACE))
        positions = steps - steps[np.searchsorted(sentences, sentences)]
        return Occurrences(sentences, positions, starts, ends, entries)

    def _join_separated_verbs(self, entries: Numbers, gaps: Numbers) -> None:
        """Give "ruft" the lemma *anrufen* where its clause ends in "an"."""
        language, kinds = self._language, [self.entries[n] for n in np.unique(entries).tolist()]
        particles = [entry.id for entry in kinds if entry.spelling in PARTICLES[language]]
        conjunctions = [entry.id for entry in kinds if entry.form in CONJUNCTIONS[language]]
        ends_clause = np.append((gaps != _SPACE)[1:] | np.isin(entries[1:], conjunctions), True)
        clause_starts = np.maximum.accumulate(np.where(gaps != _SPACE, np.arange(len(gaps)), 0))
        for place in np.flatnonzero(np.isin(entries, particles) & ends_clause).tolist():
            first = max(clause_starts[place], place - _LONGEST_CLAUSE)
            clause = [self.entries[n] for n in entries[first : place + 1].tolist()]
            if found := separated_verb([entry.spelling for entry in clause], language):
                verb, form = clause[found[0]], f"{clause[found[0]].form} … {clause[-1].form}"
                entries[first + found[0]] = self._id(
                    verb._replace(form=form, lemma=found[1], is_known=True, is_certain=True)
                )

    def _word(self, spelling: str, is_opening: bool = False) -> int:
        return self._id(self._entry(spelling, is_opening))

    def _token(self, token: tuple[str, str | None, tuple[str, ...]]) -> list[tuple[int, int, int]]:
        """The words in a token. One such as "e-mail" has several, as it has in plain text."""
        text, lemma, tags = token
        spans = list(word_spans(text, self._language))
        words = []
        for start, end in spans:
            entry = self._entry(text[start:end], True)._replace(tags=" ".join(tags).lower())
            if lemma and len(spans) == 1:
                given = lemma_spelling(lemma, self._language)
                entry = entry._replace(lemma=given, is_known=True, is_certain=True)
            words.append((start, end, self._id(entry)))
        return words

    def _entry(self, spelling: str, is_opening: bool) -> Entry:
        language = self._language
        form, (lemma, is_known) = search_form(spelling, language), lemmatise(spelling, language)
        case_is_open = True
        if not capital_marks_a_name(language):
            case_is_open = spelling.isupper() or (is_opening and spelling[0].isupper())
            if spelling[0].isupper() and not case_is_open and lemma[:1].islower():
                lemma = form.capitalize()  # "das Billige" is a noun, whatever the dictionary says
        outline = skeleton(form, language)
        return Entry(
            0, spelling, form, search_key(form), outline, lemma, "", is_known, False, case_is_open
        )

    def _id(self, entry: Entry) -> int:
        number = self._ids.setdefault(entry[1:], self.next_id)
        if number == self.next_id:
            self.entries[number] = Entry(number, *entry[1:])
            self.next_id += 1
        return number


def _kind_of_gap(gap: str) -> int:
    if not gap.strip(JOINERS):
        return _SPACE
    return _PUNCTUATION if _OPENING_MARKS.isdisjoint(gap) else _OPENING


def _numbers(values: Iterable[int]) -> Numbers:
    return np.fromiter(values, np.intp)
