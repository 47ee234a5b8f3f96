"""Words in running text, their spelling for search, and their lemmas."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import regex
import simplemma
from simplemma.strategies import DEFAULT_DICTIONARY_FACTORY
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from lexshift.corpus.spelling import lower_case, reformed, respellings, standard_letters
from lexshift.text.errors import InputError
from lexshift.text.language import language_code
from lexshift.text.tokens import Span
from lexshift.text.usage import WORD_BREAK

NO_LANGUAGE = "none"
# Raise it with any change to how words, sentences, lemmas, forms or copies are found. An index is
# then made anew by the next update, and results that were cached for it are not used.
RULES_VERSION = 1

# Each character of these scripts counts as a word, so that a phrase search finds any substring.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# The ranges of ASCII come first only because they are quicker to test.
_LETTERS = rf"(?:[a-zA-Z]++|[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]++)"
# An apostrophe ends a word ("bank's", "l'eau"), except in "won't" and in Ukrainian.
_INNER_APOSTROPHE = r"(?<=[nN])['’](?=[tT]\b)|(?<=\p{Cyrillic})['’](?=\p{Cyrillic})"
_MIDDLE_DOT = r"(?<=[lL])[·•‧∙](?=[lL])"  # Catalan "cel·la"
_INSIDE_A_WORD = (
    rf"[\p{{M}}\u200c\u200d]|\u00ad(?:\s*\n\s*)?|{_INNER_APOSTROPHE}|{_MIDDLE_DOT}"
    rf"|(?:{WORD_BREAK})(?={_LETTERS})"
)
_WORD = regex.compile(
    rf"({_LETTERS}(?:(?![ ,.])(?:{_LETTERS}|{_INSIDE_A_WORD}))*+|\p{{L}}\p{{M}}*)", regex.V1
)
_LINE_END_HYPHEN = regex.compile(r"[-\u2010⸗=](?=[ \t\r]*+\n\s*+(\p{L}+))")
_LAST_WORD = regex.compile(r"(?r)\p{L}{1,40}")
_UNSPACED_CHARACTER = regex.compile(rf"[{_UNSPACED}]")
# What may stand between the words of a phrase.
JOINERS = " \t\n\r\u00a0\u3000-\u2010⸗'’"
_WITHOUT_LEMMAS = ("zh", "ja", "th", "lo", "km", "my", NO_LANGUAGE)
_LANGUAGE_ALIASES = {"hr": "hbs", "sr": "hbs", "bs": "hbs", "no": "nb"}
_REMEMBERED_WORDS = 2**16


class Lemmatised(NamedTuple):
    """A word's lemma, and whether the dictionary has the word or the lemma is only a guess."""

    lemma: str
    is_known: bool


def check_language(tag: str) -> str:
    """The code under which a language is indexed."""
    if tag.strip().lower() == NO_LANGUAGE:
        return NO_LANGUAGE
    code = lemma_language(tag) or language_code(tag)
    if not has_lemmas(code) and code not in _WITHOUT_LEMMAS:
        known = ", ".join(sorted({*SUPPORTED_LANGUAGES, *_LANGUAGE_ALIASES, *_WITHOUT_LEMMAS[:-1]}))
        raise InputError(
            f"no lemmas for the language {code!r}; use one of {known}, or {NO_LANGUAGE} to find "
            "words only as they are spelt"
        )
    return code


def lemma_language(tag: str | None) -> str | None:
    """The lemmatiser's code for a language tag, such as `nb` for `no`, if it has the language."""
    if not tag or tag.strip().lower() == NO_LANGUAGE:
        return None
    code = language_code(tag)
    code = _LANGUAGE_ALIASES.get(code, code)
    return code if has_lemmas(code) else None


def lemmatiser_version() -> str:
    """Names the software that decides which words a search finds."""
    return f"simplemma {simplemma.__version__}, rules {RULES_VERSION}"


def has_lemmas(language: str | None) -> bool:
    """Whether the lemmatiser has a dictionary under this code."""
    return language in SUPPORTED_LANGUAGES


def dictionary(language: str | None) -> Mapping[str, str]:
    """The lemma of each form that the lemmatiser knows. It is empty for other languages."""
    if language and has_lemmas(language):
        return DEFAULT_DICTIONARY_FACTORY.get_dictionary(language)
    return {}


