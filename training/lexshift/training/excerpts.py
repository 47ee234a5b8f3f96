"""Cuts plain text into the excerpts that a teacher and its student both read."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from lexshift.corpus.words import NO_LANGUAGE, check_language, lemma, word_spans
from lexshift.text.tokens import Span
from lexshift.text.usage import plain_spelling
from lexshift.training.data.held_out import comparable
from lexshift.training.data.texts import Paragraphs
from lexshift.training.sense_groups import GROUP_SIZE

_SIDE_WORDS = 10
_LONGEST_EXCERPT = 250  # characters; a longer one is not running text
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


ExcerptGroup = tuple[Excerpt, ...]


def excerpt_groups(
    documents: Iterable[Paragraphs],
    language: str | None,
    held_out: Collection[str],
    chooser: random.Random,
) -> Iterator[ExcerptGroup]:
    """Each group is cut around one word, so that the student sees its usages side by side.

    No word leads two groups. Common words, which have more senses, tend to come first.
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
        spans = spans[max(position - _SIDE_WORDS, 0) : position + _SIDE_WORDS + 1]
        first = spans[0][0]
        kept = [(a - first, b - first, lemma_of(paragraph[a:b])) for a, b in spans]
        kept = [each for each in kept if each[2] in taught]
        return Excerpt(
            paragraph[first : spans[-1][1] + 1].rstrip(),  # with the punctuation that follows
            tuple((start, end) for start, end, _ in kept),
            tuple(found for *_, found in kept),
        )

    leading = [
        each
        for each in by_count
        if each in taught
        and len(places[each]) >= GROUP_SIZE
        and len(users[each]) >= min(_MIN_DOCUMENTS, number + 1)
    ]
    # A weighted shuffle (Efraimidis and Spirakis 2006).
    leading.sort(key=lambda each: chooser.expovariate(len(places[each])))
    for each in leading:
        excerpts = (cut(*place) for place in chooser.sample(places[each], GROUP_SIZE))
        if group := tuple(one for one in excerpts if len(one.text) <= _LONGEST_EXCERPT):
            yield group
