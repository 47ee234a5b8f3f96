"""Vectors in which a word's form counts for little, so that senses are not split by inflection.

An encoder puts "mice" nearer to other "mice" than to "mouse" in the same sense, and likewise with
old spellings. So a usage is read a second time with one form in the word's place, the same form
for all, and the two vectors are blended.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from lexshift.analysis.encoder import OnProgress
from lexshift.analysis.pair_scorer import PairScorer
from lexshift.corpus.words import search_form
from lexshift.text.batch import Outputs
from lexshift.text.tokens import Window
from lexshift.text.usage import Usage, plain_word, word_span

# The form that a writer chose does say something of the sense, so it keeps some weight.
_COMMON_FORM_WEIGHT = 0.85


def common_form(word: str, usages: Iterable[Usage]) -> str:
    """Choose the form to read in every usage: the word as it was asked for, if the usages have it.

    Otherwise the name may be no word at all, and the commonest form serves.
    """
    spellings = Counter(plain_word(each.text[slice(*_span(each))]) for each in usages)
    wanted = search_form(word.strip())
    return max(sorted(spellings), key=lambda each: (search_form(each) == wanted, spellings[each]))


def with_form(usage: Usage, form: str) -> Usage:
    """Put `form` in the place of a usage's word."""
    start, end = _span(usage)
    return Usage(usage.text[:start] + form + usage.text[end:], start, start + len(form))


def sense_vectors(
    scorer: PairScorer,
    usages: Sequence[Usage],
    form: str,
    on_progress: OnProgress | None = None,
    windows: Sequence[Window] = (),
) -> tuple[Outputs, Outputs]:
    """Give the usages' vectors as they stand, and their blends with the reading in `form`.

    `windows` saves tokenising the usages again, where that has been done.
    """
    own = windows or [scorer.window(usage) for usage in usages]
    levelled = [
        window
        if usage.text[usage.start : usage.end] == form
        else scorer.window(with_form(usage, form))
        for usage, window in zip(usages, own, strict=True)
    ]
    plain, common = np.split(scorer.vectors([*own, *levelled], on_progress), 2)
    blend = _COMMON_FORM_WEIGHT * common + (1 - _COMMON_FORM_WEIGHT) * plain
    return plain, blend / np.linalg.norm(blend, axis=1, keepdims=True)


def _span(usage: Usage) -> tuple[int, int]:
    return word_span(usage.text, usage.start, usage.end)
