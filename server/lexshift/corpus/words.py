"""Words in running text, their spelling for search, and their lemmas."""

from collections.abc import Iterator

import regex
import simplemma
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from lexshift.scoring.errors import InputError
from lexshift.scoring.language import language_code
from lexshift.scoring.tokens import Span
from lexshift.scoring.usage import plain_word

_PART = r"[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}\u200c\u200d]|\u00ad(?:\s*\n\s*)?)*"
# An apostrophe ends a word ("bank's", "l'eau"), except in "won't" and in Ukrainian.
_INNER_APOSTROPHE = r"(?:(?<=[nN])['’](?=[tT]\b)|(?<=\p{Cyrillic})['’](?=\p{Cyrillic}))"
_UNBROKEN = rf"{_PART}(?:{_INNER_APOSTROPHE}{_PART})?"
_WORD = regex.compile(rf"({_UNBROKEN})(?:[-\u2010][ \t\r]*\n\s*({_UNBROKEN}))?")
_STRESS_MARK = regex.compile(r"(?<=\p{Cyrillic})[\u0300\u0301]")
_LANGUAGE_ALIASES = {"hr": "hbs", "sr": "hbs", "bs": "hbs", "no": "nb"}


def has_lemmas(language: str) -> bool:
    return language in SUPPORTED_LANGUAGES or language in _LANGUAGE_ALIASES


def check_language(tag: str) -> str:
    """The lemmatiser's code for a language."""
    code = language_code(tag)
    if not has_lemmas(code):
        known = ", ".join(sorted({*SUPPORTED_LANGUAGES, *_LANGUAGE_ALIASES}))
        raise InputError(f"no lemmas for the language {code!r}; use one of {known}")
    return _LANGUAGE_ALIASES.get(code, code)


def check_word(word: str) -> str:
    word = word.strip()
    if not _WORD.fullmatch(word):
        raise InputError("the word to find must be a single word, without spaces or punctuation")
    return word


def word_spans(text: str, language: str | None) -> Iterator[Span]:
    for match in _WORD.finditer(text):
        if match[2] and language and _is_compound(match[1], match[2], language):
            yield match.span(1)
            yield match.span(2)
        else:
            yield match.span()


def search_form(word: str) -> str:
    """The spelling under which a word is found: plain, lower case, е for ё."""
    return _unstressed(word).lower().replace("ё", "е")


def lemma(word: str, language: str) -> str:
    # The word keeps its case for the lemmatiser, which needs it for German nouns.
    plain = _unstressed(word)
    return search_form(simplemma.lemmatize(plain, language)) if plain else plain


def locate(word: str, text: str, language: str | None) -> Span:
    """The first occurrence of `word`: in any form if the language is known, else as it is spelt."""
    form = search_form(check_word(word))
    for start, end in word_spans(text, language):
        found = text[start:end]
        if search_form(found) == form or (language and lemma(found, language) == form):
            return start, end
    hint = "" if language else "; give the language to find its other forms too"
    raise InputError(f"text does not contain the word{hint}")


def _unstressed(word: str) -> str:
    return _STRESS_MARK.sub("", plain_word(word))


def _is_compound(first: str, second: str, language: str) -> bool:
    """Whether a hyphen at a line's end joins two words ("well-known") or breaks one."""
    return (
        not simplemma.is_known(first + second, language)
        and simplemma.is_known(first, language)
        and simplemma.is_known(second, language)
    )
