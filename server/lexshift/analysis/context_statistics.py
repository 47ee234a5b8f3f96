"""What stands around a word: its collocates, its fixed phrases, and its use as a name."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from lexshift.corpus.words import (
    capital_marks_a_name,
    is_unspaced,
    lemma,
    placed_words,
    search_form,
)
from lexshift.text.usage import Usage

_NEAR_WORDS = 6
_NEAR_CHARACTERS = 120
_COLLOCATES = 8
_MIN_USAGES = 3
# Without a corpus to count in, words this short pass for function words.
_SHORT_WORD = 3
_LONGEST_FUNCTION_WORD = 6  # a longer common word, such as "country", is the corpus's topic


@dataclass(frozen=True)
class Surroundings:
    near: frozenset[str]  # lemmas, without function words
    phrases: frozenset[str]  # the word with either neighbour, if that is no function word
    is_name: bool


@dataclass(frozen=True)
class ContextStatistics:
    """Of one period's sample."""

    name_share: float
    phrase: str | None  # the commonest
    phrase_share: float


def surroundings_of(
    usage: Usage, language: str | None, common: Collection[str] | None
) -> Surroundings:
    offset = max(usage.start - _NEAR_CHARACTERS, 0)
    text = usage.text[offset : usage.end + _NEAR_CHARACTERS]
    start, end = usage.start - offset, usage.end - offset
    words = list(placed_words(text, language))
    before = [(a, b) for _, a, b in words if b <= start][-_NEAR_WORDS:]
    after = [(a, b) for _, a, b in words if a >= end][:_NEAR_WORDS]

    def content(span: tuple[int, int]) -> str | None:
        word = lemma(text[slice(*span)], language or "")
        is_short = len(word) <= (_SHORT_WORD if common is None else 1) and not is_unspaced(word)
        is_function_word = word in (common or ()) and len(word) <= _LONGEST_FUNCTION_WORD
        return None if is_short or is_function_word or word[0].isdigit() else word

    phrases = set()
    if before and content(before[-1]) and not text[before[-1][1] : start].strip(" \n-"):
        phrases.add(search_form(text[before[-1][0] : start] + "~"))
    if after and content(after[0]) and not text[end : after[0][0]].strip(" \n-"):
        phrases.add(search_form("~" + text[end : after[0][1]]))
    # In a heading, every word has its capital.
    is_name = text[start].isupper() and bool(before) and not text.isupper()
    near = frozenset(filter(None, map(content, before + after)))
    return Surroundings(near, frozenset(phrases), is_name and capital_marks_a_name(language))


def context_statistics(sample: Sequence[Surroundings], word: str) -> ContextStatistics:
    size = max(len(sample), 1)
    counts = Counter(phrase for usage in sample for phrase in sorted(usage.phrases))
    phrase, count = (counts.most_common(1) or [("", 0)])[0]
    names = sum(usage.is_name for usage in sample) / size
    if count < _MIN_USAGES:
        return ContextStatistics(names, None, 0)
    return ContextStatistics(names, phrase.replace("~", word), count / size)


def telling_collocates(own: Sequence[Surroundings], others: Sequence[Surroundings]) -> list[str]:
    """The words that are much likelier near `own` than near `others`, by their smoothed odds."""
    here, there = (Counter(word for each in part for word in each.near) for part in (own, others))

    def strength(word: str) -> float:
        elsewhere = (there[word] + 0.5) / (len(others) + 1) if others else 0.5 / (len(own) + 1)
        return here[word] * math.log(here[word] / len(own) / elsewhere)

    frequent = [word for word, count in sorted(here.items()) if count >= 2 and strength(word) > 0]
    return sorted(frequent, key=strength, reverse=True)[:_COLLOCATES]
