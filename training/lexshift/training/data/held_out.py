"""The words of the public dev and test sets, which sense groups and distillation leave out."""

from collections.abc import Iterator
from pathlib import Path

from lexshift.training.data.diachronic import DIACHRONIC_SETS
from lexshift.training.data.files import unquoted_table
from lexshift.training.data.russian import rusemshift, rushifteval_gold
from lexshift.training.data.word_in_context import (
    COMEDI_LANGUAGES,
    MCL_LANGUAGES,
    comedi,
    mcl_wic,
)

_DIACHRONIC = {"en": "dwug-en", "no": "nordiachange-1", "fi": "axolotl-fi"}
# The manual and the tests show a model's answers on these, in whatever language.
_EXAMPLES = (
    "address", "billig", "care", "challenge", "Dirne", "energy", "intelligence", "mouse", "plant",
    "security", "space", "Zug",
)  # fmt: skip


def comparable(word: str) -> str:
    """The spelling in which a word is looked up among those that are held out."""
    return word.casefold().replace("ё", "е")


def held_out_words(data: Path, language: str) -> set[str]:
    """Every word on which some public set measures a model in this language, and our examples."""
    return set(map(comparable, (*_measured_words(data, language), *_EXAMPLES)))


def _measured_words(data: Path, language: str) -> Iterator[str]:
    if language in _DIACHRONIC:
        # DWUG adds the part of speech to a lemma, as in plane_nn.
        yield from (
            each.word.split("_")[0] for each in DIACHRONIC_SETS[_DIACHRONIC[language]](data)
        )
    if language in COMEDI_LANGUAGES:
        for split in ("dev", "test"):
            yield from (pair.word for pair in comedi(data, split, language))
    if language in MCL_LANGUAGES:
        yield from (pair.word for pair in mcl_wic(data, "test", language))
    if language == "ru":
        for split in ("dev", "test"):
            yield from rushifteval_gold(data, split, "p13")
        yield from (each.word for each in rusemshift(data, "dev", 2))
    if language == "en":
        for row in unquoted_table(data / "cosimlex" / "cosimlex_dataset" / "cosimlex_en.csv"):
            yield from (row["word1"], row["word2"])
