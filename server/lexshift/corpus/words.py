"""Words in running text, their spelling for search, and their lemmas."""

from collections.abc import Iterator

import regex
import simplemma
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from lexshift.text.errors import InputError
from lexshift.text.language import language_code
from lexshift.text.tokens import Span
from lexshift.text.usage import plain_word

MAX_PHRASE_WORDS = 12
NO_LANGUAGE = "none"

# Each character of these scripts counts as a word, so that a phrase search finds any substring.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_PART = rf"{_LETTER}(?:{_LETTER}++|[\p{{M}}\u200c\u200d]|\u00ad(?:\s*\n\s*)?)*"
# An apostrophe ends a word ("bank's", "l'eau"), except in "won't" and in Ukrainian.
_INNER_APOSTROPHE = r"(?:(?<=[nN])['’](?=[tT]\b)|(?<=\p{Cyrillic})['’](?=\p{Cyrillic}))"
_UNBROKEN = rf"{_PART}(?:{_INNER_APOSTROPHE}{_PART})?"
_WORD = regex.compile(
    rf"({_UNBROKEN})(?:[-\u2010][ \t\r]*\n\s*({_UNBROKEN}))?|\p{{L}}\p{{M}}*", regex.V1
)
_SPACED = rf"[\w--[{_UNSPACED}]]"
_UNSPACED_CHARACTER = regex.compile(rf"[{_UNSPACED}]")
# What may stand between the words of a phrase.
_JOINERS = " \t\n\r\u00a0\u3000-\u2010'’"
_WITHOUT_LEMMAS = ("zh", "ja", "th", "lo", "km", "my", NO_LANGUAGE)
_STRESS_MARK = regex.compile(r"(?<=\p{Cyrillic})[\u0300\u0301]")
_LANGUAGE_ALIASES = {"hr": "hbs", "sr": "hbs", "bs": "hbs", "no": "nb"}


def check_language(tag: str) -> str:
    """The code under which a language is indexed."""
    if tag.strip().lower() == NO_LANGUAGE:
        return NO_LANGUAGE
    code = _lemma_language(tag) or language_code(tag)
    if not has_lemmas(code) and code not in _WITHOUT_LEMMAS:
        known = ", ".join(sorted({*SUPPORTED_LANGUAGES, *_LANGUAGE_ALIASES, *_WITHOUT_LEMMAS[:-1]}))
        raise InputError(
            f"no lemmas for the language {code!r}; use one of {known}, or {NO_LANGUAGE} to find "
            "words only as they are spelt"
        )
    return code


def has_lemmas(language: str | None) -> bool:
    return language in SUPPORTED_LANGUAGES


def capital_marks_a_name(language: str | None) -> bool:
    return language not in ("de", "lb")


def is_unspaced(word: str) -> bool:
    return bool(_UNSPACED_CHARACTER.match(word))


def phrase_words(phrase: str) -> list[str]:
    """The words of something to search for."""
    phrase = phrase.strip()
    if not phrase or _WORD.sub("", phrase).strip(_JOINERS) or phrase != phrase.strip(_JOINERS):
        raise InputError(
            "give a word or a phrase, with no punctuation but inner hyphens and apostrophes; "
            "there are no wildcards or operators"
        )
    words = [phrase[start:end] for start, end in word_spans(phrase, None)]
    if len(words) > MAX_PHRASE_WORDS:
        raise InputError(f"a phrase may have at most {MAX_PHRASE_WORDS} words")
    return words


def placed_words(text: str, language: str | None) -> Iterator[tuple[int, int, int]]:
    """Each word's position, start and end. Punctuation takes a position, and so ends a phrase."""
    position, last_end = -1, 0
    for start, end in word_spans(text, language):
        position += 2 if position >= 0 and text[last_end:start].strip(_JOINERS) else 1
        last_end = end
        yield position, start, end


def word_spans(text: str, language: str | None) -> Iterator[Span]:
    for match in _WORD.finditer(text):
        if (
            match[2]
            and language
            and has_lemmas(language)
            and _is_compound(match[1], match[2], language)
        ):
            yield match.span(1)
            yield match.span(2)
        else:
            yield match.span()


def search_form(word: str) -> str:
    """The spelling under which a word is found: plain, lower case, е for ё."""
    return _unstressed(word).lower().replace("ё", "е")


def lemma(word: str, language: str) -> str:
    if not has_lemmas(language):
        return search_form(word)
    plain = _unstressed(word)
    # The lemmatiser would take "States" for a name, but needs the capital of a German noun.
    if plain.istitle() and capital_marks_a_name(language):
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