def capital_marks_a_name(language: str | None) -> bool:
    """False for the languages that give every noun a capital."""
    return language not in ("de", "lb")


def is_unspaced(word: str) -> bool:
    """Whether a word is in a script that puts no spaces between words."""
    return bool(_UNSPACED_CHARACTER.match(word))


def has_words(text: str) -> bool:
    """False for a text of only spaces and punctuation."""
    return bool(_WORD.search(text))


def split_words(text: str, language: str | None) -> list[str]:
    """The text in pieces: what precedes the first word, that word, what follows it, and so on."""
    if "\n" in text and has_lemmas(language):
        # A hyphen that joins two words becomes a space, so that they are not read as one.
        text = _LINE_END_HYPHEN.sub(lambda hyphen: _hyphen_or_space(hyphen, language), text)
    return _WORD.split(text)


def word_spans(text: str, language: str | None) -> Iterator[Span]:
    """The start and end of each word."""
    pieces, end = split_words(text, language), 0
    for gap, word in zip(pieces[::2], pieces[1::2], strict=False):
        start = end + len(gap)
        end = start + len(word)
        yield start, end


def placed_words(text: str, language: str | None) -> Iterator[tuple[int, int, int]]:
    """Each word's position, start and end. Punctuation takes a position, and so ends a phrase."""
    position, last_end = -1, 0
    for start, end in word_spans(text, language):
        position += 2 if position >= 0 and text[last_end:start].strip(JOINERS) else 1
        last_end = end
        yield position, start, end


def search_form(word: str, language: str | None = None) -> str:
    """The spelling under which a word is found and counted: plain, lower case, е for ё."""
    return lower_case(standard_letters(word, language), language).replace("ё", "е")


def lemma(word: str, language: str | None) -> str:
    """A word's lemma, spelt as `search_form` does, except that a German noun keeps its capital."""
    return lemmatise(word, language).lemma


@lru_cache(_REMEMBERED_WORDS)
def lemmatise(word: str, language: str | None) -> Lemmatised:
    """Look a word up, in its own spelling and else in today's. Failing both, guess its lemma."""
    plain = standard_letters(word, language)
    if not plain or not language or not has_lemmas(language):
        return Lemmatised(search_form(plain, language), False)
    known, lower = dictionary(language), lower_case(plain, language)
    # The dictionary would take "States" for a name, but needs the capital of a German noun.
    prefers_capital = plain[0].isupper() and not capital_marks_a_name(language)

    def look_up(form: str) -> str | None:
        first, second = (form.capitalize(), form) if prefers_capital else (form, form.capitalize())
        return known.get(first) or known.get(second)

    modern = reformed(lower, language)
    found = (
        (plain[1:] != lower[1:] and known.get(plain))  # "AIDS" is no plural of "aid"
        or (modern != lower and look_up(modern))  # the dictionary has "Werth" as a name
        or look_up(lower)
    )
    # "Greene" and "Locke" are names, and not old spellings of "green" and "lock".
    if not found and not (language == "en" and plain.istitle()):
        found = next(filter(None, map(look_up, respellings(modern, language))), None)
    guess = found or simplemma.lemmatize(
        (modern.capitalize() if prefers_capital else modern) or lower, language
    )
    return Lemmatised(lemma_spelling(guess, language), bool(found))


def lemma_spelling(lemma: str, language: str | None) -> str:
    """A lemma from a dictionary or a tagged corpus, in the spelling of `lemma`."""
    form = search_form(lemma, language)
    return form.capitalize() if lemma[:1].isupper() and not capital_marks_a_name(language) else form


def _hyphen_or_space(hyphen: regex.Match[str], language: str | None) -> str:
    """Whether a hyphen at a line's end breaks a word, or joins two ("well-known")."""
    before = _LAST_WORD.match(hyphen.string, 0, hyphen.start())
    is_compound = (
        before
        and not lemmatise(before[0] + hyphen[1], language).is_known
        and lemmatise(before[0], language).is_known
        and lemmatise(hyphen[1], language).is_known
        # German writes compounds as one word, so there only a capital shows a true hyphen.
        and (capital_marks_a_name(language) or hyphen[1][0].isupper())
    )
    return " " if is_compound else hyphen[0]
