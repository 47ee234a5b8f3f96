"""Finds the sentences that are one text but for the slips of OCR or a typesetter.

MinHash proposes a few like sentences for each, and their wording decides.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from lexshift.corpus.index.schema import MINHASHES, NEAR_COPY
from lexshift.corpus.words import is_unspaced, lemmatise, search_form, split_words
from lexshift.scoring.sampling import Numbers, turns

# Sentences are candidates if they agree in all three hashes of some band.
_THIRD = MINHASHES // 3
_BANDS = [(3 * n, 3 * n + 1, 3 * n + 2) for n in range(_THIRD)] + [
    (n, n + _THIRD, n + 2 * _THIRD) for n in range(_THIRD)
]
_CANDIDATES_EACH = 3
_PAIRS_PER_BATCH = 5000
_FEWEST_WORDS = 3
# Two copies may differ in so many letters, or in this share of them.
_SLIPS = 4
_SLIP_SHARE = 0.12
# In a sentence so long, a slip may also make another word, or drop a short one.
_LONG_SENTENCE = 12
_SHORT_WORD = 3
# Two unknown words are taken for misprints of one only from this length.
_LONG_WORD = 5
_DIGITS = re.compile(r"\d+")


def find_near_copies(
    first_prints: Numbers,
    minhashes: NDArray[Any],
    lengths: Numbers,
    texts: Callable[[Numbers], Sequence[str]],
    language: str,
) -> NDArray[Any]:
    """An array of NEAR_COPY, which links each near-copy to the first of its kind.

    The arrays have a row for every sentence of the corpus. `first_prints` gives the first that has
    exactly the same words.
    """
    sentences = np.unique(first_prints)
    sentences = sentences[lengths[sentences] >= _FEWEST_WORDS]
    pairs = sentences[_candidates(minhashes[sentences], lengths[sentences])]
    originals: dict[int, int] = {}

    def original(sentence: int) -> int:
        while sentence in originals:
            parent = originals[sentence]
            originals[sentence] = originals.get(parent, parent)  # so that chains stay short
            sentence = parent
        return sentence

    for offset in range(0, len(pairs), _PAIRS_PER_BATCH):
        batch = pairs[offset : offset + _PAIRS_PER_BATCH]
        wordings = iter(texts(batch.ravel()))
        beside = first_prints.take(batch[..., None] + np.array([-1, 1]), mode="wrap")
        in_passage = (beside[:, 0] == beside[:, 1]).any(1).tolist()
        rows = zip(batch.tolist(), wordings, wordings, in_passage, strict=True)
        for pair, first, second, is_in_passage in rows:
            earlier, later = sorted(map(original, pair))
            if earlier != later and are_near_copies(first, second, language, is_in_passage):
                originals[later] = earlier
    return np.array([(each, original(each)) for each in sorted(originals)], NEAR_COPY)


def are_near_copies(first: str, second: str, language: str, is_in_passage: bool = False) -> bool:
    """Whether two sentences differ only by slips. Other words or other numbers keep them apart.

    If both stand beside the same sentence, they are in a copied passage, and are judged as long.
    """
    most = max(_SLIPS, int(_SLIP_SHARE * len(first)))
    # This quick test allows as much again for spaces and punctuation.
    if Levenshtein.distance(first.lower(), second.lower(), score_cutoff=2 * most) > 2 * most:
        return False
    ours, theirs = _forms(first, language), _forms(second, language)
    length = min(len(ours), len(theirs)) // (2 if is_unspaced(ours[0]) else 1)  # in words
    length = max(length, _LONG_SENTENCE if is_in_passage else 0)
    return Levenshtein.distance("".join(ours), "".join(theirs)) <= most and all(
        _is_slip(one, other, length, language) for one, other in _differences(ours, theirs)
    )


def _candidates(minhashes: NDArray[Any], lengths: Numbers) -> Numbers:
    """Pairs of rows, the earlier first. No row is the later of more than a few."""
    # The share of hashes that agree is about the share of words that two sentences have in common.
    slips = 2 + lengths / 8
    least = MINHASHES * np.maximum((lengths - slips) / (lengths + slips) - 0.15, 1 / 3)
    found = []
    for band in _BANDS:
        keys = np.zeros(len(minhashes), np.uint64)
        # A fourth hash sorts a crowded bucket, so that the likest sentences are neighbours.
        for column in (*band, (band[-1] + 1) % MINHASHES):
            keys = (keys << np.uint64(16)) | minhashes[:, column]
        order = np.argsort(keys, kind="stable")
        is_shared = np.diff(keys[order] >> np.uint64(16)) == 0
        pairs = np.sort(np.column_stack([order[:-1][is_shared], order[1:][is_shared]]), axis=1)
        pairs = pairs[np.abs(lengths[pairs[:, 0]] - lengths[pairs[:, 1]]) <= slips[pairs[:, 0]]]
        agreement = (minhashes[pairs[:, 0]] == minhashes[pairs[:, 1]]).sum(1)
        found.append(np.column_stack([pairs, agreement])[agreement >= least[pairs[:, 0]]])
    rows = np.concatenate(found)
    rows = rows[np.unique(rows[:, 1] * len(minhashes) + rows[:, 0], return_index=True)[1]]
    ranks = turns(rows[:, 1], np.argsort(-rows[:, 2], kind="stable"))
    return np.asarray(rows[ranks < _CANDIDATES_EACH, :2])


@lru_cache(1024)
def _forms(sentence: str, language: str) -> list[str]:
    return [search_form(word, language) for word in split_words(sentence, language)[1::2]] or [""]


def _differences(ours: list[str], theirs: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The runs of words in which two sentences differ, word by word where they are as long."""
    our_end = their_end = 0
    for block in Levenshtein.editops(ours, theirs).as_matching_blocks():
        one, other = ours[our_end : block.a], theirs[their_end : block.b]
        if len(one) != len(other) or "".join(one) == "".join(other) != "":
            yield one, other
        else:
            yield from (([a], [b]) for a, b in zip(one, other, strict=True))
        our_end, their_end = block.a + block.size, block.b + block.size


def _is_slip(ours: list[str], theirs: list[str], length: int, language: str) -> bool:
    """Whether OCR could have made one run of words of the other, in a sentence of this length."""
    one, other, is_long = "".join(ours), "".join(theirs), length >= _LONG_SENTENCE
    if one == other:
        return True  # a space was lost or gained
    if not one or not other:
        return is_long and len(one + other) <= _SHORT_WORD and not _DIGITS.search(one + other)
    if _DIGITS.sub("0", one) == _DIGITS.sub("0", other):
        return False  # another number
    distance, size = Levenshtein.distance(one, other), max(len(one), len(other))
    known = sum(all(lemmatise(word, language).is_known for word in each) for each in (ours, theirs))
    if known == 2 or (known == 0 and size < _LONG_WORD):
        # "cat" for "rat" is likelier another sentence, and "wet" for "went" a lost letter.
        is_lost_letter = len(one) != len(other) and one.removesuffix("s") != other.removesuffix("s")
        is_near = distance == 1 or one.replace("rn", "m") == other.replace("rn", "m")
        return is_near and (
            is_long or len(ours) != len(theirs) or (is_lost_letter and length >= _LONG_SENTENCE / 2)
        )
    return distance <= max(2 if size > _SHORT_WORD else 1, len(ours + theirs) - 1, size // 4)
