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
_SPACED = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_STRESS_MARK = regex.compile(r"(?<=\p{Cyrillic})[\u0300\u0301]")
_LANGUAGE_ALIASES = {"hr": "hbs", "sr": "hbs", "bs": "hbs", "no": "nb"}


def check_language(tag: str) -> str:
    """The lemmatiser's code for a language."""
    code = _lemma_language(tag)
    if code is None:
        known = ", ".join(sorted({*SUPPORTED_LANGUAGES, *_LANGUAGE_ALIASES}))
        raise InputError(f"no lemmas for the language {language_code(tag)!r}; use one of {known}")
    return code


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
    plain = _unstressed(word)
    # The lemmatiser would take "States" for a name, but needs the capital of a German noun.
    if plain.istitle() and language not in ("de", "lb"):
        plain = plain.lower()
    return search_form(simplemma.lemmatize(plain, language)) if plain else plain


def locate(word: str, text: str, language_tag: str | None) -> Span:
    """The first occurrence of `word`: in any form if its language has lemmas, else as spelt."""
    word = word.strip()
    if not word:
        raise InputError("the word is empty")
    language = _lemma_language(language_tag) if language_tag else None
    if _WORD.fullmatch(word):
        form = search_form(word)
        # As in the index: "meeting" is taken for a form of "meet" only if it is no lemma here.
        for wanted in (form, lemma(word, language)) if language else (form,):
            for start, end in word_spans(text, language):
                found = text[start:end]
                if search_form(found) == form or (language and lemma(found, language) == wanted):
                    return start, end
    # Phrases, words with hyphens, and scripts without spaces.
    literal = r"\s+".join(map(regex.escape, word.split()))
    if match := regex.search(rf"(?iV1)(?<!{_SPACED}){literal}(?!{_SPACED})", text):
        return match.span()
    hint = "" if language_tag else "; give the language to find its other forms too"
    raise InputError(f"text does not contain the word{hint}")


def _lemma_language(tag: str) -> str | None:
    code = language_code(tag)
    code = _LANGUAGE_ALIASES.get(code, code)
    return code if code in SUPPORTED_LANGUAGES else None


def _unstressed(word: str) -> str:
    return _STRESS_MARK.sub("", plain_word(word))


def _is_compound(first: str, second: str, language: str) -> bool:
    """Whether a hyphen at a line's end joins two words ("well-known") or breaks one."""
    return (
        not simplemma.is_known(first + second, language)
        and simplemma.is_known(first, language)
        and simplemma.is_known(second, language)
    )
