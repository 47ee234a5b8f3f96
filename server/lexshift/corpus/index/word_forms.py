"""Decides which entries of a lexicon are forms of a word, and which only might be."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from lexshift.corpus.index.lexicon import Entry, Lexicon
from lexshift.corpus.paradigms import paradigm
from lexshift.corpus.spelling import possible_spellings, search_key, skeleton, variant_spellings
from lexshift.corpus.words import (
    capital_marks_a_name,
    dictionary,
    has_lemmas,
    lemma,
    lemmatise,
    search_form,
)

WILDCARDS = "*?"

# The chance, by `paradigm`, at which a form is possible, and at which it is to be expected.
_POSSIBLE = 0.1
_EXPECTED = 0.5
# Endings are guessed only for a lemma so long; shorter ones are a letter away from too many words.
_SHORTEST_GUESSED = 3
# A form that the lemmatiser gives to another word is taken only if the corpus shows the wanted
# word so many times as often as the other, and does not show that form far more often than both.
_MAJORITY = 10
_LARGEST_EXCESS = 3
# A misprint is listed from the first length and taken from the second, if it is as rare as a slip.
_MISPRINT_LISTED = 5
_MISPRINT_TAKEN = 8
_MISPRINT_SHARE = 0.1
_MISPRINT_PREFIX = 3


class WordForms(NamedTuple):
    """The entries that count as a word, and those that may be other words."""

    taken: list[Entry]
    doubtful: list[Entry]


def spelt_as(word: str, lexicon: Lexicon) -> list[Entry]:
    """The entries that are spelt as `word`, in any letter case. It may hold wildcards."""
    form = search_form(word, lexicon.language)
    key = search_key(form)
    prefix = key.replace("?", "*").partition("*")[0]
    if prefix != key:
        return [entry for entry in lexicon.starting(prefix) if fnmatchcase(entry.key, key)]
    # Capitals drop the accents of Greek and French, and have SS for ß.
    in_capitals = [
        entry
        for entry in lexicon.having("skeleton", [skeleton(form, lexicon.language)])
        if entry.spelling.isupper()
        and entry.key == entry.skeleton != key
        and entry.key not in dictionary(lexicon.language)
    ]
    return lexicon.having("key", [key]) + in_capitals


def forms_of(word: str, lexicon: Lexicon) -> WordForms:
    """Every form of the word that the lexicon has. A `word` such as *mice* stands for its lemma."""
    language, as_typed = lexicon.language, spelt_as(word, lexicon)
    if not has_lemmas(language) and not any(entry.is_certain for entry in as_typed):
        as_lemma = lexicon.having("lemma", [search_form(word, language)])
        return WordForms(_distinct(as_typed + as_lemma), [])
    lemmas = _lemmas(word, as_typed, lexicon)
    sure = lexicon.having("lemma", lemmas)
    is_noun = lemmas[0][:1].isupper()

    def may_belong(entry: Entry) -> bool:
        """In German, "Klagen" inside a sentence is no form of *klagen*, nor the reverse."""
        has_right_case = entry.case_is_open or entry.spelling[0].isupper() == is_noun
        return not entry.is_certain and (has_right_case or (is_noun and not entry.is_known))

    # What was typed counts whatever its lemma, and so does a sure form that opens a sentence.
    keys = {search_key(each.lower()) for each in lemmas}
    keys |= {entry.key for entry in sure if not entry.is_certain}
    same = as_typed + lexicon.having("key", keys)
    taken = _distinct(sure + [entry for entry in same if may_belong(entry)])
    doubtful = [entry for entry in same if not entry.is_certain]
    if has_lemmas(language) and len(lemmas[0]) >= _SHORTEST_GUESSED:
        inflections = _inflections(lemmas, keys, taken, lexicon)
        taken += filter(may_belong, inflections.taken)
        misprints = _misprints(keys, taken, lexicon)
        taken += filter(may_belong, misprints.taken)
        # A dictionary that has "Brod" or "Sopha" as a lemma does not say whose spelling it is.
        forms = keys | {entry.key for entry in taken}
        possible = {each for form in forms for each in possible_spellings(form, language)}
        respelt = filter(may_belong, lexicon.having("key", possible))
        doubtful += [*inflections.doubtful, *misprints.doubtful, *respelt]
    return WordForms(taken, list(map(_with_its_capital, _distinct(doubtful, without=taken))))


def _with_its_capital(entry: Entry) -> Entry:
    """A German noun that is not taken is listed as "Klagen", beside the verb's own "klagen"."""
    is_noun = not entry.case_is_open and entry.spelling[0].isupper()
    return entry._replace(form=entry.form.capitalize()) if is_noun else entry


