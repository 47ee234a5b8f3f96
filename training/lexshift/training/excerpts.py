"""Cuts plain text into the excerpts that a teacher and its student both read."""

import math
import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from lexshift.corpus.words import NO_LANGUAGE, check_language, lemma, word_spans
from lexshift.text.tokens import Span
from lexshift.text.usage import Usage, plain_spelling
from lexshift.training.data.held_out import comparable
from lexshift.training.data.texts import Paragraphs
from lexshift.training.sense_groups import GROUP_SIZE

# The least and the most. A model is asked about short clauses, windows and whole sentences.
_SIDE_WORDS = (5, 22)
_LONGEST_EXCERPT = 400  # characters; a longer one is not running text
# The commonest lemmas are mostly function words, whose senses nobody studies.
_FUNCTION_WORD_SHARE = 0.003
# A word that only one or two documents use is likely to be a name.
_MIN_DOCUMENTS = 3


@dataclass(frozen=True)
class Excerpt:
    """A few words of running text, with the places and lemmas of those that are taught."""

    text: str
    spans: tuple[Span, ...]
    lemmas: tuple[str, ...]
    leading: int = 0  # which of them the excerpt was cut around

    @property
    def usage(self) -> Usage:
        """The word that the excerpt was cut around."""
        return Usage(self.text, *self.spans[self.leading])


ExcerptGroup = tuple[Excerpt, ...]


def in_one_form(group: ExcerptGroup) -> Iterator[Excerpt]:
    """The excerpts with their leading word spelt and inflected as it is in the first."""
    form = group[0].text[slice(*group[0].spans[group[0].leading])]
    for each in group:
        start, end = each.spans[each.leading]
        growth = len(form) - (end - start)
        spans = ((a + growth * (a > start), b + growth * (b >= end)) for a, b in each.spans)
        yield replace(each, text=each.text[:start] + form + each.text[end:], spans=tuple(spans))


def excerpt_groups(
    documents: Iterable[Paragraphs],
    language: str | None,
    held_out: Collection[str],
    chooser: random.Random,
) -> Iterator[ExcerptGroup]:
    """Each group is cut around one word, so that the student sees its usages side by side.

    No usage leads two groups. Common words, which have more senses, lead more of them.
    """

    code = check_language(language or NO_LANGUAGE)

    @cache
    def lemma_of(form: str) -> str:
        """Empty for a number, and for a word that is held out."""
        found = comparable(lemma(form, code))
        is_barred = found in held_out or comparable(form) in held_out
        return found if form.isalpha() and not is_barred else ""

    # For each lemma: the paragraph, and where the word starts in it.
    places: dict[str, list[tuple[str, int]]] = defaultdict(list)
    users: dict[str, set[int]] = defaultdict(set)
    number = 0
    for number, paragraphs in enumerate(documents):
        for paragraph in map(plain_spelling, paragraphs):
            for start, end in word_spans(paragraph, None):
                found = lemma_of(paragraph[start:end])
                places[found].append((paragraph, start))
                users[found].add(number)
    places.pop("", None)
    by_count = sorted(places, key=lambda each: -len(places[each]))
    taught = set(by_count[int(_FUNCTION_WORD_SHARE * len(by_count)) :])

    def cut(paragraph: str, start: int) -> Excerpt:
        # A paragraph may be a whole book, so only the word's surroundings are split again.
        skipped = max(start - 2 * _LONGEST_EXCERPT, 0)
        paragraph = paragraph[skipped : start + 2 * _LONGEST_EXCERPT]
        spans = list(word_spans(paragraph, None))
        position = sum(begin < start - skipped for begin, _ in spans)
        before, after = chooser.randint(*_SIDE_WORDS), chooser.randint(*_SIDE_WORDS)
        spans = spans[max(position - before, 0) : position + after + 1]
        first = spans[0][0]
        kept = [(a - first, b - first, lemma_of(paragraph[a:b])) for a, b in spans]
        kept = [each for each in kept if each[2] in taught]
        return Excerpt(
            paragraph[first : spans[-1][1] + 1].rstrip(),  # with the punctuation that follows
            tuple((start, end) for start, end, _ in kept),
            tuple(found for *_, found in kept),
            sum(begin + first < start - skipped for begin, *_ in kept),
        )

    turns = []
    for each in by_count:
        if each in taught and len(users[each]) >= min(_MIN_DOCUMENTS, number + 1):
            chooser.shuffle(places[each])
            # A word's turns come at random, at a rate that grows with the root of its frequency.
            time, rate = 0.0, math.sqrt(len(places[each]))
            for end in range(GROUP_SIZE, len(places[each]) + 1, GROUP_SIZE):
                time += chooser.expovariate(rate)
                turns.append((time, places[each][end - GROUP_SIZE : end]))
    for _, own in sorted(turns, key=lambda turn: turn[0]):
        excerpts = (cut(*place) for place in own)
        group = tuple(one for one in excerpts if len(one.text) <= _LONGEST_EXCERPT)
        if len(group) > 1:
            yield group
