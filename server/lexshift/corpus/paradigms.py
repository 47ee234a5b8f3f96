"""Predicts a lemma's inflections by analogy with the lemmas that the dictionary has."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from rapidfuzz.distance import Prefix

from lexshift.corpus.words import capital_marks_a_name, dictionary, lemma_spelling

# A large dictionary is sampled, in runs of neighbouring entries so that paradigms stay whole.
_SAMPLED_ENTRIES = 200_000
_RUN = 2000
# A lemma is compared with those that end most like it, and follows those that inflect most like it.
_NEIGHBOURS = 150
_NEIGHBOURS_PER_ENDING = 80
_FEWEST_MODELS = 5
_MODELS = 20
_LONGEST_ENDING = 8
_SHORTEST_STEM = 2
_REMEMBERED_LEMMAS = 4096
_REMEMBERED_LAST_LETTERS = 256
# The dictionaries of these languages leave out most genitives, which add -s to any form.
_GENITIVE_S = ("da", "nb", "nn", "sv")

# What an inflection takes off the end of a lemma, and what it puts there.
_Rewrite = tuple[str, str]


@dataclass(frozen=True)
class Paradigm:
    """A lemma's forms, in lower case."""

    attested: frozenset[str]  # the dictionary gives them this lemma
    chances: Mapping[str, float]  # for each form, the share of like lemmas that have such a form


@lru_cache(_REMEMBERED_LEMMAS)
def paradigm(lemma: str, language: str) -> Paradigm:
    """The forms that a lemma has or could have. *длинноухий* inflects as *тихий* does."""
    known, stem = dictionary(language), lemma.lower()
    rings = _neighbours(lemma, language)
    neighbours = [model for ring in rings for model in ring]
    forms = {
        (old, new): stem.removesuffix(old) + new
        for old, new in frozenset[_Rewrite]().union(*neighbours)
        if stem.endswith(old) and len(stem) - len(old) >= _SHORTEST_STEM
    }
    attested = {
        rewrite
        for rewrite, form in forms.items()
        if (found := known.get(form.capitalize() if lemma[:1].isupper() else form))
        and lemma_spelling(found, language) == lemma
    }
    # The sort is stable, so that of models that agree equally those that end most alike come first.
    models = sorted(neighbours, key=lambda rewrites: -len(rewrites & attested))[:_MODELS]
    chances: dict[str, float] = {}
    # With no form to tell its class, a lemma may inflect as those with any of its endings do.
    for voters in [models, *([] if attested else rings)]:
        votes = Counter(forms[each] for model in voters for each in model if each in forms)
        for form, count in votes.items():
            chances[form] = max(chances.get(form, 0), count / max(len(voters), _FEWEST_MODELS))
    chances |= dict.fromkeys([stem, *map(forms.__getitem__, attested)], 1.0)
    if language in _GENITIVE_S:
        chances = {f"{form}s": chance for form, chance in chances.items()} | chances
    return Paradigm(frozenset(map(forms.__getitem__, attested)), chances)


def _neighbours(lemma: str, language: str) -> list[list[frozenset[_Rewrite]]]:
    """For each ending of a lemma, longest first, the inflections of other lemmas that have it."""
    endings, inflections = _models(language, lemma[-1:])
    key, rings = _sort_key(lemma), list[list[frozenset[_Rewrite]]]()
    seen = range(bisect_left(endings, key), bisect_right(endings, key))
    for length in range(min(len(key), _LONGEST_ENDING), 1, -1):
        first, stop = (bisect_left(endings, key[:length] + last) for last in ("", "\U0010ffff"))
        ring = [*range(first, seen.start), *range(seen.stop, stop)]
        rings.append([inflections[n] for n in ring[:: len(ring) // _NEIGHBOURS_PER_ENDING + 1]])
        seen = range(first, stop)
        if sum(map(len, rings)) >= _NEIGHBOURS:
            break
    return rings


@lru_cache(_REMEMBERED_LAST_LETTERS)
def _models(language: str, last_letter: str) -> tuple[list[str], list[frozenset[_Rewrite]]]:
    """The sampled lemmas that end in a letter, sorted by their endings, and their inflections."""
    nouns_have_capitals = not capital_marks_a_name(language)
    rewrites: defaultdict[str, set[_Rewrite]] = defaultdict(set)
    for form, lemma in _sampled_forms(language).get(last_letter, ()):
        if nouns_have_capitals or not lemma[0].isupper():
            form, lemma = form.replace("ё", "е"), lemma.replace("ё", "е")
            stem = Prefix.similarity(lemma, form)
            if stem >= _SHORTEST_STEM:
                rewrites[_sort_key(lemma)].add((lemma[stem:], form[stem:]))
    endings = sorted(rewrites)
    return endings, [frozenset(rewrites[ending]) for ending in endings]


@lru_cache(8)
def _sampled_forms(language: str) -> dict[str, list[tuple[str, str]]]:
    """A sample of the dictionary's inflected forms with their lemmas, by the lemma's last letter.

    A lemma follows only those that end in its own letter, so one search need not study them all.
    """
    known = dictionary(language)
    skipped = max(len(known) * _RUN // _SAMPLED_ENTRIES - _RUN, 0)
    entries, by_letter = iter(known), defaultdict(list)
    while run := list(islice(entries, skipped, skipped + _RUN)):
        for form in run:
            if form != (lemma := known[form]):
                by_letter[lemma[-1].replace("ё", "е")].append((form, lemma))
    return by_letter


def _sort_key(lemma: str) -> str:
    """The lemma backwards, after a mark that keeps German nouns apart from other words."""
    return ("N" if lemma[:1].isupper() else "-") + lemma[::-1]