def _lemmas(word: str, as_typed: Sequence[Entry], lexicon: Lexicon) -> list[str]:
    """The lemma that a typed word stands for, and then its other standard spellings."""
    language = lexicon.language
    form, known = search_form(word, language), dictionary(language)
    spellings = [form]
    if not capital_marks_a_name(language):
        spellings.insert(0 if word[0].isupper() else 1, form.capitalize())
        # The dictionary knows that "haus" is a noun and "Billig" is none.
        spellings = [each for each in spellings if known.get(each) == each][:1] or spellings
    # "meeting" is a lemma as well as a form of "meet"; "mice" is only a form.
    own = lemmatise(word, language)
    for spelling in spellings:
        if (
            spelling == own.lemma
            or any(e.is_known or not own.is_known for e in lexicon.having("lemma", [spelling]))
            or (has_lemmas(language) and paradigm(spelling, language).attested)
        ):
            main = spelling
            break
    else:
        given = [entry for entry in as_typed if entry.is_certain and entry.key == entry.form]
        main = max(given, key=lambda e: (lexicon.count([e]), e.lemma)).lemma if given else own.lemma
    return [main, *(each for each in _variants(main, language) if each in known)]


def _variants(main: str, language: str) -> Iterable[str]:
    yield from variant_spellings(main, language)
    # "Tür" and "Türe" are one noun: they share a plural, and the longer has no forms of its own.
    if language == "de" and main[:1].isupper():
        short = main.removesuffix("e")
        if lemma(f"{short}en", language) == short and not paradigm(f"{short}e", language).attested:
            yield short if main != short else f"{short}e"


def _inflections(
    lemmas: Sequence[str], keys: Collection[str], sure: Sequence[Entry], lexicon: Lexicon
) -> WordForms:
    """The regular forms that the lemmatiser lacks, or gives to other lemmas."""
    language = lexicon.language
    chances = dict.fromkeys(keys, 1.0)
    for each in lemmas:
        for form, chance in paradigm(each, language).chances.items():
            if chance >= max(_POSSIBLE, chances.get(search_key(form), 0)):
                chances[search_key(form)] = chance
    near = lexicon.having("skeleton", {skeleton(form, language) for form in chances})
    taken, doubtful = [], []
    rivals = defaultdict(list)
    for entry in _distinct(near, without=sure):
        if not entry.is_known:
            taken.append(entry)
        elif entry.key in chances and not entry.is_certain:
            rivals[entry.lemma].append(entry)

    own_count = lexicon.count(sure)
    # Where the dictionary has given all of a word's inflections away, its own count says little.
    lacks_forms = lemmas[0] in dictionary(language) and not paradigm(lemmas[0], language).attested
    for rival, shared in rivals.items():
        # Forms that only the other word can have show how much the corpus uses it.
        only_its = [
            entry
            for entry in lexicon.having("lemma", [rival])
            if entry.is_known and entry.key not in chances
        ]
        is_absent = _MAJORITY * lexicon.count(only_its) <= own_count
        is_plausible = lacks_forms or lexicon.count(shared) <= _LARGEST_EXCESS * (own_count + 1)
        for entry in shared:
            if (
                is_absent
                and is_plausible
                and chances[entry.key] >= _EXPECTED
                and not _is_english_noun(entry, language)
            ):
                taken.append(entry)
            else:
                doubtful.append(entry)
    return WordForms(taken, doubtful)


def _is_english_noun(entry: Entry, language: str) -> bool:
    """English makes words of their own from its inflections: *news*, *evening*, *training*."""
    return language == "en" and entry.key == entry.lemma and entry.key.endswith(("s", "ing"))


def _misprints(keys: Collection[str], sure: Sequence[Entry], lexicon: Lexicon) -> WordForms:
    """The forms that are no word, and are one slip of a letter away from a sure one."""
    keys = {key for key in keys if len(key) >= _MISPRINT_LISTED}
    most = max(_MISPRINT_SHARE * lexicon.count(sure), 1)
    taken, doubtful = [], []
    for prefix in sorted({key[:_MISPRINT_PREFIX] for key in keys}):
        others = _distinct(lexicon.starting(prefix), without=sure)
        unknown = [entry for entry in others if not entry.is_known]
        words = {entry.key for entry in others if entry.is_known} - keys
        for entry in unknown:
            if _is_one_slip_from(entry.key, keys):
                is_safe = len(entry.key) >= _MISPRINT_TAKEN and lexicon.count([entry]) <= most
                if is_safe and not _is_one_slip_from(entry.key, words):
                    taken.append(entry)
                else:
                    doubtful.append(entry)
    return WordForms(taken, doubtful)


def _is_one_slip_from(key: str, others: Collection[str]) -> bool:
    """A letter is wrong, missing, added or swapped with the next, or OCR has read rn as m."""
    if any(other.replace("rn", "m") == key for other in others if "rn" in other):
        return True
    return process.extractOne(key, others, scorer=OSA.distance, score_cutoff=1) is not None


def _distinct(entries: Iterable[Entry], without: Iterable[Entry] = ()) -> list[Entry]:
    excluded = {entry.id for entry in without}
    return list({entry.id: entry for entry in entries if entry.id not in excluded}.values())
