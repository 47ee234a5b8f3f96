"""Spoils clean text as old spelling and OCR do, so that a student learns to read through both."""

import random
from dataclasses import replace

import regex

from lexshift.training.excerpts import Excerpt

# What a letter or two may turn into: first by OCR, then in older spelling.
_LATIN = {
    "a": "o e ä", "b": "h 6", "c": "e o k", "d": "cl dt", "e": "c o ee ä", "f": "t s ff ph",
    "g": "q gh", "h": "b li n", "i": "l 1 y j ie", "j": "i y", "k": "h c ck", "l": "1 i I ll",
    "m": "rn in mm", "n": "u ri nn", "o": "0 c a oo", "p": "b pp", "r": "t n rr", "s": "f ss z",
    "t": "f l th tt dt", "u": "n v ii w", "v": "u y w fv hv b", "w": "vv v", "y": "v i ie",
    "z": "tz s c", "å": "aa a", "ä": "a e ae", "ö": "o oe ø", "ø": "o ö", "ü": "ii u ue",
    "á": "a à", "é": "e è", "í": "i", "ó": "o", "ß": "ss B",
}  # fmt: skip
_CYRILLIC = {
    "а": "о я", "б": "6 в", "в": "з б", "г": "т", "д": "л", "е": "ѣ ѣ с", "з": "э с", "и": "і н п",
    "й": "и", "к": "н", "л": "д п", "н": "и п", "о": "с а", "п": "н и", "с": "е о з", "т": "г тъ",
    "ф": "ѳ", "м": "мъ", "х": "хъ", "ш": "щ", "щ": "ш", "ы": "ьі", "ь": "ъ",
}  # fmt: skip
_SLIPS = {letter: slips.split() for letter, slips in (_LATIN | _CYRILLIC).items()}
_LETTER = regex.compile(r"\p{L}")
_LIKELY_SLIP_SHARE = 0.6  # of the misread letters; the others become any letter of the text


def misread(excerpt: Excerpt, rate: float, chooser: random.Random) -> Excerpt:
    """Each letter is spoilt with the chance `rate`, and the words' places follow."""
    letters = _LETTER.findall(excerpt.text)
    parts, offsets = [], [0]
    for character in excerpt.text:
        part = character
        if character.isalpha() and chooser.random() < rate:
            is_likely = character in _SLIPS and chooser.random() < _LIKELY_SLIP_SHARE
            part = chooser.choice(_SLIPS[character] if is_likely else letters)
        parts.append(part)
        offsets.append(offsets[-1] + len(part))
    spans = tuple((offsets[start], offsets[end]) for start, end in excerpt.spans)
    return replace(excerpt, text="".join(parts), spans=spans)
