"""What stands around a word: its collocates, its fixed phrases, and its use as a name."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from lexshift.corpus.words import (
    NO_LANGUAGE,
    capital_marks_a_name,
    is_unspaced,
    lemma,
    lemma_language,
    placed_words,
    search_form,
)
from lexshift.text.language import language_code
from lexshift.text.usage import Usage

_SENTENCE_BREAK = re.compile(r"[.!?…:]|\n\s*\n|\s[\"“«„‘]")
_NEAR_WORDS = 6
_NEAR_CHARACTERS = 120
_COLLOCATES = 8
_MIN_PHRASE_USAGES = 3
# So many of a language's commonest words say too little to label a sense.
_COMMONEST_WORDS = 200
# Where the language is not known, words this short pass for function words.
_SHORT_WORD = 3
# A longer word that is common in the corpus, such as "government", is the corpus's topic.
_LONGEST_FUNCTION_WORD = 6
# The word lists go by other codes than the lemmatiser for these languages.
_WORD_LIST_LANGUAGES = {"hbs": "sh", "nn": "nb", "tl": "fil", "enm": "en"}


@dataclass(frozen=True)
class Surroundings:
    """The words around one usage."""

    near: frozenset[str]  # lemmas, without function words
    phrases: frozenset[str]  # the word with either neighbour, if that is no function word
    is_name: bool


@dataclass(frozen=True)
class ContextStatistics:
    """How often one period's sample has the word as a name, and in its commonest phrase."""

    name_share: float
    phrase: str | None
    phrase_share: float


def function_words(language: str | None, common_in_corpus: Iterable[str]) -> frozenset[str]:
    """Give the lemmas that are too common to tell one sense from another.

    They are the commonest words of the language, and the short ones among those of the corpus,
    which covers old spellings. Where the language is not known, English is the best guess.
    """
    import wordfreq  # takes a while, and a concordance does not need it

    words = {word.lower() for word in common_in_corpus if len(word) <= _LONGEST_FUNCTION_WORD}
    code = "en"
    if language and language != NO_LANGUAGE:
        code = lemma_language(language) or language_code(language)
    listed = _WORD_LIST_LANGUAGES.get(code, code)
    if listed in wordfreq.available_languages("small"):
        for word in wordfreq.top_n_list(listed, _COMMONEST_WORDS, "small"):
            words |= {word, lemma(word, lemma_language(language)).lower()}
    return frozenset(words)


def surroundings_of(usage: Usage, language: str | None, ignored: Collection[str]) -> Surroundings:
    """Look at the words near a usage. `ignored` holds the function words."""
    offset = max(usage.start - _NEAR_CHARACTERS, 0)
    text = usage.text[offset : usage.end + _NEAR_CHARACTERS]
    start, end = usage.start - offset, usage.end - offset
    words = list(placed_words(text, language))
    before = [(a, b) for _, a, b in words if b <= start][-_NEAR_WORDS:]
    after = [(a, b) for _, a, b in words if a >= end][:_NEAR_WORDS]

    def content_word(span: tuple[int, int]) -> str | None:
        word = lemma(text[slice(*span)], language)
        is_short = len(word) <= (1 if language else _SHORT_WORD) and not is_unspaced(word)
        is_ignored = word.lower() in ignored or text[slice(*span)].lower() in ignored
        return None if is_short or is_ignored or word[0].isdigit() else word

    phrases = set()
    if before and content_word(before[-1]) and not text[before[-1][1] : start].strip(" \n-"):
        phrases.add(search_form(text[before[-1][0] : start] + "~"))
    if after and content_word(after[0]) and not text[end : after[0][0]].strip(" \n-"):
        phrases.add(search_form("~" + text[end : after[0][1]]))
    # A sentence's first word has a capital, and in a heading every word has.
    is_inside = bool(before) and not _SENTENCE_BREAK.search(text[before[-1][1] : start])
    is_name = text[start].isupper() and is_inside and not text.isupper()
    near = frozenset(filter(None, map(content_word, before + after)))
    return Surroundings(near, frozenset(phrases), is_name and capital_marks_a_name(language))


def context_statistics(sample: Sequence[Surroundings], word: str) -> ContextStatistics:
    """Count the names and the phrases in one period's sample."""
    size = max(len(sample), 1)
    counts = Counter(phrase for usage in sample for phrase in sorted(usage.phrases))
    phrase, count = (counts.most_common(1) or [("", 0)])[0]
    names = sum(usage.is_name for usage in sample) / size
    if count < _MIN_PHRASE_USAGES:
        return ContextStatistics(names, None, 0)
    return ContextStatistics(names, phrase.replace("~", word), count / size)


def telling_collocates(
    own: Sequence[Surroundings], others: Sequence[Surroundings]
) -> tuple[str, ...]:
    """Find the words that are much likelier near `own` than near `others`, the strongest first."""
    here, there = (Counter(word for each in part for word in each.near) for part in (own, others))

    def strength(word: str) -> float:
        elsewhere = (there[word] + 0.5) / (len(others) + 1) if others else 0.5 / (len(own) + 1)
        return here[word] * math.log(here[word] / len(own) / elsewhere)

    frequent = [word for word, count in sorted(here.items()) if count >= 2 and strength(word) > 0]
    return tuple(sorted(frequent, key=strength, reverse=True)[:_COLLOCATES])
